"""A project's flows, slots and responses, completed by those that Rasa Pro brings itself."""

import re
from collections.abc import Collection, Mapping, Sequence
from contextlib import suppress
from pathlib import Path
from typing import Any

from attrs import evolve, frozen

from botsim_core import BotsimError, Place, read_text
from botsim_rasa import layout
from botsim_rasa.names import COLLECT, COMPLETED, CONTINUE, VALIDATE
from botsim_rasa.options import ParserOptions
from botsim_rasa.project.domain import Domain, Slot, Variant
from botsim_rasa.project.domain_reader import read_domain
from botsim_rasa.project.e2e import Exchange, read_tests
from botsim_rasa.project.files import Files
from botsim_rasa.project.flows import Flow, Step, read_flows
from botsim_rasa.project.pipeline import listed
from botsim_rasa.project.section import Section

DEFAULTS = "(Rasa's defaults)"
# The release from which each of these patterns is taken to put a question.
_ASKS_SINCE = {CONTINUE: (3, 14), COMPLETED: (3, 16)}
_EARLY, _LATEST = (3, 13), max(_ASKS_SINCE.values())
# The day on which 3.14 came out, as an `assistant_id` writes it.
_FIRST_ASKING_DAY = "20251009"
_PIN = re.compile(r"""(?im)^\s*["']?rasa[-_](?:pro|plus)\b[^\d\n<>]*(\d+)\.(\d+)""")
_REQUIREMENTS = ("requirements.txt", "pyproject.toml")
_LATE_NAMES = re.compile("continue_conversation|csat|closing_words|customer_satisfaction")


@frozen(kw_only=True, eq=False)
class Assistant:
    """`flows` has every flow by its id, and `own` those in the files, a repeated id's too.

    Attributes:
        other_releases: By pattern, what its default is in the releases that are not assumed.
        agents: The names of its sub-agents.
        has_model: A language model gives the commands, and not only intents and buttons.
        rephrases: Whether a rephraser is set up. None if there is no `endpoints.yml` to tell.
        words_elsewhere: A server of the project's own words every response.
    """

    flows: Mapping[str, Flow]
    own: tuple[Flow, ...]
    other_releases: Mapping[str, Flow]
    slots: Mapping[str, Slot]
    responses: Mapping[str, tuple[Variant, ...]]
    default_responses: Collection[str]
    actions: Collection[str]
    agents: Collection[str]
    tests: tuple[tuple[Exchange, ...], ...]
    has_model: bool
    rephrases: bool | None
    rephrases_all: bool
    words_elsewhere: bool

    def is_custom(self, action: str) -> bool:
        return action in self.actions and not action.startswith("utter_")

    def is_external(self, step: Step) -> bool:
        """Tell whether a `call` step calls a tool or a sub-agent, and not a flow."""
        is_agent = step.subject in self.agents or bool(step.exits)
        return bool(step.server) or (is_agent and step.subject not in self.flows)

    def is_reworded(self, variant: Variant) -> bool:
        wanted = self.rephrases_all if variant.rephrase is None else variant.rephrase
        return self.words_elsewhere or (wanted and self.rephrases is not False)

    def overrides(self, pattern: str) -> bool:
        return any(flow.id == pattern for flow in self.own)


def read_assistant(files: Files, domain: Domain, options: ParserOptions) -> Assistant | None:
    """Return None if the project has no flows."""
    own = tuple(read_flows(files.data))
    if not own:
        return None
    path = Path(__file__).with_name("patterns.yml")
    file = evolve(Section.read(path, path.parent), place=Place(file=DEFAULTS))
    built_in = read_domain([file])
    defaults = {flow.id: evolve(flow, is_default=True) for flow in read_flows([file])}
    tests = tuple(read_tests(files.root))
    release, others = _release(files, domain, own, tests, options), {}
    for pattern, since in _ASKS_SINCE.items():
        other = defaults.pop(f"{pattern} (earlier)")
        if release < since:
            defaults[pattern], other = evolve(other, id=pattern), defaults[pattern]
        others[pattern] = evolve(other, id=f"{pattern} (other release)")
    # Many projects hold an unchanged copy of these two.
    copies = [f for f in own if f.id in (COLLECT, VALIDATE) and _shape(f) == _shape(defaults[f.id])]
    own = tuple(flow for flow in own if flow not in copies)
    flows = defaults | {flow.id: flow for flow in own if flow.id != VALIDATE}
    language = evolve(built_in.slots["language"], initial=files.config.text("language") or "en")
    components = [name for name, _ in listed(files.config, "pipeline")]
    nlg = files.endpoints.get("nlg") if isinstance(files.endpoints.get("nlg"), dict) else {}
    return Assistant(
        flows=flows,
        own=own,
        other_releases={name: flow for name, flow in others.items() if flows[name].is_default},
        slots=built_in.slots | {"language": language} | domain.slots,
        responses=built_in.responses | domain.responses,
        default_responses=built_in.responses.keys(),
        actions=domain.actions.keys(),
        agents=_agents(files.root),
        tests=tests,
        has_model=not components or any("Generator" in n or "." in n for n in components),
        rephrases=bool(nlg) if files.endpoints.path.is_file() else None,
        rephrases_all=bool(nlg.get("rephrase_all")),
        words_elsewhere=bool(nlg.get("url")),
    )


def _shape(flow: Flow) -> list[Any]:
    numbers = {name: number for number, name in enumerate(flow.steps)}
    return [
        (
            step.kind,
            step.subject.replace(" ", ""),
            [((b.condition or "").replace(" ", ""), numbers.get(b.target)) for b in step.branches],
        )
        for step in flow.steps.values()
    ]


def _agents(root: Path) -> set[str]:
    folder = layout.child(root, "sub_agents")
    return {path.name for path in folder.glob("*") if path.is_dir()} if folder else set()


def _release(
    files: Files,
    domain: Domain,
    flows: Sequence[Flow],
    tests: Sequence[Sequence[Exchange]],
    options: ParserOptions,
) -> tuple[int, int]:
    """Go by the setting, a pinned requirement, the names in use, or the day of first training."""
    if options.rasa_version:
        if not (given := re.match(r"(\d+)\.(\d+)", options.rasa_version)):
            raise BotsimError(
                f"parser.rasa_version: {options.rasa_version!r} is no release such as 3.14."
            )
        return int(given[1]), int(given[2])
    for path in filter(None, (layout.child(files.root, n) for n in _REQUIREMENTS)):
        with suppress(BotsimError):
            if pin := _PIN.search(read_text(path)):
                return int(pin[1]), int(pin[2])
    names = {*domain.responses, *(flow.id for flow in flows)}
    names.update(name for test in tests for turn in test for name in turn.responses)
    if any(map(_LATE_NAMES.search, names)):
        return _LATEST
    if "utter_ask_continue_interrupted_flow_confirmation" in names:
        return _ASKS_SINCE[CONTINUE]
    trained = re.match(r"20\d{6}", files.config.text("assistant_id"))
    is_early = names & {"utter_flow_continue_interrupted", "utter_can_do_something_else"}
    return _EARLY if is_early or (trained and trained[0] < _FIRST_ASKING_DAY) else _LATEST
