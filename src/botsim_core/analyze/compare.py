"""What changed between two runs: the findings, the coverage, and the verdict on it all."""

from collections import defaultdict
from collections.abc import Iterable, Iterator

from attrs import evolve, frozen

from botsim_core.analyze.compared_rates import Change, changed_rates
from botsim_core.analyze.compared_run import ComparedRun, pairs_of
from botsim_core.analyze.compared_tries import ComparedTries
from botsim_core.analyze.occasional import sort_by_chance
from botsim_core.analyze.retested import played_again, played_before
from botsim_core.analyze.same_bot import is_same_bot
from botsim_core.analyze.scoped import scope_sentence
from botsim_core.analyze.symptoms import every, uncovered
from botsim_core.api.episode import INTENT_CAUSES
from botsim_core.api.errors import BotsimError
from botsim_core.api.finding import Finding, is_open_error
from botsim_core.api.reliability import PassRate
from botsim_core.runs.folder import Run
from botsim_core.text.labels import cause_label
from botsim_core.text.language_codes import joined
from botsim_core.text.words import counted, listing, quote, some


@frozen(kw_only=True)
class Comparison:
    """`exit_code` is 1 on a regression, and else 3 if the runs tell too little to rule one out.

    Attributes:
        untried: The findings that are gone, but may not be mended. The later run did not try again
            what showed them, or it lacks their check or one of their languages.
        lost: The elements that the earlier run covered, and the later one has but did not cover.
        occasional: The findings that come and go among the tries of a goal, where chance explains
            the difference between the runs.
        pass_k: pass^k in both runs, for the highest k that both have.
    """

    exit_code: int
    reasons: tuple[str, ...]
    new: tuple[Finding, ...]
    mended: tuple[Finding, ...]
    unchanged: tuple[Finding, ...]
    untried: tuple[Finding, ...]
    changes: tuple[Change, ...]
    lost: tuple[str, ...] = ()
    occasional: tuple[Finding, ...] = ()
    pass_k: tuple[PassRate, PassRate] | None = None


def compare_runs(before: Run, after: Run) -> Comparison:
    """Compare two runs of one bot that have been reported."""
    common = set(before.languages) & set(after.languages)
    # The one language of a run may have been given another code since.
    if not (before.manifest.languages or after.manifest.languages):
        common = {*before.languages, *after.languages}
    old, new = ComparedRun(before, common), ComparedRun(after, common)
    if not is_same_bot(old.index, new.index):
        raise BotsimError(
            f"{before.folder} tested {quote(old.summary.bot)} and {after.folder} tested "
            f"{quote(new.summary.bot)}, which have few intents and messages in common. Give two "
            "runs of one bot."
        )
    earlier, later = _FindingsByRoot(old), _FindingsByRoot(new)
    tries = ComparedTries(old, new)
    roots = [(earlier.like(f, new, as_bad=True), [f]) for f in new.summary.findings]
    roots += [([f], []) for f in old.summary.findings if not later.like(f, old)]
    chance = sort_by_chance(roots, tries, old.summary.findings)
    fresh, unchanged = list(chance.risen), list[Finding]()
    for finding in new.summary.findings:
        if finding.id in chance.later:
            continue
        if not (known := earlier.like(finding, new, as_bad=True)):
            fresh.append(finding)
        elif more := _beyond(finding, known):
            fresh.append(_grown(finding, more, known, new))
        elif spread := _spread(finding, known, old):
            fresh.append(evolve(finding, message=f"{finding.message} New in {joined(spread)}."))
        else:
            unchanged.append(finding)
    unseen = [finding for finding in fresh if not old.looked_for(finding, new)]
    if not old.is_whole:
        errors = [
            f for f in fresh if is_open_error(f) and f not in unseen and f.id not in chance.later
        ]
        played = played_before(errors, old, new)
        unseen += (finding for finding in errors if finding.id not in played)
    fresh = [finding for finding in fresh if finding not in unseen]
    gone = [f for f in old.summary.findings if not _remains(f, later.like(f, old))]
    gone = [finding for finding in gone if finding.id not in chance.earlier]
    dropped = new.dropped_checks(old)
    looked = (f for f in gone if common.issuperset(old.languages_of(f)))
    looked = (f for f in looked if new.looked_for(f, old))
    tried = played_again([f for f in looked if not _is_from(f, dropped)], old, new)
    # The rates of different parts tell nothing of a change.
    changes = changed_rates(old, new, tries) if old.has_same_part(new) else ()
    lost = tuple(dict.fromkeys(_lost(old, new)))
    count = sum(map(is_open_error, fresh))
    failures = [f"{counted(count, 'new error')}."] if count else []
    unknowns = list(_why_inconclusive(old, new))
    # A fall in a run that tells too little may be the fault of the run.
    falls = unknowns if unknowns else failures
    worse = [
        f"Significantly worse: {change.label}, from {change.before} to {change.after}."
        for change in changes
        if change.worse and change.significant
    ]
    # The conversations that a limited run leaves out may be the harder ones.
    if (worse or unseen) and (limit := _limit("earlier", old, "later", new)):
        unknowns += limit, *worse
    else:
        falls += worse
    unknowns += chance.doubts
    if unseen:
        unknowns.append(
            f"The earlier run did not look for {counted(len(unseen), 'later finding')}, so the bot "
            f"may have had {'it' if len(unseen) == 1 else 'them'} before: "
            f"{some((f'{cause_label(f.cause)} at {f.where}' for f in unseen), '; ')}."
        )
    scope = new.summary.scope if old.has_same_part(new) and new.part is not None else None
    if lost:
        names = new.index.names.some(lost)
        reasons = falls if _is_beyond_chance(lost, old, new, tries) else unknowns
        reasons.append(f"No longer covered: {names}. The later run's report says why.")
    return Comparison(
        exit_code=1 if failures else 3 if unknowns else 0,
        reasons=(*([scope_sentence(scope)] if scope else ()), *failures, *unknowns),
        new=tuple(fresh),
        mended=tuple(finding for finding in gone if finding.id in tried),
        unchanged=tuple(unchanged),
        untried=tuple(finding for finding in gone if finding.id not in tried),
        changes=changes,
        lost=lost,
        occasional=tuple(chance.occasional),
        pass_k=_pass_k(old, new),
    )


def _pass_k(old: ComparedRun, new: ComparedRun) -> tuple[PassRate, PassRate] | None:
    before, after = old.summary.reliability, new.summary.reliability
    pairs = list(zip(before.pass_k, after.pass_k, strict=False)) if before and after else []
    return pairs[-1] if pairs else None


class _FindingsByRoot:
    """A run's findings by their roots."""

    def __init__(self, sample: ComparedRun) -> None:
        self._by_root: dict[tuple[str, str, str], list[Finding]] = defaultdict(list)
        self._by_intent: dict[str, list[Finding]] = defaultdict(list)
        for finding in sample.summary.findings:
            self._by_root[_root(finding)].append(finding)
            self._by_intent[_missed_intent(finding, sample)].append(finding)

    def like(self, finding: Finding, own: ComparedRun, *, as_bad: bool = False) -> list[Finding]:
        """Return those with the root of another run's finding.

        The length of a run can decide whether a missed phrase counts against a route or an intent.
        """
        found = list(self._by_root.get(_root(finding), ()))
        if intent := _missed_intent(finding, own):
            found += [
                evolve(other, symptoms=tuple({*other.symptoms} - {every("phrase")}))
                for other in self._by_intent.get(intent, ())
                if (other.element == intent) != (finding.element == intent)
                and not {*other.symptoms}.isdisjoint(finding.symptoms)
            ]
        return [f for f in found if not as_bad or f.severity in ("error", finding.severity)]


def _root(finding: Finding) -> tuple[str, str, str]:
    return finding.cause, finding.key or finding.element or finding.where, finding.subject


def _is_from(finding: Finding, checks: set[str]) -> bool:
    """Lint's checks go by their causes. A conversation is judged for the same causes regardless."""
    return finding.check in checks or (finding.episode is None and finding.cause in checks)


def _missed_intent(finding: Finding, sample: ComparedRun) -> str:
    if finding.cause not in INTENT_CAUSES or finding.episode is None:
        return ""
    return next(iter(sample.index.intent_of(finding.element)), finding.element)


def _beyond(finding: Finding, others: Iterable[Finding]) -> list[str]:
    return uncovered(finding.symptoms, {line for other in others for line in other.symptoms})


def _spread(finding: Finding, known: list[Finding], old: ComparedRun) -> list[str]:
    """Return the languages that the earlier run tested, and in which it did not find this."""
    had = {code for other in known for code in old.languages_of(other)}
    return [code for code in finding.languages if code in old.languages and code not in had]


def _remains(finding: Finding, others: list[Finding]) -> bool:
    """Tell whether any of its symptoms is still there."""
    shown = {line for other in others for line in other.symptoms}
    left = len(uncovered(finding.symptoms, shown)) < len(uncovered(finding.symptoms, ()))
    return bool(others) and (left or not finding.symptoms)


def _grown(finding: Finding, more: list[str], known: list[Finding], new: ComparedRun) -> Finding:
    """Return what is new in a finding, with a conversation that shows it."""
    if finding.blanket and any(other.accepted is not None for other in known):
        # The acceptance is older than what has come since.
        finding = evolve(finding, accepted=None, blanket=False)
    if len(more) == len(finding.symptoms):
        return finding
    elements = {finding.element, *new.index.intent_of(finding.element)}
    showing = (
        episode
        for episode in (new.run.episodes() if finding.episode else ())
        for fault in episode.faults
        if fault.element in elements and not new.symptoms_of(fault, episode).isdisjoint(more)
    )
    if episode := min(showing, key=lambda e: (len(e.transcript), e.id), default=None):
        finding = evolve(finding, episode=episode.id, transcript=episode.transcript)
    message = f"{finding.message} New in it: {some(more, '; ')}."
    return evolve(finding, message=message, symptoms=tuple(more))


def _lost(old: ComparedRun, new: ComparedRun) -> Iterator[str]:
    for before, after in pairs_of(old, new):
        gaps = {gap.element for gap in new.coverage(after).uncovered} - new.faulty
        found = (new.counterpart(element, old) for element in old.coverage(before).visits)
        yield from (element for element in found if element and element in gaps)


def _is_beyond_chance(
    lost: Iterable[str], old: ComparedRun, new: ComparedRun, tries: ComparedTries
) -> bool:
    """With other goals a run has other words and values, and may miss a route by ill luck."""
    if old.run.manifest.digest == new.run.manifest.digest and not tries.vary:
        return True
    for before, after in pairs_of(old, new):
        hopeless = {new.counterpart(e, old) for e in old.run.in_language(before).unplanned}
        if not (new.run.in_language(after).unplanned.keys() - hopeless).isdisjoint(lost):
            return True
    return False


def _why_inconclusive(old: ComparedRun, new: ComparedRun) -> Iterator[str]:
    """Yield why the runs cannot show that nothing got worse."""
    if lacking := [code for code in old.languages if code not in old.common]:
        yield f"The later run did not test {joined(lacking)}."
    for name, own in () if old.has_same_part(new) else (("earlier", old), ("later", new)):
        if own.summary.scope and own.part is not None:
            yield f"The {name} run is of a part. {scope_sentence(own.summary.scope)}"
    if old.summary.partial or old.summary.untried or (old.common and not old.conclusive().count):
        yield "The earlier run was cut off or judged nothing, so it tells too little."
    if dropped := sorted(new.dropped_checks(old)):
        yield f"The later run was not judged by the check {listing(dropped)}."
    for gate in new.summary.verdict.gates:
        if gate.state == "unknown":
            yield f"The later run tells too little. {gate.message}"
    if limit := _limit("later", new, "earlier", old):
        yield limit


def _limit(name: str, run: ComparedRun, other_name: str, other: ComparedRun) -> str:
    """Say so if `--episodes` gave `run` fewer conversations than the `other` had."""
    own, theirs = run.summary.episodes["total"], other.summary.episodes["total"]
    if not run.summary.left_out or own >= theirs:
        return ""
    return (
        f"The {name} run was limited to {counted(own, 'conversation')}, and the {other_name} one "
        f"had {theirs}."
    )
