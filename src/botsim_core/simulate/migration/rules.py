"""Whether the new bot has kept a rule of the old one's.

Where words alone cannot tell, a second conversation gives the answer that the rule does not touch.
A bot that goes on in just the same way after both has no such rule, whatever its words mean.
"""

from collections.abc import Awaitable, Callable, Sequence

from botsim_core.api.migration import Rule, Way
from botsim_core.api.suite import CaseJudgement
from botsim_core.simulate.migration.reading import ALIKE, MARGIN
from botsim_core.simulate.migration.results import (
    OWN_CODE,
    WORDINGS,
    Result,
    leaning,
    lost,
    result_of,
)
from botsim_core.simulate.migration.talk import Asked, Talk
from botsim_core.simulate.migration.values import refused_value
from botsim_core.text.replies import is_at_a_loss, sentences_of
from botsim_core.text.words import listing, quote, words


class RuleJudge:
    """Judges one conversation. `again` holds another, which goes a given way."""

    def __init__(
        self, talk: Talk, result: Result, case: str, again: Callable[[Way], Awaitable[Talk]]
    ) -> None:
        assert talk.rule is not None
        self.talk, self.result, self.case, self.again = talk, result, case, again
        self.rule: Rule = talk.rule
        self.reader = talk.reader
        self.is_stand_in = talk.reader.context.traits.stand_in

    async def judgement(self) -> CaseJudgement:
        rule, asked = self.rule, self.talk.asked_for(self.rule.slot)
        if rule.kind == "stops":
            return self._of_stop()
        if asked and rule.kind == "branches":
            return await self._of_branch(asked)
        if asked is None or not asked.score:
            return self._doubt(f"no question of the new bot's plainly asks for {quote(rule.text)}")
        if rule.kind == "allows":
            return self._of_limit(asked)
        return self._of_listed(asked) if rule.kind == "takes" else await self._of_refusal(asked)

    def _doubt(self, why: str) -> CaseJudgement:
        return CaseJudgement(case=self.case, doubt=why)

    def _kept(self) -> CaseJudgement:
        return CaseJudgement(case=self.case)

    def _unclear(self, texts: Sequence[str]) -> CaseJudgement:
        rule = self.rule
        old = f", and the old one {quote(rule.said)}. {WORDINGS}" if rule.said else ""
        return self._doubt(
            f"after {quote(rule.text)} the new bot said {quote(' '.join(texts))}{old}"
        )

    def _lost(self, cause: str, turn: int, did: str, does: str, fix: str) -> CaseJudgement:
        told = f"In the task {quote(self.talk.task.name)}, the old bot {did}. The new one {does}."
        return lost(self.case, cause, self.talk.turns[turn].line, told, fix)

    def _of_limit(self, asked: Asked) -> CaseJudgement:
        talk, rule, result, negative = self.talk, self.rule, self.result, self.reader.is_negative
        if not asked.is_answered and rule.is_certain:
            return refused_value(talk, self.case, rule.slot, asked, rule.text)
        goes_elsewhere = leaning(talk, result.told, talk.way.results, talk.way.rivals) <= -2 * ALIKE
        is_alike = any(negative([text]) == negative(result.told) for text in talk.way.rivals)
        if not (goes_elsewhere and is_alike and rule.is_certain and rule.said):
            return self._doubt(result.doubt)
        did = f"said {quote(rule.said)} after {quote(rule.text)}"
        does, fix = f"takes another path: {result.quoted}", "Give the new bot the same limit."
        return self._lost("rule_lost", asked.turn, did, does, fix)

    def _of_listed(self, asked: Asked) -> CaseJudgement:
        if asked.is_answered:
            refuses = self.reader.is_negative(self.talk.turns[asked.turn].reply.told)
            return self._doubt(self.result.doubt) if refuses else self._kept()
        if self.is_stand_in or len(asked.inputs) > 1:
            reason = "though its own model may know it by another name"
            return self._doubt(f"the new bot did not take {quote(self.rule.text)}, {reason}")
        return refused_value(self.talk, self.case, self.rule.slot, asked, self.rule.text)

    async def _of_refusal(self, asked: Asked) -> CaseJudgement:
        talk, rule, reader, result = self.talk, self.rule, self.reader, self.result
        if asked.is_hinted and result.doubt:
            # The task may have ended on that answer, with a refusal or with a result.
            reply = next(turn.reply for turn in talk.turns if rule.text in turn.said)
            refuses = reader.is_negative(reply.told) and not reader.is_negative(talk.way.results)
            return self._kept() if refuses else self._unclear([reply.text])
        if asked.refused:
            if not asked.is_answered:
                return self._doubt(f"the new bot took none of {listing(asked.given)}")
            is_plain = talk.plainly_refused(asked, rule.text) is not None
            return self._kept() if is_plain else self._doubt(result.doubt)
        if talk.ending != "rest":
            return self._doubt(result.doubt)
        plain = await self.again(talk.way)
        if doubt := (await result_of(plain)).doubt:
            return self._doubt(doubt)
        ours, theirs = _apart(talk, plain), _apart(plain, talk)
        rival = await reader.resemblance(ours, [rule.said] if rule.said else [], talk.given)
        if result.doubt and (
            rival >= ALIKE or reader.is_negative(ours) > reader.is_negative(theirs)
        ):
            return self._kept()
        alike = await reader.resemblance(result.told, talk.way.results, talk.given)
        is_same = not (ours or theirs)
        is_taken = is_same or (alike >= max(ALIKE, rival + MARGIN) and not reader.is_negative(ours))
        if result.doubt or not is_taken or len(asked.inputs) > 1:
            return self._unclear(ours or result.told)
        if not rule.is_certain:
            return self._doubt(f"the new bot took {quote(rule.text)}, {OWN_CODE}")
        if self.is_stand_in and any(_calls(talk)[asked.turn :]):
            return self._doubt(f"the new bot took {quote(rule.text)}, but a mocked call might not")
        said = f" with {quote(rule.said)}" if rule.said else ""
        did = f"refused {quote(rule.text)} for {quote(rule.slot)}{said}"
        does, fix = (
            f"takes it, and ends with {result.quoted}",
            "Refuse such a value in the new bot.",
        )
        return self._lost("refusal_lost", asked.turn, did, does, fix)

    async def _of_branch(self, asked: Asked) -> CaseJudgement:
        """Hold the two conversations against each other, as the old bot's two ways are."""
        talk, rule, negative = self.talk, self.rule, self.reader.is_negative
        assert rule.contrast is not None
        other = await self.again(rule.contrast)
        ours, theirs = _apart(talk, other), _apart(other, talk)
        marks, rivals = talk.way.marks, rule.contrast.marks
        here, there = (
            await self._leaning(ours, marks, rivals),
            await self._leaning(theirs, rivals, marks),
        )
        old, new = (negative(marks), negative(rivals)), (negative(ours), negative(theirs))
        is_polar = old[0] != old[1] and new[0] != new[1]
        is_at_loss = any(is_at_a_loss(text, self.reader.language) for text in ours)
        if marks:
            is_shown = (here >= MARGIN and here + there >= ALIKE) or (is_polar and not is_at_loss)
        else:
            # The old bot only left something out.
            is_shown = there >= ALIKE and len(ours) < len(theirs)
        is_turned = is_polar and old != new
        if (
            is_shown
            and min(here, there) >= 0
            and not is_turned
            and other.ending in ("rest", "stuck")
        ):
            return self._kept()
        is_same, rival = not (ours or theirs), other.asked_for(rule.slot)
        # With other words each time, a bot still takes the other way if it says what is due there.
        goes_along = here <= -ALIKE and new[0] == old[1]
        is_sure = asked.score and len(asked.inputs) == 1 and not asked.refused and rival is not None
        is_over = talk.ending == other.ending == "rest"
        if not (
            is_sure and is_over and ((is_same and _calls(talk) == _calls(other)) or goes_along)
        ):
            return self._unclear(ours or self.result.told)
        if not rule.is_certain or (self.is_stand_in and any(_calls(talk)[asked.turn :])):
            return self._doubt(f"{quote(rule.text)} changed nothing, but a call has a say in that")
        assert rival is not None
        did = f"said {quote(rule.said)}" if rule.said else f"left out {quote(rivals[0])}"
        way = (
            f"goes on just as after {quote(rival.given[-1])}" if is_same else "takes the other path"
        )
        does = f"{way}: {quote(' '.join(ours or self.result.told))}"
        fix = "Give the new bot that branch."
        return self._lost("rule_lost", asked.turn, f"{did} after {quote(rule.text)}", does, fix)

    async def _leaning(
        self, texts: Sequence[str], own: Sequence[str], rivals: Sequence[str]
    ) -> float:
        found = leaning(self.talk, texts, own, rivals)
        if not found and texts and own and rivals:
            ways = {"own": tuple(own), "rival": tuple(rivals)}
            way = await self.reader.recognised(" ".join(texts), ways)
            # A model's guess may show that a rule was kept, and is too weak to blame a bot on.
            return {"own": ALIKE, "rival": -MARGIN}.get(way, 0)
        return found

    def _of_stop(self) -> CaseJudgement:
        talk, rule, best = self.talk, self.rule, self.reader.likeness.best
        if not talk.stopped:
            return self._doubt("the new bot asked nothing, so there was nothing to stop")
        told, went_on = talk.told(talk.stopped), any(asked.score for asked in talk.asked)
        agrees = best(told, [rule.said, rule.text, *self.reader.language.cancel])
        # With one question only, the words may have been taken for its answer.
        is_cut = bool(self.result.doubt) and len(talk.way.inputs) > 1
        is_dropped = is_cut or agrees >= max(best(told, talk.way.results), MARGIN)
        if talk.ending == "rest" and not went_on and is_dropped:
            return self._kept()
        if self.result.doubt or not went_on or self.is_stand_in:
            return self._unclear([talk.turns[talk.stopped].reply.text])
        did, does = f"stopped on {quote(rule.text)}", f"goes on, and ends with {self.result.quoted}"
        return self._lost("rule_lost", talk.stopped, did, does, "Let users call the task off.")


def _calls(talk: Talk) -> list[Sequence[str]]:
    traces = (turn.reply.turn.trace for turn in talk.turns)
    return [tuple(trace.calls or ()) if trace else () for trace in traces]


def _apart(one: Talk, other: Talk) -> list[str]:
    """Return the sentences that only the one conversation has, the users' own words aside."""
    of_text = one.reader.context.yes_no.of_text
    values = {words(text) for text in (*one.given, *other.given) if of_text(text) is None}
    # A bot may keep a number as a float.
    values |= {f"{text}.0" for text in values if text.isdecimal()}
    ours, theirs = (
        _sentences(own, sorted(values, key=lambda t: (-len(t), t))) for own in (one, other)
    )
    return [text for plain, text in ours.items() if plain not in theirs]


def _sentences(talk: Talk, values: Sequence[str]) -> dict[str, str]:
    messages = (text for turn in talk.turns[talk.opened :] for text in turn.reply.turn.messages)
    found = {}
    for text in (sentence for message in messages for sentence in sentences_of(message)):
        plain = f" {words(text)} "
        for value in values:
            plain = plain.replace(f" {value} ", " ")
        found[plain] = text
    return found
