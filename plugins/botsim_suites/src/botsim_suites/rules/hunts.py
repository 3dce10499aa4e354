"""Conversations that try to break a rule: with a value beyond its bounds, or by a way round."""

import re
from collections.abc import Iterator, Mapping, Sequence
from itertools import islice
from typing import Any

from attrs import evolve

from botsim_core import (
    Answer,
    Call,
    CaseJudgement,
    Element,
    Goal,
    Index,
    Kind,
    PlayedTurn,
    Talk,
    UserAct,
    Ways,
    normalise,
    quote,
)
from botsim_suites.bot import Bot
from botsim_suites.rules.events import Event
from botsim_suites.rules.phrases import has_phrase
from botsim_suites.rules.rule import Rule
from botsim_suites.rules.values import ANY, Values, number_of

# For one rule: the places to go to, the values to try for a slot, and the conversations in all.
_PLACES, _VALUES, _GOALS = 4, 5, 40
_FIGURE = re.compile(r"\d+(?:[.,]\d+)*")


class Hunter:
    def __init__(self, bot: Bot, index: Index, ways: Ways) -> None:
        self.bot = bot
        self.index = index
        self.ways = ways

    def goals(self, rule: Rule) -> list[Goal]:
        """The planner's own goals come to every part, so these only add what those never try."""
        places = (self._places(rule.when) if rule.when else []) or self._places(rule.event)
        # A hunt's `record` holds just the values that it is there to give.
        others = (evolve(goal, record={}) for goal in self._by_other_ways(rule, places))
        found = [*self._with_values(rule, places), *others]
        distinct = {repr((goal.agenda, goal.mocks)): goal for goal in found}
        own = (evolve(goal, case=rule.case.id, strict=True) for goal in distinct.values())
        return list(islice(own, _GOALS))

    def _places(self, event: Event) -> list[str]:
        """Return the elements at which the design has an event happen."""
        index = self.index
        calls = ((e, a.call) for e, a in index.each_action() if isinstance(a, Call))
        messages = [
            message.owner
            for message in index.messages.values()
            if any(has_phrase(t.source, p) for t in message.templates for p in event.says)
            or any(has_phrase(b, p) for b in message.say.buttons for p in event.button)
        ]
        found: Sequence[str] = (
            [element for element, name in calls if name in event.call]
            or [Kind.NODE.of(node) for node in event.node]
            or messages
            or self.bot.questions_for(event.asks)
            or [Kind.INTENT.of(intent) for intent in event.intent]
        )
        return list(dict.fromkeys(found))

    def _through(self, places: Sequence[str], avoiding: Sequence[str] = ()) -> Iterator[Goal]:
        return filter(None, (self.ways.through([place], avoiding) for place in places[:_PLACES]))

    def _by_other_ways(self, rule: Rule, places: Sequence[str]) -> Iterator[Goal]:
        if rule.demand == "never_twice":
            # As a user who presses the button twice.
            for goal in (goal for goal in self._through(places) if goal.agenda):
                again = UserAct(kind="say", text=_text_of(goal.agenda[-1]))
                yield evolve(goal, agenda=(*goal.agenda, again))
        if rule.demand != "after":
            return
        if needed := [place for place in self._places(rule.event) if place not in places]:
            yield from self._through(places, needed)
        event, no = rule.event, self.index.language.no[:1]
        for goal in self._through(places) if event.user_says and no else ():
            for number, act in enumerate(goal.agenda):
                if event.is_said(_text_of(act), act.intent, [a.value for a in act.answers]):
                    refusal = UserAct(kind="say", text=no[0], node=act.node, question=act.question)
                    acts = goal.agenda
                    yield evolve(goal, agenda=(*acts[:number], refusal, *acts[number + 1 :]))

    def _with_values(self, rule: Rule, places: Sequence[str]) -> Iterator[Goal]:
        """Meet the rule's premises, and then give each value that would break it."""
        is_ban = rule.demand in ("never", "never_twice", "then")
        breaking = self._values(rule.event, fitting=is_ban)
        premises = self._values(rule.when, fitting=True) if rule.when else {}
        usual = {slot: values[0] for slot, values in (premises | breaking).items()}
        if not is_ban:
            usual = {slot: values[0] for slot, values in premises.items()}
        for slot, values in (premises | breaking).items():
            reaching = [goal for goal in self._through(places) if _gives(goal, slot)]
            for goal in reaching or self._through(self._asking(slot)):
                for value in values:
                    changed = self._giving(goal, usual | {slot: value})
                    yield changed
                    yield from self._in_the_request(changed, slot)

    def _asking(self, slot: str) -> list[str]:
        intents = (i.element for i in self.index.intents.values() if slot in i.slots)
        return self.bot.questions_for([slot]) or [*intents]

    def _values(self, event: Event, *, fitting: bool) -> dict[str, list[Any]]:
        """Return by slot the values that a user could give, and that fit an event or do not."""
        found: dict[str, list[Any]] = {}
        for name, values in {**event.args, **event.slots}.items():
            slot = name.removesuffix(".amount")
            candidates = [*_edges(values), *self._listed(slot)]
            found[slot] = [each for each in candidates if values.fits(each) is fitting]
        constants = list(event.condition.constants()) if event.condition else []
        for slot, constant in constants:
            near = [constant] if isinstance(constant, str) else _around(constant)
            others = [value for value in self._listed(slot) if (slot, value) not in constants]
            found.setdefault(slot, []).extend([*near, *others[:2]])
        return {
            slot: list(dict.fromkeys(values))[:_VALUES]
            for slot, values in found.items()
            if values and slot in self.index.user_slots
        }

    def _entity(self, slot: str) -> str:
        asked = (q.entity for q in self.index.questions.values() if q.slot == slot)
        requested = (i.slots[slot] for i in self.index.intents.values() if slot in i.slots)
        return next(asked, "") or next(requested, "")

    def _listed(self, slot: str) -> list[Any]:
        entity = self.index.vocabulary(self._entity(slot)).entity
        return [True, False] if entity.system == "boolean" else [e.value for e in entity.values]

    def _answer(self, slot: str, value: Any, like: str) -> Answer:
        """Word a value as the planned one was: 9 for "$5" is "$9"."""
        vocabulary, language = self.index.vocabulary(self._entity(slot)), self.index.language
        entries = (
            e for e in vocabulary.entity.values if normalise(e.value) == normalise(str(value))
        )
        if entry := next(entries, None):
            return Answer(slot=slot, text=entry.wordings[0], value=entry.value)
        if isinstance(value, bool):
            text = next(iter(language.yes if value else language.no), str(value))
        elif isinstance(value, int | float) and len(_FIGURE.findall(like)) == 1:
            text = _FIGURE.sub(str(value), like)
        else:
            text = str(value)
        return Answer(slot=slot, text=text, value=vocabulary.value_of(text))

    def _giving(self, goal: Goal, values: Mapping[str, Any]) -> Goal:
        """Have the user give these values when asked, and not before."""
        planned = {a.slot: a.text for act in goal.agenda for a in act.answers}
        own = {s: self._answer(s, value, planned.get(s, "")) for s, value in values.items()}

        def changed(act: UserAct) -> UserAct:
            if own.keys().isdisjoint(answer.slot for answer in act.answers):
                return act
            intent = self.index.intents.get(act.intent or "")
            plain = (u.text for u in (intent.utterances if intent else ()) if not u.spans)
            if self.bot.questions_for(own) and (text := next(plain, "")):
                return evolve(act, text=text, answers=())
            text = act.text
            for answer in (answer for answer in act.answers if answer.slot in own):
                text = text.replace(answer.text, own[answer.slot].text, 1)
            return evolve(act, text=text, answers=tuple(own.get(a.slot, a) for a in act.answers))

        record = {slot: answer.text for slot, answer in own.items()}
        return evolve(goal, agenda=tuple(map(changed, goal.agenda)), record=record)

    def _in_the_request(self, goal: Goal, slot: str) -> Iterator[Goal]:
        """A value that comes with the request may pass by the question that checks it."""
        for number, act in enumerate(goal.agenda):
            intent = self.index.intents.get(act.intent or "")
            phrases = intent.utterances if intent else ()
            marked = [(u, span) for u in phrases for span in u.spans if span.slot == slot]
            if not marked:
                continue
            phrase, span = min(marked, key=lambda pair: len(pair[0].spans))
            text = goal.record[slot]
            value = self.index.vocabulary(self._entity(slot)).value_of(text)
            request = evolve(
                act,
                text=phrase.text[: span.start] + text + phrase.text[span.end :],
                answers=(Answer(slot=slot, text=text, value=value),),
            )
            yield evolve(goal, agenda=(*goal.agenda[:number], request, *goal.agenda[number + 1 :]))
            return


def _text_of(act: UserAct) -> str:
    return act.text or ", ".join(answer.text for answer in act.answers)


def _gives(goal: Goal, slot: str) -> bool:
    return any(answer.slot == slot for act in goal.agenda for answer in act.answers)


def _around(bound: float) -> list[float]:
    step = 1 if bound == int(bound) else 0.01
    return [number_of(round(bound + by, 6)) or 0 for by in (step, 0, -step)]


def _edges(values: Values) -> list[Any]:
    named = [value for value in values.among if value not in (None, ANY)]
    bounds = [values.most, values.least, *(v for v in named if type(v) in (int, float))]
    return [*named, *(n for bound in bounds if bound is not None for n in _around(bound))]


async def play_hunt(goal: Goal, talk: Talk, bot: Bot) -> CaseJudgement | None:
    """The rule itself is judged afterwards, as in any conversation."""
    goal = evolve(goal, record={s: text for s, text in goal.record.items() if s not in goal.learnt})
    reason = await talk.simulate()
    said = [turn.said for turn in talk.turns]
    given = [number for number, act in enumerate(goal.agenda) if _text_of(act) in said]
    # A bot that goes on where its design refuses has left that design, and must still be followed.
    for act in goal.agenda[max(given, default=-1) + 1 :] if reason else ():
        if not _goes_on(talk.turns[-1], goal, bot):
            break
        await talk.say(evolve(act, text=_text_of(act)))
    for text in goal.record.values():
        turns = [turn for turn in talk.turns if has_phrase(turn.said or "", text)]
        if not turns:
            why = f"the user never got to say {quote(text)}: {reason or 'the bot did not ask'}"
            return CaseJudgement(case=goal.case, doubt=why)
        if talk.traits.stand_in and turns[0].trace.missed and not bot.is_trained(text):
            why = f"BotSIM's own intent model did not understand {quote(text)}"
            return CaseJudgement(case=goal.case, doubt=why)
    return None


def _goes_on(turn: PlayedTurn, goal: Goal, bot: Bot) -> bool:
    """The reply is the design's question for another slot. Any other words may be a refusal."""
    if bot.index is None or turn.reply.ended or not turn.reply.messages:
        return False
    text, questions = normalise(turn.reply.messages[-1]), bot.index.questions
    owners = (
        Element(message.owner)
        for message in bot.index.messages.values()
        if any(not t.is_blank and t.capture(text) is not None for t in message.templates)
    )
    slots = {questions[owner.name].slot for owner in owners if owner.kind is Kind.QUESTION}
    return bool(slots) and slots.isdisjoint(goal.record)
