"""A stand-in for the stock Node language host, which isn't packaged, served from the test's own process."""

from pathlib import Path

from .launch import Settings, finish, node_command
from .rpc import LANGUAGE, MONITOR, Client, Server
from .values import plain

_ALREADY_REPORTED = 32


class Host(Server):
    """Starts Node as the stock host does. With `inline` set, calls that with a monitor client instead."""

    services = (LANGUAGE,)

    def __init__(self, engine_file):
        #: Where the plugin's executable writes the engine's address.
        self.engine_file = engine_file
        self.env = {}
        self.inline = None
        #: What the program printed.
        self.output = ""

    def GetPluginInfo(self, request):
        return {"version": "1.0.0"}

    def GetRequiredPlugins(self, request):
        pass

    def Run(self, request):
        return self._run_inline(request) if self.inline else self._run_node(request)

    def _run_inline(self, request):
        with Client(MONITOR, request.monitor_address) as monitor:
            try:
                self.inline(monitor)
            except Exception as error:
                return {"error": repr(error)}
        return {}

    def _run_node(self, request):
        settings = Settings(
            preview=request.dryRun,
            config=dict(request.config),
            secret_keys=tuple(request.configSecretKeys),
            project=request.project,
            stack=request.stack,
            organization=request.organization,
            parallel=request.parallel,
        )
        process = node_command(
            Path(request.info.program_directory),
            request.info.entry_point,
            request.monitor_address,
            self.engine_file.read_text(),
            settings,
            self.env,
            plain(request.info.options),
        ).start()
        self.output += "".join(finish(process, timeout=600))
        if process.returncode == _ALREADY_REPORTED:
            return {"bail": True}
        if process.returncode:
            return {"error": f"Program exited with non-zero exit code: {process.returncode}"}
        return {}
