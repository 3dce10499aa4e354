"""The verdict of a run that tests a part of a bot, or only what has changed in it."""

from collections.abc import Callable, Iterable, Iterator, Sequence

from attrs import evolve

from botsim_core.analyze import cases
from botsim_core.analyze.acceptances import is_known
from botsim_core.analyze.gates import finding_gates, verdict_of
from botsim_core.api.coverage import Coverage
from botsim_core.api.design import Entity
from botsim_core.api.element import Kind
from botsim_core.api.finding import Finding
from botsim_core.api.manifest import RunLanguage
from botsim_core.api.metrics import Metrics
from botsim_core.api.scope import Baseline, Part, Scope
from botsim_core.api.settings import Gates
from botsim_core.api.summary import Gate, NextInput, Summary, Verdict
from botsim_core.design.index import Index
from botsim_core.text.words import capital, counted, quote, some

GATE = "scope"
# These hold shares of the whole design.
_OF_THE_WHOLE = ("min_node_coverage", "min_intent_coverage", "min_transition_coverage")


def elements_of(scope: Scope | None, codes: Iterable[str]) -> frozenset[str] | None:
    """Return what is tested in any of these languages, or None if that is everything."""
    parts = [scope.parts[code] for code in codes] if scope else []
    if not parts or any(part.whole for part in parts):
        return None
    return frozenset(element for part in parts for element in part.elements)


def is_idle(elements: frozenset[str] | None, language: RunLanguage) -> bool:
    """Tell whether a language has no goals because its part calls for none."""
    if elements is None or language.goals or language.left_out:
        return False
    return not (elements and language.not_told)


def in_part(findings: Iterable[Finding], scope: Scope | None, index: Index) -> tuple[Finding, ...]:
    """Leave out what lint found outside the named part. What was played always counts."""
    if scope is None or not scope.only:
        return tuple(findings)
    named = {element for elements in scope.only.values() for element in elements}
    named.update(element for part in scope.parts.values() for element in part.elements)
    asked = (question for question in index.questions.values() if question.element in named)
    named.update([Kind.ENTITY.of(question.entity) for question in asked])
    files = {index.place(element).file for element in named}
    others = {node.place.file for node in index.design.nodes} - files
    others |= {intent.place.file for intent in index.design.intents} - files

    def is_inside(finding: Finding) -> bool:
        places = [e for e in (finding.element, *finding.also) if index.part(e)]
        if finding.episode or not named.isdisjoint(places):
            return True
        # One that names no part may concern them all, unless it is in another part's file.
        return not places and finding.where.partition(",")[0].partition(":")[0] not in others

    return tuple(filter(is_inside, findings))


def part_verdict(
    verdict: Verdict,
    scope: Scope,
    index: Index,
    gates: Gates,
    findings: Sequence[Finding],
    coverage: Coverage,
    metrics: Metrics,
    next_input: Callable[[], NextInput | None],
) -> Verdict:
    """Hold one language's results against the gates that make sense for its part."""
    part, overall = scope.parts[index.design.language], metrics.all.overall
    dropped = set() if part.whole else set(_OF_THE_WHOLE)
    if scope.changed_since:
        # The base has no such figures, so it is not known whether the change is to blame.
        dropped = {*_OF_THE_WHOLE, "max_expected_error"}
    not_tested = [
        f"gates.{g.name}, which is for a full run" for g in verdict.gates if g.name in dropped
    ]
    dropped.update(["min_passed"] * (not overall.episodes["total"]))
    dropped.update(["max_intent_errors"] * (not overall.recall.total))
    tested = coverage.intents.covered or metrics.entities
    if not part.whole and (scope.changed_since or not (tested or coverage.transitions.reachable)):
        dropped.add("min_reachable_coverage")
    dropped.update([cases.GATE] * scope.is_unchanged)
    dropped.update(["max_expected_error"] * (not coverage.intents.total))
    kept = {gate.name: gate for gate in verdict.gates if gate.name not in dropped}
    if any(f.severity == "warning" and f.accepted is None for f in findings):
        # A limit on warnings is one on them all, and the change that passes it fails.
        counted_too = [evolve(f, accepted=None) if is_known(f) else f for f in findings]
        kept |= {g.name: g for g in finding_gates(gates, counted_too) if g.name == "max_warnings"}
    # A run that was cut off, or whose bot was down, has said so.
    is_played = "max_untested" in kept or all(gate.state != "unknown" for gate in kept.values())
    if is_played and scope.changed_since:
        kept["changes"] = _changes_gate(part, index, gates, findings, coverage, metrics)
    elif is_played:
        kept["only"] = _only_gate(scope, part, index, coverage)
    lacking = is_played and any(gate.state == "unknown" for gate in kept.values())
    given = (verdict.next_input or next_input()) if lacking else None
    not_tested += verdict.not_tested if overall.episodes["total"] else ()
    return verdict_of(list(kept.values()), given, not_tested)


def _changes_gate(
    part: Part,
    index: Index,
    gates: Gates,
    findings: Sequence[Finding],
    coverage: Coverage,
    metrics: Metrics,
) -> Gate:
    """A part at which a conversation went wrong has been tested, though none passed it."""
    seen = {*coverage.visits, *(f.element for f in findings if f.episode and not is_known(f))}

    def is_tested(element: str) -> bool:
        if not isinstance(entity := index.part(element), Entity):
            return element in seen
        takers = (i for i in index.design.intents if entity.id in i.slots.values())
        return entity.id in metrics.entities or any(i.element in seen for i in takers)

    untested = [element for element in part.required if not is_tested(element)]
    if not untested:
        return Gate(name="changes", state="holds", message="Every edited part was tested.")
    first, reasons = untested[0], {gap.element: gap.reason for gap in coverage.uncovered}
    # Coverage lists neither questions nor entities, but the nodes that ask for them.
    asked = (q for q in index.questions.values() if first in (q.element, Kind.ENTITY.of(q.entity)))
    places = (first, *(index.asked_at[question.id].element for question in asked))
    why = next(filter(None, map(reasons.get, places)), "no conversation came to it")
    message = f"{capital(index.names.of(first))} has changed, and could not be tested: {why}."
    if untested[1:]:
        message += f" Neither could {index.names.some(untested[1:])}."
    holds = len(untested) <= gates.max_untested
    return Gate(name="changes", state="holds" if holds else "unknown", message=message)


def _only_gate(scope: Scope, part: Part, index: Index, coverage: Coverage) -> Gate:
    reasons = {gap.element: gap.reason for gap in coverage.uncovered}
    for pattern, elements in scope.only.items():
        if coverage.visits.keys().isdisjoint(elements):
            why = next(filter(None, map(reasons.get, elements)), "no conversation came to it")
            message = f"{quote(pattern)} could not be tested: {why}."
            return Gate(name="only", state="unknown", message=message)
    if missed := [element for element in part.required if element not in coverage.visits]:
        why = reasons.get(missed[0]) or "no conversation came to it"
        message = f"{capital(index.names.of(missed[0]))} could not be tested: {why}."
        if missed[1:]:
            message += f" Neither could {index.names.some(missed[1:])}."
        return Gate(name="only", state="unknown", message=message)
    return Gate(name="only", state="holds", message="Each named part was reached.")


def scope_sentence(scope: Scope) -> str:
    """Say what a verdict is about."""
    named, base = some(map(quote, scope.only)), quote(scope.changed_since)
    if not scope.changed_since:
        verb = "were" if len(scope.only) > 1 else "was"
        return f"Only {named} {verb} tested, and not the whole bot."
    if scope.is_unchanged:
        return f"Nothing has changed since {base}, so nothing was played."
    within = f" in {named}" if named else ""
    if scope.whole:
        played = f"All of {named}" if named else "The whole bot"
        return f"{played} was tested, as {scope.whole}. Only what is new since {base} counts."
    if not any(part.elements or part.whole for part in scope.parts.values()):
        return f"What has changed since {base} affects no part{within or ' of the bot'}."
    return f"Only what changed since {base}{within} was tested, and not the whole bot."


def with_scope(summary: Summary, scope: Scope | None, baseline: Baseline | None) -> Summary:
    """Set apart what the base had too, and begin the verdict with what it is about."""
    if scope is None:
        return summary
    old, sentence = summary.verdict, scope_sentence(scope)
    gates = [*old.gates, Gate(name=GATE, state="holds", message=sentence)]
    if scope.changed_since and baseline is None:
        # Which errors are new is not known, so none can fail the run.
        gates = [gate for gate in gates if gate.state != "fails"]
        message = f"The run ended before it was compared with {quote(scope.changed_since)}."
        gates.append(Gate(name="baseline", state="unknown", message=f"{message} Use --resume."))
    verdict = verdict_of(gates, old.next_input, (*old.not_tested, *_limits(summary, baseline)))
    own = [finding for finding in summary.findings if not is_known(finding)]
    known = (evolve(f, accepted=None, number=1) for f in summary.findings if is_known(f))
    return evolve(
        summary,
        verdict=evolve(verdict, reasons=(sentence, *verdict.reasons)),
        findings=tuple(own),
        known=tuple(known),
        changes=baseline.changes if baseline else (),
        scope=scope,
        # An acceptance may well name a finding of another part.
        unmatched=(),
        suite=None if scope.is_unchanged else summary.suite,
    )


def _limits(summary: Summary, baseline: Baseline | None) -> Iterator[str]:
    shown = sum(f.episode is not None and f.accepted is None for f in summary.findings)
    if baseline and baseline.not_played and shown:
        yield (
            f"whether the base had the {counted(shown, 'finding')} that conversations showed, as "
            + baseline.not_played.rstrip(".")
        )
