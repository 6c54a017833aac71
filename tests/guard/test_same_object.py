"""`same-object`: no deletion removes an object that the program still declares."""

import json
import re
import shlex

import pytest

from .conftest import GRANT, QUEUE


def grants(**policies):
    return "\n".join(
        f'grant("{name}", {{"role": "app", "policyArn": "{it}"}});' for name, it in policies.items()
    )


def refusal(project, program=None, *flags):
    """Plain `pulumi up` fails, twice, and deletes nothing. Returns the message."""
    for _ in range(2):
        outcome = project.deploy(program, *flags, check=False)
        assert outcome.code != 0 and project.deleted == [], outcome.output
        flags = ()
    return next(line for line in outcome.output.splitlines() if "[same-object]" in line)


def follow(project, message):
    """Takes the entry out of the state, as the message says."""
    if command := re.search(r"`pulumi (state delete .*?)`", message):
        return project.stack.cli(*shlex.split(command[1]), "--yes", "--stack", "dev")
    urn, state = re.search(r"the entry of (\S+)", message)[1], project.stack.export()
    is_meant = lambda it: it["urn"] == urn and bool(it.get("delete")) == ('"delete": true' in message)  # noqa: E731
    resources = state["deployment"]["resources"] = [
        it for it in state["deployment"]["resources"] if not is_meant(it)
    ]
    for it in resources if "wherever" in message else ():
        it["dependencies"] = [other for other in it.get("dependencies", []) if other != urn]
    (project.stack.project / "state.json").write_text(json.dumps(state))
    return project.stack.cli("stack", "import", "--stack", "dev", "--file", "state.json")


def assert_clean(project, *live):
    project.deploy()
    assert {op for op, _ in project.deploy().steps} <= {"same", "read"}
    assert set(live) <= set(project.cloud.live)


def test_a_rename_is_stopped_before_the_create_and_the_offered_alias_mends_it(either):
    either.deploy(grants(old="read"))
    for name, parent in [("new", ""), ("moved", '"parent": group("app"), ')]:
        program = f'grant("{name}", {{"role": "app", "policyArn": "read"}}, {{{parent}%s}})'
        alias = re.search(r"give it aliases(?:=|: )(.*), or run", refusal(either, program % ""))[1]
        assert len(either.cloud.calls) == 1
        either.write(program % f'"aliases": {alias}')
        either.deploy()
    assert_clean(either, "app/read")


@pytest.mark.parametrize("deletes_first", [False, True])
def test_a_shifted_index_is_stopped_and_keys_mend_it(project, deletes_first):
    project.cloud.rules["*"]["deleteBeforeReplace"] = deletes_first
    project.deploy(grants(g0="read", g1="write"))
    assert "name each item by a key" in refusal(project, grants(g0="write"))
    late = 'grant("g1", {role: "app", policyArn: new Promise((done) => setTimeout(done, 200, "read"))})'
    assert "name each item by a key" in refusal(project, grants(g0="inserted") + late)
    assert len(project.cloud.calls) == 2
    project.write('grant("write", {role: "app", policyArn: "write"}, {aliases: [{name: "g1"}]})')
    assert_clean(project, "app/write")
    assert project.deleted == ["app/read"]


def test_resources_of_one_type_that_depend_on_each_other_can_all_move_on(current):
    program = 'queue("b", { name: queue("a", { name: "a%s" }).id.apply((id) => `b${id}`) })'
    current.deploy(program % 1)
    current.deploy(program % 2)
    assert set(current.cloud.live) == {"/a2", "/b/a2"}


@pytest.mark.parametrize("cause", ["option", "flag"])
def test_a_replacement_that_comes_back_is_stopped_before_the_deletion(project, cause):
    program = 'queue("jobs", {name: "jobs", size: %s}, {replaceOnChanges: ["size"]})'
    project.deploy(program % 1)
    flags = ["--replace", f"urn:pulumi:dev::project::{QUEUE}::jobs"] * (cause == "flag")
    message = refusal(project, program % (1 if flags else 2), *flags)
    assert "deleteBeforeReplace" in message
    follow(project, message)
    assert_clean(project, "/jobs")


@pytest.mark.parametrize("has_dependent", [False, True])
def test_removing_one_of_two_declarations_is_stopped(project, has_dependent):
    user = '\nthing("user", {}, {dependsOn: [%s]})'
    both = project.deploy(grants(a="read") + "const b = " + grants(b="read") + user % ("b" * has_dependent))
    assert any("[shared-object]" in it for it in both.warnings)
    assert "stands for too" in refusal(project, grants(a="read", b="write") + user % "")
    message = refusal(project, grants(a="read") + user % "")
    assert "`a`" in message and "`b`" in message and "too late for an alias" in message
    refusal(project, 'grant("a", {role: "app", policyArn: "read"}, {aliases: [{name: "b"}]})' + user % "")
    follow(project, message)
    project.write(grants(a="read") + user % "")
    assert_clean(project, "app/read")


def test_harmless_changes_raise_no_alarm(project):
    program = """
        const west = new pulumi.ProviderResource("aws", "west", { region: "west" });
        queue("east%(n)s", { name: "jobs%(n)s", region: "east" });
        queue("pinned", { name: "jobs1", region: "north" });
        grant("upgraded", { role: "app", policyArn: "read" }, { version: "%(n)s.0.0" });
        grant("kept%(n)s", { role: "app", policyArn: "retained" }, { retainOnDelete: true });
        grant("ignored", { role: "app", policyArn: %(n)s > 1 ? "read" : "own" },
            { ignoreChanges: ["policyArn"] });
        const app = group("app%(n)s", { aliases: [{ name: "app1" }] });
        grant("app%(n)s-child", { role: "app", policyArn: "child" }, { parent: app });
        const renamed = ({ props, opts }) => ({ props, opts: { ...opts, aliases: [{ name: "late1" }] } });
        grant("late%(n)s", { role: "app", policyArn: "late" }, { transforms: [renamed] });
        thing("password%(n)s", { length: 8 });
        if (%(n)s > 1) queue("west", { name: "jobs1", region: "west" }, { provider: west });"""
    project.deploy(program % {"n": 1})
    assert project.ferrule("preview", program % {"n": 2}).code == 0
    assert project.deploy().warnings == []
    assert sorted(project.deleted) == ["east/jobs1", "password1-1"]


def test_a_targeted_update_raises_no_alarm(project):
    project.deploy(grants(a="read", b="write"))
    targeted = project.deploy(grants(a="read", c="list"), "--target", f"urn:pulumi:dev::project::{GRANT}::a")
    assert targeted.warnings == []


def test_only_a_program_with_such_a_type_reads_the_state(current):
    (cli := current.stack.folder / "bin" / "pulumi").unlink()
    cli.write_text("#!/bin/sh\nexit 1\n")
    cli.chmod(0o755)
    assert current.deploy('thing("a", {}, {aliases: [{name: "b"}]})').warnings == []
    (warning,) = current.deploy(grants(a="read")).warnings
    assert "[state-unavailable]" in warning


def test_an_export_that_meets_a_checkpoint_being_saved_is_tried_again(current):
    current.deploy(grants(a="read"))
    real = (cli := current.stack.folder / "bin" / "pulumi").resolve()
    cli.unlink()
    cli.write_text(f"""#!/bin/sh
        [ -e "$0.failed" ] && exec "{real}" "$@"
        touch "$0.failed"; echo 'error: the metadata is empty' >&2; exit 1""")
    cli.chmod(0o755)
    renamed = current.deploy(grants(b="read"), check=False)
    assert cli.with_suffix(".failed").exists()
    assert (renamed.code != 0, "[same-object]" in renamed.output, current.deleted) == (True, True, [])


@pytest.mark.parametrize("line", ["preview", "up --yes", "plan . --state state.json --rules rules.json"])
def test_the_gate_closes_without_a_flag_and_no_approval_opens_it(current, line):
    program = (
        grants(a="read", b="write", c="write")
        + 'queue("q", {name: "q", size: %s}, {replaceOnChanges: ["size"]})'
    )
    current.deploy(program % 1)
    (current.stack.project / "state.json").write_text(current.stack.cli("stack", "export", "--stack", "dev"))
    (current.stack.project / "rules.json").write_text('{"*": {"forceNew": ["policyArn"]}}')
    edited = grants(renamed="read", b="write") + (program % 2).split(";")[-1]
    result = current.ferrule(f"{line} --json --allow *", edited)
    stopped = {it["name"]: it["outcome"] for it in result.json["gate"]["stopped"]}
    assert (result.code, stopped) == (3, dict.fromkeys(["renamed", "c", "q"], "same-object"))
    assert len(current.cloud.calls) == 4


def test_a_transform_raises_no_alarm_for_nested_namesakes_or_remote_children(project):
    program = """pulumi.runtime.registerResourceTransform(() => undefined);
        const other = new pulumi.ComponentResource("my:index:Other", "b");
        grant("nested", { role: "r", policyArn: "0" }, { parent: other });
        [group("a"), other].forEach((parent, i) => grant("g", { role: "r", policyArn: `p${i}` }, { parent }));
        far("far", { key: 1 });"""
    for _ in range(2):
        assert "ferrule:" not in project.deploy(program).output
    assert project.deleted == []
