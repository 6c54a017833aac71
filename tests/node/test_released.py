"""A stack that release 0.1.0 deployed shows no diff.

The requests hold text that the official serializer wrote, so only their digests are kept. A new version of
the official package needs a new recording: install the release in tests/node_modules, and run this file as a
script with PYTHONPATH=tests.
"""

import hashlib
import json
from pathlib import Path

from support import launch, normalise
from support.tools import TESTS

FOLDER = Path(__file__).parent / "released"


def digests():
    run = launch(FOLDER / "program.js", config={"project:name": "web"})
    assert run.code == 0, run.output
    found = {
        "official": json.loads((TESTS / "node_modules/@pulumi/pulumi/package.json").read_text())["version"]
    }
    for text in normalise(run.monitor, "node"):
        request = json.loads(text)
        subject = request.get("name") or request.get("urn", "").split("::")[-1]
        found[f"{request['call']} {subject}".strip()] = hashlib.sha256(text.encode()).hexdigest()[:20]
    return found


def test_the_requests_are_those_of_the_release():
    assert digests() == json.loads((FOLDER / "digests.json").read_text())


if __name__ == "__main__":
    (FOLDER / "digests.json").write_text(json.dumps(digests(), indent=2, sort_keys=True) + "\n")
