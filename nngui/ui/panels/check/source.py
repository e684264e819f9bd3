"""The user's code, with its right values ticked and its faulty line marked."""

from collections import defaultdict
from pathlib import Path

from nngui.analysis.file_check import FileCheck
from nngui.analysis.listing import Listing
from nngui.checking.program.tracer.findings import FAIL, Findings, Mark, Place
from nngui.session.frame import Frame
from nngui.ui.adapter import QtSession
from nngui.ui.inspector import Inspector
from nngui.ui.panels.panel import Panel
from nngui.ui.widgets.basics import button, column
from nngui.ui.widgets.fields import Combo
from nngui.ui.widgets.source import Note, SourceView


class SourcePanel(Panel):
    def __init__(self, session: QtSession, inspector: Inspector) -> None:
        super().__init__(
            session,
            "Your code",
            "A tick marks a value that is a true slope of your cost, and a cross one that is not. "
            "The shaded line is where it first goes wrong. Edit the file in your own editor: it is "
            "checked again on each save.",
        )
        self._inspector = inspector
        self._code: FileCheck | None = None
        self.view = SourceView()
        self.files = Combo("Which of your files to show", self._show_file)
        self.files.setSizeAdjustPolicy(Combo.SizeAdjustPolicy.AdjustToContents)
        self._again = button("Check again", "Run the check once more", inspector.check_again)
        self._cancel = button("Cancel", "Stop this check", inspector.cancel)
        self.arrange(column(self.view), self.files, self._again, self._cancel)
        inspector.changed.connect(self.redraw)

    def draw(self, frame: Frame, before: Frame | None) -> None:
        if before:  # Nothing here depends on the frame.
            return
        inspector, code = self._inspector, self._inspector.code
        listings = [each for each in code.listings if each.lines] if code else []
        self._again.setVisible(not inspector.busy)
        self._cancel.setVisible(inspector.busy)
        self.files.setVisible(len(listings) > 1)
        if not code or not listings:
            self.subtitle.setText("")
            self.say("There is no code to show." if code else inspector.waiting)
            return
        self.say()
        self.subtitle.setText("checking…" if inspector.busy else "checked again on each save")
        if code is not self._code:
            self._code, place = code, _place_to_show(code.findings)
            wanted = [each for each in listings if place in each.lines]
            shown = self.view.listing
            same = [each for each in listings if shown and each.file == shown.file]
            self._show_file(str((wanted or same or listings)[0].file))

    def _show_file(self, name: str) -> None:
        if (code := self._code) is None:
            return
        notes, target = notes_on(code.findings), _place_to_show(code.findings)
        listings = {str(each.file): each for each in code.listings if each.lines}
        self.files.offer({_caption(each, code): file for file, each in listings.items()}, name)
        listing = listings[name]
        self.view.present(listing, notes)
        noted = (place for place in (target, *notes) if place in listing.lines)
        self.view.scroll_to(next(noted, None))


def notes_on(findings: Findings) -> dict[Place, Note]:
    """One for each line. A line in a loop makes several values, and is right only if all are."""
    by_line: dict[Place, list[Mark]] = defaultdict(list)
    for mark in findings.marks:
        by_line[mark.place].append(mark)
    notes = {}
    for place, marks in by_line.items():
        wrong = [each for each in marks if not each.right]
        remarks = "\n".join(dict.fromkeys(each.remark for each in wrong or marks if each.remark))
        notes[place] = Note("✗", "bad", remarks) if wrong else Note("✓", "good", remarks)
    if fault := findings.fault:
        if findings.verdict == FAIL:
            remark = notes[fault].remark if fault in notes and notes[fault].colour == "bad" else ""
            notes[fault] = Note(
                "✗", "bad", f"it first goes wrong here\n{remark}".strip(), highlighted=True
            )
        else:
            notes[fault] = Note("!", "warn", "the check stopped here", highlighted=True)
    return notes


def _place_to_show(findings: Findings) -> Place | None:
    """The fault or, without one, the middle of the backward pass."""
    marks = findings.marks
    return findings.fault or (marks[len(marks) // 2].place if marks else None)


def _caption(listing: Listing, code: FileCheck) -> str:
    """With its folder, if that is below the chosen file's."""
    folder, fault = code.listings[0].file.parent, code.findings.fault
    file = listing.file
    name = file.relative_to(folder) if file.is_relative_to(folder) else Path(*file.parts[-2:])
    return f"{name}  ✗" if fault in listing.lines else str(name)
