"""A seeded random driver of the real window."""

import random
import threading

import numpy as np
from PySide6.QtCore import QPoint, Qt
from PySide6.QtTest import QTest
from PySide6.QtWidgets import QApplication, QComboBox

from nngui.checking.bugs import BUGS
from nngui.data.formats.source import Source
from nngui.data.samples import SAMPLES
from nngui.files.exports import EXPORTS
from nngui.ui.editors.bugs import start_quiz
from nngui.ui.file_commands import BLANK
from nngui.ui.theme import theme
from nngui.ui.widgets.basics import Choice
from nngui.ui.widgets.canvas import Canvas
from nngui.ui.window.projector import zoom
from nngui.workspace import columns, layers
from nngui.workspace.lessons import shipped_lessons
from tests.checking.test_code import coursework
from tests.files.test_predictions import FRAME
from tests.session.driver import Driver


class Monkey:
    def __init__(self, user, folder, seed, ledger):
        self.ledger = ledger
        self.user, self.folder, self.rng = user, folder, random.Random(seed)
        self.files = [folder / name for name in ("table.csv", "tiny.csv", "broken.csv", "out.npz")]
        self.experiments = []
        FRAME.to_csv(self.files[0], index=False)
        self.files[1].write_text("a,y\n1,2.5\n2,4.5\n")
        self.files[2].write_text('a,b\n1,"2\n')
        (folder / "mine.py").write_text(coursework("own"))
        self.log = []

    def run(self, count):
        weights = {
            self.train: 14,
            self.trigger: 10,
            self.field: 12,
            self.layer: 6,
            self.load: 5,
            self.check: 3,
            self.bug: 3,
            self.rewind: 5,
            self.export: 3,
            self.tab: 8,
            self.poke: 12,
            self.choice: 6,
            self.column: 2,
            self.restore: 2,
            self.cherish: 2,
            self.delete: 1,
            self.save: 3,
            self.open_saved: 1,
            self.open_in_mid_save: 0.7,
            self.save_from_another_window: 0.4,
            self.lesson: 1,
            self.wait: 12,
            self.inspect: 2,
            self.look: 0.4,
            self.code: 0.2,
            self.sweep: 0.1,
            self.reopen: 0.3,
        }
        for act in self.rng.choices(list(weights), list(weights.values()), k=count):
            self.log.append(act.__name__)
            act()
            QApplication.processEvents()
            assert "inside nngui" not in self.user.problem, (self.user.problem, self.log[-20:])
            self.ledger.check(self.user.session.workspace)
        self.inspect()
        self.quit()

    def any_visible(self, kind):
        found = [
            each
            for each in self.user.window.findChildren(kind)
            if each.isVisible() and each.isEnabled()
        ]
        return self.rng.choice(found) if found else None

    def train(self):
        self.user.window.toolbar.speed.setValue(self.rng.choice([30, 70, 100, 100]))
        self.user.trigger("train")

    def trigger(self):
        self.user.trigger(
            self.rng.choice(["step", "reset", "undo", "undo", "redo", "next", "back"])
        )

    def field(self):
        combo = self.rng.choice(self.user.window.findChildren(QComboBox))
        if combo.count() and combo.isEnabled() and (combo.isVisible() or combo.objectName()):
            combo.setCurrentIndex(index := self.rng.randrange(combo.count()))
            combo.activated.emit(index)

    def layer(self):
        edits = [
            (layers.added,),
            (layers.removed, 0),
            (layers.swapped, 0),
            (layers.resized, 0, self.rng.choice([1, 5, 40])),
        ]
        self.user.session.rebuild(*self.rng.choice(edits))

    def load(self):
        if self.rng.random() < 0.5:
            self.user.window.files.open_sample(self.rng.choice([*SAMPLES, BLANK]))
        else:
            self.user.window.session.loading.open(Source.of(self.rng.choice(self.files)))

    def check(self):
        self.user.window.toolbar.gradient_check.toggle()

    def bug(self):
        name = self.rng.choice([*BUGS, *[None] * 8, "quiz"])
        start_quiz(self.user.session) if name == "quiz" else self.user.session.plant_bug(name)

    def rewind(self):
        slider = self.user.window.toolbar.timeline
        slider.setValue(self.rng.randint(0, slider.maximum()))

    def export(self):
        suffix = self.rng.choice([*EXPORTS, ".npz"])
        self.user.will_choose(to_save=self.folder / f"out{suffix}")
        self.user.trigger(f"export{suffix}")

    def tab(self):
        pages = self.user.pages
        pages.setCurrentIndex(self.rng.choice([0, 0, 0, *range(pages.count())]))

    def poke(self):
        """Point at a picture, and click it: this paints, edits layers and chooses entries."""
        if canvas := self.any_visible(Canvas):
            point = QPoint(
                self.rng.randrange(canvas.width() or 1), self.rng.randrange(canvas.height() or 1)
            )
            canvas.pointer = point.toPointF()
            QTest.mouseClick(canvas, Qt.MouseButton.LeftButton, pos=point)
            if (panel := self.user.pages.network).editor.isVisible():
                panel.value.setValue(self.rng.choice([0, -3, 1e6]))
                panel.editor.hide()

    def choice(self):
        if choice := self.any_visible(Choice):
            self.rng.choice(list(choice.buttons.values())).click()
        if self.user.pages.backprop.isVisible():
            self.user.pages.backprop.apply.click()

    def column(self):
        setup = self.user.session.setup
        if names := setup.dataset.table.names:
            edit, what = self.rng.choice(
                [(columns.with_role, role) for role in ("input", "ignored", "target")]
                + [(columns.with_kind, kind) for kind in ("number", "category", "text", "date")]
            )
            self.user.session.edit(**edit(setup, self.rng.choice(names), what))

    def restore(self):
        if runs := [*self.user.session.workspace.runs]:
            self.user.session.restore(self.rng.choice(runs))

    def cherish(self):
        """A run that is still moving cannot be told what its weights should stay."""
        session = self.user.session
        runs = [run for run in session.workspace.runs if not run.cherished]
        if runs:
            number, pinned = self.rng.choice(runs).number, self.rng.random() < 0.5
            if pinned:
                self.come_to_rest()
            if run := session.workspace.runs.get(number):
                session.relabel([run], pinned=pinned, name="" if pinned else f"at {len(self.log)}")
                self.ledger.cherished[number] = session.workspace.runs.get(number)

    def delete(self):
        workspace = self.user.session.workspace
        if runs := [run for run in workspace.runs if workspace.can_delete(run)]:
            self.user.session.delete([run := self.rng.choice(runs)])
            self.ledger.forget(run)

    def save(self):
        """Whenever a name is asked for, it gives a new one."""
        self.experiments.append(self.folder / f"{len(self.experiments)}.nngui")
        self.user.will_choose(to_save=self.experiments[-1])
        self.user.trigger(self.rng.choice(["save", "save", "save", "save_as"]))

    def open_saved(self):
        if saved := [path for path in self.experiments if path.exists()]:
            self.user.window.files.open(self.rng.choice(saved[-5:]))

    def open_in_mid_save(self):
        self.ledger.gate.clear()
        try:
            self.save()
            self.rng.choice([self.load, self.open_saved, self.restore])()
            self.user.until(
                lambda: (
                    not any(
                        job.title.startswith("Opening") for job in self.user.session.jobs.running
                    )
                )
            )
            self.rng.choice([self.train, self.layer, self.trigger])()
            self.save()
        finally:
            self.ledger.gate.set()

    def save_from_another_window(self):
        if (path := self.user.session.workspace.document.path) and path.exists():
            (other := Driver(self.user.session.recovery.folder.parent)).open(path)
            other.session.redraw_weights()
            other.session.train(1)
            other.settle()
            if other.run:
                other.session.relabel([other.run], name=f"elsewhere at {len(self.log)}")
            other.save()
            other.session.close()

    def lesson(self):
        self.user.window.lesson_bar.open(self.rng.choice(shipped_lessons()))

    def wait(self):
        self.user.qtbot.wait(self.rng.choice([1, 10, 40]))

    def look(self):
        window = self.user.window
        self.rng.choice(
            [
                lambda: theme.apply(self.rng.choice(["light", "dark"])),
                lambda: zoom(self.rng.choice([None, None, 2])),
                lambda: window.resize(self.rng.randint(900, 1600), self.rng.randint(500, 900)),
                lambda: self.user.pages.maximise(self.rng.choice(self.user.pages.panels)),
                lambda: self.user.trigger("theta"),
                lambda: self.user.trigger("sidebar"),
            ]
        )()

    def code(self):
        self.user.window.inspector.watch(self.rng.choice([None, self.folder / "mine.py"]))

    def sweep(self):
        self.user.pages.sweep.start.click()

    def quit(self):
        session = self.user.session
        self.user.window.close()
        files = [session.recovery.path, *session.workspace.experiment_files]
        self.ledger.check_closed(session.workspace, files)

    def reopen(self):
        self.quit()
        self.user.quit()
        for thread in threading.enumerate():
            if thread.name.startswith("nngui"):
                thread.join(30)  # Closing does not wait out a slow step, but the step is the last.
                assert not thread.is_alive(), (thread.name, self.log[-20:])
        self.user.launch()
        if self.user.problem and self.rng.random() < 0.7:
            self.user.click("Restore it")

    def come_to_rest(self):
        user = self.user
        user.session.pause()
        if user.pages.sweep.start.text() == "Cancel":
            user.pages.sweep.start.click()
        user.until(lambda: user.session.settled or (user.session.running and user.session.pause()))

    def inspect(self):
        """At rest, every panel in view shows the present network, and no earlier one."""
        self.come_to_rest()
        user = self.user
        frame = user.session.frame
        assert frame.setup is user.session.setup, self.log[-20:]
        assert frame.snapshot.plan.sizes == user.session.setup.plan.sizes
        assert np.isfinite(frame.snapshot.network.parameters.flat).all()
        assert [
            each for each in user.pages.panels if each.isVisible() and each.frame is not frame
        ] == []
        if frame.findings:
            assert frame.findings.report.case.network.sizes == frame.snapshot.plan.sizes
            bug = frame.setup.experiment["bug"]
            assert bug or frame.findings.report.verdict != "fail", (
                frame.setup.experiment,
                self.log[-20:],
            )
