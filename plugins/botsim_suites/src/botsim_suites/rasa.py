"""Rasa's test stories, played against a running bot.

`rasa test` runs no action, and takes a story's slots and forms as given. Here the actions do run,
so a story whose givens do not come true proves nothing about the steps after them.
"""

import json
import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import pairwise
from typing import Any

from attrs import define, field, frozen

from botsim_core import BotsimError, PlayedTurn, Template, YamlMap, listing, normalise, quote
from botsim_suites.bot import Bot
from botsim_suites.data import json_data
from botsim_suites.rules.values import ANY, is_same
from botsim_suites.scripts.play import Play, Script, unrunnable

_MARKED = re.compile(r"\[([^\[\]]+)\](?:\([^()]+\)|\{[^{}]+\}|\[\{.*?\}\])")
# These leave no trace in what a client sees.
_UNSEEN = """action_listen action_deactivate_loop action_deactivate_form action_session_start
    action_extract_slots action_unlikely_intent""".split()
_DEACTIVATING = frozenset(("action_deactivate_loop", "action_deactivate_form"))


@define
class _Turn:
    """A user's message, and the story's events until the next."""

    line: int
    text: str
    intent: str
    actions: list[str] = field(factory=list)
    slots: dict[str, Any] = field(factory=dict)
    # The forms that become active, with "" where one ends.
    forms: list[str] = field(factory=list)


@frozen
class _Story:
    turns: Sequence[_Turn]
    file: str

    async def play(self, play: Play) -> None:
        for due in self.turns:
            first = len(play.talk.turns)
            turn = await (play.say(due.text) if due.text else play.request(due.intent))
            self._intent(due, turn, play)
            # A story leaves out the answers with which a form is filled in.
            ends_form = due.forms[-1:] == [""] and not _DEACTIVATING.intersection(due.actions)
            if ends_form and _in_form(turn, play.bot) and (reason := await play.talk.simulate()):
                play.stop(f"the simulated user could not fill in the form: {reason}")
            turns = play.talk.turns[first:]
            self._givens(due, turns[-1], play)
            self._actions(due, turns, play)
            play.confirm()

    def _intent(self, due: _Turn, turn: PlayedTurn, play: Play) -> None:
        parse = turn.reply.parse
        told = [each for each in (turn.trace.intent, parse and parse.intent) if each]
        # A retrieval intent may go with or without its response's key.
        names = {name for each in told for name in (each, each.partition("/")[0])}
        names.update(["nlu_fallback"] if turn.trace.missed else [])
        if not due.intent or due.intent in names:
            play.heard_rightly()
        elif told or turn.trace.missed:
            got = f"it took {quote(told[0])}" if told else "it took none"
            play.fail(
                f"{self.file}:{due.line}", f"the bot takes the intent {quote(due.intent)}", got
            )
        elif turn.trace.missed is None:
            play.doubt(f"the client does not tell the intent (line {due.line})")

    def _givens(self, due: _Turn, turn: PlayedTurn, play: Play) -> None:
        slots = turn.trace.slots or {}
        for name, value in due.slots.items():
            if not is_same(slots.get(name), value):
                play.excuse = (
                    f"the story takes the slot {quote(name)} as set, and the bot's actions differ"
                )

    def _actions(self, due: _Turn, turns: Sequence[PlayedTurn], play: Play) -> None:
        where, responses = f"{self.file}:{due.line}", _responses(play.bot)
        texts = [text for turn in turns for text in turn.reply.messages]
        calls = {call.call for turn in turns for call in turn.reply.live_calls}
        calls.update(name for turn in turns for name in turn.trace.calls or ())
        nodes = {name for turn in turns for name in (turn.trace.node, *(turn.trace.passed or ()))}
        told, left = all(turn.reply.trace for turn in turns), list(texts)
        for action in (action for action in due.actions if action not in _UNSEEN):
            wordings = [t for name, own in responses.items() if _is(name, action) for t in own]
            if wordings:
                at = next((n for n, text in enumerate(left) if _fits(text, wordings)), None)
                if at is None and not any(
                    _fits(" ".join(pair), wordings) for pair in pairwise(texts)
                ):
                    play.fail(where, f"the bot sends {quote(action)}, {quote(wordings[0].source)}")
                left = left if at is None else left[at + 1 :]
            elif play.bot.find("node", action) and not action.startswith("action_"):
                if due.forms[-1:] == [action] and action not in nodes and told:
                    play.fail(where, f"the form {quote(action)} is active")
            elif action in calls:
                continue
            elif told and action.startswith("action_") and action in play.bot.calls:
                play.fail(
                    where, f"the bot runs {quote(action)}", f"it ran {listing(calls) or 'none'}"
                )
            else:
                play.doubt(f"nothing shows whether the bot ran {quote(action)} (line {due.line})")
        # Only where every action is a response is it known that nothing else may speak.
        plain = all(any(_is(name, action) for name in responses) for action in due.actions)
        if due.actions and plain and not due.forms and not _in_form(turns[-1], play.bot):
            wanted = [
                t for n, own in responses.items() for a in due.actions if _is(n, a) for t in own
            ]
            others = [t for own in responses.values() for t in own if not t.is_blank]
            if odd := next((t for t in texts if not _fits(t, wanted) and _fits(t, others)), None):
                play.fail(
                    where,
                    f"the bot only sends {listing(due.actions)}",
                    f"it also said {quote(odd)}",
                )


def _in_form(turn: PlayedTurn, bot: Bot) -> bool:
    node = bot.index.nodes.get(turn.trace.node or "") if bot.index else None
    return turn.question is not None or bool(node and node.questions)


def _is(response: str, action: str) -> bool:
    return action in (response, response.partition("/")[0])


def _fits(text: str, wordings: Sequence[Template]) -> bool:
    """Rasa's REST channel sends each paragraph of a response as a message."""
    plain = normalise(text)
    parts = (Template.parse(part) for each in wordings for part in each.source.split("\n\n"))
    return any(each.capture(plain) is not None for each in (*wordings, *parts))


def _responses(bot: Bot) -> dict[str, list[Template]]:
    """A Rasa design places each message at `response NAME`."""
    found: dict[str, list[Template]] = {}
    if bot.index is not None:
        says = (message.say for message in bot.index.messages.values())
        for say in (*says, *bot.index.design.other_messages):
            if say.place and say.place.element.startswith("response ") and say.texts:
                name = say.place.element.split()[1]
                found.setdefault(name, []).extend(map(Template.parse, say.texts))
    return found


def read_stories(data: YamlMap, label: str, bot: Bot) -> Iterator[Script]:
    for story in data["stories"] if isinstance(data["stories"], list) else [data["stories"]]:
        if not isinstance(story, YamlMap) or not isinstance(story.get("steps"), list):
            raise BotsimError(f"{label}: each of the `stories` needs a list of `steps`.")
        name, turns = str(story.get("story", f"line {story.line}")), list[_Turn]()
        reason = next(filter(None, (_add(step, turns, label) for step in story["steps"])), "")
        if reason or not turns:
            yield unrunnable(name, label, reason or "it has no steps", story.line)
        else:
            content = json.dumps(json_data(story))
            steps = _Story(turns, label)
            yield Script(name=name, file=label, line=story.line, steps=steps, content=content)


def _add(step: Any, turns: list[_Turn], label: str) -> str:
    """Take a step in, or return why the story cannot be run."""
    if not isinstance(step, YamlMap):
        raise BotsimError(f"{label}: a story's step must be keys and values, not {step!r:.60}.")
    if "user" in step or "intent" in step:
        text = _MARKED.sub(r"\1", str(step.get("user") or "")).strip()
        if not text and step.get("entities"):
            return f"line {step.line} gives entities, and no words of the user's"
        turns.append(_Turn(step.line, text, str(step.get("intent") or "")))
    elif not step.keys() & {"action", "slot_was_set", "active_loop"}:
        return f"BotSIM cannot run the step `{next(iter(step), '')}`, in line {step.line}"
    elif not turns:
        return "it begins with an event, and a client begins with a message"
    elif "action" in step:
        turns[-1].actions.append(str(step["action"]))
    elif "active_loop" in step:
        turns[-1].forms.append(str(step["active_loop"] or ""))
    else:
        given = step["slot_was_set"]
        for item in given if isinstance(given, list) else [given]:
            turns[-1].slots |= item if isinstance(item, Mapping) else {str(item): ANY}
    return ""
