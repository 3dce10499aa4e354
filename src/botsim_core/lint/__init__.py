"""Checks of a design that need no conversation. Each takes time near-linear in its size."""

from collections import defaultdict
from collections.abc import Collection, Iterable, Iterator, Sequence
from itertools import chain

from attrs import evolve

from botsim_core.api.finding import Finding
from botsim_core.design.graph import Graph
from botsim_core.io.collector import collector_paused
from botsim_core.lint.context import LintContext
from botsim_core.lint.cycles import endless_cycles
from botsim_core.lint.dead_ends import dead_ends
from botsim_core.lint.orphans import Orphans
from botsim_core.lint.references import dangling_references
from botsim_core.lint.retries import forms_without_retry
from botsim_core.lint.routes import routes_never_taken
from botsim_core.lint.shared_phrases import shared_phrases
from botsim_core.lint.slots import slots_never_set
from botsim_core.lint.subagents import subagent_faults
from botsim_core.text.words import normalise

# The common checks of a design, by their causes, and what each finds.
LINT_CHECKS = {
    "dangling_reference": "A target, intent, entity or tool that does not exist.",
    "dead_end": "A place where the bot stops, and nothing leads on.",
    "example_mismatch": "An example that contradicts its tools.",
    "impossible_condition": "A condition that can never hold.",
    "intent_confused": "One training phrase in two intents.",
    "loop": "A cycle that never waits for the user.",
    "missing_translation": "What one language lacks and another has.",
    "no_retry": "A question that gives no help after a wrong answer.",
    "shadowed_route": "A route that is never taken, as earlier ones take all its cases.",
    "slot_never_set": "A condition on a value that nothing sets.",
    "unfilled_placeholder": "A message that shows a value which nothing sets.",
    "unreachable": "A part to which nothing leads.",
    "unused_entity": "An entity that nothing uses.",
    "unused_intent": "An intent that leads nowhere.",
    "unused_tool": "A tool that nothing can call.",
}
CAUSES = tuple(LINT_CHECKS)
# What a platform says about an unused intent or entity is likely to be the reason.
_ORPHANS = ("unused_intent", "unused_entity")


@collector_paused()
def lint_design(
    graph: Graph,
    own: Sequence[Finding] = (),
    *,
    checked: Iterable[Finding] = (),
    replaces: Collection[str] = (),
    self_contained: bool = False,
) -> tuple[Finding, ...]:
    """Return a platform's `own` findings, and those of the common checks that have another root.

    `checked` are the findings of plugins' checks, which count among the common ones. `replaces`
    and `self_contained` are as `Linter` describes them.
    """
    findings = list(own)
    known: dict[str, list[int]] = defaultdict(list)
    for number, finding in enumerate(own):
        for element in (finding.element, *finding.also):
            known[element].append(number)
    for finding in chain(_checks(LintContext(graph, self_contained=self_contained)), checked):
        if finding.cause in replaces:
            continue
        elements = (finding.element, *finding.also, *graph.index.intent_of(finding.element))
        near = (number for element in elements for number in known.get(element, ()))
        same = next((number for number in near if _has_root(finding, own[number])), None)
        if same is None:
            findings.append(finding)
        elif more := [e for e in (finding.element, *finding.also) if e not in known]:
            findings[same] = evolve(findings[same], also=(*findings[same].also, *more))
    return tuple(findings)


def _checks(context: LintContext) -> Iterator[Finding]:
    orphans = Orphans(context)
    yield from dangling_references(context, orphans)
    yield from (ends := list(dead_ends(context, orphans)))
    # Those two have claimed the orphans that their faults cut off.
    yield from orphans.findings()
    yield from endless_cycles(context)
    named = {element for finding in ends for element in finding.also}
    yield from (finding for finding in routes_never_taken(context) if finding.element not in named)
    yield from slots_never_set(context)
    yield from forms_without_retry(context)
    yield from shared_phrases(context)
    yield from subagent_faults(context)


def _has_root(finding: Finding, other: Finding) -> bool:
    subjects = {normalise(finding.subject), normalise(other.subject)} - {""}
    is_alike = finding.cause in (other.cause, *other.explains) and len(subjects) < 2
    return is_alike or finding.cause in _ORPHANS
