"""Storing a run's goals anew, once its trials have shown which values the bot takes."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping, Sequence
from itertools import chain

from attrs import evolve

from botsim_core.api.settings import Settings
from botsim_core.io.records import json_line
from botsim_core.pipeline.trials import Trials
from botsim_core.pipeline.tries import Tries
from botsim_core.runs.folder import Run
from botsim_core.runs.stage_files import digest_of


def revise_goals(
    run: Run,
    settings: Settings,
    trials: Mapping[str, Trials],
    played: Sequence[str],
    tries: Tries,
    note: Callable[..., None],
) -> int:
    """Store the goals as they are played, so that any can be replayed. Return their number.

    `note` changes fields of the manifest.
    """
    manifest = run.manifest
    added = [own.revised(goal) for own in trials.values() for goal in own.added]
    goals = (trials[g.language].revised(g) if g.language in trials else g for g in run.goals())
    counts: Counter[str] = Counter()

    def lines() -> Iterator[str]:
        # A run of a given length makes room at its end, where the goals matter least.
        size = settings.run.episodes
        tried = {name for own in trials.values() for name in own.played}
        room = None if size is None else size - len(tried)
        for goal in chain(added, goals):
            if goal.id in tried or room is None or (room := room - 1) >= 0:
                counts[goal.language] += tries.of(goal)
                yield json_line(goal)

    # With no digest, a run that is killed in between can still be resumed.
    note(digest="")
    run.write("goals.jsonl", lines())
    languages = {
        code: evolve(own, goals=counts[code]) if code in played else own
        for code, own in manifest.languages.items()
    }
    total = sum(counts[code] for code in played)
    note(digest=digest_of(run), goals=total, languages=languages)
    return total
