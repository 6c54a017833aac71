"""Every export of the official package is matched, or listed in the manual as unsupported."""

import json
import re
from pathlib import Path

import pytest
from support.references import NEWEST

HERE = Path(__file__).parent
MANUAL = HERE.parent.parent / "sdk-docs/manual/node.md"


@pytest.mark.e2e
def test_each_official_name_is_matched_or_listed(node):
    script, env = NEWEST.stage(HERE / "walk-exports.js")
    result = node(script.parent, script, env=env)
    assert result.returncode == 0, result.stdout
    report = json.loads(result.stdout)
    assert report["checked"] > 300
    section = MANUAL.read_text().split("## Unsupported names")[1]
    assert set(report["unmatched"]) == set(re.findall(r"`([\w.]+)`", section.split("\n\n")[2]))
