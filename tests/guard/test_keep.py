"""`ferrule:keep` under plain `pulumi up`."""

import pytest

from .conftest import DB

KEPT = 'db("db", {"key": 1})'


def test_no_edit_destroys_a_kept_resource_and_the_refusal_says_how_to_approve(either):
    either.configure(keep=["@stateful"])
    either.deploy(KEPT)
    either.cloud.live["other"] = {"key": 1}
    for program, advice in [
        ('db("db", {"key": 2}, {"protect": false, "deleteBeforeReplace": true})', "--allow-replace db"),
        ('db("renamed", {"key": 1})', "--allow-delete db"),
        ('db("db", {}, {"id": "other"})', "--allow-delete db"),
        ('db("db", {"key": 1}, {"import": "other"})', "--allow-delete db"),
    ]:
        outcome = either.deploy(program, check=False)
        assert outcome.code != 0 and either.explains(outcome, advice), outcome.output
    assert either.stack.run("destroy", "--yes", "--skip-preview", check=False).code != 0
    assert either.deleted == []


def test_a_preview_explains_a_refused_replacement_and_a_cascade(project):
    program = 'db("db", {"key": %s, "name": thing("net", {"key": %s}, {"deleteBeforeReplace": true}).id})'
    project.configure(keep=["@stateful"])
    project.deploy(program % (1, 1))
    for edit in [(2, 1), (1, 2)]:
        project.write(program % edit)
        preview = project.stack.preview(check=False)
        assert preview.code != 0 and project.explains(preview, "--allow-replace db"), preview.output
    assert project.deploy(check=False).code != 0
    assert project.deleted == []


def test_a_refusal_among_several_kept_resources_names_none_that_it_is_not_about(current):
    program = "[1, 2, %s].forEach((key, at) => db(`db${at}`, { key }))"
    current.configure(keep=["@stateful"])
    current.deploy(program % 3)
    outcome = current.deploy(program % 4, check=False)
    assert outcome.code != 0 and current.explains(outcome, "--allow-replace NAME"), outcome.output
    assert "--allow-replace db" not in outcome.output


def test_what_each_selector_protects(project):
    project.configure(keep=["@stateful", "app", "cache-*", "gcp:*"])
    project.deploy("""
        thing("policy", {}, { parent: db("db", {}) });
        thing("guarded", {}, { parent: db("own", {}, { protect: true }) });
        const app = group("app");
        thing("deep", {}, { parent: thing("inner", {}, { parent: app, protect: false }) });
        new pulumi.ProviderResource("lab", "explicit", {}, { parent: app });
        thing("cache-1", {});
        thing("free", {});""")
    assert project.protected == {"db", "own", "guarded", "app", "inner", "deep", "cache-1"}
    resources = project.stack.export()["deployment"]["resources"]
    assert not any(it.get("protect") for it in resources if it["type"].startswith("pulumi:"))


def test_a_transform_cannot_take_the_protection_off(project):
    project.configure(keep=["@stateful"])
    project.deploy("""
        const bare = ({ props, opts }) => ({ props, opts: { ...opts, protect: false } });
        pulumi.runtime.registerResourceTransform(bare);
        const app = group("app", { transforms: [bare, bare] });
        thing("child", {}, { parent: db("db", {}, { parent: app, transforms: [bare] }) });
        far("far", { key: 1 });""")
    assert project.protected == {"db", "far-db"}


def test_the_children_of_a_remote_component_are_kept(project):
    project.configure(keep=["@stateful"])
    project.deploy('far("far", {"key": 1})')
    project.cloud.live["other"] = {"key": 1}
    for inputs in ['{"key": 2}', "{}", '{"reads": "other"}']:
        outcome = project.deploy(f'far("far", {inputs})', check=False)
        assert outcome.code != 0 and "`far-db`" in outcome.output, outcome.output
    project.deploy(check=False)
    assert project.deleted == []


def test_a_selector_follows_an_alias_and_fails_closed_once_that_is_dropped(project):
    project.configure(keep=["db"])
    project.deploy(KEPT)
    for _ in range(2):
        project.deploy('db("main", {"key": 1}, {"aliases": [{"name": "db"}]})')
    assert project.protected == {"main"}
    assert project.deploy('db("main", {"key": 2}, {"deleteBeforeReplace": true})', check=False).code != 0
    outcome = project.deploy('db("main", {"key": 1})', check=False)
    assert outcome.code != 0 and "`db` in ferrule:keep selects nothing" in outcome.output
    assert (project.deleted, project.protected) == ([], {"main"})


def test_the_setting_needs_the_state_and_ferrule(either):
    either.configure(keep=["@stateful"])
    either.write(KEPT)
    off = either.stack.up(sdk="ferrule", env={"FERRULE": "off"}, check=False)
    assert off.code != 0 and "ferrule:keep needs Ferrule" in off.output
    (cli := either.stack.folder / "bin" / "pulumi").unlink()
    cli.write_text("#!/bin/sh\necho 'error: no access' >&2; exit 1\n")
    cli.chmod(0o755)
    blind = either.deploy(check=False)
    assert blind.code != 0 and "no access [state-unavailable]" in blind.output
    assert either.cloud.calls == []


def test_rules_protect_and_retain(either):
    either.write(
        python="""ferrule.lifecycle("aws:rds*", protect=True, retain_on_delete=True)
app = group("app", {"protect": False, "descendants": [{"type": "lab:*", "protect": True}]})
db("db", {}); db("own", {}, {"protect": False}); thing("inner", {}, {"parent": app}); thing("free", {})""",
        node="""ferrule.lifecycle({ type: "aws:rds*", protect: true, retainOnDelete: true });
            const app = group("app", { protect: false, descendants: [{ type: "lab:*", protect: true }] });
            db("db", {}); db("own", {}, { protect: false }); thing("inner", {}, { parent: app });
            thing("free", {});""",
    )
    either.deploy()
    assert either.protected == {"db", "inner"}
    assert {name for name, it in either.stack.resources().items() if it.get("retainOnDelete")} == {
        "db",
        "own",
    }


@pytest.mark.parametrize("verb", ["preview", "plan"])
def test_the_gate_keeps_what_the_setting_selects_and_what_the_state_protects(current, verb):
    current.configure(keep=["@stateful", "gcp:*"])
    both = 'db("db", {"key": %s}); thing("guarded", {"key": 1}, {"protect": %s})'
    current.deploy(both % (1, "true"))
    (current.stack.project / "state.json").write_text(current.stack.cli("stack", "export", "--stack", "dev"))
    (current.stack.project / "rules.json").write_text('{"*": {"forceNew": ["key"]}}')
    line = {"preview": "preview --json", "plan": "plan . --json --state state.json --rules rules.json"}[verb]

    def stopped(flags, program):
        result = current.ferrule(f"{line} {flags}", program)
        findings = [(it["name"], it["rule"], it["outcome"]) for it in result.json["gate"]["stopped"]]
        assert result.code == (3 if findings else 0), result
        return findings

    replaced = [("db", "ferrule:keep @stateful", "replace")]
    assert stopped("", both % (2, "true")) == replaced
    assert stopped("--allow-delete db", both % (2, "true")) == replaced
    assert stopped(f"--allow-replace {DB}", both % (2, "true")) == []
    assert stopped("--allow-replace guarded", both % (1, "false")) == [("guarded", "protect", "unprotect")]
    shown = current.ferrule(f"{line} --allow guarded")
    assert shown.code == 0 and [it.get("loses") for it in shown.json["steps"] if it["name"] == "guarded"] == [
        ["protect"]
    ]
