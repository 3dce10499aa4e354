"""What a run folder says of itself."""

from collections.abc import Mapping
from typing import Any, Literal

from attrs import field, frozen

from botsim_core.api.llm import Tokens


@frozen(kw_only=True)
class RunLanguage:
    """One language's part of a run. Its figures are as in `Manifest`.

    Attributes:
        locales: Those that add nothing of their own to it, and so are tested with it.
        not_planned: Why no goal could be planned in it, if none could.
        not_told: The client cannot tell the bot this language, so none of its goals is played.
    """

    locales: tuple[str, ...] = ()
    goals: int = 0
    left_out: int = 0
    unplayed_utterances: tuple[str, ...] = ()
    not_planned: str = ""
    not_told: bool = False


@frozen(kw_only=True)
class Manifest:
    """The content of `manifest.json`: what was run, and how far it has come.

    Attributes:
        settings: As in `botsim.toml`, less the client's options that are named in `withheld`.
        left_out: Goals that a full run would have, and for which `run.episodes` left no room.
        unplayed_utterances: The real utterances whose intent no conversation can get to.
        habits: For each of the users' habits that was chosen, how many of the goals are its own.
        checks: The checks that judged its conversations.
        pending_checks: Those of them that have yet to read all episodes together.
        emulated, stand_in, takes_silence, takes_mocks, simulates_calls, live_calls: As in the
            client's `Traits`.
        digest: Of the design and the goals with which the first episode was played.
        languages: If the export has several, those of the run. The first has its files at the top
            of the folder.
        default_language: Then also the one whose design gives the findings their ids, and in which
            the overlay is written.
        unread_languages: Those that were due, and that the parser cannot read.
        audit: Its episodes are real conversations, and it has no goals.
        migration: Its goals are the tasks of `source`, to be played against that bot's successor.
        against_platform: The platform of `against`, if that is another than `platform`.
        tokens: What language models have cost, over all commands on this folder.
    """

    format: int
    botsim: str
    created: str
    source: str
    platform: str
    against: str | None = None
    settings: Mapping[str, Any] = field(factory=dict)
    withheld: tuple[str, ...] = ()
    goals: int = 0
    left_out: int = 0
    unplayed_utterances: tuple[str, ...] = ()
    habits: Mapping[str, int] = field(factory=dict)
    state: Literal["prepared", "running", "finished"] = "prepared"
    client: str = ""
    checks: tuple[str, ...] = ()
    pending_checks: tuple[str, ...] = ()
    emulated: bool = False
    stand_in: bool = False
    takes_silence: bool = False
    takes_mocks: bool = False
    simulates_calls: bool = False
    live_calls: tuple[str, ...] = ()
    digest: str = ""
    simulation_seconds: float = 0.0
    languages: Mapping[str, RunLanguage] = field(factory=dict)
    default_language: str = ""
    unread_languages: tuple[str, ...] = ()
    audit: bool = False
    migration: bool = False
    against_platform: str = ""
    tokens: Tokens | None = None

    def locales_of(self, code: str) -> tuple[str, ...]:
        """Return the locales that are tested with one of the run's languages."""
        return self.languages[code].locales if code in self.languages else ()


FORMAT = 1
