"""`--keep` on the offline plan, with real programs."""

import json
import subprocess

import pytest
from support import Stack

from .programs import SUFFIX, THING, python, source

RULES = {"rules.json": json.dumps({THING: {"forceNew": ["key"]}})}
GATE = "--rules rules.json --keep db"


def change(ferrule, language, before, after, flags=GATE, files=None, **options):
    """Plans one program against another. They are written so that both languages read them alike."""
    old, new = (f"{name}.{SUFFIX[language]}" for name in ("old", "new"))
    prelude = {"python": "", "node": "globalThis.None = undefined;\n"}[language]
    # The last line keeps the files from being copies, which would leave no doubts.
    programs = {old: source(language, prelude + before), new: source(language, f"{prelude}{after}\n")}
    line = f"plan {new} --before {old} {flags}"
    return ferrule(line, RULES | programs | (files or {}), package=language, **options)


def test_statuses_and_what_is_printed(ferrule):
    def run(flags):
        before = 'thing("db", {"key": 1}); thing("web", {"size": 1})'
        return change(ferrule, "python", before, before.replace("1", "2"), flags)

    closed = run(GATE)
    assert (closed.code, closed.stderr) == (3, "denied: the plan would replace `db` [gate-closed]\n")
    assert "stopped: --keep db: the change would replace `db`" in closed.stdout
    allowed = run(f"{GATE} --keep web --deny replace --allow db")
    assert (allowed.code, "allowed: --keep db" in allowed.stdout) == (0, True)
    assert allowed.stdout.endswith("Gate: passed, 2 allowed, 1 kept.\n")
    typo = run("--keep bd --allow bd")
    assert (typo.code, typo.stdout, "did you mean `db`?" in typo.stderr) == (2, "", True)
    doubted = run("--deny uncertain --json")
    assert (doubted.code, [it["name"] for it in doubted.json["gate"]["stopped"]]) == (3, ["db", "web"])
    assert run(f"{GATE} --markdown").stdout.startswith("**Plan: 0 to create, 1 to update, 1 to replace")


SOURCE = 'p = thing("p", {"size": 1, "arn": None, "value": None});\n'
CALLBACK = {"python": "lambda it: ", "node": "(it) => "}


@pytest.mark.parametrize(
    ("before", "after", "code"),
    [
        ('{"key": [{"of": p.arn}, p.value]}', '{"key": [{"of": p.arn}, p.value]}', 0),
        ('{"key": [p.arn, p.value]}', '{"key": [p.value, p.arn]}', 3),
        ('{"key": p.arn.apply(CALLBACK it)}', '{"key": p.arn.apply(CALLBACK it)}', 3),
        ('{"note": p.arn.apply(CALLBACK it)}', '{"note": p.arn}', 0),
    ],
)
def test_an_unknown_is_no_doubt_only_if_it_is_passed_on_as_before(ferrule, language, before, after, code):
    programs = (
        f'{SOURCE}thing("db", {it})'.replace("CALLBACK", CALLBACK[language]) for it in (before, after)
    )
    assert change(ferrule, language, *programs).code == code


def test_a_chain_of_outputs_has_no_doubt_until_its_source_is_updated(ferrule, language):
    program = SOURCE + 'q = thing("q", {"policy": p.arn, "arn": None});\nthing("db", {"key": q.arn})'
    result = change(ferrule, language, program, program, "--json")
    assert [it["reasons"] for it in result.json["steps"]] == [[], [], []]
    assert change(ferrule, language, program, program.replace('"size": 1', '"size": 2')).code == 3


@pytest.mark.parametrize(("size", "code"), [(1, 0), (2, 3)])
def test_a_resource_in_a_callback_shares_the_doubts_of_its_value(ferrule, language, size, code):
    program = SOURCE + f'p.id.apply({CALLBACK[language]}thing("db", {{"key": it}}).urn)'
    assert change(ferrule, language, program, program.replace("1", str(size)), "--keep db").code == code


@pytest.mark.parametrize(
    ("read", "code"), [('{"note": SECRET}', 0), ('{"key": SECRET}', 3), ('{"note": config.require("pw")}', 3)]
)
def test_a_stand_in_is_a_doubt_wherever_it_may_lead(ferrule, language, read, code):
    config, secret = {
        "python": ("pulumi.Config()", 'config.require_secret("pw").apply(lambda it: it + "x")'),
        "node": ("new pulumi.Config()", 'config.requireSecret("pw").apply((it) => it + "x")'),
    }[language]
    program = f'config = {config};\nthing("db", {read.replace("SECRET", secret)})'
    files = {"Pulumi.dev.yaml": "config: {pw: {secure: 'v1:x'}}"}
    assert change(ferrule, language, program, program, files=files).code == code


TEXTS = {
    "python": [
        'pulumi.Output.json_dumps({"Action": ["get"], "Resource": pulumi.Output.concat(p.arn, "/*")})',
        'pulumi.Output.format("{0}/get", p.arn)',
        'pulumi.Output.concat(p.arn, "/get")',
    ],
    "node": [
        'pulumi.jsonStringify({"Action": ["get"], "Resource": pulumi.concat(p.arn, "/*")})',
        "pulumi.interpolate`${p.arn}/get`",
        'pulumi.concat(p.arn, "/get")',
    ],
}


@pytest.mark.parametrize(
    ("edit", "outcomes"),
    [(("", ""), []), (("get", "*"), ["update"] * 3), (("p.arn", "p.value"), ["uncertain"] * 3)],
)
def test_the_known_parts_of_an_unknown_text_are_compared(ferrule, language, edit, outcomes):
    lines = (f'thing("t{at}", {{"policy": {text}}});\n' for at, text in enumerate(TEXTS[language]))
    program = SOURCE + "".join(lines)
    result = change(
        ferrule, language, program, program.replace(*edit), "--rules rules.json --deny update --json"
    )
    assert [it["outcome"] for it in result.json["gate"]["stopped"]] == outcomes


def test_a_project_compared_with_itself_has_no_doubts(ferrule, tmp_path):
    program = python(SOURCE + 'thing("db", {"key": p.arn.apply(lambda it: it + open("suffix").read())})')
    project = {"Pulumi.yaml": "name: a\nruntime: python\n", "__main__.py": program, "suffix": "a"}
    commit(
        tmp_path, {f"{folder}/{name}": text for folder in ("new", "old") for name, text in project.items()}
    )

    def code(before, files=None):
        return ferrule(f"plan new --before {before} --keep * --deny uncertain,update", files).code

    assert [code(before) for before in ("new", "old", "git:HEAD")] == [0, 0, 0]
    assert [code(before, {"new/suffix": "b"}) for before in ("old", "git:HEAD")] == [3, 3]


@pytest.mark.parametrize(
    ("options", "stack_file", "words"),
    [("", True, None), ("options: {refresh: always}", True, "refreshes"), ("", False, "Pulumi ESC")],
)
def test_a_state_is_not_all_that_a_deployment_goes_by(ferrule, options, stack_file, words):
    db = {"urn": f"urn:pulumi:dev::a::{THING}::db", "custom": True, "id": "1"}
    files = {
        "Pulumi.yaml": f"name: a\nruntime: python\n{options}",
        "__main__.py": python('thing("db", {})'),
        "state.json": json.dumps({"version": 3, "deployment": {"resources": [db]}}),
    }
    result = ferrule(
        "plan . --state state.json --keep db --json", files | ({"Pulumi.dev.yaml": ""} if stack_file else {})
    )
    assert [words in it["causes"][0] for it in result.json["gate"]["stopped"]] == ([True] if words else [])


def test_a_missing_mock_is_named_with_its_line(ferrule):
    program = python('pulumi.runtime.invoke("lab:index:find", {"token": "MARK"}).value["id"]')
    result = ferrule("plan a.py --json", {"a.py": program})
    first_line = result.json["error"]["message"].splitlines()[0]
    assert "a.py:4" in first_line
    assert '{"invokes": {"lab:index:find": [{"args": {"token": …}, "result": {…}}]}}' in first_line
    assert (result.code, "MARK" in first_line) == (1, False)


FILES = {
    "code/a.txt": "a",
    "code/a/b.txt": "b" * 600,
    f"code/{'long-' * 12}/{'name-' * 12}": "",
    "code/.pulumi/skipped": "x",
    "packed.zip": "not looked into",
}
REAL = python("""from pulumi import AssetArchive, FileArchive, FileAsset, StringAsset
thing("db", {"key": pulumi.Config().require_secret("engine")})
thing("file", {"key": FileAsset("code/a.txt")})
thing("packed", {"key": FileArchive("packed.zip")})
thing("folder", {"key": FileArchive("code")})
inner = AssetArchive({"f": FileAsset("code/a.txt")})
members = {".": FileArchive("code/a"), "t": StringAsset("x"), "in": inner}
thing("members", {"key": AssetArchive(members)})
thing("unset", {"key": thing("source", {"absent": None}).absent})""")


@pytest.fixture(scope="module")
def deployed(current_engine, tmp_path_factory):
    """The files of a project that the real engine has deployed, with its exports and a changed stack file."""
    with Stack(current_engine, tmp_path_factory.mktemp("real")) as stack:
        stack.write(FILES | {"__main__.py": REAL})
        stack.configure("engine", "hunter2", secret=True)
        stack.up()
        files = {name: (stack.project / name).read_text() for name in ("Pulumi.yaml", "Pulumi.dev.yaml")}
        for name in ("shown", "sealed"):
            files[f"{name}.json"] = json.dumps(stack.export(show_secrets=name == "shown"))
        stack.configure("engine", "hunter3", secret=True)
        files["changed.yaml"] = (stack.project / "Pulumi.dev.yaml").read_text()
    return RULES | FILES | files | {"__main__.py": REAL}


@pytest.mark.parametrize("start", ["--state shown.json", "--state sealed.json", "--before old"])
@pytest.mark.parametrize(
    ("passphrase", "stack_file", "outcome"),
    [
        ("test", "Pulumi.dev.yaml", []),
        ("test", "changed.yaml", ["replace"]),
        (None, "changed.yaml", ["uncertain"]),
    ],
)
def test_secrets_are_compared_with_the_passphrase(ferrule, deployed, start, passphrase, stack_file, outcome):
    old = {f"old/{name}": text for name, text in deployed.items()}
    files = old | deployed | {"Pulumi.dev.yaml": deployed[stack_file]}
    env = {"PULUMI_CONFIG_PASSPHRASE": passphrase} if passphrase else {}
    result = ferrule(f"plan . {start} --rules rules.json --keep * --json", files, env=env)
    assert [(it["name"], it["outcome"]) for it in result.json["gate"]["stopped"]] == [
        ("db", it) for it in outcome
    ]
    assert "hunter" not in result.stdout + result.stderr


def test_a_passphrase_comes_from_a_file_too_and_a_wrong_one_is_named(ferrule, deployed):
    line = f"plan . --state sealed.json {GATE}"
    files = deployed | {"phrase": "test\n"}
    assert ferrule(line, files, env={"PULUMI_CONFIG_PASSPHRASE_FILE": "phrase"}).code == 0
    result = ferrule(line, env={"PULUMI_CONFIG_PASSPHRASE": "hunter4"})
    assert (result.code, "is not this stack's" in result.stderr, "hunter" in result.stderr) == (
        2,
        True,
        False,
    )


@pytest.mark.parametrize(
    ("file", "changed"),
    [
        ("code/a.txt", ["file", "folder", "members"]),
        ("code/a/new", ["folder", "members"]),
        ("packed.zip", ["packed"]),
        ("code/.pulumi/skipped", []),
    ],
)
def test_assets_are_compared_by_the_engines_hash(ferrule, deployed, file, changed):
    line = "plan . --state shown.json --config engine=hunter2 --rules rules.json --keep * --json"
    stopped = ferrule(line, deployed | {file: "edited"}).json["gate"]["stopped"]
    assert sorted((it["name"], it["outcome"]) for it in stopped) == [(name, "replace") for name in changed]


def git(folder, *arguments):
    identity = ["-c", "user.name=test", "-c", "user.email=test@example.com"]
    return subprocess.check_output(["git", *identity, *arguments], cwd=folder, text=True)


def commit(folder, files):
    for name, text in (files | {".gitignore": "node_modules\n__pycache__\n"}).items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_text(text)
    git(folder, "init", "--quiet")
    git(folder, "add", "--all")
    git(folder, "commit", "--quiet", "--message", "first")


def test_a_revision_is_the_project_as_it_was_and_the_work_tree_stays(ferrule, tmp_path):
    program = python('import shared\nthing("db", {"key": shared.KEY})')
    project = {"infra/Pulumi.yaml": "name: a\nruntime: python\n", "infra/__main__.py": program}
    commit(tmp_path, RULES | project | {"lib/shared.py": "KEY = 1", "infra/requirements.txt": "a==1"})
    line, env = f"plan infra --before git:HEAD {GATE} --json", {"PYTHONPATH": str(tmp_path / "lib")}
    assert ferrule(line, env=env).code == 0
    assert ferrule(line, {"infra/requirements.txt": "a==2"}, env=env).json["steps"][0]["mayReplace"]
    index = (tmp_path / ".git/index").read_bytes()
    assert "replace db" in ferrule(line, {"lib/shared.py": "KEY = 22"}, env=env).steps
    assert (tmp_path / ".git/index").read_bytes() == index
    assert git(tmp_path, "status", "--short") == " M infra/requirements.txt\n M lib/shared.py\n"
    for arguments, words in [
        ("infra --before git:nope", "no such revision"),
        ("new.py --before git:HEAD", "doesn't exist"),
    ]:
        result = ferrule(f"plan {arguments}", {"new.py": ""})
        assert (result.code, words in result.stderr) == (2, True)


def test_a_revision_takes_a_workspace_package_from_that_revision(ferrule, tmp_path):
    program = source("node", 'thing("db", {key: require("@shop/shared")})')
    commit(tmp_path, RULES | {"infra/index.js": program, "shared/index.js": "module.exports = 1"})
    (tmp_path / "infra/node_modules/@shop").mkdir(parents=True)
    (tmp_path / "infra/node_modules/@shop/shared").symlink_to("../../../shared")
    line = f"plan infra --before git:HEAD {GATE}"
    assert ferrule(line, package="node").code == 0
    assert ferrule(line, {"shared/index.js": "module.exports = 2"}, package="node").code == 3
