"""Slots that are read and never set."""

from collections import defaultdict
from collections.abc import Iterator

from botsim_core.design.finding import Finding
from botsim_core.design.graph import closure
from botsim_core.design.model import NO_INPUT, NO_MATCH, Transition
from botsim_core.design.operators import slots_read
from botsim_core.design.text import some
from botsim_core.remediate.lint.formulas import is_opaque
from botsim_core.remediate.lint.spelling import Speller
from botsim_core.remediate.lint.survey import Survey


def slots_never_set(survey: Survey) -> Iterator[Finding]:
    """On most platforms each is a warning, since the caller of a bot may pass values in.

    Custom code may set any slot. Where some has run, only a likely misspelling is reported.
    """
    sources = survey.sources
    shown = [(m.owner, term) for m in survey.index.messages.values() for term in m.values.values()]
    readers: dict[str, dict[str, bool]] = defaultdict(dict)
    for is_shown, uses in ((True, shown), (False, survey.index.terms())):
        for element, term in uses:
            for slot in sorted(slots_read(term) - sources.written):
                if element in survey.live and not slot.startswith("$"):
                    readers[slot].setdefault(element, is_shown)
    speller, early = Speller(sources.written), _before_custom_code(survey) if readers else set()
    for slot, elements in readers.items():
        meant = speller.meant(slot)
        if meant or any(shown and element in early for element, shown in elements.items()):
            yield _never_set(survey, slot, elements, meant)
        elif not sources.open_calls:
            yield _never_set(survey, slot, elements, None)


def _before_custom_code(survey: Survey) -> set[str]:
    opened, index = survey.sources.open_calls, survey.index

    def is_plain(route: Transition) -> bool:
        """Nothing outside the design has a say in whether it is taken."""
        is_settled = all(map(survey.sources.is_settled, slots_read(route.condition)))
        is_heard = route.event in (None, NO_MATCH, NO_INPUT)
        return is_heard and is_settled and not is_opaque(route.condition)

    def following(element: str) -> Iterator[str]:
        kind, _, name = element.partition(":")
        questions = index.nodes[name].questions if kind == "node" else ()
        yield from (e for q in questions if (e := f"question:{q.id}") not in opened)
        for after in survey.graph.links.succ.get(element, ()):
            route = index.transitions[after[11:]] if after.startswith("transition:") else None
            if after not in opened and (route is None or is_plain(route)):
                yield after

    if opened & {"design:opening", "design:each_turn", survey.graph.start}:
        return set()
    return closure([survey.graph.start], following)


def _never_set(survey: Survey, slot: str, readers: dict[str, bool], meant: str | None) -> Finding:
    first, *others = readers
    is_shown = readers[first]
    places = some(survey.index.place(element).element for element in others)
    unless = ", unless the bot's caller passes it in" * (not survey.self_contained)
    return survey.finding(
        "unfilled_placeholder" if is_shown else "slot_never_set",
        first,
        f"{'The message shows' if is_shown else 'It reads'} the slot {slot}, which nothing in the "
        f"export sets.{f' These read it too: {places}.' if others else ''}",
        f"Did you mean {meant}? Otherwise set {slot} first."
        if meant
        else f"Ask for {slot} or set it first{unless}.",
        error=is_shown and survey.self_contained,
        subject=slot,
        also=(*others, f"slot:{slot}"),
    )
