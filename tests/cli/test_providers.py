"""`plan --providers`, on a stack that the real engine deployed with the tests' provider."""

import json
import os
import signal
import subprocess
import sys
import threading
import time
import urllib.error
import urllib.request
from contextlib import suppress
from pathlib import Path

import grpc
import pytest
from support import UNKNOWN, Provider, Stack
from support.launch import Command, finish
from support.rpc import Refusal, provider_pb2
from support.values import plain
from support.verdicts import compare, plan, save_state

PROGRAM = """
import json, os
import pulumi

CHANGES = json.loads(os.environ.get("CHANGES", "{}"))
VERSION = os.environ.get("WANT", "99.0.0") or None

def make(name, type_="lab:index:Thing", provider=None, **inputs):
    change = CHANGES.get(name, {})
    if change is not None:
        options = pulumi.ResourceOptions(provider=provider, version=VERSION, **change.pop("opts", {}))
        return pulumi.CustomResource(type_, name, inputs | change | {"arn": None}, options)

db = make("db", zone="a", size=1, tags={"team": "red"})
make("user", zone=db.id)
make("reader", source=db.id)
make("cache", zone="a", size=1)
first = make("first", "lab:index:First", zone="a", size=1)
make("goes", zone=first.id)
make("stays", source=first.id)
make("vault", key=pulumi.Output.secret(CHANGES.get("secret", {"hidden-name": "hidden-1"})))
make("cloud", "aws:index:Thing", size=1)
settings = {"region": "west"} | CHANGES.get("other", {})
other = pulumi.ProviderResource("aws", "other", settings, pulumi.ResourceOptions(version="99.0.0"))
make("abroad", "aws:index:Thing", other, size=1)
if "link" in CHANGES:
    make("late", source=make("new").arn)
else:
    make("late", source="none")
if "fail" in CHANGES:
    db.id.apply(lambda _: 1 / 0)
"""
QUESTIONS = {"Handshake", "GetPluginInfo", "CheckConfig", "DiffConfig", "Configure", "Check", "Diff"}


class Watched(Provider):
    """Notes every call, even of a method that it doesn't have. `before` runs ahead of each."""

    def __init__(self):
        super().__init__()
        self.rules = {
            "*": {"forceNew": ["zone"]},
            "lab:index:First": {"forceNew": ["zone"], "deleteBeforeReplace": True},
        }
        self.seen, self.before = [], lambda method, request: None

    def serves(self, method):
        return True

    def dispatch(self, method, request, context):
        self.seen.append((method, request))
        if answer := self.before(method, request):
            return answer
        if not hasattr(self, method):
            raise Refusal("no", grpc.StatusCode.UNIMPLEMENTED)
        return super().dispatch(method, request, context)

    def DiffConfig(self, request):
        if plain(request.olds).get("region") != plain(request.news).get("region"):
            return {"changes": provider_pb2.DiffResponse.DIFF_SOME, "replaces": ["region"]}


@pytest.fixture(scope="module")
def deployed(current_engine, tmp_path_factory):
    stack = Stack(current_engine, tmp_path_factory.mktemp("providers"), packages=("lab", "aws"))
    stack.provider = Watched()
    with stack:
        stack.write({"__main__.py": PROGRAM})
        settings = [
            "aws:region=east",
            "aws:secretKey=real-key",
            'aws:endpoints=[{"s3":"http://127.0.0.1:1"}]',
        ]
        stack.cli("config", "set-all", "--stack", "dev", *(f"--plaintext={it}" for it in settings))
        stack.up()
        save_state(stack, show_secrets=True)
        (stack.folder / "plain.json").write_text((stack.folder / "state.json").read_text())
        yield stack


@pytest.fixture
def stack(deployed):
    """Its plugins have a child, and each leaves its environment in `started/`, under that child's id."""
    started = deployed.folder / "started"
    started.mkdir(exist_ok=True)
    for file in started.iterdir():
        file.unlink()
    script = f"sleep 900 &\n{{ env; ls -A ~; }} > {started}/$!\necho {deployed.provider.port}\nwait"
    for package in ("lab", "aws"):
        deployed._script(f"pulumi-resource-{package}", script)
    (deployed.folder / "state.json").write_text((deployed.folder / "plain.json").read_text())
    deployed.provider.seen, deployed.provider.before = [], lambda method, request: None
    return deployed


def environments(stack):
    files = (stack.folder / "started").iterdir()
    return {int(it.name): dict(line.split("=", 1) for line in it.read_text().splitlines()) for it in files}


def assert_all_stopped(stack):
    def is_left(pid, env):
        state = subprocess.run(["ps", "-o", "stat=", "-p", str(pid)], capture_output=True, text=True).stdout
        return state.strip()[:1] not in ("", "Z") or Path(env["HOME"]).exists()

    assert environments(stack)
    deadline = time.monotonic() + 60
    while any(is_left(*it) for it in environments(stack).items()):
        assert time.monotonic() < deadline
        time.sleep(0.05)


def run(stack, *arguments, env=None, **changes):
    """By name, the plan's steps, with a `?` after one in doubt; and their reasons."""
    _, found = plan(stack, *arguments, env={"CHANGES": json.dumps(changes)} | (env or {}))
    assert found["error"] is None
    ops, reasons = {}, {}
    for step in found["steps"]:
        ops[step["name"]] = f"{ops.get(step['name'], '')} {step['op']}{'?' * step['mayReplace']}".strip()
        reasons[step["name"]] = "\n".join(step["reasons"])
    return ops, reasons


def test_the_steps_are_those_of_the_real_preview(stack):
    for package in ("lab", "aws"):
        stack._plugin(f"pulumi-resource-{package}", stack.provider.port)
    changes = [
        ("db", {"size": 2}),
        ("db", {"zone": "b"}),
        ("db", {"tags": {"team": "blue"}, "opts": {"replace_on_changes": ["tags.team"]}}),
        ("cache", {"zone": "b", "size": 2, "opts": {"ignore_changes": ["zone"]}}),
        ("cache", None),
        ("first", {"zone": "b"}),
        ("first", {"size": 2}),
        ("first", {"zone": "b", "opts": {"delete_before_replace": False}}),
        ("cloud", {"size": 2}),
        ("abroad", {"zone": "b"}),
    ]
    found = compare(stack, changes)
    # The four that replace `db` or `first` give a dependent an unknown id, so that its update is a doubt.
    assert len(found.exact) == len(changes) - 4, found
    assert list(found.destructive.values()) == [False] * 6
    assert list(found.harmless.values()) == [True] * 4


def test_a_plugin_is_only_asked_and_has_no_credentials(stack):
    env = {"AWS_SECRET_ACCESS_KEY": "real-key", "NO_PROXY": "*"}
    ops, reasons = run(stack, env=env, secret={"hidden-other": "hidden-2"}, first={"zone": "b"})
    assert {name: op for name, op in ops.items() if op != "same"} == {
        "vault": "update",
        "first": "delete-replaced replace create-replacement",
        "goes": "delete-replaced replace create-replacement",
        "stays": "update?",
    }
    assert reasons["vault"] == "updated: `key.[secret]` was removed\nupdated: `key.[secret]` was added"

    seen = stack.provider.seen
    assert {method for method, _ in seen} <= QUESTIONS
    assert not any(word in str(request) for _, request in seen for word in ("real-key", "127.0.0.1:1\\"))
    stays = [plain(it.news)["source"] for method, it in seen if method == "Diff" and it.name == "stays"]
    assert stays == [UNKNOWN, UNKNOWN]
    # One for `lab`, and one for each region.
    assert [method for method, _ in seen].count("Configure") == len(environments(stack)) == 3
    for env in environments(stack).values():
        assert not {"AWS_SECRET_ACCESS_KEY", "NO_PROXY", "PULUMI_CONFIG_PASSPHRASE"} & set(env)
        assert env["AWS_ENDPOINT_URL"] == env["HTTPS_PROXY"] == env["http_proxy"]
        assert env["AWS_ENDPOINT_URL"].startswith("http://127.0.0.1:")
        assert env["AWS_EC2_METADATA_DISABLED"] == "true"
        assert env["HOME"] != os.environ["HOME"]
    assert_all_stopped(stack)


def test_rules_override_a_plugin_which_then_never_starts(stack, tmp_path):
    rules = tmp_path / "rules.json"
    rules.write_text(json.dumps({"lab:*": {"forceNew": ["size"]}, "*aws*": {}}))
    ops, _ = run(stack, "--rules", rules, cache={"size": 2}, cloud={"zone": "b"})
    assert ("replace" in ops["cache"].split(), ops["cloud"]) == (True, "update")
    assert not environments(stack)


def test_another_configuration_replaces_or_is_a_doubt(stack):
    ops, reasons = run(stack, "--config=aws:region=north", "--config=lab:host=db", other={"profile": "new"})
    assert "replace" in ops["cloud"].split()
    assert (ops["abroad"], ops["db"]) == ("same?", "same?")
    assert "never shown its setting `profile`, which changed" in reasons["abroad"]
    assert "has the setting `host`" in reasons["db"]
    assert not any("lab:" in getattr(request, "urn", "") for _, request in stack.provider.seen)

    ops, reasons = run(stack, "--config=aws:secretKey=rotated", other={"region": None})
    assert "never shown its setting `secretKey`, which changed" in reasons["cloud"]
    assert "takes its `region` from the environment" in reasons["abroad"]
    assert (ops["cloud"], ops["abroad"], ops["db"]) == ("same?", "same?", "same")


def test_an_answer_that_the_engine_might_not_get_is_a_doubt(stack):
    def before(method, request):
        call = (method, getattr(request, "name", ""))
        if call == ("Diff", "cache"):
            for env in environments(stack).values():
                with suppress(urllib.error.HTTPError):
                    urllib.request.build_opener(urllib.request.ProxyHandler({})).open(env["AWS_ENDPOINT_URL"])
        elif call == ("Diff", "user"):
            raise Refusal("it quotes hidden-1")
        elif call == ("Check", "reader"):
            return {"failures": [{"property": "source", "reason": "it quotes hidden-1"}]}
        elif call == ("Diff", "goes"):
            return {"changes": provider_pb2.DiffResponse.DIFF_SOME, "replaces": ["zone"]}

    stack.provider.before = before
    save_state(stack)
    ops, reasons = run(stack, env={"PULUMI_CONFIG_PASSPHRASE": None}, link=True)
    causes = {
        "cache": "tried to reach the network in Diff",
        "user": "failed in Diff",
        "reader": "rejected `source` in Check",
        "vault": "has a value that can't be read",
        "late": "the real value of `source` isn't known offline",
    }
    for name, cause in causes.items():
        assert ops[name].endswith("?") and cause in reasons[name], name
    assert "replace" in ops["goes"].split()
    assert "hidden" not in json.dumps(reasons)


def test_a_plugin_that_hangs_crashes_or_never_starts_is_a_doubt(stack):
    release = threading.Event()
    stack.provider.before = lambda method, request: method == "Diff" and release.wait(300) and None
    stack._script("pulumi-resource-aws", "exit 1")
    try:
        ops, reasons = run(stack, env={"FERRULE_PLUGIN_TIMEOUT": "3"})
    finally:
        release.set()
    assert {op for name, op in ops.items() if name != "other"} == {"same?"}
    assert "didn't finish" in "".join(reasons.values())
    assert "didn't start" in reasons["cloud"]
    assert_all_stopped(stack)

    with Provider() as doomed:
        doomed.Diff = lambda request: doomed.stop() and None
        stack._plugin("pulumi-resource-lab", doomed.port)
        ops, reasons = run(stack)
    assert {op for name, op in ops.items() if name != "other"} == {"same?"}
    assert "crashed or became unavailable in Diff" in "".join(reasons.values())


HEALTH_CHECK = """
import grpc, pathlib, pulumi

def check(_):
    with grpc.insecure_channel(pathlib.Path("../engine").read_text()) as channel:
        print(channel.unary_unary("/grpc.health.v1.Health/Check").future(b"", timeout=60).code())

options = pulumi.ResourceOptions(version="99.0.0")
pulumi.CustomResource("lab:index:Thing", "cache", {"zone": "a", "size": 1}, options).id.apply(check)
"""


def test_a_plugins_health_check_is_answered_between_questions(stack):
    """A Go plugin ends on any other status."""

    def before(method, request):
        if method == "Handshake":
            (stack.folder / "engine").write_text(request.engine_address)

    stack.provider.before = before
    cli = stack.command()
    (cli.cwd / "health.py").write_text(HEALTH_CHECK)
    argv = [Path(sys.executable).with_name("ferrule"), "plan", "health.py", "--providers"]
    output = finish(Command([*argv, "--state", "../state.json"], cli.env, cli.cwd).start(), timeout=600)
    assert "StatusCode.UNIMPLEMENTED" in "".join(output)


def test_plugins_are_found_as_the_cli_finds_them(stack):
    ops, reasons = run(stack, env={"WANT": "1.2.0"})
    assert ops["db"] == "same?" and "has version 99.0.0, where 1.2.0 is needed" in reasons["db"]

    ops, reasons = run(stack, env={"WANT": ""})
    assert ops["db"] == "same?" and "doesn't say which version it needs" in reasons["db"]

    plugins = stack.folder / "home/plugins"
    for name in ("lab-v1.2.0", "lab-v1.3.0", "aws-v1.2.0", "aws-v1.3.0"):
        file = plugins / f"resource-{name}/pulumi-resource-{name[:3]}"
        file.parent.mkdir(parents=True)
        works = name.endswith("1.2.0")
        file.write_text((stack.folder / "bin" / file.name).read_text() if works else "#!/bin/sh\n")
        file.chmod(0o755)
    (plugins / "resource-aws-v1.2.0.partial").touch()
    ops, reasons = run(stack, env={"WANT": "1.2.0", "PULUMI_IGNORE_AMBIENT_PLUGINS": "true"})
    assert (ops["db"], ops["cloud"]) == ("same", "same?")
    assert "is not installed in version 1.2.0" in reasons["cloud"]


def test_plugins_stop_when_the_command_is_killed(stack):
    cli, asked, release = stack.command(), threading.Event(), threading.Event()
    stack.provider.before = lambda method, request: asked.set() or (release.wait(300) and None)
    argv = [Path(sys.executable).with_name("ferrule"), "plan", ".", "--providers", "--state", "../state.json"]
    with Command(argv, cli.env, cli.cwd).start() as process:
        assert asked.wait(120)
        os.killpg(process.pid, signal.SIGKILL)
    release.set()
    assert_all_stopped(stack)


TESTS = {
    "python": """
from ferrule.testing import Stack
import pulumi

def program(**inputs):
    options = pulumi.ResourceOptions(version="99.0.0")
    return pulumi.CustomResource("lab:index:Thing", "cache", {"zone": "a", "size": 1} | inputs, options)

stack = Stack(state="../state.json", providers=True)
stack.plan(lambda: program(zone="b")).assert_replaced("cache")
stack.up(lambda: program(size=2)).assert_kept("cache")
print(stack.plan(lambda: program(size=3)).reasons("cache"))
try:
    Stack(state="../state.json", providers=True).plan(lambda: program().id.apply(lambda _: 1 / 0))
except ZeroDivisionError:
    print("failed", flush=True)
    input()
""",
    "node": """
const { CustomResource } = require("ferrule");
const { Stack } = require("ferrule/testing");
const program = (inputs) =>
  new CustomResource("lab:index:Thing", "cache", { zone: "a", size: 1, ...inputs }, { version: "99.0.0" });
(async () => {
  const stack = new Stack({ state: "../state.json", providers: true });
  (await stack.plan(() => void program({ zone: "b" }))).assertReplaced("cache");
  (await stack.up(() => void program({ size: 2 }))).assertKept("cache");
  console.log(JSON.stringify((await stack.plan(() => void program({ size: 3 }))).reasons("cache")));
  const failing = () => void program().id.apply(() => { throw new Error("no"); });
  const fresh = new Stack({ state: "../state.json", providers: true });
  await fresh.plan(failing).catch(() => console.log("failed"));
  process.stdin.once("data", () => process.stdin.destroy());
})();
""",
}


def test_the_testing_api_asks_plugins_and_stops_them_after_a_failure(stack, language):
    cli = stack.command()
    argv = [sys.executable, "-c"] if language == "python" else ["node", "-e"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "text": True}
    with subprocess.Popen([*argv, TESTS[language]], env=cli.env, cwd=cli.cwd, **pipes) as process:
        assert "no real provider made the resource's state" in process.stdout.readline()
        assert process.stdout.readline() == "failed\n"
        assert_all_stopped(stack)
        try:
            process.communicate("\n", timeout=60)
        finally:
            process.kill()
    assert process.returncode == 0


def test_providers_need_a_state(ferrule):
    result = ferrule("plan main.py --providers", {"main.py": ""})
    assert (result.code, "--state" in result.stderr) == (2, True)


def test_a_provider_that_may_need_its_cluster_or_the_program_is_never_started(stack, ferrule):
    for package, cause in (("kubernetes", "only its version 4"), ("pulumi-python", "a dynamic provider")):
        state = (stack.folder / "plain.json").read_text().replace("lab:", f"{package}:")
        files = {"state.json": state, "main.py": PROGRAM.replace("lab:", f"{package}:")}
        steps = ferrule("plan main.py --state state.json --providers --json", files).json["steps"]
        (db,) = (step for step in steps if step["name"] == "db")
        assert db["mayReplace"] and cause in db["reasons"][0]
