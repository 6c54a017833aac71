import json

import pytest

from .programs import THING, python

FILES = {
    "a.py": python('thing("a", {})'),
    "notes.txt": "",
    "cut.json": '{"version": 3,\n "deployment": {',
    "typo.json": '{"a:b:C":\n  {"forcenew": []}}',
    "go/Pulumi.yaml": "name: a\nruntime: go\n",
    "torn/Pulumi.yaml": "name: a\nruntime: [python\n",
}


@pytest.mark.parametrize(
    ("line", "words"),
    [
        ("", ["Usage"]),
        ("plan", ["<PROGRAM>"]),
        ("plan missing.py", ["missing.py"]),
        ("inspect notes.txt", ["notes.txt", "expected a .py"]),
        ("plan go", ["the runtime is `go`"]),
        ("plan torn", ["Pulumi.yaml", "line"]),
        ("plan a.py --before a.py --state cut.json", ["cannot be used with"]),
        ("plan a.py --deny explode", ["expected replace, delete"]),
        ("plan a.py --config size", ["KEY=VALUE"]),
        ("plan a.py --state missing.json", ["missing.json"]),
        ("plan a.py --state cut.json", ["cut.json", "line 2 column"]),
        ("plan a.py --rules typo.json", ["typo.json", "`forcenew`", "line 2 column"]),
        ("inspect a.py --mocks typo.json", ["typo.json", "`invokes`", "line 1 column"]),
    ],
)
def test_wrong_usage_exits_2_and_names_the_cause(ferrule, line, words):
    result = ferrule(line, FILES)
    assert (result.code, result.stdout) == (2, "")
    assert [word for word in words if word not in result.stderr] == []


def test_both_packages_have_the_command(ferrule, language):
    result = ferrule("--help", package=language)
    assert (result.code, "inspect" in result.stdout, "plan" in result.stdout) == (0, True, True)
    assert ferrule("explode", package=language).code == 2


@pytest.mark.parametrize("encoding", ["utf-8-sig", "utf-16"])
def test_a_state_as_powershell_saves_it(ferrule, tmp_path, encoding):
    resource = {"urn": f"urn:pulumi:prod::café::{THING}::a", "custom": True, "id": "1"}
    text = json.dumps({"version": 3, "deployment": {"resources": [resource]}}, indent=4, ensure_ascii=False)
    (tmp_path / "state.json").write_text(text, encoding=encoding, newline="\r\n")
    assert ferrule("plan a.py --state state.json --json", FILES).steps == ["same a"]
