"""The result of a run, as `summary.json` holds it."""

from collections.abc import Mapping
from typing import Literal, TypeAlias

from attrs import field, frozen

from botsim_core.api.coverage import Coverage
from botsim_core.api.finding import Finding, Severity
from botsim_core.api.intents import FixTrial, IntentHealth, UnlabelledWords
from botsim_core.api.llm import TokenSummary
from botsim_core.api.log_figures import LogFigures
from botsim_core.api.manifest import FORMAT
from botsim_core.api.metrics import Metrics, Rate
from botsim_core.api.nouns import Nouns
from botsim_core.api.overlay import Accepted
from botsim_core.api.reliability import Reliability
from botsim_core.api.scope import BehaviourChange, Scope
from botsim_core.api.suite import SuiteSummary


@frozen(kw_only=True)
class NextInput:
    """What to give or do, and how many uncovered parts of the design wait behind that.

    Attributes:
        lines, file: TOML to paste into the overlay, and that file's name.
    """

    text: str
    opens: int = 0
    lines: str = ""
    file: str = ""


SuggestionKind: TypeAlias = Literal[
    "add_phrases",
    "move_phrase",
    "remove_phrase",
    "add_intent",
    "merge_intents",
    "split_intent",
    "add_synonyms",
    "widen_pattern",
    "add_route",
    "deploy",
    "mend",
]


@frozen(kw_only=True)
class Suggestion:
    """`botsim remediate` writes out the kinds `add_phrases` and `add_synonyms`.

    Attributes:
        element, where: The part of the design to change, as in `Finding.element`, and its place in
            the export.
        episodes: How many episodes showed what it mends. The one fix of a finding has them all.
        phrases: The phrases or synonyms to add or move, or the values that a pattern must accept.
        target: The intent to move to, to merge with or to add, the value that gains the synonyms,
            or the new pattern.
        guessed: BotSIM guessed the intent of its phrases.
        trial: For a change of phrases or intents: what it did to a copy of the bot.
        language: For a bot with several, the one that it is for. Empty if it is for several.
        findings, severity: The ids of the open findings that it is for, and their severity. It has
            none if it only improves what a stand-in estimates.
        finding_episodes: How many episodes showed those findings.
        problem: What is wrong, unless `text` tells that.
    """

    kind: SuggestionKind
    element: str
    where: str = ""
    text: str
    episodes: int
    phrases: tuple[str, ...] = ()
    target: str = ""
    language: str = ""
    guessed: bool = False
    trial: FixTrial | None = None
    findings: tuple[str, ...] = ()
    severity: Severity | None = None
    finding_episodes: int = 0
    problem: str = ""


State: TypeAlias = Literal["holds", "fails", "unknown"]


@frozen(kw_only=True)
class Gate:
    """One condition of a pass. `name` is its key under `[gates]`, or a word such as `errors`."""

    name: str
    state: State
    message: str


@frozen(kw_only=True)
class Verdict:
    """`exit_code` is 0 when the gates hold, 1 when one fails, and 3 when too little is known.

    Attributes:
        not_tested: What the run did not try at all. The last of `reasons` says it too.
        next_input: Where too little was tested: what would open the most.
    """

    exit_code: int
    reasons: tuple[str, ...]
    gates: tuple[Gate, ...]
    not_tested: tuple[str, ...] = ()
    next_input: NextInput | None = None


@frozen(kw_only=True)
class Undecided:
    """Why some episodes tell nothing about the bot."""

    cause: str
    detail: str
    count: int


@frozen(kw_only=True)
class LanguageSummary:
    """How the bot did in one language. The rates are as in `Figures`.

    Attributes:
        locales: Those that add nothing of their own to it, and so were tested with it.
    """

    verdict: Verdict
    episodes: Mapping[str, int]
    coverage: Coverage
    passed: Rate
    intent_errors: Rate
    entity_errors: Rate
    other_errors: Rate
    locales: tuple[str, ...] = ()


@frozen(kw_only=True)
class Summary:
    """The outcome of a run. `docs/reference/report.md` describes its figures.

    Attributes:
        emulated: The export ran in an emulator, not on its platform.
        partial: The run was cut off, so some goals have no episode.
        episodes: `total`, and a count for each outcome.
        checks: The checks that ran.
        retries: Requests that were made again, after a failed connect or a 429.
        unmatched: The overlay's acceptances that name no finding of this run.
        stale: The overlay's other entries that name nothing in the design.
        untried: Goals that were given up once the bot was down. They count as broken off, and
            resuming plays them.
        left_out: Goals that a full run would have, and for which `run.episodes` left no room.
        idle_habits: The users' habits that were chosen, and got no conversation.
        estimates: The misses that BotSIM's own stand-ins, mocks or wording may have caused. They
            make no findings.
        unrepresented: What the parser could not represent, each with its place.
        learnt: The design was learnt by exploring, and `unrepresented` is what that left open.
        unplayed_utterances: The real utterances that were never heard where their intent is in
            scope, and why.
        languages: The run's languages, by their codes. Its verdict is the worst of theirs, and its
            `coverage` counts what was covered in any of them.
        other_languages: The export's languages that are no part of the run.
        intent_health: A stand-in's estimate for each intent with phrases, the weakest first.
        unlabelled: For each language that has any, how the users' unlabelled words were sorted.
        intents_not_studied: Why `intent_health` and `unlabelled` could not be worked out, if so.
        suite: What came of the team's rules and tests, if the run had any.
        logs, audit: What the team's real conversations show, and whether the episodes are those.
        migration: `suite` holds the old bot's tasks, values and rules, and what was kept of each.
        reliability: How often the goals passed that were tried several times, if any were.
        scope: What was tested, if that is not simply the whole bot. `verdict`, `coverage` and
            `findings` are of that part.
        known: The findings that the base of `run.changed_since` had too. They fail nothing, and
            are not among `findings`.
        changes: The turns that the bot now answers differently from that base.
        nouns: What the platform calls its parts.
        tokens: What language models have cost, if any was used.
    """

    format: int = FORMAT
    bot: str
    platform: str
    client: str
    emulated: bool
    partial: bool
    verdict: Verdict
    episodes: Mapping[str, int]
    turns: int
    checks: tuple[str, ...] = ()
    retries: int = 0
    simulation_seconds: float
    coverage: Coverage
    findings: tuple[Finding, ...]
    unmatched: tuple[Accepted, ...] = ()
    stale: tuple[str, ...] = ()
    untried: int = 0
    left_out: int = 0
    idle_habits: tuple[str, ...] = ()
    undecided: tuple[Undecided, ...]
    estimates: tuple[Undecided, ...] = ()
    unrepresented: tuple[str, ...] = ()
    unplayed_utterances: tuple[str, ...] = ()
    suggestions: tuple[Suggestion, ...]
    metrics: Metrics
    languages: Mapping[str, LanguageSummary] = field(factory=dict)
    other_languages: tuple[str, ...] = ()
    intent_health: tuple[IntentHealth, ...] = ()
    unlabelled: tuple[UnlabelledWords, ...] = ()
    intents_not_studied: str = ""
    suite: SuiteSummary | None = None
    logs: LogFigures | None = None
    audit: bool = False
    learnt: bool = False
    migration: bool = False
    reliability: Reliability | None = None
    scope: Scope | None = None
    known: tuple[Finding, ...] = ()
    changes: tuple[BehaviourChange, ...] = ()
    nouns: Nouns = field(factory=Nouns)
    tokens: TokenSummary | None = None
