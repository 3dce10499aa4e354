"""Users who want to leave the task: one cancels, and one asks for a person."""

import re
from abc import abstractmethod
from collections.abc import Iterable

from attrs import evolve

from botsim_core import ENGLISH, BotAct, Context, Intent, Situation, UserAct, Wish, normalise, words
from botsim_rules.options import AskingOptions, HumanOptions
from botsim_rules.user import User

_PERSON = "agent|human|person|operator|representative|advis[eo]r|someone|somebody"


class _Leaver(User):
    wish: Wish
    # What tells the design's own intent for it: a whole training phrase, or the end of its id.
    phrase: str
    intent_id: str

    def __init__(self, options: AskingOptions, context: Context) -> None:
        super().__init__(options, context)
        self.phrases = options.phrases or self.usual()
        found = map(self._narrowed, self.survey.design.intents)
        self.intents = self.named(options.intents) or [i for i in found if i.utterances]

    @abstractmethod
    def usual(self) -> tuple[str, ...]:
        """Return the language's phrases for it."""

    def _narrowed(self, intent: Intent) -> Intent:
        """Keep the phrases that mean this and nothing else: "cancel my order" is a task."""
        usual = "|".join(re.escape(words(phrase)) for phrase in self.usual())
        meant = f"{self.phrase}|{usual or '(?!)'}"
        own = tuple(u for u in intent.utterances if re.fullmatch(meant, words(u.text)))
        if own or self.survey.language.is_english:
            return evolve(intent, utterances=own)
        named = re.search(self.intent_id, intent.id, re.IGNORECASE)
        return intent if named else evolve(intent, utterances=())

    def suitable(self) -> Iterable[str]:
        return self.survey.questions if self.intents or self.phrases else ()

    def respond(self, act: BotAct, situation: Situation) -> UserAct | None:
        if request := self.ask(self.intents, situation, self.wish):
            return request
        asked = situation.unanswered[:1]
        phrases = [
            p for p in self.phrases if not any(self.survey.could_answer(p, q) for q in asked)
        ]
        if not phrases:
            return None
        text = situation.rng.choice(phrases)
        return UserAct(kind=self.name, text=text, promised=False, wish=self.wish)


class Cancel(_Leaver):
    name = "cancel"
    phrase = (
        r"(please |just |i want to |i'd like to )?"
        r"((cancel|stop|abort|quit|forget)( it| that| this)?|never ?mind)( please)?"
    )
    intent_id = r"(^|[\W_])(cancel|stop|abort)$"
    wish = Wish(
        hope="stop",
        cause="intent_missed",
        did="called the task off",
        due="drop the task and say so",
        remedy=(
            "Give the bot an intent for cancelling that can be matched at every question. Let it "
            "clear the task's values, say that it has stopped, and end or go back to the start."
        ),
    )

    def usual(self) -> tuple[str, ...]:
        return self.survey.language.cancel


class Human(_Leaver):
    name = "human"
    phrase = (
        rf"(.* )?((talk|speak|chat) (to|with)|(connect|transfer|put) (me )?(through )?(to|with)"
        rf"|get me|i want|i need) (an? |the |your )?(real |live |human |actual |service )*"
        rf"({_PERSON})( please| now)?|(live |real |human )?(agent|human|operator|representative)"
        r"( please)?"
    )
    intent_id = r"human|hand.?(off|over)|escalat|(live|to).?agent"
    wish = Wish(
        hope="stop",
        cause="intent_missed",
        did="asked for a person",
        due="hand over, or say how to reach one",
        remedy=(
            "Give the bot an intent for reaching a person that can be matched at the start and at "
            "every question. Let it hand over or, where nobody is at hand, give a phone number."
        ),
    )

    def __init__(self, options: HumanOptions, context: Context) -> None:
        super().__init__(options, context)
        replies = (re.escape(normalise(reply)) for reply in options.replies)
        # With no signs at all, the end of a conversation would pass for a hand-over.
        signs = self.survey.language.hand_overs or ENGLISH.hand_overs
        self.wish = evolve(self.wish, signs="|".join((signs, *filter(None, replies))))

    def usual(self) -> tuple[str, ...]:
        return self.survey.language.human

    def suitable(self) -> Iterable[str]:
        start = self.survey.nodes[self.survey.design.start]
        able = bool(self.intents or self.phrases) and not start.questions
        return [*[start.id] * able, *super().suitable()]
