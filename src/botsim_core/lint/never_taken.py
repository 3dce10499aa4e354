"""Finding the transitions that are never taken, because of their own conditions or others'."""

from collections import defaultdict, deque
from collections.abc import Iterable, Iterator, Sequence
from typing import NamedTuple

from botsim_core.api.design import Action, Assign, Call, Expr, Node, Term, Transition, flatten
from botsim_core.design.index import Handlers
from botsim_core.design.logic import negation
from botsim_core.design.operators import is_opaque, slots_read
from botsim_core.lint.conditions import is_impossible, simplified
from botsim_core.lint.sources import SlotSources

# A route is compared with this many before it, and with any that has the same condition.
WINDOW = 12


class NeverTaken(NamedTuple):
    """The transitions that are taken in its place. With none, its condition cannot hold."""

    rivals: tuple[Transition, ...] = ()


def transitions_never_taken(sources: SlotSources) -> Iterator[tuple[str, NeverTaken]]:
    index = sources.index
    turning = {t.source for t in index.design.transitions if t.move == "back"}
    detours = {n.id for n in index.design.nodes if not turning.isdisjoint((n.id, *n.shares))}
    for source, handlers in index.handlers.items():
        node = index.nodes.get(source) or index.asked_at.get(source)
        for rivals in _rival_lists(handlers):
            yield from _among(rivals, node, sources, detours)


def _rival_lists(handlers: Handlers) -> Iterator[list[Transition]]:
    """Yield the lists of which the first that holds is taken."""
    yield handlers.conditions
    yield from handlers.intents.values()
    for transitions in handlers.events.values():
        attempts = defaultdict(list)
        for transition in transitions:
            attempts[transition.attempt].append(transition)
        yield from attempts.values()


def _among(
    transitions: Sequence[Transition], node: Node | None, sources: SlotSources, detours: set[str]
) -> Iterator[tuple[str, NeverTaken]]:
    """From one of the `detours`, the bot may go back and try the next route, as after a call."""
    recent: deque[Transition] = deque(maxlen=WINDOW)
    alike: dict[Term, Transition] = {}
    always: Transition | None = None
    for transition in transitions:
        own = simplified(transition.condition, node)
        comes_back = transition.move == "call" or transition.target in detours
        if first := always or alike.get(transition.condition):
            yield transition.id, NeverTaken((first,))
        elif is_impossible(sources, own):
            yield transition.id, NeverTaken()
        elif rivals := _covering(transition, list(recent), node, sources):
            yield transition.id, NeverTaken(rivals)
        elif _blocks_later_ones(transition, comes_back=comes_back):
            recent.append(transition)
            always = transition if own is True else None
            if not is_opaque(transition.condition):
                alike[transition.condition] = transition
        elif (changed := slots_changed(transition.actions)) != set() or comes_back:
            # The routes after it are tried on other values.
            is_known = changed is not None and not comes_back
            kept = [t for t in recent if is_known and _is_untouched(t, changed or set())]
            recent, alike = deque(kept, WINDOW), {t.condition: t for t in kept}
            alike = {term: t for term, t in alike.items() if not is_opaque(term)}


def _blocks_later_ones(transition: Transition, *, comes_back: bool) -> bool:
    is_route = transition.intent is None and transition.event is None
    return not (is_route and (transition.stays or comes_back))


def slots_changed(actions: Iterable[Action]) -> set[str] | None:
    """Return the slots that `actions` may change, or None if that may be any."""
    changed: set[str] = set()
    for action in flatten(actions):
        if isinstance(action, Call) and action.open:
            return None
        changed.update(action.sets if isinstance(action, Call) else ())
        changed.update([action.slot] if isinstance(action, Assign) else ())
    return changed


def _is_untouched(transition: Transition, changed: set[str]) -> bool:
    condition = transition.condition
    reads = slots_read(condition)
    return bool(reads) and changed.isdisjoint(reads) and Expr("answered") != condition


def _covering(
    transition: Transition, earlier: list[Transition], node: Node | None, sources: SlotSources
) -> tuple[Transition, ...]:
    """Return those of `earlier` that leave it no case, if they do."""

    def covers(rivals: Iterable[Transition]) -> bool:
        # The search goes back on its last choice first, so the tests of other slots come last.
        own = slots_read(transition.condition)
        nearest = sorted(rivals, key=lambda rival: len(slots_read(rival.condition) - own))
        case = [transition.condition, *(negation(rival.condition) for rival in nearest)]
        return is_impossible(sources, simplified(Expr("and", *case), node))

    if not earlier or not covers(earlier):
        return ()
    for rival in reversed(earlier.copy()):
        rest = [other for other in earlier if other is not rival]
        earlier = rest if rest and covers(rest) else earlier
    return tuple(earlier)
