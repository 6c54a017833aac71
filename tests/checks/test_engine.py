"""Rules and `ignoreAllExcept` on the real engine. The tests' own provider answers for `aws` too."""

import json

from support import Provider, Stack
from support.rpc import MONITOR, Client


class Constructing(Provider):
    """Makes each remote component with one child, which gets the component's inputs."""

    def Construct(self, request):
        with Client(MONITOR, request.monitorEndpoint) as monitor:
            urn = monitor.RegisterResource(type=request.type, name=request.name, parent=request.parent).urn
            child = {"type": "aws:ecs/service:Service", "name": "child", "custom": True, "parent": urn}
            monitor.RegisterResource(**child, object=request.inputs, ignoreChanges=["authors_own"])
        return {"urn": urn}


def test_edits_count_only_where_the_options_say(engine, program, tmp_path):
    stack = Stack(engine, tmp_path, packages=("lab", "aws"))
    stack.provider = Constructing()

    def up(task, subnet, public):
        network = {"subnets": [subnet], "assignPublicIp": public}
        inputs = {"cluster": "main", "taskDefinition": task, "networkConfiguration": network}
        outcome = stack.up(env={"INPUTS": json.dumps(inputs)})
        assert outcome.warnings == []
        return outcome.ops["own"], outcome.ops["child"]

    with stack:
        stack.use(program("deployed").file)
        assert up("v1", "a", False) == (["create"], ["create"])
        assert up("v2", "a", True) == (["same"], ["update"])
        assert up("v3", "b", True) == (["update"], ["update"])
    own, child = stack.provider.live["own-1"], stack.provider.live["child-1"]
    assert (own["taskDefinition"], own["networkConfiguration"]) == (
        "v1",
        {"subnets": ["b"], "assignPublicIp": False},
    )
    assert (child["taskDefinition"], child["networkConfiguration"]["subnets"]) == ("v1", ["b"])
