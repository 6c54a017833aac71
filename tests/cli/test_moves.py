"""The moves file and the hints about aliases, offline."""

import re

import pytest
from ferrule.testing import Stack
from support import write_program

from .moves import FILE, SITE, moves_file, program


def project(folder, language, resources, files=None):
    manifest = {"Pulumi.yaml": f"name: shop\nruntime: {'python' if language == 'python' else 'nodejs'}\n"}
    return {
        f"{folder}/{name}": text
        for name, text in (manifest | program(language, resources) | (files or {})).items()
    }


def test_a_plan_follows_the_moves(ferrule, language):
    file = {FILE: "\ufeff" + moves_file(("old", "new"))[FILE].replace("\n", "\r\n")}
    files = project("v1", language, [{"name": "old"}]) | project("v2", language, [{"name": "new"}], file)
    result = ferrule("plan v2 --before v1 --keep old --json", files)
    assert (result.code, result.steps) == (0, ["same new"])


def test_a_test_stack_follows_the_moves_of_its_project(tmp_path):
    write_program(tmp_path, project("shop", "python", [{"name": "old"}]))
    stack = Stack.from_project(tmp_path / "shop")
    stack.up()
    write_program(tmp_path, project("shop", "python", [{"name": "new"}], moves_file(("old", "new"))))
    stack.plan().assert_no_changes()


@pytest.mark.parametrize("line", ["plan shop", "refactor shop"])
def test_a_damaged_file_is_an_error_with_its_line(ferrule, language, line):
    file = {FILE: moves_file(("a", "b"), ("c", "d"))[FILE].replace('"name": "c"', '"nme": "c"')}
    result = ferrule(line, project("shop", language, [{"name": "b"}], file))
    assert result.code == {"plan shop": 1, "refactor shop": 2}[line]
    output = result.stdout + result.stderr
    assert re.search(rf"{FILE}: unknown field `nme`.* at line 3 .*\[invalid-file\]", output), output
    assert "+ create" not in output


def test_the_code_in_the_hints_keeps_every_resource_in_another_stack(ferrule, language):
    def version(site, name, inside, outside, team):
        return [
            {"name": site, "type": SITE},
            {"name": f"{site}-page", "parent": site, "inputs": {"key": 1}},
            {"name": name, "inputs": {"key": 2, "tags": {"team": team}}},
            {"name": "in", "parent": inside, "inputs": {"key": 3}},
            {"name": "out", "parent": outside, "inputs": {"key": 4}},
            {"name": f"{name}-child", "parent": site, "inputs": {"key": 5}},
        ]

    after = version("shop", "new", "shop", None, "blue")
    files = project("v1", language, version("web", 'o"l\\d', None, "web", "red"))
    steps = ferrule("plan v2 --before v1 --stack dev --json", files | project("v2", language, after)).json[
        "steps"
    ]
    hints = [
        (step["op"], step["name"], it) for step in steps for it in step["reasons"] if it.startswith("hint")
    ]
    assert sorted(hint[:2] for hint in hints) == [
        ("create", it) for it in ["in", "new", "new-child", "out", "shop"]
    ]

    code = {name: hint.split("`ferrule refactor --write`, or give it ")[1] for _, name, hint in hints}
    mended = [it | {"code": code[it["name"]]} if it["name"] in code else it for it in after]
    result = ferrule("plan v2 --before v1 --stack prod --json", project("v2", language, mended))
    assert [step for step in result.steps if not step.startswith("same")] == ["update new"]


def test_a_move_and_an_alias_must_agree(ferrule):
    aliased = [{"name": "c", "code": "aliases=[pulumi.Alias(name='b')]"}]
    files = project("v1", "python", [{"name": "a"}, {"name": "b"}])
    result = ferrule("plan v2 --before v1", files | project("v2", "python", aliased, moves_file(("a", "c"))))
    assert result.code == 1
    assert "it was `a`, but its alias says that it was `b`" in result.stdout
