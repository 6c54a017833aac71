"""Requests that could lose or leak something, and what is said instead."""

import pytest
from support import ALL_FEATURES, UNKNOWN, Monitor, assert_same_requests, callbacks
from support.rpc import resource_pb2
from support.script import assert_failed, line, run


def test_recover_leaves_the_output_of_a_failed_resource_unknown(tmp_path):
    body = 'thing("user", v=thing("bad", v=1).v.recover(lambda _: "fallback"))'
    official, ours = (
        run(tmp_path, body, sdk, monitor=Monitor(failing={"bad"})) for sdk in ("official", "ferrule")
    )
    assert_failed(ours)
    user = ours.monitor.registered()["user"]
    assert user["object"] == {"v": UNKNOWN}
    assert user["dependencies"] == official.monitor.registered()["user"]["dependencies"] != []


def test_no_option_takes_a_secret(tmp_path):
    options = {
        "id": "secret",
        "aliases": "[pulumi.Alias(name=secret)]",
        "import_": "secret",
        "version": "secret",
        "ignore_changes": "[secret]",
        "custom_timeouts": "pulumi.CustomTimeouts(create=secret)",
    }
    body = 'secret = Output.secret("hunter2")\n'
    for name, value in options.items():
        body += f'thing("a-{name}", ResourceOptions({name}={value})).urn.recover(print)\n'
    result = run(tmp_path, body)
    assert_failed(result)
    assert "hunter2" not in result.output + str(result.monitor.calls)
    said = result.stdout.splitlines()
    assert [
        name for name in options if not any(f"option {name}" in it and "secret" in it for it in said)
    ] == []


def test_an_output_in_a_string_stops_its_resource_in_strict_mode(tmp_path):
    body = """thing("b", url=f"db-{thing('a').id}")"""
    result = run(tmp_path, body, config={"ferrule:strict": "true"})
    assert_failed(result)
    assert set(result.monitor.registered()) == {"a"}
    assert line(body, "url=") in result.monitor.messages("error")[0]


def test_a_name_is_shown_escaped(tmp_path):
    body = r"""
name = "a\x1b[2J<{%fg 1%}>\nerror: x\u202e\u009b"
thing(name, ResourceOptions(ignore_changes=["tags."]))
threading.Thread(target=thing, args=[name]).start()
"""
    result = run(tmp_path, body)
    assert len(result.monitor.messages("warning")) == len(result.monitor.messages("error")) == 1
    assert [it for it in ("\x1b", "<{%", "\nerror: x", "\u202e", "\x9b") if it in result.output] == []


def test_inputs_are_read_after_depends_on_and_other_options_after_the_parent(tmp_path):
    body = """
gate = asyncio.get_running_loop().create_future()
slow, items, paths = thing("slow", v=gate), [], []
thing("dependent", ResourceOptions(depends_on=[slow]), items=items)
thing("child", ResourceOptions(parent=slow, ignore_changes=paths), items=items)
thing("reader", v=[items, slow.id, items])
def later(_):
    items.append(1), paths.append("late"), gate.set_result(1)
thing("quick").id.apply(later)
"""
    official, ours = (run(tmp_path, body, sdk).monitor for sdk in ("official", "ferrule"))
    assert_same_requests(official, ours, "python")
    sent = ours.registered()
    assert sent["dependent"]["object"] == {"items": [1]}
    assert (sent["child"]["object"], sent["child"]["ignoreChanges"]) == ({"items": []}, ["late"])
    assert sent["reader"]["object"] == {"v": [[], "slow-id", [1]]}


def test_an_answer_that_comes_at_once_overtakes_no_apply(tmp_path):
    body = """
class Slow(dict):
    def __iter__(self):
        time.sleep(0.5)
        return super().__iter__()
first, items, paths = thing("first"), [], []
thing("slow", v=Slow(a=1))
thing("reader", id_=first.id, items=items)
thing("ignorer", ResourceOptions(ignore_changes=paths))
Output.from_input(1).apply(str).apply(lambda text: (items.append(text), paths.append("late")))
"""
    sent = run(tmp_path, body).monitor.registered()
    assert (sent["reader"]["object"]["items"], sent["ignorer"]["ignoreChanges"]) == (["1"], ["late"])


def test_a_dict_may_change_its_size_while_it_is_waited_in(tmp_path):
    body = """
first = thing("first")
tags = {"id": first.id.apply(lambda id: tags.update(added=1) or tags.pop("gone") and id), "gone": 1}
thing("a", tags=tags)
"""
    assert run(tmp_path, body).monitor.registered()["a"]["object"] == {"tags": {"id": "first-id", "added": 1}}


@pytest.mark.parametrize("prefix", ["", "async "])
def test_a_state_migration_cannot_use_the_engine_that_waits_for_it(tmp_path, prefix):
    class Migrating(Monitor):
        def RegisterResource(self, request):
            for migration in request.state_migrations:
                question = resource_pb2.StateMigrationRequest(urn="the-urn", old_state=b"[]")
                callbacks._ask(migration, question, resource_pb2.StateMigrationResponse)
            return super().RegisterResource(request)

    body = f'{prefix}def migrate(_):\n    thing("inner")\n'
    body += 'thing("a", ResourceOptions(state_migrations=[migrate]))'
    result = run(tmp_path, body, monitor=Migrating(features=ALL_FEATURES))
    assert_failed(result)
    assert "The state migration of the-urn can't make a resource" in result.output
