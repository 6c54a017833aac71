"""N CustomResourceDefinitions, each with about 500 KB of OpenAPI schema."""

import os

import pulumi_kubernetes as k8s

TEXT = "Describes one setting of the generated resource and how the operator applies it. " * 2


def schema(depth: int, path: str) -> dict:
    if depth == 0:
        return {"type": "string", "description": TEXT + path}
    fields = {f"field{k}": schema(depth - 1, f"{path}.{k}") for k in range(7 if depth > 1 else 6)}
    return {"type": "object", "description": TEXT + path, "required": ["field0"], "properties": fields}


for i in range(int(os.environ["N"])):
    version = {
        "name": "v1",
        "served": True,
        "storage": True,
        "schema": {"openAPIV3Schema": schema(4, str(i))},
    }
    k8s.apiextensions.v1.CustomResourceDefinition(
        f"crd-{i}",
        metadata={"name": f"kind{i}s.bench.example"},
        spec={
            "group": "bench.example",
            "scope": "Namespaced",
            "names": {"kind": f"Kind{i}", "plural": f"kind{i}s"},
            "versions": [version],
        },
    )
