"""Small programs, in either language."""

SUFFIX = {"python": "py", "node": "js"}
THING = "lab:index:Thing"

PYTHON = f"""import pulumi
def thing(name, inputs, **options):
    return pulumi.CustomResource("{THING}", name, inputs, pulumi.ResourceOptions(**options))
"""
NODE = f"""const pulumi = require("@pulumi/pulumi");
const thing = (name, inputs, options) => new pulumi.CustomResource("{THING}", name, inputs, options);
"""


def source(language, both="", **by_language):
    """A program with `pulumi` and `thing(name, inputs, options)` in scope."""
    return {"python": PYTHON, "node": NODE}[language] + by_language.get(language, both) + "\n"


def python(body):
    return source("python", body)
