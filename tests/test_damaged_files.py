"""A truncated or damaged copy of any kind of file either opens or gets a message."""

import gzip
import io
from pathlib import Path

import numpy as np
import pytest
from scipy.io import savemat
from scipy.sparse import csc_array

from nngui.data.formats.source import Source
from nngui.errors import InputError, unwatched
from nngui.workspace.lessons import read_lesson, shipped_lessons
from nngui.workspace.opening import OpenedRuns, open_any
from tests.data.test_formats import X, Y, idx
from tests.files.test_predictions import FRAME

SAVED = Path(__file__).parent / "saved"
ARFF = "@relation r\n@attribute a real\n@attribute c {x,y}\n@data\n" + "1.5,x\n2.5,'y'\n" * 9


def written(write):
    write(stream := io.BytesIO())
    return stream.getvalue()


KINDS = {
    "table.csv": lambda: FRAME.to_csv(index=False).encode(),
    "table.csv.gz": lambda: gzip.compress(FRAME.to_csv(index=False).encode(), mtime=0),
    "book.xlsx": lambda: written(lambda stream: FRAME.to_excel(stream, index=False)),
    "book.ods": lambda: written(lambda stream: FRAME.to_excel(stream, index=False, engine="odf")),
    "arrays.npz": lambda: written(lambda stream: np.savez(stream, X=X, y=Y)),
    "arrays.npy": lambda: written(lambda stream: np.save(stream, X)),
    "arrays.mat": lambda: written(lambda stream: savemat(stream, {"X": X[:6], "y": Y[:6]})),
    "packed.mat": lambda: written(
        lambda stream: savemat(stream, {"X": X, "y": Y}, do_compression=True)
    ),
    "nested.mat": lambda: written(
        lambda stream: savemat(stream, {"data": {"X": X[:6], "y": Y[:6]}, "s": csc_array(X[:2])})
    ),
    "thetas.mat": lambda: written(
        lambda stream: savemat(stream, {"Theta1": X[:3], "Theta2": X[:2]})
    ),
    "weka.arff": ARFF.encode,
    "a-images": lambda: idx(np.arange(120, dtype=np.uint8).reshape(30, 2, 2)),
    "weights.npz": (SAVED / "weights-1.npz").read_bytes,
    "experiment.nngui": (SAVED / "experiment-1.nngui").read_bytes,
    "lesson.toml": shipped_lessons()[0].read_bytes,
}
# These can be cut short and still be a sound file, only a shorter one.
TEXT = ("table.csv", "weka.arff", "lesson.toml")


def damaged_copies(content, count, seed=0):
    rng = np.random.default_rng(seed)
    for _ in range(count):
        yield True, content[: rng.integers(len(content))]
        spoiled = np.frombuffer(content, np.uint8).copy()
        places = rng.integers(len(content), size=rng.choice([1, 3, 20]))
        spoiled[places] = rng.integers(256, size=len(places))
        yield False, spoiled.tobytes()


def try_to_open(path):
    try:
        if path.suffix == ".toml":
            read_lesson(path)
        else:
            opened = open_any(Source.of(path), None, {}, unwatched)
            (opened.runs[0] if isinstance(opened, OpenedRuns) else opened).trainer().snapshot()
    except InputError as error:
        assert len(error.what) > 10
        return False
    return True


@pytest.mark.filterwarnings("ignore")
@pytest.mark.parametrize("name", KINDS)
def test_damage_gets_a_message(name, write):
    write(idx(Y.astype(np.uint8)), "a-labels")
    content = KINDS[name]()
    assert try_to_open(write(content, name))
    for truncated, copy in damaged_copies(content, 15):
        assert not (try_to_open(write(copy, name)) and truncated and name not in TEXT)


def test_a_mat_file_with_an_unknown_type_tag_does_not_reach_scipy(write):
    content = KINDS["arrays.mat"]()
    tag = (9).to_bytes(4, "little") + X[:6].nbytes.to_bytes(4, "little")
    spoiled = content.replace(tag, b"\xf0" + tag[1:])
    with pytest.raises(InputError, match="unknown type 240"):
        open_any(Source.of(write(spoiled, "arrays.mat")), None, {}, unwatched)
