"""A stack whose program declares what a test gives it.

A resource has a `class`, `inputs` and perhaps `options`, in Node's spelling, and `aliases` as source code.
"""

import json
import re
import shlex
from pathlib import Path

from support import program_file
from support.launch import finish


class Declared:
    def __init__(self, stack, language):
        self.stack, self.language = stack, language
        stack.use(program_file(Path(__file__).with_name("programs"), "declared", language))

    def declare(self, resources):
        (self.stack.project / "resources.json").write_text(json.dumps(resources))

    def up(self, resources, *flags, **options):
        self.declare(resources)
        return self.stack.up("--parallel", "128", *flags, **options)

    def ferrule(self, verb, *flags):
        """The status and the output of a `ferrule` command."""
        process = self.stack.ferrule(verb, *flags)
        output = "".join(finish(process, timeout=600))
        return process.returncode, output

    def assert_clean(self):
        outcome = self.stack.preview("--expect-no-changes")
        assert [it for it in outcome.warnings if "-object" in it] == []

    def drop_as_told(self, messages):
        """Takes entries out of the state, as the messages of `same-object` say."""
        pending = set()
        for message in messages:
            if command := re.search("`pulumi (state delete .*?)`", message):
                self.stack.cli(*shlex.split(command[1]), "--stack", "dev", "--yes")
            else:
                pending.add(re.search('remove the entry of (\\S+) that has `"delete": true`', message)[1])
        if pending:
            state = self.stack.export(show_secrets=False)
            entries = state["deployment"]["resources"]
            entries[:] = [it for it in entries if not (it.get("delete") and it["urn"] in pending)]
            (self.stack.folder / "state.json").write_text(json.dumps(state))
            self.stack.cli("stack", "import", "--stack", "dev", "--file", self.stack.folder / "state.json")
