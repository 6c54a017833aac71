"""One line of configuration keeps a database, a table and a bucket, with the data that is in them."""

import re

import pytest

from .objects import TRUST, resource

ROW = {"id": {"S": "order-1"}}
COLUMN = {"hashKey": "key", "attributes": [{"name": "key", "type": "S"}]}


class Shop:
    def __init__(self, declared, moto):
        self.declared, self.moto = declared, moto
        # moto gives every instance of a region the same id.
        self.region = {"python": "eu-north-1", "node": "eu-west-3"}[declared.language]
        database = {"engine": "postgres", "instanceClass": "db.t3.micro", "allocatedStorage": 20}
        database |= {"username": "owner", "password": "not-a-real-password", "skipFinalSnapshot": True}
        table = {
            "hashKey": "id",
            "attributes": [{"name": "id", "type": "S"}],
            "billingMode": "PAY_PER_REQUEST",
        }
        self.program = {
            "db": resource("rds.Instance", identifier="shop", region=self.region, **database),
            "orders": resource("dynamodb.Table", **table),
            "files": resource("s3.Bucket", forceDestroy=True),
            "worker": resource("iam.Role", assumeRolePolicy=TRUST),
        }
        declared.up(self.program, sdk="official")
        state = declared.stack.resources()
        self.table, self.bucket = state["orders"]["id"], state["files"]["id"]
        moto.ask("dynamodb", "put_item", TableName=self.table, Item=ROW)
        moto.ask("s3", "put_object", Bucket=self.bucket, Key="invoice.pdf", Body="paid")
        moto.ask("s3", "create_bucket", Bucket="someone-elses")
        self.database = self.created()
        declared.stack.cli("config", "set", "--stack", "dev", "--path", "ferrule:keep[0]", "@stateful")
        declared.up(self.program)

    def edited(self, name, options=None, **inputs):
        old = self.program[name]
        return self.program | {name: old | {"inputs": old["inputs"] | inputs, "options": options or {}}}

    def without(self, name):
        return {other: it for other, it in self.program.items() if other != name}

    def created(self):
        answer = self.moto.ask("rds", "describe_db_instances", self.region, DBInstanceIdentifier="shop") or ""
        return answer.partition('"InstanceCreateTime": ')[2].partition(",")[0]

    def assert_intact(self):
        assert self.created() == self.database != ""
        assert "order-1" in self.moto.ask("dynamodb", "scan", TableName=self.table)
        assert "invoice.pdf" in self.moto.ask("s3", "list_objects_v2", Bucket=self.bucket)

    def ferrule_up(self, program, *flags):
        self.declared.declare(program)
        return self.declared.ferrule("up", "--yes", *flags)


@pytest.fixture(scope="module")
def shop(declared, moto):
    return Shop(declared, moto)


ACCIDENTS = {
    "edit": ("db", lambda shop: shop.edited("db", engine="mysql")),
    "unprotected": ("db", lambda shop: shop.edited("db", {"protect": False}, storageEncrypted=True)),
    "removal": ("db", lambda shop: shop.without("db")),
    "rename": ("orders", lambda shop: shop.without("orders") | {"sales": shop.program["orders"]}),
    "read": ("files", lambda shop: shop.edited("files", {"id": "someone-elses"})),
}


@pytest.mark.parametrize("accident", ACCIDENTS)
def test_neither_command_destroys_what_is_kept(shop, accident):
    name, program = ACCIDENTS[accident]
    code, output = shop.ferrule_up(program(shop))
    assert code == 3, output
    shop.assert_intact()

    outcome = shop.declared.up(program(shop), check=False)
    assert outcome.code != 0
    assert "@stateful" in outcome.output and "ferrule:keep" in outcome.output
    # Where the engine doesn't tell the SDK which resource it refuses, the advice has a placeholder.
    assert set(re.findall(r"ferrule up --allow-\w+ (\w+)", outcome.output)) in ({name}, {"NAME"})
    shop.assert_intact()
    if accident == "rename":
        # The new table was created, and is kept too.
        code, output = shop.ferrule_up(shop.program, "--allow-delete", "sales")
        assert code == 0, output


def test_destroy_is_refused(shop):
    assert shop.declared.stack.run("destroy", "--yes", "--skip-preview", check=False).code != 0
    shop.assert_intact()


def test_harmless_changes_are_deployed(shop):
    program = shop.edited("orders", tags={"team": "red"})
    program["worker"] = shop.edited("worker", path="/service/")["worker"]
    code, output = shop.ferrule_up(program)
    assert code == 0, output
    shop.assert_intact()
    state = shop.declared.stack.resources()
    assert (state["orders"]["outputs"]["tags"], state["worker"]["outputs"]["path"]) == (
        {"team": "red"},
        "/service/",
    )
    shop.program = program


def test_an_approval_is_for_one_operation_once(shop):
    replaced = shop.edited("orders", **COLUMN)
    for program, flags in [
        (replaced, ["--allow-delete", "orders"]),
        (shop.without("orders"), ["--allow-replace", "orders"]),
        (replaced | {"db": shop.edited("db", engine="mysql")["db"]}, ["--allow-replace", "orders"]),
    ]:
        code, output = shop.ferrule_up(program, *flags)
        assert code == 3, output
    shop.assert_intact()

    code, output = shop.ferrule_up(replaced, "--allow-replace", "orders")
    assert code == 0, output
    successor = shop.declared.stack.resources()["orders"]
    assert (successor["protect"], successor["outputs"]["hashKey"]) == (True, "key")
    assert shop.moto.ask("dynamodb", "scan", TableName=shop.table) is None
    assert shop.created() == shop.database

    assert shop.declared.up(shop.program, check=False).code != 0
    assert shop.declared.stack.resources()["orders"]["id"] == successor["id"]
