"""The result of a run, as `summary.json` holds it."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from attrs import frozen

from botsim_core.api.coverage import Coverage
from botsim_core.api.finding import Finding
from botsim_core.api.manifest import FORMAT
from botsim_core.api.metrics import Metrics
from botsim_core.api.overlay import Accepted


@frozen(kw_only=True)
class NextInput:
    """What to give or do, and how many uncovered parts of the design wait behind that."""

    text: str
    opens: int = 0
    # TOML to paste into the overlay, and that file's name.
    lines: str = ""
    file: str = ""


SuggestionKind: TypeAlias = Literal[
    "add_phrases", "move_phrase", "add_synonyms", "widen_pattern", "add_route", "deploy", "mend"
]


@frozen(kw_only=True)
class Suggestion:
    """`botsim remediate` writes out the kinds `add_phrases` and `add_synonyms`."""

    kind: SuggestionKind
    # The part of the design to change, as in `Finding.element`, and its place in the export.
    element: str
    where: str = ""
    text: str
    # How many episodes it would mend. The eval split is not counted.
    episodes: int
    # The phrases or synonyms to add or move, or the values that a pattern must accept.
    phrases: tuple[str, ...] = ()
    # The intent to move to, the value that gains the synonyms, or the new pattern.
    target: str = ""


State: TypeAlias = Literal["holds", "fails", "unknown"]


@frozen(kw_only=True)
class Gate:
    """One condition of a pass. `name` is its key under `[gates]`, or `errors` or `finished`."""

    name: str
    state: State
    message: str


@frozen(kw_only=True)
class Verdict:
    """`exit_code` is 0 when the gates hold, 1 when one fails, and 3 when too little is known."""

    exit_code: int
    reasons: tuple[str, ...]
    gates: tuple[Gate, ...]
    # What the run did not try at all. The last of `reasons` says it too.
    not_tested: tuple[str, ...] = ()
    # Where too little was tested: what would open the most.
    next_input: NextInput | None = None


@frozen(kw_only=True)
class Undecided:
    """Why some episodes tell nothing about the bot."""

    cause: str
    detail: str
    count: int


@frozen(kw_only=True)
class Summary:
    """The outcome of a run. `docs/report.md` describes its figures."""

    format: int = FORMAT
    bot: str
    platform: str
    client: str
    # The export ran in an emulator, not on its platform.
    emulated: bool
    # The run was cut off, so some goals have no episode.
    partial: bool
    verdict: Verdict
    # `total`, and a count for each outcome.
    episodes: Mapping[str, int]
    turns: int
    # The checks that ran.
    checks: tuple[str, ...] = ()
    # Requests that were made again, after a failed connect or a 429.
    retries: int = 0
    simulation_seconds: float
    coverage: Coverage
    findings: tuple[Finding, ...]
    # The overlay's acceptances that name no finding of this run.
    unmatched: tuple[Accepted, ...] = ()
    # The overlay's other entries that name nothing in the design.
    stale: tuple[str, ...] = ()
    # Goals that were given up once the bot was down. They count as errors, and resuming plays them.
    untried: int = 0
    # Goals that a full run would have, and for which `run.episodes` left no room.
    left_out: int = 0
    # The users' habits that were chosen, and got no conversation.
    idle_habits: tuple[str, ...] = ()
    undecided: tuple[Undecided, ...]
    # Stumbles that may come of BotSIM's own stand-ins, mocks or wording, and so are no findings.
    estimates: tuple[Undecided, ...] = ()
    # What the parser could not represent, each with its place.
    unrepresented: tuple[str, ...] = ()
    # The real utterances that were never heard where their intent is in scope, and why.
    unplayed_utterances: tuple[str, ...] = ()
    suggestions: tuple[Suggestion, ...]
    metrics: Metrics
