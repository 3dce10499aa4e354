"""What a new bot has kept of the old one's tasks, values and rules."""

from collections.abc import Iterator, Sequence

from botsim_core.analyze.cases import CaseResults, case_named
from botsim_core.analyze.gates import verdict_of
from botsim_core.api.episode import Episode
from botsim_core.api.manifest import Manifest
from botsim_core.api.suite import Case, CaseState
from botsim_core.api.summary import Verdict
from botsim_core.design.index import Index
from botsim_core.text.words import counted

# The cases take the place of these, for the new bot need not have the old one's routes.
_OF_COVERAGE = ("max_untested", "min_reachable_coverage")


class MigrationResults(CaseResults):
    """A goal has shown its case once any of its tries has, and a value once any goal has."""

    def __init__(
        self, cases: Sequence[Case], index: Index, planned: Sequence[tuple[str, str]]
    ) -> None:
        """`planned` has the id and the case of each goal."""
        super().__init__(cases, index, ())
        self._open: dict[str, dict[str, str]] = {}
        for goal, case in planned:
            self._open.setdefault(case, {})[goal] = ""

    def add(self, episode: Episode) -> None:
        self._failed.update(f.element for f in episode.faults if f.severity == "error")
        for case, doubt in episode.cases.items():
            if doubt:
                self._doubts[case] = min(self._doubts.get(case, doubt), doubt)
            else:
                self._held.add(case)
        goals, name = self._open.get(episode.case, {}), episode.try_of or episode.id
        if episode.cases.get(episode.case) == "":
            goals.pop(name, None)
        elif name in goals:
            goals[name] = max(goals[name], episode.cases.get(episode.case) or episode.detail)

    def _state(self, case: Case) -> tuple[CaseState, str]:
        if case.id in self._failed:
            return "failed", ""
        waiting = self._open.get(case.id, {})
        if case.id in self._held and not waiting:
            return "passed", ""
        if gone := next((own for own in case.needs if own in self._failed), None):
            lost = next(own for own in self.cases if own.id == gone)
            return "skipped", f"it was lost with {case_named(lost)}"
        doubt = max(waiting.values(), default="") or self._doubts.get(case.id)
        return "untested", doubt or case.reason or "no conversation came to it"


def migration_verdict(verdict: Verdict, index: Index, manifest: Manifest) -> Verdict:
    gates = [gate for gate in verdict.gates if gate.name not in _OF_COVERAGE]
    # That gate is left only to tell of a bot that was down.
    gates = [gate for gate in gates if (gate.name, gate.state) != ("min_conclusive", "holds")]
    return verdict_of(gates, None, list(_not_tested(index, manifest)))


def _not_tested(index: Index, manifest: Manifest) -> Iterator[str]:
    if manifest.stand_in:
        yield "how the new bot's own model understands its users"
    if calls := index.calls:
        yield f"whether the new bot does the work of the old one's {counted(len(calls), 'call')}"
    if manifest.left_out:
        yield f"{counted(manifest.left_out, 'conversation')} that --episodes left out"
    if count := len(index.design.warnings):
        yield f"{counted(count, 'part')} of the old export that BotSIM cannot read"
