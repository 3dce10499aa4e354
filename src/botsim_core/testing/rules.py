"""Checks of a policy rule, by the runs that it takes part in."""

import copy
from collections.abc import Awaitable, Iterator, Mapping
from types import SimpleNamespace
from typing import Any

import pytest
from attrs import evolve

from botsim_core.api.components import Context
from botsim_core.api.episode import Episode
from botsim_core.api.goal import UserAct
from botsim_core.api.policy import BotAct, Situation
from botsim_core.io.records import name_hint
from botsim_core.testing.runs import planned, play, said
from botsim_core.testing.sample import variant
from botsim_core.testing.subject import Subject, dotted, installed, require
from botsim_core.text.words import quote

# No user needs this many more messages than the most patient one of the default rules.
_SPARE_TURNS = 20


def _rule_flags(subject: Subject) -> dict[str, Any]:
    return {"policy.rules": [subject.name], **dotted(f"policy.{subject.name}", subject.options)}


def acts(subject: Subject) -> None:
    """A rule gives a `UserAct` that can be said, or None, and changes only `situation.memory`."""
    entry, answered = installed().entries.get((subject.kind, subject.name)), []
    component = subject.component

    def watched(options: Any, context: Context) -> Any:
        rule = component.factory(options, context)

        async def respond(act: BotAct, situation: Situation) -> UserAct | None:
            before = [list(situation.history), situation.planned, situation.goal]
            given = rule.respond(act, situation)
            answer: UserAct | None = await given if isinstance(given, Awaitable) else given
            require(
                before == [situation.history, situation.planned, situation.goal],
                "It changed the situation's history, plan or goal.",
                "Only read them. Keep your notes in `situation.memory`.",
            )
            if answer is not None:
                answered.append(answer)
                _require_act(answer)
            return answer

        offers = {name: getattr(rule, name) for name in ("name", "places") if hasattr(rule, name)}
        return SimpleNamespace(respond=respond, **offers)

    assert entry is not None
    registry = copy.copy(installed())
    spied = evolve(entry, component=evolve(component, factory=watched))
    registry.entries = {**registry.entries, (subject.kind, subject.name): spied}
    with planned(subject, _rule_flags(subject), registry) as stages, stages.simulator() as player:
        play(player, list(stages.run.goals()))
    if not answered:
        pytest.skip("the rule never answered: pass as source= a bot that gives it the occasion")


def _require_act(act: Any) -> None:
    require(
        isinstance(act, UserAct),
        f"`respond` returned {act!r:.80}.",
        "Return a UserAct, or None to decline.",
    )
    require(
        act.text or act.kind == "silence" or (act.kind == "inform" and act.answers),
        f"It gave {act!r:.200}, which has no words.",
        "Give the act a `text`. Only `silence`, and an `inform` with answers, need none.",
    )


def own_state(subject: Subject) -> None:
    """What a user says depends on its goal alone, not on the conversations around it."""
    with planned(subject, _rule_flags(subject)) as stages, stages.simulator() as simulator:
        goals = list(stages.run.goals())
        first, second = play(simulator, goals), play(simulator, goals[::-1])
    for name, episode in first.items():
        require(
            said(episode) == said(second[name]),
            f"For one goal the user said {said(episode)} and then {said(second[name])}.",
            "Keep notes in `situation.memory`, never on the rule, and draw only from "
            "`situation.rng`.",
        )


def _without_and_with(subject: Subject, flags: Mapping[str, Any]) -> Iterator[list[Episode]]:
    for chosen in ({}, _rule_flags(subject)):
        with planned(subject, {**flags, **chosen}) as stages, stages.simulator() as simulator:
            episodes = play(simulator, list(stages.run.goals()))
        yield list(episodes.values())


def fairness(subject: Subject) -> None:
    """A rule's user gets no sound bot an error, and lets the conversation end."""
    usual, own = _without_and_with(subject, {})
    known = {fault.element for episode in usual for fault in episode.faults}
    patience = max((episode.turns for episode in usual), default=0) + _SPARE_TURNS
    for episode in own:
        for fault in episode.faults:
            require(
                fault.severity != "error" or fault.element in known,
                f"A sound bot got the error {fault.cause} after {quote(fault.said)}.",
                "Set `promised=False` on an act for which the design promises nothing.",
            )
        require(
            episode.turns <= patience,
            f"A conversation ran on for {episode.turns} turns: {said(episode)[:5]}...",
            "Note in `situation.memory` that you have acted, and then return None. A habit ends "
            "by giving an act that has a `wish`.",
        )


def kept_errors(subject: Subject) -> None:
    """A broken bot still fails when the rule is chosen."""
    usual, own = (
        {
            fault.cause
            for episode in episodes
            for fault in episode.faults
            if fault.severity == "error"
        }
        for episodes in _without_and_with(subject, {} if subject.given else variant("forget"))
    )
    require(
        usual <= own,
        f"With it, a broken bot no longer gets the error {', '.join(sorted(usual - own))}.",
        "After an act that is not promised, every fault is a warning. Make the rule a `Habit`, "
        "which gets conversations of its own.",
    )


def habit(subject: Subject) -> None:
    """A `Habit` has a name, and each of its places is a question or the start node."""
    context = subject.context()
    rule, design = subject.build(context), context.design
    if design is None or not hasattr(rule, "places"):
        return
    require(
        isinstance(getattr(rule, "name", None), str),
        "It has `places` but no `name`, so it would be asked in every conversation.",
        "Give it the attribute `name`.",
    )
    known = {design.start, *(question.id for node in design.nodes for question in node.questions)}
    for place in rule.places(design):
        require(
            place in known,
            f"Its place {place!r} would get no conversation. {name_hint(str(place), known)}",
            "Return the `id` of a question, or `design.start`.",
        )


CHECKS = (acts, habit, own_state, fairness, kept_errors)
