"""The command's errors and warnings end with their codes."""

import pytest

from .programs import python

FILES = {
    "a.py": python('thing("a", {}); pulumi.runtime.invoke_output("lab:index:find", {})'),
    "exits.py": "import os; os._exit(4)",
    "broken.json": "{",
    "broken/Pulumi.yaml": "name: [shop]",
}


@pytest.mark.parametrize(
    ("line", "codes"),
    [
        ("plan --no-such-flag", ["invalid-argument"]),
        ("plan a.py --config size", ["invalid-argument"]),
        ("plan a.py --state broken.json", ["invalid-file"]),
        ("preview --from broken.json", ["invalid-file"]),
        ("inspect broken", ["invalid-project"]),
        ("inspect exits.py", ["process-failed"]),
        ("plan a.py --deny create --allow b", ["missing-mock", "unmatched-argument", *["gate-closed"] * 2]),
    ],
)
def test_each_message_has_its_code(ferrule, line, codes):
    result = ferrule(line, FILES)
    lines = (result.stdout + result.stderr).splitlines()
    messages = [it for it in lines if it.startswith(("error:", "warning:", "denied:"))]
    assert [it.rpartition(" ")[2] for it in messages] == [f"[{code}]" for code in codes], messages
