"""The manual and the Python reference. `make docs` builds them from the installed package."""

import pkgutil
import sys
import textwrap
from pathlib import Path
from typing import Any

import ferrule
from docutils import nodes
from sphinx import addnodes
from sphinx.application import Sphinx
from sphinx.pycode import ModuleAnalyzer

project = "Ferrule"
release = ferrule.__version__

sys.path.append(str(Path(__file__).parent / "extensions"))
extensions = ["myst_parser", "sphinx.ext.autodoc", "sphinx_design", "tabs"]
include_patterns = ["index.md", "manual/**.md", "python/*.rst"]
myst_enable_extensions = ["attrs_block", "colon_fence"]
myst_heading_anchors = 3

autodoc_default_options = {"members": True, "show-inheritance": True}
autodoc_preserve_defaults = True
python_maximum_signature_line_length = 90
python_use_unqualified_type_names = True
toc_object_entries_show_parents = "hide"

html_theme = "furo"
html_title = f"Ferrule {release}"
html_static_path = ["static"]
html_css_files = ["site.css"]
html_copy_source = False
html_show_copyright = False


def qualify_resource(app: Sphinx, document: nodes.document) -> None:
    """Outside `ferrule.dynamic`, which has a class of that name too, `Resource` means the package's own."""
    for reference in document.findall(addnodes.pending_xref):
        if reference["reftarget"] == "Resource" and reference.get("py:module") != "ferrule.dynamic":
            reference["reftarget"] = "ferrule.Resource"


def add_variables(app: Sphinx, page: str, source: list[str]) -> None:
    """Autodoc doesn't follow a variable to the private module that holds its docstring."""
    if page != "python/ferrule":
        return
    modules = (module.name for module in pkgutil.walk_packages(ferrule.__path__, "ferrule."))
    found = (ModuleAnalyzer.for_module(it) for it in modules if not it.endswith(("._native", "._tools")))
    texts = {name: lines for module in found for name, lines in module.find_attr_docs().items()}
    for name in ferrule.__all__:
        if lines := texts.get(("", name)):
            source[0] += f"\n.. py:data:: {name}\n\n" + textwrap.indent("\n".join(lines), "   ")


def escape_import(
    app: Sphinx, what: str, name: str, thing: object, options: object, lines: list[str]
) -> None:
    """reStructuredText reads `import_` as a link. The docstring can't escape it, or Pyright would miss it."""
    lines[:] = [line.replace(":param import_:", r":param import\_:") for line in lines]


def add_subpages(app: Sphinx, page: str, source: list[str]) -> None:
    """Puts the pages of a folder, such as `options/`, under the page of that name."""
    if (app.srcdir / page).is_dir():
        source[0] += f"\n```{{toctree}}\n:hidden:\n:glob:\n\n{Path(page).name}/*\n```\n"


def link_other_references(app: Sphinx, page: str, template: str, context: dict[str, Any], _: object) -> None:
    """A toctree takes only Sphinx's own pages and URLs, so `site://` stands there for the site's root."""
    root = "../" * page.count("/")
    context["furo_navigation_tree"] = context["furo_navigation_tree"].replace("site://", root)


def setup(app: Sphinx) -> None:
    app.connect("source-read", add_variables)
    app.connect("source-read", add_subpages)
    app.connect("autodoc-process-docstring", escape_import)
    app.connect("doctree-read", qualify_resource)
    app.connect("html-page-context", link_other_references, priority=900)
