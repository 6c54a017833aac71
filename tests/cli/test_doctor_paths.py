"""`doctor` lists exactly the paths that the official SDK, run for comparison, doesn't send."""

import sys

import pytest
from support import launch, write_program

from .test_doctor import PRELOAD, manifest

OURS = {"PULUMI_PYTHON_CMD": sys.executable}
#: Each option, by its names in a request and in a transform's answer.
OPTIONS = {
    "ignoreChanges": ("ignoreChanges", "ignore_changes"),
    "replaceOnChanges": ("replaceOnChanges", "replace_on_changes"),
    "additionalSecretOutputs": ("additionalSecretOutputs", "additional_secret_outputs"),
    "hideDiffs": ("hideDiffs", "hide_diff"),
}
PYTHON = """
import pulumi
from pulumi import ResourceOptions as O
from pulumi_kubernetes.core.v1 import ConfigMap, Service

def service(name, **options):
    Service(name, spec={"cluster_ip": "None", "selector": {"my_app": "a"}}, opts=O(**options))

def add(args):
    more = O(ignore_changes=["api_version", "spec.external_name", "kind"])
    return pulumi.ResourceTransformResult(args.props, O.merge(args.opts, more))

def add_here(args):
    more = O(replace_on_changes=["api_version", "spec.session_affinity"])
    return pulumi.ResourceTransformationResult(args.props, O.merge(args.opts, more))

def clear(args):
    return pulumi.ResourceTransformResult(args.props, O())

service("same", ignore_changes=["api_version", "spec.clusterIP", "spec.selector.my_app", "spec.no_such"])
service("secret", additional_secret_outputs=["api_version"], hide_diffs=["spec.type"])
service("nested", ignore_changes=["spec.cluster_ip"], replace_on_changes=["spec.ports[*].target_port"])
service("dotted", ignore_changes=[".kind", ".api_version"], hide_diffs=[".spec"])
service("bare", replace_on_changes="spec")
service("transformed", transforms=[add], ignore_changes=["spec.cluster_ip"], hide_diffs=["kind"])
service("edited", transformations=[add_here])
service("cleared", transforms=[clear], ignore_changes=["spec.cluster_ip"])
ConfigMap("annotated", metadata={"annotations": {"pulumi.com/replaceOnUpdate": "true"}})
"""
NODE = """
const pulumi = require("@pulumi/pulumi");
const make = (name, options, type = "lab:index:Thing", inputs = { spec: { size: 1 } }) =>
  new pulumi.CustomResource(type, name, inputs, options);
const add = ({ props, opts }) =>
  ({ props, opts: pulumi.mergeOptions(opts, { replaceOnChanges: [".spec"] }) });
make("same", { ignoreChanges: ["spec.size", "spec.min_size"] });
make("dotted", { replaceOnChanges: [".spec.size"] });
make("transformed", { transforms: [add], hideDiffs: ["spec"] });
make("annotated", {}, "kubernetes:core/v1:ConfigMap", {
  metadata: { annotations: { "pulumi.com/replaceOnUpdate": "true" } },
});
"""
PROJECTS = {
    "python": {"__main__.py": PYTHON} | manifest("python"),
    "node": {"index.js": NODE} | manifest("nodejs", nodeargs=PRELOAD),
}


def sent(folder, sdk):
    """`(name, option, path)` for all that the engine would be left with."""
    run = launch(folder, sdk, preview=True, options={"typescript": False})
    assert (run.code, run.sdks) == (0, {sdk}), run.output
    lists = {
        (name, option): request.get(field, [])
        for name, request in run.monitor.registered().items()
        for option, (field, _) in OPTIONS.items()
    }
    for _, subject, answer in run.monitor.callbacks:
        name = subject.rpartition("::")[2]
        lists |= {(name, option): getattr(answer.options, field) for option, (_, field) in OPTIONS.items()}
    return {(*key, path) for key, paths in lists.items() for path in paths}


@pytest.mark.parametrize(("language", "count"), [("python", 12), ("node", 3)])
def test_the_list_is_the_difference_between_the_two_sdks(ferrule, tmp_path, language, count):
    folder = write_program(tmp_path, PROJECTS[language])
    result = ferrule("doctor --json", env=OURS)
    assert result.code == 0, result
    listed = [(path["name"], path["option"], path["sent"]) for path in result.json["paths"]]
    assert sorted(listed) == sorted(sent(folder, "ferrule") - sent(folder, "official"))
    assert len(listed) == count


def test_paths_that_replace_come_first_and_loudest_with_ferrules_own_among_them(ferrule):
    program = """
import ferrule
from pulumi_kubernetes.core.v1 import Service

ferrule.require()
ferrule.lifecycle("kubernetes:*", replace_on_changes=["spec.cluster_ip"])
Service("a", opts=ferrule.ResourceOptions(ignore_changes=["spec.external_name"]))
Service("z\\x1b", opts=ferrule.ResourceOptions(replace_on_changes=["spec.session_affinity"]))
"""
    result = ferrule("doctor", {"__main__.py": program} | manifest("python"), env=OURS)
    risk, loud, quiet = result.stdout.split("\n\n")[1:4]
    assert (result.code, "[no-way-back]" in risk) == (0, True)
    assert loud.startswith("!!! THESE PATHS CAN REPLACE RESOURCES")
    assert "replaceOnChanges: `spec.session_affinity` is sent as `spec.sessionAffinity`" in loud
    assert loud.count("replaceOnChanges: `spec.clusterIP` is added by a rule") == 2
    assert "ignoreChanges: `spec.external_name` is sent as `spec.externalName`" in quiet
    assert "\x1b" not in result.stdout
