"""A message that appears in place: what happened, what to try, and buttons that do it."""

from PySide6.QtCore import Qt
from PySide6.QtWidgets import QFrame

from nngui.session.problems import Problem
from nngui.ui.theme import GAP
from nngui.ui.widgets.basics import IconButton, Text, button, row, set_look


class Banner(QFrame):
    def __init__(self, closable: bool = True) -> None:
        super().__init__()
        self.text = Text(wrap=True)
        self.text.setTextInteractionFlags(Qt.TextInteractionFlag.TextSelectableByMouse)
        self._offers = row()
        dismiss = [IconButton("close", "Dismiss", self.hide)] if closable else []
        layout = row((self.text, 1), self._offers, *dismiss)
        layout.setContentsMargins(GAP * 3 // 2, GAP * 3 // 4, GAP, GAP * 3 // 4)
        self.setLayout(layout)
        self.hide()

    def present(self, problem: Problem | None) -> None:
        while item := self._offers.takeAt(0):
            if widget := item.widget():
                widget.hide()
                widget.deleteLater()
        if problem:
            set_look(self, problem.look)
            self.text.setText(f"{problem.what} {problem.remedy}".strip()[:1600])
            for caption, action in problem.offers.items():
                self._offers.addWidget(offer := button(caption, caption, action))
                offer.show()
        self.setVisible(problem is not None)

    def dismiss_notice(self) -> None:
        if self.property("look") == "notice":
            self.hide()
