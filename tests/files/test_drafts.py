"""A killed writer leaves nothing for good, and a live one is never disturbed."""

import errno
import os
import subprocess
import sys
from contextlib import contextmanager

import pytest

from nngui.files import drafts
from nngui.files.atomic import replacing, save_text

WRITER = """
import pathlib, sys
from nngui.files import atomic, drafts
if sys.argv[2] == "named":
    drafts._open_unnamed = lambda folder: None
with atomic.replacing(pathlib.Path(sys.argv[1])) as stream:
    stream.write(b"new"), stream.flush()
    print(flush=True), sys.stdin.read()
"""


@contextmanager
def half_written(path, kind):
    command = [sys.executable, "-c", WRITER, path, kind]
    with subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE) as writer:
        assert writer.stdout.readline()
        yield writer


def names(folder):
    return sorted(each.name for each in folder.iterdir())


def test_an_unnamed_draft_vanishes_with_its_process(tmp_path):
    if not (probe := drafts._open_unnamed(tmp_path)):
        pytest.skip("this disk has no files without a name")
    probe.close()
    save_text(path := tmp_path / "a", "old")
    with half_written(path, "unnamed") as writer:
        writer.kill()
    assert (names(tmp_path), path.read_text()) == (["a"], "old")


def test_the_next_save_removes_the_draft_of_a_killed_writer(tmp_path):
    with half_written(tmp_path / "a", "named") as writer:
        writer.kill()
    (draft,) = tmp_path.iterdir()
    if sys.platform == "win32":
        os.utime(draft, (0, 0))
    save_text(tmp_path / "b", "other")
    assert names(tmp_path) == ["b"]


def test_a_live_writers_draft_stays_however_old(tmp_path):
    with half_written(tmp_path / "a", "named") as writer:
        os.utime(next(tmp_path.iterdir()), (0, 0))
        save_text(tmp_path / "b", "other")
    assert (writer.returncode, (tmp_path / "a").read_text()) == (0, "new")
    assert names(tmp_path) == ["a", "b"]


@pytest.mark.parametrize(
    ("name", "content"), [(".nngui-0123456789ab.tmp", "x"), (".nngui-draft-0123456789ab.tmp", "")]
)
def test_a_draft_that_no_lock_speaks_for_goes_only_when_it_is_old(name, content, write, tmp_path):
    draft, users = write(content, name), write("x", ".nngui-notes.tmp")
    save_text(tmp_path / "a", "")
    assert draft.exists()
    for each in (draft, users):
        os.utime(each, (0, 0))
    save_text(tmp_path / "a", "")
    assert names(tmp_path) == [users.name, "a"]


@pytest.mark.parametrize("lacking", ["nothing", "unnamed files", "links"])
def test_a_save_is_whole_and_keeps_the_mode_on_any_disk(lacking, write, tmp_path, monkeypatch):
    def refuse(*arguments, **options):
        raise OSError(errno.EPERM, "no links here")

    if lacking == "links":
        monkeypatch.setattr(os, "link", refuse)
    if lacking == "unnamed files":
        monkeypatch.delattr(os, "O_TMPFILE", raising=False)
    (path := write("old", "a")).chmod(0o600)
    mode = path.stat().st_mode
    with pytest.raises(KeyboardInterrupt), replacing(path) as stream:
        stream.write(b"half")
        raise KeyboardInterrupt
    assert (names(tmp_path), path.read_text()) == (["a"], "old")
    save_text(path, "new")
    assert (names(tmp_path), path.read_text(), path.stat().st_mode) == (["a"], "new", mode)
