from ferrule.testing import Stack

RULES = {"aws:rds:Instance": {"forceNew": ["engine", "identifier"]}}


def test_resizing_keeps_the_database():
    stack = Stack.from_project(".", rules=RULES)
    stack.up()
    plan = stack.plan(config={"size": "db.t3.large"})
    plan.assert_updated("db")
