"""Values at and past the limits, values that can't travel intact, and wrong options."""

import re
import resource

import pytest
from support import Monitor, assert_same_requests
from support.rpc import resource_pb2

MEMORY_CAP = 2 << 30
REFUSALS = {
    "too deep": "320 levels",
    "cyclic": "contains itself",
    "exploding": "5000000 values",
    "too big": "400 MiB",
}


@pytest.fixture(scope="module")
def program(cases):
    return cases("values")


def cap_memory(process):
    resource.prlimit(process.pid, resource.RLIMIT_DATA, (MEMORY_CAP, MEMORY_CAP))


def payload(run, name):
    requests = (request for method, request in run.monitor.calls if method == "RegisterResource")
    (request,) = (request for request in requests if request.name == name)
    return request.object["payload"]


@pytest.mark.parametrize("route", ["input", "output"])
@pytest.mark.parametrize(("case", "key"), [("deep map", "k"), ("deep list", 0)])
def test_nesting_200_deep_goes_there_and_back(program, case, key, route):
    run = program.run(case, env={"ROUTE": route})
    assert run.code == 0, run.output
    value = payload(run, "reader")
    for _ in range(200):
        value = value[key]
    assert value == "core"


def test_a_50_mb_string_goes_there_and_back(program):
    run = program.run("long text", during=cap_memory)
    assert run.code == 0, run.output
    assert len(payload(run, "reader")) == payload(run, "reader").count("x") == 50_000_000


@pytest.mark.parametrize("route", ["input", "output", "apply"])
@pytest.mark.parametrize("case", REFUSALS)
def test_a_value_past_a_limit_is_refused_under_a_memory_cap(program, language, case, route):
    run = program.run(case, env={"ROUTE": route}, during=cap_memory)
    assert run.code > 0
    assert len(run.output) < 20_000
    assert run.monitor.registered() == {}
    if (language, case, route) == ("node", "cyclic", "output"):
        # As in the official SDK, `output()` itself throws, before the value has met a resource.
        assert "circular" in run.output
        assert program.cited_in(run.output, "pulumi.output(value)")
    else:
        assert REFUSALS[case] in run.output
        assert "holder" in run.output
        assert "payload" in run.output


@pytest.mark.parametrize("route", ["export", "invoke"])
def test_the_depth_limit_holds_for_stack_outputs_and_invokes(program, route):
    run = program.run("too deep", env={"ROUTE": route}, during=cap_memory)
    assert run.code > 0
    assert REFUSALS["too deep"] in run.output
    assert "payload" in run.output


def test_a_response_past_the_depth_limit_is_an_error_and_no_crash(program):
    class Bottomless(Monitor):
        def RegisterResource(self, request):
            response = resource_pb2.RegisterResourceResponse(**super().RegisterResource(request))
            level = response.object
            for _ in range(3000 * request.custom):
                level = level.fields["payload"].struct_value
            level["payload"] = "core"
            return response

    run = program.run("small", monitor=Bottomless())
    assert run.code > 0
    assert "deep" in run.output
    assert "reader" not in run.monitor.registered()


def test_a_lossy_value_is_sent_as_the_official_sdk_sends_it_with_a_warning(program, language):
    official, run = program.run("lossy", sdk="official"), program.run("lossy")
    assert official.code == run.code == 0, run.output
    assert_same_requests(official.monitor, run.monitor, language)

    warnings = [w for w in run.monitor.messages("warning") if w.startswith("ferrule:") and "holder" in w]
    paths = {path for warning in warnings for path in re.findall(r"payload\.[\w\[\]]+", warning)}
    lossy = ["integer", "list[1]"] if language == "python" else ["big", "date", "list[1]", "buffer"]
    assert paths == {f"payload.{path}" for path in lossy}
    assert all(program.cited_in(warning, '"holder"') for warning in warnings)


@pytest.mark.parametrize(("case", "path"), [("surrogate", "payload.text"), ("object", "payload.item")])
def test_an_odd_value_is_refused_exactly_where_the_official_sdk_refuses_it(program, language, case, path):
    official, run = program.run(case, sdk="official"), program.run(case)
    assert (run.code == 0) == (official.code == 0), official.output + run.output
    if run.code == 0:
        assert_same_requests(official.monitor, run.monitor, language)
    assert path in run.output


def test_strict_mode_stops_a_lossy_value_before_it_is_registered(program):
    run = program.run("lossy", config={"ferrule:strict": "true"})
    assert run.code > 0
    assert run.monitor.registered() == {}


@pytest.mark.parametrize(
    ("option", "expected"),
    [
        ("protect", "bool"),
        ("ignoreChanges", "path|string"),
        ("parent", "resource"),
        ("dependsOn", "resource"),
        ("customTimeouts", "durations"),
    ],
)
def test_an_option_of_the_wrong_type_says_what_was_expected(program, option, expected):
    run = program.run("small", env={"OPTION": option})
    assert run.code > 0
    assert re.search(f"{option}.*({expected})", run.output.replace("_", ""), re.IGNORECASE), run.output
    assert run.monitor.registered() == {}


def test_an_unknown_option_is_an_error(program, language):
    run = program.run("small", env={"OPTION": "unknown"})
    assert (run.code != 0, run.monitor.registered()) == (True, {})
    assert {"python": "ignore_changes", "node": "ignoreChanges"}[language] in run.output
