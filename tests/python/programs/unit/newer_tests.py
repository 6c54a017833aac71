"""What only a newer official SDK has stops the program, with its name, both versions and the way back."""

import ferrule
import pulumi
import pytest
from ferrule.testing import Stack
from lab import Group, Thing


def given(options, **attributes):
    vars(options).update(attributes)
    return options


def in_a_transform():
    def transform(args):
        return pulumi.ResourceTransformResult(args.props, given(args.opts, novel=True))

    Thing("a", pulumi.ResourceOptions(transforms=[transform]))


def imported():
    from pulumi.runtime import novel  # noqa: F401


@pytest.mark.parametrize(
    "program",
    [
        imported,
        in_a_transform,
        lambda: __import__("pulumi.novel"),
        lambda: pulumi.novel,
        lambda: pulumi.runtime.novel,
        lambda: pulumi.Output.novel,
        lambda: pulumi.Config().novel,
        lambda: pulumi.ResourceOptions().novel,
        lambda: pulumi.ResourceOptions(novel=True),
        lambda: pulumi.InvokeOptions(novel=True),
        lambda: pulumi.InvokeOutputOptions(novel=True),
        lambda: pulumi.Alias(novel=True),
        lambda: pulumi.CustomTimeouts(novel="1m"),
        lambda: pulumi.ResourceHookBinding(novel=[]),
        lambda: pulumi.ResourceHookOptions(novel=True),
        lambda: Thing("a", given(pulumi.ResourceOptions(), novel=False)),
        lambda: Thing("a", pulumi.ResourceOptions.merge(None, given(pulumi.ResourceOptions(), novel=1))),
        lambda: Thing("a", given(pulumi.ResourceOptions(), novel=1).merge(None)),
        lambda: Thing("a", pulumi.ResourceOptions(aliases=[given(pulumi.Alias(), novel="x")])),
        lambda: Thing(
            "a", pulumi.ResourceOptions(custom_timeouts=given(pulumi.CustomTimeouts(), novel="1m"))
        ),
        lambda: Thing("a", pulumi.ResourceOptions(hooks=given(pulumi.ResourceHookBinding(), novel=[print]))),
        lambda: pulumi.ResourceHook("h", print, given(pulumi.ResourceHookOptions(), novel=True)),
        lambda: pulumi.runtime.invoke("a:b:c", {}, given(pulumi.InvokeOptions(), novel=1)),
        lambda: pulumi.InvokeOutputOptions.merge(None, given(pulumi.InvokeOptions(), novel=1)),
        lambda: pulumi.CustomResource("a:b:C", "a", novel=1),
        lambda: pulumi.ComponentResource("a:b:C", "a", novel=1),
        lambda: pulumi.ProviderResource("a", "a", novel=1),
        lambda: Group("a").register_outputs({}, novel=1),
        lambda: pulumi.runtime.invoke_output("a:b:c", {}, novel=1),
        lambda: pulumi.runtime.call("a:b:C/d", {}, novel=1),
        lambda: pulumi.runtime.register_package("a", "1.0.0", "", "b", "1.0.0", "", novel=1),
        lambda: pulumi.Config().get("a", novel=1),
        lambda: pulumi.Output.secret(1, novel=1),
        lambda: pulumi.Output.from_input(1).apply(str, novel=1),
        lambda: pulumi.getter(novel=1),
        lambda: pulumi.input_type(novel=1),
        lambda: pulumi.property("a", novel=1),
        lambda: pulumi.FileAsset("a", novel=1),
        lambda: pulumi.log.info("a", novel=1),
    ],
)
def test_a_name_an_option_or_an_argument(program, monkeypatch):
    monkeypatch.setattr(ferrule._reference, "version", lambda: "3.999.0")
    with pytest.raises(Exception, match="novel") as failure:
        Stack().up(program)
    said = "\n".join([str(failure.value), *getattr(failure.value, "__notes__", ())])
    assert f"follows pulumi {ferrule._native.REFERENCE_VERSION}, and 3.999.0 is installed" in said
    assert "FERRULE=off" in said


def test_a_further_positional_argument():
    with pytest.raises(TypeError, match=r"positional argument of invoke\..*FERRULE=off"):
        pulumi.runtime.invoke("a:b:c", {}, None, None, None, "novel")


def test_other_wrong_calls_keep_their_own_errors():
    with pytest.raises(TypeError, match=r"missing 1 required positional argument: 'name'$"):
        pulumi.CustomResource("a:b:C")


def test_a_subclass_of_the_options_keeps_its_own_attributes(monkeypatch):
    class Ours(pulumi.ResourceOptions):
        pass

    def program():
        Thing("a", given(Ours(), team="red"))
        Thing("b", given(pulumi.ResourceOptions(), _note="private", unset=None))

    Stack().up(program).assert_created("a")
    monkeypatch.setattr(ferrule._reference, "version", lambda: "4.0.0a1")
    with pytest.raises(TypeError, match=r"option `team`.* 4\.0\.0a1 is installed"):
        Stack().up(program)


def test_an_attribute_that_the_installed_sdk_lacks_too_is_an_unknown_option():
    def program():
        Thing("a", given(pulumi.ResourceOptions(), protec=True))

    with pytest.raises(TypeError, match=r"`protec` is not a part of .*`protect`.*\[unknown-option\]"):
        Stack().up(program)
    plan = Stack(config={"ferrule:checks": {"unknown-option": "warn"}}).up(program)
    plan.assert_created("a")
    assert "`protec` is not a part of ResourceOptions" in plan.warnings[0]
