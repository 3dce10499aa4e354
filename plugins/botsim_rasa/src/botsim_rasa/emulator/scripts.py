"""The rules and stories of a project that has flows too, as far as they need no trained policy."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from botsim_core import Halt
from botsim_rasa import names
from botsim_rasa.emulator.dialogue import Dialogue
from botsim_rasa.project import Project
from botsim_rasa.project.domain import FROM_ENTITY, FROM_INTENT, FROM_TEXT
from botsim_rasa.project.scripts import FILLED, Act, Hear, Script, SlotsSet, Step, Values

_Way = tuple[Script, int]


class Scripts:
    """Follows a rule wherever its condition holds, and a story from its beginning."""

    def __init__(self, project: Project, dialogue: Dialogue) -> None:
        self._project = project
        self._dialogue = dialogue
        self._is_first = True
        self._stories: list[_Way] = []
        steps = (step for script in project.scripts for step in script.all_steps())
        self._intents = {step.intent for step in steps if isinstance(step, Hear)}

    def takes(self, intent: str) -> bool:
        return intent.partition("/")[0] in self._intents

    def fill(self, intent: str, text: str, found: Mapping[str, Any]) -> None:
        """Fill the slots whose mappings hold outside forms. `found` are the entities' values."""
        for mapping in self._project.domain.mappings[::-1]:
            is_meant = intent in (mapping.intents or [intent]) and intent not in mapping.not_intents
            values = {
                FROM_TEXT: text,
                FROM_INTENT: mapping.value,
                FROM_ENTITY: found.get(mapping.slot),
            }
            value = values.get(mapping.kind)
            if is_meant and value is not None and mapping.may_hold_in(""):
                self._dialogue.set_slot(mapping.slot, value)

    def hear(self, intent: str) -> None:
        scripts = [s for s in self._project.scripts if self._is_first or not s.at_start_only]
        rules = [(s, 0) for s in scripts if s.is_rule and not s.loop and self._holds(s.slots)]
        # A rule that names more slots wins.
        rules.sort(key=lambda way: -len(way[0].slots))
        stories = [*self._stories, *((s, 0) for s in scripts if not s.is_rule)]
        ways = [
            (script, at + 1)
            for script, at in (*rules, *stories)
            if any(_hears(step, intent) for own in script.steps[at : at + 1] for step in own)
        ]
        self._is_first = False
        if not ways or any(step.entities for step in self._heard(ways)):
            self._give_up("a reply to this message that rests on entities or a trained policy")
            return
        while ways := list(self._passed(ways)):
            step = _step(ways[0])
            if step is None or isinstance(step, Hear):
                break
            if not isinstance(step, Act) or step.name in self._project.domain.forms:
                self._give_up("forms and checkpoints")
                return
            is_retrieval = step.name == f"utter_{intent.partition('/')[0]}"
            self._dialogue.act(f"utter_{intent}" if is_retrieval else step.name)
            ways = [(script, at + 1) for script, at in ways if _step((script, at)) == step]
        else:
            self._give_up("what follows where no story has these slots")
        self._stories = [way for way in ways if not way[0].is_rule]

    def fall_back(self) -> None:
        if self.takes(names.NLU_FALLBACK):
            self.hear(names.NLU_FALLBACK)
        else:
            self._dialogue.act(self._project.pipeline.fallback_action)

    def _heard(self, ways: Sequence[_Way]) -> Iterator[Hear]:
        return (s for script, at in ways for s in script.steps[at - 1] if isinstance(s, Hear))

    def _passed(self, ways: Sequence[_Way]) -> Iterator[_Way]:
        """Yield the ways whose slots hold, each beyond the steps that name them."""
        for script, at in ways:
            while isinstance(step := _step((script, at)), SlotsSet) and self._holds(step.values):
                at += 1
            if not isinstance(step, SlotsSet):
                yield script, at

    def _holds(self, values: Values) -> bool:
        """A policy sees whether a slot is set, and the value only of a bool or a category."""
        for name, due in values:
            slot, held = self._project.domain.slots.get(name), self._dialogue.slots.get(name)
            if slot is None or not slot.featurized:
                continue
            by_value = slot.kind in ("bool", "categorical") and due not in (None, FILLED)
            if (
                str(held).lower() != str(due).lower()
                if by_value
                else (held is None) != (due is None)
            ):
                return False
        return True

    def _give_up(self, what: str) -> None:
        detail = f"only a Rasa server can play {what}"
        self._dialogue.reply.halt = Halt(cause="not_emulated", detail=detail)


def _hears(step: Step, intent: str) -> bool:
    return isinstance(step, Hear) and step.intent in (intent, intent.partition("/")[0])


def _step(way: _Way) -> Step | None:
    script, at = way
    return script.steps[at][0] if at < len(script.steps) else None
