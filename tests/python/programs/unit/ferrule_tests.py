"""Tests of what only Ferrule offers: options in mocks, path checks and the testing API."""

import asyncio
import logging
import typing
from collections import abc

import ferrule
import pytest
from ferrule import Output, ResourceOptions
from ferrule.testing import Stack
from lab import Cluster, Group, PoolArgs, Provider, Thing


class Recorder(ferrule.runtime.Mocks):
    def __init__(self):
        self.options = {}

    def new_resource(self, args):
        self.options[args.name] = args.opts
        return args.name, args.inputs

    def call(self, args):
        return {}


def mocked(program):
    ferrule.runtime.set_mocks(recorder := Recorder())
    ferrule.runtime.test(program)()
    return recorder.options


def test_mocks_get_the_resolved_options():
    def program():
        group = Group("g", ResourceOptions(protect=True, providers=[Provider("p")]))
        timeouts = ferrule.CustomTimeouts(create="1m")
        own = ResourceOptions(parent=group, depends_on=[Thing("a")], delete_before_replace=False)
        Thing("b", own.merge(ResourceOptions(custom_timeouts=timeouts, aliases=[ferrule.Alias(name="old")])))

    opts = mocked(program)["b"]
    assert (opts.protect, opts.delete_before_replace, opts.retain_on_delete) == (True, False, None)
    assert [it.pulumi_resource_name for it in (opts.parent, opts.provider, *opts.depends_on)] == [
        "g",
        "p",
        "a",
    ]
    assert (opts.custom_timeouts.create, opts.aliases[0].name) == ("1m", "old")


@pytest.mark.parametrize(
    ("written", "sent"),
    [
        ("main_pool.scaling_config.desired_size", "mainPool.scalingConfig.desiredSize"),
        ("extra_pools[0].pool_name", "extraPools[0].poolName"),
        ("zone_pools.zone_a.node_labels.team_name", "zonePools.zone_a.nodeLabels.team_name"),
        ("tags.cost_center", "tags.cost_center"),
        (".node_count", "nodeCount"),
    ],
)
def test_paths_are_translated_at_every_depth(written, sent, caplog):
    options = mocked(lambda: Cluster("c", ResourceOptions(ignore_changes=written)))
    assert options["c"].ignore_changes == [sent]
    assert not [record for record in caplog.records if record.levelno >= logging.WARNING]


@pytest.mark.parametrize(
    ("written", "meant"),
    [("main_pool.scaling_confg", "scaling"), ("extra_pools.pool_name", "[*]")],
)
def test_a_wrong_path_warns_with_the_fix_and_the_line(written, meant, caplog):
    mocked(lambda: Cluster("c", ResourceOptions(replace_on_changes=[written])))
    (warning,) = caplog.messages
    assert warning.startswith("ferrule:")
    assert meant in warning.replace(written, "")
    assert f"{__file__}:" in warning


def test_descendants_get_options_by_type():
    def program():
        group = Group(
            "g", ResourceOptions(descendants=[{"type": "*:Cluster", "ignore_changes": ["node_count"]}])
        )
        Cluster("c", ResourceOptions(parent=group))
        Thing("t", ResourceOptions(parent=group))

    options = mocked(program)
    assert (options["c"].ignore_changes, options["t"].ignore_changes) == (["nodeCount"], None)


def test_path_quotes_what_needs_it():
    assert ferrule.path("metadata", "labels", "app.example/tier") == 'metadata.labels["app.example/tier"]'
    assert ferrule.path("rules", 0, "cidr") == "rules[0].cidr"
    for wrong in (None, -1, True):
        with pytest.raises(TypeError, match="keys and indexes"):
            ferrule.path("rules", wrong)


def test_wrong_options_say_what_was_expected():
    with pytest.raises(TypeError, match="did you mean `ignore_changes`"):
        ResourceOptions(ignoreChanges=["a"])
    with pytest.raises(TypeError, match="protect expected a boolean, but got a string"):
        mocked(lambda: Thing("a", ResourceOptions(protect="false")))
    with pytest.raises(TypeError, match="parent expected a resource"):
        mocked(lambda: Thing("a", ResourceOptions(parent="name")))


def test_an_output_as_the_provider_is_ignored_with_a_warning(caplog):
    options = mocked(lambda: Thing("a", ResourceOptions(provider=Output.from_input(Provider("p")))))
    assert options["a"].provider is None
    assert "provider is an Output" in caplog.text


def test_a_test_that_would_hang_fails():
    with pytest.raises(RuntimeError, match=r"deferred output at .*ferrule_tests.py.* never settled"):
        mocked(lambda: ferrule.deferred_output()[0])


def test_a_list_where_the_type_has_none_is_refused_by_path():
    with pytest.raises(ValueError, match=r"mainPool\.poolName"):
        mocked(lambda: Cluster("c", main_pool=PoolArgs(pool_name=["a"])))


def test_a_secret_that_does_not_fit_its_type_stays_hidden():
    with pytest.raises(ValueError, match="node_size") as failure:
        mocked(lambda: Cluster("c", node_size=Output.secret("hunter2")).node_size)
    assert "hunter2" not in str(failure.value)


T = typing.TypeVar("T")
OPTIONAL = typing.Optional  # Spelled so that no linter modernises it.


@pytest.mark.parametrize(
    "argument",
    [
        int,
        None,
        "Name",
        typing.Any,
        T,
        list[T],
        list["Stack"],
        int | None,
        OPTIONAL["Name"],
        ferrule.Input[str],
    ],
)
def test_the_quick_input_subscript_gives_what_typing_would(argument):
    slow = typing.Union[T, abc.Awaitable[T], "Output[T]"][argument]
    quick = ferrule.Input[argument]
    assert (type(quick), quick.__args__, quick.__parameters__) == (
        type(slow),
        slow.__args__,
        slow.__parameters__,
    )


RULES = {"lab:index:Thing": {"forceNew": ["engine", "topic"]}}


def test_a_second_run_is_planned_against_the_first():
    stack = Stack(rules=RULES)
    stack.up(lambda: Thing("db", engine="pg", size=1)).assert_created("db")
    stack.plan(lambda: Thing("db", engine="pg", size=1)).assert_no_changes()
    stack.plan(lambda: None).assert_deleted("db")
    resized = stack.plan(lambda: Thing("db", engine="pg", size=2))
    resized.assert_updated("db")
    resized.assert_not_replaced("db")
    assert [step["op"] for step in resized.steps] == resized.ops("db") == ["update"]


def test_a_failed_assertion_prints_the_plan():
    stack = Stack(rules=RULES)
    stack.up(lambda: Thing("db", engine="pg"))
    plan = stack.plan(lambda: Thing("db", engine="mysql"))
    plan.assert_replaced("db")
    with pytest.raises(AssertionError) as failure:
        plan.assert_not_replaced("db")
    assert plan.reasons("db")[0] in str(plan)
    assert str(plan).strip() in str(failure.value)


def test_a_dependent_is_deleted_first():
    async def program():
        await asyncio.sleep(0)
        options = ResourceOptions(delete_before_replace=True)
        Thing("subscription", topic=Thing("topic", options, engine=ferrule.Config().require("engine")).id)

    stack = Stack(rules=RULES, config={"engine": "a"})
    stack.up(program)
    plan = stack.plan(program, {"engine": "b"})
    plan.assert_deleted_first("subscription")
    plan.assert_deleted_before("subscription", "topic")


def test_protection_fails_the_plan():
    stack = Stack()
    stack.up(lambda: Thing("db", ResourceOptions(protect=True)))
    stack.plan(lambda: None).assert_fails("protect")
    with pytest.raises(AssertionError, match="protect"):
        stack.up(lambda: None)


def test_runs_leak_nothing_into_each_other_or_into_mocks():
    def broken():
        ferrule.runtime.register_stack_transformation(lambda _: 1 / 0)
        ferrule.deferred_output()
        raise KeyError("mine")

    ferrule.runtime.set_mocks(recorder := Recorder(), project="mocked")
    stack = Stack(project="planned", config={"only": "here"})
    with pytest.raises(KeyError, match="mine"):
        stack.up(broken)
    stack.up(lambda: Thing("a")).assert_created("a")
    Stack().plan(lambda: Thing("a")).assert_created("a")
    assert (ferrule.get_project(), ferrule.runtime.get_config("planned:only")) == ("mocked", None)
    ferrule.runtime.test(lambda: Thing("b"))()
    assert list(recorder.options) == ["b"]
