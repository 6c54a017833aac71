"""`ferrule up`."""

import os
import pty
import signal
import threading

import pytest
from support.launch import finish

from .conftest import DB

UP = "up --yes --json"


def done(result):
    return [f"{it['op']} {it['name']}" for it in result.json["deployment"]["done"]]


def test_it_deploys_and_then_deploys_an_empty_preview_too(either):
    first = either.ferrule(
        "up --yes",
        'db("db", {"key": 1, "password": pulumi.Output.secret("hunter2")})'.replace(
            "Output.", "Output." * (either.language == "python")
        ),
    )
    assert first.code == 0 and "Deployed: 1 created" in first.stdout and "Updating (dev)" in first.stdout, (
        first
    )
    assert "hunter2" not in first.stdout + first.stderr
    second = either.ferrule(UP)
    assert (second.code, second.json["deployment"]["rounds"], done(second)) == (0, 1, [])


def test_a_closed_gate_changes_nothing(project):
    project.configure(keep=["@stateful"])
    project.deploy('db("db", {"key": 1})')
    state, calls = project.stack.export(), len(project.cloud.calls)
    result = project.ferrule("up --yes", 'thing("new", {}); db("db", {"key": 2})')
    assert result.code == 3 and "ferrule up --allow-replace db" in result.stdout, result
    assert (project.stack.export(), len(project.cloud.calls)) == (state, calls)


@pytest.mark.parametrize(
    "program",
    [
        'db("db", {"key": preview ? 1 : 2, name: net(1)}, {deleteBeforeReplace: true})',
        'const id = net(1); if (preview) db("db", {"key": 1, name: id})',
        'db("db", {"key": 1, name: net(preview ? 1 : 2)})',
        'db("db", {"key": 1, name: net(1)}, preview ? {} : {id: "other"})',
        'db("db", {"key": 1, name: net(1)}, preview ? {} : {import: "other"})',
    ],
    ids=["replaced", "dropped", "cascade", "read", "import"],
)
def test_a_kept_resource_survives_a_deployment_that_differs_from_its_preview(project, program):
    net = 'const net = (key) => thing("net", { key }, { deleteBeforeReplace: true }).id;\n'
    project.deploy(net + 'db("db", {"key": 1, name: net(1)})')
    project.cloud.live["other"] = {}
    result = project.ferrule(f"{UP} --keep db", net + program)
    assert (result.code, result.json["deployment"]["rounds"], project.deleted) == (3, 1, []), result
    assert "`db`" in result.stderr or '"db"' in result.stderr
    assert not project.stack.resources()["db"].get("delete")


def test_a_kept_child_of_a_remote_component_survives_an_import_that_no_preview_shows(current):
    current.deploy('far("app", { key: 1 })')
    current.cloud.live["other"] = {"key": 1}
    result = current.ferrule(f"{UP} --keep app-db", 'far("app", preview ? { key: 1 } : { imports: "other" })')
    assert (result.code, done(result)) == (3, []), result
    assert not current.stack.resources()["app-db"].get("delete")


@pytest.mark.parametrize("option", ["id", "import"])
def test_without_ferrule_a_hidden_read_or_import_ends_before_the_deletion(current, option):
    current.stack.sdk, current.cloud.live["other"] = "official", {"key": 1}
    program = f"""const pulumi = require("@pulumi/pulumi");
        const isHidden = process.env.HIDE && !pulumi.runtime.isDryRun();
        new pulumi.CustomResource("{DB}", "db", {{ key: 1 }}, isHidden ? {{ {option}: "other" }} : {{}});"""
    current.stack.write({"index.js": program})
    current.deploy()
    current.stack.env["HIDE"] = "1"
    result = current.ferrule(f"{UP} --keep db")
    assert (result.code, result.json["deployment"]["rounds"], current.deleted) == (3, 1, []), result
    assert "The old one still exists" in result.stderr


def test_timestamps_secrets_and_applies_need_only_more_rounds(project):
    program = """
        const now = `${Date.now()}`;
        const source = thing("source", { stamp: now, login: pulumi.secret(now) });
        source.id.apply((id) => thing("inner", { key: id }).id.apply((id) =>
            thing("innermost", { key: id })));
        db("db", { tags: { now }, size: preview ? 1 : 2, ...(preview ? {} : { late: 1 }) });
        exports.now = now;
        exports.hidden = pulumi.secret(now);"""
    for _ in range(2):
        result = project.ferrule(
            f"{UP} --keep * --allow-delete inner --allow-delete innermost" if project.cloud.calls else UP,
            program,
        )
        assert result.code == 0, result
    assert set(project.stack.resources()) == {"source", "inner", "innermost", "db"}
    assert project.deleted == []


def test_a_resource_in_an_apply_on_a_changing_output_is_not_deleted(current):
    program = """
        const source = thing("source", { stamp: `${Date.now()}`, out: undefined });
        pulumi.all([source.stamp, source.out]).apply(([stamp]) => thing("inner", { stamp }));"""
    current.deploy(program)
    result = current.ferrule(UP)
    assert (result.code, done(result)) == (0, ["update source", "update inner"]), result


def test_an_approval_is_for_one_operation_and_the_successor_stays_protected(current):
    current.configure(keep=["@stateful"])
    both = 'db("db", {"key": %s}); db("other", {"key": %s})'
    current.deploy(both % (1, 1))
    assert current.ferrule(f"{UP} --allow-replace db", 'db("other", {"key": 1})').code == 3
    sneaky = current.ferrule(f"{UP} --allow-replace db", both % (1, "preview ? 1 : 2"))
    assert (sneaky.code, current.deleted) == (3, [])
    current.cloud.failures["Delete", "db"] = 1
    halfway = current.ferrule("up --yes --allow-replace db", both % (2, 1))
    assert halfway.code == 1 and current.protected == {"db", "other"}
    for line in [
        "done: create-replacement `db`",
        "failed, or done in part: delete-replaced `db`",
        "The old copy of `db`",
    ]:
        assert line in halfway.stdout, halfway.stdout
    assert current.deploy(check=False).code != 0 and current.ferrule(UP).code == 3
    assert done(current.ferrule(f"{UP} --allow-replace db")) == ["delete-replaced db"]
    assert done(current.ferrule(f"{UP} --allow-delete other", 'db("db", {"key": 2})')) == ["delete other"]
    assert (current.deleted, current.protected) == (["db-1", "other-1"], {"db"})


def test_an_approved_replacement_happens_once_in_several_rounds(current):
    program = (
        'db("db", { key: `${Date.now()}` }, { deleteBeforeReplace: true }).id.apply((id) => thing(id, {}))'
    )
    current.deploy(program)
    result = current.ferrule(f"{UP} --keep db --allow-replace db")
    assert result.code == 0 and result.json["deployment"]["rounds"] == 2, result
    assert done(result).count("create-replacement db") == 1


def test_an_uncertain_step_is_left_to_the_engine(current):
    program = 'db("db", { size: thing("source", { size: %s, out: undefined }).out.apply((it) => it ?? 1) })'
    current.deploy(program % 1)
    assert current.ferrule("preview --keep db", program % 2).code == 3
    assert done(current.ferrule(f"{UP} --keep db")) == ["update source"]


@pytest.mark.parametrize("first", ["false", "true"])
def test_a_replacement_that_rests_on_an_unknown_is_left_to_the_engine(current, first):
    program = """const net = thing("net", { key: %s, size: %s, out: undefined });
        const key = pulumi.all([net.size, net.out]).apply(([size]) => size > 2);
        const main = db("db", { key }, { deleteBeforeReplace: %s });
        db("replica", { key: main.id });
        thing("client", { key: main.id });"""
    current.configure(keep=["@stateful"])
    current.deploy(program % (1, 1, first))
    harmless = current.ferrule(UP, program % (1, 2, first))
    assert (harmless.code, done(harmless)) == (0, ["update net"]), harmless
    new_source = current.ferrule(UP, program % (2, 2, first))
    assert (new_source.code, done(new_source)) == (3, []), new_source
    changed = current.ferrule(UP, program % (1, 3, first))
    assert (changed.code, done(changed), current.deleted) == (3, ["update net"], []), changed
    assert current.protected == {"db", "replica"}


@pytest.mark.e2e
def test_a_cli_without_the_flag_cannot_approve_a_protected_resource(old):
    old.deploy('db("db", {"key": 1}, {"protect": true})')
    result = old.ferrule("up --yes --allow-replace db", 'db("db", {"key": 2}, {"protect": true})')
    assert (result.code, old.deleted) == (3, []) and "needs --ignore-protect" in result.stdout, result


def test_it_asks_only_at_a_terminal_and_again_for_what_was_not_shown(current):
    current.deploy('thing("old", {"key": 1})')
    current.write('thing("old", { key: thing("new", { key: 2 }).id.apply((id) => (id.length > 0 ? 2 : 1)) })')
    assert current.ferrule("up").code == 2
    current.cloud.Diff = lambda request, diff=current.cloud.Diff: (
        {"changes": "DIFF_SOME"} if "04da6b54" in str(request.news) else diff(request)
    )
    terminal, device = pty.openpty()
    os.write(terminal, b"Yes\nno\n")
    process = current.stack.ferrule("up", stdin=device, stderr=device)
    stdout, _ = finish(process, timeout=120)
    assert os.read(terminal, 1 << 16).count(b"Deploy this?") == 2
    assert (process.returncode, current.deleted) == (1, [])
    assert "done: create `new`" in stdout and "not done: create-replacement `old`" in stdout


def test_an_interrupt_is_passed_on_and_leaves_no_file(current, tmp_path):
    current.write('thing("second", { key: thing("first", { login: pulumi.secret("hunter2") }).id })')
    started, go_on, create = threading.Event(), threading.Event(), current.cloud.Create
    current.cloud.Create = lambda request: (started.set(), go_on.wait(60), create(request))[2]
    current.cloud.Cancel = lambda request: go_on.set() if started.is_set() else None
    (scratch := tmp_path / "scratch").mkdir()
    process = current.stack.ferrule("up", "--yes", env={"TMPDIR": str(scratch)})
    assert started.wait(60)
    process.send_signal(signal.SIGINT)
    stdout, _ = finish(process, timeout=120)
    assert process.returncode == 1 and "not done: create `second`" in stdout, stdout
    assert [it for it in scratch.rglob("*") if it.is_file() and b"hunter2" in it.read_bytes()] == []


def test_what_would_go_unguarded_is_refused_with_its_cause(current):
    current.deploy('group("app")')
    flagged = current.ferrule("up --yes -- --ignore-protect")
    assert flagged.code == 2 and "--allow-replace" in flagged.stderr
    migrating = """group("app", { stateMigrations: [({ oldState }) =>
        ({ newState: oldState.map((it) => ({ ...it, outputs: { moved: true } })) })] }); thing("new", {})"""
    migrated = current.ferrule("up --yes", migrating)
    assert migrated.code == 1 and "Deploy the migration by itself" in migrated.stdout, migrated
    (cli := current.stack.folder / "bin" / "pulumi").unlink()
    cli.write_text(f"""#!/bin/sh
{current.stack.engine.cli} "$@" || exit
while [ $# -gt 0 ]; do [ "$1" = --save-plan ] && echo '{{"version": 2}}' > "$2"; shift; done; true
""")
    cli.chmod(0o755)
    unknown = current.ferrule("up --yes", 'thing("new", {})')
    assert unknown.code != 0 and "update plan of a form that Ferrule doesn't know" in unknown.stderr
    assert current.cloud.calls == []
