"""The strip that stays in view for as long as a bug is planted."""

from functools import partial

from PySide6.QtWidgets import QMenu

from nngui.analysis.checks import harmless_because
from nngui.checking.bugs import BUGS
from nngui.session.problems import Offers, Problem
from nngui.ui.adapter import QtSession
from nngui.ui.notation import notation
from nngui.ui.theme import theme
from nngui.ui.widgets.actions import action
from nngui.ui.widgets.banner import Banner
from nngui.workspace.setup import Setup


class BugBar(Banner):
    def __init__(self, session: QtSession) -> None:
        super().__init__(closable=False)
        self._session = session
        self.guesses = QMenu(self)
        for name, bug in BUGS.items():
            self.guesses.addAction(action(self, bug.title, partial(self._guess, name)))
        session.on.setup_changed.connect(self._refresh)
        theme.changed.connect(self._restyle)

    def _restyle(self) -> None:
        self._refresh(self._session.setup)

    def _refresh(self, setup: Setup, lead: str = "") -> None:
        session, name = self._session, setup.experiment.training.bug
        if name is None:
            session.end_quiz()
            self.present(None)
            return
        bug, remove = BUGS[name], {"Remove the bug": partial(session.plant_bug, None)}
        if session.quiz:
            offers: Offers = {"Guess…": self._pop_up, "Give up": partial(self._reveal, "")}
            text = f"{lead}A hidden bug is planted in backprop. Which one is it?"
            self.present(Problem(text, offers={**offers, **remove}, look="bug"))
        else:
            text = (
                f"{lead}Planted bug: {bug.title}. {bug.story} {harmless_because(setup.plan, name)}"
            )
            right, wrong = notation.text(bug.right), notation.text(bug.wrong)
            equations = f"\nRight:  {right}        Planted:  {wrong}"
            self.present(Problem(text + equations, offers=remove, look="bug"))

    def _pop_up(self) -> None:
        self.guesses.popup(
            self.mapToGlobal(self.rect().bottomRight()) - self.guesses.rect().topRight()
        )

    def _guess(self, name: str) -> None:
        if name == self._session.setup.experiment.training.bug:
            self._reveal("Correct! ")
        else:
            self._refresh(self._session.setup, "Not that one. ")

    def _reveal(self, lead: str) -> None:
        self._session.end_quiz()
        theme.changed.emit()  # Everything is drawn again, now without the veil.
        self._refresh(self._session.setup, lead)
