"""A stack whose program is written in each test, on a provider that knows one object under two names."""

import json
from contextlib import contextmanager

import pytest
from cli.conftest import Result
from support import Engine, Stack
from support.launch import finish
from support.provider import Provider
from support.rpc import MONITOR, Client
from support.values import plain, struct, without_outputs

DB, THING, GRANT = (
    "aws:rds/instance:Instance",
    "lab:index:Thing",
    "aws:iam/rolePolicyAttachment:RolePolicyAttachment",
)
QUEUE = "aws:sqs/queue:Queue"
HEADS = {
    "python": f"""import pulumi, ferrule, re
def make(type_):
    return lambda name, inputs, options={{}}: pulumi.CustomResource(type_, name, inputs, opts(options))
def opts(options):
    snake = lambda key: re.sub("[A-Z]|(?<=^import)", lambda it: "_" + it[0].lower(), key)
    return pulumi.ResourceOptions(**{{snake(key): value for key, value in options.items()}})
db, thing, grant, queue = map(make, {[DB, THING, GRANT, QUEUE]})
group = lambda name, options={{}}: pulumi.ComponentResource("my:index:Group", name, {{}}, opts(options))
far = lambda name, inputs: pulumi.ComponentResource("lab:index:Far", name, inputs, None, remote=True)
true, false, preview = True, False, pulumi.runtime.is_dry_run()
""",
    "node": f"""const pulumi = require("@pulumi/pulumi"), ferrule = require("ferrule");
const make = (type) => (name, inputs, options) => new pulumi.CustomResource(type, name, inputs, options);
const [db, thing, grant, queue] = {[DB, THING, GRANT, QUEUE]}.map(make);
const group = (name, options) => new pulumi.ComponentResource("my:index:Group", name, {{}}, options);
const far = (name, inputs) => new pulumi.ComponentResource("lab:index:Far", name, inputs, {{}}, true);
const preview = pulumi.runtime.isDryRun();
""",
}


class Cloud(Provider):
    """A grant or a named queue is one object, whoever creates it. `Far` is a component with a database."""

    def Create(self, request):
        inputs = plain(request.properties)
        natural = {GRANT: ["role", "policyArn"], QUEUE: ["region", "name"]}.get(_type(request))
        if not natural:
            return super().Create(request)
        id_ = "/".join(inputs.get(key, "") for key in natural)
        self._store("Create", self._begin("Create", request), id_, request.properties)
        return {"id": id_, "properties": request.properties}

    def DiffConfig(self, request):
        return self.Diff(request)

    def Construct(self, request):
        inputs = without_outputs(plain(request.inputs))
        with Client(MONITOR, request.monitorEndpoint) as monitor:
            urn = monitor.RegisterResource(type=request.type, name=request.name, parent=request.parent).urn
            child = {"type": DB, "name": f"{request.name}-db", "parent": urn}
            if "reads" in inputs:
                monitor.ReadResource(id=inputs["reads"], **child)
            elif "imports" in inputs:
                monitor.RegisterResource(custom=True, importId=inputs["imports"], **child)
            elif inputs:
                monitor.RegisterResource(custom=True, protect=False, object=struct(inputs), **child)
        return {"urn": urn}


def _type(request):
    return request.urn.split("::")[2].rpartition("$")[2]


class Project:
    def __init__(self, stack, language):
        self.stack, self.language, self.cloud = stack, language, stack.provider
        self._stack_file = stack.project / "Pulumi.dev.yaml"
        self._salt = self._stack_file.read_text()

    def configure(self, **settings):
        config = {f"ferrule:{key}": value for key, value in settings.items()}
        self._stack_file.write_text(f"{self._salt}config: {json.dumps(config)}\n")

    def write(self, both="", **by_language):
        file = {"python": "__main__.py", "node": "index.js"}[self.language]
        self.stack.write({file: HEADS[self.language] + by_language.get(self.language, both) + "\n"})

    def deploy(self, program=None, *flags, check=True):
        """Plain `pulumi up`."""
        if program is not None:
            self.write(program)
        return self.stack.up(*flags, check=check)

    def ferrule(self, line, program=None):
        if program is not None:
            self.write(program)
        process = self.stack.ferrule(*line.split())
        stdout, stderr = finish(process, timeout=300)
        return Result(process.returncode, stdout, stderr)

    def explains(self, outcome, flags):
        """Whether a refusal names the setting and the approval. 3.125 is told in advance."""
        if self.stack.engine == Engine.old() and "replace" in flags:
            flags = "--allow-replace NAME"
        return "`@stateful` in ferrule:keep" in outcome.output and f"ferrule up {flags}" in outcome.output

    @property
    def deleted(self):
        return [call["id"] for call in self.cloud.calls if call["call"] == "Delete"]

    @property
    def protected(self):
        return {name for name, it in self.stack.resources(show_secrets=False).items() if it.get("protect")}


@contextmanager
def open_project(engine, folder, language):
    stack = Stack(engine, folder, packages=("aws", "lab"))
    stack.provider = Cloud()
    stack.provider.rules = {"*": {"forceNew": ["key", "role", "policyArn", "name", "region"]}}
    with stack:
        yield Project(stack, language)


@pytest.fixture
def project(engine, tmp_path):
    """In Node, whose host starts fastest. The core makes every decision."""
    with open_project(engine, tmp_path, "node") as it:
        yield it


@pytest.fixture
def current(current_engine, tmp_path):
    with open_project(current_engine, tmp_path, "node") as it:
        yield it


@pytest.fixture
def old(tmp_path):
    with open_project(Engine.old(), tmp_path, "node") as it:
        yield it


@pytest.fixture
def either(engine, language, tmp_path):
    with open_project(engine, tmp_path, language) as it:
        yield it
