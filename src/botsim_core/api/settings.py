"""The settings of a run. The manual's reference is generated from the docstrings of the fields."""

from collections.abc import Mapping
from typing import Any

from attrs import field, frozen
from attrs.validators import ge, gt, le, optional

from botsim_core.api.llm import LLMSettings

FORMAT = 1
DEFAULT_RULES = ("agenda", "retry", "confirm", "choice", "request", "inform")
MOST_TRIES = 100
RATE = [ge(0.0), le(1.0)]


@frozen(kw_only=True)
class Choice:
    """A section that names a component. Its other keys are that component's options."""

    name: str | None = None
    options: Mapping[str, Any] = field(factory=dict)


@frozen(kw_only=True)
class RunSettings:
    """The section `[run]`."""

    seed: int = 0
    """Chooses the phrases and values. The same seed gives the same conversations."""
    episodes: int | None = field(default=None, validator=optional(ge(1)))
    """The exact number of conversations to plan. By default, as many as cover the bot."""
    concurrency: int = field(default=16, validator=ge(1))
    """How many conversations are held at once, within the client's own limit."""
    workers: int = field(default=0, validator=ge(0))
    """How many processes share the conversations. With 0, a long run on an emulator uses the spare
    cores."""
    trace: bool = True
    """Judge by the platform's trace too, where the client has one."""
    keep_traces: bool = False
    """Store each turn's trace in `episodes.jsonl`. A value with a credential's name is masked, but
    a value under any other name is stored as it is."""
    timeout: float = field(default=30.0, validator=gt(0))
    """The seconds to wait for one reply of the bot."""
    overlay: str = "botsim.overlay.toml"
    """The file of your corrections, test data and accepted findings."""
    utterances: str | None = None
    """A sheet of real users' words. Each row that names an intent is said to the bot."""
    confirmed: str | None = None
    """A second such sheet, whose labels overrule those of `utterances`."""
    tests: tuple[str, ...] = ()
    """The files and folders of your own rules and tests. `--tests` replaces the list."""
    rerun_cut_off: bool = False
    """When a run against a live bot is resumed, play the conversations that were cut off again.
    Otherwise they count as broken off."""
    shrink: bool | None = None
    """Look for the shortest conversation that shows each error. By default, this is done only where
    the client is local."""
    repeats: int = field(default=0, validator=ge(0))
    """Play each error's conversation this many more times, to see how often it fails."""
    tries: int | None = field(default=None, validator=optional([ge(1), le(MOST_TRIES)]))
    """Play every conversation this many times. By default, only `model_tries` repeats any."""
    model_tries: int = field(default=5, validator=[ge(1), le(MOST_TRIES)])
    """How often to play a conversation that meets a part which a live model drives."""
    migration: bool = False
    """Take the export for that of the old bot, and check that the new bot reaches the same
    outcomes."""
    languages: tuple[str, ...] = ()
    """The codes of the languages to test. By default, all that the export has."""
    logs: tuple[str, ...] = ()
    """Files or folders of real conversations. A run plays them again and ranks its findings by
    them, and `botsim explore` takes their openings."""
    only: tuple[str, ...] = ()
    """Test only the flows, nodes and intents that these patterns name."""
    changed_since: str | None = None
    """Test only what differs from the export at this git revision."""


@frozen(kw_only=True)
class GoalSettings:
    """The section `[goals]`."""

    values_per_question: int = field(default=25, validator=ge(1))
    """How many of an entity's listed values to try at each question. More values of a long list are
    tried at one of its questions."""
    phrases_per_intent: int = field(default=25, validator=ge(0))
    """How many training phrases of each intent to say to the bot."""
    seeds_per_intent: int = field(default=5, validator=ge(0))
    """How many training phrases of each intent to reword."""
    paraphrases_per_seed: int = field(default=2, validator=ge(0))
    """How many rewordings to make of each such phrase."""
    eval_share: float = field(default=0.4, validator=RATE)
    """The share of the test phrases that is held back, so that no fix is made from it."""
    chains: int = field(default=20, validator=ge(0))
    """How many conversations do two tasks, one after the other."""
    out_of_scope: int | None = field(default=None, validator=optional(ge(0)))
    """How many conversations say an intent where it is out of scope. By default, 3% of the planned
    conversations, and at least 3."""
    buttons: bool = True
    """Press each button where the bot shows it."""
    sources: tuple[str, ...] = ("planner",)
    """The goal sources that plan the conversations, in order."""
    options: Mapping[str, Mapping[str, Any]] = field(factory=dict)
    """The options of a goal source, which go in the section `[goals.NAME]`."""


@frozen(kw_only=True)
class CheckSettings:
    """The section `[checks]`."""

    disabled: tuple[str, ...] = ()
    """The checks to switch off, by name. It takes the checks of lint too."""
    enabled: tuple[str, ...] = ()
    """The checks to switch on, of those that are off by default, such as `reader`."""
    options: Mapping[str, Mapping[str, Any]] = field(factory=dict)
    """The options of a check, which go in the section `[checks.NAME]`."""


@frozen(kw_only=True)
class JudgeSettings:
    """The section `[judge]`."""

    rewords: bool = False
    """The bot does not keep to the words of its design, so a near match may prove success."""


@frozen(kw_only=True)
class PolicySettings:
    """The section `[policy]`."""

    rules: tuple[str, ...] = DEFAULT_RULES
    """The policy rules that decide what a simulated user does, tried in order. The default rules
    always follow those that you name."""
    options: Mapping[str, Mapping[str, Any]] = field(factory=dict)
    """The options of a rule, which go in the section `[policy.NAME]`."""


@frozen(kw_only=True)
class Gates:
    """The section `[gates]`."""

    min_conclusive: float = field(default=0.9, validator=RATE)
    """The least share of the conversations that must be judged. Below it, the exit code is 3."""
    max_untested: int = field(default=0, validator=ge(0))
    """The most parts of the bot that only lost or unjudged conversations may reach. Above it, the
    exit code is 3."""
    max_untested_cases: int = field(default=0, validator=ge(0))
    """The most of your own rules and tests that may stay untested. Above it, the exit code is 3."""
    min_reachable_coverage: float = field(default=0.5, validator=RATE)
    """The least share that must be covered of the transitions, and of the intents, that a user can
    reach. Below it, the exit code is 3."""
    min_passed: float = field(default=0.0, validator=RATE)
    """The least share of the judged conversations that must pass."""
    max_intent_errors: float = field(default=1.0, validator=RATE)
    """The largest share of the judged test phrases that the bot may miss or confuse."""
    max_expected_error: float = field(default=1.0, validator=RATE)
    """The largest error rate that intent health may estimate for any intent. If it is set and no
    estimate can be made, the exit code is 3."""
    min_node_coverage: float = field(default=0.0, validator=RATE)
    """The least share of all the design's nodes that must be covered."""
    min_intent_coverage: float = field(default=0.0, validator=RATE)
    """The least share of all the design's intents that must be covered."""
    min_transition_coverage: float = field(default=0.0, validator=RATE)
    """The least share of all the design's transitions that must be covered."""
    max_warnings: int | None = field(default=None, validator=optional(ge(0)))
    """The most warnings that are not accepted. By default, there is no limit."""


@frozen(kw_only=True)
class ReportSettings:
    """The section `[report]`."""

    formats: tuple[str, ...] = ("html", "junit", "markdown")
    """The reporters that write a run's reports. `sarif` and `code-quality` are two more."""
    options: Mapping[str, Mapping[str, Any]] = field(factory=dict)
    """The options of a reporter, which go in the section `[report.NAME]`."""


@frozen(kw_only=True)
class PluginSettings:
    """The section `[plugins]`."""

    disabled: tuple[str, ...] = ()
    """The plugins not to load, by the names of their packages."""


@frozen(kw_only=True)
class Settings:
    """The content of `botsim.toml`."""

    format: int = FORMAT
    """The version of the file's format."""
    run: RunSettings = RunSettings()
    """What a run tests, and how it talks to the bot."""
    parser: Choice = Choice()
    """The platform whose export is read. By default, it is recognised from the export."""
    client: Choice = Choice()
    """How the bot is reached. By default, the platform's local client runs the export."""
    user: Choice = Choice()
    """What plays the user. The default is `agenda`."""
    nlu: Choice = Choice()
    """What tells which designed message a reworded reply means. The default is `fuzzy`."""
    nlg: Choice = Choice()
    """What puts the user's answers into words. The default is `template`."""
    paraphraser: Choice = Choice()
    """What rewords the training phrases. The default is `rules`."""
    embedder: Choice = Choice()
    """What compares phrases and users' words by their meaning. By default, none is used."""
    executor: Choice = Choice()
    """Where the conversations are played. The default is `spare-cores`, but it is `in-process` with
    one worker and `processes` with several."""
    llm: LLMSettings = field(factory=LLMSettings)
    """The language model of the components that use one. This section switches none of them on."""
    policy: PolicySettings = PolicySettings()
    """How simulated users behave."""
    goals: GoalSettings = GoalSettings()
    """Which conversations are planned, and how many."""
    judge: JudgeSettings = JudgeSettings()
    """How the bot's replies are judged."""
    checks: CheckSettings = CheckSettings()
    """Which checks run."""
    gates: Gates = Gates()
    """The limits that a run must keep to pass. An error that is not accepted always fails it."""
    report: ReportSettings = ReportSettings()
    """Which reports are written."""
    plugins: PluginSettings = PluginSettings()
    """Which of the installed plugins are loaded."""
