"""Holding a user that a language model drives to its goal.

The plan decides what is said, and the model only how. A goal in free words has no plan, so there
the model is held to the goal's values, and to going on until it has had its say.
"""

import re
from typing import Any

from attrs import evolve

from botsim_core.api.errors import PluginError
from botsim_core.api.goal import FOLLOW_UP, REQUEST, Answer, UserAct
from botsim_core.api.user import Brief, GiveUp, Refusal, User, UserView
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.simulate.straying import Straying, as_said
from botsim_core.simulate.tracking.interpretation import Unproved
from botsim_core.simulate.user import AgendaUser
from botsim_core.text.words import has_question_mark, quote, words

_FREE_TURNS = 20


def held(user: Any) -> User:
    """Return the user that plays: one that has `attempts` is held to its goal."""
    return HeldUser(user) if hasattr(user, "attempts") else user


class HeldUser:
    """Sends a model's message only if it keeps to the goal, and else asks again."""

    def __init__(self, user: Any) -> None:
        self.user = user
        self.planner = AgendaUser()

    async def respond(self, view: UserView) -> UserAct | GiveUp | None:
        assert isinstance(view, DialogState)
        if view.goal.text and not view.goal.agenda:
            if view.turns - view.memory.setdefault("free_from", view.turns) >= _FREE_TURNS:
                return _off_goal(view, f"had not finished after {_FREE_TURNS} turns")
            return await self._attempts(view, None, _free_brief(view))
        planned = await self.planner.respond(view)
        if not isinstance(planned, UserAct) or not _may_reword(view, planned):
            return planned
        return await self._attempts(view, planned, _planned_brief(view, planned))

    async def _attempts(
        self, state: DialogState, planned: UserAct | None, brief: Brief
    ) -> UserAct | GiveUp | None:
        for _ in range(max(self.user.attempts, 1)):
            state.brief = brief
            said = await self.user.respond(state)
            if isinstance(said, GiveUp):
                return _off_goal(state, f"gave up: {said.reason}")
            if said is not None and not isinstance(said, UserAct):
                raise PluginError(f"The user gave {said!r:.200}, not a UserAct, a GiveUp or None.")
            if not (reason := objection(state, brief, said)):
                return said and _as_sent(state, planned, brief, said)
            state.refused_turns += 1
            refusal = Refusal(text=said.text if said else None, reason=reason)
            brief = evolve(brief, refused=(*brief.refused, refusal))
        return _off_goal(state, f"left its goal, as its last attempt {reason}")


def objection(state: DialogState, brief: Brief, said: UserAct | None) -> str:
    """Return what is wrong with an attempt, to follow the word "It", or nothing."""
    if said is None:
        return _unfinished(state) if brief.may_stop else "stops before the goal is reached"
    if not said.text.strip():
        return "is empty"
    limit = state.context.traits.max_text
    if limit and len(said.text) > limit and not state.is_at_subagent:
        return f"is longer than {limit} characters"
    # Words that the design promises nothing for may be in any language.
    straying = Straying(state, said.text, in_language=said.promised)
    strayed = straying.from_act(brief.act) if brief.act else straying.from_aim(brief)
    return strayed or straying.out_of_part()


def _off_goal(state: DialogState, what: str) -> GiveUp:
    state.unproved = Unproved("off_goal", f"the model's user {what}")
    return GiveUp(reason=state.unproved.detail)


def _may_reword(state: DialogState, act: UserAct) -> bool:
    """Once the bot has missed the model's words, the plan's own show whether it can go on."""
    last = state.tracker.last
    if last is not None and last.path.missed:
        state.memory["as_planned"] = True
    if not state.goal.persona or "as_planned" in state.memory or not act.promised:
        return False
    intent = state.context.index.intents.get(act.intent or "")
    if act.text in state.turn.buttons or (intent and intent.literal):
        return False
    return act.kind in ("intent", "inform", REQUEST, FOLLOW_UP)


def _planned_brief(state: DialogState, act: UserAct) -> Brief:
    if act.kind != FOLLOW_UP:
        return Brief(act=act, facts={answer.slot: answer.text for answer in act.answers})
    # The plan cannot know what a subagent will ask, so the model answers that from the request.
    own = [each for each in state.goal.agenda if each.aim == act.aim]
    facts = {answer.slot: answer.text for each in own for answer in each.answers}
    texts = (each.text for each in (own[:1] if facts else own))
    aim = " ".join(text for text in texts if text not in state.context.language.yes)
    return Brief(act=None, aim=aim, facts=facts)


def _free_brief(state: DialogState) -> Brief:
    """Where the goal has no value for the bot's question, the user is lent a valid one."""
    goal, lent = state.goal, state.memory.setdefault("lent", {})
    question = None if state.tracker.lost else state.question
    if question and question.slot not in goal.record:
        vocabulary = state.context.index.vocabulary(question.entity)
        if not (vocabulary.refuses_nonsense and vocabulary.may_occur_in(goal.text)):
            lent.update((answer.slot, answer.text) for answer in state.answers(question)[:1])
    return Brief(act=None, aim=goal.text, facts={**lent, **goal.record}, may_stop=True)


def _unfinished(state: DialogState) -> str:
    """Return why a user with a free goal may not stop yet, or nothing."""
    if state.turns == state.memory["free_from"]:
        return "stops before it has asked for anything"
    for text in state.goal.record.values():
        if not as_said(state.said, text):
            return f"stops before it has given {quote(text)}"
    last = "".join(state.turn.messages[-1:])
    closing = state.context.language.topics.get("anything_else")
    asks = has_question_mark(last) and not (closing and re.search(closing, words(last[-200:])))
    if asks or (not state.tracker.lost and state.question):
        return "stops while the bot waits for an answer"
    return ""


def _as_sent(state: DialogState, planned: UserAct | None, brief: Brief, said: UserAct) -> UserAct:
    """Only the words are the model's. What they are meant to do comes from the goal."""
    text = said.text.strip()
    if planned is not None and text == planned.text:
        return planned
    state.is_improvised = True
    if planned is not None:
        own = tuple(evolve(a, text=as_said(text, a.text) or a.text) for a in planned.answers)
        act = evolve(planned, text=text, answers=own)
        return evolve(act, source="generated", promised=said.promised)
    question = None if state.tracker.lost else state.question
    if question is None or (given := brief.facts.get(question.slot)) is None:
        return UserAct(kind="say", text=text, source="generated", promised=said.promised)
    value = state.context.index.vocabulary(question.entity).value_of(given)
    answers = (Answer(slot=question.slot, text=as_said(text, given) or given, value=value),)
    return UserAct(
        kind="inform", text=text, answers=answers, source="generated", promised=said.promised
    )
