"""What a run folder says of itself."""

from collections.abc import Mapping
from typing import Any, Literal

from attrs import field, frozen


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
        emulated, stand_in, takes_silence, takes_mocks, live_calls: As in the client's `Traits`.
        digest: Of the design and the goals with which the first episode was played.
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
    live_calls: tuple[str, ...] = ()
    digest: str = ""
    simulation_seconds: float = 0.0


FORMAT = 1
