"""Imports point one way, between the Rust crates and inside each. `make lint` runs this."""

import graphlib
import re
from collections import defaultdict
from pathlib import Path

import pytest
import tomllib

ROOT = Path(__file__).parents[2]
#: A crate may use only those of earlier layers.
LAYERS = [
    {"core", "passphrase"},
    {"plan", "process"},
    {"host"},
    {"pulumi", "simulator"},
    {"project"},
    {"cli"},
]
MEMBERS = [
    folder
    for pattern in tomllib.loads((ROOT / "Cargo.toml").read_text())["workspace"]["members"]
    for folder in ROOT.glob(pattern)
    if (folder / "Cargo.toml").exists()
]
MANIFESTS = {folder: tomllib.loads((folder / "Cargo.toml").read_text()) for folder in MEMBERS}
CRATES = {manifest["package"]["name"].removeprefix("ferrule-"): it for it, manifest in MANIFESTS.items()}
#: Comments, characters and strings.
NOT_CODE = re.compile(r"""//[^\n]*|'\\?.'|r#".*?"#|\br"[^"]*"|"(?:\\.|[^"\\])*\"""", re.DOTALL)
LAYERED = sorted(set().union(*LAYERS))


def paths_in(tree):
    """The paths that one `use` tree names: `a::{b, c::d}` gives `a::b` and `a::c::d`."""
    prefixes, path = [[]], []
    for token in re.findall(r"as\s+\w+|\w+|[{},*]", tree + ","):
        if token == "{":
            prefixes.append(prefixes[-1] + path)
            path = []
        elif token in ",}":
            if path:
                yield prefixes[-1] + path
            path = []
            if token == "}":
                prefixes.pop()
        elif not re.match(r"as\s", token):
            path.append(token)


class Crate:
    """The modules of one crate, by path, without their comments and tests."""

    def __init__(self, sources):
        self.code = {
            module: re.sub(NOT_CODE, "", re.split(r"#\[cfg\(test\)\]\s*mod \w+ \{", text)[0])
            for module, text in sources.items()
            if "tests" not in module
        }

    @classmethod
    def read(cls, folder):
        def module(file):
            parts = file.relative_to(folder).with_suffix("").parts
            return parts[:-1] if parts[-1] in ("lib", "mod") else parts

        return cls({module(file): file.read_text(encoding="utf-8") for file in folder.rglob("*.rs")})

    def resolve(self, module, path):
        """The module that defines what `path` names, or None for another crate's."""
        if path[0] not in ("crate", "super", "self") and (*module, path[0]) not in self.code:
            return None
        for name in path:
            if name in ("crate", "super", "self"):
                module = {"crate": (), "super": module[:-1], "self": module}[name]
            elif (*module, name) in self.code:
                module = (*module, name)
            else:
                return self.follow_export(module, name)
        return module

    def follow_export(self, module, name):
        for tree in re.findall(r"\bpub(?:\(.*?\))? use ([^;]+);", self.code[module]):
            for path in paths_in(tree):
                if path[-1] == name:
                    return self.resolve(module, path)
                source = path[-1] == "*" and self.resolve(module, path[:-1])
                if source and re.search(rf"\bpub \w+ {name}\b", self.code[source]):
                    return source
        return module

    def imports(self, module):
        code = re.sub(r"\bpub(\(.*?\))? use [^;]+;", "", self.code[module])
        trees = re.findall(r"\buse ([^;]+);", code)
        trees += re.findall(r"(?<![\w:$])\w+(?:::\w+)+", re.sub(r"\buse [^;]+;", "", code))
        found = (self.resolve(module, path) for tree in trees for path in paths_in(tree))
        return {it for it in found if it is not None and it != module}

    def cycle(self):
        """Modules of one parent that import each other. Each counts with all that is under it."""
        graph = defaultdict(set)
        for module in self.code:
            for other in self.imports(module):
                shared = next(at for at in range(99) if module[: at + 1] != other[: at + 1])
                own, imported = (
                    "::".join(("crate", *it[:shared], *(it[shared:] or ["self"])[:1]))
                    for it in (module, other)
                )
                graph[own].add(imported)
        try:
            graphlib.TopologicalSorter(graph).prepare()
        except graphlib.CycleError as error:
            return error.args[1][::-1]
        return None


@pytest.mark.parametrize("name", LAYERED)
def test_a_crate_uses_only_lower_layers(name):
    lower = set().union(*LAYERS[: next(at for at, layer in enumerate(LAYERS) if name in layer)])
    dependencies = MANIFESTS[CRATES[name]].get("dependencies", {})
    assert {it.removeprefix("ferrule-") for it in dependencies if it.startswith("ferrule-")} <= lower


@pytest.mark.parametrize("name", LAYERED)
def test_no_modules_import_each_other(name):
    assert Crate.read(CRATES[name] / "src").cycle() is None


@pytest.mark.parametrize("name", LAYERED)
def test_nothing_public_is_hidden_from_the_reference(name):
    assert [it for it in CRATES[name].glob("src/**/*.rs") if "doc(hidden)" in it.read_text()] == []


def test_a_cycle_is_found_through_nested_modules_and_exports():
    sources = {
        (): "mod a; mod b; pub use b::{Big, Small};",
        ("a",): "mod inner;",
        ("a", "inner"): "use crate::{Big, a};",
        ("b",): "fn make() { super::a::inner::run() }",
    }
    assert set(Crate(sources).cycle()) == {"crate::a", "crate::b"}
    assert Crate(sources | {("b",): "// super::a"}).cycle() is None
