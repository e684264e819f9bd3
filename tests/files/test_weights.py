import errno
import gzip
import os
import re
from pathlib import Path

import numpy as np
import pandas as pd
import pytest
from scipy.io import savemat

import nngui
from nngui.data.formats.source import Source
from nngui.errors import InputError
from nngui.files.weights import export_weights, load_weights
from nngui.workspace.setup import Setup
from tests.helpers import trained


def raw_rows(trainer):
    table = trainer.dataset.table
    return np.array([table[name].numbers for name in trainer.dataset.encoding.input_names]).T


@pytest.mark.parametrize(
    ("sample", "settings"),
    [
        ("iris", {}),
        ("digits", {"cost": "logistic", "hidden": [9, 9], "activation": ["relu", "leaky_relu"]}),
        ("moons", {"cost": "quadratic", "activation": "sigmoid"}),
        ("surface", {"hidden": [4, 4], "activation": ["tanh", "linear"]}),
        ("blobs", {"hidden": []}),
    ],
)
def test_the_readmes_lines_reproduce_the_predictions(sample, settings, tmp_path, monkeypatch):
    trainer = trained(sample, **settings)
    monkeypatch.chdir(tmp_path)
    export_weights(Path("weights.npz"), trainer.snapshot())
    readme = (Path(__file__).parents[2] / "README.md").read_text("utf-8")
    (lines,) = [
        code for code in re.findall(r"```python\n(.*?)```", readme, re.S) if "np.load" in code
    ]
    scope = {"x": raw_rows(trainer)}
    exec(lines, scope)
    scope["m"].close()
    expected = trainer.snapshot().model().predict(scope["x"])
    if trainer.dataset.classes:
        assert list(scope["prediction"]) == list(expected)
    else:
        assert scope["prediction"][:, 0] == pytest.approx(expected)


def test_the_file_holds_the_documented_keys_and_restores_the_network(tmp_path):
    trainer = trained("iris", hidden=[5])
    export_weights(path := tmp_path / "m.npz", trainer.snapshot())
    with np.load(path) as arrays:
        shapes = {name: arrays[name].shape for name in arrays}
    assert shapes == {
        "W1": (5, 4),
        "b1": (5,),
        "W2": (3, 5),
        "b2": (3,),
        "activations": (2,),
        **dict.fromkeys(["input_names", "input_offset", "input_scale", "input_knee"], (4,)),
        **dict.fromkeys(
            ["output_offset", "output_scale", "output_knee", "classes", "labels"], (3,)
        ),
        "trained_on": (120,),
        **dict.fromkeys(["threshold", "format_version", "meta"], ()),
    }
    again = Setup.open("iris", saved=load_weights(path)).trainer()
    assert np.array_equal(again.state.weights, trainer.state.weights)
    assert again.snapshot().scores() == trainer.snapshot().scores()


def test_several_targets_are_predicted_in_the_users_units(write, tmp_path):
    x = np.random.default_rng(0).uniform(size=(200, 2))
    frame = pd.DataFrame(
        {"a": x[:, 0], "b": x[:, 1], "y1": 5e5 + 1e5 * x[:, 0], "y2": -x[:, 1] / 1e3}
    )
    trainer = trained(
        Source.of(write(frame.to_csv(index=False))), hidden=[], optimizer="lbfgs", l2=0, epochs=50
    )
    export_weights(tmp_path / "m.npz", trainer.snapshot())
    predicted = nngui.load(tmp_path / "m.npz").predict(frame[["b", "a"]])
    assert predicted == pytest.approx(frame[["y1", "y2"]].to_numpy(), rel=1e-3, abs=1e-8)


def test_a_full_disk_leaves_the_old_file_whole(tmp_path, monkeypatch):
    def full(descriptor):
        raise OSError(errno.ENOSPC, "No space left on device")

    (path := tmp_path / "m.npz").write_bytes(b"the old file")
    monkeypatch.setattr(os, "fsync", full)
    with pytest.raises(InputError, match="No space left on device"):
        export_weights(path, trained().snapshot())
    assert [each.read_bytes() for each in tmp_path.iterdir()] == [b"the old file"]


def test_a_read_only_folder_is_named_as_the_cause(tmp_path, monkeypatch):
    monkeypatch.setattr(os, "access", lambda path, mode: False)  # Modes do not bind root.
    with pytest.raises(InputError, match="folder is read-only"):
        export_weights(tmp_path / "m.npz", trained().snapshot())


@pytest.mark.parametrize(
    ("change", "cause"),
    [
        ({"format_version": 99}, "newer nngui"),
        ({"W2": np.zeros((1, 99))}, "takes 99 inputs"),
        ({"b1": np.full(6, np.nan)}, "NaN"),
        ({"input_scale": np.ones(7)}, "do not fit"),
        ({"meta": np.array([{}], object)}, "pickled"),
    ],
)
def test_an_unsound_model_is_refused_with_its_cause(change, cause, tmp_path):
    export_weights(path := tmp_path / "m.npz", trained().snapshot())
    with np.load(path) as arrays:
        changed = {**arrays, **change}
    np.savez(path, **changed)
    with pytest.raises(InputError, match=cause):
        load_weights(path)


@pytest.mark.parametrize("label", [4, 0])
def test_theta_matrices_give_the_forums_cost_and_0_stands_for_k(label, write, tmp_path, cli):
    values = np.arange(1, 19) / 10
    thetas = {"Theta1": values[:6].reshape(3, 2).T, "Theta2": values[6:].reshape(3, 4).T}
    savemat(mat := tmp_path / "thetas.mat", thetas)
    rows = np.c_[np.cos([[1, 2], [3, 4], [5, 6]]), [label, 2, 3]]
    data = write(pd.DataFrame(rows).to_csv(index=False, header=False))
    result = cli(
        "train", data, "--weights", mat, "--epochs", 0, "--validation", 0, "--l2", 4, "--json"
    )
    assert result.json["objective"] == pytest.approx(19.474, abs=5e-4)
    assert result.json["train_cost"] == pytest.approx(7.4070, abs=5e-5)


def test_the_courses_network_reads_mnist_digits(corpus):
    def content(name, header):
        return np.frombuffer(gzip.decompress((corpus / name).read_bytes())[header:], np.uint8)

    images = content("t10k-images-idx3-ubyte.gz", 16).reshape(-1, 28, 28) / 255
    shrink = np.repeat(np.eye(28), 5, axis=0).reshape(20, 7, 28).mean(axis=1)
    pixels = (shrink @ images @ shrink.T).transpose(0, 2, 1).reshape(-1, 400)
    predicted = nngui.load(corpus / "ex4weights.mat").predict(pixels).astype(int) % 10
    assert np.mean(predicted == content("t10k-labels-idx1-ubyte.gz", 8)) == pytest.approx(
        0.9335, abs=1e-3
    )
