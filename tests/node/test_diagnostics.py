"""What the Node layer reports has a code, and a level that `ferrule:checks` can change."""

import json
import re

import pytest

PASSWORD = "correct-horse-battery"
SECRET = {"config": {"project:pw": PASSWORD}, "secret_keys": ("project:pw",)}
CONFIG = "const config = new pulumi.Config();\n"


def checks(code, level):
    return {"ferrule:checks": json.dumps({code: level})}


def codes(run, severity):
    return [re.search(r"\[([\w-]+)\]$", message)[1] for message in run.monitor.messages(severity)]


@pytest.mark.parametrize(
    ("options", "hint"),
    [
        ("protec: true", "did you mean `protect`"),
        ("retainOnDelet: false", "did you mean `retainOnDelete`"),
        ("ignoreChange: new Promise(() => {})", "did you mean `ignoreChanges`"),
        ('aliases: [{ nme: "b" }]', "`nme` is not a part of an alias"),
    ],
)
def test_an_unknown_option_stops_its_resource(run_script, options, hint):
    run = run_script(f'new Thing("a", {{}}, {{ {options} }});')
    assert (run.code, run.monitor.registered(), codes(run, "error")) == (32, {}, ["unknown-option"])
    assert hint in run.output


def test_a_secret_that_is_read_as_plain_text_is_a_warning_at_the_users_line(run_script):
    run = run_script(
        'const config = new pulumi.Config();\nconfig.require("pw");\nconfig.getNumber("pin");\n'
        'pulumi.runtime.getConfig("project:pw");\nconfig.get("open"); config.requireSecret("pw");',
        config={"project:pw": PASSWORD, "project:pin": "1234", "project:open": "x"},
        secret_keys=("project:pw", "project:pin"),
    )
    assert (run.code, codes(run, "warning")) == (0, ["secret-read-as-plain"] * 3)
    found = re.findall(r"index\.js:(\d).*use `([\w.]+)`", run.output)
    assert found == [("4", "requireSecret"), ("5", "getSecretNumber"), ("6", "Config.getSecret")]


@pytest.mark.parametrize(
    "use",
    [
        'new Thing("db", { url: `pg://me:${config.require("pw")}@db` });',
        'exports.pw = pulumi.output(config.get("pw"));',
        'new Thing("db", { tags: pulumi.runtime.allConfig() });',
        'exports.pw = pulumi.runtime.serializeFunction(() => config.name).then(() => config.get("pw"));',
    ],
)
def test_such_a_secret_is_never_sent_as_plain_text(run_script, use):
    run = run_script(CONFIG + use, **SECRET)
    assert (run.code, codes(run, "error")) == (32, ["secret-in-plain-text"])
    assert PASSWORD not in run.output + str(run.monitor.calls)


@pytest.mark.parametrize(
    "value",
    [
        'pulumi.secret(config.require("pw"))',
        'pulumi.unsecret(pulumi.output({ pw: config.require("pw") }))',
        '(config.require("pw"), pulumi.unsecret(config.requireSecret("pw")))',
    ],
)
def test_it_may_be_sent_inside_a_secret_or_through_unsecret(run_script, value):
    run = run_script(CONFIG + f'new Thing("db", {{ value: {value} }});', **SECRET)
    assert run.code == 0, run.output
    assert PASSWORD in str(run.monitor.registered()["db"]["object"])


def test_a_provider_packages_config_module_is_exempt(run_script):
    run = run_script(
        'exports.length = require("@pulumi/aws/config").secretKey.length;',
        config={"aws:secretKey": PASSWORD},
        secret_keys=("aws:secretKey",),
    )
    assert (run.code, run.monitor.messages("warning")) == (0, [])
    assert run.monitor.stack_outputs() == {"length": len(PASSWORD)}


@pytest.mark.parametrize(
    "hook",
    [
        '() => { try { new Thing("inner"); } catch {} }',
        '({ id }) => void pulumi.output(id).apply(() => new Thing("inner"))',
    ],
)
def test_a_resource_in_a_hook_fails_the_run(run_script, hook):
    run = run_script(f'new Thing("outer", {{}}, {{ hooks: {{ afterCreate: [{hook}] }} }});')
    assert (run.code, set(run.monitor.registered())) == (32, {"outer"})
    assert re.search(r'"inner".*index\.js:3.*\[resource-in-hook\]', run.output)


def test_a_hook_may_read_a_resource_and_wake_the_program(run_script):
    run = run_script(
        'let wake; new Promise((resolve) => (wake = resolve)).then(() => new Thing("woken"));\n'
        'const hook = () => { new Thing("read", {}, { id: "x" }); wake(); };\n'
        'new Thing("outer", {}, { hooks: { afterCreate: [hook] } });'
    )
    assert (run.code, set(run.monitor.registered())) == (0, {"outer", "woken"}), run.output


def test_a_dynamic_provider_needs_update_or_diff(run_script):
    source = (
        'const create = async () => ({ id: "x" }), method = async () => ({});\n'
        "for (let [name, more] of Object.entries({ bare: {}, a: { update: method }, b: { diff: method } }))\n"
        "  new pulumi.dynamic.Resource({ create, ...more }, name, {});"
    )
    run = run_script(source)
    assert (run.code, codes(run, "warning")) == (0, ["dynamic-provider-without-update"])
    assert re.search(r'"bare".*index\.js:5', run.output)
    refused = run_script(source, config=checks("dynamic-provider-without-update", "error"))
    assert (refused.code, refused.monitor.registered()) == (32, {})
    assert codes(refused, "error") == ["dynamic-provider-without-update"]


def test_a_late_stack_transformation_names_the_resource_that_it_misses(run_script):
    register = "pulumi.runtime.registerStackTransformation(() => undefined);\n"
    run = run_script(f'{register}new Thing("early");\n{register}new Thing("later");')
    assert (run.code, codes(run, "warning")) == (0, ["late-transformation"])
    assert re.search(r'index\.js:5.*"early"', run.output)


def test_a_wrong_name_among_the_secret_outputs_stops_its_resource(run_script):
    run = run_script(
        'const { RandomPet } = require("@pulumi/random");\n'
        'new RandomPet("right", {}, { additionalSecretOutputs: ["prefix"] });\n'
        'new RandomPet("wrong", {}, { additionalSecretOutputs: ["prefx"] });'
    )
    assert (run.code, set(run.monitor.registered())) == (32, {"right"})
    assert codes(run, "error") == ["unknown-secret-output"]
    assert "`prefix`" in run.output


@pytest.mark.parametrize("value", ["team.id", "pulumi.interpolate`team-${team.id}`", "team"])
def test_a_stack_transform_that_waits_for_a_later_resource_is_a_cycle(run_script, value):
    run = run_script(
        "pulumi.runtime.registerResourceTransform(({ props, opts }) =>\n"
        f"  ({{ props: {{ ...props, owner: {value} }}, opts }}));\n"
        'const team = new Thing("team");',
        timeout=60,
    )
    assert run.code == 32
    assert re.search(r'circular.*transform.* waits for resource "team".*\[deadlock\]', run.output)


def test_a_transform_that_awaits_a_later_resource_ends_at_the_wait_limit(run_script):
    run = run_script(
        "pulumi.runtime.registerResourceTransform(async () =>"
        " void (await new Promise((resolve) => team.id.apply(resolve))));\n"
        'const team = new Thing("team");',
        config={"ferrule:waitLimit": "0.5"},
        timeout=60,
    )
    assert run.code == 32
    assert re.search(r'resource "team".* waits for .*transform.*\[wait-limit\]', run.output)


def test_the_warnings_that_the_official_sdk_gives_too_have_codes(run_script):
    source = (
        "exports.nothing = undefined;\n"
        'pulumi.mergeOptions({ providers: { aws: new pulumi.ProviderResource("lab", "p") } }, {});'
    )
    assert sorted(codes(run_script(source), "warning")) == ["undefined-export", "wrong-provider"]
    assert codes(run_script(source, config=checks("undefined-export", "allow")), "warning") == [
        "wrong-provider"
    ]


def test_the_hint_for_a_missing_key_names_the_stack(run_script):
    run = run_script('new pulumi.Config().require("size");')
    assert run.code != 0
    assert "project:size <value> --stack organization/project/dev`" in run.output


def test_an_error_hook_without_a_name_is_refused(run_script):
    run = run_script('new Thing("a", {}, { hooks: { onError: [() => false] } });')
    assert run.code != 0 and not run.monitor.registered()
    assert "the hooks for onError must be ErrorHook instances [invalid-option]" in run.output
