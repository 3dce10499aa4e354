"""The conversations and probes that a page shows, chosen in one pass over the episodes."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain
from typing import Any

from botsim_core.analyze.advice import advise
from botsim_core.analyze.merged_findings import MergedFindings
from botsim_core.api.element import Kind
from botsim_core.api.episode import OUTCOMES, Episode, Fault
from botsim_core.api.finding import Finding, Line
from botsim_core.api.summary import Summary
from botsim_core.report.budget import SizeBudget, displayed, within
from botsim_core.runs.folder import Run
from botsim_core.text.labels import cause_label

_FAULTY, _PASSED, _PROBES = 1500, 1500, 1500
_BYTES = 3_000_000
_LINES = 80


class TranscriptSelection:
    """Each finding's shortest episode, some of every kind of fault and of every intent."""

    def __init__(self, run: Run, summary: Summary) -> None:
        self._findings = MergedFindings.of_run(run)
        self._shortest = {again.finding: again.episode for again in run.reproductions()}
        self._pinned: dict[str | None, Episode | None] = {f.episode: None for f in summary.findings}
        self._faulty: SizeBudget[dict[str, Any]] = SizeBudget(_FAULTY)
        self._passed: SizeBudget[dict[str, Any]] = SizeBudget(_PASSED)
        self.probes: SizeBudget[dict[str, Any]] = SizeBudget(_PROBES)
        for episode in run.episodes():
            self._add(episode)
        pinned = map(self._transcript, filter(None, self._pinned.values()))
        chosen = map(self._linked, chain(pinned, self._faulty, self._passed))
        self.transcripts = sorted(within(_BYTES, chosen), key=_worst_first)
        shown = Counter(transcript["outcome"] for transcript in self.transcripts)
        self.left_out = {o: n for o in OUTCOMES if (n := summary.episodes[o] - shown[o])}

    def _add(self, episode: Episode) -> None:
        self._findings.add(episode)
        # Goals are numbered coverage first, so the early ones differ the most.
        name = episode.id.removesuffix(f"-{episode.language}")
        rank = name.rpartition("-")[2].zfill(12), episode.id
        if episode.id in self._pinned:
            self._pinned[episode.id] = episode
        else:
            budget = self._passed if episode.outcome == "passed" else self._faulty
            places = tuple(fault.element for fault in episode.faults[:1])
            kind = episode.outcome, episode.cause, episode.intent, places, episode.language
            budget.offer(kind, rank, lambda: self._transcript(episode))
        if (probe := episode.probe) and episode.taken is not None:
            texts = {"text": probe.text, "intent": probe.intent, "seed": probe.seed}
            row = {**texts, "taken": episode.taken, "source": probe.source, "split": probe.split}
            self.probes.offer((probe.intent, episode.taken == probe.intent), rank, lambda: row)

    def _transcript(self, episode: Episode) -> dict[str, Any]:
        first = min((fault.line for fault in episode.faults), default=0)
        marks = {fault.line: self._note(fault, episode) for fault in reversed(episode.faults)}
        data = {
            "id": episode.id,
            "language": self._findings.language_of(episode),
            "outcome": episode.outcome,
            "cause": episode.cause and cause_label(episode.cause),
            "intent": episode.intent,
            "split": episode.probe.split if episode.probe else None,
            "taken": episode.taken,
            "detail": episode.detail,
            "lines": _lines(episode.transcript, marks, first),
            "nodes": Kind.NODE.names(episode.covered),
        }
        roots = [self._findings.root(fault, episode) for fault in episode.faults]
        return {**displayed(data), "findings": roots}

    def _note(self, fault: Fault, episode: Episode) -> str:
        return advise(self._findings.of(episode).index, fault, [fault.value or fault.said])[0]

    def _linked(self, transcript: dict[str, Any]) -> dict[str, Any]:
        """Which finding a root becomes is known only once all episodes are in."""
        ids = {self._findings.id_of(root) for root in transcript["findings"]}
        return transcript | {"findings": sorted(ids - {""})}

    def language_of(self, finding: Finding) -> str:
        """Return the language of a finding's transcript."""
        episode = self._pinned.get(finding.episode)
        return self._findings.language_of(episode) if episode else ""

    def lines_of(self, finding: Finding) -> list[dict[str, Any]]:
        """Return a finding's shortest transcript, in which only its own fault is marked."""
        episode = self._shortest.get(finding.id)
        if episode is None or episode.id != finding.episode:
            episode = self._pinned.get(finding.episode)
        if episode is None:
            return []
        ids = {f: self._findings.id_of(self._findings.root(f, episode)) for f in episode.faults}
        own = [fault.line for fault, name in ids.items() if name == finding.id]
        return _lines(episode.transcript, dict.fromkeys(own, finding.message), min(own, default=0))


def _lines(transcript: Sequence[Line], marks: dict[int, str], focus: int) -> list[dict[str, Any]]:
    """A failing turn runs from its marked line to the user's next, and ends with its note."""
    lines: list[dict[str, Any]] = []
    note = ""
    for number, line in enumerate(transcript):
        if number in marks or line.speaker == "user":
            note = marks.get(number, "")
        elif note:
            del lines[-1]["note"]
        lines.append({"speaker": line.speaker, "text": line.text})
        lines[-1] |= {"buttons": line.buttons[:20]} if line.buttons else {}
        lines[-1] |= {"failing": True, "note": note} if note else {}
    start = max(0, min(focus - _LINES // 2, len(lines) - _LINES))
    before, after = _gap(start), _gap(len(lines) - start - _LINES)
    return [*before, *lines[start : start + _LINES], *after]


def _gap(count: int) -> list[dict[str, Any]]:
    return [{"speaker": "gap", "text": f"{count} lines are left out"}] if count > 0 else []


def _worst_first(transcript: dict[str, Any]) -> tuple[int, int, str]:
    order = ("failed", "warned", "inconclusive", "error", "passed")
    return order.index(transcript["outcome"]), len(transcript["id"]), transcript["id"]
