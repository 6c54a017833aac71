"""`paths(Class, …)` and a class as a rule's type, as TypeScript's language service sees them."""

import json
import re
import subprocess
from pathlib import Path

import pytest
from support import launch, write_program
from support.compilers import pinned, tsconfig
from support.tools import TESTS

pytestmark = pytest.mark.e2e

CONTAINERS = "spec.template.spec.containers"
VALID = {
    "Deployment": [
        *("spec", "spec.replicas", ".spec..replicas", '["spec"]["replicas"]', '["spec"]replicas', "*", "[*]"),
        *("spec.*", "*.name", "spec.re*", 'spec["*Seconds"]', "spec.t**e.spec", "status.replicas"),
        'metadata.annotations["deployment.kubernetes.io/revision"]',
        *(CONTAINERS + rest for rest in ("[0].image", ".[12].image", "[*].image", ".*.image", '["*"].image')),
        *(CONTAINERS + rest for rest in ("[name=app]", "[name=app].image", '[name="a.b"].env[name=A].value')),
        *(CONTAINERS + rest for rest in (r'[name="a]\"=b"].image', "[name=a=b].image", "[name=].image")),
        CONTAINERS + "[securityContext.runAsUser=1].ports[containerPort=80].name",
        CONTAINERS + "[ports[0].name=web].image",
    ],
    "Task": [
        *("tags.team", 'tags["robot:*"]', "tags.auto*", r"tags.\*", r'tags["a\"]b"]', "tags[*]", "tagsAll.a"),
        *("definitions[name=web].image", "definitions.Statement[0].*", "tags.config.inside[id=1]", "arn"),
        *(
            "limits.cpu.soft",
            "limits.c*.hard",
            'limits["a.b"].soft',
            "policy.version",
            "policy.statements[1]",
        ),
        *('odd["a.b"].c', r"odd.x\*", "values.any[0][a=b].thing", "code.path", "ports[0]", "state.phase"),
        *("tree.children[metadata.name=x].name", 'tree.children[metadata.labels["a.b=c"]=x].name'),
        "tree" + ".children[name=a]" * 30 + ".name",
    ],
}
#: A wrong path, and one of the paths that its error names.
WRONG = {
    "Deployment": {
        "spek": "spec",
        "": "spec",
        "spec.replica": "spec.replicas",
        "spec.": "spec.replicas",
        "spec.rx*": "spec.replicas",
        "spec[0].replicas": "spec.template",
        "spec.replicas.more": "spec.replicas",
        "spec[name=a]": "spec.template",
        "status.replica": "status.replicas",
        f"{CONTAINERS}.image": f"{CONTAINERS}[*]",
        f"{CONTAINERS}[name=app].imag": f"{CONTAINERS}[name=app].image",
        f"{CONTAINERS}[nam=app].image": f"{CONTAINERS}[name=app].image",
    },
    "Task": {
        "limits.cpu.sof": "limits.cpu.soft",
        "odd.a.b": r"odd[\"a.b\"]",
        "ports[first]": "ports[0]",
        "ports[0": "ports[0]",
        "ports[]": "ports[0]",
        "tags['a']": "tags[*]",
        "policy.verson": "policy.version",
        "tree.children[metadata.nam=x]": "tree.children[metadata.name=x]",
        "tree.children[name=x": "tree.children[name=x]",
        "getProvider": "count",
    },
}
CALLS = ["paths({}, {})", "lifecycle({{ type: {}, deleteBeforeReplace: true, replaceOnChanges: [{}] }})"]
ACCEPTED = [
    *(call.format(name, json.dumps(one)) for call in CALLS for name in VALID for one in VALID[name]),
    'paths(Task, text, `tags.${text}`, `cou${text}`, path("tags", text), ...list)',
    "paths(Task)",
    'paths(Task, text ? "count" : "tags.a")',
    'lifecycle({ type: "aws:*", ignoreChanges: ["anything"] })',
    'lifecycle({ type: Task, ignoreChanges: list, ignoreAllExcept: paths(Task, "count") })',
    "lifecycle({ type: Task, deleteBeforeReplace: true })",
    "lifecycle(rule)",
    'new Task("a", { definitions: "" }, { descendants: [{ type: Task, ignoreChanges: paths(Task, "*") }] })',
]
REJECTED = {
    **{
        call.format(name, json.dumps(path)): f'"{offer}"'
        for call in CALLS
        for name in WRONG
        for path, offer in WRONG[name].items()
    },
    'paths(Task, text, "count", "cuont")': '"count"',
    'lifecycle({ type: Task, ignoreChanges: ["count"], ignoreAllExcept: ["tags", "cuont"] })': '"count"',
    'lifecycle({ type: Task, ignoreChange: ["count"] })': "ignoreChanges",
    "lifecycle({ type: pulumi.ComponentResource })": "CustomResourceClass",
    'paths("count")': "ResourceClass",
}
#: What is typed so far, and all that the editor offers there.
OFFERED = {
    "": "count definitions tags limits policy odd tree ports values code",
    "tre": "tags tree",
    "tree.": "tree.name tree.children tree.metadata",
    "tree.children[": " ".join(
        f"tree.children[{it}" for it in ("*]", "0]", "name=", "children=", "metadata=")
    ),
    "tree.children[metadata.": "tree.children[metadata.name= tree.children[metadata.labels=",
    "tree.children[name=a].metadata.l": "tree.children[name=a].metadata.labels",
}
COMPLETED = {
    **{call.format("Task", f'"{typed}|"'): offers for call in CALLS for typed, offers in OFFERED.items()},
    'paths(Deployment, "spec.replicas", "spec.template.|")': "spec.template.metadata spec.template.spec",
}


@pytest.fixture(scope="module", params=["5.9", pytest.param("6", marks=pytest.mark.slow)])
def answers(request, tmp_path_factory):
    statements = [*ACCEPTED, *REJECTED, *COMPLETED]
    file = tmp_path_factory.mktemp("paths") / "statements.json"
    file.write_text(json.dumps(statements))
    compiler = [pinned() / "typescript-6"] if request.param == "6" else []
    command = ["node", Path(__file__).parent / "paths/editor.js", file, *compiler]
    printed = subprocess.run(command, stdout=subprocess.PIPE, check=True).stdout
    return dict(zip(statements, json.loads(printed), strict=True))


def test_a_valid_path_is_accepted(answers):
    assert {statement: answers[statement] for statement in ACCEPTED if answers[statement]} == {}


def test_the_error_for_a_wrong_path_names_what_is_valid_there(answers):
    unnamed = [statement for statement, offer in REJECTED.items() if offer not in "".join(answers[statement])]
    assert {statement: answers[statement] for statement in unnamed} == {}


def test_the_editor_offers_the_next_segment(answers):
    offered = {statement: set(answers[statement]) for statement in COMPLETED}
    assert offered == {statement: set(offers.split()) for statement, offers in COMPLETED.items()}


def test_the_manuals_example_compiles_and_its_typo_stops_the_run(tmp_path):
    page = (TESTS.parent / "sdk-docs/manual/typescript.md").read_text(encoding="utf-8")
    source, error = re.search(r"```typescript\n(.*?)```.*?```console\n(.*?)\n```", page, re.DOTALL).groups()
    right = launch(write_program(tmp_path, tsconfig() | {"index.ts": source}))
    assert right.code == 0, right.output
    ignored = {name: set(right.monitor.registered()[name]["ignoreChanges"]) for name in ("election", "web")}
    assert ignored == {"election": {"data.leader"}, "web": {"spec.replicas", f"{CONTAINERS}[0].image"}}
    wrong = launch(write_program(tmp_path, {"index.ts": source.replace("spec.replicas", "spec.replica")}))
    assert (wrong.code, wrong.monitor.requests()) == (32, [])
    assert error in wrong.output
