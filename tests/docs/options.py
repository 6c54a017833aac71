"""Each option's names and description, read from its one definition."""

import html
import re
from pathlib import Path

DEFINITION = r'((?:\s*///.*\n)+)\s*#\[option\(name = "(\w+)"[^\]]+\]\s*pub (\w+):'
TABLE = (Path(__file__).parents[2] / "core/src/options/table.rs").read_text(encoding="utf-8")
#: By the name in Python, the name in TypeScript and the description.
OPTIONS = {snake: (camel, doc.replace("///", "")) for doc, camel, snake in re.findall(DEFINITION, TABLE)}


def words(markup: str) -> str:
    """Text as a reader sees it, without the differences of typography."""
    text = html.unescape(re.sub(r"<[^>]+>", "", markup)).replace("\u2019", "'").replace("`", "")
    return " ".join(text.split())


def described(option: str, language: str) -> str:
    """An option's description, in one language's spelling."""
    names = {snake: snake if language == "python" else camel for snake, (camel, _) in OPTIONS.items()}
    return words(OPTIONS[option][1].format_map(names))
