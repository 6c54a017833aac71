"""`ferrule up` with resources in an `apply`. Its rounds together do what one `pulumi up` would."""

import pytest

from .test_up import UP, done

IN_APPLY = """const net = thing("net", { size: %s, out: undefined });
    pulumi.all([net.size, net.out]).apply(([size]) => { %s });"""


@pytest.mark.parametrize("is_deployed", [False, True])
@pytest.mark.parametrize("body", ['db("db", { key: 1 })', 'db("db", { key: 1, size })'])
def test_a_kept_resource_in_an_apply_is_deployed(current, body, is_deployed):
    current.configure(keep=["@stateful"] * is_deployed)
    current.deploy(IN_APPLY % (1, body))
    current.configure(keep=["@stateful"])
    assert current.ferrule("preview", IN_APPLY % (2, body)).code == 3
    result = current.ferrule(UP)
    assert (result.code, done(result)) == (0, ["update net", "update db"][: 1 + ("size" in body)]), result
    assert (current.deleted, current.protected) == ([], {"db"})


def test_a_kept_resource_in_an_apply_may_need_a_new_one(current):
    current.deploy(IN_APPLY % (1, 'db("db", { key: 1 })'))
    program = 'const added = thing("added", {});' + IN_APPLY % (2, 'db("db", { key: 1, group: added.id })')
    result = current.ferrule(f"{UP} --keep db", program)
    assert (result.code, sorted(done(result))) == (0, ["create added", "update db", "update net"]), result


@pytest.mark.parametrize("body", ['db("db", { key: size })', 'if (size < 2) db("db", { key: 1 })'])
def test_the_engine_stops_an_apply_that_destroys_a_kept_resource(project, body):
    project.deploy(IN_APPLY % (1, body))
    result = project.ferrule(f"{UP} --keep db", IN_APPLY % (2, body))
    assert (result.code, done(result), project.deleted) == (3, ["update net"], []), result
    assert "`db`" in result.stderr


@pytest.mark.parametrize("gate", ["--keep db", "--deny delete,replace"])
@pytest.mark.parametrize("body", ["", 'db("other", { key: 1 })', 'db("db", { key: 2 })'])
def test_an_edit_in_an_apply_that_destroys_closes_the_gate(current, body, gate):
    current.deploy(IN_APPLY % (1, 'db("db", { key: 1 })'))
    result = current.ferrule(f"{UP} {gate}", IN_APPLY % (2, body))
    assert (result.code, result.json["deployment"]["rounds"]) == (3, 0), result


def test_a_replacement_in_an_apply_is_approved_as_one(current):
    current.configure(keep=["@stateful"])
    current.deploy(IN_APPLY % (1, 'db("db", { key: 1 })'))
    closed = current.ferrule("up --yes", IN_APPLY % (2, 'db("db", { key: 2 })'))
    assert closed.code == 3 and "ferrule up --allow-replace db" in closed.stdout, closed
    approved = current.ferrule(f"{UP} --allow-replace db")
    assert (approved.code, current.deleted, current.protected) == (0, ["db-1"], {"db"}), approved


def test_an_unknown_inside_an_input_that_replaces_is_left_to_the_engine(current):
    program = """const net = thing("net", { size: %s, out: undefined });
        db("db", { key: { zone: net.out.apply(() => "a"), tier: %s } });"""
    current.deploy(program % (1, 1))
    edited = current.ferrule(f"{UP} --keep db", program % (2, 2))
    assert (edited.code, done(edited)) == (3, []), edited
    assert done(current.ferrule(f"{UP} --keep db", program % (2, 1))) == ["update net"]


def stopped(first, second):
    """A program of two versions. `second` is registered only after the first round has been stopped."""
    stop = 'const afterwards = { dependsOn: first.id.apply(() => (key > 1 ? [thing("late", {})] : [])) };'
    return lambda key: f"const key = {key}, first = {first};\n{stop}\n{second}"


@pytest.mark.parametrize("link", ["replaceWith: [first]", "deletedWith: first"])
def test_a_replacement_follows_one_of_an_earlier_round(current, link):
    program = stopped('thing("first", { key })', f'thing("second", {{}}, {{ {link}, ...afterwards }})')
    current.deploy(program(1))
    result = current.ferrule(UP, program(2))
    assert result.code == 0 and result.json["deployment"]["rounds"] == 2, result
    assert [done(result).count(f"create-replacement {it}") for it in ("first", "second")] == [1, 1]


@pytest.mark.parametrize("flags", ["", "-- --refresh"])
def test_a_resource_is_replaced_with_its_provider_of_an_earlier_round(current, flags):
    provider = 'new pulumi.ProviderResource("lab", "first", { region: `region${key}` })'
    program = stopped(provider, 'thing("second", {}, { provider: first, ...afterwards })')
    current.deploy(program(1))
    result = current.ferrule(f"{UP} {flags}", program(2))
    assert result.code == 0 and result.json["deployment"]["rounds"] == 2, result
    assert (current.deleted, current.stack.resources()["second"]["id"]) == (["second-1"], "second-2")


def test_a_provider_that_no_preview_has_asked_stops_the_command(current):
    program = """const first = new pulumi.ProviderResource("lab", "first", { region: "%s" });
        first.id.apply(() => thing("second", {}, { provider: first }));"""
    current.deploy(program % "north")
    result = current.ferrule("up --yes", program % "south")
    assert result.code == 1 and "`second` may have to be replaced" in result.stdout, result
    assert [it["call"] for it in current.cloud.calls] == ["Create"]


def test_the_old_copy_of_a_resource_with_a_timestamp_is_deleted(current):
    program = stopped('thing("first", { key, stamp: `${Date.now()}` })', "")
    current.deploy(program(1))
    result = current.ferrule(UP, program(2))
    assert (result.code, current.deleted) == (0, ["first-1"]), result
