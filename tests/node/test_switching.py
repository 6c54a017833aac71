"""Which SDK a process gets."""

import re
import shutil

import pytest
from support import launch, write_program
from support.tools import TESTS

OFFICIAL = TESTS / "node_modules/@pulumi/pulumi"
SAME = 'exports.same = require("ferrule").Output === pulumi.Output; new Thing("a");'


def test_both_names_give_the_same_objects(run_script):
    run = run_script(SAME)
    assert (run.sdks, run.monitor.stack_outputs()) == ({"ferrule"}, {"same": True})


def test_a_deployment_loads_none_of_the_commands_code(run_script):
    run = run_script('exports.loaded = Object.keys(require.cache).filter((file) => file.endsWith(".node"));')
    assert [re.split(r"[\\/]", file)[-1].split(".")[0] for file in run.monitor.stack_outputs()["loaded"]] == [
        "ferrule"
    ]


@pytest.mark.parametrize("value", ["off", "0", " No "])
def test_switched_off_both_names_give_the_official_sdk(run_script, value):
    run = run_script(SAME, env={"FERRULE": value})
    assert (run.sdks, run.monitor.stack_outputs()) == ({"official"}, {"same": True})


def test_nested_and_pnpm_copies_are_redirected(tmp_path):
    maker = 'new pulumi.CustomResource("lab:index:Thing", "%s");'
    folders = ["old/node_modules", ".pnpm/@pulumi+pulumi@3.1.0/node_modules"]
    files = {
        "package.json": '{"type": "module"}',
        "index.js": f'import "./{folders[0]}/user.cjs"; import "./{folders[1]}/user.mjs";',
        f"{folders[0]}/user.cjs": 'const pulumi = require("@pulumi/pulumi");' + maker % "required",
        f"{folders[1]}/user.mjs": 'import pulumi from "@pulumi/pulumi";' + maker % "imported",
    }
    for folder in folders:
        files[f"{folder}/@pulumi/pulumi/package.json"] = "{}"
        files[f"{folder}/@pulumi/pulumi/index.js"] = 'throw new Error("the copy ran");'
    run = launch(write_program(tmp_path, files))
    assert run.code == 0, run.output
    assert set(run.monitor.registered()) == {"required", "imported"}


def test_ferrule_without_its_preload_says_how_to_mend_it(run_script):
    run = run_script('new (require("ferrule").CustomResource)("a:b:C", "a");', options={"nodeargs": ""})
    assert run.code != 0
    assert "nodeargs: --require ferrule/register" in run.output
    assert not run.monitor.registered()


def test_a_bundled_official_sdk_cannot_register_even_if_the_error_is_caught(run_script, tmp_path):
    shutil.copytree(OFFICIAL, tmp_path / "bundled", ignore=shutil.ignore_patterns("vendor", "*.map", "*.ts"))
    run = run_script('try { new (require("./bundled").CustomResource)("a:b:C", "a"); } catch {}')
    assert run.code == 32
    assert "the official SDK is making resources" in run.output
    assert not run.monitor.registered()


OWN_OPTION = 'try { new Thing("a", {}, { ignoreAllExcept: ["size"] }); } catch {}'
OWN_OPTIONS = {
    "on a resource": OWN_OPTION,
    "on a component": 'new pulumi.ComponentResource("a:b:C", "a", {}, { descendants: [{ protect: true }] });',
    "from a transform": 'new Thing("a", {}, { transforms: [({ props }) => '
    '({ props, opts: { ignoreAllExcept: ["size"] } })] });',
}


@pytest.mark.parametrize("case", OWN_OPTIONS)
def test_without_nodeargs_ferrules_own_options_are_an_error(run_script, case):
    run = run_script(
        f'require("ferrule"); {OWN_OPTIONS[case]}', options={"nodeargs": "", "typescript": False}
    )
    assert run.code == 1
    assert re.search(r'of the resource "a" needs Ferrule.*nodeargs.*\[not-on-ferrule\]', run.stderr)
    assert not [urn for urn in run.monitor.resources if urn.endswith("::a")]


@pytest.mark.parametrize(
    "use",
    ['new ferrule.CustomResource("a:b:C", "a", {}, { ignoreAllExcept: ["size"] })', "ferrule.lifecycle({})"],
)
def test_a_component_package_gets_the_official_sdk_and_none_of_ferrules_own_options(node, tmp_path, use):
    source = f"""const ferrule = require("ferrule");
        console.log(ferrule.Config === require("@pulumi/pulumi").Config);
        try {{ {use}; }} catch {{}}"""
    result = node(write_program(tmp_path, {"index.js": source}), OFFICIAL / "cmd/run-plugin", tmp_path)
    assert (result.returncode, result.stdout.splitlines()[0]) == (1, "true")
    assert "needs Ferrule, and the official SDK runs component packages" in result.stdout


def project_with_changed_sdk(folder, source, old, new):
    """A project whose official package has `new` wherever the real one has `old`."""
    copy = folder / "app/node_modules/@pulumi/pulumi"
    shutil.copytree(OFFICIAL, copy, ignore=shutil.ignore_patterns("vendor", "node_modules", "*.map", "*.ts"))
    (copy / "node_modules").symlink_to(OFFICIAL / "node_modules")
    for file in [*copy.glob("*.js"), *copy.glob("runtime/**/*.js"), *copy.glob("automation/*.js")]:
        file.write_text(re.sub(old, new, file.read_text(encoding="utf-8")), encoding="utf-8")
    return write_program(folder, {"app/index.js": source}) / "app"


MAKE = 'new (require("@pulumi/pulumi").CustomResource)("lab:index:Thing", "a");'
OFF = {"FERRULE": "off"}
#: A change to the official package, a program, its environment, and the name that is missed.
UPSTREAM_CHANGES = [
    ("globalStore", "sharedStore", MAKE, {}, "globalStore"),
    ("stackResource", "rootResource", MAKE, {}, "stackResource"),
    ("onPulumiExit", "onExit", 'require("@pulumi/pulumi/automation/server");', {}, "onPulumiExit"),
    (r"(?<!monitor\.)\bregisterResource\b", "sendResource", MAKE, OFF, "registerResource"),
    (r"readResource\(this, ", "readResource(this, {}, ", MAKE, OFF, "readResource"),
    (r"\bregisterTransform\b", "addTransform", MAKE, OFF, "registerTransform"),
]


@pytest.mark.parametrize(("old", "new", "source", "env", "name"), UPSTREAM_CHANGES)
def test_a_guard_fails_loudly_when_its_private_name_has_changed(tmp_path, old, new, source, env, name):
    project = project_with_changed_sdk(tmp_path, source, old, new)
    run = launch(project, env=env, options={"typescript": False})
    assert (run.code != 0, run.monitor.registered()) == (True, {})
    assert re.search(rf"no longer has `\S*{name}.*\[unsupported\]", run.output), run.output


def test_a_launcher_that_ferrule_does_not_know_cannot_run_a_program(node, tmp_path):
    launcher = "app/node_modules/@pulumi/pulumi/cmd/start.js"
    write_program(tmp_path, {launcher: 'require(process.cwd() + "/index.js");', "index.js": MAKE})
    result = node(tmp_path, "--require", "ferrule/register", launcher)
    assert result.returncode == 1
    assert "no longer has `cmd/run/index.js`" in result.stdout


def test_an_inline_program_that_the_official_sdk_runs_cannot_use_ferrule(node, tmp_path):
    source = (
        'const { withLocalStorage } = require("@pulumi/pulumi/runtime/state");\n'
        'withLocalStorage(() => new (require("ferrule").CustomResource)("a:b:C", "inline"));'
    )
    result = node(write_program(tmp_path, {}), "--eval", source)
    assert result.returncode == 1
    assert "--require ferrule/register" in result.stdout


def test_an_ordinary_program_never_loads_the_official_sdk(run_script):
    run = run_script(
        'require("@pulumi/random"); new Thing("a");\n'
        'exports.loaded = Object.keys(require.cache).filter((file) => file.includes("@pulumi/pulumi/"));'
    )
    assert run.monitor.stack_outputs() == {"loaded": [str(OFFICIAL.resolve() / "cmd/run/index.js")]}


def test_a_serialized_function_may_capture_a_whole_resource(run_script, node, tmp_path):
    run = run_script(
        'const thing = Object.assign(new Thing("a", { size: 7 }), { read() { return this.size.get(); } });\n'
        "const serialized = pulumi.runtime.serializeFunction(() => thing.read());\n"
        'serialized.then(({ text }) => require("node:fs").writeFileSync("handler.js", text));'
    )
    assert run.code == 0, run.output
    assert node(tmp_path, "--print", 'require("./handler").handler()').stdout == "7\n"
