"""The verdict: a run's results, held against the team's gates."""

from collections.abc import Callable, Iterator, Mapping, Sequence

from attrs import field, frozen

from botsim_core.analyze.next_input import advice_of
from botsim_core.api.coverage import Coverage
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import CONCLUSIVE
from botsim_core.api.finding import Finding
from botsim_core.api.intents import IntentHealth
from botsim_core.api.metrics import Metrics
from botsim_core.api.nouns import Nouns
from botsim_core.api.settings import Gates
from botsim_core.api.summary import Gate, NextInput, State, Undecided, Verdict
from botsim_core.text.words import counted, plural, quote, some

_LISTED = 8


@frozen(kw_only=True)
class AcceptedCounts:
    """Episodes whose every fault was accepted, and the missed probes among them."""

    episodes: int
    probes: int


@frozen(kw_only=True)
class RunProgress:
    """How far a run came with its `goals`. `untried` counts them by why the bot was down."""

    goals: int
    undecided: Sequence[Undecided]
    untried: Mapping[str, int]
    # The checks that have yet to read all episodes together.
    pending_checks: Sequence[str] = ()
    # What the team's own rules and tests add.
    case_gates: Sequence[Gate] = ()
    model_gates: Sequence[Gate] = ()
    not_tested: Sequence[str] = ()
    health: Sequence[IntentHealth] = ()
    next_input: Callable[[], NextInput | None] = lambda: None
    nouns: Nouns = field(factory=Nouns)


def decide(
    gates: Gates,
    findings: Sequence[Finding],
    metrics: Metrics,
    coverage: Coverage,
    accepted_counts: AcceptedCounts,
    progress: RunProgress,
) -> Verdict:
    evidence = list(_conclusive_gates(gates, metrics, progress))
    enough = all(gate.state == "holds" for gate in evidence)
    shares = _rate_gates(gates, metrics, coverage, accepted_counts, enough, progress.nouns)
    # A run that was cut off, or whose bot was down, has said so, and needs nothing but resuming.
    whole = not progress.untried and _was_played(metrics, progress)
    extent = list(_coverage_gates(gates, metrics, coverage, progress.nouns)) if whole else []
    checked = (*finding_gates(gates, findings), *progress.model_gates, *evidence, *extent, *shares)
    checked += tuple(health_gates(gates, progress.health))
    checked += tuple(progress.case_gates) if whole else ()
    lacking = whole and any(gate.state != "holds" for gate in (*evidence, *extent))
    return verdict_of(checked, progress.next_input() if lacking else None, progress.not_tested)


def verdict_of(
    gates: Sequence[Gate], given: NextInput | None, not_tested: Sequence[str]
) -> Verdict:
    failures, unknowns = ([g.message for g in gates if g.state == s] for s in ("fails", "unknown"))
    notes = [advice_of(given)] if given else []
    if not_tested:
        more = f"; and {len(not_tested) - _LISTED} more" if len(not_tested) > _LISTED else ""
        notes.append(f"Not tested: {'; '.join(not_tested[:_LISTED])}{more}.")
    return Verdict(
        exit_code=1 if failures else 3 if unknowns else 0,
        reasons=(*failures, *unknowns, *notes),
        gates=tuple(gates),
        not_tested=tuple(not_tested),
        next_input=given,
    )


def _was_played(metrics: Metrics, progress: RunProgress) -> bool:
    counts = metrics.all.overall.episodes
    return counts["total"] >= progress.goals and counts["error"] < counts["total"]


def _coverage_gates(
    gates: Gates, metrics: Metrics, coverage: Coverage, nouns: Nouns
) -> Iterator[Gate]:
    """A pass says that the bot was tested, so these hold however few episodes they concern."""
    count = len(coverage.untested)
    gaps = coverage.untested
    # A subagent says more than one of its own parts would.
    nodes = [gap for gap in gaps if Element(gap.element).kind is Kind.NODE and coverage.subagents]
    first = (nodes or gaps)[0].name if count else ""
    why = "no conversation that got there could be judged"
    if coverage.subagents:
        why = "no conversation showed that it works"
    message = f"Untested, as {why}: {first}" + (
        f" and {counted(count - 1, 'more part')}." if count > 1 else "."
    )
    yield Gate(
        name="max_untested",
        state="holds" if count <= gates.max_untested else "unknown",
        message=message if count else "Every part that was reached was judged.",
    )
    shares = {nouns.transition: coverage.transitions, nouns.intent: coverage.intents}
    kind = min(shares, key=lambda k: shares[k].covered / n if (n := shares[k].reachable) else 1)
    covered, reachable = shares[kind].covered, shares[kind].reachable or 0
    holds = covered >= gates.min_reachable_coverage * reachable
    message = (
        f"{'' if holds else 'Only '}{covered} of the {counted(reachable, kind)} that can be "
        f"reached {'was' if covered == 1 else 'were'} tested, and a pass needs "
        f"{_percent(gates.min_reachable_coverage)}."
    )
    # A subagent takes requests without any intent.
    by_model = bool(coverage.subagents and coverage.nodes.covered)
    if not coverage.intents.covered and not metrics.entities and not by_model:
        holds, message = False, "Nothing was tested: the bot took no request and no answer."
        tried = any(share.covered for share in coverage.subagents.values())
        if tried or metrics.all.overall.episodes["failed"]:
            part = nouns.subagent if coverage.subagents else nouns.intent
            message = f"No {part} was shown to work, and a pass needs at least one."
    yield Gate(
        name="min_reachable_coverage", state="holds" if holds else "unknown", message=message
    )


def finding_gates(gates: Gates, findings: Sequence[Finding]) -> Iterator[Gate]:
    for name, severity, most in (
        ("errors", "error", 0),
        ("max_warnings", "warning", gates.max_warnings),
    ):
        if most is not None:
            count = sum(f.severity == severity and f.accepted is None for f in findings)
            limit = f", and gates.max_warnings allows {most}" if severity == "warning" else ""
            message = f"{counted(count, severity)}{limit}."
            yield Gate(name=name, state="fails" if count > most else "holds", message=message)


def health_gates(gates: Gates, health: Sequence[IntentHealth]) -> Iterator[Gate]:
    """Intent health is an estimate, so it fails nothing unless the team has set this gate."""
    if (limit := gates.max_expected_error) == Gates().max_expected_error:
        return
    over = [quote(each.intent) for each in health if each.expected_error > limit]
    state: State = "fails" if over else "holds" if health else "unknown"
    told = {
        "fails": (
            f"BotSIM estimates that more of the requests for {some(over)} will be misunderstood"
        ),
        "holds": "BotSIM estimates that every intent stays within that",
        "unknown": "BotSIM could make no estimate for any intent",
    }
    message = f"gates.max_expected_error is {_percent(limit)}. {told[state]}."
    yield Gate(name="max_expected_error", state=state, message=message)


def _conclusive_gates(gates: Gates, metrics: Metrics, progress: RunProgress) -> Iterator[Gate]:
    goals, undecided, untried = progress.goals, progress.undecided, progress.untried
    counts = metrics.all.overall.episodes
    total, conclusive = counts["total"], sum(counts[outcome] for outcome in CONCLUSIVE)
    if total < goals:
        message = (
            f"The run is unfinished: it played {total} of {counted(goals, 'conversation')}. Use "
            "--resume."
        )
        yield Gate(name="finished", state="unknown", message=message)
    elif progress.pending_checks:
        message = f"The check {quote(progress.pending_checks[0])} did not finish. Use --resume."
        yield Gate(name="finished", state="unknown", message=message)
    state: State = "unknown"
    message = (
        f"{conclusive} of {counted(total, 'conversation')} could be judged, and a pass needs "
        f"{_percent(gates.min_conclusive)}."
    )
    if total and counts["error"] == total:
        message = f"The bot could not be reached: {undecided[0].detail}."
    elif untried:
        message = (
            f"The bot went down: {next(iter(untried))}. That left {sum(untried.values())} of "
            f"{counted(goals, 'conversation')} unplayed. Use --resume."
        )
    elif total and conclusive / total < gates.min_conclusive:
        message = f"Only {message} The commonest reason: {undecided[0].detail}."
        if not conclusive and all(each.cause == "not_emulated" for each in undecided):
            message = f"No conversation could be played offline ({undecided[0].detail})."
    else:
        state = "holds"
    yield Gate(name="min_conclusive", state=state, message=message)


def _rate_gates(
    gates: Gates,
    metrics: Metrics,
    coverage: Coverage,
    accepted_counts: AcceptedCounts,
    enough: bool,
    nouns: Nouns,
) -> Iterator[Gate]:
    """Without `enough` evidence a low share may be the fault of the run, so it fails nothing."""
    passed, recall = metrics.all.overall.passed, metrics.all.overall.recall
    estimate = (
        " by BotSIM's own intent model, so this is an estimate" if metrics.all.estimated else ""
    )
    aside = " and not accepted" if accepted_counts.probes else ""
    shares = {
        "min_passed": (
            passed.count + accepted_counts.episodes,
            passed.total,
            "judged conversations passed"
            + (" or were accepted" if accepted_counts.episodes else ""),
        ),
        "max_intent_errors": (
            recall.total - recall.count - accepted_counts.probes,
            recall.total,
            f"test phrases were misunderstood{aside}{estimate}",
        ),
    }
    for kind in ("node", "intent", "transition"):
        share = getattr(coverage, f"{kind}s")
        if share.total:
            what = f"{plural(getattr(nouns, kind))} were covered"
            shares[f"min_{kind}_coverage"] = share.covered, share.total, what
    for name, (count, total, what) in shares.items():
        if (limit := getattr(gates, name)) == getattr(Gates(), name):
            continue
        value = count / (total or 1)
        holds = total and (value >= limit if name.startswith("min") else value <= limit)
        state: State = "holds" if holds else "fails" if total and enough else "unknown"
        message = f"{count} of {total} {what} ({value:.1%}); gates.{name} is {_percent(limit)}."
        yield Gate(name=name, state=state, message=message)


def _percent(share: float) -> str:
    return f"{share * 100:g}%"
