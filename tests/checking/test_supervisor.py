"""A user's code, and whatever it starts, ends when the check or nngui does."""

import os
import signal
import socket
import subprocess
import sys
from contextlib import suppress
from pathlib import Path

import pytest

from nngui.checking.code import supervisor

# Each process connects to the test, and its connection closes only when it dies.
STUCK = """
import os, socket, subprocess, sys
def report():
    line = socket.create_connection(("127.0.0.1", {port}))
    line.sendall(b"%d %s\\n" % (os.getpid(), os.getcwd().encode()))
    return line
def gradients(weights, biases, x, y):
    line = report()
    subprocess.run([sys.executable, __file__, "start"])
    {ending}
if __name__ == "__main__":
    if sys.argv[1] == "start":  # It leaves an orphan, which on Linux has its own session too.
        alone = sys.platform == "linux"
        command = [sys.executable, __file__, "wait"]
        subprocess.Popen(command, stdout=subprocess.PIPE, start_new_session=alone).stdout.readline()
    else:
        line = report()
        print(flush=True), line.recv(1)
"""
HOLDING_THE_LOCK = "line.sendall(b'stuck\\n'), sum(range(10**18))"


def has_closed(stream):
    try:
        return stream.read() == b""
    except ConnectionResetError:
        return True


@pytest.mark.parametrize("ending", [HOLDING_THE_LOCK, "os._exit(7)"], ids=["killed", "ended"])
def test_no_process_of_the_users_is_left(ending, write):
    with socket.create_server(("127.0.0.1", 0)) as server:
        server.settimeout(60)  # Only so that a failure is no hang.
        code = write(STUCK.format(port=server.getsockname()[1], ending=ending), "mine.py")
        command = [sys.executable, "-m", "nngui", "check", "xor", "--code", code]
        nngui = subprocess.Popen([*command, "--time-limit", "60"], stderr=subprocess.PIPE)
        streams = []
        for _ in range(2):
            with server.accept()[0] as line:
                line.settimeout(60)
                streams.append(line.makefile("rb"))
    with nngui, streams[0], streams[1]:
        reports = [each.readline().decode().strip().split(" ", 1) for each in streams]
        try:
            if ending == HOLDING_THE_LOCK:
                assert streams[0].readline() == b"stuck\n"
                nngui.kill()
            assert all(map(has_closed, streams))
        except BaseException:
            for pid, _ in reports:
                with suppress(OSError):
                    os.kill(int(pid), signal.SIGTERM)
            raise
        if ending != HOLDING_THE_LOCK:
            assert b"exit status 7" in nngui.communicate()[1]
            assert not Path(reports[0][1]).parent.exists()


def test_the_supervisor_removes_the_users_rows_when_nngui_is_gone(tmp_path):
    (folder := tmp_path / "private").mkdir()
    (folder / "question").write_text("rows")
    subprocess.run([sys.executable, "-P", supervisor.__file__, folder], input=b"", check=True)
    assert not folder.exists()
