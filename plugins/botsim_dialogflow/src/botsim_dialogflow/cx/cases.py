"""A run's passing episodes, as native CX test cases.

A transcript has no pages or parameters, so each episode is played again on the emulator. A native
case has no mocks either: what they returned is injected, and webhooks stay off.
"""

import json
import uuid
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any, NamedTuple

from botsim_core import Assign, BotsimError, Episode, Expr, Goal, Mock, Run, read_record
from botsim_dialogflow.cx.emulator.replay import replay_case
from botsim_dialogflow.cx.emulator.session import Agent, Reply, Session
from botsim_dialogflow.cx.emulator.webhook_requests import Request
from botsim_dialogflow.cx.emulator.webhooks import MockWebhooks, Response
from botsim_dialogflow.cx.export import read_export
from botsim_dialogflow.cx.messages import texts
from botsim_dialogflow.cx.names import session_only
from botsim_dialogflow.cx.recordings import Recording
from botsim_dialogflow.cx.schema import Handler
from botsim_dialogflow.cx.welcome import opener

# The most that an agent may have.
_MAX_CASES = 2000
_PREFIX = "BotSIM "


class Written(NamedTuple):
    cases: int
    # Episodes that take another course with their webhooks off.
    left_out: int


class _Turn(NamedTuple):
    said: str
    injected: Mapping[str, Any]
    reply: Reply
    # What the channel set off, in place of a message.
    opener: Handler | None = None


class _Injections(MockWebhooks):
    """Notes the parameters that mocks return."""

    def __init__(self, mocks: Mapping[str, Sequence[Mock]], first: Mapping[str, Any]) -> None:
        super().__init__(mocks)
        self.returned = dict(first)

    async def call(self, request: Request) -> Response:
        response = await super().call(request)
        self.returned.update(response.parameters)
        return response


class _Off:
    """With webhooks off, no call has a status code."""

    async def call(self, request: Request) -> Response:
        return Response()


async def write_cases(run: Run, source: Path, out: Path) -> Written:
    """Write a file into `out`/testCases for each passing flow or chain that replays."""
    folder = out / "testCases"
    if any(folder.glob(f"{_PREFIX}*.json")):
        raise BotsimError(f"{folder} already holds BotSIM's cases. Remove them, or change --out.")
    agents = {code: Agent(read_export(source, code)) for code in run.languages}
    default = next(iter(agents.values()))
    options = run.manifest.settings.get("parser", {})
    # The overlay's session parameters stand in the design alone.
    assigns = (action for action in run.design.opening if isinstance(action, Assign))
    given = {a.slot: a.value for a in assigns if not isinstance(a.value, Expr)}
    named = options.get("parameters", {})
    given = session_only({k: v for k, v in given.items() if k not in map(str.lower, named)} | named)
    passed = list(_passed(run))
    if not passed:
        raise BotsimError(
            f"{run.folder} has no conversation that passed and went through a whole task."
        )
    folder.mkdir(parents=True, exist_ok=True)
    written = left_out = 0
    for goal, episode in passed[:_MAX_CASES]:
        agent = agents.get(episode.language, default)
        first = opener(agent.export) if options.get("welcome", True) else None
        turns = await _play(agent, episode, first, _Injections(goal.mocks, given))
        path = folder / f"{_PREFIX}{Path(episode.id).name}.json"
        if _as_logged(turns, episode) and (turns := await _without_webhooks(agent, turns)):
            case = _case(path.stem, turns, agent.export.language)
            path.write_text(json.dumps(case, indent=2) + "\n", encoding="utf-8")
            if (await replay_case(agent, read_record(path, Recording, out))).replies_matched:
                written += 1
                continue
            path.unlink()
        left_out += 1
    return Written(written, left_out)


def _passed(run: Run) -> Iterator[tuple[Goal, Episode]]:
    """They come in the order of the goals, which puts those that cover most first."""
    episodes = {e.id: e for e in run.episodes() if e.outcome == "passed" and e.kind != "probe"}
    return ((goal, episodes[goal.id]) for goal in run.goals() if goal.id in episodes)


async def _play(
    agent: Agent, episode: Episode, first: Handler | None, webhooks: _Injections
) -> list[_Turn]:
    session, turns = Session(agent, webhooks=webhooks), []
    session.set_parameters(webhooks.returned)
    if first is not None:
        reply = await session.open(first)
        turns.append(_Turn("", webhooks.returned, reply, first))
        webhooks.returned = {}
    for said in (line.text for line in episode.transcript if line.speaker == "user"):
        reply = await session.send(said)
        turns.append(_Turn(said, webhooks.returned, reply))
        webhooks.returned = {}
    return turns


def _as_logged(turns: list[_Turn], episode: Episode) -> bool:
    """A live bot's real webhooks may have led elsewhere than the goal's mocks do."""
    logged = {line.text for line in episode.transcript if line.speaker == "bot"}
    due = (wordings for turn in turns for wordings in turn.reply.wordings)
    return all(any(w in logged or not w.strip() for w in wordings) for wordings in due)


async def _without_webhooks(agent: Agent, mocked: list[_Turn]) -> list[_Turn]:
    """Play as Dialogflow's test runner will. Return nothing if that leads to other pages."""
    session, turns = Session(agent, webhooks=_Off()), []
    for turn in mocked:
        session.set_parameters(turn.injected)
        reply = await (session.open(turn.opener) if turn.opener else session.send(turn.said))
        if reply.halt or (reply.flow, reply.page) != (turn.reply.flow, turn.reply.page):
            return []
        turns.append(turn._replace(reply=reply))
    return turns


def _case(name: str, turns: list[_Turn], language: str) -> dict[str, Any]:
    return {
        "name": str(uuid.uuid5(uuid.NAMESPACE_OID, name)),
        "tags": ["#botsim"],
        "displayName": name,
        "testConfig": {},
        "testCaseConversationTurns": [
            {"userInput": _input(turn, language), "virtualAgentOutput": _output(turn.reply)}
            for turn in turns
        ],
    }


def _input(turn: _Turn, language: str) -> dict[str, Any]:
    kind, content = "text", turn.said
    if turn.opener is not None:
        kind = "event" if turn.opener.event else "intent"
        content = turn.opener.event or turn.opener.intent
    said = {kind: {kind: content} if content else {}, "languageCode": language}
    return {"input": said, **({"injectedParameters": turn.injected} if turn.injected else {})}


def _output(reply: Reply) -> dict[str, Any]:
    return {
        "sessionParameters": reply.named_parameters,
        **({"triggeredIntent": {"name": reply.match.intent}} if reply.match.intent else {}),
        "currentPage": {"name": reply.page, "flow": reply.flow},
        "currentFlow": {"name": reply.flow},
        "textResponses": [{"text": [text]} for text in texts(reply.messages)],
    }
