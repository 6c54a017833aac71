"""What reaches the terminal, and what the program gets of it."""

import os
import pty
import signal
import subprocess
import time

import pytest
from support.launch import environment

from .conftest import COMMANDS
from .programs import python, source

HOSTILE = "a\x1b[2J<{%fg 1%}>\nerror: x\u202e\u009b\x7f"
ACTIVE = ["\x1b", "<{%", "\nerror: x", "\u202e", "\u009b", "\x7f"]


@pytest.mark.parametrize("command", ["plan", "plan --json", "inspect", "inspect --json"])
def test_a_users_text_stays_text(ferrule, command):
    program = python(
        f"text = {HOSTILE!r}\n"
        'thing(text, {text: text}, ignore_changes=["tags.", text])\n'
        'pulumi.ComponentResource("lab:index:Far", text, {}, remote=True)\n'
        "pulumi.log.warn(text)"
    )
    result = ferrule(f"{command} a.py", {"a.py": program})
    assert (result.code, [it for it in ACTIVE if it in result.stdout + result.stderr]) == (0, [])
    if "--json" in command:
        assert HOSTILE in [it.get("name") for it in result.json.get("steps") or result.json["requests"]]


@pytest.mark.parametrize("argument", [HOSTILE, f"--{HOSTILE.splitlines()[0]}\u202e"])
def test_an_argument_stays_text(ferrule, argument):
    result = ferrule(["plan", argument])
    assert (result.code, [it for it in ACTIVE if it in result.stderr]) == (2, [])


@pytest.mark.parametrize("line", ["plan a.py", "plan a.py --json", "inspect a.py --json", "--help"])
def test_a_failed_write_is_a_failure(ferrule, line):
    with open("/dev/full", "w") as full:
        result = ferrule(line, {"a.py": python('thing("a", {})')}, stdout=full)
    assert (result.code, "can't write the output: No space left" in result.stderr) == (2, True)


def test_a_programs_standard_error_is_shown(ferrule, language):
    files = {"a.js": source("node", 'console.error("to stderr")')}
    assert "to stderr\n" in ferrule("plan a.js", files, package=language).stderr


def test_a_breakpoint_prompts_at_a_terminal_and_is_explained_elsewhere(ferrule):
    files = {"a.py": python('breakpoint()\nthing("a", {})')}
    ours, theirs = pty.openpty()
    with os.fdopen(ours, "wb", buffering=0) as keyboard, os.fdopen(theirs, "rb") as terminal:
        keyboard.write(b"p 6 * 7\ncontinue\n")
        result = ferrule("plan a.py --json", files, stdin=terminal)
    assert (result.steps, "42" in result.stderr) == (["create a"], True)
    result = ferrule("plan a.py --json")
    assert result.code == 1
    assert result.json["error"]["message"].startswith("the program stopped at a breakpoint, but")


def test_a_hanging_program_gets_a_notice_and_an_interrupt_shows_its_output(tmp_path):
    (tmp_path / "a.py").write_text('import time; print("early"); open("printed", "w"); time.sleep(100)')
    ours, theirs = pty.openpty()
    line, env = [*COMMANDS["python"], "plan", "a.py"], environment("ferrule")
    with (
        subprocess.Popen(line, cwd=tmp_path, env=env, stdin=subprocess.DEVNULL, stderr=theirs) as command,
        open(ours) as screen,
    ):
        os.close(theirs)
        notice = screen.readline()
        while not (tmp_path / "printed").exists():
            assert command.poll() is None
            time.sleep(0.05)
        command.send_signal(signal.SIGINT)
        assert (notice.startswith("info: the program is still running"), screen.readline()) == (
            True,
            "early\n",
        )


def test_a_slow_preview_shows_its_progress_at_a_terminal(tmp_path):
    (tmp_path / "pulumi").write_text(
        "#!/bin/sh\nprintf 'one\\ntwo' >&2; until [ -e seen ]; do sleep 0.1; done"
    )
    (tmp_path / "pulumi").chmod(0o755)
    env = environment("ferrule") | {"PATH": f"{tmp_path}{os.pathsep}{os.environ['PATH']}", "TERM": "xterm"}
    ours, theirs = pty.openpty()
    streams, shown = {"stdout": subprocess.DEVNULL, "stderr": theirs}, b""
    with subprocess.Popen([*COMMANDS["python"], "preview"], cwd=tmp_path, env=env, **streams):
        os.close(theirs)
        while b"still previewing, after" not in shown:
            shown += os.read(ours, 4096)
        (tmp_path / "seen").touch()
        while b"pulumi: two" not in shown:
            shown += os.read(ours, 4096)
    os.close(ours)
    assert shown.index(b"running `pulumi preview`") < shown.index(b"pulumi: one") < shown.index(b"still")
