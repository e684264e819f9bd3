"""The menu for planting a bug in backprop."""

import random
from functools import partial

from PySide6.QtWidgets import QMenu

from nngui.analysis.checks import harmless_because
from nngui.checking.bugs import BUGS
from nngui.session.session import Session
from nngui.ui.widgets.actions import action


def start_quiz(session: Session) -> None:
    plan = session.setup.plan
    telling = [name for name in BUGS if not harmless_because(plan, name)]
    session.plant_bug(random.choice(telling), quiz=True)


def fill_bug_menu(menu: QMenu, session: Session) -> None:
    menu.clear()
    menu.setToolTipsVisible(True)
    for name, bug in BUGS.items():
        harmless = harmless_because(session.setup.plan, name)
        text = bug.title + (" (no effect here)" if harmless else "")
        entry = action(menu, text, partial(session.plant_bug, name), help=f"{bug.story} {harmless}")
        entry.setCheckable(True)
        entry.setChecked(name == session.setup.experiment.training.bug and not session.quiz)
        menu.addAction(entry)
    menu.addSeparator()
    menu.addAction(action(menu, "Quiz: a hidden bug", partial(start_quiz, session)))
    menu.addAction(action(menu, "No bug", partial(session.plant_bug, None)))
