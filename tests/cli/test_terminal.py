"""Signals, and streams that nobody reads."""

import errno
import io
import os
import signal
import subprocess
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest

import nngui
from nngui.checking.bugs import BUGS
from nngui.cli import main
from nngui.cli.terminal.progress import StatusLine
from nngui.training.trainer import Trainer
from nngui.workspace.archive import load_experiment

STOPS = [getattr(signal, name) for name in ("SIGINT", "SIGTERM", "SIGHUP") if hasattr(signal, name)]
FOREVER = ("xor", "--epochs", "1000000000")
posix = pytest.mark.skipif(sys.platform == "win32", reason="needs SIGHUP or a pseudo-terminal")


@pytest.fixture(autouse=True)
def heard(tmp_path, monkeypatch):
    """The signals that reach the handlers of the program that calls `main`."""
    monkeypatch.setenv("PYTHONPATH", str(Path(nngui.__file__).parents[1]))
    monkeypatch.delenv("PYTHONUNBUFFERED", raising=False)
    monkeypatch.chdir(tmp_path)
    heard = []
    usual = {each: signal.signal(each, lambda number, _: heard.append(number)) for each in STOPS}
    yield heard
    for number, handler in usual.items():
        signal.signal(number, handler)


def signal_in(monkeypatch, owner, name, number):
    """Every call of that function ends with a signal."""
    usual = getattr(owner, name)

    def signalling(*arguments):
        result = usual(*arguments)
        signal.raise_signal(number)
        return result

    monkeypatch.setattr(owner, name, signalling)


@pytest.mark.parametrize("number", STOPS)
def test_a_signal_stops_training_and_keeps_what_was_learned(number, cli, monkeypatch, heard):
    signal_in(monkeypatch, Trainer, "_step", number)
    signal_in(monkeypatch, os, "fsync", signal.SIGINT)  # More of them do not break off a write.
    result = cli("train", *FOREVER, "--out", "m.npz", "--save", "e.nngui")
    assert (result.status, heard) == (128 + number, [])
    assert sorted(each.name for each in Path().iterdir()) == ["e.nngui", "m.npz"]
    assert load_experiment(Path("e.nngui"))[0].state.steps == 1
    signal.raise_signal(number)
    assert heard == [number]
    monkeypatch.undo()
    assert cli("inspect", "xor").status == 0  # The next command does not inherit the stop.


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
@pytest.mark.parametrize(
    ("command", "owner", "name"),
    [
        (("check", *FOREVER), Trainer, "_step"),
        (("sweep", *FOREVER), StatusLine, "progress"),
        (("inspect", "iris"), StatusLine, "progress"),
        (("predict", "m.npz", "iris", "--out", "p.csv"), os, "fsync"),
    ],
)
def test_every_subcommand_gives_the_status_of_the_signal(
    command, owner, name, number, cli, monkeypatch
):
    cli("train", "iris", "--epochs", 1, "--out", "m.npz")
    signal_in(monkeypatch, owner, name, number)
    result = cli(*command)
    assert (result.status, result.out, result.err) == (128 + number, "", "")
    assert list(Path().iterdir()) == [Path("m.npz")]


@posix
def test_under_nohup_a_hangup_is_ignored(cli, monkeypatch):
    signal.signal(signal.SIGHUP, signal.SIG_IGN)
    signal_in(monkeypatch, Trainer, "_step", signal.SIGHUP)
    result = cli("train", "xor", "--epochs", 3, "--json")
    assert (result.status, result.json["epochs"]) == (0, 3)


def test_the_window_has_the_signals_to_itself_and_they_are_put_back(monkeypatch, heard):
    def open_window(*arguments):
        signal.raise_signal(signal.SIGTERM)
        signal.signal(signal.SIGTERM, signal.SIG_IGN)
        return 0

    monkeypatch.setattr("nngui.cli.window.open_window", open_window)
    assert main([]) == 0
    signal.raise_signal(signal.SIGTERM)
    assert heard == [signal.SIGTERM] * 2


def test_a_command_can_run_off_the_main_thread():
    with ThreadPoolExecutor() as pool:
        assert pool.submit(main, ["train", "xor", "--epochs", "2", "--out", "m.npz"]).result() == 0
    assert Path("m.npz").exists()


ANNOUNCING = """
import fcntl, os, sys, termios, nngui.cli
from nngui.training.trainer import Trainer
fcntl.ioctl(1, termios.TIOCSCTTY, 0)
step = Trainer._step
def first_step(self):
    step(self), os.write(1, b"!")
    Trainer._step = step
Trainer._step = first_step
sys.exit(nngui.cli.main(sys.argv[1:]))
"""


@posix
def test_closing_the_terminal_saves_the_run():
    ours, theirs = os.openpty()
    command = [sys.executable, "-c", ANNOUNCING, "train", *FOREVER, "--save", "e.nngui"]
    with subprocess.Popen(command, stdout=theirs, stderr=theirs, start_new_session=True) as process:
        os.close(theirs)
        with os.fdopen(ours, "rb", 0) as terminal:
            assert b"!" in iter(lambda: terminal.read(1), b"")
    assert process.returncode == 129
    assert load_experiment(Path("e.nngui"))[0].state.steps > 0


SIGNALLING_ITS_GROUP = """
import os, sys, nngui.cli
from nngui.cli.terminal.progress import StatusLine
progress = StatusLine.progress
def signal_all(self, share):
    if sys.modules.get("multiprocessing") and sys.modules["multiprocessing"].active_children():
        os.killpg(0, int(sys.argv[1]))
    progress(self, share)
StatusLine.progress = signal_all
sys.exit(nngui.cli.main(sys.argv[2:]))
"""


@posix
@pytest.mark.parametrize("number", STOPS)
def test_a_sweep_ends_quietly_when_its_workers_are_signalled_too(number):
    command = [sys.executable, "-c", SIGNALLING_ITS_GROUP, f"{number:d}", "sweep", *FOREVER]
    done = subprocess.run(command, capture_output=True, start_new_session=True)
    assert (done.returncode, done.stderr) == (128 + number, b"")


def unread(*arguments, streams=("stdout", "stderr")):
    """Run nngui with a pipe that is closed from the start."""
    reader, writer = os.pipe()
    os.close(reader)
    with os.fdopen(writer, "wb") as pipe:
        where = {"stderr": subprocess.PIPE} | dict.fromkeys(streams, pipe)
        return subprocess.run([sys.executable, "-m", "nngui", *arguments], **where)


@pytest.mark.parametrize(
    ("command", "status", "files"),
    [
        ("check spiral --bug {bug}", 1, []),
        ("train xor --epochs 1 --bug {bug} --out m.npz", 0, ["m.npz"]),  # It starts with a note.
        ("train sine --optimizer sgd --learning-rate 1000", 1, []),
        ("train nowhere.csv", 2, []),
        ("train --no-such-option", 2, []),
        ("train --help", 0, []),
    ],
)
def test_a_closed_pipe_changes_neither_the_status_nor_the_files(command, status, files):
    assert unread(*command.format(bug=next(iter(BUGS))).split()).returncode == status
    assert [each.name for each in Path().iterdir()] == files


def test_predictions_into_a_closed_pipe_end_quietly(cli):
    cli("train", "digits", "--epochs", 0, "--out", "m.npz")
    done = unread("predict", "m.npz", "digits", streams=["stdout"])
    assert (done.returncode, done.stderr) == (0, b"")


class Failing(io.StringIO):
    def __init__(self, code):
        super().__init__()
        self.code, self.attempts = code, 0

    def write(self, text):
        self.attempts += 1
        raise OSError(self.code, os.strerror(self.code))


@pytest.mark.parametrize(
    ("code", "status"), [(errno.EPIPE, 0), (errno.EINVAL, 0), (errno.EIO, 0), (errno.ENOSPC, 2)]
)
def test_a_reader_that_left_is_no_error_but_a_full_disk_is(code, status, monkeypatch):
    monkeypatch.setattr(sys, "stdout", Failing(code))
    assert main(["train", "iris", "--epochs", "1", "--out", "m.npz"]) == status
    monkeypatch.setattr(sys, "stdout", stream := Failing(code))
    assert (main(["predict", "m.npz", "iris"]), stream.attempts) == (status, 1)


def test_a_command_needs_no_streams_at_all(monkeypatch):
    monkeypatch.setattr(sys, "stdout", None)
    monkeypatch.setattr(sys, "stderr", None)
    assert main(["train", "iris", "--epochs", "1", "--out", "m.npz"]) == 0
    assert main(["predict", "m.npz", "iris"]) == 0
    assert main(["predict", "m.npz", "spiral"]) == 2
