"""Users who give a value that was not asked for: a new one, an extra one, or the next one."""

import re
from collections.abc import Iterable, Iterator
from itertools import pairwise

from attrs import evolve

from botsim_core import (
    Answer,
    BotAct,
    Context,
    Question,
    Situation,
    UserAct,
    Wish,
    has_words,
    words,
)
from botsim_rules.options import CorrectionOptions
from botsim_rules.survey import Survey
from botsim_rules.user import User

_CORRECTS = re.compile(r"\b(actually|meant|instead|change|make (it|that))\b", re.IGNORECASE)
_EVERYWHERE = "Look for all the task's values in each message, not only the one asked"

_CORRECTION = Wish(
    hope="take",
    cause="entity_wrong",
    did="corrected an earlier answer",
    due="replace the old value and go on with its question",
    remedy=f"{_EVERYWHERE} for, and let a new value replace the old. Or give the bot an intent for "
    "changing an answer, with the value annotated, that can be matched at the questions that "
    "follow.",
)
_SEVERAL = Wish(
    hope="take",
    cause="entity_missed",
    did="gave two values at once",
    due="keep both and ask for neither again",
    remedy=f"{_EVERYWHERE} for. Skip a question that already has its answer.",
)
_OUT_OF_ORDER = Wish(
    hope="take",
    cause="entity_missed",
    did="answered the next question first",
    due="keep that value and ask only for what it lacks",
    remedy=f"{_EVERYWHERE} for. Keep what is found, put the open question again, and skip one "
    "that already has its answer.",
)


def _inform(text: str, answers: Iterable[Answer], wish: Wish) -> UserAct:
    return UserAct(kind="inform", text=text, answers=tuple(answers), promised=False, wish=wish)


class Correction(User):
    """Answers a question, and at the next one takes that answer back."""

    name = "correction"

    def __init__(self, options: CorrectionOptions, context: Context) -> None:
        super().__init__(options, context)
        self.phrases = options.phrases or self.survey.language.corrections

    def _corrects(self, text: str) -> bool:
        """Of a correction, the longest stretch of words tells what it is: "I meant"."""
        if self.survey.language.is_english:
            return _CORRECTS.search(text) is not None
        stretches = (re.split(r"\{value\}|[,:،、，：]", phrase) for phrase in self.phrases)
        return any(has_words(text, max(parts, key=len)) for parts in stretches)

    def _suits(self, earlier: Question, question: Question) -> bool:
        """Once a value has chosen a route, no design says what a change of it should undo."""
        survey = self.survey
        return survey.stands_out(earlier, question) and earlier.slot not in survey.steering

    def suitable(self) -> Iterable[str]:
        firsts = [a for a, b in self.survey.pairs if self.phrases and self._suits(a, b)]
        # A message that repeats the value shows which one the bot kept.
        return (q.id for q in [q for q in firsts if q.slot in self.survey.cited] or firsts)

    def respond(self, act: BotAct, situation: Situation) -> UserAct | None:
        last = situation.history[-1] if situation.history else None
        earlier = self.survey.questions.get(situation.goal.habit_at)
        if not (last and earlier and act.question and self._suits(earlier, act.question)):
            return None
        old = next((a for a in last.answers if a.slot == earlier.slot), None)
        others = [
            new
            for new in situation.answers(earlier)
            if old and words(new.text) != words(old.text)
            if new.value is None or new.value != old.value
        ]
        if designed := next(self._by_intent(others, situation), None):
            return designed
        others = [a for a in others if not self.survey.could_answer(a.text, act.question)]
        if not others:
            return None
        new = situation.rng.choice(others)
        text = situation.rng.choice(self.phrases).replace("{value}", new.text)
        return _inform(text, [new], _CORRECTION)

    def _by_intent(self, others: list[Answer], situation: Situation) -> Iterator[UserAct]:
        """Yield each training phrase, of the intents in scope, that corrects to one of `others`."""
        wanted = {(answer.slot, words(answer.text)) for answer in others}
        for intent in situation.intents:
            for phrase in intent.utterances:
                marked = [(s.slot, words(phrase.text[s.start : s.end])) for s in phrase.spans]
                if len(marked) == 1 and marked[0] in wanted and self._corrects(phrase.text):
                    request = situation.request(evolve(intent, utterances=(phrase,)))
                    yield from [evolve(request, wish=_CORRECTION)] if request else []


class _Ahead(User):
    """Knows the answer to the next question, and does not wait for it."""

    def _suits(self, question: Question, following: Question) -> bool:
        return not self.survey.is_free(question) and self.survey.stands_out(following, question)

    def suitable(self) -> Iterable[str]:
        return (a.id for a, b in self.survey.pairs if self._suits(a, b))

    def _answers(self, act: BotAct, situation: Situation) -> tuple[Answer, Answer] | None:
        """Return the goal's answers to this question and the next, if they cannot be mixed up."""
        now, later = _planned_pair(self.survey, situation)
        if not (now and later and act.question and self._suits(act.question, later[0])):
            return None
        (question, own), (following, ahead) = now, later
        mixed = self.survey.could_answer(ahead.text, question)
        return None if mixed or self.survey.could_answer(own.text, following) else (own, ahead)


_Planned = tuple[Question, Answer] | None


def _planned_pair(survey: Survey, situation: Situation) -> tuple[_Planned, _Planned]:
    def planned(act: UserAct) -> _Planned:
        single = act.kind == "inform" and len(act.answers) == 1 and act.question
        return (survey.questions[act.question or ""], act.answers[0]) if single else None

    for act, following in pairwise(situation.goal.agenda):
        if act is situation.planned:
            return planned(act), planned(following)
    return None, None


class SeveralValues(_Ahead):
    name = "several_values"

    def respond(self, act: BotAct, situation: Situation) -> UserAct | None:
        answers = self._answers(act, situation)
        return answers and _inform(", ".join(a.text for a in answers), answers, _SEVERAL)


class OutOfOrder(_Ahead):
    name = "out_of_order"

    def _suits(self, question: Question, following: Question) -> bool:
        """Before a yes or a no, nobody knows what comes next."""
        return super()._suits(question, following) and not self.survey.is_yes_no(question)

    def respond(self, act: BotAct, situation: Situation) -> UserAct | None:
        answers = self._answers(act, situation)
        return answers and _inform(answers[1].text, answers[1:], _OUT_OF_ORDER)
