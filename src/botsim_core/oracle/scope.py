"""Judging the reply to words that lie just outside what the design takes."""

from collections.abc import Sequence

from attrs import evolve

from botsim_core.api.design import Say, Transition
from botsim_core.api.element import Kind
from botsim_core.api.episode import Fault
from botsim_core.oracle.doubts import doubted
from botsim_core.oracle.forks import leads_to
from botsim_core.simulate.tracking.hypotheses import Observation, place_of
from botsim_core.simulate.tracking.interpretation import Comparison
from botsim_core.simulate.tracking.misrecognition import Exchange
from botsim_core.symbolic.inputs import request_input
from botsim_core.symbolic.state import Stimulus
from botsim_core.text.words import normalise, quote


def scope_fault(now: Exchange, comparison: Comparison) -> Fault | None:
    """Return a fault if the bot took an intent that was out of scope. Any other reply is right."""
    observation, intent = now.observation, now.act.intent or ""
    index, trace, state = observation.index, observation.trace, now.hypotheses[0].state
    request = request_input(index, intent, now.act.text, (), trained=False)
    paths = (p for h in now.hypotheses for p in observation.executor.step(h.state, request))
    if comparison.best[0].holds or not comparison.complete or not all(p.missed for p in paths):
        return None
    named = trace.intent if trace else None
    # A platform may name what its model heard, and still take no route for it.
    if not (named == intent and observation.traits.emulated) and (
        named not in (None, intent) or not _has_its_words(now, comparison, intent)
    ):
        return None
    if not observation.traits.emulated and _may_be_taken_anywhere(observation, request):
        return None
    names, reply = observation.index.names, " ".join(observation.texts)
    told = (
        f"At {names.of(place_of(state))} the bot should not listen for {names.intent(intent)}, yet "
        f"it took {quote(now.act.text)} for it and said {quote(reply) if reply else 'nothing'}."
    )
    mend = (
        f"Restore the context or the condition that limits {names.intent(intent)}. If it is meant "
        "to work here too, add that to the design."
    )
    return Fault(
        cause="out_of_scope",
        severity="error",
        element=Kind.INTENT.of(intent),
        observed=reply,
        advice=(told, mend),
    )


def _may_be_taken_anywhere(observation: Observation, request: Stimulus) -> bool:
    """A real bot may well let users change the topic, ask for help or leave at any time."""
    executor, routes = observation.executor, observation.index.design.transitions
    starts = (path.state for path in executor.start() if not path.state.ended)
    is_task = any(not path.missed for start in starts for path in executor.step(start, request))
    return is_task or all(_is_harmless(route) for route in routes if route.intent == request.intent)


def _is_harmless(route: Transition) -> bool:
    only_speaks = route.stays and all(isinstance(action, Say) for action in route.actions)
    return only_speaks or route.move in ("end", "leave")


def press_fault(now: Exchange, comparison: Comparison) -> Fault | None:
    """Return a fault if the bot did not understand its own button. Any other reply is right."""
    observation, best = now.observation, comparison.best
    trace, label = observation.trace, now.act.text
    refused = best[0].holds and all(match.path.missed for match in best)
    # Custom code behind a fallback may be what takes the buttons.
    coded = any(m.path.called or m.path.unscripted for m in comparison.matches if m.path.missed)
    if coded or not refused or not (comparison.complete or (trace and trace.missed)):
        return None
    place, reply = place_of(now.hypotheses[0].state), " ".join(observation.texts)
    told = (
        f"At {observation.index.names.of(place)} the bot offers {quote(label)}, and does not "
        f"understand it: it says {quote(reply) if reply else 'nothing'}."
    )
    mend = f"Add {quote(label)} as a phrase or a value that is taken there, or remove the button."
    fault = Fault(
        cause="dead_button",
        severity="error",
        element=place,
        subject=label,
        observed=reply,
        advice=(told, mend),
    )
    return doubted(fault, "estimate" if observation.traits.stand_in else None)


def _has_its_words(now: Exchange, comparison: Comparison, intent: str) -> bool:
    """The reply has a message of the intent's routes, to which nothing in scope could have led."""
    observation, matches = now.observation, comparison.matches
    if any(match.path.unscripted for match in matches if match.path.missed):
        return False
    index, recognise = observation.index, observation.aligner.matcher.recognise
    routes = (route for route in index.design.transitions if route.intent == intent)
    owners = {element for route in routes for element in leads_to(index, route)}
    due = {said.message for match in matches for said in (*match.before.owed, *match.path.said)}
    return any(
        due.isdisjoint(known) and any(message.owner in owners for message in known)
        for known in map(recognise, observation.texts)
    )


def kept_whole(fault: Fault, history: Sequence[Exchange]) -> Fault:
    """Name a wrong value rightly, if it is all of an answer that only had a valid one in it."""
    for exchange in history if fault.cause == "entity_wrong" and fault.value else ():
        act, question = exchange.act, exchange.hypotheses[0].state.question
        held = act.kind == "invalid" and question is not None and fault.value in act.text
        if question and held and normalise(act.text) in normalise(fault.observed):
            return evolve(fault, element=question.element, subject="", value=act.text)
    return fault
