"""Goals that press each button where the design shows it."""

import re
from collections.abc import Hashable, Iterable, Iterator

from botsim_core.api.goal import PRESS, UserAct
from botsim_core.generate.plans import Plan
from botsim_core.generate.search_nodes import SearchNode
from botsim_core.text.words import words

# A label with a value filled in is known only once the bot shows it.
_FILLED = re.compile(r"[${#]\w")


def presses(plans: Iterable[Plan]) -> Iterator[tuple[Plan, UserAct]]:
    """Yield the surest way to each button, and the press with which to end there.

    A question's own choices are left out, since each is given as an answer anyway.
    """
    seen: set[Hashable] = set()
    for point in sorted((p for plan in plans for p in plan.end.trail()), key=lambda p: p.rank):
        state, question = point.state, point.state.question
        if point.uncertainty or point.path.problem or state.ended:
            continue
        for label in _labels(point):
            if (point.place, label) in seen or (question and label in question.choices):
                continue
            seen.add((point.place, label))
            asked = question.id if question else None
            press = UserAct(kind=PRESS, text=label, node=state.node, question=asked)
            yield Plan(point, finish=False), press


def _labels(point: SearchNode) -> Iterator[str]:
    for message in point.path.offered:
        labels = message.say.buttons if message.say.sends_labels else ()
        yield from (label for label in labels if words(label) and not _FILLED.search(label))
