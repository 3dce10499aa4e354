"""Rules and stories, which are both scripts of steps."""

from collections.abc import Iterable, Iterator
from functools import cached_property
from itertools import pairwise
from typing import Any, TypeAlias

from attrs import field, frozen

from botsim_core import Place
from botsim_rasa.project.section import Section

# Stands for a value in a step that names a slot or an entity, and gives it none.
FILLED = "filled"

Values: TypeAlias = tuple[tuple[str, str | int | float | bool | None], ...]


@frozen
class Hear:
    """The user's message. With no `intent` it is an end-to-end step, which has only text."""

    intent: str
    entities: Values
    place: Place = field(eq=False)
    # Each is an entity, `role` or `group`, and its name.
    labels: tuple[tuple[str, str, str], ...] = ()


@frozen
class Act:
    """The bot's action. With no `name` it is an end-to-end step."""

    name: str
    place: Place = field(eq=False)


@frozen
class Loop:
    """The form that is now active, or "" for none."""

    name: str
    place: Place = field(eq=False)


@frozen
class SlotsSet:
    values: Values
    place: Place = field(eq=False)


@frozen
class Checkpoint:
    name: str


Step: TypeAlias = Hear | Act | Loop | SlotsSet | Checkpoint


@frozen(kw_only=True, eq=False)
class Script:
    """Each entry of `steps` holds alternatives: those of an `or`, or checkpoints in a row."""

    name: str
    is_rule: bool
    steps: tuple[tuple[Step, ...], ...]
    # A rule's condition: the active form ("" for none, None for any), and the slots.
    loop: str | None = None
    slots: Values = ()
    at_start_only: bool = False
    waits: bool = True
    # Messages and actions that stand under `condition`, where Rasa refuses them.
    misplaced: tuple[Hear | Act, ...] = ()
    place: Place

    def all_steps(self) -> Iterator[Step]:
        return (step for alternatives in self.steps for step in alternatives)

    @cached_property
    def actions(self) -> tuple[str, ...]:
        return tuple(step.name for step in self.all_steps() if isinstance(step, Act))

    def closes(self, form: str) -> bool:
        """After the form, it runs another action with no message between."""
        turn = (step for step in self.all_steps() if isinstance(step, Hear | Act))
        return form in self.actions and any(
            isinstance(step, Act) and isinstance(following, Act) and step.name == form
            for step, following in pairwise(turn)
        )


def read_scripts(files: Iterable[Section]) -> list[Script]:
    return [
        _script(item, kind)
        for file in files
        for key, kind in (("rules", "rule"), ("stories", "story"))
        for item in file.sections(key)
    ]


def _script(item: Section, kind: str) -> Script:
    name = item.text(kind) or kind
    item = item.named(f'{kind} "{name}"')
    steps: list[tuple[Step, ...]] = []
    for step in item.sections("steps"):
        new = tuple(map(_step, step.sections("or") or [step]))
        if steps and isinstance(new[0], Checkpoint) and isinstance(steps[-1][0], Checkpoint):
            new = steps.pop() + new
        steps.append(new)
    condition = [_step(step) for step in item.sections("condition")]
    return Script(
        name=name,
        is_rule=kind == "rule",
        steps=tuple(steps),
        loop=next((step.name for step in condition if isinstance(step, Loop)), None),
        slots=tuple(v for step in condition if isinstance(step, SlotsSet) for v in step.values),
        at_start_only=item.flag("conversation_start", default=False),
        waits=item.flag("wait_for_user_input", default=True),
        misplaced=tuple(step for step in condition if isinstance(step, Hear | Act)),
        place=item.place,
    )


def _step(step: Section) -> Step:
    if "intent" in step.data or "user" in step.data:
        intent = step.text("intent", required="user" not in step.data)
        return Hear(intent.strip().removeprefix("/"), _entities(step), step.place, _labels(step))
    if "action" in step.data or "bot" in step.data:
        return Act(step.text("action", required="bot" not in step.data), step.place)
    if "active_loop" in step.data:
        return Loop(step.text("active_loop"), step.place)
    if "checkpoint" in step.data:
        return Checkpoint(step.text("checkpoint", required=True))
    if "slot_was_set" in step.data:
        entries = step.entries("slot_was_set")
        return SlotsSet(tuple(value for entry in entries for value in _values(entry)), step.place)
    keys = "intent, action, active_loop, slot_was_set, checkpoint and or"
    raise step.error(None, f"a step needs one of the keys {keys}")


def _entities(step: Section) -> Values:
    """An entity is a name, `name: value`, or a mapping with `entity`; `role` may come with it."""
    found: list[tuple[str, Any]] = []
    for entry in step.entries("entities"):
        if "entity" in entry.data:
            found.append((entry.text("entity"), _scalar(entry.data.get("value", FILLED))))
        else:
            found += (pair for pair in _values(entry) if pair[0] not in ("role", "group"))
    return tuple(found)


def _labels(step: Section) -> tuple[tuple[str, str, str], ...]:
    return tuple(
        (entry.text("entity") or next(entry.members())[0], kind, entry.text(kind))
        for entry in step.entries("entities")
        for kind in ("role", "group")
        if kind in entry.data and len(entry.data) > 1
    )


def _values(entry: Section) -> Values:
    return tuple((name, _scalar(entry.get(key))) for name, key in entry.members())


def _scalar(value: Any) -> str | int | float | bool | None:
    """Of a list or a mapping, the policies see only whether it is empty."""
    if value is None or isinstance(value, str | int | float):
        return value
    return FILLED if value else None
