"""Every program sends the same requests under Ferrule as under the official SDK."""

import re
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from support import ALL_FEATURES, OLD_FEATURES, Monitor, assert_parity

pytestmark = pytest.mark.e2e

FOLDER = Path(__file__).parent / "programs"
PROGRAMS = sorted(
    path
    for path in FOLDER.iterdir()
    if path.name.startswith("project-") or (path.suffix in (".js", ".ts") and path.name != "lab.js")
)
CONFIG = {
    "project:name": "web",
    "project:count": "3",
    "project:flag": "true",
    "project:object": '{"list": [1, null]}',
    "project:token": "s3cret",
    "other:key": "value",
}
#: How the messages start that only Ferrule logs: its warnings, and the trace of a hook that has failed.
ADDED = ("ferrule:", "A hook of resource")
#: Those of Ferrule's warnings that the official SDK gives too.
SHARED = re.compile(r"ferrule:.*(\[undefined-export\]|under the key .*)$", re.MULTILINE)
#: The programs that make a mistake on purpose, with the codes of Ferrule's warnings. No other gets any.
WARNED = {
    "changes-seeded.js": {"late-transformation"},
    "closure-dynamic.js": {"dynamic-provider-without-update"},
    "kubernetes-yaml.js": {"shared-object"},
    "output-mistakes.js": {"output-as-text"},
    "project-module-closure": {"dynamic-provider-without-update"},
    "providers-explicit.js": {"wrong-provider"},
    "stack-config.js": {"secret-read-as-plain"},
    "transformations.js": {"late-transformation"},
    "typed-closure.ts": {"dynamic-provider-without-update"},
}
MANIFESTS = {"result": [{"apiVersion": "v1", "kind": "ConfigMap", "metadata": {"name": "settings"}}]}
FUNCTIONS = {
    "aws:index/getAvailabilityZones:getAvailabilityZones": {"names": ["a", "b"]},
    "kubernetes:yaml:decode": MANIFESTS,
    "kubernetes:helm:template": MANIFESTS,
}


def logs(run):
    """What the program logged. An SDK words its own warnings, so those count by number alone."""
    is_added = lambda text: text.startswith(ADDED) and not SHARED.search(text)  # noqa: E731
    shown = [log for log in run.monitor.logs if log.severity != "debug" and not is_added(log.message)]
    is_programs = lambda log: log.severity != "warning" or log.message.startswith("program:")  # noqa: E731
    return sorted((log.severity, log.urn, log.message if is_programs(log) else "") for log in shown)


def check(program, seed=1, features=ALL_FEATURES, legacy=False):
    def monitor():
        return Monitor(features=features, legacy=legacy, functions=FUNCTIONS, failing=["flaky"])

    def compare(preview):
        official, ours = assert_parity(
            program,
            monitor=monitor,
            preview=preview,
            config=CONFIG,
            secret_keys=("project:token",),
            env={"SEED": str(seed)},
        )
        assert logs(ours) == logs(official)
        codes = re.findall(r"ferrule:.*?(?: \[([\w-]+)\])?$", SHARED.sub("", ours.output), re.MULTILINE)
        assert set(codes) == WARNED.get(program.name, set())

    with ThreadPoolExecutor() as pool:
        list(pool.map(compare, [True, False]))


@pytest.mark.parametrize("program", PROGRAMS, ids=lambda path: path.name)
def test_same_requests(program):
    check(program)


@pytest.mark.parametrize("seed", [2, 3, 4])
def test_same_requests_for_generated_values(seed):
    check(FOLDER / "values-seeded.js", seed)


@pytest.mark.parametrize("seed", [2, 3])
def test_same_requests_for_generated_changes(seed):
    check(FOLDER / "changes-seeded.js", seed)


class Verbatim(Monitor):
    """Returns a remote component's inputs as they came, output values included, and lists no dependencies."""

    def RegisterResource(self, request):
        response = super().RegisterResource(request)
        return response | ({"object": request.object, "propertyDependencies": {}} if request.remote else {})


@pytest.mark.parametrize("preview", [True, False])
def test_an_output_value_in_a_response_keeps_its_dependencies_and_secrecy(preview):
    _, ours = assert_parity(FOLDER / "components-references.js", monitor=Verbatim, preview=preview)
    assert [urn.split("::")[-1] for urn in ours.monitor.registered()["holder"]["dependencies"]] == [
        "first",
        "second",
    ]


def test_same_requests_on_an_old_engine():
    check(FOLDER / "components-nested.js", features=OLD_FEATURES, legacy=True)
