"""Whether a conversation with the new bot has finished its task."""

import re
from collections.abc import Sequence
from typing import NamedTuple

from botsim_core.api.episode import Fault
from botsim_core.api.suite import CaseJudgement
from botsim_core.simulate.migration.reading import ALIKE, MARGIN
from botsim_core.simulate.migration.talk import Talk
from botsim_core.text.phrasing import is_filler
from botsim_core.text.replies import is_at_a_loss
from botsim_core.text.words import has_words, quote

WORDINGS = "If that means the same, list it under `wordings` in the overlay file"
OWN_CODE = "but the old bot's own code may have done the same"
_FIGURE = re.compile(r"\d+")


class Result(NamedTuple):
    """What the bot said once it had all that the old bot needed.

    Attributes:
        doubt: Why the task is not known to be finished.
        is_plain: It is finished so plainly that nothing can be left to ask.
    """

    told: Sequence[str]
    doubt: str = ""
    is_plain: bool = False

    @property
    def quoted(self) -> str:
        return quote(" ".join(self.told))


def lost(case: str, cause: str, line: int, told: str, fix: str) -> CaseJudgement:
    advice = told, f"{fix} If the change is meant, accept this finding."
    fault = Fault(cause=cause, severity="error", element=case, line=line, advice=advice)
    return CaseJudgement(case=case, fault=fault)


async def result_of(talk: Talk) -> Result:
    reader, way, last = talk.reader, talk.way, talk.last
    turns = sorted({talk.opened, *(asked.turn for asked in talk.asked if asked.inputs)})
    since = turns[-2:][0] if way.is_told_early else turns[-1]
    told = [text for text in talk.told(since) if not is_filler(text, reader.language)]
    if talk.ending != "rest":
        return Result(told, f"the new bot took no answer to {quote(last.asked or last.text)}")
    if (talk.task.is_greeting and last.turn.messages) or (way.ends_in_code and last.turn.cards):
        return Result(told)
    if not (told := [*told, *filter(None, [last.asked])]):
        return Result(told, "the new bot told no result")
    both = (" ".join(texts) for texts in (told, way.results))
    if not way.inputs and all(is_at_a_loss(text, reader.language) for text in both):
        return Result(told)
    stems, is_negative = reader.likeness.stems, reader.is_negative(told)
    has_all = bool(way.inputs) and all(talk.asked_for(own.slot) for own in way.inputs)
    is_on_topic = not stems(" ".join(told)).isdisjoint(stems(talk.task.name))
    is_over = bool(last.closing) or last.turn.ended
    ended = f"the new bot ended with {quote(' '.join(told))}"
    if not way.results:
        if (has_all or is_on_topic) and not is_negative:
            return Result(told, is_plain=is_over)
        return Result(told, f"{ended}, and the old export does not hold its own last words")
    # What the old bot said as it refused is no proof of a success, nor the other way round.
    polar = [text for text in way.results if reader.is_negative([text]) == is_negative]
    alike = await reader.resemblance(told, polar, talk.given)
    rivals = [text for text in reader.known if text not in talk.task.said]
    ours, theirs = (_figures(talk, texts) - _figures(talk, talk.given) for texts in (told, polar))
    answers = (asked.given[-1] for slot in way.echoes if (asked := talk.asked_for(slot)))
    # A bot may keep a number as a float.
    echoes = [own for text in answers for own in (text, f"{text}.0")]
    # A mere "Friday, got it" is no result.
    is_echo = any(has_words(t, a) and len(stems(t) - stems(a)) > 1 for a in echoes for t in told)
    is_shown = (
        alike >= ALIKE
        or bool(alike and theirs and theirs <= ours)
        or ((alike > 0 or is_on_topic) and (has_all or is_echo))
        or (has_all and (is_echo or way.ends_in_code))
    )
    is_other = (
        (not polar and (is_negative or not way.ends_in_code))
        or bool(ours - theirs and theirs - ours)
        or reader.likeness.best(told, rivals) >= max(2 * ALIKE, alike + 2 * MARGIN)
    )
    if is_shown and not is_other and leaning(talk, told, way.results, way.rivals) > -ALIKE:
        return Result(told, is_plain=is_over or alike >= ALIKE)
    return Result(told, f"{ended}, and the old one with {quote(way.results[0])}. {WORDINGS}")


def leaning(talk: Talk, texts: Sequence[str], own: Sequence[str], rivals: Sequence[str]) -> float:
    """Return how much more like the one way's words than like the other's these are."""
    likeness, whole = talk.reader.likeness, [*texts, " ".join(texts)]
    common = likeness.stems(" ".join(own)) & likeness.stems(" ".join(rivals))
    aside = common | likeness.stems(" ".join(filter(str.isdecimal, talk.given)))
    return likeness.best(whole, own, aside) - likeness.best(whole, rivals, aside)


def _figures(talk: Talk, texts: Sequence[str]) -> set[int]:
    stems = talk.reader.likeness.stems(" ".join(texts))
    found = (int(digits[:9]) for stem in stems for digits in _FIGURE.findall(stem))
    # A clock may have twelve hours or twenty-four.
    return {number - 12 if 12 < number <= 24 else number for number in found if number}


def judge_task(talk: Talk, result: Result) -> CaseJudgement:
    """A task is unfinished if the bot takes every answer, and then says and does nothing."""
    task, way, last = talk.task, talk.way, talk.turns[-1]
    trace = last.reply.turn.trace
    is_mute = talk.ending == "rest" and not (result.told or last.reply.told)
    may_speak = last.reply.turn.cards or (trace and trace.calls) or way.ends_in_code
    asked = (talk.asked_for(own.slot) if own.is_certain else None for own in way.inputs)
    has_all = all(own and own.score for own in asked) and len(talk.asked) == len(way.inputs)
    if result.doubt and is_mute and way.results and has_all and not may_speak:
        told = (
            f"The old bot ended the task {quote(task.name)} with {quote(way.results[0])}. After "
            f"{quote(last.said)} the new one tells the user no result."
        )
        return lost(task.case, "task_unfinished", last.line, told, "Finish the task.")
    return CaseJudgement(case=task.case, doubt=result.doubt)
