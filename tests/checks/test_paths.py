"""Paths on resources of published provider packages. Both languages give the same advice."""

import json
import re

import pytest

INPUTS = {
    "service": {"desiredCount": 2, "tags": {"owner": "a"}},
    "networked service": {"networkConfiguration": {"subnets": ["a"]}},
    "group": {"minSize": 1, "maxSize": 2},
    "database": {"instanceClass": "small"},
    "connection": {"connectionProperties": {"kafka.url": "a"}},
    "deployment": {"spec": {"replicas": 1}},
    "map": {"metadata": {"annotations": {"example.com/a": "a", "lastRun": "b"}}, "data": {"logLevel": "a"}},
}
IGNORE, SECRET = "ignoreChanges", "additionalSecretOutputs"

#: A resource, an option, a wrong path, and the path that the warning offers.
OFFERS = [
    ("service", IGNORE, "networkConfiguration.subnest", "networkConfiguration.subnets"),
    ("service", IGNORE, "networkConfiguration.0.subnets", "networkConfiguration.subnets"),
    ("networked service", IGNORE, "networkConfiguration.0.subnets[0]", "networkConfiguration.subnets[0]"),
    ("networked service", IGNORE, "subnets", "networkConfiguration.subnets"),
    ("deployment", IGNORE, "replicas", "spec.replicas"),
    ("service", IGNORE, "all", "*"),
    ("service", IGNORE, "capacityProviderStrategies.0.weight", "capacityProviderStrategies[0].weight"),
    ("connection", IGNORE, "connectionProperties.kafka.url", 'connectionProperties["kafka.url"]'),
    ("map", IGNORE, "metadata.annotations.last_run", "metadata.annotations.lastRun"),
    ("map", IGNORE, 'metadata.annotations."a.example/op"', 'metadata.annotations["a.example/op"]'),
    ("map", IGNORE, r"metadata.annotations.a\.example/op", 'metadata.annotations["a.example/op"]'),
    ("service", IGNORE, "taskDefinition[*].image", "taskDefinition"),
    ("database", SECRET, "adress", "address"),
]
#: The same, with something else that the warning says.
ADVICE = [
    ("group", IGNORE, "desiredSize", "has no input `desiredSize`"),
    ("service", IGNORE, "desiredCount,tags", '`["desiredCount", "tags"]`'),
    ("service", IGNORE, "arn", "`arn` is an output"),
    ("database", "replaceOnChanges", "endpoint", "`endpoint` is an output"),
    ("service", IGNORE, "!tags", "can't be negated; to ignore everything else, write `ignore"),
    ("map", IGNORE, "data.log_level", '`data["log_level"]`'),
]
#: Python translates these, and Node offers the translation.
SNAKE_CASE = [
    ("service", IGNORE, "tags_all", "tagsAll"),
    ("service", IGNORE, "network_configuration.assign_public_ip", "networkConfiguration.assignPublicIp"),
    ("database", SECRET, "master_user_secrets", "masterUserSecrets"),
]
RIGHT = [
    ("service", IGNORE, 'tags["Owner"]'),
    ("map", IGNORE, 'data["log_level"]'),
    ("service", IGNORE, "tags.cost_center"),
    ("deployment", IGNORE, "spec.template.spec.containers[*].image"),
    *((kind, option, offer) for kind, option, _, offer in OFFERS + SNAKE_CASE),
]
KEPT = ["desiredCount", "networkConfiguration.subnets"]


def name_of(kind, option, path):
    return re.sub(r"\W", lambda mark: f"-{ord(mark[0])}-", f"{kind}-{option}-{path}")


def cases(rows):
    return {
        name_of(kind, option, path): (kind.split()[-1], INPUTS[kind], {option: [path]})
        for kind, option, path, *_ in rows
    }


@pytest.fixture(scope="module")
def monitor(program):
    made = cases(OFFERS + ADVICE + SNAKE_CASE + RIGHT)
    made["kept"] = ("service", INPUTS["service"], {"ignoreAllExcept": KEPT, IGNORE: ["desiredCount"]})
    config = {"ferrule:checks": json.dumps({"unknown-secret-output": "warn"})}
    run = program("paths").run(env={"CASES": json.dumps(made)}, config=config)
    assert run.code == 0, run.output
    return run.monitor


def warnings(monitor, name):
    return [warning for warning in monitor.messages("warning") if f'resource "{name}"' in warning]


@pytest.mark.parametrize(("kind", "option", "path", "offer"), OFFERS)
def test_a_wrong_path_is_sent_as_written_with_its_correction(monitor, kind, option, path, offer):
    (warning,) = warnings(monitor, name_of(kind, option, path))
    assert f"did you mean `{offer}`" in warning
    assert path in monitor.registered()[name_of(kind, option, path)][option]


@pytest.mark.parametrize(("kind", "option", "path", "advice"), ADVICE)
def test_a_path_without_one_correction_gets_advice(monitor, kind, option, path, advice):
    (warning,) = warnings(monitor, name_of(kind, option, path))
    assert advice in warning


def test_a_pattern_with_unquoted_dots_gets_its_correction_and_needs_the_state(program):
    made = cases([("map", IGNORE, "metadata.annotations.example.com/*")])
    run = program("paths").run(env={"CASES": json.dumps(made)})
    assert run.code != 0 and "[path-needs-state]" in run.output
    assert 'did you mean `metadata.annotations["example.com/*"]`' in run.output


@pytest.mark.parametrize(("kind", "option", "path", "wire"), SNAKE_CASE)
def test_snake_case_is_translated_in_python_and_corrected_in_node(
    monitor, language, kind, option, path, wire
):
    name = name_of(kind, option, path)
    offers = [f"did you mean `{wire}`" in warning for warning in warnings(monitor, name)]
    expected = ([], wire) if language == "python" else ([True], path)
    assert (offers, monitor.registered()[name][option][0]) == expected


@pytest.mark.parametrize(("kind", "option", "path"), RIGHT)
def test_a_right_path_is_sent_as_it_is_without_a_word(monitor, kind, option, path):
    assert warnings(monitor, name_of(kind, option, path)) == []
    assert path in monitor.registered()[name_of(kind, option, path)][option]


def test_all_except_ignores_the_declared_siblings_at_each_level(monitor):
    own, *siblings = monitor.registered()["kept"][IGNORE]
    assert own == "desiredCount"
    assert {"cluster", "tags", "taskDefinition"} < set(siblings)
    assert sorted(
        path for path in siblings if path.startswith(("networkConfiguration", "desired", "arn"))
    ) == [
        "networkConfiguration.assignPublicIp",
        "networkConfiguration.securityGroups",
    ]


def test_all_except_with_a_map_key_is_an_error_before_anything_is_sent(program):
    made = {"keyed": ("service", INPUTS["service"], {"ignoreAllExcept": ["tags.owner"]})}
    run = program("paths").run(env={"CASES": json.dumps(made)})
    assert run.code != 0
    assert "is a map, whose other keys can't be known" in run.output
    assert run.monitor.registered() == {}


@pytest.mark.parametrize(
    ("options", "code"),
    [({SECRET: ["adress"]}, "unknown-secret-output"), ({"replaceOnChanges": [""]}, "empty-replace-path")],
)
def test_what_would_leak_or_replace_is_an_error_before_anything_is_sent(program, options, code):
    run = program("paths").run(env={"CASES": json.dumps({"db": ("database", INPUTS["database"], options)})})
    assert (run.code != 0, run.monitor.registered()) == (True, {})
    assert f"(to go on anyway, set ferrule:checks.{code} to warn) [{code}]" in run.output
