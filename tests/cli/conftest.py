import json
import subprocess
import sys
from dataclasses import dataclass
from pathlib import Path

import pytest
from support import write_program
from support.launch import environment
from support.tools import TESTS

COMMANDS = {
    "python": [Path(sys.executable).with_name("ferrule")],
    "node": ["node", TESTS / "node_modules" / ".bin" / "ferrule"],
}


@dataclass
class Result:
    code: int
    stdout: str
    stderr: str

    @property
    def json(self):
        assert self.stdout, self.stderr
        return json.loads(self.stdout)

    @property
    def steps(self):
        return [f"{step['op']} {step['name']}" for step in self.json["steps"]]


@pytest.fixture
def ferrule(tmp_path):
    """Runs the command of one package in `tmp_path`, after writing `files` there."""

    def run(
        line, files=None, *, package="python", stdout=subprocess.PIPE, stdin=subprocess.DEVNULL, env=None
    ):
        write_program(tmp_path, files or {})
        process = subprocess.run(
            [*COMMANDS[package], *(line.split() if isinstance(line, str) else line)],
            cwd=tmp_path,
            env=environment("ferrule") | {"NO_COLOR": ""} | (env or {}),
            stdin=stdin,
            stdout=stdout,
            stderr=subprocess.PIPE,
            text=True,
            timeout=120,
        )
        return Result(process.returncode, process.stdout, process.stderr)

    return run
