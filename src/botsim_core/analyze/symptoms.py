"""What a finding showed, in lines that any run of the same bot repeats.

A symptom is a kind and a text, as in `value: big`. Overlays store them as what an acceptance
covers, so a change to their wording opens accepted findings again.
"""

import re
from collections import Counter
from collections.abc import Collection, Iterable, Iterator
from functools import cached_property
from itertools import takewhile

from botsim_core.analyze.stable_keys import StableKeys
from botsim_core.analyze.value_masker import ValueMasker
from botsim_core.api.design import Entity, Node
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import BUTTONS, ENTITY_CAUSES, INTENT_CAUSES, Episode, Fault
from botsim_core.api.finding import Finding
from botsim_core.design.index import Index, Message
from botsim_core.design.operators import describe, slots_read, subterms
from botsim_core.generate.values import NONSENSE
from botsim_core.lint import translations
from botsim_core.text.seeds import stable_hash
from botsim_core.text.words import normalise, printable, words

_LONGEST = 120
# The values of an entity that are named as having no route.
_VALUES = 20
# What the bot said as it broke may hold a secret, and an overlay is shared more widely than a run.
_CRASHES = ("crash", "leak", "webhook_failed")
_STRANDING = ("silent", "dead_end", "loop")
_ERROR = re.compile(r"raised \w+|HTTP \d{3}")
_MADE_UP = "(generated)"


def breaks_down(fault: Fault) -> bool:
    """The bot crashed or fell silent, for a reason that its design does not show."""
    return fault.cause in (*_CRASHES, "silent") and not fault.designed and not fault.wish


def symptom(kind: str, text: str) -> str:
    flat = printable(" ".join(text.split()))
    if len(flat) > _LONGEST or flat == "*":
        flat = f"{flat[:_LONGEST]} {_fingerprint(flat)}"
    return f"{kind}: {flat}"


def _fingerprint(text: str) -> str:
    return f"#{stable_hash(text) % 16**6:06x}"


def kind_of(line: str) -> str:
    return line.partition(":")[0]


def every(kind: str) -> str:
    """Return the symptom that stands for all of a kind."""
    return f"{kind}: *"


def generated(kind: str) -> str:
    """Return the symptom of phrases or values that another seed would replace with others."""
    return f"{kind}: {_MADE_UP}"


def uncovered(shown: Collection[str], covers: Collection[str]) -> list[str]:
    """Return the symptoms that go beyond `covers`.

    That all values fail is news only of generated ones, since any others are named one by one.
    """
    return sorted(
        line
        for line in shown
        if line not in covers
        and every(kind := kind_of(line)) not in covers
        and (line != every(kind) or generated(kind) in shown)
    )


def stands_for(line: str) -> str:
    """Return a short symptom that is covered just when `line` is, if nothing names `line`."""
    return line if line == generated(kind_of(line)) else f"{kind_of(line)}:"


class Symptoms:
    """Finds the symptoms of faults and of lint findings. Each has at least one."""

    def __init__(self, index: Index, keys: StableKeys) -> None:
        self.index = index
        self.keys = keys
        self._masker = ValueMasker(index)
        self._unrouted: dict[str, list[str]] = {}

    def of_lint(self, finding: Finding) -> frozenset[str]:
        places = map(self._place, (finding.element or Kind.DESIGN.of("export"), *finding.also))
        phrases = (symptom("phrase", words(text)) for text in self._repeated(finding))
        return frozenset((*places, *phrases, *self.language(finding)))

    def language(self, finding: Finding) -> list[str]:
        """That one language may lack a part does not excuse another."""
        is_lack = finding.cause == translations.CAUSE
        return [symptom("language", self.index.design.language)] if is_lack else []

    def _repeated(self, finding: Finding) -> list[str]:
        """Return the phrases that stand twice, of which a message names only the first few."""
        intent = self.index.intent(finding.element)
        phrases = intent.utterances if intent else ()
        if finding.cause == "duplicate_phrase":
            counts = Counter((u.text.strip(), u.spans) for u in phrases)
            return [text for (text, _), count in counts.items() if count > 1]
        owners = self.index.phrase_owners
        shared = (u.text for u in phrases if finding.subject in owners[words(u.text)])
        return list(shared) if finding.cause == "intent_confused" else []

    def of(self, fault: Fault, episode: Episode) -> frozenset[str]:
        own = [*self._each(fault, episode)] or [self._place(fault.element)]
        return frozenset([*own, *self._breakdown(fault)] if breaks_down(fault) else own)

    def _breakdown(self, fault: Fault) -> Iterator[str]:
        """Yield the answer on which the bot broke down, and the kind of error if that is known."""
        value = normalise(fault.said)
        yield symptom("value", value) if value in self._given else generated("value")
        if fault.unseen and (error := _ERROR.search(fault.observed)):
            yield symptom("error", error[0])

    def _each(self, fault: Fault, episode: Episode) -> Iterable[str]:
        if fault.wish or fault.unseen:
            return ()
        if fault.cause in INTENT_CAUSES:
            return [self._phrase(fault, episode)]
        if fault.cause in ENTITY_CAUSES:
            return self._value(fault)
        if fault.cause in _STRANDING:
            node = self.index.node(fault.element)
            return [*self._routes(fault), *(self._cases(node) if node and fault.designed else ())]
        if fault.cause == "unfilled_placeholder":
            return self._routes(fault)
        if fault.cause == "wrong_message":
            return [*self._said(fault, episode), *self._lacking(fault, episode)]
        routes = () if fault.cause == "wrong_route" else self._routes(fault)
        return [*self._said(fault, episode), *routes]

    def _place(self, element: str) -> str:
        return symptom("place", f"{Element(element).prefix} {self.keys.name(element)}")

    def _phrase(self, fault: Fault, episode: Episode) -> str:
        probe, text = episode.probe, words(fault.said)
        given = probe and probe.text == fault.said and probe.seed in ("", probe.text)
        known = given or text in self.index.phrase_owners
        return symptom("phrase", text) if known else generated("phrase")

    def _value(self, fault: Fault) -> Iterator[str]:
        value = normalise(fault.value or fault.said)
        if value in NONSENSE:
            yield symptom("value", "(nonsense)")
        elif value in self._given or words(fault.said) in self.index.phrase_owners:
            yield symptom("value", value)
        else:
            yield generated("value")
            asked = (e for e in fault.suspects if Element(e).kind is Kind.QUESTION)
            yield self._place(next(asked, fault.element) if not fault.subject else fault.element)

    @cached_property
    def _given(self) -> set[str]:
        """The answers that the export or the overlay spells out."""
        index = self.index
        entries = (entry for entity in index.design.entities for entry in entity.values)
        lists = [
            *(entry.wordings for entry in entries),
            *(question.choices for question in index.questions.values()),
            *index.overlay.values.values(),
            ("yes", "no"),
        ]
        return {normalise(text) for texts in lists for text in texts}

    def _routes(self, fault: Fault) -> list[str]:
        """Name the route by which the failing turn set out, and each choice on its way."""
        before = takewhile(lambda element: element != fault.element, fault.suspects)
        routes = self.index.own_transitions([*before, fault.element])
        chosen = (r for n, r in enumerate(routes) if not n or r.intent or r.condition is not True)
        return [symptom("route", self.keys.name(r.element)) for r in chosen]

    def _cases(self, node: Node) -> list[str]:
        """Name the cases that no route of a node takes. Which of them a run meets is chance."""
        if node.id not in self._unrouted:
            conditions = [route.condition for route in self.index.routes(node)]
            found = list(self._values_without_route(node))
            if not found and (tests := [describe(c) for c in conditions if slots_read(c)]):
                found = [f"all but {' or '.join(sorted(tests))}"]
            self._unrouted[node.id] = [symptom("no route", text) for text in found]
        return self._unrouted[node.id]

    def _values_without_route(self, node: Node) -> Iterator[str]:
        routed: dict[str, set[str]] = {}
        for route in self.index.routes(node):
            for test in subterms(route.condition):
                texts = {normalise(arg) for arg in test.args if isinstance(arg, str)}
                for slot in slots_read(test) if test.op == "eq" else ():
                    routed.setdefault(slot, set()).update(texts)
        for slot, texts in routed.items():
            entries = (e for entity in self._entities.get(slot, ()) for e in entity.values)
            others = {normalise(entry.value) for entry in entries} - texts
            yield from (f"{slot} = {value}" for value in others if len(others) <= _VALUES)

    @cached_property
    def _entities(self) -> dict[str, list[Entity]]:
        pairs = [pair for intent in self.index.design.intents for pair in intent.slots.items()]
        pairs += [(question.slot, question.entity) for question in self.index.questions.values()]
        found: dict[str, list[Entity]] = {}
        for slot, name in dict.fromkeys(pairs):
            found.setdefault(slot, []).append(self.index.vocabulary(name).entity)
        return found

    def _said(self, fault: Fault, episode: Episode) -> Iterator[str]:
        if not fault.observed or fault.subject == BUTTONS:
            return
        lines = [text for text in _reply(fault, episode) if text and text in fault.observed]
        whole = " ".join(lines) == fault.observed
        said = [line.text for line in episode.transcript if line.speaker == "user"]
        secret = any(f.cause in _CRASHES and f.line == fault.line for f in (fault, *episode.faults))
        # Where the design fixes a number, another number is another fault.
        fixed = any(fault.expected in message.plain for message in self._messages(fault))
        numbers = not (fixed and any(map(str.isdigit, fault.expected)))
        for text in lines if whole else [fault.observed]:
            known = self._masker.designed(text) if fault.cause == "wrong_route" else None
            plain = known or self._masker.masked(text, said, numbers=numbers)
            yield symptom("said", _fingerprint(plain) if secret else plain)

    def _messages(self, fault: Fault) -> list[Message]:
        return [s for s in self.index.steps.get(fault.element, ()) if isinstance(s, Message)]

    def _lacking(self, fault: Fault, episode: Episode) -> Iterator[str]:
        """A fault names only the first message or button that its part left out."""
        due = [message for message in self._messages(fault) if not message.say.optional]
        if fault.subject == BUTTONS:
            offered = [normalise(button) for button in fault.observed.split(", ")]
            fixed = (b for message in due for b in message.say.buttons if "{" not in b)
            lost = (b for b in fixed if not {*normalise(b).split(", ")} <= {*offered})
            yield from (symptom("lacks", normalise(b)) for b in (fault.expected, *lost))
        elif fault.expected and not fault.subject:
            came = {self._masker.designed(text) for text in _reply(fault, episode)}
            texts = {normalise(m.templates[0].source) for m in due if m.templates} - came
            texts.add(self._masker.designed(fault.expected) or "")
            yield from (symptom("lacks", text) for text in texts if text)


def _reply(fault: Fault, episode: Episode) -> list[str]:
    """Return what the bot said in the failing turn."""
    lines = episode.transcript[fault.line :]
    lines = lines[1:] if lines and lines[0].speaker == "user" else lines
    return [line.text for line in takewhile(lambda line: line.speaker == "bot", lines)]
