"""The suite's runner, joined to our host."""

import importlib
import re
import subprocess
import threading
from contextlib import ExitStack
from dataclasses import dataclass

import grpc
from support.launch import environment
from support.rpc import LANGUAGE, Client
from support.tools import pulumi_build

from .host import Host
from .languages import LANGUAGES

RUNNER = importlib.import_module("official_proto.testing.language_pb2").DESCRIPTOR.services_by_name[
    "LanguageTest"
]
#: The other tests are of policy packs and providers, which stay with the official SDKs.
_LEVELS = ("l1-", "l2-", "l3-")
_SECONDS_FOR_A_PROGRAM, _SECONDS_FOR_A_RUN, _SECONDS_FOR_A_KNOWN_HANG = 1200, 240, 20
#: The notice of a long wait depends on the machine's speed.
_FERRULE_WARNING = re.compile(r"^(?:warning\[.*?\]: )?ferrule: (?!still waiting)(.*)", re.MULTILINE)
_USER_AGENTS = {"ferrule": ("ferrule/",), "official": ("grpc-python/", "grpc-node-js/")}


@dataclass(frozen=True)
class Result:
    passed: bool
    #: The suite's complaints, the engine's display, and what the program logged and printed.
    report: str
    #: What is wrong with the run, whatever the suite said.
    fault: str | None


class Suite(ExitStack):
    """Runs one program at a time, in one language on one SDK. Those that fail stay in `workspace`."""

    def __init__(self, sdk, language, workspace):
        super().__init__()
        self._sdk, self._language, self._workspace = sdk, language, workspace

    def __enter__(self):
        workspace, runner = self._workspace, pulumi_build("conformance", "./conformance")
        workspace.mkdir()
        language = LANGUAGES[self._language](self._sdk, workspace)
        variables = environment(self._sdk) | {
            # The runner compares generated code with snapshots. With this it writes them instead.
            "PULUMI_ACCEPT": "true",
            "PULUMI_LANGUAGE_TEST_SHOW_FULL_OUTPUT": "true",
            "PULUMI_HOME": str(workspace / "home"),
            "PULUMI_SKIP_UPDATE_CHECK": "true",
            "PULUMI_DISABLE_AUTOMATIC_PLUGIN_ACQUISITION": "true",
        }
        with open(workspace / "log", "w") as log:
            pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": log, "text": True}
            process = subprocess.Popen([runner, language.runtime], env=variables, **pipes)
        self._process = self.enter_context(process)
        self._log = self.enter_context(open(workspace / "log", errors="replace"))
        runner, generators = process.stdout.readline().split()

        self._runner = self.enter_context(Client(RUNNER, runner))
        self._host = self.enter_context(
            Host(language, self.enter_context(Client(LANGUAGE, generators)), runner)
        )
        self._token = self._runner.PrepareLanguageTests(
            language_plugin_name=language.runtime,
            language_plugin_target=self._host.address,
            snapshot_directory=str(workspace / "snapshots"),
            temporary_directory=str(workspace / "tests"),
        ).token
        return self

    def programs(self):
        return sorted(name for name in self._runner.GetLanguageTests().tests if name.startswith(_LEVELS))

    def run(self, program, *, hangs=False):
        self._host.seconds = _SECONDS_FOR_A_KNOWN_HANG if hangs else _SECONDS_FOR_A_RUN
        watchdog = threading.Timer(_SECONDS_FOR_A_PROGRAM, self._process.kill)
        watchdog.start()
        try:
            answer = self._runner.RunLanguageTest(token=self._token, test=program)
            passed, said, fault = answer.success, [*answer.messages, answer.stdout, answer.stderr], None
        except grpc.RpcError as error:
            passed, said = False, [error.details()]
            # The code generator's mistake is a failure like any other, and can be listed.
            fault = (
                None if "the generated package doesn't compile" in said[0] else "the suite could not run it"
            )
        finally:
            watchdog.cancel()
        output, user_agents, hung = self._host.collect()
        report = "\n".join(filter(None, [*said, *self._logged(), output]))
        if hung != hangs:
            fault = "the program never ended" if hung else "the program ended, but is listed as hanging"
        elif any(not agent.startswith(_USER_AGENTS[self._sdk]) for agent in user_agents):
            fault = f"it ran on another SDK: {sorted(user_agents)}"
        elif passed and not user_agents:
            fault = "no SDK called the engine"
        elif warning := _FERRULE_WARNING.search(report):
            fault = f"Ferrule warned about a correct program: {warning[1]}"
        return Result(passed, report, fault)

    def _logged(self):
        """What was logged since the last call, above debug level. The runner puts nothing between entries."""
        entries = re.split(r"(?=(?:debug|info|warning|error)\[(?:urn:.*?)?\]: )", self._log.read())
        return [entry for entry in entries if not entry.startswith("debug[")]
