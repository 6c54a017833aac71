import subprocess
from pathlib import Path

import pytest
from support import UNKNOWN, Monitor, line_of, secret

MAIN = Path(__file__).parent / "programs/Main.kt"
FIRST = "urn:pulumi:dev::project::lab:index:Thing::first"
REPLACED = ["create-replacement", "replace", "delete-replaced"]
DELETED_FIRST = ["delete-replaced", "replace", "create-replacement"]
BUCKET_OPS = {"logs": DELETED_FIRST, "tagged": ["update"], "policy": DELETED_FIRST}


@pytest.fixture
def program(java, compiled):
    return lambda name, **options: compiled([*java, "programs.MainKt", name], **options)


def output(*argv):
    return subprocess.run(argv, stdout=subprocess.PIPE, encoding="utf-8", check=True).stdout


def test_the_demo_prints_options_in_wire_spelling(java):
    text = output(*java, "examples.NginxKt", "inspect")
    assert "register nginx (kubernetes:apps/v1:Deployment)" in text
    assert '[replaceOnChanges] ["spec.replicas"]' in text


def test_nginx_is_replaced_for_replicas_and_updated_for_its_image(stack, up):
    assert up("examples.NginxKt").ops == {"nginx": ["create"]}
    stack.configure("image", "nginx:1.28")
    assert up("examples.NginxKt").ops == {"nginx": ["update"]}
    stack.configure("replicas", "3")
    assert up("examples.NginxKt").ops == {"nginx": REPLACED}
    assert stack.outputs() == {"id": "nginx-2"}


def test_deleting_first_takes_only_the_dependents_that_must_go(stack, up):
    stack.provider.rules = {"*": {"forceNew": ["bucket"]}}
    up("programs.MainKt", "buckets")
    stack.configure("suffix", "b")
    assert up("programs.MainKt", "buckets").ops == BUCKET_OPS
    assert stack.outputs() == {"where": "logs-b/logs-2", "token": "hunter2!"}
    assert "hunter2" not in str(stack.export(show_secrets=False))

    failed = up("programs.MainKt", "throws", check=False)
    assert failed.code != 0
    assert failed.calls == []


def test_the_planner_predicts_those_steps(java):
    text = output(*java, "programs.MainKt", "planner")
    assert text.splitlines()[:3] == [f"{name}: {' '.join(ops)}" for name, ops in BUCKET_OPS.items()]
    assert text.splitlines()[3].startswith("java.lang.AssertionError: ")


def test_the_example_in_the_manual_runs(java, compiled):
    run = compiled([*java, "ManualKt"], config={"project:suffix": "a"})
    assert run.monitor.stack_outputs() == {"url": "s3://acme-logs-a"}
    output(*java, "programs.MainKt", "manual")


def test_values_keep_their_secrets_and_dependencies(program):
    run = program("values")
    assert run.code == 0, run.output
    second = run.monitor.registered()["second"]
    assert second["object"] == {
        "plain": [True, 1, 0.5, "é😀", None, ["a"]],
        "doubled": 4,
        "hidden": {"key": secret("hunter2")},
        "id": "first-id",
    }
    sources = {"urns": [FIRST]}
    assert second["propertyDependencies"] == {
        "plain": {},
        "doubled": sources,
        "hidden": sources,
        "id": sources,
    }
    assert (second["ignoreChanges"], second["protect"], second["retainOnDelete"]) == (
        ["plain", "id"],
        False,
        True,
    )
    assert '{"k":' * 319 + '"leaf"' in run.stdout


def test_secret_configuration_is_sent_as_a_secret(program):
    run = program(
        "config", config={"project:pw": "hunter2", "project:user": "me"}, secret_keys=("project:pw",)
    )
    assert run.monitor.registered()["db"]["object"] == {
        "plain": secret("hunter2"),
        "url": secret("db://hunter2@x"),
        "wrapped": secret("hunter2"),
        "user": "me",
    }
    assert run.monitor.stack_outputs() == {"pw": secret("hunter2")}


def test_an_id_is_unknown_in_a_preview(program):
    run = program("buckets", preview=True)
    assert run.monitor.registered()["policy"]["object"] == {"bucket": UNKNOWN}
    assert run.monitor.stack_outputs()["where"] == UNKNOWN


def test_warnings_name_the_kotlin_line(program):
    path, number = program("warns").monitor.messages("warning")
    line = line_of(MAIN, '"typo"')
    assert path.startswith(f'ferrule: resource "typo" (lab:index:Thing) at Main.kt:{line}: ')
    assert "in ignoreChanges" in path
    assert "did you mean `spec.replicas`?" in path
    assert "past 2^53" in number


def test_strict_mode_stops_before_the_resource_is_sent(program):
    run = program("warns", config={"ferrule:strict": "true"})
    assert run.code == 32
    assert "ferrule:strict is on" in run.output
    assert run.monitor.registered() == {}


@pytest.mark.parametrize(
    ("name", "message"),
    [
        ("throws", f"Main.kt:{line_of(MAIN, 'to { error(')}"),
        ("throws-in-map", f"Main.kt:{line_of(MAIN, 'throws-in-map')}"),
        ("exits", "exited before its resources were registered"),
        ("thread", "on a thread other than its program's"),
        ("late-export", "export an Output instead"),
        ("unsupported", "unexpected input of type java.util.Date"),
        ("cycle", "contains itself"),
        ("foreign", "a resource of another run"),
        ("refused", 'resource "refused"'),
    ],
)
def test_a_failure_never_looks_like_a_success(program, name, message):
    run = program(name, monitor=Monitor(failing=["refused"]))
    assert run.code == 32
    assert message in "\n".join(run.monitor.messages("error"))
    assert run.monitor.requests("SignalAndWaitForShutdown") == []
