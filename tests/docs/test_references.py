"""The references that `make docs` has built."""

import html
import importlib
import inspect
import json
import re
import subprocess
import sys
from html.parser import HTMLParser
from pathlib import Path
from urllib.parse import unquote, urlsplit

import pytest

ROOT = Path(__file__).parents[2]
SITE = ROOT / "sdk-docs/site"
MODULES = ["ferrule", "ferrule.testing", "ferrule.runtime", "ferrule.dynamic"]

#: The two names and the description of each option, from its one definition.
DEFINITION = r'((?:\s*///.*\n)+)\s*#\[option\(name = "(\w+)"[^\]]+\]\s*pub (\w+):'
TABLE = (ROOT / "core/src/options/table.rs").read_text(encoding="utf-8")
OPTIONS = {snake: (camel, doc.replace("///", "")) for doc, camel, snake in re.findall(DEFINITION, TABLE)}


def words(markup):
    """Text as a reader sees it, without the differences of typography."""
    text = html.unescape(re.sub(r"<[^>]+>", "", markup)).replace("\u2019", "'").replace("`", "")
    return " ".join(text.split())


def page(path):
    return (SITE / path).read_text(encoding="utf-8")


def test_the_definitions_were_all_found():
    assert len(OPTIONS) == TABLE.count("#[option(") > 20


@pytest.mark.parametrize("option", OPTIONS)
def test_an_option_has_a_param_entry_in_python_spelling(option):
    entry = page("python/ferrule.html").split('id="ferrule.ResourceOptions"')[1]
    parameters = entry.split("Parameters", 1)[1].split("</ul>")[0]
    text = OPTIONS[option][1].format_map({name: name for name in OPTIONS})
    assert words(f"{option} \u2013 {text}") in words(parameters)


@pytest.mark.parametrize("option", sorted(OPTIONS.keys() - {"state_migrations"}))
def test_an_option_is_described_in_typescript_spelling(option):
    name, text = OPTIONS[option]
    text = text.format_map({snake: camel for snake, (camel, _) in OPTIONS.items()})
    pages = (
        page(f"typescript/interfaces/ferrule.{kind}ResourceOptions.html") for kind in ("Custom", "Component")
    )
    members = [member for markup in pages for member in markup.split('<section class="tsd-panel tsd-member')]
    assert any(f'id="{name.lower()}"' in member and words(text) in words(member) for member in members)


def test_every_public_python_name_is_described():
    """Importing the package here would switch this process's `pulumi`, so another process lists the names."""
    listing = subprocess.check_output([sys.executable, __file__], text=True)
    built = "".join(path.read_text(encoding="utf-8") for path in (SITE / "python").glob("*.html"))
    entries = re.findall(
        r'<dt class="sig sig-object py" id="([\w.]+)">.*?<dd>(.*?)(?=<dl class="py|</dd>)', built, re.S
    )
    described = {name for name, body in entries if words(re.sub(r"<p>(Bases:|alias of) .*?</p>", "", body))}
    names = json.loads(listing)
    assert len(names) > 150
    assert ", ".join(sorted(set(names) - described)) == ""


def public_names():
    for name in MODULES:
        module = importlib.import_module(name)
        for member in module.__all__:
            value = getattr(module, member)
            if not inspect.ismodule(value):
                yield f"{name}.{member}"
            for attribute, content in vars(value).items() if inspect.isclass(value) else ():
                if not attribute.startswith("_") and (
                    inspect.isroutine(content) or isinstance(content, property)
                ):
                    yield f"{name}.{member}.{attribute}"


class Links(HTMLParser):
    def __init__(self, markup):
        super().__init__()
        self.targets = []
        self.feed(markup)

    def handle_starttag(self, tag, attributes):
        self.targets += [urlsplit(value) for name, value in attributes if name in ("href", "src")]


def test_every_page_of_the_manual_is_built_and_its_links_lead_somewhere():
    manual = [f"manual/{source.stem}.html" for source in (ROOT / "sdk-docs/manual").glob("*.md")]
    for path in ["index.html", "typescript/index.html", *manual]:
        local = [link.path for link in Links(page(path)).targets if link.path and not link.scheme]
        assert [link for link in local if not ((SITE / path).parent / unquote(link)).is_file()] == []


@pytest.mark.parametrize("path", ["index.html", "manual/getting-started.html", "python/testing.html"])
def test_the_sidebar_leads_to_each_reference(path):
    sidebar = page(path).split('<div class="sidebar-tree">')[1].split("</div>")[0]
    reached = {((SITE / path).parent / link.path).resolve() for link in Links(sidebar).targets}
    for reference in ("python/index.html", "typescript/index.html", "rust/ferrule_core/index.html"):
        assert (SITE / reference).resolve(strict=True) in reached


if __name__ == "__main__":
    print(json.dumps(list(public_names())))
