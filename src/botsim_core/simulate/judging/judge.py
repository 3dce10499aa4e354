"""The judge: it follows one conversation through the design, and notes each fault."""

from collections.abc import Sequence

from attrs import evolve

from botsim_core.design.finding import Severity
from botsim_core.design.state import Mock, Problem, Said, State
from botsim_core.design.text import quote
from botsim_core.design.walk import Walker
from botsim_core.generate.goal import UserAct
from botsim_core.simulate.client import BotTurn
from botsim_core.simulate.episode import INTENT_CAUSES, Fault
from botsim_core.simulate.judging.bench import Bench, before_greeting
from botsim_core.simulate.judging.courses import Course, Evidence, Reading
from botsim_core.simulate.judging.departure import (
    button_faults,
    departure,
    designed_fault,
    effect_faults,
    value_faults,
)
from botsim_core.simulate.judging.doubts import Doubts
from botsim_core.simulate.judging.flips import at_root
from botsim_core.simulate.judging.forks import failed_call, fork
from botsim_core.simulate.judging.mishearing import Exchange, Mishearing, explain, rival
from botsim_core.simulate.judging.renaming import without_new_names
from botsim_core.simulate.judging.stimuli import OPENING, stimuli
from botsim_core.simulate.reading.echo import rendered
from botsim_core.simulate.reading.phrasing import keeps_content

# More ways than this for one turn add nothing to what it leaves untested.
_WAYS = 8


class Judge:
    """Keeps every course of the design that explains what the bot has said.

    Call `open` once, and then `judge` for each reply until `lost` is set. `courses` is never empty.
    The conversation has passed only if `faults`, `unproved` and `omitted` all stay empty.
    """

    # A fault in a reply that came only after a nudge may be the nudge's.
    doubts_nudges = True
    # The goal's request has been judged, though its agenda goes on.
    requested = False

    def __init__(self, bench: Bench, mocks: dict[str, Sequence[Mock]]) -> None:
        self.bench = bench
        self.index = bench.index
        self.walker = Walker(bench.index, mocks=mocks)
        start = self.index.design.start
        self.courses = [Course(State(start, start))]
        self.history: list[Exchange] = []
        self.faults: list[Fault] = []
        # Why no pass can be proved: a cause, and its detail.
        self.unproved: tuple[str, str] | None = None
        # What the client could not emulate.
        self.omitted = ""
        # The conversation cannot be followed any further.
        self.lost = False
        # What the last turn came to, by the likeliest course.
        self.last: Reading | None = None
        self._complete = True
        # Each answer that was repeated wrongly: its slot, its text, and what was made of it.
        self._misquoted: set[tuple[str, str, str]] = set()
        self.doubts = Doubts(bench.index, bench.traits)

    @property
    def covered(self) -> frozenset[str]:
        return frozenset.intersection(*(course.covered for course in self.courses))

    def rival(self, intent: str, *, likely: bool) -> str:
        """Return an intent that, by the text alone, the bot may as well have taken."""
        alike = self.history[-1].evidence.trace is None and intent in self.bench.open_alike
        found = rival(self.history, likely=likely) if alike else None
        return found[1] if found else ""

    async def open(self, turn: BotTurn) -> None:
        """Judge what the bot says unasked."""
        if self.bench.traits.greets or turn.messages:
            await self.judge(OPENING, turn, 0)
            return
        self.courses = before_greeting(self.walker) if self.walker.mocks else self.bench.ungreeted

    def only_small_talk(self, act: UserAct, turn: BotTurn) -> bool:
        """Tell whether the real reply to `act` may be yet to come."""
        if turn.trace or turn.ended or self.bench.traits.emulated:
            return False
        if not all(map(self.bench.reader.is_small_talk, filter(str.strip, turn.messages))):
            return False
        evidence = self.evidence(turn)
        return bool(evidence.texts) and not any(r.holds for r in self._read(evidence, act))

    async def judge(self, act: UserAct, turn: BotTurn, line: int) -> None:
        """Judge the reply to `act`, which stands at `line` of the transcript."""
        evidence = self.evidence(turn)
        readings = self._read(evidence, act)
        if evidence.is_routine(readings):
            self.history.append(Exchange(self.courses, act, evidence, line))
            self.doubts.enter(act, readings)
            self.follow(evidence, readings)
            return
        if not any(r.holds for r in readings) and (plain := without_new_names(self.index, turn)):
            renamed = self.evidence(plain)
            others = self._read(renamed, act)
            if any(r.holds for r in others):
                evidence, readings = renamed, others
        now = Exchange(self.courses, act, evidence, line)
        self.history.append(now)
        self.omitted = self.omitted or turn.omitted
        if not any(r.holds for r in readings) and await self._find_near(evidence, readings):
            readings = [evidence.hold(r.before, r.stimulus, r.path) for r in readings]
        self._complete &= evidence.complete
        best = evidence.likeliest(readings)
        self.doubts.enter(act, best if best[0].holds else readings)
        if not self._broke_off(now, readings):
            if best[0].holds:
                self._accept(now, best)
            else:
                self._diagnose(now, best)
        self.doubts.leave(evidence)

    def give_up(self, cause: str, detail: str) -> None:
        """Stop following the conversation, with no blame and no pass."""
        self.unproved, self.lost = (cause, detail), True

    def evidence(self, turn: BotTurn) -> Evidence:
        return Evidence(self.walker, self.bench.aligner, self.bench.traits, turn)

    def _read(self, evidence: Evidence, act: UserAct) -> list[Reading]:
        return [
            reading
            for course in self.courses
            for stimulus in stimuli(self.index, course.state, act)
            for reading in evidence.read(course, stimulus)
        ]

    def explains(self, act: UserAct, turn: BotTurn) -> bool:
        """Tell whether a reply to `act` is one that is due, without following it."""
        return bool(turn.messages) and any(r.holds for r in self._read(self.evidence(turn), act))

    def ways(self, act: UserAct, courses: Sequence[Course] = ()) -> tuple[tuple[str, ...], ...]:
        """Return the elements of each way that the design has for the turn after `act`."""
        paths = (
            path
            for course in courses or self.courses
            for stimulus in stimuli(self.index, course.state, act)
            for path in self.walker.step(course.state, stimulus)
        )
        ways = ((*[f"intent:{p.intent}"] * bool(p.intent), *p.trail) for p in paths)
        return tuple(dict.fromkeys(tuple(dict.fromkeys(way)) for way in ways))[:_WAYS]

    async def _find_near(self, evidence: Evidence, readings: list[Reading]) -> bool:
        """Ask the NLU about the texts that the design lacks. Tell whether any may be reworded."""
        reader = self.bench.reader
        unknown = [t for t in evidence.texts if not reader.recognise(t)]
        due: list[Said] = [s for r in readings for s in (*r.before.owed, *r.path.said)]
        wordings = {s.message.id: rendered(s) for s in due if s.message} if unknown else {}
        evidence.near = {text: await reader.near(text, wordings) for text in unknown}
        return any(evidence.near.values())

    def _broke_off(self, now: Exchange, readings: list[Reading]) -> bool:
        """Deal with a turn that the bot did not finish, or that the design cannot finish."""
        evidence, halt = now.evidence, now.evidence.turn.halt
        if (cause := _breaking_cause(now, readings)) is None:
            return False
        alike = [r for r in readings if r.path.problem and r.path.problem.cause == cause]
        reading = min(alike or readings, key=lambda r: (-r.shared, r.fit.cost, not r.path.hazy))
        path = reading.path
        if alike and path.problem:
            element = path.problem.element
            self.courses = evidence.follow([reading])
        else:
            element = (failed_call if cause == "webhook_failed" else fork)(reading, evidence)
        if cause == "not_emulated":
            self.give_up(cause, halt.detail if halt else str(self.index.place(element)))
            return True
        if cause == "loop" and not alike and (lapse := self._lapse([reading], evidence)):
            self.note(lapse, now)
            self.lost = True
            return True
        fault = designed_fault(cause, element, reading, evidence)
        # Where no reply of a webhook leads the design there, none excuses the bot.
        sure = cause == "webhook_failed" or (not alike and self._complete)
        self.note(evolve(fault, designed=bool(alike), doubt="" if sure else fault.doubt), now)
        self.lost = True
        return True

    def _accept(self, now: Exchange, best: list[Reading]) -> None:
        """The messages that were due came. Check the values, effects, buttons and wording."""
        evidence, reading = now.evidence, best[0]
        wrong = list(value_faults(reading, evidence))
        misheard = any(fault.element.startswith("entity:") for fault in wrong)
        if not misheard and (lapse := self._lapse(best, evidence)):
            self.follow(evidence, best)
            self.note(lapse, now)
            self.lost = True
            return
        again = self._misquoted_again(reading)
        for fault in wrong:
            if fault.subject not in again:
                self.note(fault, now)
        if self.bench.traits.tells_buttons:
            for fault in min((list(button_faults(r, evidence)) for r in best), key=len):
                self.note(fault, now)
        for said, text in () if self.bench.rewords else reading.fit.near:
            self._reworded(now, said, text)
        if self._is_another_menu(evidence, best):
            self.unproved = self.unproved or _unrecognised(", ".join(evidence.turn.buttons))
        self.follow(evidence, best)
        if (problem := reading.path.problem) and all(r.path.problem for r in best):
            self._meet(problem, reading, now)

    def _meet(self, problem: Problem, reading: Reading, now: Exchange) -> None:
        """The bot has followed its design into a fault that the design itself holds."""
        evidence = now.evidence
        # The bot may have words of its own where the design has none, and so may a real call.
        calls = (call.name for call in reading.path.called)
        mocked = any(not s.message for s in reading.path.said) and not all(
            map(evidence.is_real, calls)
        )
        spoke = evidence.texts or evidence.turn.buttons or evidence.turn.cards or mocked
        if problem.cause != "silent" or not spoke:
            fault = designed_fault(problem.cause, problem.element, reading, evidence)
            self.note(evolve(fault, designed=True), now)
        self.lost = problem.cause != "silent"

    def _is_another_menu(self, evidence: Evidence, best: list[Reading]) -> bool:
        """Tell whether the whole reply is buttons that the design has at another place."""
        if evidence.texts or evidence.located or any(reading.path.offered for reading in best):
            return False
        return tuple(evidence.turn.buttons) in self.bench.menus

    def _misquoted_again(self, reading: Reading) -> set[str]:
        """Return the slots whose wrong value an earlier message has shown, which is one root."""
        flaws = (flaw for flaw in reading.fit.flaws if flaw.kind == "other")
        found = {(flaw.gap.slot, flaw.gap.held.text, flaw.found) for flaw in flaws}
        blamed = {fault.subject for fault in self.faults if fault.severity == "error"}
        again = {slot for slot, text, _ in found & self._misquoted if text and slot in blamed}
        self._misquoted |= found
        return again

    def _lapse(self, best: list[Reading], evidence: Evidence) -> Fault | None:
        """An action is at fault only on every course that fits, and after no earlier fault."""
        found = [next(effect_faults(reading, evidence), None) for reading in best]
        if found[0] and all(found) and self._complete and not self.faults:
            return at_root(found[0], best[0], evidence)
        return None

    def _reworded(self, now: Exchange, said: Said, text: str) -> None:
        assert said.message is not None
        verbatim = now.evidence.verbatim
        if not now.evidence.located and not verbatim:
            self.unproved = self.unproved or _unrecognised(text)
        elif verbatim or not any(keeps_content(wording, text) for wording in rendered(said)):
            fault = Fault(cause="wrong_message", severity="error", element=said.message.owner)
            self.note(evolve(fault, expected=rendered(said)[0], observed=text), now)

    def follow(self, evidence: Evidence, readings: Sequence[Reading]) -> None:
        """Move on to where these readings leave the bot."""
        sound = [r for r in readings if not r.path.problem] or readings
        self.courses, self.last = evidence.follow(sound), sound[0]
        self._complete &= evidence.complete

    def _diagnose(self, now: Exchange, best: list[Reading]) -> None:
        """No course fits. Blame the earliest step that explains it: hearing, action, or route."""
        evidence, reading = now.evidence, best[0]
        if wrong := [f for f in value_faults(reading, evidence) if f.element.startswith("entity:")]:
            self.note(wrong[0], now)
            self.lost = True
        elif found := explain(self.history):
            self._misheard(found)
        elif lapse := self._lapse(best, evidence):
            self.note(lapse, now)
            self.lost = True
        elif (fault := departure(reading, evidence)) and self._is_proved(evidence):
            fault = at_root(fault, reading, evidence)
            self.note(fault, now)
            self.lost = fault.cause != "wrong_message" or not evidence.located
            if not self.lost:
                self.follow(evidence, best)
        else:
            self.give_up(*_unrecognised(next(iter([*reading.fit.extra, *evidence.texts]), "")))

    def _is_proved(self, evidence: Evidence) -> bool:
        """Blame needs every course tried, and must not rest on a guess at reworded text."""
        guessed = self.unproved is not None or any(evidence.near.values())
        sure = evidence.located or evidence.verbatim or self.bench.rewords
        return self._complete and (sure or not guessed)

    def _misheard(self, found: Mishearing) -> None:
        evidence = self.history[-1].evidence
        if found.cause and not self._is_proved(evidence) and evidence.trace is None:
            self.give_up(*_unrecognised(" ".join(evidence.texts)))
            return
        if found.cause:
            asked = [f"question:{q.id}" for c in found.exchange.courses for q in c.state.asking]
            meant = [e for r in self._meant(found.exchange) for e in r.path.trail[:1]]
            fault = Fault(
                cause=found.cause,
                severity="error",
                element=found.element,
                subject=found.subject,
                value=found.value,
                observed=" ".join(evidence.texts),
                doubt=found.doubt,
                suspects=tuple(dict.fromkeys(asked + meant)),
            )
            self.note(fault, found.exchange)
        self.lost = not found.readings or found.cause in INTENT_CAUSES
        if not self.lost:
            self.follow(evidence, found.readings)

    def _meant(self, exchange: Exchange) -> list[Reading]:
        course = exchange.courses[0]
        return exchange.evidence.read(course, next(stimuli(self.index, course.state, exchange.act)))

    def note(self, fault: Fault, exchange: Exchange) -> None:
        """Record a fault, as a warning if there is any doubt that the bot is to blame."""
        doubt = fault.doubt or self.doubts.about(fault, exchange)
        severity: Severity = "warning" if doubt else "error"
        said, line = exchange.act.text, exchange.line
        ours = bool(doubt) and self.doubts.is_ours(fault, doubt, exchange)
        fault = evolve(fault, severity=severity, doubt=doubt, analytics_only=ours)
        self.faults.append(evolve(fault, said=said, line=line))


def _breaking_cause(now: Exchange, readings: list[Reading]) -> str | None:
    """Return why a turn has no end: by the client's word, or else by the design's courses."""
    intent, trace = now.act.intent, now.evidence.trace
    if intent and trace and (trace.missed or trace.intent not in (None, intent)):
        # The request was misheard, and whatever broke did so after that.
        return None
    if halt := now.evidence.turn.halt:
        return halt.cause
    if any(r.holds and not r.path.problem for r in readings):
        return None
    causes = {r.path.problem.cause if r.path.problem else None for r in readings}
    if "not_emulated" in causes:
        return "not_emulated"
    return "loop" if causes == {"loop"} else None


def _unrecognised(text: str) -> tuple[str, str]:
    return "unrecognised_message", quote(text)
