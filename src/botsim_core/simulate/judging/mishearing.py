"""Explaining a reply by what the bot would have said, had it heard the user differently."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from attrs import evolve
from rapidfuzz import fuzz, process

from botsim_core.design.index import Index
from botsim_core.design.state import Stimulus
from botsim_core.design.text import show, words
from botsim_core.design.unknowns import Held
from botsim_core.generate.goal import UserAct
from botsim_core.simulate.judging.courses import Course, Evidence, Reading
from botsim_core.simulate.judging.stimuli import as_answer, as_intents, refused, stimuli

HARMLESS = "both intents have this phrase, and here the bot does the same for both"
_OTHER_VALUES = 40
# On a scale of 100.
_ALIKE = 60


class Exchange(NamedTuple):
    """A turn that has been judged, or is being judged."""

    courses: Sequence[Course]
    act: UserAct
    evidence: Evidence
    # Where it begins in the transcript.
    line: int


class Mishearing(NamedTuple):
    """With no `cause`, the bot was within its rights. With no `readings`, its place is lost."""

    cause: str | None
    exchange: Exchange
    element: str = ""
    subject: str = ""
    value: str = ""
    doubt: str = ""
    readings: Sequence[Reading] = ()


def explain(history: Sequence[Exchange]) -> Mishearing | None:
    """Explain the last reply of `history`, which fits no course of what the user meant."""
    now = history[-1]
    kinds = {"intent": _request, "inform": _answer, "invalid": _nonsense}
    found = next(kinds[now.act.kind](now), None) if now.act.kind in kinds else None
    return found or _earlier_request(history)


def _fitting(now: Exchange, course: Course, heard: Iterable[Stimulus]) -> list[Reading]:
    """Return the readings of the first stimulus that explains the reply."""
    for stimulus in heard:
        readings = now.evidence.read(course, stimulus)
        good = [r for r in readings if r.holds and not r.fit.flaws]
        # Silence fits too much to prove anything.
        if good and (now.evidence.texts or now.evidence.trace):
            return now.evidence.likeliest(good)
    return []


def _request(now: Exchange) -> Iterator[Mishearing]:
    act, evidence, trace = now.act, now.evidence, now.evidence.trace
    index, element = evidence.index, f"intent:{now.act.intent}"
    named = trace.intent if trace else None
    if named is None or named != act.intent:
        for course in now.courses:
            if readings := _fitting(now, course, [refused(act)]):
                yield Mishearing("intent_missed", now, element, readings=readings)
        if trace and trace.missed:
            yield Mishearing("intent_missed", now, element)
        if named is not None:
            yield Mishearing("intent_confused", now, element, named, doubt=_harmless(now, named))
    yield from _values_in_request(now)
    for course in now.courses if named is None else ():
        if (question := course.state.question) and _fitting(
            now, course, as_answer(course.state, act)
        ):
            doubt = f"the words could be an answer to the open question about {question.slot}"
            yield Mishearing("intent_missed", now, element, doubt=doubt)
        others = as_intents(index, course.state, act)
        if taken := next((r.path.intent for r in _fitting(now, course, others)), None):
            yield Mishearing("intent_confused", now, element, taken)
    if named is None and (taken := _replies_to(evidence, act.intent)):
        yield Mishearing("intent_confused", now, element, taken)


def _harmless(now: Exchange, taken: str) -> str:
    """Two intents may share a phrase where the bot does the same for both."""
    evidence, index = now.evidence, now.evidence.index
    if evidence.located and taken in index.phrase_owners.get(words(now.act.text), ()):
        for course in now.courses:
            meant, other = (
                {_outcome(r) for r in evidence.read(course, heard) if r.fit.whole}
                for heard in (
                    next(stimuli(index, course.state, now.act)),
                    next(stimuli(index, course.state, evolve(now.act, intent=taken))),
                )
            )
            if meant and meant == other:
                return HARMLESS
    return ""


def _outcome(reading: Reading) -> tuple[object, ...]:
    state = reading.path.state
    slots = {slot: repr(held.value) for slot, held in state.slots.items()}
    return state.node, state.ended, frozenset(slots.items()), frozenset(state.calls.items())


def _replies_to(evidence: Evidence, meant: str | None) -> str | None:
    """Return the other intent, in scope or not, on whose own route the reply's first words lie."""
    known = evidence.aligner.reader.recognise(evidence.texts[0]) if evidence.texts else []
    owners = (message.owner.partition(":") for message in known)
    transitions = evidence.index.transitions
    intents = [
        transitions[name].intent if kind == "transition" else None for kind, _, name in owners
    ]
    return intents[0] if intents and None not in intents and meant not in intents else None


def _values_in_request(now: Exchange) -> Iterator[Mishearing]:
    """The intent was taken, but a value in the request was missed, or one was found in it."""
    evidence, slots = now.evidence, now.evidence.slots
    intent = evidence.index.intents.get(now.act.intent or "")
    for course in now.courses if intent else ():
        assert intent is not None
        meant = next(stimuli(evidence.index, course.state, now.act))
        for slot, held in meant.fills:
            rest = tuple(fill for fill in meant.fills if fill[0] != slot)
            kept = slots is not None and slots.get(slot) is not None
            if not kept and (readings := _fitting(now, course, [meant._replace(fills=rest)])):
                element = f"entity:{intent.slots[slot]}"
                yield Mishearing("entity_missed", now, element, value=held.text, readings=readings)
        found = [
            slot
            for slot in intent.slots
            if slots and slot in slots and words(show(slots[slot])) in words(now.act.text)
        ]
        more = meant._replace(may_fill=(*meant.may_fill, *found))
        if found and (readings := _fitting(now, course, [more])):
            yield Mishearing(None, now, readings=readings)


def _answer(now: Exchange) -> Iterator[Mishearing]:
    act, evidence, trace = now.act, now.evidence, now.evidence.trace
    index = evidence.index
    for course in now.courses:
        if (question := course.state.question) is None or not act.answers:
            continue
        element, value = f"entity:{question.entity}", act.answers[0].text
        missed = Mishearing("entity_missed", now, element, value=value)
        if readings := _fitting(now, course, [refused(act)]):
            yield missed._replace(readings=readings)
        if trace and trace.missed:
            yield missed
        meant = next(stimuli(index, course.state, act))
        entities = {asked.slot: f"entity:{asked.entity}" for asked in course.state.asking}
        for slot, held in meant.fills if len(meant.fills) > 1 else ():
            rest = tuple(fill for fill in meant.fills if fill[0] != slot)
            if readings := _fitting(now, course, [meant._replace(fills=rest)]):
                own = entities.get(slot, element)
                yield missed._replace(element=own, value=held.text, readings=readings)
        if readings := _fitting(now, course, as_intents(index, course.state, act)):
            taken = readings[0].stimulus.intent or ""
            if taken in index.phrase_owners.get(words(act.text), ()):
                yield Mishearing(None, now, readings=readings)
            if trace and trace.intent == taken:
                doubt = f"the bot took the answer for the intent {taken}, which is in scope"
                promised = index.vocabulary(question.entity).closed
                yield missed._replace(doubt="" if promised else doubt, readings=readings)
        if trace is None:
            yield from _other_value(now, course, meant, element)
            if _asks_again(evidence, f"question:{question.id}"):
                paths = evidence.read(course, refused(act))
                yield missed._replace(
                    readings=[r for r in paths if r.path.state.question == question]
                )


def _asks_again(evidence: Evidence, owner: str) -> bool:
    known = [evidence.aligner.reader.recognise(text) for text in evidence.texts]
    asks = [any(message.owner == owner for message in messages) for messages in known]
    return any(asks) and all(ask or not found for ask, found in zip(asks, known, strict=True))


def _other_value(
    now: Exchange, course: Course, meant: Stimulus, element: str
) -> Iterator[Mishearing]:
    """Another branch shows another value only if the bot also repeats that value."""
    (slot, held), *rest = meant.fills
    reply = f" {words(' '.join(now.evidence.texts))} "
    entity = now.evidence.index.vocabulary(element.partition(":")[2]).entity
    for entry in entity.values[:_OTHER_VALUES]:
        if entry.value != held.value and f" {words(entry.value)} " in reply:
            other = Held(entry.value, "user", entry.value)
            readings = _fitting(now, course, [meant._replace(fills=((slot, other), *rest))])
            if any(other in said.values.values() for r in readings for said in r.path.said):
                yield Mishearing("entity_wrong", now, element, slot, held.text, readings=readings)


def _nonsense(now: Exchange) -> Iterator[Mishearing]:
    act, index, trace = now.act, now.evidence.index, now.evidence.trace
    for course in now.courses:
        question, named = course.state.question, trace.intent if trace else None
        if question and (readings := _fitting(now, course, as_answer(course.state, act))):
            strict = index.vocabulary(question.entity).refuses_nonsense
            doubt = "" if strict else "the design does not list all that this question accepts"
            element = f"question:{question.id}"
            yield Mishearing("entity_wrong", now, element, "", act.text, doubt, readings)
        readings = _fitting(now, course, as_intents(index, course.state, act))
        if taken := named or next((r.path.intent for r in readings), None):
            doubt = "no design says which intent, if any, nonsense belongs to"
            yield Mishearing("intent_confused", now, f"intent:{taken}", taken, doubt=doubt)


def _earlier_request(history: Sequence[Exchange]) -> Mishearing | None:
    """Two dialogs can open alike, so that a confusion shows only some turns later."""
    if history[-1].act.intent or (found := rival(history)) is None:
        return None
    asked, taken = found
    return Mishearing("intent_confused", asked, f"intent:{asked.act.intent}", taken)


def rival(history: Sequence[Exchange], *, likely: bool = False) -> tuple[Exchange, str] | None:
    """Return the last request, and another intent that explains every reply since, if one does.

    A `likely` one is also trained on words like those of the request.
    """
    since = next((n for n in reversed(range(len(history))) if history[n].act.intent), None)
    if since is None or history[since].evidence.trace is not None:
        return None
    asked, index = history[since], history[since].evidence.index
    for course in asked.courses:
        for stimulus in as_intents(index, course.state, asked.act):
            if likely and not _is_trained_alike(index, stimulus.intent or "", asked.act):
                continue
            courses = asked.evidence.follow(_fitting(asked, course, [stimulus]))
            for later in history[since + 1 :]:
                found = (_fitting(later, c, stimuli(index, c.state, later.act)) for c in courses)
                courses = later.evidence.follow([reading for each in found for reading in each])
            if courses and not _is_one_request(index, asked.act.intent, stimulus.intent):
                return asked, stimulus.intent or ""
    return None


def _is_trained_alike(index: Index, intent: str, act: UserAct) -> bool:
    """A phrase that trains one intent alone is taken at its word."""
    if act.source == "design" or intent not in index.intents:
        return intent in index.phrase_owners.get(words(act.text), ())
    phrases = [utterance.text for utterance in index.intents[intent].utterances]
    match = process.extractOne(act.text, phrases, scorer=fuzz.token_set_ratio, processor=words)
    return match is not None and match[1] >= _ALIKE


def _is_one_request(index: Index, *names: str | None) -> bool:
    """A menu's label that leads where an intent does is just another way to ask for it."""
    if not any(index.intents[name].literal for name in names if name in index.intents):
        return False
    ways = index.design.transitions
    targets = ({t.target for t in ways if t.intent == name and t.target} for name in names)
    return bool(set.intersection(*targets))
