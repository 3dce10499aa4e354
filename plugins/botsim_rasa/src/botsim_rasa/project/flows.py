"""Rasa Pro's flows. Nested steps are listed with the others, in the order of the file."""

import re
from collections import Counter
from collections.abc import Iterable, Iterator, Mapping
from functools import cached_property
from typing import Any, TypeAlias

from attrs import evolve, field, frozen

from botsim_core import Place
from botsim_rasa.names import END
from botsim_rasa.project.domain import Rejection
from botsim_rasa.project.domain_reader import named, read_rejections
from botsim_rasa.project.section import Section

KINDS = ("action", "collect", "link", "call", "set_slots", "noop")
_NEVER_FILLED = re.compile(r"\b(do not|don't|never) (fill|set)\b", re.IGNORECASE)
Keys: TypeAlias = tuple[Any, ...]


@frozen(kw_only=True)
class Branch:
    """One way on from a step. With no `condition` it is always taken.

    Attributes:
        target: A step's name or `END`. It is empty where the id that is `written` is no step's.
        keys: They lead from the top of the file to where the target is written.
    """

    condition: str | None = None
    target: str
    written: str = ""
    keys: Keys = ()
    place: Place


@frozen(kw_only=True, eq=False)
class Step:
    """`subject` is what stands after the key `kind`: an action, a slot or a flow.

    Attributes:
        name: Unique in its flow, and unchanged when a step is added before it.
        branches: Its `next`, or else the step below it. The last of a nested list has none.
        values: For `set_slots`, each slot and its value.
        keeps: The collected slot is not reset when the flow ends.
        server, results, exits: For a call of a tool or a sub-agent: the MCP server, the slots
            that the result fills, and the conditions on which the agent stops.
    """

    name: str
    id: str
    kind: str
    subject: str
    branches: tuple[Branch, ...] = ()
    utter: str = ""
    always_asks: bool = False
    keeps: bool = False
    is_forced: bool = False
    rejections: tuple[Rejection, ...] = ()
    values: tuple[tuple[str, Any], ...] = ()
    server: str = ""
    results: tuple[str, ...] = ()
    exits: tuple[str, ...] = ()
    section: Section = field(repr=False)
    keys: Keys

    @property
    def place(self) -> Place:
        return self.section.place


@frozen(kw_only=True, eq=False)
class Flow:
    """`guard` is its `if`. One that `is_default` stands for a pattern that Rasa brings itself."""

    id: str
    name: str
    description: str
    guard: str | bool
    triggers: tuple[str, ...]
    persisted: tuple[str, ...]
    completes: bool
    steps: Mapping[str, Step]
    is_default: bool = False
    section: Section = field(repr=False)

    @property
    def place(self) -> Place:
        return self.section.place

    @property
    def is_pattern(self) -> bool:
        return self.id.startswith("pattern_")

    @property
    def first(self) -> str:
        return next(iter(self.steps), END)

    @cached_property
    def collects(self) -> tuple[Step, ...]:
        return self.of_kind("collect")

    def of_kind(self, *kinds: str) -> tuple[Step, ...]:
        return tuple(step for step in self.steps.values() if step.kind in kinds)


def read_flows(files: Iterable[Section]) -> Iterator[Flow]:
    for file in files:
        for name, flow in named(file.section("flows"), "flow"):
            guard = flow.get("if")
            if isinstance(guard, str) and guard.strip().lower() in ("true", "false"):
                guard = guard.strip().lower() == "true"
            yield Flow(
                id=name,
                name=flow.text("name") or name.replace("_", " ").replace("-", " "),
                description=" ".join(flow.text("description").split()),
                guard=guard if isinstance(guard, bool) else flow.text("if") or True,
                triggers=tuple(map(_trigger, flow.sections("nlu_trigger"))),
                persisted=flow.texts("persisted_slots"),
                completes=flow.flag("run_pattern_completed", default=True),
                steps=_Steps(name, flow).linked(),
                section=flow,
            )


def _trigger(trigger: Section) -> str:
    if isinstance(trigger.get("intent"), dict):
        return trigger.section("intent").text("name", required=True)
    return trigger.text("intent", required=True)


def _only_waits(step: Section) -> bool:
    """A step that leads to itself waits for a correction, if the model is told never to fill it."""
    is_own_next = "id" in step.data and step.get("next") == step.get("id")
    return is_own_next and bool(_NEVER_FILLED.search(step.text("description")))


class _Steps:
    def __init__(self, name: str, flow: Section) -> None:
        self._flow = name
        self._steps: dict[str, Step] = {}
        self._names = Counter([END])
        self._read(flow, "steps", ("flows", name), END)

    def linked(self) -> dict[str, Step]:
        """Return the steps, with each id that they go to replaced by its step's name."""
        names = {step.id: step.name for step in reversed(self._steps.values()) if step.id}
        names[END] = END

        def link(branch: Branch) -> Branch:
            return evolve(branch, target=branch.target or names.get(branch.written, ""))

        return {n: evolve(s, branches=tuple(map(link, s.branches))) for n, s in self._steps.items()}

    def _read(self, owner: Section, key: str, keys: Keys, last: str = "") -> str:
        """Take in a list of steps, and return the name of its first."""
        own = []
        for number, section in enumerate(owner.sections(key)):
            step = self._step(section, (*keys, key, number))
            # The step keeps its place ahead of those that are nested in it.
            self._steps[step.name] = step
            self._steps[step.name] = step = evolve(step, branches=tuple(self._next(step)))
            own.append(step)
        for step, below in zip(own, [*(step.name for step in own[1:]), last], strict=False):
            if below and not step.branches and step.kind != "link":
                branch = Branch(target=below, place=step.place)
                self._steps[step.name] = evolve(step, branches=(branch,))
        return own[0].name if own else END

    def _next(self, step: Step) -> Iterator[Branch]:
        section = step.section
        given = section.get("next")
        if not isinstance(given, list) or not any(
            isinstance(item, dict) and item.keys() & {"if", "else"} for item in given
        ):
            if given not in (None, []):
                yield self._branch(section, "next", step.keys)
            return
        for number, item in enumerate(section.sections("next")):
            keys = (*step.keys, "next", number)
            if "if" in item.data:
                if item.get("then") is None:
                    raise item.error("if", "this `if` has no `then`")
                condition = item.text("if", required=True)
                yield evolve(self._branch(item, "then", keys), condition=condition)
            if "else" in item.data:
                yield self._branch(item, "else", keys)
            elif "if" not in item.data:
                raise item.error(None, "in a `next` with conditions, an item needs `if` or `else`")

    def _branch(self, owner: Section, key: str, keys: Keys) -> Branch:
        place = owner.place_of(key if key == "next" else "if" if key == "then" else key)
        if isinstance(owner.get(key), list):
            return Branch(target=self._read(owner, key, keys), keys=(*keys, key), place=place)
        written = owner.text(key, required=True)
        return Branch(target="", written=written, keys=(*keys, key), place=place)

    def _step(self, section: Section, keys: Keys) -> Step:
        # In early releases a step that only branches had no key of its own.
        is_bare = "next" in section.data and section.data.keys() <= {"id", "next", "description"}
        kind = next((kind for kind in KINDS if kind in section.data), "noop" if is_bare else None)
        if kind is None:
            raise section.error(None, f"a step needs one of the keys {', '.join(KINDS)}")
        subject = "" if kind in ("set_slots", "noop") else section.text(kind, required=True)
        label = (subject if kind == "collect" else section.text("id")) or subject or kind
        name = label
        while self._names[name]:
            self._names[label] += 1
            name = f"{label}~{self._names[label]}"
        self._names[name] += 1
        section = section.named(f"flow {self._flow}, step {name}")
        assigned = section.sections("set_slots")
        outputs = section.section("mapping").sections("output")
        return Step(
            name=name,
            id=section.text("id"),
            kind=kind,
            subject=subject,
            utter=section.text("utter") or (f"utter_ask_{subject}" if kind == "collect" else ""),
            always_asks=section.flag("ask_before_filling", default=False) or _only_waits(section),
            keeps=not section.flag("reset_after_flow_ends", default=True),
            is_forced=section.flag("force_slot_filling", default=False),
            rejections=read_rejections(section),
            values=tuple((n, item.get(key)) for item in assigned for n, key in item.members()),
            server=section.text("mcp_server"),
            results=tuple(output.text("slot", required=True) for output in outputs),
            exits=section.texts("exit_if"),
            section=section,
            keys=keys,
        )
