"""The commands as real processes: pipes, signals, locales, full disks and terminals."""

import contextlib
import os
import select
import signal
import subprocess
import sys
import time
from pathlib import Path

import pytest

pytestmark = pytest.mark.skipif(os.name != "posix", reason="uses POSIX signals and terminals")

ZABAR = [sys.executable, "-m", "zabar"]
STRIP = [*ZABAR, "strip", "-l", "sk"]
PIPES = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE, "bufsize": 0}


def answer(process, line):
    process.stdin.write(line.encode())
    assert select.select([process.stdout], [], [], 60)[0], "the line was not answered"
    return process.stdout.readline().decode()


def test_a_pipe_is_answered_line_by_line_and_ctrl_c_prints_no_traceback():
    with subprocess.Popen([*ZABAR, "restore", "-l", "sk"], **PIPES) as process:
        assert answer(process, "a\n") == "a\n"
        assert answer(process, "dakujem\n") == "ďakujem\n"
        process.send_signal(signal.SIGINT)
        assert process.wait() != 0
        assert b"Traceback" not in process.stderr.read()


def test_a_closed_pipe_ends_the_command_quietly(tmp_path):
    (tmp_path / "a.txt").write_bytes(b"slovo\n" * 200_000)
    with subprocess.Popen([*STRIP, tmp_path / "a.txt"], **PIPES) as process:
        process.stdout.readline()
        process.stdout.close()
        assert process.stderr.read() == b""


@pytest.mark.parametrize("kill", ["SIGTERM", "SIGKILL"])
def test_a_kill_leaves_the_old_output(tmp_path, kill):
    target = tmp_path / "out.txt"
    target.write_bytes(b"old")
    with subprocess.Popen([*STRIP, "-o", target], **PIPES) as process:
        process.stdin.write(b"slovo\n" * 100_000)  # more than a pipe holds, so the work has begun
        process.send_signal(getattr(signal, kill))
        process.wait()
    assert target.read_bytes() == b"old"
    assert kill == "SIGKILL" or list(tmp_path.iterdir()) == [target]


def test_a_full_disk_loses_nothing(tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes(data := "kôň\n".encode() * 50_000)
    limited = ["sh", "-c", 'ulimit -f 64 && exec "$@"', "sh"]
    run = subprocess.run([*limited, *STRIP, path, "--in-place"], capture_output=True)
    assert (run.returncode, run.stderr.decode()) == (1, f"Error: cannot write {path}: File too large\n")
    assert (path.read_bytes(), list(tmp_path.iterdir())) == (data, [path])


@pytest.mark.skipif(not Path("/dev/full").exists(), reason="needs a device that is always full")
def test_a_full_disk_behind_standard_output_gets_one_line():
    with Path("/dev/full").open("wb") as full:
        buffered = os.environ | {"PYTHONUNBUFFERED": ""}
        run = subprocess.run([*STRIP, "--text", "a"], stdout=full, stderr=subprocess.PIPE, env=buffered)
    assert (run.returncode, run.stderr.count(b"\n"), b"No space left" in run.stderr) == (1, 1, True)


def test_output_appended_to_the_input_is_refused(tmp_path):
    path = tmp_path / "a.txt"
    path.write_bytes(b"pes\n")
    with path.open("ab") as output:
        run = subprocess.run([*STRIP, path], stdout=output, stderr=subprocess.PIPE, timeout=20)
    assert (run.returncode, b"--in-place" in run.stderr, path.read_bytes()) == (1, True, b"pes\n")


def test_dev_stdout_adds_to_the_file_that_it_stands_for(tmp_path):
    path = tmp_path / "log.txt"
    path.write_bytes(b"old\n")
    with path.open("ab") as output:
        subprocess.run([*STRIP, "--text", "new", "-o", "/dev/stdout"], stdout=output, check=True)
    assert path.read_bytes() == b"old\nnew\n"


def test_a_locale_that_is_not_utf8():
    ascii_only = os.environ | {"LC_ALL": "C", "PYTHONUTF8": "0", "PYTHONCOERCECLOCALE": "0"}
    arguments = ["--only", "caron", "--format", "csv", "--column", "názov", "--text", "Názov\nžltý 🙂"]
    run = subprocess.run([*STRIP, *arguments], capture_output=True, env=ascii_only)
    assert (run.stdout.decode(), run.stderr) == ("Názov\nzltý 🙂\n", b"")


def test_long_work_shows_progress_on_a_terminal(tmp_path):
    import termios

    screen, terminal = os.openpty()
    termios.tcsetwinsize(terminal, (24, 80))
    shown, deadline = b"", time.monotonic() + 60
    with subprocess.Popen([*STRIP, "-o", tmp_path / "a.txt"], **PIPES | {"stderr": terminal}) as process:
        while b"B/s" not in shown and time.monotonic() < deadline:
            process.stdin.write(b"slovo\n")
            if select.select([screen], [], [], 0.1)[0]:
                shown += os.read(screen, 1000)
    for descriptor in screen, terminal:
        with contextlib.suppress(OSError):
            os.close(descriptor)
    assert b"B/s" in shown


def test_restoring_a_text_imports_no_format_or_extra():
    run = subprocess.run(
        [sys.executable, "-X", "importtime", *ZABAR[1:], "restore", "-l", "sk", "--text", "a"],
        capture_output=True,
    )
    imported = {line.rpartition("|")[2].strip() for line in run.stderr.decode().splitlines()}
    assert run.stdout == b"a\n"
    assert not imported & {"tqdm", "pyromark", "torch", "fastapi", "zabar.documents.prose"}
