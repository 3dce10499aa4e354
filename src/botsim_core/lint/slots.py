"""Slots that are read and never set."""

from collections import defaultdict
from collections.abc import Iterator

from rapidfuzz import process
from rapidfuzz.distance import Indel

from botsim_core.api.design import NO_INPUT, NO_MATCH, Assign, Transition
from botsim_core.api.element import EACH_TURN, OPENING, Kind
from botsim_core.api.finding import Finding
from botsim_core.design.operators import is_opaque, slots_read, subterms
from botsim_core.lint.context import LintContext
from botsim_core.lint.spelling import Speller
from botsim_core.text.words import capital


def slots_never_set(context: LintContext) -> Iterator[Finding]:
    """The bot's caller may pass in any slot, and custom code may set any.

    So it takes a sign of a mistake: a name near another, or a message that relies on the value.
    """
    sources = context.sources
    shown = list(context.index.shown_terms())
    readers: dict[str, dict[str, bool]] = defaultdict(dict)
    for is_shown, uses in ((True, shown), (False, context.index.terms())):
        for element, term in uses:
            for slot in sorted(slots_read(term) - sources.written):
                if element in context.live and not slot.startswith("$"):
                    readers[slot].setdefault(element, is_shown)
    speller, early = Speller(sources.written), _before_custom_code(context) if readers else set()
    expected = _expected_from_caller(context) if readers else set()
    cleared = {a.slot for _, a in context.index.each_action() if isinstance(a, Assign)}
    common = [slot for slot, elements in readers.items() if len(elements) > 1]
    for slot, elements in readers.items():
        meant = speller.meant(slot) or (_commoner(slot, common) if len(elements) == 1 else None)
        gaps = [element for element, shown in elements.items() if shown and element in early]
        is_own = context.self_contained or slot in cleared
        is_shown = any(elements.values()) and (is_own or slot not in expected)
        if meant or (is_shown and gaps) or ((is_shown or is_own) and not sources.open_calls):
            yield _never_set(context, slot, elements, meant, gaps)


def _commoner(slot: str, common: list[str]) -> str | None:
    """Return a webhook's slot that others read, if this name has a letter more or less."""
    found = process.extractOne(slot, common, scorer=Indel.distance, score_cutoff=1)
    # A plural or a number at the end makes another name.
    is_slip = found and len(slot) > 5 and slot[-1] == found[0][-1]
    return found[0] if found and is_slip else None


def _expected_from_caller(context: LintContext) -> set[str]:
    """Return the slots that the bot tests for a value, or shows before it could ask for one."""
    index, start = context.index, context.design.start
    first = {OPENING, Kind.NODE.of(start)}
    first.update(t.element for t in context.design.transitions if t.source == start)
    greetings = (message for message in index.messages.values() if message.owner in first)
    tests = (e for _, term in index.terms() for e in subterms(term) if e.op in ("eq", "ne"))
    terms = [
        *(term for message in greetings for term in message.values.values()),
        *(test for test in tests if None in test.args),
    ]
    return {slot for term in terms for slot in slots_read(term)}


def _before_custom_code(context: LintContext) -> set[str]:
    opened, index = context.sources.open_calls, context.index

    def is_plain(route: Transition) -> bool:
        """Nothing outside the design has a say in whether it is taken."""
        is_determined = all(map(context.sources.is_determined, slots_read(route.condition)))
        is_heard = route.event in (None, NO_MATCH, NO_INPUT)
        return is_heard and is_determined and not is_opaque(route.condition)

    def admits(element: str) -> bool:
        route = index.transition(element)
        return element not in opened and (route is None or is_plain(route))

    if opened & {OPENING, EACH_TURN, context.graph.start}:
        return set()
    return context.graph.reach([context.graph.start], admits)


def _never_set(
    context: LintContext, slot: str, readers: dict[str, bool], meant: str | None, gaps: list[str]
) -> Finding:
    first, *others = readers
    is_shown = readers[first]
    names = context.index.names
    named, places = names.slot(slot), names.some(others)
    unless = "" if context.self_contained else ", unless your app passes it in"
    message = (
        f"{capital(names.of(first))} {'shows' if is_shown else 'reads'} {named}, which nothing "
    )
    message += f"in the export sets.{f' It is also used in {places}.' if others else ''}"
    fix = f"Ask for {named} or set it first{unless}."
    if meant:
        fix = f"Did you mean {names.slot(meant)}? Otherwise set {named} first."
    elif context.sources.open_calls:
        where = "there" if gaps[0] == first else f"to {names.of(gaps[0])}"
        message += f" Users can get {where} before any {names.nouns.call} or custom code has run."
        fix = f"Make the call that sets {named} on that path too, or set it first{unless}."
    return context.finding(
        "unfilled_placeholder" if is_shown else "slot_never_set",
        first,
        message,
        fix,
        error=is_shown and context.self_contained,
        subject=slot,
        also=(*others, Kind.SLOT.of(slot)),
    )
