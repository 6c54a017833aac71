"""Follows each walk-through in both languages. With UPDATE_MANUAL=1, it writes what differs into the page."""

import os

import pytest
from support import Stack

from docs.walkthrough import LANGUAGES, ROOT, Reader, Step, shows, walkthroughs

PAGES = [ROOT / "README.md", *sorted((ROOT / "sdk-docs/manual").glob("*.md"))]


@pytest.mark.parametrize(
    ("page", "tab", "steps"),
    [
        pytest.param(page, language, steps, id=f"{page.stem}-{number}-{language}")
        for page in PAGES
        for language in LANGUAGES
        for number, steps in enumerate(walkthroughs(page.read_text(encoding="utf-8"), language), 1)
        # The README has no tabs, and shows Python alone.
        if page.parent != ROOT or language == "python"
    ],
)
def test_a_walkthrough_shows_what_happens(page, tab, steps, current_engine, tmp_path):
    with Stack(current_engine, tmp_path, packages=("aws",)) as stack:
        reader = Reader(stack, tab)
        for step in steps:
            reader.follow(step)
    if os.environ.get("UPDATE_MANUAL"):
        text = page.read_text(encoding="utf-8")
        for shown, real in reader.corrections.items():
            text = text.replace(f"\n{shown}```", f"\n{real}```", 1)
        page.write_text(text, encoding="utf-8")
    assert "".join(reader.corrections) == "".join(reader.corrections.values())


def test_only_dots_stand_for_other_lines():
    assert shows("a\n...\nd\n", "a\nb\nc\nd\n")
    assert not shows("a\nd\n", "a\nb\nd\n")
    assert not shows("...\nb\n", "a\nb\nc\n")


def test_a_language_gets_its_own_tab_and_files():
    page = (
        "```console\n$ before\n```\n<!-- example: shop -->\n`a.py`:\n\n```diff\n-1\n```\n"
        "**Python**\n\n```console\n$ one\n```\n**TypeScript**\n\n```console\n$ two\n```\n"
        "<!-- end of tabs -->\n```console\n$ both\n```\n"
    )
    start, both = Step("example", "shop"), Step("console", "$ both\n")
    assert walkthroughs(page, "python") == [
        [start, Step("diff", "-1\n", "a.py"), Step("console", "$ one\n"), both]
    ]
    assert walkthroughs(page, "typescript") == [[start, Step("console", "$ two\n"), both]]
