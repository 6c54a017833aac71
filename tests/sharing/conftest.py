import json
from pathlib import Path

import pytest
from support import Provider, Stack, program_file
from support.rpc import MONITOR, Client

PROGRAMS = Path(__file__).parent / "programs"


class Recording(Provider):
    """Notes what it ignores and reads. A remote component has one child, with its inputs."""

    def __init__(self):
        super().__init__()
        self.ignored, self.reads = set(), []

    def Diff(self, request):
        self.ignored |= set(request.ignoreChanges)
        return super().Diff(request)

    def Read(self, request):
        self.reads.append(request.id)
        return super().Read(request)

    def Construct(self, request):
        with Client(MONITOR, request.monitorEndpoint) as monitor:
            urn = monitor.RegisterResource(type=request.type, name=request.name, parent=request.parent).urn
            child = {
                "type": "lab:index:Thing",
                "name": f"{request.name}-child",
                "custom": True,
                "parent": urn,
            }
            monitor.RegisterResource(**child, object=request.inputs, ignoreChanges=["authors*"])
        return {"urn": urn}


class Things(Stack):
    """A stack whose program declares the resources that it is given."""

    def __init__(self, engine, folder, language):
        super().__init__(engine, folder)
        self.provider, self._language = Recording(), language

    def __enter__(self):
        super().__enter__()
        self.use(program_file(PROGRAMS, "things", self._language))
        return self

    def declare(self, *things):
        self.env["THINGS"] = json.dumps(things)
        return self

    def read_state(self):
        with (self.project / "Pulumi.dev.yaml").open("a") as file:
            file.write("config:\n  ferrule:readState: true\n")


@pytest.fixture
def things(tmp_path):
    return lambda engine, language="python": Things(engine, tmp_path, language)
