"""Explaining a reply by what the bot would have said, had it heard the user differently."""

from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from attrs import evolve
from rapidfuzz import fuzz, process

from botsim_core.api.element import Element, Kind
from botsim_core.api.goal import UserAct
from botsim_core.design.index import Index
from botsim_core.simulate.tracking.hypotheses import Hypothesis, Match, Observation
from botsim_core.simulate.tracking.stimuli import as_answer, as_intents, refused, stimuli
from botsim_core.symbolic.state import Stimulus
from botsim_core.symbolic.unknowns import SlotValue
from botsim_core.text.words import quote, show, words

_OTHER_VALUES = 40
# On a scale of 100.
_ALIKE = 60


class Exchange(NamedTuple):
    """A turn that has been judged, or is being judged."""

    hypotheses: Sequence[Hypothesis]
    act: UserAct
    observation: Observation
    # Where it begins in the transcript.
    line: int


class Misrecognition(NamedTuple):
    """With no `cause`, the bot was within its rights. With no `matches`, its place is lost."""

    cause: str | None
    exchange: Exchange
    element: str = ""
    subject: str = ""
    value: str = ""
    doubt: str = ""
    matches: Sequence[Match] = ()
    # Both intents have the phrase, and here the bot does the same for both.
    harmless: bool = False


def explain(history: Sequence[Exchange]) -> Misrecognition | None:
    """Explain the last reply of `history`, which fits no path of what the user meant."""
    now = history[-1]
    kinds = {"intent": _request, "inform": _answer, "invalid": _nonsense}
    found = next(kinds[now.act.kind](now), None) if now.act.kind in kinds else None
    return found or _earlier_request(history)


def _fitting(now: Exchange, hypothesis: Hypothesis, heard: Iterable[Stimulus]) -> list[Match]:
    """Return the matches of the first stimulus that explains the reply."""
    for stimulus in heard:
        matches = now.observation.read(hypothesis, stimulus)
        good = [r for r in matches if r.holds and not r.alignment.wrong_values]
        # Silence fits too much to prove anything.
        if good and (now.observation.texts or now.observation.trace):
            return now.observation.likeliest(good)
    return []


def _request(now: Exchange) -> Iterator[Misrecognition]:
    act, observation, trace = now.act, now.observation, now.observation.trace
    index, element = observation.index, Kind.INTENT.of(now.act.intent or "")
    named = trace.intent if trace else None
    if named is None or named != act.intent:
        for hypothesis in now.hypotheses:
            if matches := _fitting(now, hypothesis, [refused(act)]):
                yield Misrecognition("intent_missed", now, element, matches=matches)
        if trace and trace.missed:
            yield Misrecognition("intent_missed", now, element)
        if named is not None:
            yield Misrecognition(
                "intent_confused", now, element, named, harmless=_is_harmless(now, named)
            )
    yield from _values_in_request(now)
    for hypothesis in now.hypotheses if named is None else ():
        if (question := hypothesis.state.question) and _fitting(
            now, hypothesis, as_answer(hypothesis.state, act)
        ):
            doubt = (
                f"the words could be an answer to the open question about {quote(question.slot)}"
            )
            yield Misrecognition("intent_missed", now, element, doubt=doubt)
        others = as_intents(index, hypothesis.state, act)
        if taken := next((r.path.intent for r in _fitting(now, hypothesis, others)), None):
            yield Misrecognition("intent_confused", now, element, taken)
    if named is None and (taken := _replies_to(observation, act.intent)):
        yield Misrecognition("intent_confused", now, element, taken)


def _is_harmless(now: Exchange, taken: str) -> bool:
    """Two intents may share a phrase where the bot does the same for both."""
    observation, index = now.observation, now.observation.index
    if observation.located and taken in index.phrase_owners.get(words(now.act.text), ()):
        for hypothesis in now.hypotheses:
            meant, other = (
                {_outcome(r) for r in observation.read(hypothesis, heard) if r.alignment.whole}
                for heard in (
                    next(stimuli(index, hypothesis.state, now.act)),
                    next(stimuli(index, hypothesis.state, evolve(now.act, intent=taken))),
                )
            )
            if meant and meant == other:
                return True
    return False


def _outcome(match: Match) -> tuple[object, ...]:
    state = match.path.state
    slots = {slot: repr(held.value) for slot, held in state.slots.items()}
    return state.node, state.ended, frozenset(slots.items()), frozenset(state.calls.items())


def _replies_to(observation: Observation, meant: str | None) -> str | None:
    """Return the other intent, in scope or not, on whose own route the reply's first words lie."""
    known = observation.aligner.matcher.recognise(observation.texts[0]) if observation.texts else []
    owners = (Element(message.owner) for message in known)
    transitions = observation.index.transitions
    intents = [transitions[o.name].intent if o.kind is Kind.TRANSITION else None for o in owners]
    return intents[0] if intents and None not in intents and meant not in intents else None


def _values_in_request(now: Exchange) -> Iterator[Misrecognition]:
    """The intent was taken, but a value in the request was missed, or one was found in it."""
    observation, slots = now.observation, now.observation.slots
    intent = observation.index.intents.get(now.act.intent or "")
    for hypothesis in now.hypotheses if intent else ():
        assert intent is not None
        meant = next(stimuli(observation.index, hypothesis.state, now.act))
        for slot, held in meant.fills:
            rest = tuple(fill for fill in meant.fills if fill[0] != slot)
            kept = slots is not None and slots.get(slot) is not None
            if not kept and (matches := _fitting(now, hypothesis, [meant._replace(fills=rest)])):
                element = Kind.ENTITY.of(intent.slots[slot])
                yield Misrecognition(
                    "entity_missed", now, element, value=held.text, matches=matches
                )
        found = [
            slot
            for slot in intent.slots
            if slots and slot in slots and words(show(slots[slot])) in words(now.act.text)
        ]
        more = meant._replace(may_fill=(*meant.may_fill, *found))
        if found and (matches := _fitting(now, hypothesis, [more])):
            yield Misrecognition(None, now, matches=matches)


def _answer(now: Exchange) -> Iterator[Misrecognition]:
    act, observation, trace = now.act, now.observation, now.observation.trace
    index = observation.index
    for hypothesis in now.hypotheses:
        if (question := hypothesis.state.question) is None or not act.answers:
            continue
        element, value = Kind.ENTITY.of(question.entity), act.answers[0].text
        missed = Misrecognition("entity_missed", now, element, value=value)
        if matches := _fitting(now, hypothesis, [refused(act)]):
            yield missed._replace(matches=matches)
        if trace and trace.missed:
            yield missed
        meant = next(stimuli(index, hypothesis.state, act))
        entities = {asked.slot: Kind.ENTITY.of(asked.entity) for asked in hypothesis.state.asking}
        for slot, held in meant.fills if len(meant.fills) > 1 else ():
            rest = tuple(fill for fill in meant.fills if fill[0] != slot)
            if matches := _fitting(now, hypothesis, [meant._replace(fills=rest)]):
                own = entities.get(slot, element)
                yield missed._replace(element=own, value=held.text, matches=matches)
        if matches := _fitting(now, hypothesis, as_intents(index, hypothesis.state, act)):
            taken = matches[0].stimulus.intent or ""
            if taken in index.phrase_owners.get(words(act.text), ()):
                yield Misrecognition(None, now, matches=matches)
            if trace and trace.intent == taken:
                doubt = (
                    f"the bot took the answer for the intent {quote(taken)}, which it also listens "
                    "for there"
                )
                promised = index.vocabulary(question.entity).closed
                yield missed._replace(doubt="" if promised else doubt, matches=matches)
        if trace is None:
            yield from _other_value(now, hypothesis, meant, element)
            if _asks_again(observation, Kind.QUESTION.of(question.id)):
                paths = observation.read(hypothesis, refused(act))
                yield missed._replace(
                    matches=[r for r in paths if r.path.state.question == question]
                )


def _asks_again(observation: Observation, owner: str) -> bool:
    known = [observation.aligner.matcher.recognise(text) for text in observation.texts]
    asks = [any(message.owner == owner for message in messages) for messages in known]
    return any(asks) and all(ask or not found for ask, found in zip(asks, known, strict=True))


def _other_value(
    now: Exchange, hypothesis: Hypothesis, meant: Stimulus, element: str
) -> Iterator[Misrecognition]:
    """Another branch shows another value only if the bot also repeats that value."""
    (slot, held), *rest = meant.fills
    reply = f" {words(' '.join(now.observation.texts))} "
    entity = now.observation.index.vocabulary(Element(element).name).entity
    for entry in entity.values[:_OTHER_VALUES]:
        if entry.value != held.value and f" {words(entry.value)} " in reply:
            other = SlotValue(entry.value, "user", entry.value)
            matches = _fitting(now, hypothesis, [meant._replace(fills=((slot, other), *rest))])
            if any(other in said.values.values() for r in matches for said in r.path.said):
                yield Misrecognition("entity_wrong", now, element, slot, held.text, matches=matches)


def _nonsense(now: Exchange) -> Iterator[Misrecognition]:
    act, index, trace = now.act, now.observation.index, now.observation.trace
    for hypothesis in now.hypotheses:
        question, named = hypothesis.state.question, trace.intent if trace else None
        if question and (matches := _fitting(now, hypothesis, as_answer(hypothesis.state, act))):
            # Exploring has seen each question that is not for free text refuse nonsense.
            strict = index.vocabulary(question.entity).refuses_nonsense or index.design.learnt
            doubt = "" if strict else "the design does not list all that this question accepts"
            element = Kind.QUESTION.of(question.id)
            yield Misrecognition("entity_wrong", now, element, "", act.text, doubt, matches)
        matches = _fitting(now, hypothesis, as_intents(index, hypothesis.state, act))
        if taken := named or next((r.path.intent for r in matches), None):
            doubt = "nothing says which intent, if any, should take nonsense"
            yield Misrecognition("intent_confused", now, Kind.INTENT.of(taken), taken, doubt=doubt)


def _earlier_request(history: Sequence[Exchange]) -> Misrecognition | None:
    """Two dialogs can open alike, so that a confusion shows only some turns later."""
    if history[-1].act.intent or (found := rival(history)) is None:
        return None
    asked, taken = found
    return Misrecognition("intent_confused", asked, Kind.INTENT.of(asked.act.intent or ""), taken)


def rival(history: Sequence[Exchange], *, likely: bool = False) -> tuple[Exchange, str] | None:
    """Return the last request, and another intent that explains every reply since, if one does.

    A `likely` one is also trained on words like those of the request.
    """
    since = next((n for n in reversed(range(len(history))) if history[n].act.intent), None)
    if since is None or history[since].observation.trace is not None:
        return None
    asked, index = history[since], history[since].observation.index
    for hypothesis in asked.hypotheses:
        for stimulus in as_intents(index, hypothesis.state, asked.act):
            if likely and not _is_trained_alike(index, stimulus.intent or "", asked.act):
                continue
            hypotheses = asked.observation.follow(_fitting(asked, hypothesis, [stimulus]))
            for later in history[since + 1 :]:
                found = (_fitting(later, c, stimuli(index, c.state, later.act)) for c in hypotheses)
                hypotheses = later.observation.follow([match for each in found for match in each])
            if hypotheses and not _is_one_request(index, asked.act.intent, stimulus.intent):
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
