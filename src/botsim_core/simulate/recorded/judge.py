"""Making an episode of a real conversation: by the design, by common sense, and by the checks."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Mapping, Sequence
from operator import attrgetter
from typing import NamedTuple

from attrs import evolve

from botsim_core.api.check import ConversationCheck
from botsim_core.api.client import BotTurn, Trace
from botsim_core.api.episode import Episode, Fault
from botsim_core.api.errors import BotsimError, PluginError
from botsim_core.api.finding import Line
from botsim_core.api.goal import Goal
from botsim_core.api.llm import ModelError, Tokens, counting, masking
from botsim_core.api.logs import LogSource, RecordingCheck
from botsim_core.api.recording import RecordedTurn, Recording
from botsim_core.api.suite import CaseJudgement, PlayedTurn, SuiteCheck
from botsim_core.plugins.registry import Registry
from botsim_core.simulate.checks import faults_in
from botsim_core.simulate.context import RunContext
from botsim_core.simulate.matching.gaps import raw_placeholders
from botsim_core.simulate.observer import Judgement, TurnCheck
from botsim_core.simulate.opinions import Readers, detail_of
from botsim_core.simulate.outcome import outcome_of
from botsim_core.simulate.recorded.following import Followed, Follower, has_reply
from botsim_core.simulate.recorded.privacy import Mask, masked_fault, masked_line
from botsim_core.simulate.tracking.interpretation import Unproved
from botsim_core.text.words import quote, words

# Stands for the place of a fault where no design tells it.
REPLIES = "design:replies"
_FIGURES = re.compile(r"\d+")
_MAY_BE_RAW = re.compile(r"[{%]|\$[a-z_]")


def shape_of(text: str) -> str:
    """Return the words of a text, in which all figures are alike."""
    return _FIGURES.sub("#", words(text))


def log_source(checks: Mapping[str, object]) -> LogSource:
    for check in checks.values():
        if isinstance(check, LogSource):
            return check
    raise BotsimError(
        "No check that is switched on can read logs. Install the plugin botsim-suites, and keep "
        "`logs` out of checks.disabled."
    )


class Judged(NamedTuple):
    """The `episode` is masked. `starts` has, by turn, the line at which it begins."""

    episode: Episode
    followed: Followed
    mask: Mask
    starts: Sequence[int]


class RecordingJudge:
    """Checks see a conversation as it was, and only what is stored of it is masked.

    With no `design`, the context's is a blank. A `live` conversation was held by this run.
    """

    def __init__(
        self,
        context: RunContext,
        checks: Mapping[str, object],
        registry: Registry,
        *,
        design: bool = True,
        live: bool = False,
    ) -> None:
        self.context = context
        self.registry = registry
        self.live = live
        self.source = log_source(checks)
        conformance = checks.get("conformance") if design else None
        assert conformance is None or isinstance(conformance, TurnCheck)
        self._suites = {n: c for n, c in checks.items() if isinstance(c, SuiteCheck)}
        self.follower = Follower(context, conformance, live=live, rules=bool(self._suites))
        others = {name: check for name, check in checks.items() if name not in self._suites}
        self._readers = {n: c for n, c in others.items() if isinstance(c, ConversationCheck)}
        self._auditors = {n: c for n, c in checks.items() if isinstance(c, RecordingCheck)}
        self.models = Readers(checks, [context.index.design.language])

    async def judge(self, goal: Goal, recording: Recording, *, foreign: bool = False) -> Judged:
        """A `foreign` one is in a language that neither the design nor the checks are in."""
        mask = self.source.mask(recording)
        with masking(mask), counting() as tokens:
            judged = await self._judge(goal, recording, mask, foreign=foreign)
        if tokens:
            return judged._replace(episode=evolve(judged.episode, tokens=sum(tokens, Tokens())))
        return judged

    async def _judge(
        self, goal: Goal, recording: Recording, mask: Mask, *, foreign: bool
    ) -> Judged:
        turns, failure = recording.turns, None
        lines, starts = _lines_of(turns)
        try:
            own_turns = () if foreign else turns
            followed = await self.follower.follow(evolve(recording, turns=own_turns))
        except ModelError as error:
            followed, failure = Followed([""] * len(turns), [""] * len(turns)), error
        if foreign:
            detail = f"the audit lacks its language, {recording.language}"
            blank = [""] * len(turns)
            followed = Followed(blank, blank, unproved=Unproved("other_language", detail))
        found = [*followed.faults]
        blamed = {(number, fault.cause) for number, fault in found}
        own = self._breakdowns(turns, followed, mask)
        found += ((number, fault) for number, fault in own if (number, fault.cause) not in blamed)
        faults = [evolve(fault, line=starts[number]) for number, fault in found]
        for name, fault in await self._checked(goal, recording, lines, foreign) if lines else ():
            placed = self._placed(fault, name, lines, starts, followed.places)
            faults.append(_doubted(placed, recording.gap))
        cases: dict[str, str] = {}
        for name, case in () if foreign else self._ruled(goal, turns, starts, followed):
            cases[case.case] = cases.get(case.case) or mask(case.doubt)
            faults += (
                [_doubted(evolve(case.fault, check=name), recording.gap)] if case.fault else []
            )
        if self.models.checks and not (foreign or failure):
            shown = [masked_line(line, mask, keep_trace=True) for line in lines]
            opinions, judged, failure = await self.models.read(goal, shown)
            placed_all = (
                self._placed(f, f.check, lines, starts, followed.places) for f in opinions
            )
            faults += (_doubted(fault, recording.gap) for fault in placed_all)
            cases |= judged
        faults = [masked_fault(fault, mask) for fault in sorted(faults, key=attrgetter("line"))]
        unproved = followed.unproved
        if failure:
            unproved = Unproved(failure.cause, detail_of(failure))
        elif recording.gap:
            unproved = Unproved("incomplete", recording.gap)
        elif not any(has_reply(turn.reply) for turn in turns):
            unproved = Unproved("incomplete", "the log has no reply of the bot")
        judgements = [Judgement(tuple(faults)), Judgement(unproved=unproved)]
        outcome, cause, detail = outcome_of(judgements, None)
        keep = self.context.keep_traces
        episode = Episode(
            id=goal.id,
            outcome=outcome,
            cause=cause,
            transcript=tuple([masked_line(line, mask, keep_trace=keep) for line in lines]),
            kind="log",
            intent=next(filter(None, followed.intents), None),
            faults=tuple(faults),
            detail=mask(detail_of(failure) if failure else detail),
            model_failure=failure.cause if failure else None,
            covered=tuple(sorted(followed.covered)),
            turns=sum(turn.text is not None for turn in turns),
            seconds=round(sum(turn.seconds for turn in turns), 6),
            language=self.context.index.design.language,
            source=mask(recording.where),
            cases={} if recording.gap else cases,
        )
        return Judged(episode, followed, mask, starts)

    def _breakdowns(
        self, turns: Sequence[RecordedTurn], followed: Followed, mask: Mask
    ) -> Iterator[tuple[int, Fault]]:
        """Yield what is wrong in any bot's reply, whether or not the design could be followed."""
        detector, said = self.context.crashes, ""
        for number, turn in enumerate(turns):
            reply, text = turn.reply, turn.text or ""
            said += "\n" + text
            before = followed.places[number - 1] if number else ""
            found: list[Fault] = []
            if reply.live_calls or any(map(detector.signs, reply.messages)):
                found += (
                    Fault(
                        cause=crash.cause,
                        severity="error",
                        element=detector.callers.get(crash.call, ""),
                        subject=crash.call,
                        observed=crash.observed,
                        unseen=crash.cause == "webhook_failed",
                    )
                    for crash in detector.of(reply, said)
                )
            # An emulator leaves unfilled what its mocks do not set, which the oracle knows.
            raw = (
                ()
                if self.context.traits.takes_mocks
                else filter(_MAY_BE_RAW.search, reply.messages)
            )
            for message in raw:
                found += _unfilled(message, said)
            if text and not (found or self.live) and _is_silent(turn):
                doubt = "the channel may have shown something that the log lacks"
                found.append(Fault(cause="silent", severity="warning", doubt=doubt))
            for fault in found:
                node = reply.trace.node if reply.trace else None
                named = f"reply:{quote(shape_of(mask(fault.observed or text)), 50)}"
                named = f"node:{node}" if node and not fault.observed else named
                named = f"call:{fault.subject or node or 'webhook'}" if fault.unseen else named
                yield number, evolve(fault, element=fault.element or before or named, said=text)

    async def _checked(
        self, goal: Goal, recording: Recording, lines: Sequence[Line], foreign: bool
    ) -> list[tuple[str, Fault]]:
        faults: list[tuple[str, Fault]] = []
        name = ""
        try:
            for name, check in () if foreign else self._readers.items():
                found = await faults_in(check.check_conversation(goal, lines))
                faults += [(name, fault) for fault in found]
            for name, auditor in () if self.live else self._auditors.items():
                faults += [(name, fault) for fault in auditor.check_recording(recording, lines)]
        except Exception:
            with self.registry.blaming("check", name):
                raise
        return faults

    def _ruled(
        self, goal: Goal, turns: Sequence[RecordedTurn], starts: Sequence[int], followed: Followed
    ) -> Iterator[tuple[str, CaseJudgement]]:
        """Yield what the team's rules make of a conversation, each after its check."""
        if not (self._suites and turns):
            return
        played = [] if turns[0].text is None else [PlayedTurn(line=0, said=None, reply=BotTurn())]
        # What a user writes in several messages in a row is one turn.
        earlier: list[str] = []
        for number, (turn, line) in enumerate(zip(turns, starts, strict=True)):
            reply, trace = turn.reply, turn.reply.trace or Trace()
            if not (has_reply(reply) or self.live):
                earlier += filter(None, [turn.text])
                continue
            said = turn.text and "\n".join((*earlier, turn.text))
            earlier = []
            if known := followed.played.get(number):
                played.append(evolve(known, line=line, said=said))
            else:
                played.append(
                    PlayedTurn(line=line, said=said, reply=reply, seconds=turn.seconds, trace=trace)
                )
        for name, suite in self._suites.items():
            with self.registry.blaming("check", name):
                found = list(suite.judge_turns(goal, played, self.context.traits))
            yield from ((name, case) for case in found)

    def _placed(
        self,
        fault: Fault,
        check: str,
        lines: Sequence[Line],
        starts: Sequence[int],
        places: Sequence[str],
    ) -> Fault:
        """Fill in what a check left out, as for a simulated conversation."""
        if not isinstance(fault, Fault) or not 0 <= fault.line < len(lines):
            raise PluginError(f"The check {check!r} gave something that is not a Fault at a line.")
        number = bisect_right(starts, fault.line) - 1
        shown, opener = lines[fault.line], lines[starts[number]]
        by_bot = shown.speaker == "bot"
        known = self.context.tracking.matcher.recognise(shown.text) if by_bot else []
        place = known[0].owner if known else places[number - 1] if number else ""
        return evolve(
            fault,
            element=fault.element or place or REPLIES,
            said=fault.said or (opener.text if opener.speaker == "user" else ""),
            observed=fault.observed or (shown.text if by_bot else ""),
            line=starts[number],
            check=check,
        )


def _lines_of(turns: Sequence[RecordedTurn]) -> tuple[tuple[Line, ...], list[int]]:
    """Return the transcript, whose turns each have their trace on their last line."""
    lines: list[Line] = []
    starts = []
    for turn in turns:
        starts.append(len(lines))
        reply = turn.reply
        if turn.text is not None:
            lines.append(Line(speaker="user", text=turn.text))
        texts = reply.messages or ([""] if reply.buttons or turn.text is None else [])
        lines += [Line(speaker="bot", text=text) for text in texts[:-1]]
        last = Line(speaker="bot", text=texts[-1]) if texts else lines.pop()
        if reply.trace or reply.buttons or turn.seconds:
            last = Line(
                speaker=last.speaker,
                text=last.text,
                buttons=tuple(reply.buttons),
                trace=reply.trace,
                seconds=turn.seconds,
            )
        lines.append(last)
    return tuple(lines), starts


def _unfilled(message: str, said: str) -> list[Fault]:
    """With no design to name the slots, only what no prose has counts as a placeholder."""
    raws = (item for item in raw_placeholders(message).items() if item[0] not in said)
    return [
        Fault(
            cause="unfilled_placeholder",
            severity="error",
            subject=slot,
            value=raw,
            observed=message,
        )
        for raw, slot in raws
        if "{" in raw or raw[0] == "%" or (raw[0] == "$" and "." in raw)
    ][:1]


def _is_silent(turn: RecordedTurn) -> bool:
    """Only a platform that tells what it heard has logged the whole turn."""
    reply, trace = turn.reply, turn.reply.trace
    told = trace is not None and (trace.node is not None or trace.missed is not None)
    return told and not (reply.messages or reply.buttons or reply.cards or reply.ended)


def _doubted(fault: Fault, gap: str) -> Fault:
    """What a check misses may stand in the part that the log lacks."""
    return (
        evolve(fault, severity="warning", doubt=gap) if gap and fault.severity == "error" else fault
    )
