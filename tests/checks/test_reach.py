"""Paths from transforms, transformations and rules, and options that reach nothing."""

import pytest


@pytest.fixture(scope="module")
def reach(program):
    return program("reach")


@pytest.fixture(scope="module")
def monitor(reach):
    run = reach.run()
    assert run.code == 0, run.output
    return run.monitor


def at(reach, comment):
    lines = reach.file.read_text().splitlines()
    (line,) = (number for number, text in enumerate(lines, 1) if text.endswith(f" {comment}"))
    return f"{reach.file.name}:{line}"


def warnings(monitor, text):
    return [warning for warning in monitor.messages("warning") if text in warning]


def transformed(monitor, name):
    (answer,) = (answer for _, subject, answer in monitor.callbacks if subject.endswith(f"::{name}"))
    return answer.options


@pytest.mark.parametrize(
    ("name", "function", "says"),
    [
        ("slip", "the transform", "did you mean `desiredCount`?"),
        ("quotes", "the transform", "did you mean `tags.team`?"),
        ("moved", "the transform", "the option parent is changed, which a transform can't do"),
        ("edited", "the transformation", "did you mean `cluster`?"),
    ],
)
def test_a_warning_names_the_function_that_caused_it(monitor, reach, name, function, says):
    (warning,) = warnings(monitor, f'resource "{name}"')
    assert f"from {function} at " in warning
    assert f"{at(reach, function)}," in warning
    assert says in warning


def test_a_transforms_snake_case_is_translated_in_python_and_corrected_in_node(monitor, language):
    offers = ["did you mean `desiredCount`?" in text for text in warnings(monitor, 'resource "snake"')]
    expected = ([], ["desiredCount"]) if language == "python" else ([True], ["desired_count"])
    assert (offers, transformed(monitor, "snake").ignore_changes) == expected


def test_a_transform_that_changes_nothing_changes_nothing(monitor):
    options = transformed(monitor, "untouched")
    assert (options.ignore_changes, options.HasField("delete_before_replace")) == (["tags"], False)
    assert warnings(monitor, 'resource "untouched"') == []


@pytest.mark.parametrize(
    ("subject", "says"),
    [
        (
            'resource "remote"',
            "reaches none of its children; give it to them by type with the descendants option",
        ),
        ('resource "blind"', "use the transforms option, or descendants"),
        ("`aws:ecs/service:Servcie`", "matched no resource; did you mean `aws:ecs/service:Service`?"),
        ("`aws:ecs/*`", "did you mean `networkConfiguration.subnets`?"),
        ('resource "dependent"', "to have it deleted first too, write `tags`"),
    ],
)
def test_what_reaches_nothing_names_the_form_that_works(monitor, subject, says):
    (warning,) = warnings(monitor, subject)
    assert says in warning


def test_rules_match_a_type_as_the_cli_prints_it(monitor):
    printed, other = (monitor.registered()[name] for name in ("printed", "db"))
    assert (printed["ignoreChanges"], printed["replaceOnChanges"]) == (["desiredCount"], ["launchType"])
    assert "replaceOnChanges" not in other


def test_strict_mode_stops_a_transforms_slip_before_the_resource_is_registered(reach):
    run = reach.run(env={"CASE": "slip"}, config={"ferrule:strict": "true"})
    assert run.code != 0
    assert "did you mean `desiredCount`?" in run.output
    assert not any(urn.endswith("::slip") for urn in run.monitor.resources)


def test_a_rule_after_its_resource_is_an_error(reach):
    run = reach.run(env={"CASE": "late"})
    assert run.code != 0
    assert f'{at(reach, "the rule")}: it comes after resource "early"' in run.output


def test_the_official_sdk_never_deploys_without_the_rule(reach):
    run = reach.run(sdk="official", env={"CASE": "off"})
    assert run.code != 0
    assert "FERRULE" in run.output
    assert run.monitor.registered() == {}
