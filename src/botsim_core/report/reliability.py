"""What the reports say of goals that were tried several times."""

from collections.abc import Iterator

from botsim_core.analyze.compare import Comparison
from botsim_core.api.summary import Summary
from botsim_core.text.words import counted

OCCASIONAL = "Come and go, within chance"


def reliability_lines(summary: Summary) -> Iterator[str]:
    if (own := summary.reliability) is None:
        return
    unjudged = f"; {own.unjudged} of the tries could not be judged" if own.unjudged else ""
    yield (
        f"Repeated: {counted(own.goals, 'conversation')} in {own.tries} tries ({own.always} always "
        f"passed, {own.sometimes} sometimes, {own.never} never{unjudged})"
    )
    if own.pass_k:
        first, last = own.pass_k[0], own.pass_k[-1]
        fewer = (
            f", among the {last.goals} that were judged so often"
            if last.goals < first.goals
            else ""
        )
        every = f". All {last.k} tries pass (pass^{last.k}): {last}{fewer}" if last.k > 1 else ""
        yield f"One try passes: {first}{every}"


def pass_k_change(comparison: Comparison) -> Iterator[str]:
    if comparison.pass_k:
        before, after = comparison.pass_k
        yield f"All {after.k} tries pass (pass^{after.k}): from {before} to {after}"
