"""How Ferrule's host starts and ends a program."""

import json
import os
import signal
import socket
import subprocess
import time

import pytest
from support.launch import finish

from .conftest import STOCK


def wait_until(condition):
    deadline = time.monotonic() + 60
    while not condition():
        assert time.monotonic() < deadline
        time.sleep(0.02)


def is_running(process_id):
    state = subprocess.run(
        ["ps", "-o", "stat=", "-p", str(process_id)], capture_output=True, text=True
    ).stdout
    return state.strip()[:1] not in ("", "Z")


def start_waiting(project):
    """A preview whose program is waiting, and that program's process id."""
    process, seen = project.command(env={"THEN": "wait"}).start(), project.stack.folder / "seen.json"
    wait_until(seen.exists)
    return process, json.loads(seen.read_text())["id"]


def test_a_program_is_started_as_under_the_stock_host(project):
    project.stack.configure("token", "<hunter2>é", secret=True)
    project.manifest = {"main": "src/", "config": {"other:zone": {"value": "north"}}}
    (project.folder / "src").mkdir()
    for file in [*project.folder.glob("*.py"), *project.folder.glob("*.js")]:
        file.rename(project.folder / "src" / file.name)
    if project.language == "node":
        project.stack.options = {"typescript": False, "tsconfig": "other.json", "packagemanager": "pnpm"}

    preview = project.compare(env={"not-a-shell.name": "kept"})

    env, infix = preview.seen["env"], ":config:" if project.language == "node" else ":"
    assert json.loads(env["PULUMI_CONFIG"]) == {
        f"project{infix}token": "<hunter2>é",
        f"other{infix}zone": "north",
    }
    assert json.loads(env["PULUMI_CONFIG_SECRET_KEYS"]) == ["project:token"]
    assert (env["not-a-shell.name"], env["PATH"]) == ("kept", project.command().env["PATH"])
    assert (preview.seen["folder"], preview.seen["input"]) == (str(project.folder / "src"), "")
    assert "PULUMI_NODEJS_TYPESCRIPT" not in env
    assert "ferrule-language-host" not in preview.output
    assert "hunter2" not in preview.output


@pytest.mark.parametrize(
    ("then", "answer"),
    [
        ("raise", {"bail": True}),
        ("exit", {"error": "the program failed (exit status: 3) [process-failed]"}),
        ("die", {"error": "the program failed (signal: 9 (SIGKILL)) [process-failed]"}),
    ],
)
def test_a_failure_reaches_the_engine(project, then, answer):
    # The other package's command serves this language too.
    other = {"python": "node", "node": "python"}[project.language]
    preview = project.preview(env={"THEN": then}, package=other)
    assert (preview.code, preview.host, preview.answers("Run")) == (1, "ferrule", [answer])


def test_output_goes_through_the_cli(project):
    """Its JSON is all that the command reads, so a wrapper keeps a copy."""
    (project.bin / "pulumi").unlink()
    (project.bin / "pulumi").write_text(f'#!/bin/sh\n"{project.stack.engine.cli}" "$@" | tee -a copy.json\n')
    (project.bin / "pulumi").chmod(0o755)
    assert project.preview().host == "ferrule"
    printed = (project.folder / "copy.json").read_text()
    diagnostics = json.JSONDecoder().raw_decode(printed, printed.rindex('{\n    "'))[0]["diagnostics"]
    messages = {it["message"].strip(): it["severity"] for it in diagnostics}
    assert (messages["to standard output"], messages["to standard error"]) == ("info", "info#err")


@pytest.mark.slow
def test_a_full_heap_is_named(project_in):
    project = project_in("node")
    project.stack.options = {"nodeargs": "--require ferrule/register --max-old-space-size=40"}
    assert "--max-old-space-size=MEGABYTES" in project.preview(env={"THEN": "fill"}).output


def test_an_interrupt_ends_the_program(project):
    process, program = start_waiting(project)
    process.send_signal(signal.SIGINT)
    preview = project.finish(process)
    assert (preview.code, preview.host) == (1, "ferrule")
    assert not is_running(program)


def test_the_host_takes_no_second_caller_and_ends_with_the_cli(project_in):
    project = project_in("node")
    process, program = start_waiting(project)

    def parent(child):
        return int(subprocess.check_output(["ps", "-o", "ppid=", "-p", str(child)]))

    host = parent(program)
    sockets = {os.readlink(f"/proc/{host}/fd/{it}") for it in os.listdir(f"/proc/{host}/fd")}
    with open("/proc/net/tcp") as table:
        rows = [line.split() for line in table]
    (address,) = (row[1] for row in rows if row[3] == "0A" and f"socket:[{row[9]}]" in sockets)
    assert address.startswith("0100007F:")
    with socket.create_connection(("127.0.0.1", int(address[-4:], 16)), timeout=30) as second:
        assert second.recv(1) == b""

    os.kill(parent(host), signal.SIGKILL)
    finish(process, timeout=60)
    wait_until(lambda: not is_running(program) and not is_running(host))


def test_a_provider_finds_the_stock_host(project_in):
    """It inherits the CLI's PATH, and may run Pulumi itself."""
    project = project_in("python")
    provider = project.bin / "pulumi-resource-lab"
    provider.write_text(
        provider.read_text().replace("\n", "\ncommand -v pulumi-language-python > found\n", 1)
    )
    found = []
    for env in ({}, STOCK):
        assert project.preview(env=env).code == 0
        found.append((project.folder / "found").read_text())
    assert found[0] == found[1]
