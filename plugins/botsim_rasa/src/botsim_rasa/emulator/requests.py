"""Which flow a message asks for, by the project's examples, tests, names and descriptions."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from functools import cached_property

from botsim_core import Intent, Utterance, words
from botsim_core.emulation import IntentClassifier
from botsim_rasa.emulator.frames import family
from botsim_rasa.project import Project
from botsim_rasa.project.assistant import Assistant
from botsim_rasa.project.flows import Flow

_ASKING = re.compile(
    r"(?:i need help with(?: this)?|i (?:want|need|would like|d like) to|help me) "
)
_OWN = re.compile(r"\b(their|his or her)\b")
_TASK_WORDS = re.compile(r"\b(this flow|helps?|lets?|allows?|users?|customers?|wants?)\b", re.I)
# Descriptions are further from users' words than training phrases are.
_THRESHOLD = 0.22


def _spelt(text: str) -> str:
    return _OWN.sub("my", words(text))


class Requests:
    def __init__(self, project: Project, assistant: Assistant) -> None:
        self._assistant = assistant
        self._examples = project.training.examples
        self.open = [
            f for f in assistant.flows.values() if not f.is_pattern and f.guard is not False
        ]
        self._descriptions = {flow: f" {_spelt(flow.description)} " for flow in self.open}
        self.triggered: dict[str, list[Flow]] = defaultdict(list)
        for flow in assistant.flows.values():
            for intent in flow.triggers:
                self.triggered[intent].append(flow)
        self._intents = {words(e.text): n for n, own in self._examples.items() for e in own[::-1]}
        self._tested: dict[str, Flow] = {}
        for first in (test[0] for test in assistant.tests):
            named = [flow for name in first.flows for flow in self.open if flow.id == name]
            if flow_meant := next(iter(named), None) or self.sender(first.responses[:1], self.open):
                self._tested.setdefault(words(first.text), flow_meant)

    def intent_of(self, text: str) -> str:
        """Return the intent that has this very example, if one does."""
        return self._intents.get(words(text), "")

    def known(self, text: str, *, is_idle: bool) -> list[Flow]:
        """Return the flows that a message surely means. Unless `is_idle`, it may be an answer."""
        if flows := self.triggered.get(self.intent_of(text)):
            return flows
        if not self._assistant.has_model or not (plain := _spelt(text)):
            return []
        if flow := self._tested.get(words(text)):
            return [flow]
        lead = _ASKING.match(plain)
        rest = plain[lead.end() :] if lead else plain
        named = [flow for flow in self.open if rest == _spelt(flow.name)]
        named = named if len(named) == 1 else [f for f in self.open if rest == _spelt(f.id)]
        described = [flow for flow, own in self._descriptions.items() if f" {rest} " in own]
        if lead or is_idle:
            is_long = bool(lead) or " " in rest
            return named or (described if len(described) == 1 and is_long else [])
        begun = [flow for flow in described if self._descriptions[flow].startswith(f" {rest} ")]
        return begun if len(begun) == 1 and rest.count(" ") > 1 else []

    def likeliest(self, text: str) -> tuple[list[Flow], str]:
        """Return the flows that a message may mean, or else the intent of a rule or story."""
        found = self._classifier.classify(text).intent if self._classifier else None
        kind, _, name = (found or "").partition(" ")
        if kind == "flow":
            return [self._assistant.flows[name]], ""
        return self.triggered.get(name, []), name

    @cached_property
    def _classifier(self) -> IntentClassifier | None:
        phrases = {f"intent {n}": [e.text for e in own] for n, own in self._examples.items()}
        for flow in self.open if self._assistant.has_model else ():
            sentences = re.split(r"[.!?;] ", _TASK_WORDS.sub("", flow.description))
            tested = (text for text, own in self._tested.items() if own is flow)
            own = phrases[f"flow {flow.id}"] = [flow.name, *sentences[:2], *tested]
            own += (text for name in flow.triggers for text in phrases.pop(f"intent {name}", ()))
        intents = [
            Intent(id=name, utterances=tuple(Utterance(text=text) for text in own if words(text)))
            for name, own in phrases.items()
        ]
        return IntentClassifier(intents, threshold=_THRESHOLD) if intents else None

    def sender(self, responses: Iterable[str], flows: Iterable[Flow]) -> Flow | None:
        """Return the flow that comes soonest to one of these responses."""
        wanted = set(filter(None, responses))
        found = (
            (number, flow)
            for flow in flows
            for number, name in enumerate(self.responses_of(flow))
            if name in wanted
        )
        return min(found, key=lambda pair: pair[0], default=(0, None))[1]

    def responses_of(self, flow: Flow) -> Iterator[str]:
        """Yield a name for each step of a flow and of those that it leads to, and its refusals."""
        for own in family(self._assistant, flow, ("call", "link")):
            yield from (step.utter or step.subject for step in own.steps.values())
            for step in own.collects:
                slot = self._assistant.slots.get(step.subject)
                refusals = (*step.rejections, *(slot.rejections if slot else ()))
                yield from (rejection.utter for rejection in refusals)
