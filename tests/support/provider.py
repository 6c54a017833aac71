"""A real provider for the engine to call, served from the test's own process."""

import json
import re
import threading
from collections import Counter

from .rpc import PROVIDER, Refusal, Server, provider_pb2
from .values import plain, reveal, struct

_ABSENT = object()


class Provider(Server):
    """Echoes inputs as outputs, and gives ids `<name>-<n>`.

    It compares inputs with secrets revealed and lists by position, reports an added or removed subtree as
    one path, and doesn't read `ignoreChanges`.
    """

    services = (PROVIDER,)

    def __init__(self):
        #: By type token, or `*` for any: `forceNew`, `deleteBeforeReplace` and `diff`, as in a rules file.
        self.rules = {}
        #: How often `(call, resource name)` is still to fail.
        self.failures = Counter()
        #: Names of resources whose next creation gets an id and then fails, which runs error hooks.
        self.half_created = set()
        #: Each `Create`, `Update` and `Delete` that succeeded, in order.
        self.calls = []
        #: The inputs of what exists, by id.
        self.live = {}
        self._created = Counter()
        self._lock = threading.Lock()

    def GetPluginInfo(self, request):
        return {"version": "99.0.0"}

    def Configure(self, request):
        return {"acceptSecrets": True, "acceptResources": True}

    def Cancel(self, request):
        pass

    def Check(self, request):
        return {"inputs": request.news}

    def Diff(self, request):
        type_ = request.urn.split("::")[2].rpartition("$")[2]
        rule = self.rules.get(type_, self.rules.get("*", {}))
        response = {"deleteBeforeReplace": rule.get("deleteBeforeReplace", False)}
        if rule.get("diff") == "unknown":
            return response

        changes = list(_changes(reveal(plain(request.olds)), reveal(plain(request.news)), ()))
        if not changes:
            return {"changes": provider_pb2.DiffResponse.DIFF_NONE}
        forcing = [path for path, _ in changes if _forces(path, rule.get("forceNew", ()))]
        response |= {
            "changes": provider_pb2.DiffResponse.DIFF_SOME,
            "diffs": sorted({path[0] for path, _ in changes}),
            "replaces": sorted({path[0] for path in forcing}),
        }
        if rule.get("diff") == "keys":
            return response
        details = {_spell(path): {"kind": kind + "_REPLACE" * (path in forcing)} for path, kind in changes}
        return response | {"hasDetailedDiff": True, "detailedDiff": details}

    def Create(self, request):
        name = self._begin("Create", request)
        with self._lock:
            self._created[name] += 1
            id_ = f"{name}-{self._created[name]}"
        self._store("Create", name, id_, request.properties)
        if name in self.half_created:
            self.half_created.remove(name)
            detail = provider_pb2.ErrorResourceInitFailed(id=id_, reasons=["not ready"])
            raise Refusal("not ready", detail=detail)
        return {"id": id_, "properties": request.properties}

    def Update(self, request):
        self._store("Update", self._begin("Update", request), request.id, request.news)
        return {"properties": request.news}

    def Delete(self, request):
        self.calls.append({"call": "Delete", "name": self._begin("Delete", request), "id": request.id})
        self.live.pop(request.id, None)

    def Read(self, request):
        if request.id not in self.live:
            return {}
        state = struct(self.live[request.id])
        return {"id": request.id, "properties": state, "inputs": state}

    def Invoke(self, request):
        return {"return": request.args}

    def _begin(self, call, request):
        name = request.urn.split("::", 3)[3]
        if self.failures[call, name] > 0:
            self.failures[call, name] -= 1
            raise Refusal(f"{call} of {name} was told to fail")
        return name

    def _store(self, call, name, id_, properties):
        self.live[id_] = plain(properties)
        self.calls.append({"call": call, "name": name, "id": id_, "inputs": self.live[id_]})


def _changes(old, new, path):
    if old is _ABSENT or new is _ABSENT:
        yield path, "ADD" if old is _ABSENT else "DELETE"
    elif type(old) is type(new) and isinstance(old, dict | list):
        old, new = (side if isinstance(side, dict) else dict(enumerate(side)) for side in (old, new))
        for key in sorted({*old, *new}):
            yield from _changes(old.get(key, _ABSENT), new.get(key, _ABSENT), (*path, key))
    elif type(old) is not type(new) or old != new:
        yield path, "UPDATE"


def _forces(path, force_new):
    """Whether `path` is, contains or lies inside one of the paths `force_new`."""
    changed = _spell(path)
    pairs = [pair for forced in force_new for pair in ((changed, forced), (forced, changed))]
    return any(inner == outer or inner.startswith((f"{outer}.", f"{outer}[")) for inner, outer in pairs)


def _spell(path):
    def segment(key):
        simple = isinstance(key, str) and re.fullmatch(r"[A-Za-z_]\w*", key)
        return f".{key}" if simple else f"[{json.dumps(key, ensure_ascii=False)}]"

    return "".join(map(segment, path)).removeprefix(".")
