"""Goals for a `loose` design. It promises no order, so each user brings every answer along."""

import random
from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from itertools import count, cycle
from typing import Literal

from attrs import evolve

from botsim_core import (
    Answer,
    BotsimError,
    Goal,
    GoalMaterial,
    Probe,
    Question,
    Script,
    UserAct,
    chosen_phrases,
    interleave,
    quote,
    seeded,
)
from botsim_original.act_map import ActMap

# Questions with two answers are likely to branch, so every mix of this many of them is tried.
_TWO_WAY = 5
# The bot may greet in reply to the first request, and an answer may lead back to its menu.
_REQUESTS = 3


class LooseGoals:
    """Flows that sweep the values, then the export's own scripts, then probes."""

    def __init__(self, index: ActMap, material: GoalMaterial, seed: int) -> None:
        self.index = index
        self.ontology = material.ontology
        self.settings = material.settings
        self.seed = seed
        self.questions: dict[str, list[Question]] = defaultdict(list)
        for node in self.index.design.nodes:
            self.questions[node.dialog] += node.questions
        self.scripts = [
            *(
                Script(intent=intent.id, text=phrase.text, source="design")
                for intent in self.index.design.intents
                for phrase in chosen_phrases(intent, self.settings.phrases_per_intent)
                if not intent.literal
            ),
            *(
                Script(intent=p.intent, text=p.text, source=p.source, seed=p.seed, split=p.split)
                for p in material.probes
                if p.intent in self.index.intents
            ),
        ]
        self._numbers = count(1)

    def make(self) -> tuple[Iterator[Goal], Iterator[Goal]]:
        """Return the goals that coverage needs, and variations without end."""
        openers = {name: found for name in self.index.intents if (found := self._openers(name))}
        if not openers:
            raise BotsimError(
                f"There is nothing to test in {quote(self.index.design.name)}: no intent has an "
                "utterance."
            )
        return self._needed(openers), (self._goal(openers[name]) for name in cycle(openers))

    def _needed(self, openers: dict[str, list[Script]]) -> Iterator[Goal]:
        flows = [[(name, row) for row in range(self._rows(name))] for name in openers]
        for name, row in interleave(flows):
            yield self._goal(openers[name], row)
        by_intent: dict[str, list[Script]] = defaultdict(list)
        for script in (*self.index.design.scripts, *self.scripts):
            by_intent[script.intent].append(script)
        for script in interleave(by_intent.values()):
            probe = Probe(
                intent=script.intent,
                text=script.text,
                source=script.source,
                seed=script.seed,
                split=script.split,
            )
            yield evolve(self._goal([script], kind="probe"), probe=probe)

    def _openers(self, name: str) -> list[Script]:
        """Return the surest ways to ask for an intent. A label is a last resort."""
        intent = self.index.intents[name]
        own = [s for s in (*self.scripts, *self.index.design.scripts) if s.intent == name]
        labels = [Script(intent=name, text=u.text, source="design") for u in intent.utterances]
        ranks = (
            [s for s in own if s.source == source] for source in ("design", "real", "generated")
        )
        return [evolve(s, answers={}) for s in next(filter(None, ranks), labels)]

    def _rows(self, name: str) -> int:
        sizes = [len(self.ontology.samples(question)) for question in self.questions[name]]
        most = min(max(sizes, default=1), self.settings.values_per_question)
        return max(most, 1 << min(sizes.count(2), _TWO_WAY))

    def _goal(
        self,
        scripts: Sequence[Script],
        row: int | None = None,
        kind: Literal["flow", "probe"] = "flow",
    ) -> Goal:
        name = f"{kind}-{next(self._numbers)}"
        rng = seeded(self.seed, name)
        script = rng.choice(scripts)
        request = UserAct(
            kind="intent",
            intent=script.intent,
            text=script.text,
            source=script.source,
            node=self.index.design.start,
        )
        answers = self._answers(script.intent, script.answers, row, rng)
        agenda = (request, *answers, *[request] * (_REQUESTS - 1))
        return Goal(id=name, kind=kind, agenda=agenda)

    def _answers(
        self, name: str, given: Mapping[str, Sequence[str]], row: int | None, rng: random.Random
    ) -> Iterator[UserAct]:
        forks, overlay = 0, self.index.overlay
        for question in self.questions[name]:
            values = [sample.text for sample in self.ontology.samples(question)]
            at = rng.randrange(len(values) or 1) if row is None else row
            if len(values) == 2 and row is not None:
                at, forks = row >> forks if forks < _TWO_WAY else rng.randrange(2), forks + 1
            # People's corrections in the overlay rank above what the export holds.
            own = () if question.slot in overlay.values else given.get(question.slot, ())
            for value in own or values[at % (len(values) or 1) :][:1]:
                yield UserAct(
                    kind="inform",
                    answers=(Answer(slot=question.slot, text=value),),
                    node=self.index.asked_at[question.id].id,
                    question=question.id,
                )
