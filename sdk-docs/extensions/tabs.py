"""Turns the manual's plain Markdown into language tabs, which the reader chooses once for the whole site.

A Python block that is followed by a TypeScript block is a pair of tabs. A file's name above a block tells its
language too. For anything more, write a paragraph `**Python**`, a paragraph `**TypeScript**`, and the comment
`<!-- end of tabs -->`. Each tab ends with links into its language's reference, for the names that its code
uses.
"""

import re
from pathlib import Path

from sphinx.application import Sphinx

COMMENTS = r"(?:<!--[^\n]*-->\n+)*"
BODY = r"(?:(?!```)[^\n]*\n)*"
TABS = re.compile(
    r"^\*\*Python\*\*\n(?s:(.*?))^\*\*TypeScript\*\*\n(?s:(.*?))^<!-- end of tabs -->\n"
    rf"|^((?:`[^`\n]+\.py`:\n\n```\w+|```python)\n{BODY}```\n)\n{COMMENTS}"
    rf"((?:`[^`\n]+\.ts`:\n\n```\w+|```typescript)\n{BODY}```\n)",
    re.MULTILINE,
)
#: Each option's name in TypeScript and in Python, from the titles of the generated pages.
OPTIONS = [
    (names[0], names[-1])
    for page in sorted((Path(__file__).parents[1] / "manual/options").glob("*.md"))
    for names in [re.findall(r"\w+", re.findall(r"^# .*", page.read_text(encoding="utf-8"), re.M)[0])]
]
#: By the name in a program, its entry in the Python reference, and its page in the TypeScript one.
NAMES = {
    "lifecycle": ("ferrule.lifecycle", "functions/ferrule.lifecycle"),
    "path": ("ferrule.path", "functions/ferrule.path"),
    "paths": ("", "functions/ferrule.paths"),
    "require": ("ferrule.require", "functions/ferrule.require"),
    "Config": ("ferrule.Config", "classes/ferrule.Config"),
    "ComponentResource": ("ferrule.ComponentResource", "classes/ferrule.ComponentResource"),
    "Stack": ("ferrule.testing.Stack", "classes/ferrule_testing.Stack"),
    "plan": ("ferrule.testing.Plan", "classes/ferrule_testing.Plan"),
}


def code_in(text: str) -> str:
    return "\n".join(re.findall(rf"^```(?:python|typescript|diff)\n({BODY})", text, re.M))


def uses(code: str, name: str) -> bool:
    return bool(re.search(rf"\b{name}(\(|\.from| \{{\n)|\({name}\)", code))


def python_links(code: str) -> list[str]:
    options = [f"ferrule.ResourceOptions.{it}" for _, it in OPTIONS if re.search(rf"\b{it}=", code)]
    names = [target for name, (target, _) in NAMES.items() if target and uses(code, name)]
    return [f"[`{target.rpartition('.')[2]}`](#{target})" for target in names + options]


def typescript_links(code: str, root: str) -> list[str]:
    links = {page.rpartition(".")[2]: f"{page}.html" for name, (_, page) in NAMES.items() if uses(code, name)}
    for name, _ in OPTIONS:
        if re.search(rf"[{{,]\s+{name}(:| }})", code):
            kind = "Component" if name == "providers" else "Custom"
            links[name] = f"interfaces/ferrule.{kind}ResourceOptions.html#{name.lower()}"
    return [
        f'<a href="{root}typescript/{page}"><code class="literal">{name}</code></a>'
        for name, page in links.items()
    ]


def tab(label: str, text: str, links: list[str]) -> str:
    reference = f"\n{{.api-links}}\nReference: {', '.join(links)}\n" if links else ""
    return f":::{{tab-item}} {label}\n:sync: {label.lower()}\n\n{text}{reference}:::\n"


def add_tabs(app: Sphinx, page: str, source: list[str]) -> None:
    root, first = "../" * page.count("/"), TABS.search(source[0])

    def tab_set(found: re.Match[str]) -> str:
        python, typescript = (it for it in found.groups() if it is not None)
        links = python_links(code_in(python)), typescript_links(code_in(typescript), root)
        if first and found.start() == first.start():
            links[0].append("[Python API](/python/index.rst)")
            links[1].append(f'<a href="{root}typescript/index.html">TypeScript API</a>')
        tabs = tab("Python", python, links[0]) + tab("TypeScript", typescript, links[1])
        return f"::::{{tab-set}}\n:sync-group: language\n\n{tabs}::::\n"

    text = TABS.sub(tab_set, source[0])
    source[0] = re.sub(r"^`([^`\n]+)`:\n(?=\n```)", r"{.file-name}\n`\1`\n", text, flags=re.MULTILINE)


def setup(app: Sphinx) -> dict[str, bool]:
    app.connect("source-read", add_tabs)
    return {"parallel_read_safe": True}
