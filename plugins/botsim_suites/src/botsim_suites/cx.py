"""Dialogflow CX test cases: each turn's intent, page, replies and tracked parameters."""

import json
from collections.abc import Iterator, Mapping, Sequence
from functools import partial
from pathlib import PurePosixPath
from typing import Any

from attrs import field, frozen

from botsim_core import Assign, BotsimError, Call, Goal, Mock, PlayedTurn, normalise, quote
from botsim_suites.bot import Bot
from botsim_suites.rules.values import is_same, shown
from botsim_suites.scripts.play import DATE, Play, Script, plain_goal, unrunnable

_END, _START = "End Session", "Start Page"


class _CannotRun(Exception):
    """Says why."""


@frozen(kw_only=True)
class _Turn:
    # None for the event or intent with which a channel opens the conversation.
    said: str | None
    intent: str
    flow: str
    page: str
    replies: tuple[str, ...]
    parameters: Mapping[str, Any]
    injected: Mapping[str, Any] = field(factory=dict)
    calls_webhooks: bool = True


@frozen
class _Recording:
    turns: tuple[_Turn, ...]
    tracked: tuple[str, ...]
    where: str

    async def play(self, play: Play) -> None:
        if self.turns[0].said is None and not play.talk.traits.greets:
            play.stop("it begins with an event, which this client cannot send")
        # A live client mocks function tools, and never a webhook.
        traits = play.talk.traits
        injects = traits.takes_mocks and (traits.emulated or not traits.live_calls)
        if any(turn.injected for turn in self.turns) and not injects:
            play.stop("it injects parameters, which this client cannot send")
        for due in self.turns:
            turn = play.last if due.said is None else await play.say(due.said)
            if turn.reply.live_calls and not due.calls_webhooks:
                play.excuse = "the case was recorded with its webhooks off"
            known = [self._intent(due, turn, play), self._page(due, turn, play)]
            self._replies(due, turn, play)
            self._parameters(due, turn, play)
            # Where nothing tells the intent or the page, the very same words must do.
            if not all(known) and not due.replies:
                play.doubt("the client tells no intent or page, and a turn has no words to compare")
            play.confirm()

    def _intent(self, due: _Turn, turn: PlayedTurn, play: Play) -> bool:
        """Dialogflow names an intent for a miss and for a greeting too, which no trace does."""
        trace, index = turn.trace, play.bot.index
        known = index.intents.get(due.intent) if index else None
        is_negative = due.intent == "Default Negative Intent" or (known and not known.utterances)
        if not due.intent or due.said is None or (is_negative and trace.intent is None):
            return True
        if trace.intent is None and trace.missed is None:
            return False
        if trace.intent != due.intent:
            got = f"it took {quote(trace.intent)}" if trace.intent else "it took none"
            possible = not play.bot.is_known or known is not None
            play.fail(
                self.where, f"the bot takes the intent {quote(due.intent)}", got, possible=possible
            )
        play.heard_rightly()
        return True

    def _page(self, due: _Turn, turn: PlayedTurn, play: Play) -> bool:
        node, ended = turn.trace.node, turn.reply.ended
        if not due.page or (due.page == _END and ended):
            return True
        if node is None and not ended:
            return False
        page, names = f"{due.flow}/{due.page}", (node, *(turn.trace.passed or ()))
        # The last page of a conversation that has ended is one that it passed.
        for name in names if ended else names[:1]:
            if name and (name == page if due.flow else name.endswith(f"/{due.page}")):
                return True
        if due.page.startswith("End ") and not play.bot.find("node", page):
            return due.page != _END or self._not_ended(turn, play)
        got = "the conversation ended" if ended else f"it is at {quote(str(node))}"
        possible = bool(play.bot.find("node", page if due.flow else due.page))
        return play.fail(
            self.where, f"the bot is at {quote(page.lstrip('/'))}", got, possible=possible
        )

    def _not_ended(self, turn: PlayedTurn, play: Play) -> bool:
        if play.talk.traits.tells_end:
            play.fail(
                self.where, "the conversation ends", f"the bot is at {quote(str(turn.trace.node))}"
            )
        return False

    def _replies(self, due: _Turn, turn: PlayedTurn, play: Play) -> None:
        """Dialogflow picks one of a message's wordings at random, so each of them is right."""

        def packed(text: str) -> str:
            # "Tomorrow" was another day when the case was recorded.
            return "".join(DATE.sub("-", normalise(text)).split())

        def is_alike(one: str, other: str) -> bool:
            return packed(one) == packed(other)

        rest = packed("".join(due.replies))
        for message in turn.reply.messages:
            fitting = [w for w in map(packed, play.bot.rewordings(message)) if rest.startswith(w)]
            rest = rest[max(map(len, fitting)) :] if fitting else "\0"
        if rest:
            bot, recorded = play.bot, " ".join(due.replies)
            texts = filter(str.strip, due.replies)
            possible = all(bot.might_say(text, partial(is_alike, text)) for text in texts)
            told = f"the bot says {quote(recorded) if recorded else 'nothing'}"
            play.fail(self.where, told, possible=possible)

    def _parameters(self, due: _Turn, turn: PlayedTurn, play: Play) -> None:
        for name in self.tracked:
            wanted, held = due.parameters.get(name), (turn.trace.slots or {}).get(name)
            if is_same(held, wanted) or all(_is_date(value) for value in (held, wanted)):
                continue
            if turn.reply.trace is None or turn.reply.trace.slots is None:
                play.doubt(f"the client does not tell the parameter {quote(name)}")
            elif not turn.reply.ended:
                play.reads_slots([name])
                if play.talk.traits.stand_in and not isinstance(wanted, str | int | None):
                    play.excuse = "BotSIM's emulator may store a value in another form"
                play.fail(
                    self.where,
                    f"{quote(name)} is {shown(name, wanted)}",
                    f"it is {shown(name, held)}",
                )


def _is_date(value: Any) -> bool:
    return isinstance(value, Mapping) and "year" in value


def read_cases(data: Any, label: str, bot: Bot) -> Iterator[Script]:
    """Read an export's file of one case, or the API's list of them."""
    cases = data.get("testCases", [data]) if isinstance(data, dict) else data
    for case in cases if isinstance(cases, list) else [cases]:
        try:
            name = str(case.get("displayName") or PurePosixPath(label).stem)
            try:
                yield _script(case, name, label, bot)
            except _CannotRun as error:
                yield unrunnable(name, label, str(error))
        except (AttributeError, KeyError, TypeError):
            raise BotsimError(f"{label} does not have the shape of a CX test case.") from None


def _script(case: Mapping[str, Any], name: str, label: str, bot: Bot) -> Script:
    recorded, config = case.get("testCaseConversationTurns") or [], case.get("testConfig") or {}
    if "expectedTestCaseResult" in case:
        raise _CannotRun("it tests a playbook's actions")
    if not recorded:
        raise _CannotRun("it has no turns")
    start = bot.index.design.start if bot.index else ""
    flow, page = config.get("flow", ""), config.get("page", _START)
    if page != _START or (flow and not start.startswith(f"{flow}/")):
        raise _CannotRun(f"it begins at {flow}/{page}, and a client begins at the start")
    turns = tuple(_turn(turn, first=not number) for number, turn in enumerate(recorded))
    mocks = _injections(turns, bot)
    languages = (turn["userInput"].get("input", {}).get("languageCode") for turn in recorded)
    tracked = tuple(name.lower() for name in config.get("trackingParameters", ()))
    return Script(
        name=name,
        file=label,
        language=str(next(filter(None, languages), "")),
        steps=_Recording(turns, tracked, f"{label}:1"),
        content=json.dumps([recorded, config], sort_keys=True),
        mocks=mocks,
        plan=lambda ways: _recorded_replies(turns, bot),
    )


def _turn(data: Mapping[str, Any], *, first: bool) -> _Turn:
    given, output = data["userInput"], data.get("virtualAgentOutput") or {}
    sent, page = given.get("input") or {}, output.get("currentPage") or {}
    said = sent.get("text", {}).get("text") or sent.get("dtmf", {}).get("digits") or ""
    event = sent.get("event", {}).get("event") or sent.get("intent", {}).get("intent")
    if event and not (first and "welcome" in event.lower()):
        raise _CannotRun(f"it sends the event or intent {event}, and a client sends only text")

    def named(part: Mapping[str, Any]) -> str:
        """An export has display names under `name`. The API has them beside its paths."""
        name = str(part.get("displayName") or part.get("name") or "")
        if name.startswith("projects/"):
            raise _CannotRun("it names intents and pages by their paths: take it from an export")
        return name

    def lowered(parameters: Mapping[str, Any] | None) -> dict[str, Any]:
        return {key.strip().lower(): value for key, value in (parameters or {}).items()}

    responses = output.get("textResponses") or ()
    return _Turn(
        said=None if event else str(said),
        intent=named(output.get("triggeredIntent") or {}),
        flow=str(page.get("flow") or named(output.get("currentFlow") or {})),
        page=named(page),
        replies=tuple(str(text) for response in responses for text in response.get("text", ())),
        parameters=lowered(output.get("sessionParameters")),
        injected=lowered(given.get("injectedParameters")),
        calls_webhooks=bool(given.get("isWebhookEnabled")),
    )


def _calls(bot: Bot) -> list[Call]:
    return [a for _, a in bot.index.each_action() if isinstance(a, Call)] if bot.index else []


def _injections(turns: Sequence[_Turn], bot: Bot) -> dict[str, tuple[Mock, ...]]:
    """A parameter that a webhook would set can be given as that webhook's reply. No other can."""
    opening = bot.index.design.opening if bot.index else ()
    preset = {action.slot: action.value for action in opening if isinstance(action, Assign)}
    mocks: dict[str, tuple[Mock, ...]] = {}
    for turn in turns:
        given = {k: v for k, v in turn.injected.items() if k not in preset or preset[k] != v}
        if odd := given.keys() - bot.returned_slots:
            raise _CannotRun(f"it injects the parameter {min(odd)}, and a client sends only text")
        for name in {call.call for call in _calls(bot) if given.keys() & {*call.sets}}:
            mocks[name] = (*mocks.get(name, ()), Mock(slots=given))
    return mocks


def _recorded_replies(turns: Sequence[_Turn], bot: Bot) -> Goal:
    """Have each mocked webhook return what the recording first shows for its parameters."""
    seen = {name: value for turn in reversed(turns) for name, value in turn.parameters.items()}
    slots: dict[str, dict[str, Any]] = {}
    for call in _calls(bot):
        slots.setdefault(call.call, {}).update({s: seen[s] for s in call.sets if s in seen})
    return plain_goal({name: [Mock(slots=own)] for name, own in slots.items() if own})
