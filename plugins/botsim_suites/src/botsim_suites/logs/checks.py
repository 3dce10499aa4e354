"""The checks as the core sees them. Each hands its work on to a module that it loads late."""

from __future__ import annotations

from collections.abc import Callable, Collection, Iterable, Iterator, Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from attrs import evolve, field, frozen
from attrs.validators import ge

if TYPE_CHECKING:
    from botsim_core import (
        BrokenRow,
        Context,
        Fault,
        Language,
        Line,
        PersonalData,
        Recording,
        Trouble,
    )
    from botsim_suites.logs.troubles import Troubles


@frozen(kw_only=True)
class LogOptions:
    """The section `[checks.logs]`."""

    mask: bool = True
    """Mask personal data in all that is written. None is sent to a bot either way."""
    replays: int = field(default=200, validator=ge(0))
    """The most conversations that `botsim run --logs` plays again."""
    users: tuple[str, ...] = ()
    """Further names that a sheet has for the user as a speaker."""
    bots: tuple[str, ...] = ()
    """Further names that a sheet has for the bot as a speaker."""


@frozen(kw_only=True)
class CallOptions:
    """The options of the checks of calls, for calls whose names do not tell what they do."""

    writes: tuple[str, ...] = ()
    """The names of calls that change something, where the name does not tell."""
    reads: tuple[str, ...] = ()
    """The names of calls that only look something up, where the name does not tell."""


class Logs:
    """The `LogSource`."""

    def __init__(self, options: LogOptions, context: Context) -> None:
        self.options = options
        self.context = context
        self.replays = options.replays

    def read_logs(self, paths: Sequence[Path]) -> Iterator[Recording | BrokenRow]:
        from botsim_core import BrokenRow, PersonalData
        from botsim_suites.logs.reading import read_logs

        mask = PersonalData().mask() if self.options.mask else str
        for item in read_logs(paths, self.options.users, self.options.bots):
            yield evolve(item, where=mask(item.where)) if isinstance(item, BrokenRow) else item

    def language_of(self, paths: Sequence[Path]) -> str:
        from botsim_suites.logs.reading import first_language

        return first_language(paths)

    def mask(self, recording: Recording) -> Callable[[str], str]:
        from botsim_core import without_secrets

        return self._personal.mask(recording) if self.options.mask else without_secrets

    def with_stand_ins(self, recording: Recording) -> Recording:
        return self._personal.with_stand_ins(recording, self._language, self.context.seed)

    def troubles(
        self, recording: Recording, places: Sequence[str], misses: Collection[int]
    ) -> Iterable[Trouble]:
        return self._troubles.of(recording, places, misses)

    @cached_property
    def _language(self) -> Language:
        from botsim_core import ENGLISH

        return self.context.language or ENGLISH

    @cached_property
    def _personal(self) -> PersonalData:
        from botsim_core import PersonalData

        return PersonalData(self.context.design)

    @cached_property
    def _troubles(self) -> Troubles:
        from botsim_suites.logs.troubles import Troubles

        return Troubles(self._language)


class CallCheck:
    """The `RecordingCheck` that the function `name` of the module `calls` carries out."""

    def __init__(self, name: str, options: CallOptions) -> None:
        self.name = name
        self.options = options

    def check_recording(self, recording: Recording, transcript: Sequence[Line]) -> Iterable[Fault]:
        replies = (turn.reply for turn in recording.turns)
        if not any(r.live_calls or (r.trace and r.trace.call_details) for r in replies):
            return ()
        from botsim_suites.logs import calls

        made = calls.calls_in(transcript, self.options.writes, self.options.reads)
        return calls.CHECKS[self.name](recording, transcript, made)
