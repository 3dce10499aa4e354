"""Whether the new bot has asked for each value that the old one did, and has taken it."""

from collections.abc import Iterator

from botsim_core.api.migration import Input
from botsim_core.api.suite import CaseJudgement
from botsim_core.simulate.migration.results import OWN_CODE, WORDINGS, Result, lost
from botsim_core.simulate.migration.talk import Asked, Talk
from botsim_core.text.replies import has_parts
from botsim_core.text.words import has_words, listing, quote


def judge_values(talk: Talk, result: Result) -> Iterator[CaseJudgement]:
    for own in (own for own in talk.way.inputs if own.case):
        asked = talk.asked_for(own.slot)
        yield _of_asked(talk, own, asked, result) if asked else _of_unasked(talk, own, result)


def refused_value(talk: Talk, case: str, slot: str, asked: Asked, text: str) -> CaseJudgement:
    if (turn := talk.plainly_refused(asked, text)) is None:
        return CaseJudgement(case=case, doubt=f"the new bot seems not to take {quote(text)}")
    told = (
        f"In the task {quote(talk.task.name)}, the old bot took {quote(text)} for {quote(slot)}. "
        f"The new one refuses it: {quote(turn.reply.text)}."
    )
    return lost(case, "value_refused", turn.line, told, "Let the new bot take that value.")


def _of_asked(talk: Talk, own: Input, asked: Asked, result: Result) -> CaseJudgement:
    if not asked.is_answered:
        return CaseJudgement(
            case=own.case, doubt=f"the new bot took none of {listing(asked.given)}"
        )
    # A stand-in does not know that two words mean the same, as a model would.
    is_excused = own.kind == "listed" and talk.reader.context.traits.stand_in
    if asked.score and own.is_promised and own.texts[0] in asked.refused:
        if is_excused:
            return CaseJudgement(
                case=own.case, doubt=f"the new bot did not take {quote(own.texts[0])}"
            )
        return refused_value(talk, own.case, own.slot, asked, own.texts[0])
    text = asked.given[-1]
    is_echo = own.slot in talk.way.echoes and has_words(" ".join(result.told), text)
    is_shown = asked.score or (is_echo and text in own.texts)
    return CaseJudgement(case=own.case, doubt="" if is_shown else _unlike(asked, own))


def _of_unasked(talk: Talk, own: Input, result: Result) -> CaseJudgement:
    if own.texts and own.kind != "yes_no" and has_words(" ".join(talk.opening), own.texts[0]):
        is_echo = has_words(" ".join(talk.told(talk.opened)), own.texts[0])
        doubt = "" if is_echo else "the request holds it, and no reply shows that it was taken"
    elif not result.is_plain:
        doubt = f"it was not asked for, and {result.doubt or 'the task may not be over'}"
    elif unclear := next((asked for asked in talk.asked if _may_ask(talk, asked, own)), None):
        doubt = _unlike(unclear, own)
    elif not own.is_certain:
        doubt = f"the new bot did not ask for it, {OWN_CODE}"
    else:
        told = (
            f"In the task {quote(talk.task.name)}, the old bot asked {_prompt(own)}. The new one "
            f"never asks for that, and ends with {result.quoted}."
        )
        return lost(own.case, "value_lost", talk.turns[-1].line, told, "Ask for it in the new bot.")
    return CaseJudgement(case=own.case, doubt=doubt)


def _prompt(own: Input) -> str:
    return quote(own.prompts[0]) if own.prompts else f"for {quote(own.slot)}"


def _unlike(asked: Asked, own: Input) -> str:
    return f"the new bot asks {quote(asked.question)}, and the old one {_prompt(own)}. {WORDINGS}"


def _may_ask(talk: Talk, asked: Asked, own: Input) -> bool:
    """A question that was not understood, or that has two parts, may be the one for it."""
    if not asked.question:
        return False
    if not asked.score or not asked.inputs:
        return own.kind == "yes_no" or not talk.reader.is_yes_no(asked.question)
    stems = talk.reader.likeness.stems
    theirs = stems(" ".join(text for each in asked.inputs for text in (each.slot, *each.prompts)))
    extra = stems(asked.question) - theirs - stems(talk.task.name)
    return has_parts(asked.question) or not extra.isdisjoint(
        stems(" ".join((own.slot, *own.prompts)))
    )
