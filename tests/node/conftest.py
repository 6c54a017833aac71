import subprocess

import pytest
from support import launch, write_program
from support.compilers import Toolchains
from support.launch import environment

PRELUDE = """const pulumi = require("@pulumi/pulumi");
class Thing extends pulumi.CustomResource { constructor(...args) { super("lab:index:Thing", ...args); } }
"""


@pytest.fixture
def run_script(tmp_path):
    """Runs JavaScript that has `pulumi` and `Thing`. Its own first line is line 3 of index.js."""

    def run(source, files=None, **options):
        return launch(write_program(tmp_path, {"index.js": PRELUDE + source, **(files or {})}), **options)

    return run


@pytest.fixture
def node():
    """Runs Node outside any deployment."""

    def run(folder, *args, env=None):
        variables = environment("ferrule") | {"NO_COLOR": "1"} | (env or {})
        return subprocess.run(
            ["node", *args],
            cwd=folder,
            env=variables,
            stdout=subprocess.PIPE,
            stderr=subprocess.STDOUT,
            text=True,
            timeout=180,
            check=False,
        )

    return run


@pytest.fixture(scope="session")
def toolchains(tmp_path_factory):
    return Toolchains(tmp_path_factory.mktemp("toolchains"))
