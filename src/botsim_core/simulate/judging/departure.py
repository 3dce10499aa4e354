"""Naming the fault when a bot heard the user right, and still left its design."""

from collections.abc import Iterator
from typing import Any

from attrs import evolve

from botsim_core.design.index import Index, Message
from botsim_core.design.model import Expr
from botsim_core.design.operators import describe, slots_read
from botsim_core.design.state import Said
from botsim_core.design.text import listing, normalise, show
from botsim_core.design.unknowns import Unknown
from botsim_core.simulate.episode import Fault
from botsim_core.simulate.judging.courses import Evidence, Reading
from botsim_core.simulate.judging.doubts import ESTIMATE, MOCKED_ROUTE, MOCKED_VALUE, UNSET
from botsim_core.simulate.judging.effects import lapses
from botsim_core.simulate.judging.forks import fork
from botsim_core.simulate.reading.alignment import Fit
from botsim_core.simulate.reading.echo import Flaw, rendered, spelling


def _fault(cause: str, element: str, reading: Reading, evidence: Evidence, **more: str) -> Fault:
    state = reading.before.state
    asked = [f"question:{question.id}" for question in state.asking]
    details: dict[str, Any] = {
        "expected": " ".join(_due(said) for said in reading.path.said if not said.optional),
        "observed": " ".join(evidence.texts),
        **more,
    }
    suspects = dict.fromkeys([*reading.path.trail, *asked, f"node:{state.node}"])
    return Fault(
        cause=cause, severity="error", element=element, suspects=tuple(suspects), **details
    )


def _due(said: Said) -> str:
    return next(iter(rendered(said)), "")


def departure(reading: Reading, evidence: Evidence) -> Fault | None:
    """Return what went wrong, or None if a message that the design lacks leaves that open."""
    fit, index, reader = reading.fit, evidence.index, evidence.aligner.reader
    known = [
        reader.recognise(text) or [index.messages[name] for name in evidence.near.get(text, ())]
        for text in fit.extra
    ]
    lacking = fit.missing[0] if fit.missing else None
    owner = index.source_of(lacking.message) if lacking and lacking.message else None
    # The prompt of the question that is rightly open shows the right place.
    prompts = {f"question:{question.id}" for question in reading.path.state.asking}
    elsewhere = [m for found in known if prompts.isdisjoint(m.owner for m in found) for m in found]
    place = fork(reading, evidence, lacking, elsewhere)
    if reading.astray and (evidence.located or not fit.extra or any(known)):
        cause = "dead_end" if _is_stuck(evidence) else "wrong_route"
        return _fault(cause, place, reading, evidence)
    if not evidence.texts and not evidence.turn.buttons:
        return _fault("silent", owner or place, reading, evidence)
    if owner and _is_reordered(fit, known):
        due = listing(_due(said) for said in reading.path.said if not said.optional)
        told = f"The bot said {listing(evidence.texts)}, where the design has the order {due}."
        mend = "Send the messages in the design's order, or change the design."
        return evolve(_fault("wrong_message", owner, reading, evidence), advice=(told, mend))
    if any(_is_on_a_branch(index, reading, message, evidence) for message in elsewhere):
        return _fault("wrong_route", place, reading, evidence)
    if not any(known) and fit.extra:
        if not evidence.verbatim and not (evidence.located and lacking is not None):
            return None
    elif elsewhere and not evidence.located and _misses_the_last(reading):
        return _fault("wrong_route", place, reading, evidence)
    texts = {"expected": _due(lacking) if lacking else "", "observed": " ".join(fit.extra)}
    return _fault("wrong_message", owner or place, reading, evidence, **texts)


def _is_reordered(fit: Fit, known: list[list[Message]]) -> bool:
    """Each message that is missing at its place came at another, and nothing else came."""
    lacking = [said.message for said in fit.missing]
    came = all(any(message in found for found in known) for message in lacking)
    return came and len(lacking) == len(known)


def _misses_the_last(reading: Reading) -> bool:
    return bool(reading.path.said) and reading.path.said[-1] in reading.fit.missing


def _is_stuck(evidence: Evidence) -> bool:
    """The bot waits where it is not meant to, and has asked nothing."""
    name = evidence.trace.node if evidence.trace else None
    index, slots = evidence.index, evidence.slots or {}
    here = () if name is None else index.traced_nodes.get(name, ())
    may_wait = [
        node.waits
        or node.final
        or node.id == index.design.start
        or any(question.slot not in slots for question in node.questions)
        for node in here
    ]
    return bool(may_wait) and not any(may_wait) and not evidence.turn.ended


def _is_on_a_branch(index: Index, reading: Reading, message: Message, evidence: Evidence) -> bool:
    """The message lies one step off the course that was due, or on another branch of it."""
    passed = set(reading.nodes)
    for name in list(passed):
        passed.update(index.nodes[name].shares)
    kind, _, name = message.owner.partition(":")
    if kind == "transition":
        return index.transitions[name].source in passed and index.transitions[name].event is None
    if evidence.trace and evidence.trace.passed is not None:
        return False
    node = index.asked_at[name].id if kind == "question" else name
    routes = (t for p in passed if p in index.nodes for t in index.routes(index.nodes[p]))
    return node in passed or any(route.target == node for route in routes)


def value_faults(reading: Reading, evidence: Evidence) -> Iterator[Fault]:
    """Yield what is wrong with the values in a reply, and with those that the trace shows."""
    wrong = set()
    for slot, held in reading.stimulus.fills if evidence.slots is not None else ():
        assert evidence.slots is not None
        found, kept = evidence.slots.get(slot), reading.path.state.slots.get(slot) is held
        if kept and found is not None and not evidence.aligner.echoes.same(held, found):
            wrong.add(slot)
            element = _entity_of(evidence.index, reading, slot)
            texts = {"value": held.text, "expected": show(held.value), "observed": show(found)}
            yield _fault("entity_wrong", element, reading, evidence, subject=slot, **texts)
    # A message with several gaps is one fault, unless a later gap is surer than the first.
    gaps: set[tuple[str, str]] = set()
    for flaw in reading.fit.flaws:
        if flaw.gap.slot in wrong:
            continue
        fault = _flaw_fault(flaw, reading, evidence)
        if flaw.kind != "empty" or gaps.isdisjoint({(flaw.text, fault.doubt), (flaw.text, "")}):
            yield fault
        gaps.update([(flaw.text, fault.doubt)] * (flaw.kind == "empty"))


def effect_faults(reading: Reading, evidence: Evidence) -> Iterator[Fault]:
    for lapse in lapses(reading, evidence):
        texts = {"subject": lapse.subject, "expected": lapse.expected, "observed": lapse.observed}
        element = lapse.element or f"node:{reading.before.state.node}"
        yield evolve(_fault(lapse.cause, element, reading, evidence, **texts), unseen=True)


def _entity_of(index: Index, reading: Reading, slot: str) -> str:
    entities = {question.slot: question.entity for question in reading.before.state.asking}
    if intent := index.intents.get(reading.stimulus.intent or ""):
        entities.update(intent.slots)
    return f"entity:{entities[slot]}" if slot in entities else f"node:{reading.before.state.node}"


def _flaw_fault(flaw: Flaw, reading: Reading, evidence: Evidence) -> Fault:
    gap, held, path = flaw.gap, flaw.gap.held, reading.path
    owner = gap.message.owner if gap.message else f"node:{path.state.node}"
    if flaw.kind == "denied":
        due = next(
            _due(said) for said in (*reading.before.owed, *path.said) if said.message is gap.message
        )
        return _fault("wrong_message", owner, reading, evidence, expected=due, observed=flaw.text)
    # A slot that the turn goes on to clear tells nothing of what it held.
    lasts = path.state.slots.get(gap.slot) is held and not path.state.ended
    if held.setter and lasts and evidence.slots is not None and not gap.slot.startswith("$"):
        kept = evidence.slots.get(gap.slot)
        if kept is None or not evidence.aligner.echoes.same(held, kept):
            owner = held.setter
    texts = {"subject": gap.slot, "expected": spelling(held) or held.text, "observed": flaw.text}
    if flaw.kind == "unlike" and evidence.traits.stand_in:
        kept = (evidence.slots or {}).get(gap.slot)
        if kept is None or evidence.aligner.echoes.is_another(
            gap, normalise(show(kept)), show(kept)
        ):
            texts["doubt"] = ESTIMATE
    if flaw.kind != "empty":
        cause = "entity_wrong" if held.origin == "user" else "wrong_message"
        return _fault(cause, owner, reading, evidence, value=held.text, **texts)
    unset = held.value is None or isinstance(held.value, Unknown)
    if unset and evidence.is_mocked(path) and held.origin == "call":
        texts["doubt"] = MOCKED_VALUE
    elif unset and evidence.is_mocked(path) and held.origin != "user" and path.state.opened:
        texts["doubt"] = UNSET
    elif isinstance(held.value, Unknown) and held.origin != "call" and evidence.traits.stand_in:
        texts["doubt"] = "it was emulated, and the platform itself might have found a value"
    return _fault("unfilled_placeholder", owner, reading, evidence, **texts)


def button_faults(reading: Reading, evidence: Evidence) -> Iterator[Fault]:
    offered = {normalise(button) for button in evidence.turn.buttons}
    for message in reading.path.offered:
        fixed = (button for button in message.say.buttons if "{" not in button)
        if lost := next((button for button in fixed if normalise(button) not in offered), None):
            texts = {"subject": "buttons", "expected": lost}
            texts["observed"] = ", ".join(evidence.turn.buttons)
            yield _fault("wrong_message", message.owner, reading, evidence, **texts)


def designed_fault(cause: str, element: str, reading: Reading, evidence: Evidence) -> Fault:
    """Return a loop, dead end, silence or failed webhook, which need no comparison of words."""
    path, halt, doubt = reading.path, evidence.turn.halt, ""
    if path.hazy and evidence.is_mocked(path):
        doubt = MOCKED_ROUTE
    elif path.hazy and cause != "silent" and not (halt or evidence.located):
        doubt = "the client does not tell where a webhook's reply led"
    detail = halt.detail if halt else " ".join(evidence.texts)
    texts = {"observed": detail, "expected": "", "value": _unrouted(element, reading, evidence)}
    return _fault(cause, element, reading, evidence, doubt=doubt, **texts)


def _unrouted(element: str, reading: Reading, evidence: Evidence) -> str:
    """Return the values that a node's routes test, if none of those routes was taken."""
    index, state, trail = evidence.index, reading.path.state, reading.path.trail
    routes = index.routes(index.nodes[state.node])
    taken = any(f"transition:{route.id}" in trail for route in routes)
    if element != f"node:{state.node}" or state.asking or state.ended or taken:
        return ""
    tested = sorted({slot for route in routes for slot in slots_read(route.condition)})
    held = {slot: held.value for slot, held in state.slots.items()} | dict(evidence.slots or {})
    unset = [slot for slot in tested if held.get(slot) is None and not slot.startswith("$")]
    given = [
        slot
        for slot in tested
        if slot in index.user_slots and isinstance(held.get(slot), str | int | float)
    ]
    return " and ".join(describe(Expr("eq", Expr("slot", s), held.get(s))) for s in given or unset)
