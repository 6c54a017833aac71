"""The language host that the suite drives."""

import base64
import threading
from pathlib import Path

import grpc
from support.host import run_response, settings_of
from support.launch import finish
from support.rpc import LANGUAGE, Refusal, Server
from support.values import plain

from .tap import Tap

_GENERATORS = ("GeneratePackage", "GenerateProject")


class Host(Server):
    services = (LANGUAGE,)

    def __init__(self, language, generators, engine):
        self._language, self._generators, self._engine = language, generators, engine
        #: How long a run may take.
        self.seconds = None
        self._running = threading.Lock()
        self._output, self._user_agents, self._hung = "", set(), False

    def collect(self):
        """What the runs since the last call printed, their user agents, and whether one never ended.

        After a failure the engine doesn't wait for the program, so this does.
        """
        with self._running:
            collected = self._output, self._user_agents, self._hung
            self._output, self._user_agents, self._hung = "", set(), False
        return collected

    def serves(self, method):
        return method in _GENERATORS or super().serves(method)

    def dispatch(self, method, request, context):
        try:
            return getattr(self._generators if method in _GENERATORS else self, method)(request)
        except grpc.RpcError as error:
            raise Refusal(error.details(), error.code()) from error

    def GetPluginInfo(self, request):
        return {"version": "1.0.0"}

    def Pack(self, request):
        return {"artifact_path": str(self._language.pack(Path(request.package_directory)))}

    def InstallDependencies(self, request):
        # The answer is a stream. One empty message is a valid one.
        self._language.install(Path(request.info.program_directory))

    def GetProgramDependencies(self, request):
        packages = self._language.packages(Path(request.info.program_directory))
        return {"dependencies": [{"name": package.name, "version": package.version} for package in packages]}

    def GetRequiredPackages(self, request):
        packages = self._language.packages(Path(request.info.program_directory))
        return {"packages": [_dependency(package.plugin) for package in packages]}

    def Run(self, request):
        info = request.info
        with self._running, Tap(request.monitor_address) as tap:
            settings = settings_of(request, root=Path(info.root_directory))
            start = (Path(info.program_directory), info.entry_point, tap.address, self._engine, settings)
            process = self._language.command(*start, plain(info.options)).start()
            try:
                self._output += "".join(finish(process, self.seconds))
            except AssertionError as error:
                self._output += str(error)
                self._hung = True
            self._user_agents |= tap.user_agents
        return run_response(process.returncode)


def _dependency(plugin):
    dependency = {"kind": "resource"} | {key: plugin.get(key) for key in ("name", "version", "server")}
    for ours, theirs in (
        ("parameterization", "parameterization"),
        ("extension", "extensionParameterization"),
    ):
        if parameter := plugin.get(theirs):
            dependency[ours] = parameter | {"value": base64.b64decode(parameter["value"] or "")}
    return dependency
