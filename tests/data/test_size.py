"""A table is measured whole, as it will be once encoded, before any of that is made."""

import subprocess
import sys
import tracemalloc

import numpy as np
import pandas as pd
import pytest

from nngui.data.encoding import size
from nngui.data.encoding.encoding import Encoding
from nngui.errors import InputError
from nngui.files.weights import export_weights, load_weights
from nngui.training.trainer import Trainer
from nngui.workspace.setup import Setup
from tests.helpers import as_file, learned


def table(rows, levels=10, classes=20, seed=0):
    """Encoded, it has 1 + `levels` inputs and `classes` outputs."""
    rng = np.random.default_rng(seed)
    return pd.DataFrame(
        {
            "a": rng.normal(size=rows),
            "kind": [f"k{each}" for each in rng.integers(levels, size=rows)],
            "label": [f"c{each}" for each in rng.permutation(rows) % classes],
        }
    )


def opened(frame, **settings):
    return Setup.open(as_file(frame), settings)


def test_all_parts_and_the_targets_count_towards_the_cells(monkeypatch, tmp_path):
    export_weights(model := tmp_path / "m.npz", learned(table(1000), epochs=0))
    monkeypatch.setattr(size, "MAX_CELLS", 31_000)
    just_fits = opened(table(1000))
    monkeypatch.setattr(Encoding, "encode_inputs", lambda *arguments: pytest.fail("too late"))
    for attempt in (
        lambda: opened(table(1001)),
        lambda: Setup.open(as_file(table(1001)), {}, load_weights(model)),
        lambda: just_fits.with_test(as_file(table(1001, seed=1)[:1], "test.csv")),
    ):
        with pytest.raises(InputError) as refusal:
            attempt()
        assert "31,031 cells" in refusal.value.what
        assert "at most 1,000 rows" in refusal.value.remedy


@pytest.mark.parametrize(
    "settings", [{}, {"validation": 0}, {"validation": 0, "cost": "logistic"}], ids=str
)
def test_a_run_needs_no_more_than_the_estimate_that_let_it_in(settings, monkeypatch):
    frame = table(8000, classes=300)
    opened(frame)  # Imports are no part of the measure.
    tracemalloc.start()
    try:
        trainer = opened(frame, hidden=[4], **settings).trainer()
        trainer.run(lambda: trainer.state.epoch < 2)
        trainer.snapshot().summary(), trainer.state.copy()
        peak = tracemalloc.get_traced_memory()[1]
    finally:
        tracemalloc.stop()
    assert (trainer.state.rehearsal is not None) == ("validation" in settings)
    monkeypatch.setattr(size, "usable_memory", lambda: 1.1 * peak)
    with pytest.raises(InputError, match="GB of memory"):
        opened(frame, **settings)


@pytest.mark.skipif(sys.platform != "linux", reason="only Linux enforces ulimit -v")
def test_a_cap_on_the_process_counts_as_its_memory():
    code = (
        "import resource, nngui.machine; resource.setrlimit(resource.RLIMIT_AS, (2**28, 2**28));"
        "print(nngui.machine.usable_memory())"
    )
    assert int(subprocess.check_output([sys.executable, "-c", code])) == 2**28


def test_running_out_of_memory_all_the_same_is_a_message(cli, monkeypatch):
    monkeypatch.setattr(Trainer, "run", lambda *arguments: np.empty(2**60, np.uint8))
    result = cli("train", "iris")
    assert result.status == 2
    assert "not enough memory" in result.err
