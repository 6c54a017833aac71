"""What a program adds to its inputs before it yields is deployed."""

from support import Stack

PROGRAM = """
from pulumi import CustomResource
ids = []
CustomResource("lab:index:Thing", "a", {"ids": ids})
for n in range(10):
    CustomResource("lab:index:Thing", f"pad-{n}")
ids.append(CustomResource("lab:index:Thing", "b").id)
"""


def test_a_list_that_is_filled_after_the_constructor(current_engine, sdk, tmp_path):
    with Stack(current_engine, tmp_path, sdk=sdk) as stack:
        stack.write({"__main__.py": PROGRAM})
        stack.up()
        state = stack.resources()
    assert stack.provider.live["a-1"] == {"ids": ["b-1"]}
    assert state["a"]["dependencies"] == [state["b"]["urn"]]
