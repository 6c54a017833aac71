"""A stand-in for the stock Node language host, which isn't packaged, served from the test's own process."""

import itertools
from pathlib import Path

import grpc

from .launch import Settings, finish, language_of, node_command, python_command
from .rpc import LANGUAGE, MONITOR, Client, Refusal, Server
from .values import plain

_ALREADY_REPORTED = 32


class Relay(Server):
    """Passes calls on to the engine's monitor, and breaks one."""

    services = (MONITOR,)

    def __init__(self, monitor, fault):
        self._monitor, self._fault, self._indexes = monitor, fault, itertools.count()

    def serves(self, method):
        return True

    def dispatch(self, method, request, context):
        self._fault.strike(self, next(self._indexes))
        try:
            return getattr(self._monitor, method)(request)
        except grpc.RpcError as error:
            raise Refusal(error.details(), error.code()) from error


class Host(Server):
    """Starts Node as the stock host does.

    With `fault` set, starts a program of either language behind a `Relay`. With `inline` set, calls that
    with a client of the monitor instead.
    """

    services = (LANGUAGE,)

    def __init__(self, engine_file):
        #: Where the plugin's executable writes the engine's address, and with `.env` added its environment.
        self.engine_file = engine_file
        self.inline = None
        self.fault = None
        #: What the program printed.
        self.output = ""

    def GetPluginInfo(self, request):
        return {"version": "1.0.0"}

    def GetRequiredPlugins(self, request):
        pass

    def Run(self, request):
        if self.inline:
            return self._run_inline(request)
        if not self.fault:
            return self._run_program(request, request.monitor_address)
        with Client(MONITOR, request.monitor_address) as monitor, Relay(monitor, self.fault) as relay:
            return self._run_program(request, relay.address)

    def _run_inline(self, request):
        with Client(MONITOR, request.monitor_address) as monitor:
            try:
                self.inline(monitor)
            except Exception as error:
                return {"error": repr(error)}
        return {}

    def _run_program(self, request, monitor):
        settings = settings_of(request)
        folder = Path(request.info.program_directory)
        # A host inherits the CLI's environment, and its program inherits the host's.
        variables = Path(f"{self.engine_file}.env").read_text().split("\0")
        env = dict(it.split("=", 1) for it in variables if it)
        start = (folder, request.info.entry_point, monitor, self.engine_file.read_text(), settings, env)
        if language_of(folder) == "python":
            process = python_command(*start).start()
        else:
            process = node_command(*start, plain(request.info.options)).start()
        self.output += "".join(finish(process, timeout=300))
        return run_response(process.returncode)


def settings_of(request, root=None):
    """What the engine's `Run` request asks for."""
    return Settings(
        preview=request.dryRun,
        config=dict(request.config),
        secret_keys=tuple(request.configSecretKeys),
        project=request.project,
        stack=request.stack,
        organization=request.organization,
        parallel=request.parallel,
        root=root,
    )


def run_response(status):
    """The answer to `Run` for a program that ended with `status`."""
    if status == _ALREADY_REPORTED:
        return {"bail": True}
    return {"error": f"Program exited with non-zero exit code: {status}"} if status else {}
