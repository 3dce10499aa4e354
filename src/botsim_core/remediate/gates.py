"""The verdict: a run's results, held against the team's gates."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Literal, TypeAlias

from attrs import frozen

from botsim_core.config import Gates
from botsim_core.design.finding import Finding
from botsim_core.design.text import counted
from botsim_core.remediate.coverage import Coverage
from botsim_core.remediate.metrics import Metrics
from botsim_core.simulate.episode import CONCLUSIVE

State: TypeAlias = Literal["holds", "fails", "unknown"]


@frozen(kw_only=True)
class Gate:
    """One condition of a pass. `name` is its key under `[gates]`, or `errors` or `finished`."""

    name: str
    state: State
    message: str


@frozen(kw_only=True)
class Verdict:
    """`exit_code` is 0 when the gates hold, 1 when one fails, and 3 when too little is known."""

    exit_code: int
    reasons: tuple[str, ...]
    gates: tuple[Gate, ...]


@frozen(kw_only=True)
class Undecided:
    """Why some episodes tell nothing about the bot."""

    cause: str
    detail: str
    count: int


@frozen(kw_only=True)
class Excused:
    """Episodes whose every fault was accepted, and the missed probes among them."""

    episodes: int
    probes: int


@frozen(kw_only=True)
class Completion:
    """How far a run came with its `goals`. `untried` counts them by why the bot was down."""

    goals: int
    undecided: Sequence[Undecided]
    untried: Mapping[str, int]


def decide(
    gates: Gates,
    findings: Sequence[Finding],
    metrics: Metrics,
    coverage: Coverage,
    excused: Excused,
    completion: Completion,
) -> Verdict:
    evidence = list(_evidence(gates, metrics, completion))
    enough = all(gate.state == "holds" for gate in evidence)
    shares = _shares(gates, metrics, coverage, excused, enough)
    checked = (*_findings(gates, findings), *evidence, *shares)
    failures, doubts = ([g.message for g in checked if g.state == s] for s in ("fails", "unknown"))
    code = 1 if failures else 3 if doubts else 0
    return Verdict(exit_code=code, reasons=(*failures, *doubts), gates=checked)


def _findings(gates: Gates, findings: Sequence[Finding]) -> Iterator[Gate]:
    for name, severity, most in (
        ("errors", "error", 0),
        ("max_warnings", "warning", gates.max_warnings),
    ):
        if most is not None:
            count = sum(f.severity == severity and f.accepted is None for f in findings)
            limit = f", and at most {most} may be" if severity == "warning" else ""
            message = f"{counted(count, f'{severity} finding')}{limit}."
            yield Gate(name=name, state="fails" if count > most else "holds", message=message)


def _evidence(gates: Gates, metrics: Metrics, completion: Completion) -> Iterator[Gate]:
    goals, undecided, untried = completion.goals, completion.undecided, completion.untried
    counts = metrics.all.overall.episodes
    total, conclusive = counts["total"], sum(counts[outcome] for outcome in CONCLUSIVE)
    if total < goals:
        message = f"The run is partial: {total} of {goals} goals were played. Use --resume."
        yield Gate(name="finished", state="unknown", message=message)
    state: State = "unknown"
    message = (
        f"{conclusive} of {total} episodes were conclusive, and {_percent(gates.min_conclusive)} "
        "must be."
    )
    if total and counts["error"] == total:
        message = f"The bot could not be reached: {undecided[0].detail}."
    elif untried:
        message = (
            f"The bot went down: {next(iter(untried))}. {sum(untried.values())} of {goals} goals "
            "were not tried. Use --resume."
        )
    elif total and conclusive / total < gates.min_conclusive:
        message = f"Only {message} Most often it was {undecided[0].cause}: {undecided[0].detail}."
    else:
        state = "holds"
    yield Gate(name="min_conclusive", state=state, message=message)


def _shares(
    gates: Gates, metrics: Metrics, coverage: Coverage, excused: Excused, enough: bool
) -> Iterator[Gate]:
    """Without `enough` evidence a low share may be the fault of the run, so it fails nothing."""
    passed, recall = metrics.all.overall.passed, metrics.all.overall.recall
    estimate = " by a stand-in classifier, so this is an estimate" * metrics.all.estimated
    aside = " and not accepted" * bool(excused.probes)
    shares = {
        "min_passed": (
            passed.count + excused.episodes,
            passed.total,
            "conclusive episodes passed" + " or were accepted" * bool(excused.episodes),
        ),
        "max_intent_errors": (
            recall.total - recall.count - excused.probes,
            recall.total,
            f"probes were missed or confused{aside}{estimate}",
        ),
    }
    for kind in ("node", "intent", "transition"):
        share = getattr(coverage, f"{kind}s")
        if share.total:
            shares[f"min_{kind}_coverage"] = share.covered, share.total, f"{kind}s were covered"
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
