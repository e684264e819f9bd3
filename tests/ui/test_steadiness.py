"""A short run of the random driver. NNGUI_ACTIONS=20000 makes it the long one."""

import os

from tests.ui.ledger import Ledger
from tests.ui.monkey import Monkey


def test_random_actions_break_nothing_and_lose_no_run(user, tmp_path, monkeypatch):
    ledger, seed = Ledger(monkeypatch), int(os.environ.get("NNGUI_SEED", "0"))
    Monkey(user, tmp_path, seed, ledger).run(int(os.environ.get("NNGUI_ACTIONS", "300")))
    print(ledger.counts)
    assert ledger.counts["saves"] > 0
