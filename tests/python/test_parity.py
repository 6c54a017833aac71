"""Every program in programs/ sends the same requests under Ferrule as under the official SDK."""

import json
from pathlib import Path

import pytest
from support import ALL_FEATURES, OLD_FEATURES, Monitor, assert_parity, callbacks, write_program
from support.rpc import resource_pb2

pytestmark = pytest.mark.e2e

PROGRAMS = Path(__file__).parent / "programs"
NAMES = sorted(path.stem for path in PROGRAMS.glob("*.py"))

CONFIG = {
    "project:name": "demo",
    "project:count": "3",
    "project:flag": "true",
    "project:table": json.dumps({"a": [1, None]}),
    "project:password": "hunter2",
    "aws:region": "eu-west-1",
}
MANIFESTS = [
    {"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}, "data": {"a_b": "1"}},
    {"apiVersion": "v1", "kind": "ServiceAccount", "metadata": {"name": "robot"}},
]
FUNCTIONS = {
    "aws:index/getAvailabilityZones:getAvailabilityZones": {"names": ["zone-a", "zone-b"]},
    "aws:iam/getPolicyDocument:getPolicyDocument": lambda _, args: {"json": json.dumps(args, sort_keys=True)},
    "kubernetes:yaml:decode": {"result": MANIFESTS},
}
#: The programs that earn a warning on purpose, with its code. The others get none.
WARNINGS = {
    "dynamic_names": "dynamic-provider-without-update",
    "dynamic_provider": "dynamic-provider-without-update",
    "output_strings": "output-as-text",
    "providers_explicit": "wrong-provider",
    "transformations": "late-transformation",
    "transforms_stack": "late-transformation",
}


def check(name, preview, env=None, **engine):
    runs = assert_parity(
        PROGRAMS / f"{name}.py",
        monitor=lambda: Monitor(functions=FUNCTIONS, failing=["flaky"], **engine),
        preview=preview,
        config=CONFIG,
        secret_keys=["project:password"],
        env={
            "PYTHONPATH": str(PROGRAMS / "lib"),
            "PULUMI_CONFIG_PROJECT_FROMENV": "e",
            "SEED": "0",
            **(env or {}),
        },
    )
    official, ours = (
        sorted((log.message, log.urn) for log in run.monitor.logs if log.severity == "info") for run in runs
    )
    assert ours == official
    said = [line for line in runs[1].output.splitlines() if "ferrule:" in line]
    assert {line.rpartition(" ")[2] for line in said} == (
        {f"[{WARNINGS[name]}]"} if name in WARNINGS else set()
    )


@pytest.mark.parametrize(
    "preview", [False, pytest.param(True, marks=pytest.mark.slow)], ids=["update", "preview"]
)
@pytest.mark.parametrize("name", NAMES)
def test_a_program_sends_the_same_requests(name, preview):
    check(name, preview)


@pytest.mark.parametrize("seed", [1, 2, 3])
def test_random_values_travel_alike(seed):
    check("values_seeded", preview=seed % 2 == 1, env={"SEED": str(seed)})


@pytest.mark.parametrize("name", ["aliases", "components_remote", "invoke_output"])
def test_an_old_engine_gets_the_same_requests(name):
    check(name, preview=True, features=OLD_FEATURES, legacy=True)


class NewestMonitor(Monitor):
    """Also runs state migrations, and says what exists."""

    def __init__(self):
        super().__init__(features=ALL_FEATURES)

    def RegisterResource(self, request):
        for migration in request.state_migrations:
            question = resource_pb2.StateMigrationRequest(urn=request.name, old_state=b'[{"urn": "old"}]')
            answer = callbacks._ask(migration, question, resource_pb2.StateMigrationResponse)
            self.callbacks.append(("migration", request.name, answer))
        return super().RegisterResource(request)

    def ExistsResource(self, request):
        return {"exists": request.id == "there"}


def test_the_newest_engines_features(tmp_path):
    program = """
import pulumi
from pulumi import ResourceOptions, runtime

async def migrate(args):
    return pulumi.StateMigrationResult([*args.old_state, {"urn": args.urn}], {"old": "new"})

options = ResourceOptions(state_migrations=[migrate, lambda _: None])
a = pulumi.CustomResource("lab:index:Thing", "a", {}, options)
after_a = pulumi.InvokeOutputOptions(depends_on=a)
pulumi.export("waited", runtime.invoke_output("lab:index:echo", {"n": 1}, after_a))
for id_ in ("there", "gone"):
    pulumi.export(id_, runtime.exists_resource(None, "lab:index:Thing", id_, {}, ResourceOptions()))
"""
    _, ours = assert_parity(write_program(tmp_path, {"__main__.py": program}), monitor=NewestMonitor)
    assert len(ours.monitor.callbacks) == 2
    assert ours.monitor.stack_outputs() == {"waited": {"n": 1}, "there": True, "gone": False}
