"""The resources that the engine provides by itself."""

from __future__ import annotations

from dataclasses import dataclass
from typing import Any
from weakref import WeakKeyDictionary

from .._native import is_secret_output
from .._reference import versioned
from .._run.scheduler import outcome
from .._values.cell import State
from .._values.types import input_type
from .options import ResourceOptions
from .output import Input, Output, unsettled
from .resource import CustomResource


@dataclass(eq=False, repr=False)
class StackReferenceOutputDetails:
    """One output of another stack: in ``secret_value`` if it is secret, and in ``value`` otherwise."""

    value: Any = None
    secret_value: Any = None


@versioned
class StackReference(CustomResource):
    """The outputs of another stack.

    :param name: The name of this reference.
    :param stack_name: The stack, as ``organization/project/stack``. By default it is ``name``.
    :param opts: The options.
    """

    name: Output[str]
    """The other stack's name."""
    outputs: Output[dict[str, Any]]
    """All of its outputs. If any is secret, so is the whole."""
    secret_output_names: Output[list[str]]
    """The names of those that are secret."""

    def __init__(
        self, name: str, stack_name: Input[str] | None = None, opts: ResourceOptions | None = None
    ) -> None:
        target = name if stack_name is None else stack_name
        props = {"name": target, "outputs": None, "secret_output_names": None}
        opts = ResourceOptions.merge(opts, ResourceOptions(id=target))
        super().__init__("pulumi:pulumi:StackReference", name, props, opts)

    def translate_output_property(self, prop: str) -> str:
        """Translates the only output whose name has several words."""
        return "secret_output_names" if prop == "secretOutputNames" else prop

    def get_output(self, name: Input[str]) -> Output[Any]:
        """Returns one output, or an output of ``None``. It is secret only if that one is."""
        return self._pick(name, dict.get)

    def require_output(self, name: Input[str]) -> Output[Any]:
        """Like :meth:`get_output`, but the result fails if there is no such output."""
        return self._pick(name, dict.__getitem__)

    async def get_output_details(self, name: str) -> StackReferenceOutputDetails:
        """Waits for one output, and returns its plain value along with whether it is secret."""
        value, known, secret, _ = await self.get_output(name)._wait()
        value = value if known else None
        return (
            StackReferenceOutputDetails(secret_value=value) if secret else StackReferenceOutputDetails(value)
        )

    def _pick(self, name: Input[str], pick: Any) -> Output[Any]:
        key, outputs, secret_names = Output.from_input(name), self.outputs, self.secret_output_names

        def copy_one(both: list[Any]) -> Output[Any]:
            return Output.from_input(pick(outcome(outputs._state)[0], both[0]))

        # `Output.all` copies what it is given, so it gets the outputs' dependencies and not their values.
        picked = Output.all(key, outputs.apply(lambda _: None)).apply(copy_one)
        result = unsettled()

        def mark(state: State) -> None:
            # These have settled: `picked` waited for the key and the outputs, and the names came with them.
            key_state, everything = key._poll(), outputs._poll()
            if isinstance(state, tuple):
                assert isinstance(key_state, tuple) and isinstance(everything, tuple)
                wanted = str(key_state[0]) if key_state[1] else None
                secret = is_secret_output(wanted, _listed(secret_names, wanted), everything[2])
                state = (state[0], state[1], secret, state[3])
            result._settle(state)

        picked._mark_handled()
        result._after(picked, mark)
        return result


_SECRET_NAMES: WeakKeyDictionary[Output[Any], frozenset[str]] = WeakKeyDictionary()


def _listed(secret_names: Output[list[str]], name: str | None) -> list[str] | None:
    """Returns those of the secret names that equal ``name``, or ``None`` if the engine didn't list them."""
    state = secret_names._poll()
    if not isinstance(state, tuple) or not state[1] or state[0] is None:
        return None
    if secret_names not in _SECRET_NAMES:
        _SECRET_NAMES[secret_names] = frozenset(state[0])
    return [*_SECRET_NAMES[secret_names] & {name}]


@input_type
class StashArgs:
    """The inputs of a :class:`Stash`."""

    input: Input[Any]


class Stash(CustomResource):
    """Keeps a value in the stack's state. Give ``input`` directly, or in a ``StashArgs``."""

    input: Output[Any]
    """The value that the program gave most recently."""
    output: Output[Any]
    """The value that it was created with."""

    def __init__(self, resource_name: str, *args: Any, **kwargs: Any) -> None:
        bag = args[0] if args else kwargs.get("args")
        if isinstance(bag, StashArgs):
            self._keep(resource_name, args[1] if args[1:] else kwargs.get("opts"), bag.input)
        else:
            self._keep(resource_name, *args, **kwargs)

    @versioned
    def _keep(self, name: str, opts: ResourceOptions | None = None, input: Input[Any] = None) -> None:
        given = {} if input is None else {"input": input}
        super().__init__("pulumi:index:Stash", name, {**given, "output": None}, opts)
