"""The stand-in launcher of `make test` matches the current stock one, and the oldest one works too."""

import sys

import pytest
from support import assert_same_requests, launch, tools, write_program

pytestmark = pytest.mark.e2e

PRELUDE = """import asyncio, logging, os, sys, pulumi
pulumi.CustomResource("lab:index:Thing", "first", {"n": 1})
"""
SURROUNDINGS = """
loop, config = asyncio.get_running_loop(), pulumi.Config()
print(sys.argv, __name__, os.getcwd(), type(loop), loop._default_executor._max_workers)
print(logging.getLogger("asyncio").level, pulumi.runtime.is_dry_run())
print(pulumi.get_organization(), pulumi.get_project(), pulumi.get_stack())
pulumi.export("config", [config.require("plain"), config.require_secret("token")])
print(pulumi.runtime.is_config_secret("project:token"), pulumi.runtime.is_config_secret("project:plain"))
"""
# The program's last line, whether the run succeeds, and what its only error message says.
ENDINGS = {
    "normal": ("pass", True, ""),
    "exception": ("raise ValueError('on purpose')", False, "ValueError: on purpose"),
    "exception in an apply": ("pulumi.Output.from_input(1).apply(lambda _: 1 / 0)", False, "ZeroDivision"),
    "missing module": ("import no_such_module", False, "no_such_module"),
    "run error": ("raise pulumi.RunError('on purpose')", False, "on purpose"),
    "already reported": ("raise pulumi.runtime.settings._ErrorAlreadyReported('on purpose')", False, ""),
    "exit 0": ("sys.exit(0)", True, ""),
    "exit 5": ("sys.exit(5)", False, ""),
    "interrupt": ("raise KeyboardInterrupt", False, ""),
}


@pytest.fixture
def both(monkeypatch, tmp_path):
    """Runs a program under the stock launcher, and then under the stand-in."""

    def run(source, **settings):
        runs, folder = [], write_program(tmp_path, {"__main__.py": PRELUDE + source})
        for basic in (False, True):
            monkeypatch.setattr(tools, "basic", basic)
            assert tools.python_launcher().is_relative_to(tools.TESTS) == basic
            runs.append(launch(folder, **settings))
        return runs

    return run


@pytest.mark.parametrize("preview", [True, False])
def test_a_program_finds_the_same_surroundings_and_sends_the_same(both, preview):
    config = {"project:plain": "a", "project:token": "b"}
    stock, ours = both(SURROUNDINGS, preview=preview, config=config, secret_keys=("project:token",))
    assert (stock.code, stock.sdks) == (0, {"ferrule"}), stock.output
    assert (ours.code, ours.sdks, ours.stdout, ours.stderr) == (0, {"ferrule"}, stock.stdout, stock.stderr)
    assert_same_requests(stock.monitor, ours.monitor, "python")


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_program_ends_the_same(both, ending):
    def seen(run):
        errors = [log.message.strip().splitlines()[-1] for log in run.monitor.logs if log.severity == "error"]
        return run.code, errors, run.stderr.splitlines()[-1:], '__main__.py", line 3' in run.output

    stock, ours = both(ENDINGS[ending][0])
    assert seen(ours) == seen(stock)
    assert_ending(stock, ending)


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_program_ends_rightly_under_the_oldest_launcher(monkeypatch, tmp_path, ending):
    oldest = tools.Engine.old().python_launcher
    monkeypatch.setattr(sys.modules[launch.__module__], "python_launcher", lambda _: oldest)
    assert_ending(launch(write_program(tmp_path, {"__main__.py": PRELUDE + ENDINGS[ending][0]})), ending)


def assert_ending(run, ending):
    _, succeeds, said = ENDINGS[ending]
    assert (run.code == 0) == succeeds, run.output
    assert bool(run.monitor.requests("SignalAndWaitForShutdown")) == succeeds
    assert [said in message for message in run.monitor.messages("error")] == [True] * bool(said), run.output
    assert "AttributeError" not in run.output
