"""One set of options gives the same request from every language.

In vectors.json, `{"$resource": name}` is an earlier entry's resource, and `wire` lists every option field of
the request that is set.
"""

import json
import os
import re
from pathlib import Path

import pytest
from support import launch, write_program
from support.tools import TESTS

HERE = Path(__file__).parent
VECTORS = json.loads((HERE / "vectors.json").read_text(encoding="utf-8"))
ROOT = "urn:pulumi:dev::project::pulumi:pulumi:Stack::project-dev"
NOT_OPTIONS = {"type", "name", "custom", "object", "propertyDependencies", "sourcePosition", "stackTrace"}
NOT_OPTIONS |= {"acceptSecrets", "acceptResources", "supportsPartialValues", "supportsResultReporting"}


def options(request):
    """The official Node SDK always sends `aliasSpecs`, and each official SDK one empty message."""
    fields = {k: v for k, v in request.items() if k not in {*NOT_OPTIONS, "aliasSpecs"} and v != {}}
    return {k: v for k, v in fields.items() if (k, v) != ("parent", ROOT)}


@pytest.mark.parametrize("language", ["rust", "python", "node", "kotlin"])
def test_the_options_on_the_wire_are_the_same(language, java, compiled, tmp_path, monkeypatch):
    monkeypatch.setenv("VECTORS", str(HERE / "vectors.json"))
    if language == "rust":
        target = Path(os.environ.get("CARGO_TARGET_DIR", TESTS.parent / "target"))
        run = compiled([target / "debug/examples/vectors"])
    elif language == "kotlin":
        run = compiled([*java, "programs.MainKt", "vectors"])
    else:
        file = HERE / "programs" / {"python": "vectors.py", "node": "vectors.js"}[language]
        run = launch(write_program(tmp_path, {file.name: file.read_text()}) / file.name)
    assert run.code == 0, run.output
    assert run.sdks == {"ferrule"}
    sent = {name: options(request) for name, request in run.monitor.registered().items()}
    assert sent == {vector["name"]: vector["wire"] for vector in VECTORS}


def test_the_vectors_use_every_option_that_kotlin_sends():
    record = (TESTS.parent / "bindings-uniffi/src/generated_options.rs").read_text()
    used = {name for vector in VECTORS for name in vector["options"]}
    # Two read a resource instead of registering one, and the third needs types, which Kotlin lacks.
    assert set(re.findall(r'\("(\w+)", self\.', record)) == used | {"id", "urn", "ignoreAllExcept"}
