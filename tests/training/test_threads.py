"""Training borrows the process's BLAS threads, and gives them back."""

import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from threading import Event

import pytest
import scipy.linalg  # noqa: F401  (so that its BLAS is watched too)
from threadpoolctl import ThreadpoolController

from nngui.analysis.results import assess
from nngui.training import plan
from nngui.workspace.setup import Setup
from tests.helpers import trained

BLAS = ThreadpoolController().select(user_api="blas")
BEFORE = 3
RUNS = {
    "plain": {"epochs": 2},
    "shared": {"epochs": 2, "threads": 2},
    "lbfgs": {"epochs": 9, "optimizer": "lbfgs"},
    "rehearsed": {"validation": 0, "patience": 1},
    "rehearsed lbfgs": {"validation": 0, "patience": 1, "optimizer": "lbfgs"},
}

pytestmark = pytest.mark.skipif(not BLAS.lib_controllers, reason="this BLAS cannot be controlled")


def counts():
    return {library["num_threads"] for library in BLAS.info()}


@pytest.fixture(autouse=True)
def unusual_count():
    with BLAS.limit(limits=BEFORE):
        yield


@pytest.mark.parametrize("settings", RUNS.values(), ids=RUNS)
def test_the_count_is_as_it_was_however_a_run_ends(settings, monkeypatch):
    monkeypatch.setattr(plan, "_SHARE_WORK", 0)
    monkeypatch.setattr(plan, "_SHARE_ROWS", 1)
    trainer, during = Setup.open("moons", {"size": 100, **settings}).trainer(), []
    assert counts() == {BEFORE}
    trainer.run(lambda: during.append(counts()) or len(during) < 3)
    assert (during, counts()) == ([{1}] * 3, {BEFORE})
    assert (trainer.state.rehearsal is not None) == ("validation" in settings)
    with pytest.raises(ZeroDivisionError):
        trainer.run(lambda: 1 / 0)
    assert counts() == {BEFORE}
    trainer.change(trainer.experiment.changed({"l2": 1}))
    trainer.run()
    assess(trainer.snapshot(), "training")
    assert counts() == {BEFORE}


@pytest.mark.parametrize("first_to_end", [0, 1])
def test_overlapping_runs_give_way_to_the_largest_and_end_with_the_original_count(first_to_end):
    small, large = {"hidden": [2]}, {"hidden": [50], "threads": 2}
    waiting, released, runs = [Event(), Event()], [Event(), Event()], []
    with ThreadPoolExecutor(2) as pool:
        try:
            for i, settings in enumerate((small, large)):

                def pause(i=i):
                    waiting[i].set()
                    return released[i].wait()

                trainer = Setup.open("moons", {"epochs": 1, **settings}).trainer()
                runs.append(pool.submit(trainer.run, pause))
                assert waiting[i].wait(60)
            trained(hidden=[2], optimizer="lbfgs", size=20, epochs=2)
            assert max(counts()) == 2
            released[first_to_end].set()
            runs[first_to_end].result()
            assert max(counts()) == (2, 1)[first_to_end]
        finally:
            for each in released:
                each.set()
    assert counts() == {BEFORE}


def test_the_blas_that_scipy_brings_in_mid_run_is_given_back_too():
    script = """
from threadpoolctl import threadpool_info
from nngui.workspace.setup import Setup
def counts(): return {each["num_threads"] for each in threadpool_info()}
before, during = counts(), set()
for optimizer in ("adam", "lbfgs"):
    trainer = Setup.open("moons", {"optimizer": optimizer, "epochs": 1, "size": 20}).trainer()
    trainer.run(lambda: not during.update(counts()))
assert (during, counts()) == ({1}, before), (during, counts(), before)
"""
    subprocess.run([sys.executable, "-c", script], check=True)
