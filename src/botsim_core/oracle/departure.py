"""Naming the fault when a bot heard the user right, and still left its design."""

from collections.abc import Iterator
from typing import Any

from attrs import evolve

from botsim_core.api.design import Expr
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import BUTTONS, Doubt, Fault
from botsim_core.design.index import Index, Message
from botsim_core.design.operators import describe, slots_read
from botsim_core.oracle.doubts import doubted
from botsim_core.oracle.effects import missed_effects
from botsim_core.oracle.forks import fork
from botsim_core.simulate.matching.alignment import Alignment
from botsim_core.simulate.matching.values import WrongValue, rendered, spelling
from botsim_core.simulate.tracking.hypotheses import Match, Observation
from botsim_core.symbolic.state import DueMessage
from botsim_core.symbolic.unknowns import Unknown
from botsim_core.text.words import listing, normalise, show


def _fault(cause: str, element: str, match: Match, observation: Observation, **more: str) -> Fault:
    state = match.before.state
    asked = [Kind.QUESTION.of(question.id) for question in state.asking]
    details: dict[str, Any] = {
        "expected": " ".join(_due(said) for said in match.path.said if not said.optional),
        "observed": " ".join(observation.texts),
        **more,
    }
    suspects = dict.fromkeys([*match.path.trail, *asked, Kind.NODE.of(state.node)])
    return Fault(
        cause=cause, severity="error", element=element, suspects=tuple(suspects), **details
    )


def _due(said: DueMessage) -> str:
    return next(iter(rendered(said)), "")


def departure(match: Match, observation: Observation) -> Fault | None:
    """Return what went wrong, or None if a message that the design lacks leaves that open."""
    alignment, index, matcher = match.alignment, observation.index, observation.aligner.matcher
    known = [
        matcher.recognise(text) or [index.messages[name] for name in observation.near.get(text, ())]
        for text in alignment.extra
    ]
    lacking = alignment.missing[0] if alignment.missing else None
    owner = index.source_of(lacking.message) if lacking and lacking.message else None
    # The prompt of the question that is rightly open shows the right place.
    prompts = {Kind.QUESTION.of(question.id) for question in match.path.state.asking}
    elsewhere = [m for found in known if prompts.isdisjoint(m.owner for m in found) for m in found]
    place = fork(match, observation, lacking, elsewhere)
    if match.astray and (observation.located or not alignment.extra or any(known)):
        cause = "dead_end" if _is_stuck(observation) else "wrong_route"
        return _fault(cause, place, match, observation)
    if not observation.texts and not observation.turn.buttons:
        return _fault("silent", owner or place, match, observation)
    if owner and _is_reordered(alignment, known):
        due = listing(_due(said) for said in match.path.said if not said.optional)
        told = f"The bot said {listing(observation.texts)}, where the design has the order {due}."
        mend = "Send the messages in the design's order, or change the design."
        return evolve(_fault("wrong_message", owner, match, observation), advice=(told, mend))
    if any(_is_on_a_branch(index, match, message, observation) for message in elsewhere):
        return _fault("wrong_route", place, match, observation)
    if not any(known) and alignment.extra:
        if not observation.verbatim and not (observation.located and lacking is not None):
            return None
    elif elsewhere and not observation.located and _misses_the_last(match):
        return _fault("wrong_route", place, match, observation)
    texts = {"expected": _due(lacking) if lacking else "", "observed": " ".join(alignment.extra)}
    return _fault("wrong_message", owner or place, match, observation, **texts)


def _is_reordered(alignment: Alignment, known: list[list[Message]]) -> bool:
    """Each message that is missing at its place came at another, and nothing else came."""
    lacking = [said.message for said in alignment.missing]
    came = all(any(message in found for found in known) for message in lacking)
    return came and len(lacking) == len(known)


def _misses_the_last(match: Match) -> bool:
    return bool(match.path.said) and match.path.said[-1] in match.alignment.missing


def _is_stuck(observation: Observation) -> bool:
    """The bot waits where it is not meant to, and has asked nothing."""
    name = observation.trace.node if observation.trace else None
    index, slots = observation.index, observation.slots or {}
    here = () if name is None else index.traced_nodes.get(name, ())
    may_wait = [
        node.waits
        or node.final
        or node.subagent is not None
        or node.id == index.design.start
        or any(question.slot not in slots for question in node.questions)
        for node in here
    ]
    return bool(may_wait) and not any(may_wait) and not observation.turn.ended


def _is_on_a_branch(index: Index, match: Match, message: Message, observation: Observation) -> bool:
    """The message lies one step off the path that was due, or on another branch of it."""
    passed = set(match.nodes)
    for name in list(passed):
        passed.update(index.nodes[name].shares)
    part = Element(message.owner)
    kind, name = part.kind, part.name
    if kind is Kind.TRANSITION:
        return index.transitions[name].source in passed and index.transitions[name].event is None
    if observation.trace and observation.trace.passed is not None:
        return False
    node = index.asked_at[name].id if kind is Kind.QUESTION else name
    routes = (t for p in passed if p in index.nodes for t in index.routes(index.nodes[p]))
    return node in passed or any(route.target == node for route in routes)


def value_faults(match: Match, observation: Observation) -> Iterator[Fault]:
    """Yield what is wrong with the values in a reply, and with those that the trace shows."""
    wrong = set()
    for slot, held in match.stimulus.fills if observation.slots is not None else ():
        assert observation.slots is not None
        found, kept = observation.slots.get(slot), match.path.state.slots.get(slot) is held
        if kept and found is not None and not observation.aligner.values.same(held, found):
            wrong.add(slot)
            element = _entity_of(observation.index, match, slot)
            texts = {"value": held.text, "expected": show(held.value), "observed": show(found)}
            yield _fault("entity_wrong", element, match, observation, subject=slot, **texts)
    # A message with several gaps is one fault, unless a later gap is surer than the first.
    gaps: set[tuple[str, str]] = set()
    for wrong_value in match.alignment.wrong_values:
        if wrong_value.placeholder.slot in wrong:
            continue
        fault = _wrong_value_fault(wrong_value, match, observation)
        if wrong_value.kind != "empty" or gaps.isdisjoint(
            {(wrong_value.text, fault.doubt), (wrong_value.text, "")}
        ):
            yield fault
        if wrong_value.kind == "empty":
            gaps.add((wrong_value.text, fault.doubt))


def effect_faults(match: Match, observation: Observation) -> Iterator[Fault]:
    for missed_effect in missed_effects(match, observation):
        texts = {
            "subject": missed_effect.subject,
            "expected": missed_effect.expected,
            "observed": missed_effect.observed,
        }
        element = missed_effect.element or Kind.NODE.of(match.before.state.node)
        yield evolve(_fault(missed_effect.cause, element, match, observation, **texts), unseen=True)


def _entity_of(index: Index, match: Match, slot: str) -> str:
    entities = {question.slot: question.entity for question in match.before.state.asking}
    if intent := index.intents.get(match.stimulus.intent or ""):
        entities.update(intent.slots)
    return (
        Kind.ENTITY.of(entities[slot])
        if slot in entities
        else Kind.NODE.of(match.before.state.node)
    )


def _wrong_value_fault(wrong_value: WrongValue, match: Match, observation: Observation) -> Fault:
    placeholder, held, path = wrong_value.placeholder, wrong_value.placeholder.held, match.path
    owner = placeholder.message.owner if placeholder.message else Kind.NODE.of(path.state.node)
    if wrong_value.kind == "denied":
        due = next(
            _due(said)
            for said in (*match.before.owed, *path.said)
            if said.message is placeholder.message
        )
        return _fault(
            "wrong_message", owner, match, observation, expected=due, observed=wrong_value.text
        )
    # A slot that the turn goes on to clear tells nothing of what it held.
    lasts = path.state.slots.get(placeholder.slot) is held and not path.state.ended
    if (
        held.setter
        and lasts
        and observation.slots is not None
        and not placeholder.slot.startswith("$")
    ):
        kept = observation.slots.get(placeholder.slot)
        if kept is None or not observation.aligner.values.same(held, kept):
            owner = held.setter
    texts = {
        "subject": placeholder.slot,
        "expected": spelling(held) or held.text,
        "observed": wrong_value.text,
    }
    doubt: Doubt | None = None
    if wrong_value.kind == "unlike" and observation.traits.stand_in:
        kept = (observation.slots or {}).get(placeholder.slot)
        if kept is None or observation.aligner.values.is_another(
            placeholder, normalise(show(kept)), show(kept)
        ):
            doubt = "estimate"
    if wrong_value.kind != "empty":
        cause = "entity_wrong" if held.origin == "user" else "wrong_message"
        return doubted(_fault(cause, owner, match, observation, value=held.text, **texts), doubt)
    unset = held.value is None or isinstance(held.value, Unknown)
    if unset and observation.is_mocked(path) and held.origin == "call":
        doubt = "mocked_value"
    elif unset and observation.is_mocked(path) and held.origin != "user" and path.state.opened:
        doubt = "unset"
    elif isinstance(held.value, Unknown) and held.origin != "call" and observation.traits.stand_in:
        texts["doubt"] = (
            "BotSIM only emulated the bot, and the platform itself might have found a value"
        )
    return doubted(_fault("unfilled_placeholder", owner, match, observation, **texts), doubt)


def button_faults(match: Match, observation: Observation) -> Iterator[Fault]:
    offered = {normalise(button) for button in observation.turn.buttons}
    for message in match.path.offered:
        fixed = (button for button in message.say.buttons if "{" not in button)
        if lost := next((button for button in fixed if normalise(button) not in offered), None):
            texts = {"subject": BUTTONS, "expected": lost}
            texts["observed"] = ", ".join(observation.turn.buttons)
            yield _fault("wrong_message", message.owner, match, observation, **texts)


def designed_fault(cause: str, element: str, match: Match, observation: Observation) -> Fault:
    """Return a loop, dead end, silence or failed webhook, which need no comparison of words."""
    path, halt = match.path, observation.turn.halt
    detail = halt.detail if halt else " ".join(observation.texts)
    texts = {"observed": detail, "expected": "", "value": _unrouted(element, match, observation)}
    fault = _fault(cause, element, match, observation, **texts)
    if path.call_dependent and observation.is_mocked(path):
        if cause == "silent" and path.is_surely_silent:
            return evolve(fault, doubt="a mocked reply led here, and the real one may never")
        return doubted(fault, "mocked_route")
    if path.call_dependent and cause != "silent" and not (halt or observation.located):
        return evolve(fault, doubt="the client does not tell where the reply of your own code led")
    return fault


def _unrouted(element: str, match: Match, observation: Observation) -> str:
    """Return the values that a node's routes test, if none of those routes was taken."""
    index, state, trail = observation.index, match.path.state, match.path.trail
    routes = index.routes(index.nodes[state.node])
    taken = any(Kind.TRANSITION.of(route.id) in trail for route in routes)
    if element != Kind.NODE.of(state.node) or state.asking or state.ended or taken:
        return ""
    tested = sorted({slot for route in routes for slot in slots_read(route.condition)})
    held = {slot: held.value for slot, held in state.slots.items()} | dict(observation.slots or {})
    unset = [slot for slot in tested if held.get(slot) is None and not slot.startswith("$")]
    given = [
        slot
        for slot in tested
        if slot in index.user_slots and isinstance(held.get(slot), str | int | float)
    ]
    return " and ".join(describe(Expr("eq", Expr("slot", s), held.get(s))) for s in given or unset)
