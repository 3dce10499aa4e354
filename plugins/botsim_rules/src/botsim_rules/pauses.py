"""Users who leave a question open for a while: one digresses, and one says nothing."""

import re
from collections.abc import Iterable

from attrs import evolve

from botsim_core import (
    NO_INPUT,
    Action,
    BotAct,
    Call,
    Context,
    Intent,
    Say,
    Situation,
    Transition,
    UserAct,
    Wish,
    flatten,
)
from botsim_rules.options import AskingOptions
from botsim_rules.user import User

_A_QUESTION = re.compile(r"(what|when|where|who|why|which|how|do you|are you)\b", re.IGNORECASE)
# In a chat window that sends no empty message, this is how people say nothing.
_DOTS = "..."

_SIDE_QUESTION = Wish(
    hope="resume",
    cause="intent_missed",
    did="asked a side question",
    due="answer it and then go on with the task",
    remedy="Let the intents that only give information be matched at every question. Let them "
    "answer and come back to the open question, with the task's values kept.",
)
_CHATTER = evolve(
    _SIDE_QUESTION,
    did="strayed off the topic",
    due="lead back to its question",
    remedy="Give the question a no-match handler that asks again, and keeps the task's values.",
)
_SILENCE = Wish(
    hope="resume",
    cause="silent",
    did="stayed silent",
    due="ask again and wait for the answer",
    remedy="Give the question a no-input handler that asks again. Take no empty message, and none "
    "without a word in it, for an answer.",
)


class Digression(User):
    """Asks what the bot can answer in one turn or, if there is no such thing, makes small talk."""

    name = "digression"

    def __init__(self, options: AskingOptions, context: Context) -> None:
        super().__init__(options, context)
        self.intents = self.named(options.intents) or list(self._side_questions())
        language = self.survey.language
        self.phrases = options.phrases or (*language.small_talk, *language.help[:1])

    def _side_questions(self) -> Iterable[Intent]:
        survey = self.survey
        english = survey.language.is_english
        ways = survey.handlers(survey.nodes[survey.design.start])
        for intent in survey.design.intents:
            own = [way for way in ways if way.intent == intent.id]
            if own and all(map(self._only_tells, own)):
                phrases = [u for u in intent.utterances if not u.spans]
                asking = [u for u in phrases if _A_QUESTION.match(u.text) or not english]
                yield from [evolve(intent, utterances=tuple(asking))] * bool(asking)

    def _only_tells(self, first: Transition) -> bool:
        """It says something, and leads to no question, no webhook and no end."""
        queue, seen = [first], {self.survey.design.start}
        actions: list[Action] = []
        for way in queue:
            actions += flatten(way.actions)
            node = self.survey.nodes.get(way.target or "")
            if way.move in ("end", "leave"):
                return False
            if node is not None and node.id not in seen:
                if node.questions or (node.waits and not node.final):
                    return False
                seen.add(node.id)
                actions += flatten(node.actions)
                queue += self.survey.routes(node)
        speaks = any(isinstance(action, Say) and action.texts for action in actions)
        return speaks and not any(isinstance(action, Call) for action in actions)

    def suitable(self) -> Iterable[str]:
        questions = self.survey.questions.values() if self.intents or self.phrases else ()
        return (question.id for question in questions if not self.survey.is_free(question))

    def respond(self, act: BotAct, situation: Situation) -> UserAct | None:
        if act.question is None or self.survey.is_free(act.question):
            return None
        request = self.ask(self.intents, situation, _SIDE_QUESTION)
        if request or not self.phrases:
            return request
        text = situation.rng.choice(self.phrases)
        return UserAct(kind=self.name, text=text, promised=False, wish=_CHATTER)


class Silence(User):
    name = "silence"

    def suitable(self) -> Iterable[str]:
        return self.survey.questions

    def respond(self, act: BotAct, situation: Situation) -> UserAct | None:
        if act.question is None:
            return None
        if not situation.takes_silence:
            return UserAct(kind="pause", text=_DOTS, promised=False, wish=_SILENCE)
        sources = (act.question.id, situation.node.id)
        ways = situation.design.transitions
        handled = any(way.event == NO_INPUT and way.source in sources for way in ways)
        return UserAct(kind="silence", promised=handled, wish=_SILENCE)
