"""Marked secrets, planted in random values, must not show in anything that is printed or logged."""

import json
import random
import subprocess
import sys
from pathlib import Path

import pytest
from support import FEATURES, Fault, Monitor, entry_point, write_program
from support.launch import environment
from support.tools import TESTS
from support.values import SECRET, is_a, rewrite

#: Every text and every key inside a secret ends with this, and nothing else has it.
MARK = "zqsecret"
COMMANDS = {"python": Path(sys.executable).with_name("ferrule"), "node": TESTS / "node_modules/.bin/ferrule"}


class Planter:
    """Describes values for programs/planted.*, as `[kind, content]`."""

    def __init__(self, seed):
        self.random = random.Random(seed)

    def word(self, secret):
        return f"{self.random.choice(['key', 'name', 'a.b'])}{self.random.randrange(3)}{MARK * secret}"

    def value(self, depth, secret=False):
        kind = self.random.choice(["map", "map", "list", "secret"] if depth else ["text", "text", "lossy"])
        count = range(self.random.randint(1, 3))
        if kind == "secret":
            return [kind, self.value(depth - 1, secret=True)]
        if kind == "list":
            return [kind, [self.value(depth - 1, secret) for _ in count]]
        if kind == "map":
            return [kind, {self.word(secret): self.value(depth - 1, secret) for _ in count}]
        return [kind, self.word(secret)]

    def path(self, value):
        """A path into `value` that nearly matches its secret keys, so as to tempt a suggestion."""
        path = "value"
        while value[0] in ("map", "list", "secret"):
            kind, content = value
            if kind == "map":
                key = self.random.choice(list(content))
                path, value = f"{path}.{key.replace(MARK, MARK[:-1])}", content[key]
            elif kind == "list":
                path, value = path + self.random.choice(["[0]", "[*]", ""]), content[0]
            else:
                value = content
        return path

    def resources(self, count):
        values = [self.value(4) for _ in range(count)]
        return [{"value": value, "paths": [self.path(value), self.path(value)]} for value in values]

    def poisoned(self, kind):
        """A value with something that may be refused, under a key inside a secret."""
        inside = ["map", {self.word(True): ["list", [self.value(2, True), [kind, self.word(True)]]]}]
        return ["map", {"outer": ["secret", inside]}]


@pytest.fixture(scope="module")
def program(cases):
    return cases("planted")


@pytest.fixture
def plan(tmp_path):
    def write(resources=(), name="plan.json", **more):
        (tmp_path / name).write_text(json.dumps({"resources": resources, **more}))
        return {"PLAN": str(tmp_path / name)}

    return write


def assert_no_leak(text):
    assert [line for line in text.splitlines() if MARK in line.lower()] == []


def printed(run):
    return "\n".join([run.stdout, run.stderr, *(log.message for log in run.monitor.logs)])


@pytest.mark.parametrize("seed", range(4))
def test_secrets_reach_the_engine_wrapped_and_nothing_else(program, plan, seed):
    run = program.run(env=plan(Planter(seed).resources(25)), preview=seed == 3)
    assert run.code == 0, run.output
    assert run.monitor.messages("warning"), "the paths and lossy values should draw warnings"
    assert_no_leak(printed(run))

    sent = [run.monitor.requests(), run.monitor.requests("RegisterResourceOutputs")]
    assert MARK in json.dumps(sent)
    assert_no_leak(json.dumps(rewrite(sent, lambda part: None if is_a(part, SECRET) else part), indent=0))


@pytest.mark.parametrize("kind", ["unsendable", "cycle", "surrogate", "lossy"])
@pytest.mark.parametrize("route", ["resource", "invoke"])
def test_a_complaint_about_a_secret_stops_at_its_edge(program, plan, route, kind):
    value = Planter(kind).poisoned(kind)
    env = plan(argument=value) if route == "invoke" else plan([{"value": value, "paths": []}])
    run = program.run(route, env=env, config={"ferrule:strict": "true"})
    assert "outer" in run.output or "contains itself" in run.output
    assert_no_leak(printed(run))


def test_a_refused_request_is_not_quoted(program, plan):
    run = program.run(env=plan(Planter(0).resources(10)), monitor=Monitor(fault=Fault(4, "refuse")))
    assert run.code > 0
    assert_no_leak(printed(run))


@pytest.mark.parametrize("getter", range(3))
def test_secret_config_of_the_wrong_type_is_not_quoted(program, plan, language, getter):
    getters = {"python": ["int", "bool", "object"], "node": ["Number", "Boolean", "Object"]}[language]
    env = plan() | {"GETTER": getters[getter]}
    run = program.run("config", env=env, config={"project:token": MARK}, secret_keys=["project:token"])
    assert run.code > 0
    assert "project:token" in run.output
    assert_no_leak(printed(run))


def test_a_secret_given_as_the_wrong_option_is_not_quoted(program, plan):
    run = program.run("option", env=plan(), config={"project:token": MARK}, secret_keys=["project:token"])
    assert run.code > 0
    assert_no_leak(printed(run))


@pytest.mark.parametrize("flags", [[], ["--json"]])
@pytest.mark.parametrize("command", ["inspect", "plan"])
def test_the_ferrule_command_prints_no_secret(program, plan, language, tmp_path, command, flags):
    resources = Planter(7).resources(25)
    before = json.loads(json.dumps(resources).replace(f"1{MARK}", f"9{MARK}"))
    for name, values in (("before", before), ("after", resources)):
        source = {entry_point(program.file): program.file.read_text()}
        write_program(tmp_path / name, source | {"plan.json": json.dumps({"resources": values})})
    argv = [COMMANDS[language], command, tmp_path / "after", *flags]
    argv += ["--before", tmp_path / "before"] * (command == "plan")
    env = environment("ferrule") | {"PLAN": "plan.json"}
    done = subprocess.run(argv, env=env, capture_output=True, text=True, timeout=120)
    assert done.returncode in (0, 1), done.stderr
    assert "thing-0" in done.stdout, done.stderr
    assert_no_leak(done.stdout + done.stderr)


@pytest.mark.parametrize("legacy", [False, True])
def test_an_engine_without_secrets_gets_an_error_and_no_plaintext(program, plan, legacy):
    env = plan([{"value": ["secret", ["text", MARK]], "paths": []}])
    run = program.run(env=env, monitor=Monitor(features=FEATURES - {"secrets"}, legacy=legacy))
    assert run.code > 0
    assert "secret" in "\n".join([run.stderr, *run.monitor.messages("error")])
    assert_no_leak(printed(run) + str(run.monitor.calls))


@pytest.mark.skipif(sys.platform != "linux", reason="reads the kernel's table of sockets")
def test_the_callback_server_listens_on_loopback_only(cases):
    bound = set()

    def look(method, request):
        if method == "RegisterStackTransform":
            port = int(request.target.rpartition(":")[2])
            tables = [table.read_text() for table in Path("/proc/net").glob("tcp*")]
            rows = [row.split() for table in tables for row in table.splitlines()]
            bound.update(row[1][:-5] for row in rows if row[1].endswith(f":{port:04X}") and row[3] == "0A")

    assert cases("realistic").run(monitor=Monitor(before=look)).code == 0
    assert bound == {"0100007F"}
