"""Reads a GenAiPlanner or GenAiPlannerBundle, with its topics, actions and filters."""

import re
from collections import defaultdict
from collections.abc import Iterable, Iterator
from difflib import get_close_matches
from pathlib import Path

from attrs import evolve

from botsim_core import (
    DesignWarning,
    Expr,
    Finding,
    Kind,
    Place,
    Term,
    all_of,
    listing,
    name_hint,
    quote,
)
from botsim_einstein.agentforce.agent import (
    Agent,
    Choice,
    Function,
    Go,
    Leave,
    Prompt,
    Run,
    Set,
    Topic,
    Variable,
)
from botsim_einstein.agentforce.layout import Kind as FileKind
from botsim_einstein.agentforce.planner.library import (
    Library,
    Named,
    folder_among,
    is_standard,
    look_up,
    mapped_parameter,
    names_of,
    without_record_id,
)
from botsim_einstein.agentforce.planner.rules import read_rule, read_variables
from botsim_einstein.export import Part
from botsim_einstein.layout import name_of
from botsim_einstein.metadata import Tag, read_metadata

__all__ = ["Library", "read_planner"]

# No API name has a space, so no topic can have this one.
PLANNER = "the planner"
# A topic and one of its actions. No topic stands for an action of the whole agent.
_Target = tuple[str, str]


def read_planner(
    path: Path, name: str, bot: Part | None, version: Part | None, library: Library
) -> Agent:
    root = "GenAiPlannerBundle" if "bundle" in path.name.lower().partition(".")[2] else None
    planner = _Planner(path, read_metadata(path, root or "GenAiPlanner"), library)
    return planner.agent(name, bot, version)


class _Planner:
    def __init__(self, path: Path, tag: Tag, library: Library) -> None:
        self._path = path
        self._tag = tag
        self._library = library
        self._findings: list[Finding] = []
        self._warnings: list[DesignWarning] = []
        self._absent: dict[FileKind, dict[str, Place]] = {"topic": {}, "function": {}}
        self._variables: dict[str, Variable] = {}
        self._guards: dict[_Target, list[tuple[Term, str]]] = defaultdict(list)
        self._filters: dict[_Target, Place] = {}
        self._bound: dict[_Target, dict[str, Term]] = defaultdict(dict)
        self._sets: dict[_Target, list[Set]] = defaultdict(list)
        self._escalating: set[str] = set()
        self._locale = ""
        self._shared = self._functions(path, tag, "plannerActions", path.parent / "plannerActions")
        self._topics = {topic.name: topic for topic in self._read_topics()}

    def agent(self, name: str, bot: Part | None, version: Part | None) -> Agent:
        self._variables = {v.name.lower(): v for v in read_variables(bot, version, self._library)}
        if version is None:
            self._assume_variables()
        self._read_filters()
        self._read_mappings()
        self._report_absent()
        described = version.tag if version else Tag("BotVersion")
        locale = described.word("copilotPrimaryLanguage") or self._locale or "en"
        errors = (
            dialog.word("botSteps/botMessages/message")
            for dialog in described.each("botDialogs")
            if dialog.word("developerName") == "Error_Handling"
        )
        topics = [self._router(), *map(self._with_choices, self._topics.values())]
        return Agent(
            name=name,
            noun="topic",
            start=PLANNER,
            topics={topic.name: topic for topic in topics},
            variables={variable.name: variable for variable in self._variables.values()},
            language=re.split("[_-]", locale)[0].lower(),
            for_employees=bot is not None and bot.tag.word("type") == "InternalCopilot",
            error_message=next(errors, ""),
            warnings=tuple(self._warnings),
            findings=tuple(self._findings),
        )

    def _place(self, tag: Tag, element: str) -> Place:
        return self._library.place(self._path, tag, element)

    def _read_topics(self) -> Iterator[Topic]:
        local = [self._topic(self._path, tag) for tag in self._tag.each("localTopics")]
        yield from local
        for link in (*self._tag.each("genAiPlugins"), *self._tag.each("localTopicLinks")):
            name = link.word("genAiPluginName")
            if link.has("genAiCustomizedPlugin"):
                yield self._topic(self._path, link.one("genAiCustomizedPlugin"), name)
            elif not name or look_up(name, local):
                continue
            elif path := self._library.find("topic", name):
                yield self._topic(path, read_metadata(path, "GenAiPlugin"), name_of(path))
            else:
                place = self._place(link, f"topic {name}")
                self._absent["topic"].setdefault(name, place)
                yield Topic(name=name, described=False, place=place)

    def _topic(self, path: Path, tag: Tag, name: str = "") -> Topic:
        names = list(dict.fromkeys(filter(None, (name, *names_of(tag))))) or [f"line {tag.line}"]
        place = self._library.place(path, tag, f"topic {names[0]}")
        schemas = folder_among(self._path.parent / "localActions", reversed(names))
        self._locale = self._locale or tag.word("language")
        if tag.flag("canEscalate"):
            self._escalating.add(names[0])
        texts = (*tag.words("scope"), *tag.words("genAiPluginInstructions/description"))
        return Topic(
            name=names[0],
            label=tag.word("masterLabel"),
            description=tag.word("description"),
            functions=self._functions(path, tag, "localActions", schemas),
            before=tuple(Prompt(text=text, place=place) for text in texts),
            utterances=tuple(tag.words("aiPluginUtterances/utterance")),
            aliases=tuple(names[1:]),
            place=place,
        )

    def _functions(
        self, path: Path, tag: Tag, key: str, folder: Path | None
    ) -> dict[str, Function]:
        """Return the actions that a topic or the planner defines under `key`, or links to."""
        found = {}
        for local in tag.each(key):
            if names := names_of(local):
                schemas = folder_among(folder, reversed(names))
                found[names[0]] = self._library.defined(path, local, names[0], schemas)
        for link in (*tag.each("genAiFunctions"), *tag.each("localActionLinks")):
            name = link.word("functionName") or link.word("genAiFunctionName")
            if name and not look_up(name, found.values()):
                place = self._library.place(path, link, f"action {name}")
                if (function := self._library.function(name)) is None:
                    self._absent["function"].setdefault(name, place)
                    function = Function(name=name, place=place)
                found[function.name] = function
        return found

    def _assume_variables(self) -> None:
        """The bot declares the variables, so without its files any may come from outside."""
        used = (".//leftOperand", "attributeMappings/mappingTargetName")
        names = [name for path in used for name in self._tag.words(path)]
        self._variables = {n.lower(): Variable(name=n, type="", linked=True) for n in names}
        if names:
            told = "The project lacks the bot of this planner, which declares its variables."
            self._warnings.append(DesignWarning(message=told, place=self._place(self._tag, "")))

    def _read_filters(self) -> None:
        defined = (
            *self._tag.each("ruleExpressions"),
            *self._tag.each("genAiPlannerRuleExpressions"),
        )
        rules = {rule.word("expressionName").lower(): rule for rule in defined}
        for tag in self._tag.each("ruleExpressionAssignments"):
            name, target = tag.word("ruleExpressionName"), tag.word("targetName")
            place = self._place(tag, f"filter {name}")
            guard: tuple[Term, str] = Expr("opaque", name), name
            if name.lower() in rules:
                guard = read_rule(rules[name.lower()], self._variables)
            else:
                known = [rule.word("expressionName") for rule in defined]
                self._dangling(place, f"There is no filter {quote(name)}.", name, known)
            parts = target.split(".")
            if len(parts) == 1 and tag.word("targetType") != "Function":
                if topic := self._find(target, self._topics.values(), "The agent", "topic", place):
                    self._guards[topic.name, ""].append(guard)
                    self._filters[topic.name, ""] = place
            elif found := self._action(parts, place):
                self._guards[found[0], found[1].name].append(guard)
                self._filters[found[0], found[1].name] = place

    def _read_mappings(self) -> None:
        for tag in self._tag.each("attributeMappings"):
            *owners, parameter = tag.word("attributeName").split(".")
            place = self._place(tag, f"mapping {tag.word('attributeName')}")
            kind, name = tag.word("attributeType"), tag.word("mappingTargetName")
            value: Term = Expr("opaque", name or tag.word("constantValue"))
            variable = self._variables.get(name.lower())
            to_variable = tag.word("mappingType") == "Variable"
            if to_variable or (variable and tag.word("mappingType") == "ContextVariable"):
                value = Expr("slot", name := variable.name if variable else name)
            if not owners or not (found := self._action(owners, place)):
                continue
            target, function = (found[0], found[1].name), found[1]
            given, taken = mapped_parameter(function, parameter, kind)
            if given is not None and taken is None:
                self._bound[target][given] = value
            elif taken is not None and to_variable:
                output, guessed = Expr("output", taken), given is not None
                self._sets[target].append(
                    Set(variable=name, value=output, guessed=guessed, place=place)
                )
            elif taken is None:
                told = (
                    f"The action {quote(function.name)} has no input or output {quote(parameter)}."
                )
                known = [*(function.inputs or ()), *(function.outputs or ())]
                self._dangling(place, told, parameter, known)

    def _action(self, names: list[str], place: Place) -> tuple[str, Function] | None:
        """Look up `Topic.Action`, or an action of the whole agent."""
        if len(names) == 1:
            function = self._find(names[0], self._shared.values(), "The agent", "action", place)
            return ("", function) if function else None
        if not (topic := self._find(names[0], self._topics.values(), "The agent", "topic", place)):
            return None
        if not topic.described and not look_up(names[1], topic.functions.values()):
            functions = {**topic.functions, names[1]: Function(name=names[1], place=place)}
            topic = self._topics[topic.name] = evolve(topic, functions=functions)
        owner = f"The topic {quote(topic.name)}"
        function = self._find(names[1], topic.functions.values(), owner, "action", place)
        return (topic.name, function) if function else None

    def _find(
        self, name: str, parts: Iterable[Named], owner: str, noun: str, place: Place
    ) -> Named | None:
        parts = list(parts)
        if (found := look_up(name, parts)) is None:
            self._dangling(
                place, f"{owner} has no {noun} {quote(name)}.", name, [p.name for p in parts]
            )
        return found

    def _dangling(self, place: Place, told: str, name: str, known: Iterable[str]) -> None:
        if all(finding.message != told for finding in self._findings):
            fix = f"Correct the name, or remove this reference. {name_hint(name, known)}"
            element = Kind.NODE.of(PLANNER)
            self._findings.append(
                Finding.at(place, "dangling_reference", told, fix, element, name, error=True)
            )

    def _report_absent(self) -> None:
        """The org may hold what a project lacks, so only a slip in a name is surely a fault."""
        used = {f.lower() for t in self._topics.values() for f in (t.name, *t.functions)}
        for kind, absent in self._absent.items():
            noun, files = "topic" if kind == "topic" else "action", self._library.names(kind)
            custom = {name: place for name, place in absent.items() if not is_standard(name)}
            if custom and not files:
                told = f"The project has no files of {noun}s, so it lacks {listing(custom)}."
                place = next(iter(custom.values()))
                self._warnings.append(DesignWarning(message=told, place=place))
                continue
            unused = [name for name in files if name.lower() not in used]
            for name, place in custom.items():
                meant = get_close_matches(without_record_id(name), unused, n=1, cutoff=0.85)
                fix = (
                    f"Did you mean {meant[0]!r}?"
                    if meant
                    else (
                        "Retrieve it if the org has it. Otherwise add it, or remove it from here."
                    )
                )
                told, element = f"The project has no {noun} {quote(name)}.", Kind.NODE.of(PLANNER)
                self._findings.append(
                    Finding.at(
                        place, "dangling_reference", told, fix, element, name, error=bool(meant)
                    )
                )

    def _guard(self, target: _Target) -> tuple[Term, str]:
        guards = self._guards[target]
        return all_of(term for term, _ in guards), " and ".join(text for _, text in guards)

    def _choices(self, topic: str, functions: Iterable[Function]) -> Iterator[Choice]:
        for function in functions:
            name, target, place = function.name, (topic, function.name), function.place
            run = Run(
                function=name,
                arguments=self._bound[target],
                then=tuple(self._sets[target]),
                place=place,
            )
            (guard, text), place = self._guard(target), self._filters.get(target, place)
            yield Choice(name=name, guard=guard, guard_text=text, steps=(run,), place=place)

    def _with_choices(self, topic: Topic) -> Topic:
        """An action of the whole agent is at hand in each of its topics."""
        shared = {name: f for name, f in self._shared.items() if name not in topic.functions}
        choices = [
            *self._choices(topic.name, topic.functions.values()),
            *self._choices("", shared.values()),
        ]
        if topic.name in self._escalating:
            leave = Leave(place=topic.place)
            choices.append(Choice(name="escalate", steps=(leave,), place=topic.place))
        return evolve(topic, functions={**topic.functions, **shared}, choices=tuple(choices))

    def _router(self) -> Topic:
        choices = []
        for topic in self._topics.values():
            (guard, text), go = self._guard((topic.name, "")), Go(topic=topic.name)
            place = self._filters.get((topic.name, ""), topic.place)
            choices.append(
                Choice(name=topic.name, guard=guard, guard_text=text, steps=(go,), place=place)
            )
        place = self._place(self._tag, "planner")
        return Topic(name=PLANNER, choices=tuple(choices), implicit=True, place=place)
