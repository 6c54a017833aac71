"""A resource monitor and engine that record every request and answer deterministically."""

import threading
from dataclasses import dataclass

import grpc

from . import callbacks
from .rpc import ENGINE, MONITOR, Refusal, Server, engine_pb2, resource_pb2
from .values import SECRET, is_a, plain, secret, struct, without_outputs

STACK_TYPE = "pulumi:pulumi:Stack"


def _feature_id(constant):
    first, *rest = constant.removeprefix("RESOURCE_MONITOR_FEATURE_").lower().split("_")
    return first + "".join(word.title() for word in rest)


_FEATURE_NUMBERS = {_feature_id(name): number for name, number in resource_pb2.ResourceMonitorFeature.items()}

#: What CLI 3.125 supports.
OLD_FEATURES = frozenset(
    {"secrets", "resourceReferences", "outputValues", "aliasSpecs", "deletedWith"}
    | {"transforms", "invokeTransforms"}
)
#: Every feature that an option or a call depends on.
FEATURES = OLD_FEATURES | {
    "replaceWith",
    "replacementTrigger",
    "parameterization",
    "resourceHooks",
    "errorHooks",
}
#: Every feature that the official descriptors name.
ALL_FEATURES = frozenset(_FEATURE_NUMBERS)


@dataclass(frozen=True)
class Fault:
    """Breaks the monitor's `at`-th call, counted from 0 and without log calls.

    `kind` is `refuse` (an error status), `unavailable` (the status of a stopping engine) or `die`.
    """

    at: int
    kind: str

    def strike(self, server, index):
        if index != self.at:
            return
        if self.kind == "die":
            server.stop()
        code = grpc.StatusCode.UNKNOWN if self.kind == "refuse" else grpc.StatusCode.UNAVAILABLE
        raise Refusal("injected fault", code)


@dataclass(frozen=True)
class Log:
    severity: str
    message: str
    urn: str


class Monitor(Server):
    """Echoes: a resource's outputs are its inputs, and an invoke or a call returns its arguments.

    - `legacy`: answer `SupportsFeature` alone, as engines without `GetDeploymentInfo` do.
    - `outputs`: by type token, or `*` for any, what to add to the outputs of a resource.
    - `functions`: by token, the result of an invoke or a call.
      In both, a value is a dict or a function from the name (or token) and the inputs to one.
    - `failing`: names of resources whose result is a failure, unless an error hook asks for a retry.
    - `before`: called with the method's name and the request before each answer. It may block, or
      raise `rpc.Refusal`.

    A custom resource's id is `<name>-id`, and unknown in a preview. Every stack reference has the
    outputs `STACK_OUTPUTS`.
    """

    services = (MONITOR, ENGINE)
    STACK_OUTPUTS = {  # noqa: RUF012
        "region": "eu-west-1",
        "count": 3,
        "subnets": ["a", "b"],
        "password": secret("hunter2"),
    }

    def __init__(
        self,
        *,
        features=FEATURES,
        legacy=False,
        outputs=None,
        functions=None,
        failing=(),
        fault=None,
        before=None,
    ):
        self.features, self.legacy = features, legacy
        self.outputs, self.functions = outputs or {}, functions or {}
        self.failing, self.fault, self.before = failing, fault, before
        #: The `launch.Settings` of the run.
        self.settings = None
        #: `(method, request)` in order of arrival, without log calls.
        self.calls = []
        #: `(kind, subject, response)` for each transform and hook that was run.
        self.callbacks = []
        self.logs = []
        self.user_agents = set()
        #: By URN, the `id` and `state` of each resource that was registered or read.
        self.resources = {}
        self._lock = threading.Lock()
        self._root = ""
        self._transforms, self._stack_transforms, self._invoke_transforms = {}, [], []
        self._hooks = {}

    def requests(self, method="RegisterResource"):
        return [plain(request) for name, request in self.calls if name == method]

    def registered(self):
        """Registration requests by resource name, without the stack's own."""
        return {r["name"]: r for r in self.requests() if r["type"] != STACK_TYPE}

    def stack_outputs(self):
        return self.resources[self._root]["state"]

    def messages(self, severity):
        """Log messages of one severity: `debug`, `info`, `warning` or `error`."""
        return [log.message for log in self.logs if log.severity == severity]

    def dispatch(self, method, request, context):
        if method == "Log":
            return self.Log(request)
        with self._lock:
            index = len(self.calls)
            self.calls.append((method, request))
            self.user_agents.add(dict(context.invocation_metadata()).get("user-agent", ""))
        if self.fault:
            self.fault.strike(self, index)
        if self.before:
            self.before(method, request)
        return getattr(self, method)(request)

    def Log(self, request):
        severity = engine_pb2.LogSeverity.Name(request.severity).lower()
        self.logs.append(Log(severity, request.message, request.urn))

    def GetRootResource(self, request):
        return {"urn": self._root}

    def SetRootResource(self, request):
        self._root = request.urn

    def RequirePulumiVersion(self, request):
        """Plays a version 3 engine that satisfies any range but one that starts `>=4` or `<3`."""
        if request.pulumi_version_range.replace(" ", "").startswith((">=4", "<3")):
            raise Refusal(f"the CLI does not satisfy the version range {request.pulumi_version_range}")

    def GetDeploymentInfo(self, request):
        if self.legacy:
            raise Refusal("unknown method GetDeploymentInfo", grpc.StatusCode.UNIMPLEMENTED)
        settings = self.settings
        return {
            "project": settings.project,
            "stack": settings.stack,
            "organization": settings.organization,
            "config": settings.config,
            "configSecretKeys": settings.secret_keys,
            "dryRun": settings.preview,
            "parallel": settings.parallel,
            "supportedFeatures": sorted(_FEATURE_NUMBERS[feature] for feature in self.features),
        }

    def SupportsFeature(self, request):
        return {"hasSupport": request.id in self.features}

    def SignalAndWaitForShutdown(self, request):
        if self.legacy:
            raise Refusal("unknown method SignalAndWaitForShutdown", grpc.StatusCode.UNIMPLEMENTED)

    def RegisterPackage(self, request):
        package = request.parameterization if request.HasField("parameterization") else request
        return {"ref": f"package-{package.name}-{package.version}"}

    def RegisterStackTransform(self, request):
        self._stack_transforms.append(request)

    def RegisterStackInvokeTransform(self, request):
        self._invoke_transforms.append(request)

    def RegisterResourceHook(self, request):
        self._hooks[request.name] = request

    RegisterErrorHook = RegisterResourceHook

    def RegisterResource(self, request):
        urn = self._urn(request)
        if request.type == STACK_TYPE:
            self._root = urn
        self._transforms[urn] = [*request.transforms, *self._transforms.get(request.parent, ())]
        properties, hooks = request.object, request.hooks
        if transforms := self._transforms[urn] + self._stack_transforms:
            properties, hooks = callbacks.transform(transforms, request, self.callbacks)

        inputs = without_outputs(plain(properties))
        state = self._state(request, inputs) if request.custom or request.remote else {}
        id_ = request.importId or f"{request.name}-id"
        if not request.custom or (self.settings.preview and not request.importId):
            id_ = ""

        subject = {"urn": urn, "name": request.name, "type": request.type, "new_inputs": properties}
        self._run_hooks(hooks.before_create, subject)
        if request.name in self.failing:
            retries = [callbacks.error_hook(self._hooks[h], subject, self.callbacks) for h in hooks.on_error]
            if not any(retries):
                return {"urn": urn, "result": resource_pb2.FAIL}
        outputs = struct(state)
        self._run_hooks(hooks.after_create, {**subject, "id": id_, "new_outputs": outputs})

        self.resources[urn] = {"id": id_, "state": state}
        dependencies = request.propertyDependencies if request.remote else {}
        return {
            "urn": urn,
            "id": id_,
            "object": outputs,
            "propertyDependencies": {key: {"urns": dependencies[key].urns} for key in dependencies},
        }

    def RegisterResourceOutputs(self, request):
        if request.urn not in self.resources:
            raise Refusal(f"outputs for the unregistered resource {request.urn}")
        self.resources[request.urn]["state"] = plain(request.outputs)

    def ReadResource(self, request):
        inputs = plain(request.properties)
        if request.type == "pulumi:pulumi:StackReference":
            names = [name for name, value in self.STACK_OUTPUTS.items() if is_a(value, SECRET)]
            inputs = {"name": request.id, "outputs": self.STACK_OUTPUTS, "secretOutputNames": names}
        urn, state = self._urn(request), self._state(request, inputs)
        self.resources[urn] = {"id": request.id, "state": state}
        return {"urn": urn, "properties": struct(state)}

    def ExistsResource(self, request):
        return {"exists": request.id.endswith("-id")}

    def Invoke(self, request):
        arguments = plain(callbacks.transform_invoke(self._invoke_transforms, request, self.callbacks))
        if request.tok != "pulumi:pulumi:getResource":
            return {"return": struct(self._result(request.tok, arguments))}
        if arguments["urn"] not in self.resources:
            raise Refusal(f"unknown resource {arguments['urn']}")
        return {"return": struct({"urn": arguments["urn"], **self.resources[arguments["urn"]]})}

    def Call(self, request):
        arguments = {key: value for key, value in plain(request.args).items() if key != "__self__"}
        result = self._result(request.tok, arguments)
        urns = sorted({urn for argument in request.argDependencies.values() for urn in argument.urns})
        return {"return": struct(result), "returnDependencies": {key: {"urns": urns} for key in result}}

    def _urn(self, request):
        parent = request.parent.split("::")[2] if request.parent else STACK_TYPE
        type_ = request.type if parent == STACK_TYPE else f"{parent}${request.type}"
        return f"urn:pulumi:{self.settings.stack}::{self.settings.project}::{type_}::{request.name}"

    def _state(self, request, inputs):
        extra = self.outputs.get(request.type, self.outputs.get("*", {}))
        state = {**inputs, **(extra(request.name, inputs) if callable(extra) else extra)}
        for key in request.additionalSecretOutputs:
            if key in state and not is_a(state[key], SECRET):
                state[key] = secret(state[key])
        return state

    def _result(self, token, arguments):
        arguments = without_outputs(arguments)
        result = self.functions.get(token, arguments)
        return result(token, arguments) if callable(result) else result

    def _run_hooks(self, names, subject):
        for name in names:
            if name not in self._hooks:
                raise Refusal(f"the hook {name} was not registered")
            if self._hooks[name].on_dry_run or not self.settings.preview:
                callbacks.hook(self._hooks[name], subject, self.callbacks)
