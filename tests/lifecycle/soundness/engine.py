"""Deploys many scenarios in one real stack: `up`, then `preview` and `up` of their second versions."""

import json
import re
import tempfile
from pathlib import Path

from support import Engine, Stack
from support.provider import Provider
from support.rpc import MONITOR, Client, provider_pb2
from support.values import UNKNOWN, plain, reveal, struct, without_outputs

MONITOR_CALL = "/pulumirpc.ResourceMonitor/"
PROVIDER_RULE = {"forceNew": ["zone"]}
PREVIEW = ["preview", "--stack", "dev", "--json", "--show-sames", "--show-replacement-steps", "--show-reads"]


class Cloud(Provider):
    """Also computes outputs, has a function, compares its configuration and constructs components."""

    #: The types whose previewed updates keep `arn` known. The others echo their inputs, as the engine does
    #: for a provider without previews.
    previewing = frozenset()

    def Configure(self, request):
        return super().Configure(request) | {"supportsPreview": True}

    def Diff(self, request):
        request.olds.CopyFrom(request.old_inputs)
        response = super().Diff(request)
        # Like a disk, it can grow in place. While the new value is unknown, it answers that it would update.
        old, new = (plain(side).get("capacity") for side in (request.olds, request.news))
        if old is not None and new != UNKNOWN and new < old:
            return {"changes": provider_pb2.DiffResponse.DIFF_SOME, "replaces": ["capacity"]}
        return response

    def DiffConfig(self, request):
        return self.Diff(request)

    def Create(self, request):
        if request.preview:
            return {"properties": request.properties}
        created = super().Create(request)
        computed = {"arn": f"arn:{created['id']}", "revision": 1}
        return created | {"properties": struct(plain(request.properties) | computed)}

    def Update(self, request):
        old = reveal(plain(request.olds))
        if request.preview:
            stable = {"arn": old["arn"]} if request.type in self.previewing else {}
            return {"properties": struct(plain(request.news) | stable)}
        super().Update(request)
        computed = {"arn": old["arn"], "revision": old["revision"] + 1}
        return {"properties": struct(plain(request.news) | computed)}

    def Invoke(self, request):
        if request.tok.endswith(":describe"):
            return {"return": struct({"size": self.live[plain(request.args)["id"]]["size"]})}
        return {"return": struct({"found": f"found-{plain(request.args)['name']}"})}

    def Construct(self, request):
        given = without_outputs(plain(request.inputs))
        inputs = struct(given)
        sources = {key: {"urns": it.urns} for key, it in request.inputDependencies.items()}
        shared = {"object": inputs, "acceptSecrets": True}
        with Client(MONITOR, request.monitorEndpoint) as monitor:
            urn = monitor.RegisterResource(
                type=request.type, name=request.name, parent=request.parent, **shared
            ).urn
            child = monitor.RegisterResource(
                type=given.get("childType", request.type.replace(":Far", ":Thing")),
                name=f"{request.name}-{given.get('childName', 'child')}",
                protect=given.get("childProtect"),
                custom=True,
                parent=urn,
                propertyDependencies={key: {} for key in inputs.fields} | sources,
                dependencies=sorted({it for source in sources.values() for it in source["urns"]}),
                **shared,
            )
            state = struct({"arn": plain(child.object).get("arn", UNKNOWN)})
            monitor.RegisterResourceOutputs(urn=urn, outputs=state)
        return {"urn": urn, "state": state, "stateDependencies": {"arn": {"urns": [child.urn]}}}


class Failed(Exception):
    """A deployment of several scenarios failed. `seeds` are those that its errors name."""

    def __init__(self, diagnostics):
        errors = json.dumps([it for it in diagnostics if it.get("severity") == "error"])
        super().__init__(errors)
        self.seeds = {int(seed) for seed in re.findall(r"\bs(\d+)_", errors)}


def config(scenario, version):
    values = scenario["config"][["before", "after"].index(version)]
    return {f"{scenario['package']}:{key}": value for key, value in values.items() if value}


def deploy(scenarios):
    """For each scenario: its `export`, `preview` and `calls`, and what `up` `destroyed` or `updated`."""
    observed = {}
    for is_fragile in (False, True):
        if group := [it for it in scenarios if _is_fragile(it) == is_fragile]:
            observed |= _deploy_apart(group)
    return [observed[it["seed"]] for it in scenarios]


def _is_fragile(scenario):
    """The engine can fail a deployment in which a provider is deleted along with what configures it."""
    return any("serves" in it and "$ref" in json.dumps(it["inputs"]) for it in scenario["before"])


def _deploy_apart(scenarios):
    """By seed. A failure ends all the scenarios of a deployment, so they are run again in two groups."""
    try:
        return dict(zip((it["seed"] for it in scenarios), _deploy(scenarios), strict=True))
    except Failed as failure:
        first = [it for it in scenarios if it["seed"] in failure.seeds]
    if len(first) in (0, len(scenarios)):
        first = scenarios[: len(scenarios) // 2]
    return _deploy_apart(first) | _deploy_apart([it for it in scenarios if it not in first])


def _deploy(scenarios):
    packages = {it["package"] for it in scenarios}
    with tempfile.TemporaryDirectory() as folder:
        stack = Stack(Engine.current(), Path(folder), packages=packages)
        stack.provider = Cloud()
        stack.provider.rules = {f"{it['package']}:s{it['seed']}:Thing": it["provider"] for it in scenarios}
        stack.provider.rules["*"] = PROVIDER_RULE
        stack.provider.previewing = {
            f"{it['package']}:s{it['seed']}:Thing" for it in scenarios if it["previews"]
        }
        with stack:
            program = Path(__file__).with_name("program.py").read_text()
            stack.write({"__main__.py": program, "scenarios.json": json.dumps(scenarios)})
            stack_file = stack.project / "Pulumi.dev.yaml"
            salt = stack_file.read_text()

            def choose(version):
                values = {key: value for it in scenarios for key, value in config(it, version).items()}
                stack_file.write_text(f"{salt}config: {json.dumps(values)}\n")
                stack.env |= {"VERSION": version, "PULUMI_SKIP_CHECKPOINTS": "true"}

            choose("before")
            stack.up()
            export = stack.export(show_secrets=False)
            choose("after")
            log = stack.folder / "calls.jsonl"
            previewing = stack.command(*PREVIEW, env={"PULUMI_DEBUG_GRPC": str(log)}).start()
            printed = previewing.communicate()[0]
            if previewing.returncode and len(scenarios) > 1:
                errors = json.loads(printed or "{}").get("diagnostics", [])
                raise Failed(errors)
            preview = json.loads(printed or "{}")
            calls = [line for line in log.read_text().splitlines() if MONITOR_CALL in line]
            outcome = stack.up(check=False)
    if outcome.code and len(scenarios) > 1:
        errors = [it["diagnosticEvent"] for it in outcome.events if "diagnosticEvent" in it]
        raise Failed(errors)
    steps = [event["resourcePreEvent"]["metadata"] for event in outcome.events if "resourcePreEvent" in event]
    lost = {it["old"]["id"] for it in steps if it["op"] in ("delete", "delete-replaced", "replace")}
    destroyed = _destroyed(export["deployment"]["resources"], lost)
    updated = [it["old"]["urn"] for it in steps if it["op"] == "update" and it["old"].get("id")]
    return [
        {
            "export": _own_export(export, scenario),
            "preview": _own_preview(preview, scenario),
            "destroyed": [urn for urn in destroyed if _is_own(urn, scenario)],
            "updated": [urn for urn in updated if _is_own(urn, scenario)],
            "calls": [
                line for line in calls if f"s{scenario['seed']}_" in line or f":s{scenario['seed']}:" in line
            ],
            "failed": outcome.code != 0,
        }
        for scenario in scenarios
    ]


def _destroyed(resources, lost_ids):
    """What the engine deletes or replaces, and what the cloud then deletes along with it."""
    destroyed, gone = [], set()
    for resource in (it for it in resources if it.get("id") and not it.get("external")):
        is_taken_along = resource.get("deletedWith") in gone
        if resource["id"] in lost_ids or is_taken_along:
            destroyed.append(resource["urn"])
            if is_taken_along or not resource.get("retainOnDelete"):
                gone.add(resource["urn"])
    return destroyed


def _is_own(urn, scenario):
    shared = ("::pulumi:pulumi:Stack::project-dev", f"::pulumi:providers:{scenario['package']}::default")
    return f"::s{scenario['seed']}_" in urn or urn.endswith(shared)


def _own_export(export, scenario):
    resources = [it for it in export["deployment"]["resources"] if _is_own(it["urn"], scenario)]
    return export | {"deployment": export["deployment"] | {"resources": resources}}


def _own_preview(preview, scenario):
    steps = [it for it in preview.get("steps", []) if _is_own(it["urn"], scenario)]
    said = [it for it in preview.get("diagnostics", []) if "urn" not in it or _is_own(it["urn"], scenario)]
    counts = {op: sum(it["op"] == op for it in steps) for op in preview.get("changeSummary", {})}
    return {"steps": steps, "diagnostics": said, "changeSummary": counts}
