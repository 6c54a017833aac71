"""Unit tests as people write them for the official SDK. They run under both."""

import asyncio
import logging
import unittest

import pulumi
import pulumi_random as random
import pytest
from lab import Box, Cluster, Group, Provider, Thing
from pulumi.runtime.mocks import MockMonitor


class Mocks(pulumi.runtime.Mocks):
    def __init__(self):
        self.seen = {}

    def new_resource(self, args):
        self.seen[args.name] = args
        if args.name == "refused":
            raise PermissionError("not this one")
        return f"{args.name}_id", {**args.inputs, "result": "made up"}

    def call(self, args):
        if args.token == "lab:index:picky":
            return {}, [("size", "too small")]
        return {"token": args.token, **args.args}


def fresh(**settings):
    pulumi.runtime.set_mocks(mocks := Mocks(), **settings)
    return mocks


fresh(preview=False)
AT_IMPORT = random.RandomPassword("at-import", length=8)


def expect(output, expected):
    def compare(actual):
        assert actual == expected

    return output.apply(compare)


@pulumi.runtime.test
def test_a_resource_made_at_import_is_mocked():
    return expect(
        pulumi.Output.all(AT_IMPORT.id, AT_IMPORT.length, AT_IMPORT.result), ["at-import_id", 8, "made up"]
    )


def test_a_failed_assertion_fails_the_test_and_no_later_one():
    with pytest.raises(AssertionError):
        pulumi.runtime.test(lambda: expect(Thing("a").id, "wrong"))()
    pulumi.runtime.test(lambda: expect(Thing("b").id, "b_id"))()


def test_an_assertion_counts_even_if_it_is_not_returned():
    def forgetful():
        expect(Thing("a").id, "wrong")

    with pytest.raises(AssertionError):
        pulumi.runtime.test(forgetful)()


def test_the_exception_of_a_mock_reaches_the_test():
    with pytest.raises(PermissionError):
        pulumi.runtime.test(lambda: Thing("refused").id)()


def test_mocks_see_wire_spelling_secrets_and_providers():
    mocks = fresh(project="shop", stack="test")

    @pulumi.runtime.test
    def program():
        options = pulumi.ResourceOptions(provider=Provider("p"), import_="old")
        Cluster("c", options, node_count=2, tags=pulumi.Output.secret({"a_b": "c"}))
        Thing("read", pulumi.ResourceOptions(id="known"))

    program()
    seen = mocks.seen["c"]
    assert (seen.typ, seen.custom, seen.resource_id) == ("lab:index:Cluster", True, "old")
    assert seen.provider.endswith("pulumi:providers:lab::p::p_id")
    assert repr(seen.inputs["nodeCount"]) == "2.0"
    assert pulumi.runtime.rpc.unwrap_rpc_secret(seen.inputs["tags"]) == {"a_b": "c"}
    assert mocks.seen["read"].resource_id == "known"


@pulumi.runtime.test
def test_a_secret_input_comes_back_secret():
    async def check(output):
        assert (await output.future(), await output.is_secret()) == ("s", True)

    return check(Thing("a", token=pulumi.Output.secret("s")).token)


def test_urns_and_the_monitors_records():
    monitor = MockMonitor(Mocks())
    fresh(project="shop", stack="test", monitor=monitor)
    urn = "urn:pulumi:test::shop::lab:index:Group$lab:index:Thing::a"
    pulumi.runtime.test(lambda: expect(Thing("a", pulumi.ResourceOptions(parent=Group("g"))).urn, urn))()
    assert monitor.get_registered_resources()[urn].id == "a_id"


@pulumi.runtime.test
def test_references_are_fetched():
    return expect(Thing("holder", box=Box("box", colour="red")).box.colour, "red")


@pulumi.runtime.test
def test_a_resource_of_earlier_mocks_can_be_used():
    return expect(Thing("a", pulumi.ResourceOptions(depends_on=[AT_IMPORT]), n=AT_IMPORT.length).n, 8)


def test_blocking_invokes_need_no_decorator():
    fresh()
    assert pulumi.runtime.invoke("lab:index:echo", {"n": 1}).value == {"token": "lab:index:echo", "n": 1}
    with pytest.raises(Exception, match="too small"):
        pulumi.runtime.invoke("lab:index:picky", {})


def test_configuration_and_logs(caplog):
    fresh(project="shop")
    pulumi.runtime.set_config("shop:size", "3")
    with caplog.at_level(logging.INFO):
        pulumi.info(f"size {pulumi.Config().require_int('size')} in {pulumi.get_stack()}")
    assert caplog.messages == ["size 3 in stack"]


def test_a_preview_knows_no_missing_output():
    fresh(preview=True)

    async def check():
        assert not await Thing("a", absent=None).absent.is_known()

    pulumi.runtime.test(check)()


def test_transforms_are_recorded_and_not_run():
    monitor = MockMonitor(Mocks())
    fresh(monitor=monitor)
    pulumi.runtime.test(lambda: pulumi.runtime.register_resource_transform(print))()
    assert monitor.get_registered_transforms() == [print]


def test_mocks_can_be_set_hundreds_of_times():
    for _ in range(300):
        fresh()
        pulumi.runtime.test(lambda: expect(Thing("a").id, "a_id"))()


class TestWithALoopEach(unittest.IsolatedAsyncioTestCase):
    async def asyncSetUp(self):
        fresh()

    async def test_first(self):
        assert await Thing("a", n=asyncio.sleep(0.01, 1)).n.future() == 1

    async def test_second(self):
        assert await Thing("b").id.future() == "b_id"
