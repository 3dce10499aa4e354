"""Two users at once get what each gets alone."""

from collections import defaultdict
from collections.abc import Hashable, Iterator, Sequence
from itertools import combinations, islice, permutations

from attrs import evolve

from botsim_checks.relations.variants import MISHEARD, Turn, share, told, turns, with_episode
from botsim_core import Context, Fault, Finding, Goal, GoalMaterial, Traits, Variant, quote, words

_CAUSE = "users_mixed"
# Goals with the same way through the bot, among which the two least alike are sought.
_CANDIDATES = 12
# A shorter value may turn up in a reply by chance, as in the number of an order.
_DISTINCTIVE = 4
_ASTRAY = (*MISHEARD, "entity_missed", "wrong_route", "wrong_message")
_REMEDY = (
    "Keep what the bot knows of a conversation under its session's id, and never in a global "
    "variable. If it is meant for one user at a time, set client.concurrency = 1."
)


class TwoUsers:
    """Plays two of the planner's goals for one task again, with their messages taking turns.

    The first is also played by itself, since its original may have had other users beside it.
    """

    def __init__(self, context: Context) -> None:
        assert context.design is not None
        self.design = context.design

    def goals(self, material: GoalMaterial) -> Iterator[Goal]:
        pairs = islice(_pairs(material.planned), share(material.planned, 1, 2))
        for number, pair in enumerate(pairs, 1):
            alone, company = f"alone-{number}", f"together-{number}"
            yield evolve(pair[0], id=alone, varies=pair[0].id, company=alone)
            for letter, goal in zip("ab", pair, strict=True):
                yield evolve(goal, id=f"{company}{letter}", varies=goal.id, company=company)

    def check_variants(self, variants: Sequence[Variant], traits: Traits) -> Iterator[Finding]:
        companies: dict[str, list[Variant]] = defaultdict(list)
        for variant in () if traits.concurrency == 1 else variants:
            companies[variant.goal.company].append(variant)
        alone = {own.goal.varies: own.episode for own, *others in companies.values() if not others}
        found: dict[str, Finding] = {}
        for company in companies.values():
            held = [evolve(v, original=alone.get(v.goal.varies, v.original)) for v in company]
            pairs = list(permutations(held, 2))
            leaks = [finding for pair in pairs for finding in self._leak(*pair)]
            for finding in leaks or [f for own, _ in pairs for f in self._astray(own)]:
                found.setdefault(finding.subject, finding)
        return iter(found.values())

    def _leak(self, own: Variant, other: Variant) -> Iterator[Finding]:
        """A reply has the other user's value for a slot in place of this user's."""
        ours, theirs = (_answers(variant.goal) for variant in (own, other))
        said, overheard = (" | ".join(t.said for t in turns(v.episode)) for v in (own, other))
        for alone, now, faults in _side_by_side(own):
            wrong = next((fault for fault in faults if fault.cause == "entity_wrong"), None)
            for slot in (slot for slot in ours if slot in theirs):
                mine, foreign = ours[slot], theirs[slot]
                swapped = _has(now.reply, foreign) and not _has(now.reply, mine)
                if not swapped or _has(said, foreign) or not _has(overheard, foreign):
                    continue
                # A bot whose day is full may rightly offer the day that another user chose.
                in_its_place = _beside(alone.reply, mine) & _beside(now.reply, foreign)
                echoed = in_its_place and min(map(len, mine + foreign)) >= _DISTINCTIVE
                if (wrong or echoed) and not _has(alone.reply, foreign):
                    message = (
                        "With two users at once, the bot gave one of them the other's value for "
                        f"{quote(slot)}. This user said {quote(mine[0])}, the other said "
                        f"{quote(foreign[0])}, and the bot told this user {told(now)}."
                    )
                    yield self._finding(own, message, slot, wrong, error=True)
                    return

    def _astray(self, own: Variant) -> Iterator[Finding]:
        """With no value to show for it, a bot that fails now and then would look the same."""
        for alone, now, faults in _side_by_side(own) if own.original.outcome == "passed" else ():
            if any(f.cause in _ASTRAY and f.severity == "error" for f in faults):
                message = (
                    f"While another user talked to it, the bot answered {quote(now.said)} with "
                    f"{told(now)}. In the conversation {quote(own.original.id)}, the same messages "
                    f"got {told(alone)}."
                )
                yield self._finding(own, message, "", None, error=False)
                return

    def _finding(
        self, own: Variant, message: str, slot: str, fault: Fault | None, *, error: bool
    ) -> Finding:
        """It lies at the question for the slot, and takes in the oracle's fault if there is one."""
        acts = own.goal.agenda
        act = next((a for a in acts if any(answer.slot == slot for answer in a.answers)), acts[-1])
        node = next(node for node in self.design.nodes if node.id == act.node)
        finding = Finding.at(
            str(node.place) or node.element.label,
            _CAUSE,
            message,
            _REMEDY,
            fault.element if fault else node.element,
            slot,
            error=error,
            explains=(fault.cause,) if fault else (),
        )
        return with_episode(evolve(finding, key="users"), own.episode)


def _pairs(planned: Sequence[Goal]) -> Iterator[tuple[Goal, Goal]]:
    """Yield, for ways through the bot that share few questions, two goals with other answers."""
    ways: dict[Hashable, list[Goal]] = defaultdict(list)
    for goal in planned:
        plain = all(act.kind in ("intent", "inform") for act in goal.agenda)
        if goal.kind == "flow" and plain and goal.agenda[1:] and not (goal.worded or goal.trapped):
            ways[tuple((act.node, act.question, act.intent) for act in goal.agenda)].append(goal)
    pairs = [
        max(combinations(goals[:_CANDIDATES], 2), key=_unlike, default=(goals[0], goals[0]))
        for goals in ways.values()
    ]
    passed: set[Hashable] = set()
    for pair in sorted(pairs, key=lambda pair: (-_unlike(pair), len(pair[0].agenda))):
        places = {(act.node, act.question) for act in pair[0].agenda[1:]}
        if 2 * len(places - passed) >= len(places):
            passed |= places
            yield pair


def _unlike(pair: tuple[Goal, Goal]) -> int:
    """Count the answers that differ. A bot has to keep all but the last for a later turn."""
    acts = zip(*(goal.agenda[:-1] for goal in pair), strict=True)
    return sum(
        a.slot == b.slot and (a.value or a.text) != (b.value or b.text)
        for one, other in acts
        for a, b in zip(one.answers, other.answers, strict=False)
    )


def _answers(goal: Goal) -> dict[str, list[str]]:
    """Return, by slot, what the user says and the value that this stands for."""
    answers = (answer for act in goal.agenda for answer in act.answers)
    return {a.slot: [a.text, *([a.value] if isinstance(a.value, str) else ())] for a in answers}


def _has(text: str, values: Sequence[str]) -> bool:
    """Scripts without spaces, and those that glue particles to a word, have no word breaks."""
    plain = f" {words(text)} "
    return any((f" {v} " if v.isascii() else v) in plain for v in map(words, values) if v)


def _beside(text: str, values: Sequence[str]) -> set[str]:
    """Return what stands just before a value in a text, and what stands just after it."""
    found = (words(text).partition(value) for value in map(words, values) if value)
    sides = ((f"{before[-6:]}_", f"_{after[:6]}") for before, value, after in found if value)
    return {side for pair in sides for side in pair} - {"_"}


def _side_by_side(variant: Variant) -> Iterator[tuple[Turn, Turn, list[Fault]]]:
    """Yield each turn as it went in the original and in company, while the user says the same."""
    for alone, now in zip(turns(variant.original), turns(variant.episode), strict=False):
        if alone.said != now.said:
            return
        yield alone, now, [fault for fault in variant.episode.faults if fault.line == now.line]
