"""The parts of a design that a language model drives. See `docs/reference/design-format.md`."""

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen

from botsim_core.api.element import Element, Kind
from botsim_core.api.terms import Place, Term


@frozen(kw_only=True)
class Tool:
    """One operation that a subagent can call. Traces and mocks name it by its `id`.

    Attributes:
        inputs, outputs: The JSON Schemas of its arguments and of its result. None: not known.
        confirm: The user must agree before it is called.
    """

    id: str
    description: str = ""
    inputs: Mapping[str, Any] | None = field(default=None, hash=False)
    outputs: Mapping[str, Any] | None = field(default=None, hash=False)
    confirm: bool = False
    place: Place = Place()

    @property
    def element(self) -> Element:
        return Kind.TOOL.of(self.id)


@frozen(kw_only=True)
class ToolUse:
    """A tool as one subagent has it.

    Attributes:
        guard: The tool is available only while this holds.
        bound: The arguments that the design gives, and not the model.
        sets: The slots that a call may change.
        scripted: The subagent's own script calls it. No user can ask for it, or is asked to agree.
    """

    id: str
    tool: str
    guard: Term = True
    bound: Mapping[str, Term] = field(factory=dict, hash=False)
    sets: tuple[str, ...] = ()
    scripted: bool = False
    place: Place = Place()

    @property
    def element(self) -> Element:
        """The element of its guard, since the guard is all that a use adds to the tool."""
        return Kind.GUARD.of(self.id)


@frozen(kw_only=True)
class Handover:
    """A way from a subagent to the node `target` or, with none, to a person.

    Attributes:
        guard: The way is open only while this holds.
        returns: The conversation may come back once the target is done.
        scripted: The subagent's own script takes it, so no user can ask for it.
    """

    id: str
    target: str | None = None
    description: str = ""
    guard: Term = True
    returns: bool = False
    scripted: bool = False
    place: Place = Place()

    @property
    def element(self) -> Element:
        return Kind.HANDOVER.of(self.id)


@frozen(kw_only=True)
class ExpectedCall:
    """A call in an example. Its `result`, if there is one, becomes the tool's mock."""

    tool: str
    arguments: Mapping[str, Any] = field(factory=dict, hash=False)
    result: Any = field(default=None, hash=False)


@frozen(kw_only=True)
class ExampleTurn:
    """What a user says, the tools that are then called, and the node that is handed over to.

    A first turn with no `text` is what the subagent does as soon as it is entered.
    """

    text: str = ""
    calls: tuple[ExpectedCall, ...] = ()
    target: str | None = None


@frozen(kw_only=True)
class Example:
    """A conversation that the bot's authors wrote for a subagent.

    Attributes:
        slots: The values with which the subagent is entered.
        context: What the example takes to have been said before, in words. A user says it first.
    """

    id: str
    turns: tuple[ExampleTurn, ...]
    slots: Mapping[str, Any] = field(factory=dict, hash=False)
    context: str = ""
    place: Place = Place()

    @property
    def element(self) -> Element:
        return Kind.EXAMPLE.of(self.id)


@frozen(kw_only=True)
class Subagent:
    """What is exact about a playbook, a topic or a subagent. It has the id of its node.

    Attributes:
        requests: Sample requests that should lead to it.
        sets: The slots that its script or the model may change at any time while it is active.
        router: It may take any message first, wherever the conversation was.
        open: It may have tools and hand-overs that the export does not list.
    """

    description: str = ""
    instructions: str = ""
    requests: tuple[str, ...] = ()
    tools: tuple[ToolUse, ...] = ()
    handovers: tuple[Handover, ...] = ()
    examples: tuple[Example, ...] = ()
    sets: tuple[str, ...] = ()
    router: bool = False
    open: bool = False
