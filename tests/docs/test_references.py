"""The site that `make docs` has built."""

import re
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from docs.options import OPTIONS, TABLE, described, words

ROOT = Path(__file__).parents[2]
SITE = ROOT / "sdk-docs/site"
GUIDES = "switching|keeping|sharing|refactoring|replacing|pull-requests|testing|monorepos"


def page(path):
    return (SITE / path).read_text(encoding="utf-8")


def test_the_definitions_were_all_found():
    assert len(OPTIONS) == TABLE.count("#[option(") > 20


@pytest.mark.parametrize("option", OPTIONS)
def test_an_option_has_a_param_entry_and_an_example_in_python_spelling(option):
    entry = page("python/ferrule.html").split('id="ferrule.ResourceOptions"')[1]
    parameters = entry.split("Parameters", 1)[1].split("</ul>")[0]
    assert f"{option} \u2013 {described(option, 'python')}" in words(parameters)
    attribute = words(entry.split(f'id="ferrule.ResourceOptions.{option}"')[1].split("</dd>")[0])
    assert described(option, "python") in attribute
    assert f"{option}=" in attribute


@pytest.mark.parametrize("option", OPTIONS)
def test_an_option_is_described_with_an_example_in_typescript_spelling(option):
    name = OPTIONS[option][0]
    kind = "Component" if name == "providers" else "Custom"
    markup = page(f"typescript/interfaces/ferrule.{kind}ResourceOptions.html")
    (member,) = (
        it for it in markup.split('<section class="tsd-panel tsd-member') if f'id="{name.lower()}"' in it
    )
    text, example = words(member).split("Example")
    assert described(option, "typescript") in text
    assert name in example


@pytest.mark.parametrize("guide", GUIDES.split("|"))
def test_a_guide_has_a_tab_for_each_language(guide):
    tabs = re.findall(r'data-sync-group="language" data-sync-id="(\w+)"', page(f"manual/{guide}.html"))
    assert tabs and tabs == ["python", "typescript"] * (len(tabs) // 2)


def test_no_markup_of_tabs_is_left_and_every_page_is_built():
    for source in (ROOT / "sdk-docs/manual").rglob("*.md"):
        markup = page(source.relative_to(ROOT / "sdk-docs").with_suffix(".html"))
        assert not re.search(r"<p><strong>(Python|TypeScript)</strong></p>|[>\n]:::|\{\.[a-z-]+\}", markup), (
            source
        )


def test_a_tab_links_into_its_own_reference():
    markup = page("manual/replacing.html")
    assert "python/ferrule.html#ferrule.ResourceOptions.delete_before_replace" in markup
    assert "typescript/interfaces/ferrule.CustomResourceOptions.html#deletebeforereplace" in markup


@pytest.mark.parametrize("path", ["index.html", "manual/options/protect.html", "python/testing.html"])
def test_the_sidebar_leads_to_each_reference(path):
    sidebar = page(path).split('<div class="sidebar-tree">')[1].split("</div>")[0]
    reached = {((SITE / path).parent / link).resolve() for link in re.findall(r'href="([^"#]+)', sidebar)}
    for reference in ("python/index.html", "typescript/index.html", "rust/ferrule_core/index.html"):
        assert (SITE / reference).resolve(strict=True) in reached


def test_the_check_finds_a_broken_link_a_missing_anchor_and_a_missing_description(tmp_path):
    shutil.copytree(SITE / "python", tmp_path / "python")
    markup = page("python/ferrule.html").replace('id="ferrule.lifecycle"', 'id="other"')
    (tmp_path / "python/ferrule.html").write_text(markup, encoding="utf-8")
    (tmp_path / "page.html").write_text('<a href="gone.html"></a><a href="python/index.html#gone"></a>')
    done = subprocess.run(
        [sys.executable, ROOT / "sdk-docs/check_site.py", tmp_path], capture_output=True, text=True
    )
    assert done.returncode == 1
    assert [it for it in done.stderr.splitlines() if not it.startswith("python/")] == [
        "page.html: the link to gone.html is broken",
        "page.html: the link to python/index.html#gone is broken",
        "ferrule.lifecycle has no description",
    ]


@pytest.mark.parametrize(
    "name", ["README.md", "ARCHITECTURE.md", "CONTRIBUTING.md", "CHANGELOG.md", "examples/README.md"]
)
def test_links_from_outside_the_site_lead_to_a_page_and_its_heading(name):
    links = re.findall(r"\]\(([^):#]+)#?([^)]*)\)", (ROOT / name).read_text(encoding="utf-8"))
    for path, anchor in links:
        target = ((ROOT / name).parent / path).resolve(strict=True)
        headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE) if anchor else []
        assert anchor in ["", *(re.sub(r"[^\w -]", "", it).lower().replace(" ", "-") for it in headings)], (
            path
        )
