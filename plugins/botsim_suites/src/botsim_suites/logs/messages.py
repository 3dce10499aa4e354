"""OpenAI-style lists of messages, with their tool calls."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from attrs import define, field

from botsim_core import BotTurn, RecordedTurn, Recording, Trace, TracedCall
from botsim_suites.data import decoded
from botsim_suites.logs.rows import Unreadable, text_of


@define
class _Call:
    id: str
    name: str
    arguments: Mapping[str, Any]
    result: Any = None
    answered: bool = False


@define
class _Turn:
    text: str | None = None
    intent: str | None = None
    messages: list[str] = field(factory=list)
    calls: list[_Call] = field(factory=list)
    cards: int = 0

    def recorded(self, *, tells_calls: bool, ended: bool) -> RecordedTurn:
        trace = None
        if self.calls or (self.messages and (tells_calls or self.intent)):
            details = tuple(
                TracedCall(call=c.name, arguments=c.arguments, result=c.result) for c in self.calls
            )
            names = tuple(call.name for call in self.calls) if tells_calls else None
            trace = Trace(intent=self.intent, calls=names, call_details=details)
        reply = BotTurn(messages=tuple(self.messages), trace=trace, cards=self.cards + ended)
        return RecordedTurn(text=self.text, reply=reply)


def of_messages(
    name: str,
    where: str,
    messages: Sequence[Mapping[str, Any]],
    system: Any = None,
    *,
    tells_calls: bool = True,
    handed_over: bool = False,
) -> Recording:
    turns, instructions, calls = [_Turn()], [_words(system)], list[_Call]()
    for message in messages:
        role, content = str(message["role"]).lower(), message.get("content")
        parts = [p for p in content if isinstance(p, dict)] if isinstance(content, list) else []
        if role in ("system", "developer"):
            instructions.append(_words(content))
        elif role in ("tool", "function"):
            _answer(calls, message.get("tool_call_id"), content)
        elif role in ("user", "human"):
            results = [part for part in parts if part.get("type") == "tool_result"]
            for part in results:
                _answer(calls, part.get("tool_use_id"), part.get("content"))
            if (text := _words(content)) or not results:
                intent = message.get("intent")
                turns.append(_Turn(text, text_of(intent) if intent else None))
        elif role in ("assistant", "bot", "ai", "model"):
            text = _words(content) or _words(message.get("refusal"))
            made = list(_calls_of(message, parts))
            turns[-1].messages += [text] if text else []
            turns[-1].cards += bool(parts) and not (text or made)
            turns[-1].calls += made
            calls += made
        else:
            raise Unreadable("a message has a role other than system, user, assistant and tool")
    if not (turns[0].messages or turns[0].calls):
        del turns[0]
    recorded = (
        turn.recorded(tells_calls=tells_calls, ended=handed_over and turn is turns[-1])
        for turn in turns
    )
    told = "\n".join(filter(None, instructions))
    return Recording(id=name, where=where, turns=tuple(recorded), instructions=told)


def _words(content: Any) -> str:
    if type(content) is str:
        return content.strip()
    if isinstance(content, dict):
        return _words(content.get("text") or content.get("refusal"))
    if isinstance(content, list):
        return "\n".join(filter(None, map(_words, content)))
    return text_of(content)


def _calls_of(message: Mapping[str, Any], parts: Sequence[Mapping[str, Any]]) -> Iterator[_Call]:
    entries = [*(message.get("tool_calls") or ()), *filter(None, [message.get("function_call")])]
    for entry in (*entries, *(part for part in parts if part.get("type") == "tool_use")):
        called = entry.get("function") or entry
        given = decoded(called.get("arguments") or called.get("input") or called.get("args") or {})
        arguments = given if isinstance(given, dict) else {"arguments": given}
        yield _Call(text_of(entry.get("id")), text_of(called["name"]), arguments)


def _answer(calls: Sequence[_Call], name: Any, content: Any) -> None:
    """Some agents use an id more than once, and the old `function` role has none."""
    waiting = [call for call in calls if not call.answered]
    named = [call for call in waiting if call.id == text_of(name)]
    for call in named[-1:] or waiting[-1:]:
        in_parts = isinstance(content, list) and _words(content)
        call.result, call.answered = decoded(in_parts or content), True
