"""No rename or shift loses an object of a type with a fixed identity. moto says what exists.

The tests share a stack, with a list of two objects of each type, and each leaves it clean.
"""

import re
import shutil

import pytest
from support.tools import TESTS

from .objects import REFUSE_DUPLICATES, objects, owners

KINDS = list(objects("any"))
OVERWRITTEN = [kind for kind in KINDS if kind not in REFUSE_DUPLICATES]


class Lists:
    def __init__(self, declared, moto):
        self.declared, self.moto = declared, moto
        self.first, self.second, self.extra = (f"{declared.language}-{it}" for it in ("one", "two", "three"))
        self.owners = owners(self.first) | owners(self.second) | owners(self.extra)
        #: By kind, the resources that are deployed.
        self.deployed = {kind: self.listed(kind, [self.first, self.second]) for kind in KINDS}
        for key in (self.first, self.second, self.extra):
            # Replication needs versioning, and the tests rename the resource that it would depend on.
            moto.ask("s3", "create_bucket", Bucket=f"{key}-copied")
            enabled = {"Status": "Enabled"}
            moto.ask("s3", "put_bucket_versioning", Bucket=f"{key}-copied", VersioningConfiguration=enabled)
        self.up(self.deployed, sdk="official")
        self.lenient = shutil.copy(declared.stack.project / "Pulumi.dev.yaml", declared.stack.folder)
        level = ["--path", "ferrule:checks.same-object", "warn"]
        declared.stack.cli("config", "set", "--stack", "dev", "--config-file", self.lenient, *level)
        state = declared.stack.resources()
        self.objects = {key: objects(key, state[f"zone_{key}"]["id"]) for key in (self.first, self.second)}

    def one(self, kind, key, **options):
        if kind == "s3-BucketReplicationConfig":
            # moto returns other rules than it was given.
            options["ignoreChanges"] = ["rules"]
        return objects(key)[kind].resource | {"options": {"replacementTrigger": "first"} | options}

    def listed(self, kind, keys, **options):
        return {f"{kind}-{index}": self.one(kind, key, **options) for index, key in enumerate(keys)}

    def program(self, by_kind):
        return self.owners | {name: it for resources in by_kind.values() for name, it in resources.items()}

    def up(self, by_kind, **options):
        return self.declared.up(self.program(by_kind), **options)

    def lost(self):
        each = ((kind, key, it) for key, by_kind in self.objects.items() for kind, it in by_kind.items())
        return [f"{kind} of {key}" for kind, key, it in each if not it.exists(self.moto)]

    def refusals(self, changed):
        """Tries twice to deploy the changes, by kind, and gives each one's messages.

        The first refusal ends a run, so the messages come from a preview in which they are only warnings.
        """
        for _ in range(2):
            self.assert_refused(changed)
        found = by_kind(self.declared.stack.preview("--config-file", self.lenient), "warning")
        assert sorted(found) == sorted(changed)
        return found

    def assert_refused(self, changed):
        assert by_kind(self.up(self.deployed | changed, check=False))
        assert self.lost() == []

    def settle(self, changed):
        """Deploys the mended program, which must keep every object and leave nothing to do."""
        self.deployed |= changed
        outcome = self.up(self.deployed)
        assert self.lost() == []
        self.declared.assert_clean()
        return outcome


def by_kind(outcome, severity="error"):
    """The errors at the end of a run come as one message, with a line for each."""
    found, messages = {}, (it for it in outcome.messages(severity) if "same-object" in it)
    for line in (line for it in messages for line in it.strip().splitlines()):
        found.setdefault(re.search(r"`(\w+-\w+)-\w+`", line)[1], []).append(line)
    return found


@pytest.fixture(scope="module")
def lists(declared, moto):
    moto.ask("s3", "create_bucket", Bucket="access-logs", ACL="log-delivery-write")
    lists = Lists(declared, moto)
    assert lists.lost() == []
    return lists


def test_each_row_of_the_table_is_tried(lists):
    table = (TESTS.parent / "core/src/identity/table.rs").read_text()
    rows = {f"aws:{token}" for token in re.findall(r'&\[\s*"(\w+/\w+:\w+)"', table)}
    assert len(rows) >= 37
    assert rows - {it["type"] for it in lists.declared.stack.resources().values()} == set()


@pytest.mark.parametrize("deletes_first", [False, True])
@pytest.mark.parametrize("edit", ["drop", "insert"])
def test_a_shift_is_refused(lists, edit, deletes_first):
    keys = {"drop": [lists.second], "insert": [lists.extra, lists.first, lists.second]}[edit]
    found = lists.refusals(
        {kind: lists.listed(kind, keys, deleteBeforeReplace=deletes_first) for kind in KINDS}
    )
    assert [kind for kind, messages in found.items() if "name each item by a key" not in messages[0]] == []
    assert {op for op, _ in lists.up(lists.deployed).steps} == {"same"}


def test_a_replacement_that_is_the_same_object_is_mended_in_the_state(lists):
    def replaced(kind):
        return lists.deployed[kind] | {f"{kind}-0": lists.one(kind, lists.first, replacementTrigger="second")}

    changed = {kind: replaced(kind) for kind in OVERWRITTEN}
    found = by_kind(lists.up(lists.deployed | changed, check=False))
    assert (sorted(found), lists.lost()) == (sorted(changed), [])
    lists.assert_refused(changed)
    lists.declared.drop_as_told(message for messages in found.values() for message in messages)
    lists.settle(changed)


def test_removing_one_of_two_declarations_is_mended_in_the_state(lists):
    twice = {
        kind: lists.deployed[kind] | {f"{kind}-twin": lists.one(kind, lists.second)} for kind in OVERWRITTEN
    }
    lists.up(lists.deployed | twice, sdk="official")
    found = by_kind(lists.up(lists.deployed, check=False))
    assert (sorted(found), lists.lost()) == (sorted(twice), [])
    lists.assert_refused({})
    lists.declared.drop_as_told(message for messages in found.values() for message in messages)
    lists.settle({})


def test_a_rename_is_mended_by_the_alias_in_the_message(lists):
    def renamed(kind, **fields):
        first, second = lists.deployed[kind].values()
        return {f"{kind}-0": first, f"{kind}-renamed": second | fields}

    found = lists.refusals({kind: renamed(kind) for kind in KINDS})
    code, output = lists.declared.ferrule("preview")
    assert code == 3
    assert [
        kind for kind in KINDS if not re.search(f"stopped: same-object.*\n *`{kind}-renamed`", output)
    ] == [], output
    aliases = {
        kind: re.search(r"aliases(?:=|: )\[(.*?)\]", messages[0])[1] for kind, messages in found.items()
    }
    outcome = lists.settle({kind: renamed(kind, aliases=[aliases[kind]]) for kind in KINDS})
    assert {op for op, _ in outcome.steps} == {"same"}


def test_a_shift_is_mended_by_keys_and_ferrule_refactor(lists):
    by_key = {kind: {f"{kind}-two": lists.one(kind, lists.second)} for kind in KINDS}
    lists.declared.declare(lists.program(by_key))
    code, output = lists.declared.ferrule("refactor", "--write")
    assert code == 0, output
    dropped = lists.objects.pop(lists.first)
    assert {op for op, _ in lists.settle(by_key).steps} == {"same", "delete"}
    assert [kind for kind, it in dropped.items() if it.exists(lists.moto)] == []
