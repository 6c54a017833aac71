"""The CI recipe in the manual, run as it is written there."""

import os
import re
import subprocess
import sys
import textwrap
from pathlib import Path

PAGE = Path(__file__).parents[2] / "sdk-docs" / "manual" / "pull-requests.md"
# Stands for GitHub: it edits the last comment, or adds one.
GH = """#!/bin/sh
[ "$*" = "pr comment 7 --edit-last --create-if-none --body-file comment.md" ] && cp comment.md posted.md
"""


def steps():
    blocks = re.findall(r"^ {8}run: \|\n((?: {10}.*\n)+)", PAGE.read_text(), re.MULTILINE)
    return [textwrap.dedent(it).replace("--stack prod", "--stack dev") for it in blocks]


def job(project, labels, deploy):
    """The status of the first step, and the comment that the second leaves."""
    stack = project.stack
    variables = {"LABELS": ",".join(labels), "DEPLOY": str(deploy).lower(), "NUMBER": "7"}
    env = stack.command(env=variables).env
    env["PATH"] = os.pathsep.join([str(stack.folder / "bin"), str(Path(sys.executable).parent), env["PATH"]])
    (gh := stack.folder / "bin" / "gh").write_text(GH)
    gh.chmod(0o755)
    gate, comment = (
        subprocess.run(["bash", "-e", "-c", it], cwd=stack.project, env=env, stdin=subprocess.DEVNULL)
        for it in steps()
    )
    assert comment.returncode == 0
    return gate.returncode, (stack.project / "posted.md").read_text()


def test_a_label_approves_one_replacement_for_one_pull_request(current):
    current.configure(keep=["@stateful"])
    current.deploy('db("db", {"key": 1})')
    current.write('db("db", {"key": 2})')
    code, comment = job(current, ["bug", "allow:other", "allow-delete:db"], deploy=False)
    assert code == 3 and "Gate: closed" in comment, comment
    assert job(current, [], deploy=True)[0] == 3
    approved = ["needs review", "allow-replace:db"]
    code, comment = job(current, approved, deploy=False)
    assert (code, "Let through by an approval" in comment, current.deleted) == (0, True, []), comment
    code, comment = job(current, approved, deploy=True)
    assert (code, "Deployed" in comment, len(current.deleted)) == (0, True, 1), comment
    current.write('db("db", {"key": 3})')
    assert (job(current, [], deploy=True)[0], len(current.deleted), current.protected) == (3, 1, {"db"})
