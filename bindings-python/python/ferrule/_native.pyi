from collections.abc import Callable, Mapping, Sequence
from typing import Any, ClassVar, Final, Literal, TypeAlias, final

from typing_extensions import Self

__all__ = [
    "MAX_DEPTH",
    "POLL_SECONDS",
    "REFERENCE_VERSION",
    "SECRET_SIGNATURE",
    "SIGNATURE_KEY",
    "UNKNOWN_TEXT",
    "VERSION",
    "Answer",
    "Asking",
    "Callback",
    "Container",
    "Edit",
    "Form",
    "Holds",
    "Inherited",
    "MergeStep",
    "Plan",
    "Question",
    "Registry",
    "Reply",
    "ResourceKind",
    "Runtime",
    "Sent",
    "Severity",
    "TestRun",
    "TestStack",
    "Treatment",
    "Values",
    "Wait",
    "coded",
    "config_boolean",
    "config_missing",
    "config_unusable",
    "config_variable",
    "contains_unknowns",
    "escape",
    "lacking",
    "merge_step",
    "option_table",
    "program_urn",
    "run_cli",
    "spell_path",
    "split_urn",
    "unknown_option",
]

REFERENCE_VERSION: str
POLL_SECONDS: float
VERSION: str
MAX_DEPTH: int
SIGNATURE_KEY: str
SECRET_SIGNATURE: str
UNKNOWN_TEXT: str

_Position: TypeAlias = tuple[str, int]
_Code: TypeAlias = Literal[
    "dynamic-provider-without-update",
    "early-exit",
    "ferrule-only",
    "invalid-option",
    "invalid-use",
    "invalid-value",
    "not-on-ferrule",
    "output-as-text",
    "resource-in-hook",
    "unfinished-work",
    "unknown-option",
    "unsupported",
    "wrong-provider",
]

@final
class Sent:
    Text: ClassVar[Sent]
    Integer: ClassVar[Sent]
    Real: ClassVar[Sent]
    Sequence: ClassVar[Sent]
    Mapping: ClassVar[Sent]
    Unknown: ClassVar[Sent]
    Resource: ClassVar[Sent]
    Asset: ClassVar[Sent]
    Archive: ClassVar[Sent]
    Awaitable: ClassVar[Sent]
    Output: ClassVar[Sent]
    Object: ClassVar[Sent]
    Record: ClassVar[Sent]
    Unsupported: ClassVar[Sent]
    def __int__(self) -> int: ...

@final
class Form:
    Any: ClassVar[Form]
    List: ClassVar[Form]
    Map: ClassVar[Form]
    BareMap: ClassVar[Form]
    Object: ClassVar[Form]
    Union: ClassVar[Form]
    Scalar: ClassVar[Form]
    Other: ClassVar[Form]
    def __int__(self) -> int: ...

@final
class Asking:
    Plain: ClassVar[Asking]
    Output: ClassVar[Asking]
    Method: ClassVar[Asking]
    Exists: ClassVar[Asking]
    def __int__(self) -> int: ...

@final
class Callback:
    Transform: ClassVar[Callback]
    InvokeTransform: ClassVar[Callback]
    Hook: ClassVar[Callback]
    ErrorHook: ClassVar[Callback]
    Migration: ClassVar[Callback]
    MockResource: ClassVar[Callback]
    MockCall: ClassVar[Callback]
    Types: ClassVar[Callback]
    def __int__(self) -> int: ...

@final
class ResourceKind:
    Custom: ClassVar[ResourceKind]
    Component: ClassVar[ResourceKind]
    Remote: ClassVar[ResourceKind]
    def __int__(self) -> int: ...

@final
class Severity:
    Debug: ClassVar[Severity]
    Info: ClassVar[Severity]
    Warning: ClassVar[Severity]
    Error: ClassVar[Severity]
    def __int__(self) -> int: ...

@final
class Holds:
    Plain: ClassVar[Holds]
    Names: ClassVar[Holds]
    Resource: ClassVar[Holds]
    Resources: ClassVar[Holds]
    Provider: ClassVar[Holds]
    Providers: ClassVar[Holds]
    Aliases: ClassVar[Holds]
    Timeouts: ClassVar[Holds]
    Hooks: ClassVar[Holds]
    Functions: ClassVar[Holds]
    Local: ClassVar[Holds]
    def __int__(self) -> int: ...

@final
class MergeStep:
    Keep: ClassVar[MergeStep]
    Take: ClassVar[MergeStep]
    Join: ClassVar[MergeStep]
    ByPackage: ClassVar[MergeStep]
    PerEvent: ClassVar[MergeStep]
    def __int__(self) -> int: ...

@final
class Container:
    Data: ClassVar[Container]
    Object: ClassVar[Container]
    Resource: ClassVar[Container]
    def __int__(self) -> int: ...

def coded(code: _Code, message: str) -> str: ...
def config_boolean(text: str) -> bool: ...
def config_missing(key: str, secret: bool) -> str: ...
def config_unusable(key: str, text: str, secret: bool, problem: str) -> str: ...
def config_variable(key: str) -> str: ...
def contains_unknowns(val: Any) -> bool: ...
def escape(text: str) -> str: ...
def lacking(what: str, installed: str | None) -> str: ...
def merge_step(name: str, earlier: object, later: object) -> MergeStep: ...
def option_table() -> dict[str, Holds]: ...
def program_urn(stack: str, project: str, parent: str | None, type_token: str, name: str) -> str: ...
def run_cli(args: Sequence[str], python: str) -> int: ...
def spell_path(segments: Sequence[str | int]) -> str: ...
def split_urn(text: str) -> tuple[str, str]: ...
def unknown_option(name: str, installed: str | None) -> str: ...

@final
class Treatment:
    def __new__(cls, container: Container, encloses_itself: bool, dry_run: bool) -> Self: ...
    copy: Final[bool]
    urn: Final[bool]
    private: Final[str | None]
    mark: Final[str | None]

@final
class Registry:
    def __new__(cls) -> Self: ...
    def add(self, package: str, module: str | None, version: str, entry: object) -> bool: ...
    def find(self, type_token: str, wanted: str) -> tuple[Any, bool] | None: ...

@final
class Inherited:
    def __new__(
        cls,
        parent: int | None,
        provider: int | None,
        providers: Sequence[tuple[str | None, int]],
        protect: bool | None,
        descendants: Values | None,
    ) -> Self: ...
    parent: Final[int | None]

@final
class Wait:
    def __new__(cls, what: str, resource: int | None = None, on: Sequence[int] = ...) -> Self: ...
    what: Final[str]
    resource: Final[int | None]
    on: Final[list[int]]

@final
class Reply:
    known: Final[bool]
    secret: Final[bool]
    sources: Final[list[int]]
    from_input: Final[bool]
    def read(self, decoder: object) -> Any: ...

@final
class Edit:
    def __new__(cls, at: _Position, own: bool, changed: bool, added: Sequence[str]) -> Self: ...

@final
class Question:
    kind: Final[Callback]
    function: Final[int | None]
    def arguments(self, decoder: object) -> dict[str, Any]: ...

@final
class Answer:
    @staticmethod
    def done() -> Answer: ...
    @staticmethod
    def failed(message: str) -> Answer: ...
    @staticmethod
    def retry(wanted: bool) -> Answer: ...
    @staticmethod
    def transformed(inputs: Values, options: Values | None = None) -> Answer: ...
    @staticmethod
    def migrated(new_state: str, successors: dict[str, str]) -> Answer: ...
    @staticmethod
    def mocked(id: str, state: Values) -> Answer: ...
    @staticmethod
    def returned(values: Values, failures: Sequence[tuple[str, str]]) -> Answer: ...

@final
class Values:
    def __new__(
        cls,
        mapping: Mapping[str, Any],
        input_type: type | None = None,
        translate: Callable[[str], str] | None = None,
        in_options: bool = False,
        awaits_resources: bool = False,
    ) -> Self: ...
    def advance(self, job: object) -> Any: ...
    def absorb(self, earlier: Values) -> None: ...
    next_key: Final[str | None]
    in_options: Final[bool]
    met_resource: Final[bool]

@final
class Runtime:
    def __new__(
        cls,
        project: str,
        stack: str,
        dry_run: bool,
        parallel: int,
        config: dict[str, str],
        monitor: str | TestRun | None,
        engine: str,
        ringer: int,
    ) -> Self: ...
    def is_offline(self) -> bool: ...
    def read_as_secret(self, text: str) -> None: ...
    def read_stand_in(self, key: str) -> None: ...
    def configure(self, config: dict[str, str]) -> None: ...
    def declare(
        self, type_token: str, name: str, kind: ResourceKind, inherited: Inherited | None, at: _Position
    ) -> int: ...
    def register(self, id: int, inputs: Values, options: Values, resource_class: type) -> None: ...
    def await_dependencies(self, id: int, options: Values) -> int | None: ...
    def register_outputs(self, id: int, outputs: Values) -> int: ...
    def fail(self, id: int, reason: str) -> str: ...
    def adopt(self, urn: str) -> int: ...
    def adopt_provider(self, reference: str) -> int: ...
    def providers(self, id: int) -> dict[str, int]: ...
    def provider_for(self, id: int, token: str) -> int | None: ...
    def protect(self, id: int) -> bool | None: ...
    def watch(self, id: int) -> bool: ...
    def urn(self, id: int) -> str: ...
    def id(self, id: int) -> str | None: ...
    def output(self, id: int, name: str) -> Reply: ...
    def output_names(self, id: int) -> list[str]: ...
    def invoke(self, kind: Asking, token: str, args: Values, options: Values, at: _Position) -> int: ...
    def add_transform(self, function: int) -> None: ...
    def add_invoke_transform(self, function: int) -> None: ...
    def add_hook(self, function: int, name: str, on_dry_run: bool, ignore_errors: bool) -> None: ...
    def add_error_hook(self, function: int, name: str) -> None: ...
    def register_package(
        self,
        base_name: str,
        base_version: str,
        download_url: str,
        name: str,
        version: str,
        value: bytes,
        extension: bool,
    ) -> int: ...
    def require_version(self, range: str) -> int: ...
    def answer(
        self,
        question: Question,
        answer: Answer,
        classes: Callable[[], tuple[type, type] | None] | None = None,
        at: _Position | None = None,
    ) -> None: ...
    def add_rule(self, rule: Values, at: _Position) -> None: ...
    def trace(self, id: int, within: list[int]) -> None: ...
    def transformed(self, id: int, edit: Edit) -> None: ...
    def log(
        self, severity: Severity, text: str, resource: int | None, stream_id: int, ephemeral: bool
    ) -> None: ...
    def report(
        self, code: _Code, text: str | None = None, resource: int | None = None, at: _Position | None = None
    ) -> None: ...
    def add_stack_transformation(self, at: _Position) -> None: ...
    def read_secret_as_plain(self, key: str, text: str, getter: str, at: _Position) -> None: ...
    def unsecret(self, texts: Sequence[str]) -> None: ...
    def transformed_resource(self, question: Question) -> int | None: ...
    def flush_logs(self) -> None: ...
    def end_turn(self) -> None: ...
    def drain(self, listener: object) -> bool: ...
    def busy(self) -> bool: ...
    def outstanding(self) -> str | None: ...
    def failure(self) -> Exception | None: ...
    def keep_waiting(self, progress: int, waits: Callable[[], list[Wait]]) -> Exception | None: ...
    def keep_waiting_for_work(self, progress: int, work: Sequence[str]) -> bool: ...
    def stuck(self, waits: Sequence[Wait]) -> Exception: ...
    def interrupt(self, signal: str) -> None: ...
    def objection(self, how: str) -> str | None: ...
    def finish(self) -> int: ...

@final
class TestStack:
    def __new__(cls, options: str, folder: str | None) -> Self: ...
    def run_project(self, folder: str, config: str, python: str) -> TestRun: ...
    def begin(self, config: str) -> TestRun: ...
    def plan(self, run: TestRun) -> Plan: ...
    def up(self, run: TestRun) -> Plan: ...

@final
class TestRun:
    project: Final[str]
    stack: Final[str]
    config: Final[dict[str, str]]
    def abandon(self) -> None: ...
    def missing_mocks(self) -> str | None: ...

@final
class Plan:
    def to_json(self) -> str: ...
    def to_text(self) -> str: ...
    def ops(self, name: str) -> list[str]: ...
    def reasons(self, name: str) -> list[str]: ...
    def check(self, assertion: str, args: Sequence[str]) -> str | None: ...
