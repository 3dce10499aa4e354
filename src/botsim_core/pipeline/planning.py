"""The goals of all of a run's languages, as one stream."""

from collections import Counter, deque
from collections.abc import Iterable, Iterator, Mapping, Sequence
from itertools import chain, islice
from typing import TypeAlias

from attrs import evolve

from botsim_core.api.errors import BotsimError, PluginError
from botsim_core.api.goal import Goal
from botsim_core.api.manifest import RunLanguage
from botsim_core.api.policy import Habit
from botsim_core.api.settings import Settings
from botsim_core.design.index import Index
from botsim_core.pipeline.goals import GoalSupply
from botsim_core.pipeline.migration import MigrationSupply
from botsim_core.plugins.choosing import context_of
from botsim_core.plugins.registry import Registry
from botsim_core.runs.folder import Run

Supply: TypeAlias = GoalSupply | MigrationSupply


class Plan:
    """The languages take turns, so a run of `size` goals, or one that is cut off, has some of each.

    Read `goals` to its end before asking for anything else.
    """

    def __init__(self, supplies: Mapping[str, Supply], default: str, size: int | None) -> None:
        self.supplies = supplies
        self.default = default
        self.size = size
        self.counts: Counter[str] = Counter()
        self.habits: Counter[str] = Counter()
        self.left_out: Counter[str] = Counter()
        # By language, why nothing could be planned.
        self.failures: dict[str, BotsimError] = {}

    def goals(self) -> Iterator[Goal]:
        streams = {code: self._needed(code) for code in self.supplies}
        if len(self.failures) == len(streams) and self.default in self.failures:
            raise self.failures[self.default]
        goals = needed = _in_turns(self._named(code, own) for code, own in streams.items())
        if self.size is not None:
            more = (self._named(c, s.variations()) for c, s in self._planned().items())
            goals = islice(chain(needed, _in_turns(more)), self.size)
        for goal in goals:
            self.counts[goal.language] += 1
            self.habits[goal.habit] += 1
            yield goal
        self.left_out.update(goal.language for goal in needed)

    def _needed(self, code: str) -> Iterator[Goal]:
        """A language in which there is nothing to test must not keep the others from their test."""
        needed = self.supplies[code].needed
        try:
            if (first := next(needed, None)) is None and self.supplies[code].may_be_empty:
                return needed
            if first is None:
                raise BotsimError(
                    "There is nothing to test: goals.sources planned no conversation."
                )
        except PluginError:
            raise
        except BotsimError as error:
            self.failures[code] = error
            return iter(())
        return chain([first], needed)

    def _named(self, code: str, goals: Iterable[Goal]) -> Iterator[Goal]:
        """A goal has one id, and so one seed, whichever other languages the run has."""
        end = "" if code == self.default else f"-{code}"
        for goal in goals:
            varies, company = goal.varies and goal.varies + end, goal.company and goal.company + end
            yield evolve(goal, id=goal.id + end, varies=varies, company=company, language=code)

    def _planned(self) -> dict[str, Supply]:
        return {code: own for code, own in self.supplies.items() if code not in self.failures}

    def unplanned(self, code: str) -> Mapping[str, str]:
        """Return a language's elements for which no goal was found, each with the reason."""
        return own.unplanned() if (own := self._planned().get(code)) else {}

    def part(self, code: str) -> RunLanguage:
        """Return a language's figures. One with no supply was left out for the client's sake."""
        own = self._planned().get(code)
        return RunLanguage(
            goals=self.counts[code],
            left_out=self.left_out[code],
            unplayed_utterances=own.unplayable() if own else (),
            not_planned=str(self.failures.get(code, "")),
            not_told=code not in self.supplies,
        )


def _in_turns(streams: Iterable[Iterator[Goal]]) -> Iterator[Goal]:
    waiting = deque(streams)
    while waiting:
        stream = waiting.popleft()
        if (goal := next(stream, None)) is not None:
            waiting.append(stream)
            yield goal


def habit_places(
    index: Index, settings: Settings, registry: Registry
) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each of the users' habits, with the places at which it can set in."""
    policy, design = settings.policy, index.design
    for name in policy.rules:
        options = policy.options.get(name, {})
        rule = registry.build("policy rule", name, options, context_of(index, settings))
        if isinstance(rule, Habit) and design.loose:
            raise BotsimError(
                f"The policy rule {name!r} needs the order of the bot's questions, which "
                f"{design.name!r} does not give. Take it out of policy.rules, or run the export."
            )
        if isinstance(rule, Habit):
            with registry.blaming("policy rule", name):
                yield rule.name, tuple(dict.fromkeys(rule.places(design)))


def goals_by_language(run: Run, counts: Counter[str]) -> Counter[str]:
    """Check the languages that the goals name. A goal that names none is in the run's first."""
    codes = run.languages
    if odd := [code for code in counts if code and code not in codes]:
        raise BotsimError(
            f"{run.folder / 'goals.jsonl'} has a goal in the language {odd[0]!r}, and the run is "
            f"in {', '.join(codes)}."
        )
    return Counter({code: counts[code] for code in codes}) + Counter({codes[0]: counts[""]})


def goals_in(run: Run, codes: Sequence[str]) -> Iterator[Goal]:
    """Yield the goals in these languages, of which the first is the run's."""
    named = (goal if goal.language else evolve(goal, language=codes[0]) for goal in run.goals())
    return (goal for goal in named if goal.language in codes)
