"""The overlay's mock replies, with their conditions as terms of the design."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from botsim_core.api.client import Mock
from botsim_core.api.design import Expr, Term
from botsim_core.api.overlay import TeamMock
from botsim_core.design.index import Index
from botsim_core.design.logic import all_of, any_of
from botsim_core.design.overlay import COMPARED, calls_of
from botsim_core.generate.domain import PlannerDomain, planned
from botsim_core.text.words import show


def team_mocks(index: Index, domain: PlannerDomain) -> dict[str, list[tuple[Term, Mock]]]:
    """Return, by call, each reply after its condition. The first that holds is given."""
    calls = set(index.calls)
    replies: dict[str, list[tuple[Term, Mock]]] = defaultdict(list)
    # One with no condition is for all other cases, wherever it stands.
    for rule in sorted(index.overlay.mocks, key=lambda rule: not rule.when):
        condition = all_of(_tests(rule, domain))
        for call in calls_of(rule, calls):
            replies[call].append((condition, Mock(slots=rule.slots, error=rule.error)))
    return dict(replies)


def _tests(rule: TeamMock, domain: PlannerDomain) -> Iterator[Term]:
    def meant(slot: str, value: Any) -> Any:
        """A team writes a value as a user says it."""
        said = (
            s
            for q in domain.index.questions.values()
            if q.slot == slot
            for s in domain.ontology.samples(q)
        )
        found = (planned(sample) for sample in said if sample.text == show(value))
        return next((one for one in found if one is not None), value)

    for slot, wanted in rule.when.items():
        held = Expr("slot", slot)
        if isinstance(wanted, dict):
            yield from (Expr(COMPARED[name], held, bound) for name, bound in wanted.items())
        else:
            values = wanted if isinstance(wanted, list) else [wanted]
            yield any_of(Expr("eq", held, meant(slot, value)) for value in values)
