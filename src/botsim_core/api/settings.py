"""The settings of a run. `docs/reference/settings.md` describes each key."""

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
    """The section `[run]`.

    Attributes:
        keep_traces: Store each turn's trace in `episodes.jsonl`.
        timeout: Seconds to wait for one reply.
        utterances: A file of real users' words. Those with an intent become probes.
        confirmed: A second such file, whose labels overrule those of the first.
        tests: The files and folders of the team's rules and tests.
        rerun_cut_off: On resuming against a live bot, start again the conversations that were cut
            off.
        shrink: Look for a shorter way to each error. By default, only where the client is local.
        repeats: Play each error's conversation this many more times, to see how often it fails.
        tries: Play every goal this many times. By default, only `model_tries` repeats any.
        model_tries: Play this many times each goal that meets a part which a live model drives.
        migration: Hold the bot to the outcomes of the export, which is that of its predecessor.
        languages: The codes of the languages to test. By default, all that the export has.
        logs: Files or folders of real conversations.
        only: Test only the dialogs, nodes and intents that these patterns name.
        changed_since: Test only what differs from the export at this git revision.
    """

    seed: int = 0
    episodes: int | None = field(default=None, validator=optional(ge(1)))
    concurrency: int = field(default=16, validator=ge(1))
    workers: int = field(default=0, validator=ge(0))
    trace: bool = True
    keep_traces: bool = False
    timeout: float = field(default=30.0, validator=gt(0))
    overlay: str = "botsim.overlay.toml"
    utterances: str | None = None
    confirmed: str | None = None
    tests: tuple[str, ...] = ()
    rerun_cut_off: bool = False
    shrink: bool | None = None
    repeats: int = field(default=0, validator=ge(0))
    tries: int | None = field(default=None, validator=optional([ge(1), le(MOST_TRIES)]))
    model_tries: int = field(default=5, validator=[ge(1), le(MOST_TRIES)])
    migration: bool = False
    languages: tuple[str, ...] = ()
    logs: tuple[str, ...] = ()
    only: tuple[str, ...] = ()
    changed_since: str | None = None


@frozen(kw_only=True)
class GoalSettings:
    """The section `[goals]`.

    Attributes:
        out_of_scope: Conversations that say an intent where it is out of scope. By default, a share
            of the others.
        buttons: Press each button where it is shown.
        options: A table of options for each source that has any.
    """

    values_per_question: int = field(default=25, validator=ge(1))
    phrases_per_intent: int = field(default=25, validator=ge(0))
    seeds_per_intent: int = field(default=5, validator=ge(0))
    paraphrases_per_seed: int = field(default=2, validator=ge(0))
    eval_share: float = field(default=0.4, validator=RATE)
    chains: int = field(default=20, validator=ge(0))
    out_of_scope: int | None = field(default=None, validator=optional(ge(0)))
    buttons: bool = True
    sources: tuple[str, ...] = ("planner",)
    options: Mapping[str, Mapping[str, Any]] = field(factory=dict)


@frozen(kw_only=True)
class CheckSettings:
    """The section `[checks]`.

    Attributes:
        enabled: The checks to run of those that run only when they are chosen.
        options: A table of options for each check that has any.
    """

    disabled: tuple[str, ...] = ()
    enabled: tuple[str, ...] = ()
    options: Mapping[str, Mapping[str, Any]] = field(factory=dict)


@frozen(kw_only=True)
class JudgeSettings:
    """The section `[judge]`.

    Attributes:
        rewords: The bot does not keep to the words of its design, so a near match may prove
            success.
    """

    rewords: bool = False


@frozen(kw_only=True)
class PolicySettings:
    """The section `[policy]`.

    Attributes:
        options: A table of options for each rule that has any.
    """

    rules: tuple[str, ...] = DEFAULT_RULES
    options: Mapping[str, Mapping[str, Any]] = field(factory=dict)


@frozen(kw_only=True)
class Gates:
    """The section `[gates]`.

    Attributes:
        max_untested: Parts that only lost or unjudged conversations reached.
        max_untested_cases: The team's rules and tests that could not be run or judged.
        min_reachable_coverage: The share that is covered of the transitions, and of the intents,
            that can be reached.
        min_passed, max_intent_errors: Shares of the conclusive episodes, and of the probes that
            were judged.
        max_expected_error: What intent health may estimate for the weakest intent.
        min_node_coverage, min_intent_coverage, min_transition_coverage: Shares of the whole design.
        max_warnings: Warning findings that were not accepted.
    """

    min_conclusive: float = field(default=0.9, validator=RATE)
    max_untested: int = field(default=0, validator=ge(0))
    max_untested_cases: int = field(default=0, validator=ge(0))
    min_reachable_coverage: float = field(default=0.5, validator=RATE)
    min_passed: float = field(default=0.0, validator=RATE)
    max_intent_errors: float = field(default=1.0, validator=RATE)
    max_expected_error: float = field(default=1.0, validator=RATE)
    min_node_coverage: float = field(default=0.0, validator=RATE)
    min_intent_coverage: float = field(default=0.0, validator=RATE)
    min_transition_coverage: float = field(default=0.0, validator=RATE)
    max_warnings: int | None = field(default=None, validator=optional(ge(0)))


@frozen(kw_only=True)
class ReportSettings:
    formats: tuple[str, ...] = ("html", "junit", "markdown")
    options: Mapping[str, Mapping[str, Any]] = field(factory=dict)


@frozen(kw_only=True)
class PluginSettings:
    disabled: tuple[str, ...] = ()


@frozen(kw_only=True)
class Settings:
    """The content of `botsim.toml`. `docs/reference/settings.md` describes each key."""

    format: int = FORMAT
    run: RunSettings = RunSettings()
    parser: Choice = Choice()
    client: Choice = Choice()
    user: Choice = Choice()
    nlu: Choice = Choice()
    nlg: Choice = Choice()
    paraphraser: Choice = Choice()
    embedder: Choice = Choice()
    executor: Choice = Choice()
    llm: LLMSettings = field(factory=LLMSettings)
    policy: PolicySettings = PolicySettings()
    goals: GoalSettings = GoalSettings()
    judge: JudgeSettings = JudgeSettings()
    checks: CheckSettings = CheckSettings()
    gates: Gates = Gates()
    report: ReportSettings = ReportSettings()
    plugins: PluginSettings = PluginSettings()
