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

LINT_CHECKS = {
    "dangling_reference": (
        "A target, intent, entity, route group or tool that does not exist. It is an error if a "
        "route that can be taken leads to it or waits for it, or if a subagent that can be "
        "reached names it."
    ),
    "dead_end": (
        "A place with no way on, or an answer that no route there takes. It is an error if lint "
        "finds answers that lead to it."
    ),
    "example_mismatch": (
        "An example of a subagent that contradicts a tool's schema, or uses a tool or a hand-over "
        "that the subagent lacks. It is an error if its arguments break the schema, or if what it "
        "names does not exist."
    ),
    "impossible_condition": (
        "A condition that contradicts itself, or tests for a value that the slot never has. It is "
        "an error in a subagent's availability condition."
    ),
    "intent_confused": (
        "One training phrase in two intents that are in scope together and lead to different "
        "things. Letter case and punctuation do not count."
    ),
    "loop": (
        "A cycle that never waits for the user, such as a return to a question whose slot is "
        "still filled. It is an error if lint finds answers that lead to it."
    ),
    "missing_translation": (
        "A message, button, placeholder, list of phrases, entity or value that one language lacks "
        "and another has."
    ),
    "no_retry": (
        "A question that takes at most 12 listed values, names none of them, and has no handler "
        "for another answer."
    ),
    "shadowed_route": (
        "A route that is never taken, as earlier routes take all its cases, or a route that "
        "leaves before the bot can ask or listen."
    ),
    "slot_never_set": "A condition or a value that reads a slot which nothing sets.",
    "unfilled_placeholder": (
        "A message that shows a slot which nothing sets. It is an error on a platform that lets "
        "no caller pass slots in."
    ),
    "unreachable": (
        "A part to which nothing leads from the start, or a route group that nothing uses and "
        "whose intents no other route takes."
    ),
    "unused_entity": (
        "An entity that nothing uses, in a bot with no custom code. Dialogflow and Clara leave "
        "this check out."
    ),
    "unused_intent": "An intent that has training phrases and no route.",
    "unused_tool": "A tool that no subagent has.",
}
"""What each of the lint checks for every platform finds, by its cause."""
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
