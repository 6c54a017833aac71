"""The parts that measure the paths that need the prior state."""

import json
from collections.abc import Iterator
from functools import partial

from support import ALL_FEATURES
from support.launch import Settings, command
from support.rpc import CALLBACKS, Client, resource_pb2
from support.values import plain

from .commands import seconds
from .measure import WORKLOADS, Echo, Usage, measure_command
from .projects import Deployed, Project, deployed
from .run import Row, Run

SIZES = (100, 1000)
#: The items in the list and in the JSON string of `shared.py`, each with an ignored path of its own.
ITEMS = (1, 2000, 20_000)
URN = "urn:pulumi:dev::project::bench:index:Shared::shared"


def _preview(it: Deployed, reads_state: bool) -> Usage:
    it.stack.configure("ferrule:readState", str(reads_state).lower())
    return it.after_edit("pulumi preview")


def state(run: Run) -> Iterator[Row]:
    """`pulumi preview` without and with `ferrule:readState`: CPU seconds (wall seconds)."""
    edit = ('"index": i,', '"index": i or {},')
    projects = [
        Project(f"Python flat, {size:,}", "python/flat.py", edit, env={"N": str(size)}) for size in SIZES
    ]
    for project in run.select(projects):
        with deployed(project) as it:
            usages = run.take_turns(
                {name: partial(_preview, it, name == "with") for name in ("without", "with")}
            )
        without, with_ = usages.values()
        run.ratio(f"without against with readState, {project.title}", without.cpu / with_.cpu)
        yield {
            "Resources": f"{it.resources:,}",
            "Without": seconds(without),
            "With": seconds(with_),
            "Added CPU": f"{with_.cpu / without.cpu - 1:+.1%}",
        }


class WithState(Echo):
    """Passes a prior state to the root's callback, as the engine does."""

    def __init__(self, inputs: dict[str, object]) -> None:
        super().__init__(features=ALL_FEATURES)
        self._state = json.dumps([{"urn": URN, "custom": True, "inputs": inputs}]).encode()
        self.sent: dict[str, object] = {}

    def RegisterResource(self, request):
        for callback in request.state_migrations:
            question = resource_pb2.StateMigrationRequest(old_state=self._state).SerializeToString()
            with Client(CALLBACKS, callback.target) as program:
                program.Invoke(token=callback.token, request=question)
        if request.custom:
            self.sent = plain(request.object)
        return super().RegisterResource(request)


def _resolve(size: int) -> Usage:
    items = [{"name": f"item-{n:06}", "image": "live", "memory": 1} for n in reversed(range(size))]
    prior = {"list": items, "json": json.dumps(items), "tags": {f"robot:{n}": "" for n in range(size)}}
    with WithState(prior) as monitor:
        monitor.settings = Settings(config={"ferrule:readState": "true"})
        program = WORKLOADS / "python/shared.py"
        usage = measure_command(
            command(program, "ferrule", monitor.address, monitor.settings, env={"N": str(size)})
        )
    expected = [item | {"memory": 2} for item in reversed(items)]
    assert monitor.sent["list"] == json.loads(monitor.sent["json"]) == expected
    assert len(monitor.sent["tags"]) == 2 * size
    return usage


def resolving(run: Run) -> Iterator[Row]:
    """The program's process for one resource whose items are each ignored by name, and have all moved."""
    usages = run.take_turns({f"{size:,}": partial(_resolve, size) for size in ITEMS})
    *_, small, large = usages.values()
    run.ratio("small against large, resolving", small.cpu / large.cpu)
    for size, usage in usages.items():
        yield {"Items": size, "CPU, s": f"{usage.cpu:.2f}", "Memory, MB": f"{usage.memory:.0f}"}
