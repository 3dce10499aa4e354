"""The short conversations that show whether a bot takes BotSIM's guess at a value."""

from collections.abc import Iterator, Sequence

from botsim_core.api.ontology import Sample
from botsim_core.design.index import Index
from botsim_core.generate.domain import planned
from botsim_core.generate.guesses import SPANS
from botsim_core.generate.plans import Plan, Planner
from botsim_core.generate.search_nodes import Expander


def is_span(samples: Sequence[Sample]) -> bool:
    """Tell whether these are coming dates, of which the first is earliest and the third latest."""
    return len(samples) > 2 and samples[0].kind in SPANS


def ends_of(samples: Sequence[Sample]) -> Sequence[Sample]:
    """Return the values that stand for a whole kind."""
    return samples[:3:2] if is_span(samples) else samples[:1]


def is_code(index: Index, slot: str, samples: Sequence[Sample]) -> bool:
    """Tell whether a sound bot may refuse every guess, as it does a number that is not on file."""
    entity = index.vocabulary(next(q for q in index.questions.values() if q.slot == slot).entity)
    is_free = entity.entity.system in ("", "text", "digits") and not entity.closed
    return is_free or samples[0].kind.endswith(" digits")


def trial_plans(planner: Planner) -> Iterator[Plan]:
    """Yield a plan for each guessed slot, which ends with its answer."""
    index, seen = planner.index, set[str]()
    for name, point in sorted(planner.questions_met().items(), key=lambda item: item[1].rank):
        question = index.questions[name]
        slot, samples = question.slot, planner.ontology.samples(question)
        if slot in seen or point.uncertainty or not samples or not samples[0].kind:
            continue
        seen.add(slot)
        # Where the design's own conditions read the value, the planner has chosen it.
        if planner.domain.uses(slot).steers and planned(samples[0]) is not None:
            continue
        if slot not in planner.ontology.alternatives and not is_code(index, slot, samples):
            continue
        for sample in ends_of(samples):
            move = planner.moves.fixed_answer(point.state, point.depth, sample)
            ends = Expander(planner.search.executor, planner.moves, 0, 1).follow(point, move)
            if end := min(ends, key=lambda new: new.rank, default=None):
                yield Plan(end, finish=False, strict=True, trial=slot)
