"""What the Python layer reports through the core's diagnostics."""

import json

import pytest
from support.script import assert_failed, line, run

PASSWORD = "correct horse battery"
SECRETS = {
    "config": {"project:pw": PASSWORD, "project:table": json.dumps({"a": PASSWORD}), "aws:token": PASSWORD},
    "secret_keys": ("project:pw", "project:table", "aws:token"),
}


def codes(result, severity="warning"):
    return [message.rpartition("[")[2].rstrip("]\n") for message in result.monitor.messages(severity)]


@pytest.mark.parametrize(
    ("read", "getter"),
    [
        ("pulumi.Config().require('pw')", "require_secret"),
        ("pulumi.Config().get_object('table')['a']", "get_secret_object"),
        ("pulumi.runtime.get_config('project:pw')", "Config.get_secret"),
    ],
)
@pytest.mark.parametrize("use", ["thing('db', v=f'user:{text}')", "pulumi.export('v', [text])"])
def test_a_secret_that_is_read_as_plain_text_is_never_sent(tmp_path, read, getter, use):
    body = f"text = {read}\n{use}"
    result = run(tmp_path, body, **SECRETS)
    assert_failed(result)
    (warning,) = result.monitor.messages("warning")
    assert f"`{getter}`" in warning and line(body, "text =") in warning
    assert "[secret-in-plain-text]" in result.output
    assert PASSWORD not in result.output + str(result.monitor.calls)


@pytest.mark.parametrize(
    ("body", "warnings"),
    [
        ("thing('db', v=config.require_secret('pw'))", 0),
        ("import pulumi_aws\nthing('db', v=pulumi_aws.config.token)", 0),
        ("thing('db', v=Output.secret(config.require('pw')))", 1),
        ("thing('db', v=Output.unsecret(Output.from_input({'a': [config.require('pw')]})))", 1),
        ("thing('db', v=Output.unsecret(config.require_secret('pw')))\nconfig.get('pw')", 1),
    ],
)
def test_a_secret_may_be_kept_secret_or_shown_on_purpose(tmp_path, body, warnings):
    result = run(tmp_path, f"config = pulumi.Config()\n{body}", **SECRETS)
    assert (result.code, codes(result)) == (0, ["secret-read-as-plain"] * warnings), result.output
    assert PASSWORD in str(result.monitor.registered()["db"])


HOOKED = "\nthing('a', ResourceOptions(hooks=pulumi.ResourceHookBinding(after_create=[hook])))"


@pytest.mark.parametrize(
    "hook",
    [
        "def hook(_):\n    thing('inner')",
        "async def hook(_):\n    await asyncio.sleep(0)\n    thing('inner')",
        "def hook(_):\n    Output.from_input(1).apply(lambda _: thing('inner'))",
        "def hook(_):\n    try:\n        thing('inner')\n    except Exception:\n        pass",
    ],
)
def test_a_resource_in_a_hook_is_refused(tmp_path, hook):
    result = run(tmp_path, hook + HOOKED)
    assert_failed(result)
    assert "[resource-in-hook]" in result.output and line(hook, "'inner'") in result.output
    assert "inner" not in result.monitor.registered()


def test_a_hook_may_read_and_may_release_the_programs_own_resources(tmp_path):
    body = """
gate = asyncio.get_running_loop().create_future()
Output.from_input(gate).apply(lambda _: thing("later"))
def hook(_):
    thing("read", ResourceOptions(id="x"))
    gate.set_result(1)
"""
    result = run(tmp_path, body + HOOKED)
    assert (result.code, set(result.monitor.registered())) == (0, {"a", "later"}), result.output


DYNAMIC = """
from pulumi import dynamic
class Bare(dynamic.ResourceProvider): pass
class Updates(Bare):
    def update(self, *_): pass
class Inherits(Updates): pass
class Diffs(Bare):
    def diff(self, *_): pass
class Item(dynamic.Resource): pass
Item(Bare(), "bare", {})
Item(Inherits(), "inherits", {})
Item(Diffs(), "diffs", {})
"""


def test_a_dynamic_provider_needs_update_or_diff(tmp_path):
    result = run(tmp_path, DYNAMIC)
    assert (result.code, codes(result)) == (0, ["dynamic-provider-without-update"]), result.output
    assert line(DYNAMIC, '"bare"') in result.output
    strict = run(tmp_path, DYNAMIC, config={"ferrule:strict": "true"})
    assert_failed(strict)
    assert "bare" not in strict.monitor.registered()


@pytest.mark.parametrize(
    "body",
    [
        "thing('a', ResourceOptions(aliases=[{'name': 'old'}]))",
        "thing('a', ResourceOptions(aliases=[Output.from_input({'name': 'old'})]))",
        "class P(pulumi.dynamic.ResourceProvider):\n    def diff(self, *_): pass\n"
        "pulumi.dynamic.Resource(P(), 'a', {})",
    ],
)
def test_a_form_that_closes_the_way_back_is_announced(tmp_path, body):
    result = run(tmp_path, body)
    assert (result.code, codes(result)) == (0, ["ferrule-only"]), result.output
    assert run(tmp_path, body, "official").code != 0


def test_a_late_stack_transformation_names_what_it_misses(tmp_path):
    body = "thing('early')\npulumi.runtime.register_stack_transformation(lambda _: None)\nthing('late')"
    result = run(tmp_path, body)
    assert (result.code, codes(result)) == (0, ["late-transformation"]), result.output
    assert '"early"' in result.output and line(body, "register_stack") in result.output


def test_a_wrong_secret_output_stops_its_resource(tmp_path):
    body = """
import pulumi_random
for name in ("bcrypt_hash", "bcrypt_hsah"):
    pulumi_random.RandomPassword(name, length=8, opts=ResourceOptions(additional_secret_outputs=[name]))
"""
    result = run(tmp_path, body)
    assert_failed(result)
    assert "[unknown-secret-output]" in result.output
    assert set(result.monitor.registered()) == {"bcrypt_hash"}


def test_an_output_as_the_provider_is_a_wrong_provider(tmp_path):
    body = "thing('a', ResourceOptions(provider=Output.from_input(pulumi.ProviderResource('lab', 'p'))))"
    assert codes(run(tmp_path, body)) == ["wrong-provider"]


@pytest.mark.parametrize(
    "transform",
    [
        "def tag(args):\n    return pulumi.ResourceTransformResult({'t': team.id.apply(str)}, args.opts)",
        "async def tag(args):\n    await team.id.future()",
    ],
)
def test_a_transform_that_waits_for_a_later_resource_is_a_cycle(tmp_path, transform):
    body = f"{transform}\npulumi.runtime.register_resource_transform(tag)\nteam = thing('team')\nthing('db')"
    result = run(tmp_path, body, config={"ferrule:waitLimit": "0"})
    assert_failed(result)
    assert f"circular dependency: the transform at {tmp_path / line(body, 'def tag')}" in result.output


def test_a_transform_may_wait_for_a_resource_that_it_leaves_alone(tmp_path):
    body = """
def tag(args):
    return None if args.name == "team" else pulumi.ResourceTransformResult({"t": team.id}, args.opts)
pulumi.runtime.register_resource_transform(tag)
thing("db")
team = thing("team", v=asyncio.sleep(0.8))
"""
    result = run(tmp_path, body)
    assert (result.code, set(result.monitor.registered())) == (0, {"db", "team"}), result.output


def test_the_hint_for_a_missing_key_names_the_stack(tmp_path):
    result = run(tmp_path, "pulumi.Config().require('size')")
    assert result.code != 0
    assert "project:size <value> --stack organization/project/dev`" in result.output
