"""Property paths."""

from ._native import spell_path


def path(*segments: str | int) -> str:
    """Builds a property path, quoting the keys that need it.

    ``path("metadata", "labels", "app.example/tier")`` gives ``metadata.labels["app.example/tier"]``.
    A number is an index into a list, and ``"*"`` stands for every key or index.
    """
    return spell_path(segments)
