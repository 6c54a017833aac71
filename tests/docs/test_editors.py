"""The examples type-check, and an editor shows each option's description on a provider package's resource."""

import json
import shutil
import subprocess
import sys
from pathlib import Path

import pytest
from support.tools import TESTS
from support.users_tools import tool

from docs.options import OPTIONS, described, words

EXAMPLES = TESTS.parent / "examples"


def test_typescript(tmp_path):
    shutil.copytree(EXAMPLES, tmp_path, ignore=shutil.ignore_patterns("node_modules"), dirs_exist_ok=True)
    files = [tmp_path / "options/options.ts", *tmp_path.glob("*/typescript/**/*.ts")]
    (tmp_path / "node_modules").symlink_to(TESTS / "node_modules")
    (scope := tmp_path / "monorepo/node_modules/@acme").mkdir(parents=True)
    (scope / "storage").symlink_to(tmp_path / "monorepo/typescript/packages/storage")
    # The examples set these on a component or a provider, where the official description stays.
    names = OPTIONS.keys() - {"descendants", "env_var_mappings", "providers", "state_migrations"}
    camel = json.dumps([OPTIONS[name][0] for name in names])
    found = json.loads(
        subprocess.check_output(["node", Path(__file__).with_name("editor.js"), camel, *files])
    )
    assert found["errors"] == []
    shown = {name: words(found["hovers"][OPTIONS[name][0]]) for name in names}
    assert [name for name in names if described(name, "typescript") not in shown[name]] == []


class Pyright:
    """Pyright's language server, which also drives Pylance."""

    def __init__(self, process):
        self._process = process

    def send(self, method, params, **id_):
        body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **id_}).encode()
        self._process.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
        self._process.stdin.flush()

    def ask(self, method, params):
        self.send(method, params, id=method)
        while True:
            length = int(self._process.stdout.readline().split(b":")[1])
            message = json.loads(self._process.stdout.read(length + 2))
            if message.get("id") == method:
                return message["result"]


@pytest.mark.slow
def test_python(tmp_path):
    source = (EXAMPLES / "options/options.py").read_text(encoding="utf-8")
    (file := tmp_path / "options.py").write_text(source)
    argv = ["node", tool("pyright").with_name("langserver.index.js"), "--stdio"]
    env = {"PATH": f"{Path(sys.executable).parent}:{Path(shutil.which('node')).parent}"}
    with subprocess.Popen(argv, stdin=subprocess.PIPE, stdout=subprocess.PIPE, env=env) as process:
        server, document = Pyright(process), {"uri": file.as_uri()}
        server.ask("initialize", {"rootUri": tmp_path.as_uri(), "capabilities": {}})
        server.send("initialized", {})
        opened = document | {"languageId": "python", "version": 1, "text": source}
        server.send("textDocument/didOpen", {"textDocument": opened})
        for name in OPTIONS:
            before = source[: source.index(f"ResourceOptions({name}=") + len("ResourceOptions(")].split("\n")
            position = {"line": len(before) - 1, "character": len(before[-1])}
            hover = server.ask("textDocument/hover", {"textDocument": document, "position": position})
            assert described(name, "python") in words(hover["contents"]["value"])
