"""A rule, and whether one conversation keeps it."""

import json
from collections.abc import Iterator
from typing import Literal, NamedTuple, TypeAlias

from attrs import frozen

from botsim_core import Case, CaseJudgement, Fault, counted, quote
from botsim_suites.rules.events import Event, any_of
from botsim_suites.rules.expressions import Expression, Undecided
from botsim_suites.rules.steps import Moment, Step

Demand: TypeAlias = Literal["never", "always", "after", "then", "never_twice", "within"]
# Acts that take a task forward. The turns that a simulated user wastes on purpose do not count.
_EARNEST = ("intent", "inform", "press", "say")


class Breach(NamedTuple):
    at: Moment
    # What else there is to say, beyond the values at that moment.
    detail: str = ""


@frozen(kw_only=True)
class Rule:
    """Makes one `demand` of its `event`, at each moment at which `when` holds."""

    case: Case
    demand: Demand
    event: Event
    when: Event | None = None
    turns: int | None = None
    seconds: float | None = None
    per: Expression | None = None
    fix: str = ""

    def judge(self, start: Moment) -> CaseJudgement | None:
        """Return None if the conversation could not have broken it."""
        tested = False
        try:
            for outcome in self._outcomes(start):
                if isinstance(outcome, Breach):
                    return CaseJudgement(case=self.case.id, fault=self._fault(outcome))
                tested |= outcome
        except Undecided as error:
            return CaseJudgement(case=self.case.id, doubt=str(error))
        return CaseJudgement(case=self.case.id) if tested else None

    def _outcomes(self, start: Moment) -> Iterator[Breach | bool]:
        """Yield for each occasion a breach, or whether there could have been one."""
        if self.demand == "never_twice":
            yield from self._repeats(start)
            return
        for at in self._occasions(start, self.when):
            if self.demand != "never" and self.event.call and at.step.calls is None:
                # Just where the rule is broken, there may be no call to show that calls are told.
                raise Undecided(
                    "a conversation shows no call, and nothing tells that none was made"
                )
            if self.demand == "after":
                yield self._preceded(at)
            elif self.demand in ("then", "within"):
                yield self._followed(at)
            elif self.demand == "always" and self.event.call:
                made = self.event.happens(at, within=True)
                yield Breach(at) if made is False else bool(made)
            else:
                yield from (self._kept(each) for each in self.event.moments(at))

    def _occasions(self, start: Moment, when: Event | None) -> Iterator[Moment]:
        for number, step in enumerate(start.steps):
            at, reply = start._replace(number=number), step.turn.reply
            if step.turn.said is None and not (reply.messages or reply.buttons or step.calls):
                continue
            if when is None:
                yield at
            elif when.user_says and not when.is_of_the_bot and number in at.guessed:
                continue
            else:
                # The turn that does what is banned may also clear the slots that ban it.
                within = self.demand == "never" and self.event.is_of_the_bot
                yield from (each for each in when.moments(at) if when.holds(each, within=within))

    def _kept(self, at: Moment) -> Breach | bool:
        event, within = self.event, self.when is not None and self.when.is_of_the_bot
        if event.is_of_calls and at.call is None and not event.call:
            return False
        is_ban = self.demand == "never"
        if is_ban and event.user_says and event.is_of_the_bot and not event.user_has_said(at):
            return False
        truth = event.holds(at, within=within)
        # A slot with no value tests no ban on values, and breaks a rule only at a named step.
        is_moot = is_ban or (self.when is None and not event.is_of_the_bot)
        if truth is False and is_moot and event.lacks_values(at, within=within):
            return False
        return Breach(at) if truth is is_ban else truth is not None

    def _preceded(self, at: Moment) -> Breach | bool:
        assert self.when is not None
        event, now = self.event, self.when.order(at)
        first = 0 if self.turns is None else max(at.number - self.turns + 1, 0)
        # What the bot said in the turn before is what this turn's user replied to.
        first -= bool(first and (event.says or event.button or event.asks))

        def is_earlier(each: Moment) -> bool:
            then = event.order(each)
            return then < now or (then == now and not then[1])

        steps = (at._replace(number=n, call=None) for n in range(at.number, first - 1, -1))
        moments = (each for step in steps for each in event.moments(step))
        found = any_of(event.holds(each, within=True) for each in moments if is_earlier(each))
        return Breach(at) if found is False else bool(found)

    def _followed(self, start: Moment) -> Breach | bool:
        """Follow a task until its end, or until the user is seen to have left it."""
        turns, seconds, places = 0, 0.0, set()
        for number in range(start.number, len(start.steps)):
            at = start._replace(number=number, call=None)
            turn, act = at.step.turn, at.step.turn.act
            if act and number > start.number:
                place, was_asked = (act.node, act.question), start.steps[number - 1].turn.question
                if act.wish or (act.node and place in places) or (act.intent and was_asked):
                    return False
                places.update([place] if act.kind in _EARNEST else [])
            if act is None or (act.kind in _EARNEST and not turn.trace.missed):
                turns, seconds = turns + (turn.said is not None), seconds + turn.seconds
            if self.turns is not None and turns > self.turns:
                return Breach(at, f"it took {counted(turns, 'turn')} or more")
            if self.seconds is not None and seconds > self.seconds:
                return Breach(at, f"the replies took over {self.seconds:g} s")
            is_over = turn.at_rest or turn.reply.ended
            if self.demand == "then":
                if (came := self._comes(start, at)) is not False:
                    return bool(came)
                if is_over:
                    return Breach(at, "the task ended without that")
                if turns == self.turns:
                    return Breach(at, f"that had not come after {counted(turns, 'turn')}")
            elif is_over or self.when is None:
                return self.turns is not None or seconds > 0
            elif not turn.followed:
                return False
        if self.demand == "then" and start.stops:
            if start.farewell >= start.number:
                return Breach(at, "the conversation ended without that")
            raise Undecided(
                f"a conversation stops before {self.event}, and nothing shows whether its task "
                "had ended. Give the rule a `within`"
            )
        return False

    def _comes(self, start: Moment, at: Moment) -> bool | None:
        assert self.when is not None
        began, event = self.when.order(start), self.event
        answers = (event.user_says or event.intent) and not event.is_of_the_bot
        if answers and self.when.is_of_the_bot and at.number == start.number:
            # The user spoke before the bot did.
            return False
        # A node may be entered after a call or a message, though it is listed before them.
        later = (m for m in event.moments(at) if m.call is None or event.order(m) > began)
        return any_of(event.holds(each, within=True) for each in later)

    def _repeats(self, start: Moment) -> Iterator[Breach | bool]:
        """A user who asks anew, once a task is done, may be served anew."""
        moments: dict[int, list[Moment]] = {}
        for at in self._occasions(start, self.event):
            moments.setdefault(at.number, []).append(at)
        seen: set[str] = set()
        request: str | None = None
        for number, step in enumerate(start.steps):
            intent, before = step.turn.trace.intent, start.steps[number - 1] if number else None
            rested = before is None or before.turn.at_rest or before.turn.said is None
            if intent and rested and (number not in moments or request in (None, intent)):
                seen, request = set(), intent
            for at in moments.get(number, ()):
                if self.event.node and before and _only_waits(self.event, before, step):
                    continue
                if (key := self.per.value(at) if self.per else "") is None:
                    continue
                name = json.dumps(key, sort_keys=True, default=str)
                yield Breach(at, "that had happened before") if name in seen else True
                seen.add(name)

    def __str__(self) -> str:
        is_implied = self.demand == "never" and self.when == self.event.place()
        when = f"when {self.when}, " if self.when and not is_implied else ""
        limits = [counted(self.turns, "turn")] if self.turns is not None else []
        limits += [f"{self.seconds:g} s"] if self.seconds is not None else []
        within = f" within {' and '.join(limits)}" if limits else ""
        per = f" for one `{self.per.source}`" if self.per else ""
        return (
            when
            + {
                "never": f"it must never be that {self.event}",
                "always": f"it must be that {self.event}",
                "after": f"it must have happened before{within} that {self.event}",
                "then": f"it must follow{within} that {self.event}",
                "never_twice": f"it must not happen twice{per} that {self.event}",
                "within": f"the task must end{within}" if when else f"each reply must come{within}",
            }[self.demand]
        )

    def _fault(self, breach: Breach) -> Fault:
        at, turn = breach.at, breach.at.step.turn
        about = self.when if self.demand == "after" and self.when else self.event
        facts = about.evidence(at)
        if self.when and self.when.is_of_calls and not about.is_of_calls:
            facts += self.when.evidence(at)[-1:]
        facts = list(dict.fromkeys(filter(None, [*facts, breach.detail])))
        said = "At the start" if turn.said is None else f"After {quote(turn.said)}"
        reply = " ".join(turn.reply.messages)
        did = f"the bot said {quote(reply)}" if reply else "the bot said nothing"
        message = f"The rule {quote(self.case.name)} is broken: {self}. {said} {did}"
        return Fault(
            cause="rule_broken",
            severity="error",
            element=self.case.id,
            where=self.case.where,
            line=turn.line,
            said=turn.said or "",
            observed=reply,
            advice=(
                f"{message}, and {'; '.join(facts)}." if facts else f"{message}.",
                self.fix or "Change the bot so that it keeps the rule, or correct the rule.",
            ),
        )


def _only_waits(event: Event, before: Step, step: Step) -> bool:
    """To stay at a node is not to come to it again."""
    entered = not event.traced.isdisjoint(step.turn.trace.passed or ())
    return before.turn.trace.node in event.traced and not entered
