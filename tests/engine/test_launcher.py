"""The launcher that stands in under `make test` does what the stock Python host's does."""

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
ENDINGS = {
    "exception": "raise ValueError('on purpose')",
    "exception in an apply": "pulumi.export('x', pulumi.Output.from_input(1).apply(lambda _: 1 / 0))",
    "missing module": "import no_such_module",
    "run error": "raise pulumi.RunError('on purpose')",
    "exit 0": "sys.exit(0)",
    "exit 5": "sys.exit(5)",
    "interrupt": "raise KeyboardInterrupt",
}


@pytest.fixture
def both(monkeypatch, tmp_path):
    """Runs a program under the stock launcher, and then under the stand-in."""

    def run(source, sdk, **settings):
        runs, folder = [], write_program(tmp_path, {"__main__.py": PRELUDE + source})
        for basic in (False, True):
            monkeypatch.setattr(tools, "basic", basic)
            assert tools.python_launcher(sdk).is_relative_to(tools.TESTS) == basic
            runs.append(launch(folder, sdk, **settings))
        return runs

    return run


@pytest.mark.parametrize(("sdk", "preview"), [("ferrule", True), ("ferrule", False), ("official", False)])
def test_a_program_finds_the_same_surroundings_and_sends_the_same(both, sdk, preview):
    config = {"project:plain": "a", "project:token": "b"}
    stock, ours = both(SURROUNDINGS, sdk, preview=preview, config=config, secret_keys=("project:token",))
    assert (stock.code, stock.sdks) == (0, {sdk}), stock.output
    assert (ours.code, ours.sdks, ours.stdout, ours.stderr) == (0, {sdk}, stock.stdout, stock.stderr)
    assert_same_requests(stock.monitor, ours.monitor, "python")


@pytest.mark.parametrize("ending", ENDINGS)
def test_a_program_ends_the_same(both, ending):
    def seen(run):
        errors = [log.message.strip().splitlines()[-1] for log in run.monitor.logs if log.severity == "error"]
        return run.code, errors, run.stderr.splitlines()[-1:], '__main__.py", line 3' in run.output

    stock, ours = both(ENDINGS[ending], "ferrule")
    assert seen(ours) == seen(stock)
