"""One real stack whose state and cloud can be saved, and restored for any of its scenarios."""

import base64
import copy
import json
import re
import shlex
import shutil
import sys
import threading
from dataclasses import dataclass
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

from support import Engine, Stack
from support.launch import Command, finish
from support.values import struct

from .engine import PROVIDER_RULE, Cloud, config
from .threats import STATEFUL

PACKAGES = {"lab", *(token.partition(":")[0] for token in STATEFUL)}


class Vault(BaseHTTPRequestHandler):
    """Vault's transit engine, with no encryption. A passphrase would triple the cost of a CLI run."""

    def do_PUT(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        (text,) = body.values()
        answer = json.dumps({"data": {"plaintext": text, "ciphertext": text}}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *_):
        pass


class DriftingCloud(Cloud):
    """Ids and outputs don't depend on how many rounds a deployment took, but for a number after `new`."""

    def __init__(self, deployments):
        super().__init__()
        #: A file with a line for each `pulumi up` of this run. The cloud drifts when the first starts.
        self.deployments = deployments
        self.is_first_version, self.has_drifted, self.drift, self.updated = True, False, {}, set()

    def dispatch(self, method, request, context):
        with self._lock:
            if not self.has_drifted and self.deployments.stat().st_size:
                self.has_drifted = True
                for id_, change in self.drift.items():
                    self.live[id_] |= change
        return super().dispatch(method, request, context)

    def _state(self, id_):
        return struct(self.live[id_] | {"arn": f"arn:{id_}", "revision": 1 + (id_ in self.updated)})

    def Create(self, request):
        if request.preview:
            return super().Create(request)
        name = self._begin("Create", request)
        with self._lock:
            self._created[name] += 1
            id_ = f"{name}-old" if self.is_first_version else f"{name}-new{self._created[name]}"
        self._store("Create", name, id_, request.properties)
        return {"id": id_, "properties": self._state(id_)}

    def Update(self, request):
        if request.preview:
            return super().Update(request)
        self._store("Update", self._begin("Update", request), request.id, request.news)
        self.updated.add(request.id)
        return {"properties": self._state(request.id)}

    def Read(self, request):
        found = super().Read(request)
        return found and found | {"properties": self._state(request.id)}

    def Invoke(self, request):
        if request.tok == "lab:index:phase":
            return {"return": struct({"phase": "drifted" if self.has_drifted else "undrifted"})}
        return super().Invoke(request)


@dataclass(frozen=True)
class Snapshot:
    checkpoint: dict
    live: dict

    @property
    def resources(self):
        return self.checkpoint["checkpoint"].get("latest", {}).get("resources", [])


@dataclass(frozen=True)
class Result:
    code: int
    output: str
    #: How many times `pulumi up` ran.
    deployments: int
    calls: list
    after: Snapshot

    @property
    def errors(self):
        """The CLI's errors, each after the heading that names its resource."""
        sections = (re.split(r"\n +(?=error:|warning:)", it) for it in self.output.split("\n\n"))
        return [f"{heading} {it}" for heading, *said in sections for it in said if it.startswith("error:")]

    @property
    def deleted(self):
        return {call["id"] for call in self.calls if call["call"] == "Delete"}


def is_own(resource, scenario):
    return f"::s{scenario['seed']}_" in resource["urn"]


class Rig(Stack):
    def __init__(self, folder, language, scenarios):
        super().__init__(Engine.current(), folder, packages=PACKAGES | {it["package"] for it in scenarios})
        self.provider = DriftingCloud(folder / "deployments")
        things = {f"{it['package']}:s{it['seed']}:Thing": it for it in scenarios}
        self.provider.rules = {token: it["provider"] for token, it in things.items()}
        self.provider.rules |= STATEFUL | {"*": PROVIDER_RULE}
        self.provider.previewing = {token for token, it in things.items() if it["previews"]}
        self._language, self._state_file = language, folder / "state/.pulumi/stacks/project/dev.json"

    def __enter__(self):
        super().__enter__()
        vault = self._servers.enter_context(ThreadingHTTPServer(("127.0.0.1", 0), Vault))
        threading.Thread(target=vault.serve_forever, args=[0.05]).start()
        self._servers.callback(vault.shutdown)
        self.env |= {
            "VAULT_SERVER_URL": f"http://127.0.0.1:{vault.server_port}",
            "VAULT_SERVER_TOKEN": "test",
            "PULUMI_DISABLE_CHECKPOINT_BACKUPS": "true",
            "GOGC": "800",
        }
        # The stock Python host would spend more time on listing packages than the CLI on deploying.
        shutil.copy(self.folder / "bin/pulumi-language-nodejs", self.folder / "bin/pulumi-language-python")
        (self.folder / "bin/pulumi").unlink()
        log, cli = (shlex.quote(str(it)) for it in (self.provider.deployments, self.engine.cli))
        self._script("pulumi", f'case "$*" in *--help*) ;; "up "*) echo >> {log};; esac\nexec {cli} "$@"')
        self.use(Path(__file__).with_name({"python": "program.py", "node": "program.js"}[self._language]))
        return self

    def first_version(self, scenarios, keep):
        existing = {id_: inputs for it in scenarios for id_, inputs in it["existing"].items()}
        empty = Snapshot({"version": 3, "checkpoint": {"stack": "organization/project/dev"}}, existing)
        self._restore(empty, scenarios, keep, "before")
        return self._finish(self._pulumi_up())

    def pulumi_up(self, start, scenarios, keep, flags):
        """Deploys the second version with no preview, which could only stop more."""
        self._restore(start, scenarios, keep, "after")
        return self._finish(self._pulumi_up(*flags))

    def ferrule_up(self, start, scenarios, keep, flags):
        self._restore(start, scenarios, keep, "after")
        cli = self.command()
        argv = [Path(sys.executable).with_name("ferrule"), "up", ".", "--stack", "dev", "--yes", *flags]
        return self._finish(Command(argv, cli.env, cli.cwd))

    def _pulumi_up(self, *flags):
        cli = self.command()
        argv = [self.folder / "bin/pulumi", "up", "--stack", "dev", "--yes", "--skip-preview", *flags]
        return Command([*argv, "--non-interactive", "--color=never"], cli.env, cli.cwd)

    def _restore(self, start, scenarios, keep, version):
        checkpoint = copy.deepcopy(start.checkpoint)
        packages = PACKAGES | {it["package"] for it in scenarios}
        shared = ("Stack::project-dev", *(f"::pulumi:providers:{name}::default" for name in packages))
        if latest := checkpoint["checkpoint"].get("latest"):
            latest["resources"] = [
                resource
                for resource in latest["resources"]
                if resource["urn"].endswith(shared) or any(is_own(resource, it) for it in scenarios)
            ]
        self._state_file.write_text(json.dumps(checkpoint))
        #: The state that the last run started from.
        self.restored = checkpoint

        cloud = self.provider
        cloud.live, cloud.calls, cloud.updated = copy.deepcopy(start.live), [], set()
        cloud.is_first_version, cloud.has_drifted = version == "before", version == "before"
        cloud.drift = {id_: change for it in scenarios for id_, change in it["drift"].items()}

        values = {key: value for it in scenarios for key, value in config(it, version).items()}
        settings = {
            "secretsprovider": "hashivault://stack",
            "encryptedkey": base64.b64encode(base64.b64encode(bytes(32))).decode(),
            "config": values | ({"ferrule:keep": keep} if keep else {}),
        }
        (self.project / "Pulumi.dev.yaml").write_text(json.dumps(settings))
        (self.project / "scenarios.json").write_text(json.dumps(scenarios))
        # Saving a large state after each step would take most of the time.
        self.env |= {"VERSION": version, "PULUMI_SKIP_CHECKPOINTS": str(len(scenarios) > 1).lower()}

    def _finish(self, command):
        self._host.output = ""
        self.provider.deployments.write_text("")
        process = command.start()
        output = "".join(finish(process, timeout=900)) + self._host.output
        after = Snapshot(json.loads(self._state_file.read_text()), self.provider.live)
        deployments = self.provider.deployments.read_text().count("\n")
        return Result(process.returncode, output, deployments, self.provider.calls, after)
