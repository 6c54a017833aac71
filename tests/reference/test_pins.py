"""The versions that Ferrule says it follows are the ones that it is tested against."""

import json
import re
from importlib.metadata import version

from support.references import NEWEST
from support.tools import TESTS


def test_the_core_names_the_newest_references():
    stated = dict(
        re.findall(r'const (\w+): &str = "(.+)"', (TESTS.parent / "core/src/reference.rs").read_text())
    )
    node = json.loads((NEWEST.node_modules / "@pulumi/pulumi/package.json").read_text())["version"]
    assert stated == {"PYTHON": version("pulumi"), "NODE": node}
