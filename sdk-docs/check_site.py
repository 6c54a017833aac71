"""Fails if the built site has a broken link, or lacks the description of a public Python name.

Sphinx, TypeDoc and rustdoc each check their own references, and the last two their own names. This covers the
links between them.
"""

import html
import importlib
import inspect
import re
import sys
from collections.abc import Iterator
from functools import cache
from pathlib import Path
from urllib.parse import unquote, urlsplit

MODULES = ["ferrule", "ferrule.testing", "ferrule.runtime", "ferrule.dynamic"]


@cache
def anchors(page: Path) -> set[str]:
    return set(re.findall(r' id="([^"]+)"', page.read_text(encoding="utf-8")))


@cache
def leads_somewhere(folder: Path, link: str) -> bool:
    url = urlsplit(html.unescape(link))
    if url.scheme in ("http", "https", "data"):
        return True
    target = (folder / unquote(url.path)).resolve()
    if not target.is_file():
        return False
    return not url.fragment or target.suffix != ".html" or unquote(url.fragment) in anchors(target)


def broken_links(site: Path) -> Iterator[str]:
    for page in site.rglob("*.html"):
        if page.relative_to(site).parts[0] != "rust":
            for link in set(
                re.findall(r'<(?:a|img|link|script)\b[^>]* (?:href|src)="([^"]+)"', page.read_text("utf-8"))
            ):
                if not leads_somewhere(page.parent, page.name + link if link.startswith("#") else link):
                    yield f"{page.relative_to(site)}: the link to {link} is broken"


def public_names() -> Iterator[str]:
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


def undescribed_names(site: Path) -> list[str]:
    built = "".join(path.read_text(encoding="utf-8") for path in (site / "python").glob("*.html"))
    entries = re.findall(
        r'<dt class="sig sig-object py" id="([\w.]+)">.*?<dd>(.*?)(?=<dl class="py|</dd>)', built, re.S
    )
    not_text = r"<p>(Bases:|alias of) .*?</p>|<[^>]+>|\s"
    described = {name for name, body in entries if re.sub(not_text, "", body)}
    return [f"{name} has no description" for name in public_names() if name not in described]


if __name__ == "__main__":
    site = Path(sys.argv[1])
    sys.exit("\n".join([*sorted(broken_links(site)), *undescribed_names(site)]) or None)
