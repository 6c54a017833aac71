import json
import os
import subprocess

import pytest
from support import Engine, Monitor, Run, Stack
from support.launch import Settings
from support.rpc import LANGUAGE, Server
from support.tools import TESTS

BUILD = TESTS.parent / ".build/kotlin"


def start(argv, monitor, engine, settings):
    """Runs a program as the language hosts for compiled programs do."""
    variables = {
        "PULUMI_MONITOR": monitor,
        "PULUMI_ENGINE": engine,
        "PULUMI_PROJECT": settings.project,
        "PULUMI_STACK": settings.stack,
        "PULUMI_DRY_RUN": json.dumps(settings.preview),
        "PULUMI_PARALLEL": str(settings.parallel),
        "PULUMI_CONFIG": json.dumps(settings.config),
        "PULUMI_CONFIG_SECRET_KEYS": json.dumps(settings.secret_keys),
    }
    return subprocess.run(
        argv, env=os.environ | variables, capture_output=True, encoding="utf-8", timeout=180
    )


class CompiledHost(Server):
    """A language host for `pulumi up --client`."""

    services = (LANGUAGE,)

    def __init__(self, argv):
        self.argv = argv

    def GetPluginInfo(self, request):
        return {"version": "1.0.0"}

    def GetRequiredPlugins(self, request):
        pass

    def Run(self, request):
        settings = Settings(request.dryRun, dict(request.config), (), request.project, request.stack)
        done = start(self.argv, request.monitor_address, request.args[0], settings)
        return {"error": f"exit status {done.returncode}: {done.stderr}"} if done.returncode else {}


@pytest.fixture(scope="session")
def java():
    assert (BUILD / ".ready").exists(), "run `make kotlin`"
    return ["java", "-XX:TieredStopAtLevel=1", "-cp", f"{BUILD}/lib/*{os.pathsep}{BUILD}/test-classes"]


@pytest.fixture(scope="session")
def compiled():
    """Runs a command line against the reference monitor."""

    def run(argv, monitor=None, **settings):
        with monitor or Monitor() as monitor:
            monitor.settings = Settings(**settings)
            done = start(argv, monitor.address, monitor.address, monitor.settings)
        return Run(done.returncode, done.stdout, done.stderr, monitor)

    return run


@pytest.fixture
def stack(tmp_path):
    with Stack(Engine.current(), tmp_path, packages=("lab", "kubernetes")) as stack:
        yield stack


@pytest.fixture
def up(stack, java):
    """Deploys a main class with the real engine."""

    def run(*main, **options):
        with CompiledHost([*java, *main]) as host:
            return stack.up("--client", host.address, **options)

    return run
