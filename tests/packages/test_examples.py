"""Both examples, deployed and previewed by the current CLI from the built wheel and tarball."""

import json
import shutil
import subprocess
import sys
from importlib.metadata import version

import pytest
from support import Stack
from support.tools import TESTS

REPLACED = ["create-replacement", "replace", "delete-replaced"]
DELETED_FIRST = ["delete-replaced", "replace", "create-replacement"]
STEPS = {
    "nginx": {"nginx": REPLACED},
    "buckets": {"logs": DELETED_FIRST, "logs-policy": DELETED_FIRST, "site": ["update"]},
}


@pytest.fixture(scope="module")
def installed(language, request, tmp_path_factory):
    """A folder outside the checkout, with the package beside the official SDK."""
    folder = tmp_path_factory.mktemp(language)
    if language == "python":
        subprocess.run([sys.executable, "-m", "venv", folder], check=True)
        packages = [request.getfixturevalue("wheel"), f"pulumi=={version('pulumi')}"]
        install = [folder / "bin/python", "-m", "pip", "install", "--quiet", "--no-compile"]
    else:
        (folder / "package.json").write_text("{}")
        pins = json.loads((TESTS / "package.json").read_text())["dependencies"]
        others = [f"{name}@{pins[name]}" for name in ("@pulumi/pulumi", "@types/node", "typescript")]
        packages = [request.getfixturevalue("tarball"), *others]
        install = ["npm", "install", "--no-audit", "--no-fund", "--prefer-offline"]
    subprocess.run([*install, *packages], cwd=folder, check=True)
    return folder


@pytest.mark.parametrize("example", STEPS)
def test_an_example_is_deployed_previewed_and_changed(example, language, installed, engine, tmp_path):
    source = TESTS.parent / "examples" / example
    suffix, entry = {"python": (".py", "__main__.py"), "node": (".ts", "index.ts")}[language]
    with Stack(engine, tmp_path, packages=("aws", "kubernetes")) as stack:
        stack.provider.rules = json.loads((source / "rules.json").read_text())
        stack.env["PULUMI_PYTHON_CMD"] = str(installed / "bin/python") if language == "python" else ""
        (stack.project / "node_modules").symlink_to(installed / "node_modules")
        for file in source.glob(f"*{suffix}"):
            shutil.copy(file, stack.project)

        stack.write({entry: (source / f"before{suffix}").read_text()})
        assert stack.up().ops == {name: ["create"] for name in STEPS[example]}
        stack.preview("--expect-no-changes")
        stack.write({entry: (source / f"after{suffix}").read_text()})
        preview = stack.preview()
        assert (preview.ops, preview.warnings) == (STEPS[example], [])
        assert stack.up().ops == STEPS[example]
