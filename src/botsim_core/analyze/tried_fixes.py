"""Joining the suggestions of a run's conversations, once tried, to those of the intents' study."""

from collections.abc import Iterable, Iterator, Sequence
from importlib.util import find_spec

from attrs import evolve

from botsim_core.api import limits
from botsim_core.api.episode import Episode
from botsim_core.api.goal import Probe
from botsim_core.api.summary import Suggestion
from botsim_core.design.index import Index
from botsim_core.text.seeds import stable_hash
from botsim_core.text.words import words


class UsableProbes:
    """Gathers the words that a trial may use: nothing of the eval split, and no needless copy."""

    def __init__(self) -> None:
        self._missed: dict[Probe, bool] = {}

    def add(self, episode: Episode) -> None:
        if (probe := episode.probe) and probe.source != "design" and probe.split != "eval":
            missed = episode.taken not in (None, probe.intent)
            if missed or probe.source == "real":
                self._missed[probe] = missed or self._missed.get(probe, False)

    def result(self) -> list[Probe]:
        """The choice does not depend on the order in which the episodes ended."""
        return sorted(
            self._missed, key=lambda p: (not self._missed[p], stable_hash(p.intent, p.text))
        )

    def generated_texts(self) -> set[str]:
        """Return the missed paraphrases that no real user has said."""
        real = {probe.text for probe in self._missed if probe.source == "real"}
        made = {probe.text for probe in self._missed if probe.source == "generated"}
        return made - real


def with_trials(
    index: Index,
    observed: Iterable[Suggestion],
    studied: Sequence[Suggestion],
    probes: UsableProbes,
) -> tuple[Suggestion, ...]:
    """Return what is to be offered, ranked by the episodes that each mends and then by its gain."""
    offered = list(studied)
    for suggestion in _tried(index, list(observed), probes):
        own = set(map(words, suggestion.phrases))
        same = (
            at
            for at, other in enumerate(studied)
            if other.element == suggestion.element
            and (other.kind == "add_phrases") == (suggestion.kind == "add_phrases")
            and own
            and own <= set(map(words, other.phrases))
        )
        if (at := next(same, None)) is None:
            offered.append(suggestion)
        else:
            known = offered[at]
            findings = (*known.findings, *suggestion.findings)
            offered[at] = evolve(
                known, episodes=known.episodes + suggestion.episodes, findings=findings
            )
    return ranked(offered)


def ranked(suggestions: Iterable[Suggestion]) -> tuple[Suggestion, ...]:
    def rank(s: Suggestion) -> tuple[int, bool, float, str, str]:
        return -s.episodes, s.guessed, -(s.trial.gain if s.trial else 0), s.element, s.text

    return tuple(sorted(suggestions, key=rank))


def _tried(index: Index, observed: list[Suggestion], probes: UsableProbes) -> Iterator[Suggestion]:
    added = [s for s in observed if s.kind == "add_phrases"]
    paraphrases = probes.generated_texts()
    generated = [s for s in added if paraphrases.issuperset(s.phrases)]
    real = [s for s in added if s not in generated]
    moves = [s for s in observed if s.kind == "move_phrase"]
    yield from (s for s in observed if s.kind not in ("add_phrases", "move_phrase"))
    if not (added or moves) or find_spec("sklearn") is None:
        yield from (*real, *moves)
        return
    from botsim_core.intents.observed_fixes import ObservedFixes
    from botsim_core.intents.threads import one_thread

    with one_thread():
        fixes = ObservedFixes(index, probes.result()[: limits.STUDIED_LABELLED])
        tried = [*fixes.real_additions(real), *fixes.generated_additions(generated)]
        tried += (each for suggestion in moves for each in fixes.move(suggestion))
    yield from tried
