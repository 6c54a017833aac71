"""For `mypy --strict`, which also fails if an ignored line has no error."""

from ferrule import CustomResource, Output, ResourceOptions, path
from ferrule.testing import Stack


def program() -> None:
    options = ResourceOptions(ignore_changes=[path("tags", "team")], delete_before_replace=True)
    length: Output[int] = CustomResource("lab:index:Thing", "a", {}, options).id.apply(len)
    text: Output[str] = length  # type: ignore[assignment]
    ResourceOptions(delete_before_replace=text)  # type: ignore[arg-type]


Stack().plan(program).assert_created("a")
