"""The check `tests`. Every run builds it, so it reads and imports nothing until it is asked."""

from __future__ import annotations

from collections.abc import Iterable, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import frozen

import botsim_core as botsim

if TYPE_CHECKING:
    from botsim_suites.judge import Judge


@frozen(kw_only=True)
class SuiteOptions:
    """The section `[checks.tests]`."""

    language: str = ""
    """The language of the files that name none. By default, it is the bot's default language."""
    only: tuple[str, ...] = ()
    """The names of the rules and tests to run. By default, all of them run."""


class TeamTests:
    """The `SuiteCheck`."""

    formats = (
        "YAML with `rules` or `tests`, Botium's *.convo.txt, Dialogflow CX test cases, and Rasa's "
        "test stories and end-to-end tests"
    )

    def __init__(self, options: SuiteOptions, context: botsim.Context) -> None:
        self.options = options
        self.context = context
        if context.tests:
            # A mistake in a file shows before any work is done.
            _ = self._judge

    @cached_property
    def _judge(self) -> Judge:
        from botsim_suites.judge import Judge

        return Judge(self.context, self.options.language, self.options.only)

    def cases(self) -> Iterable[botsim.Case]:
        return self._judge.cases

    def files(self) -> Iterable[Path]:
        return self._judge.suite.files

    def case_goals(self, ways: botsim.Ways) -> Iterable[botsim.Goal]:
        return self._judge.goals(ways)

    async def play_case(self, goal: botsim.Goal, talk: botsim.Talk) -> botsim.CaseJudgement | None:
        return await self._judge.play(goal, talk)

    def judge_turns(
        self, goal: botsim.Goal, turns: Sequence[botsim.PlayedTurn], traits: botsim.Traits
    ) -> Iterable[botsim.CaseJudgement]:
        return self._judge.by_rules(turns, traits)

    def save_test(self, path: Path, turns: Sequence[botsim.PlayedTurn]) -> None:
        from botsim_suites.bot import Bot
        from botsim_suites.scripts.saving import save_chat

        save_chat(path, turns, Bot(self.context, self.options.language))

    def save_finding(self, run: botsim.Run, finding: str, path: Path) -> str:
        from botsim_suites.scripts.saving import save_finding

        return save_finding(run, finding, path)
