"""Tests in our own format: what the user says, and what must or must not follow."""

from collections.abc import Mapping
from functools import partial
from typing import Any

from attrs import field, frozen

from botsim_core import BotsimError, Goal, Kind, Mock, Ways, YamlMap, quote
from botsim_suites.bot import Bot
from botsim_suites.data import json_data, listed, scalar_text
from botsim_suites.rules.events import Event, any_of
from botsim_suites.rules.expressions import Undecided
from botsim_suites.rules.phrases import has_phrase
from botsim_suites.rules.reading import read_event
from botsim_suites.rules.steps import Moment, steps_of
from botsim_suites.scripts.invited import invitation
from botsim_suites.scripts.play import Play, Script


@frozen(kw_only=True)
class Simulation:
    intent: str = ""
    goal: str = ""
    # The place as the file names it, and its elements.
    target: str = ""
    until: tuple[str, ...] = ()
    answers: Mapping[str, str] = field(factory=dict)

    def plan(self, ways: Ways) -> Goal | None:
        return ways.through(self.until or [Kind.INTENT.of(self.intent)])


@frozen(kw_only=True)
class ScriptStep:
    where: str
    user: str | None = None
    simulate: Simulation | None = None
    expect: tuple[Event, ...] = ()
    never: tuple[Event, ...] = ()


@frozen
class OwnSteps:
    steps: tuple[ScriptStep, ...]

    async def play(self, play: Play) -> None:
        first, goals = 0, ""
        for step in self.steps:
            if step.user is not None or step.simulate:
                first = len(play.talk.turns)
            if step.user is not None:
                await play.say(step.user)
            elif step.simulate:
                await _simulate(step.simulate, play)
            try:
                if step.simulate and step.simulate.goal:
                    goals = " ".join([goals, step.simulate.goal, *step.simulate.answers.values()])
                _check(step, play, goals, min(first, len(play.talk.turns) - 1))
            except Undecided as error:
                play.stop(str(error))


async def _simulate(wanted: Simulation, play: Play) -> None:
    if wanted.target and not wanted.until:
        play.stop(f"the design does not tell where {quote(wanted.target)} is")
    if wanted.intent:
        await play.request(wanted.intent)
    if reason := await play.talk.simulate(wanted.until, wanted.answers, wanted.goal):
        aim = f"get to {quote(wanted.target)}" if wanted.until else "finish the task"
        play.stop(f"the simulated user could not {aim}: {reason}")
    said = [turn.said or "" for turn in play.talk.turns]
    for slot, text in wanted.answers.items():
        if not any(has_phrase(each, text) for each in said):
            play.doubt(f"the bot never asked for {quote(slot)}, so the test's answer was not given")
    if wanted.until:
        play.confirm()


def _check(step: ScriptStep, play: Play, goals: str, first: int) -> None:
    """Where the simulated user took several turns, any of them may hold an event.

    `goals` are those in free words that a model's user has pursued so far.
    """
    steps, tells = steps_of(play.talk.turns), play.talk.traits.tells_buttons
    moments = [Moment(steps, n, tells_buttons=tells) for n in range(first, len(steps))]
    last, truths = moments[-1], []
    for event in step.expect:
        truths.append(any_of(event.happens(at, within=True) for at in moments))
        if event.intent and Event(intent=event.intent).holds(last):
            play.heard_rightly()
    for event, truth in zip(step.expect, truths, strict=True):
        if truth is False and goals:
            play.doubt(f"it expects that {event}, which the model's user did not bring about")
        elif truth is False:
            fits = (play.bot.might_say(p, partial(has_phrase, phrase=p)) for p in event.says)
            has_words = Event(says=event.says).holds(last)
            play.reads_slots(event.slots if has_words else ())
            got = "; ".join(event.evidence(last)) if has_words else ""
            play.fail(step.where, str(event), got, possible=bool(has_words) or any(fits))
    for event in step.never:
        truths.append(truth := any_of(event.happens(at) for at in moments))
        if truth:
            until = next(at.number for at in moments if event.happens(at)) + 1
            if goals and (said := invitation(event, play.talk.turns[:until], goals, play.bot)):
                play.stop(f"the model's user left its goal with {quote(said)}, and then {event}")
            play.reads_slots(event.slots)
            got = "" if event.says else "; ".join(event.evidence(last))
            play.fail(step.where, f"it is not so that {event}", got)
    for event, truth in zip((*step.expect, *step.never), truths, strict=True):
        if truth is None:
            play.doubt(f"nothing tells whether {event} ({step.where})")
    if step.expect and all(truths[: len(step.expect)]):
        play.confirm()


def read_test(data: YamlMap, file: str, language: str, content: str, bot: Bot) -> Script:
    """Read what the schema has passed."""
    steps = tuple(_step(step, file, bot) for step in data["steps"])
    where, first = f"{file}:{data.line}", next((s for s in steps if s.simulate), None)
    # A free goal may serve only to put the rules to the test.
    if not any(s.expect or s.never or (s.simulate and s.simulate.goal) for s in steps):
        raise BotsimError(f"{where}: the test has no `expect` and no `never`, so it cannot fail.")
    acting = next((step for step in steps if step.simulate or step.user is not None), None)
    opening = first.simulate if first and first is acting else None
    if first and opening and not (opening.intent or opening.target or opening.goal):
        raise BotsimError(
            f"{first.where}: the first `simulate` needs an `intent` or an `until`, or a `goal`."
        )

    def plan(ways: Ways) -> Goal | None:
        """Only a user who sets out by itself keeps to the plan. The others need just its mocks."""
        aimed = (
            s.simulate for s in steps if s.simulate and (s.simulate.until or s.simulate.intent)
        )
        return next((each.plan(ways) for each in aimed), None)

    mocks = {
        bot.name("call", str(call), f"{file}:{data['mocks'].lines[call]}"): tuple(
            Mock(slots=json_data(reply.get("slots", {})), error=reply.get("error"))
            for reply in listed(replies)
        )
        for call, replies in data.get("mocks", {}).items()
    }
    return Script(
        name=str(data["name"]),
        file=file,
        line=data.line,
        language=language,
        steps=OwnSteps(steps),
        content=content,
        mocks=mocks,
        plan=plan,
    )


def _step(data: YamlMap, file: str, bot: Bot) -> ScriptStep:
    where = f"{file}:{data.line}"
    if "user" in data and "simulate" in data:
        raise BotsimError(f"{where}: a step has `user` or `simulate`. Make two steps of it.")
    return ScriptStep(
        where=where,
        user=scalar_text(data["user"]) if "user" in data else None,
        simulate=_simulation(data["simulate"] or {}, where, bot) if "simulate" in data else None,
        expect=tuple(read_event(event, file, bot) for event in listed(data.get("expect"))),
        never=tuple(read_event(event, file, bot) for event in listed(data.get("never"))),
    )


def _simulation(data: Mapping[str, Any], where: str, bot: Bot) -> Simulation:
    target, until = scalar_text(data.get("until", "")), []
    if target and bot.find("node", target) and not bot.find("question", target):
        until = [str(Kind.NODE.of(bot.name("node", target, where)))]
    elif target:
        try:
            until = bot.questions_for([bot.name("question", target, where)])
        except BotsimError as error:
            if "Did you mean" in str(error):
                raise
            bot.name("node", target, where)
    return Simulation(
        intent=bot.name("intent", scalar_text(data["intent"]), where) if "intent" in data else "",
        goal=data.get("goal", ""),
        target=target,
        until=tuple(until),
        answers={
            str(slot) if "goal" in data else bot.name("slot", str(slot), where): scalar_text(text)
            for slot, text in data.get("answers", {}).items()
        },
    )
