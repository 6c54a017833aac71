"""Reads a page's walk-throughs, and follows them in a copy of a project from examples/.

| In the page | What it does |
|---|---|
| `<!-- example: NAME -->` | starts in `examples/NAME/LANGUAGE`, committed to git. It ends at the next one |
| `<!-- example: NAME, deployed -->` | the same, with a stack `prod` on the real engine and a test provider |
| `<!-- shell: COMMAND -->` | runs before each later command |
| `<!-- cloud: ID JSON -->` | changes a live object behind Pulumi's back |
| "`FILE`:" above a block | the block is that file. A `diff` block edits it |
| a `console` block | each `$` line runs and prints what follows it, with `...` for any lines |

A command must succeed, unless it ends with a comment such as `# exits with 3`. Whatever stands in a
language's tab, or names a file of that language, is for that language alone.
"""

import json
import os
import re
import shutil
import subprocess
import sys
from collections.abc import Iterator
from dataclasses import dataclass
from importlib.metadata import version
from pathlib import Path

from support import Stack
from support.launch import Command, finish
from support.tools import TESTS

ROOT = TESTS.parent
LANGUAGES = {"python": ".py", "typescript": ".ts"}
PART = re.compile(
    r"^\*\*(?P<tab>Python|TypeScript)\*\*$|^<!-- (?P<end>end of tabs) -->$"
    r"|^<!-- (?P<directive>example|shell|cloud): (?P<argument>[^\n]*) -->$"
    r"|^(?:`(?P<file>[^`\n]+)`:\n\n)?```(?P<kind>\w*)\n(?P<text>.*?)^```$",
    re.MULTILINE | re.DOTALL,
)


@dataclass(frozen=True)
class Step:
    """A directive, a `file`, a `diff` or a `console` block."""

    kind: str
    text: str
    file: str = ""


def steps(page: str, language: str) -> Iterator[Step]:
    tab, has_started = None, False
    for part in PART.finditer(page):
        if part["tab"] or part["end"]:
            tab = part["tab"] and part["tab"].lower()
            continue
        has_started = has_started or part["directive"] == "example"
        file = part["file"] or ""
        of_file = next((name for name, suffix in LANGUAGES.items() if file.endswith(suffix)), None)
        if not has_started or (tab or of_file or language) != language:
            continue
        if part["directive"]:
            yield Step(part["directive"], part["argument"])
        elif file or part["kind"] == "console":
            yield Step(part["kind"] if part["kind"] in ("diff", "console") else "file", part["text"], file)


def walkthroughs(page: str, language: str) -> list[list[Step]]:
    found: list[list[Step]] = []
    for step in steps(page, language):
        if step.kind == "example":
            found.append([])
        found[-1].append(step)
    return found


def shows(shown: str, printed: str) -> bool:
    """Whether `shown` is what a command printed, with `...` for any lines."""
    lines = (r"(?:.*\n)*?" if line == "..." else re.escape(line) + "\n" for line in shown.splitlines())
    return re.fullmatch("".join(lines), printed) is not None


class Reader:
    """Does what a walk-through says, and notes each block that differs from what happens."""

    def __init__(self, stack: Stack, language: str) -> None:
        self._stack, self._language = stack, language
        self._root = stack.folder / "example"
        self._folder = self._root / language
        self._prelude = ["true"]
        # test_editors.py checks the types of all examples at once, which is much quicker.
        self._env = stack.command().env | {"PULUMI_NODEJS_TRANSPILE_ONLY": "true"}
        commands = [TESTS / "node_modules/.bin"] * (language == "typescript") + [Path(sys.executable).parent]
        self._env["PATH"] = os.pathsep.join([*map(str, commands), self._env["PATH"]])
        self._install_plugins()
        #: The real text of each such block, by its text in the page.
        self.corrections: dict[str, str] = {}

    def follow(self, step: Step) -> None:
        getattr(self, f"_{step.kind}")(step)

    def _install_plugins(self) -> None:
        """Puts the plugins where a user has them, since the CLI warns about each one on PATH."""
        bin_ = self._stack.folder / "bin"
        node_package = json.loads((TESTS / "node_modules/@pulumi/aws/package.json").read_text())
        plugins = {
            "language-python-v1.0.0": self._stack.engine.hosts / "pulumi-language-python",
            "language-nodejs-v1.0.0": bin_ / "pulumi-language-nodejs",
            f"resource-aws-v{version('pulumi-aws')}": bin_ / "pulumi-resource-aws",
            f"resource-aws-v{node_package['version']}": bin_ / "pulumi-resource-aws",
        }
        for name, executable in plugins.items():
            (folder := Path(self._env["PULUMI_HOME"], "plugins", name)).mkdir(parents=True)
            (folder / executable.name).symlink_to(executable)
        self._env["PULUMI_IGNORE_AMBIENT_PLUGINS"] = "true"

    def _example(self, step: Step) -> None:
        name, _, deployed = step.text.partition(", ")
        shutil.copytree(ROOT / "examples" / name, self._root, ignore=shutil.ignore_patterns("node_modules"))
        (self._stack.folder / "node_modules").symlink_to(TESTS / "node_modules")
        if (rules := self._root / "rules.json").exists():
            self._stack.provider.rules = json.loads(rules.read_text())
        if deployed:
            self._run("pulumi stack init prod")
            # The first deployment is on the official SDK where the walk-through is about leaving it.
            official = "FERRULE=off" * (deployed == "deployed on the official SDK")
            self._run(f"{official} pulumi up --yes --skip-preview")
        identity = "-c user.name=test -c user.email=test@example.com"
        self._run(f"cd .. && git init --initial-branch=main && git add . && git {identity} commit -m start")

    def _shell(self, step: Step) -> None:
        self._prelude.append(step.text)

    def _cloud(self, step: Step) -> None:
        id_, _, changes = step.text.partition(" ")
        self._stack.provider.live[id_] |= json.loads(changes)

    def _file(self, step: Step) -> None:
        if (text := (self._folder / step.file).read_text(encoding="utf-8")) != step.text:
            self.corrections[step.text] = text

    def _diff(self, step: Step) -> None:
        lines = step.text.splitlines()
        old, new = ("".join(f"{it[1:]}\n" for it in lines if it[:1] != sign) for sign in "+-")
        text = (self._folder / step.file).read_text(encoding="utf-8")
        assert text.count(old) == 1, f"{step.file} must have these lines once:\n{old}"
        (self._folder / step.file).write_text(text.replace(old, new), encoding="utf-8")

    def _console(self, step: Step) -> None:
        commands = re.findall(r"^\$ (.*)\n((?:(?!\$ ).*\n)*)", step.text, re.MULTILINE)
        assert commands, f"a console block has no command:\n{step.text}"
        real = ""
        for line, shown in commands:
            printed = self._run(line)
            real += f"$ {line}\n{shown if shows(shown, printed) else printed}"
        if real != step.text:
            self.corrections[step.text] = real

    def _run(self, line: str) -> str:
        argv = ["bash", "-c", "\n".join([*self._prelude, line])]
        process = Command(argv, self._env, self._folder).start(stderr=subprocess.STDOUT)
        printed = finish(process, timeout=300)[0].replace(f"{self._folder}/", "")
        status = re.search(r"# exits with (\d+)$", line)
        assert process.returncode == (int(status[1]) if status else 0), f"$ {line}\n{printed}"
        return "".join(f"{it.rstrip()}\n" for it in printed.strip("\n").splitlines())
