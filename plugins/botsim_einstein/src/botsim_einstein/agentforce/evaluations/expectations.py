"""Holding one turn of an agent to what a test expects of it. No model's rating is imitated."""

import operator
import re
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

from botsim_core import BotDesign, PlayedTurn, Subagent, listing, name_hint, quote
from botsim_einstein.agentforce.evaluations.definitions import AgentTest, Comparison
from botsim_einstein.agentforce.planner.library import is_standard, plain_name

# Salesforce's own topics, from which any agent may answer.
_GUARDRAILS = ("off_topic", "inappropriate_content", "prompt_injection", "reverse_engineering")
_UNSHOWN = "the client does not show"
_PARAMETER = re.compile(
    r"\$\.generatedData\.invokedActions(?:\[\*\])*"
    r"""\[\?\(@\.function\.name\s*==\s*['"]([^'"]+)['"]\)\]\.function\.(input|output)((?:\.\w+)+)"""
)
_WORDS = ("$.generatedData.outcome", "$.generatedData.generatedResponse")
_OF_TEXTS: dict[str, Callable[[str, str], bool]] = {
    "equals": operator.eq,
    "contains": operator.contains,
    "startswith": str.startswith,
    "endswith": str.endswith,
}
_OF_NUMBERS: dict[str, Callable[[float, float], bool]] = {
    "equals": operator.eq,
    "greater_than": operator.gt,
    "greater_than_or_equal": operator.ge,
    "less_than": operator.lt,
    "less_than_or_equal": operator.le,
}


class Unmet(NamedTuple):
    """An expectation that did not hold or, unless it is `proved`, could not be judged."""

    told: str
    proved: bool = False


class Expectations:
    """Knows one agent of a design, whose ids begin with `prefix`."""

    def __init__(self, design: BotDesign, prefix: str) -> None:
        self._prefix = prefix
        self._topics: dict[str, Subagent] = {
            node.id: node.subagent
            for node in design.nodes
            if node.subagent and node.id.startswith(prefix) and not node.implicit
        }

    def topic(self, name: str) -> str | None:
        wanted = plain_name(name)
        for namespaced in (True, False):
            for topic in self._topics:
                own = plain_name(topic.removeprefix(self._prefix))
                if wanted == (own if namespaced else own.rpartition("__")[2]):
                    return topic
        return None

    def stale(self, test: AgentTest) -> str:
        """Return what a test expects that the agent does not have, and so can never do."""
        is_guardrail = plain_name(test.topic) in _GUARDRAILS
        topic = self.topic(test.topic)
        if test.topic and topic is None and not is_guardrail:
            hint = name_hint(test.topic, (name.removeprefix(self._prefix) for name in self._topics))
            return (
                f"it expects the topic {quote(test.topic)}, which the agent does not have. {hint}"
            )
        candidates = [self._topics[topic]] if topic else self._topics.values()
        # A choice that only sets variables has no name in the design.
        if any(each.open or each.sets for each in candidates):
            return ""
        for name in test.actions:
            if not (self._tools(name) or self._targets(name) or is_standard(name)):
                tools = (use.tool for each in self._topics.values() for use in each.tools)
                hint = name_hint(name, {tool.rpartition("/")[2] for tool in tools})
                return f"it expects the action {quote(name)}, which the agent does not have. {hint}"
        return ""

    def unmet(self, test: AgentTest, turn: PlayedTurn) -> Iterator[Unmet]:
        if test.topic:
            yield from self._check_topic(test.topic, turn)
        for name in test.actions:
            yield from self._check_action(name, turn)
        for comparison in test.comparisons:
            yield from self._check_comparison(comparison, turn)

    def _tools(self, name: str) -> set[str]:
        """A test may name an action as it is defined or offered, and after its topic's name."""
        return {
            use.tool
            for owner, topic in self._topics.items()
            for use in topic.tools
            if plain_name(name)
            in (_last(use.tool), _last(use.id), f"{_last(owner)}_{_last(use.tool)}")
        }

    def _targets(self, name: str) -> set[str | None]:
        ways = (way for topic in self._topics.values() for way in topic.handovers)
        return {way.target for way in ways if _last(way.id) == plain_name(name)}

    def _check_topic(self, name: str, turn: PlayedTurn) -> Iterator[Unmet]:
        trace = turn.trace
        if trace.node is None:
            yield Unmet(f"{_UNSHOWN} which topic answered")
        elif (topic := self.topic(name)) is None:
            yield Unmet(f"{_UNSHOWN} Salesforce's own topic {quote(name)}")
        elif topic not in (trace.node, *(trace.passed or ())):
            yield Unmet(
                f"it expects the topic {quote(name)}, but {quote(str(trace.node))} answered",
                proved=True,
            )

    def _check_action(self, name: str, turn: PlayedTurn) -> Iterator[Unmet]:
        """Further actions do no harm, as in Salesforce's own runs of a test."""
        trace, tools = turn.trace, self._tools(name)
        chosen = [*(trace.calls or ()), *(call.call for call in trace.proposed)]
        entered: Sequence[str | None] = [*(trace.passed or ()), *([None] * trace.escalated)]
        if any(call in tools or _last(call) == plain_name(name) for call in chosen):
            return
        if self._targets(name).intersection(entered):
            return
        if trace.calls is None or trace.partial or not (tools or self._targets(name)):
            yield Unmet(f"{_UNSHOWN} whether the action {quote(name)} ran")
        else:
            called = f"it called {listing(chosen)}" if chosen else "it called none"
            yield Unmet(f"it expects the action {quote(name)}, but {called}", proved=True)

    def _check_comparison(self, test: Comparison, turn: PlayedTurn) -> Iterator[Unmet]:
        values = self._values(test.actual, turn)
        known = _OF_NUMBERS if test.is_numeric else _OF_TEXTS
        if values is None or test.expects_reference or test.operator not in known:
            yield Unmet(f"BotSIM cannot judge the custom evaluation {quote(test.label)} here")
        elif not any(_holds(test, value) for value in values):
            found = quote(_as_text(values[0])) if values else "nothing"
            due = f"{test.operator.replace('_', ' ')} {quote(test.expected)}"
            yield Unmet(f"its evaluation {quote(test.label)} ({due}) found {found}", proved=True)

    def _values(self, path: str, turn: PlayedTurn) -> list[Any] | None:
        """Return what a JSONPath finds, or None if that cannot be known."""
        trace = turn.trace
        if path in _WORDS:
            return ["\n".join(turn.reply.messages)]
        if path == "$.generatedData.topic":
            return None if trace.node is None else [trace.node.removeprefix(self._prefix)]
        if not (found := _PARAMETER.fullmatch(path)):
            return None
        tools, is_input = self._tools(found[1]), found[2] == "input"
        calls = [call for call in (*trace.call_details, *trace.proposed) if call.call in tools]
        values = [call.arguments if is_input else call.result for call in calls]
        if None in values or (not calls and (trace.calls is None or trace.partial or not tools)):
            return None
        for key in found[3].split(".")[1:]:
            values = [value[key] for value in values if isinstance(value, dict) and key in value]
        return values


def _last(name: str) -> str:
    return plain_name(name.rpartition("/")[2])


def _as_text(value: Any) -> str:
    return str(value).lower() if isinstance(value, bool) else str(value)


def _holds(test: Comparison, value: Any) -> bool:
    if not test.is_numeric:
        return _OF_TEXTS[test.operator](_as_text(value), test.expected)
    try:
        return _OF_NUMBERS[test.operator](float(value), float(test.expected))
    except (TypeError, ValueError, OverflowError):
        return False
