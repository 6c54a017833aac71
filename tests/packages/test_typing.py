"""To mypy and pyright, as at run time, `pulumi` and `ferrule` are one SDK."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.launch import environment
from support.users_tools import tool

PROGRAM = Path(__file__).parent / "programs/typed.py"
#: Prints an import of each name that a view has. Under the official SDK, only those that it defines.
EVERY_NAME = """
import importlib, ferrule
from ferrule._names import VIEWS
for view in ["pulumi", *VIEWS.keys() - {"pulumi._utils", "pulumi._types"}]:
    module = importlib.import_module(view)
    for name in dir(module):
        is_own = getattr(getattr(module, name), "__module__", None) == view and name != "T"
        if name[0] != "_" and (is_own or name in getattr(module, "__all__", ()) or ferrule.is_active()):
            print(f"from {view} import {name}")
"""


def errors(checker, folder, file):
    """The numbers of the lines that have one, and all that was said."""
    commands = {
        "mypy": [sys.executable, "-m", "mypy", "--strict"],
        "pyright": ["node", tool("pyright"), "--pythonpath", sys.executable],
    }
    done = subprocess.run([*commands[checker], file], cwd=folder, capture_output=True, text=True)
    found = re.findall(rf"{file}:(\d+):(?:\d+ -)? (?:error|warning)", done.stdout)
    assert done.returncode == (1 if found else 0), done.stdout + done.stderr
    return set(map(int, found)), done.stdout


@pytest.fixture(scope="module")
def folder(tmp_path_factory):
    return tmp_path_factory.mktemp("typed")


@pytest.mark.parametrize("checker", ["mypy", "pyright"])
def test_ferrules_options_go_into_a_provider_package_and_a_misspelt_one_does_not(checker, folder):
    shutil.copy(PROGRAM, folder)
    lines = PROGRAM.read_text(encoding="utf-8").splitlines()
    found, said = errors(checker, folder, PROGRAM.name)
    assert found == {number for number, line in enumerate(lines, 1) if line.endswith("# wrong")}, said


@pytest.mark.parametrize("checker", ["mypy", "pyright"])
def test_the_stubs_have_every_name_that_the_views_have(checker, folder):
    official, ours = (
        set(subprocess.check_output([sys.executable, "-c", EVERY_NAME], env=environment(sdk)).splitlines())
        for sdk in ("official", "ferrule")
    )
    assert len(official & ours) > 200
    lines = (b"%s as _%d\n" % (line, number) for number, line in enumerate(sorted(official & ours)))
    (folder / "names.py").write_bytes(b"".join(lines))
    found, said = errors(checker, folder, "names.py")
    assert not found, said
