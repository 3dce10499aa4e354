"""One goal of a migration: the conversations that it takes, and its episode."""

from collections.abc import Callable, Iterator, Sequence

from attrs import evolve

from botsim_core.api.episode import Episode, Fault
from botsim_core.api.goal import Goal
from botsim_core.api.migration import Rule, Task, Way
from botsim_core.api.suite import CaseJudgement
from botsim_core.generate.values import NONSENSE
from botsim_core.simulate.migration.reading import ALIKE, Reader
from botsim_core.simulate.migration.results import judge_task, lost, result_of
from botsim_core.simulate.migration.rules import RuleJudge
from botsim_core.simulate.migration.talk import Talk
from botsim_core.simulate.migration.values import judge_values
from botsim_core.simulate.observer import Judgement
from botsim_core.simulate.outcome import outcome_of
from botsim_core.simulate.tracking.interpretation import Unproved
from botsim_core.simulate.transport import Channel
from botsim_core.text.words import listing, quote, words

_NOT_TAKEN = ("missed", "another")


class TaskPlayer:
    """Plays one goal. `channel` opens a new conversation for each number."""

    def __init__(
        self, reader: Reader, goal: Goal, channel: Callable[[int], Channel], seed: int
    ) -> None:
        assert goal.task is not None
        self.reader, self.goal, self.channel, self.seed = reader, goal, channel, seed
        self.task: Task = goal.task
        self.talks: list[Talk] = []
        # By what was said first, how the bot meets nonsense.
        self._fallbacks: dict[tuple[str, ...], Talk] = {}

    async def play(self) -> Episode:
        task, refused, taken = self.task, list[Talk](), list[Talk]()
        is_stand_in = self.reader.context.traits.stand_in
        # A stand-in knows little but the new export's own words.
        own = [(task.new_opening,)] if task.new_opening and is_stand_in else []
        for opening in (*task.openings, *own):
            talk = await self._hold(task.way, task.rule, opening)
            if talk.ending == "broke":
                return self._episode(talk, [])
            if await self._is_refused(talk):
                refused.append(talk)
            elif not is_stand_in or not opening or await talk.fits():
                return self._episode(talk, await self._judged(talk))
            else:
                # It may have started a task of which the old bot knew nothing.
                taken.append(talk)
        if taken and (own or len(taken) >= len(refused)):
            return self._episode(taken[-1], await self._judged(taken[-1]))
        return self._episode(refused[0], [self._not_taken(refused, bool(own))])

    async def _judged(self, talk: Talk) -> list[CaseJudgement]:
        result = await result_of(talk)
        if talk.rule is None:
            return [judge_task(talk, result), *judge_values(talk, result)]
        judge = RuleJudge(
            talk, result, self.goal.case, lambda way: self._hold(way, None, talk.opening)
        )
        own = await judge.judgement()
        # What only a lost branch asks for goes with it.
        return [own, *(() if own.fault else judge_values(talk, result))]

    async def _hold(
        self, way: Way, rule: Rule | None, opening: Sequence[str], *, brief: bool = False
    ) -> Talk:
        talk = Talk(self.reader, self.task, way, rule, self.channel(len(self.talks)), self.seed)
        self.talks.append(talk)
        return await talk.hold(opening, only_opening=brief)

    async def _is_refused(self, talk: Talk) -> bool:
        """A bot that says it in words of its own says the same to nonsense."""
        if talk.ending in _NOT_TAKEN or not talk.opening or await talk.fits():
            return talk.ending in _NOT_TAKEN
        reply, lead = talk.turns[talk.opened].reply, tuple(talk.opening[:-1])
        if reply.turn.cards or (self.task.is_greeting and reply.closing):
            return False
        if lead not in self._fallbacks:
            self._fallbacks[lead] = await self._hold(Way(), None, (*lead, NONSENSE[0]), brief=True)
        fallback = self._fallbacks[lead]
        # A bot may put the same question to everyone before it turns to the request.
        led_nowhere = talk.opened == len(talk.turns) - 1 or talk.ending == "stuck"
        return led_nowhere and not fallback.error and words(fallback.last.text) == words(reply.text)

    def _not_taken(self, talks: Sequence[Talk], has_counterpart: bool) -> CaseJudgement:
        task, first = self.task, talks[0]
        said = listing(dict.fromkeys(talk.opening[-1] for talk in talks))
        turn = first.turns[first.opened]
        replied = (
            f"To the first it says {quote(turn.reply.text)}"
            if turn.reply.text
            else "It says nothing"
        )
        if has_counterpart:
            doubt = (
                "the new export has a task much like it, but BotSIM's own intent model matched it "
                f"to none of {said}"
            )
            return CaseJudgement(case=self.goal.case, doubt=doubt)
        if gate := next((talk for talk in talks if talk.ending == "stuck"), None):
            doubt = f"the new bot took no answer to {quote(gate.last.text)}, which it asks everyone"
            return CaseJudgement(case=self.goal.case, doubt=doubt)
        # Two old tasks may have become one, which begins as only one of them did.
        is_merged = any(
            talk.last.asked or not self.reader.is_of_other_task(talk.last, task, 2 * ALIKE)
            for talk in talks
            if talk.ending == "another"
        )
        if is_merged and not self.reader.context.traits.stand_in:
            doubt = f"the new bot seems to take {said} for another task. {replied}"
            return CaseJudgement(case=self.goal.case, doubt=doubt)
        told = (
            f"The new bot does not take the task {quote(task.name)}, on any of {said}. {replied}."
        )
        return lost(task.case, "task_lost", turn.line, told, "Add the task to the new bot.")

    def _breakdowns(self, talk: Talk) -> Iterator[Fault]:
        case, lines = self.task.case, talk.record.lines
        for line, crash in talk.crashes:
            said = lines[line].text if lines[line].speaker == "user" else ""
            unseen = crash.cause == "webhook_failed"
            yield Fault(
                cause=crash.cause,
                severity="error",
                element=case,
                subject=crash.call,
                said=said,
                observed=crash.observed,
                unseen=unseen,
                line=line,
            )
        if talk.error and talk.error.crashed:
            said, line = (lines[-1].text, len(lines) - 1) if lines else ("", 0)
            yield Fault(
                cause="crash",
                severity="error",
                element=case,
                said=said,
                observed=talk.error.detail,
                unseen=True,
                line=line,
            )

    def _episode(self, talk: Talk, found: Sequence[CaseJudgement]) -> Episode:
        """The transcript is that of the conversation that was judged, or of one that broke off."""
        goal = self.goal
        if broken := next((own for own in self.talks if own.ending == "broke"), None):
            talk, found = broken, []
        faults = [*(each.fault for each in found if each.fault), *self._breakdowns(talk)]
        doubt = next((each.doubt for each in found if each.doubt and each.case == goal.case), "")
        if broken and not broken.error and not faults:
            last = broken.last.turn
            # A mock made for the old bot may have led the new one there.
            doubt = f"the new bot broke off: {last.halt.detail if last.halt else last.omitted}"
            found = [CaseJudgement(case=goal.case, doubt=doubt)]
        error = talk.error
        judgements = [
            Judgement(faults=tuple(sorted(faults, key=lambda fault: fault.line))),
            Judgement(
                unproved=Unproved("not_emulated" if broken else "unclear", doubt) if doubt else None
            ),
        ]
        outcome, cause, detail = outcome_of(judgements, error.detail if error else None)
        return Episode(
            id=goal.id,
            outcome=outcome,
            cause=cause,
            transcript=tuple(talk.record.stored),
            intent=next((act.intent for act in goal.agenda), None),
            faults=tuple(
                evolve(fault, where=self.task.places.get(fault.element, ""))
                for fault in judgements[0].faults
            ),
            detail=detail,
            covered=self.task.covers if outcome == "passed" else (),
            completed=talk.ending == "rest",
            turns=sum(line.speaker == "user" for line in talk.record.lines),
            seconds=round(talk.channel.seconds, 6),
            retries=sum(own.channel.retries for own in self.talks),
            undelivered=error is not None
            and error.unprocessed
            and not any(own.channel.delivered for own in self.talks),
            gateway=error is not None and error.crashed and error.gateway,
            language=self.reader.context.index.design.language,
            case=goal.case,
            cases={each.case: each.doubt for each in found if not each.fault},
        )
