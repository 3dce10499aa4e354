"""Judging a dialog: it must open with its own words, take each answer, and come to its success."""

from collections import defaultdict
from typing import Any, NamedTuple

from attrs import evolve

from botsim_core import (
    BotTurn,
    Fault,
    Goal,
    JudgedTurn,
    JudgeSetup,
    Kind,
    Question,
    UserAct,
    has_question_mark,
    quote,
)
from botsim_original import faults
from botsim_original.act_names import FALLBACK, MENU, OPENER, RETRY, SUCCESS
from botsim_original.replies import Replies, Reply
from botsim_original.values import CHOICES, Mismatch, mismatches

_MISHEARD = ("intent_missed", "intent_confused")


class _Turn(NamedTuple):
    act: UserAct
    line: int


class DialogJudge:
    """Goes by the words alone, since a trace names what an act map does not have."""

    def __init__(self, replies: Replies, goal: Goal, setup: JudgeSetup) -> None:
        self.replies = replies
        self.index = replies.index
        self.setup = setup
        # What the user has still to say, and has said.
        self.planned = list(goal.agenda)
        self.history: list[_Turn] = []
        # What the last reply came to. Each step of judging it amends this.
        self.now = JudgedTurn(node=self.index.design.start)
        # The first words that the design lacks.
        self.unproved: tuple[str, str] | None = None
        self.requested = False
        self.dialog = ""
        # The other dialogs that would have said all the same.
        self._alike: list[str] = []
        # What the bot said before it was nudged.
        self._idle: list[BotTurn] = []
        self._greeted = False
        # The user has answered a question that the bot may not have asked.
        self._guessed = False
        self._given: dict[str, str] = {}
        self._answered: set[str] = set()
        # By question, the answers that led back to the menu.
        self._detours: dict[str, set[str]] = defaultdict(set)
        self._covered = {Kind.NODE.of(self.index.design.start)}

    def open(self, turn: BotTurn) -> None:
        self._greeted = bool(turn.messages) or self.setup.traits.greets

    def due(self, act: UserAct) -> list[str]:
        """Nothing tells what comes next, but each dialog must open, and come to its success."""
        name = act.intent or self.dialog
        if name not in self.index.intents:
            return []
        end = self.replies.nodes.get((name, SUCCESS))
        ending = [Kind.NODE.of(end.id)] if end else []
        return [Kind.INTENT.of(name), Kind.TRANSITION.of(name), *ending]

    def only_small_talk(self, act: UserAct, turn: BotTurn) -> bool:
        heard = self.replies.hear(turn.messages)
        idle = bool(heard) and self.replies.read(heard, act.intent or self.dialog).is_idle
        if idle and not turn.ended and not turn.halt:
            if all(earlier is not turn for earlier in self._idle):
                self._idle.append(turn)
            return True
        return False

    async def follow(self, act: UserAct, turn: BotTurn, line: int) -> JudgedTurn:
        question = self.now.question
        self.history.append(_Turn(act, line))
        self.now = JudgedTurn(node=self.now.node, question=question)
        asked = question.id if question else None
        same = (a for a in self.planned if (a.kind, a.intent) == (act.kind, act.intent))
        if done := next((a for a in same if a.intent or a.question == asked), None):
            self.planned.remove(done)
        await self._read(act, turn, question)
        return evolve(
            self.now,
            unproved=self.unproved,
            covered=frozenset(self._covered),
            requested=self.requested,
            rival=next(iter(self._alike), ""),
        )

    async def _read(self, act: UserAct, turn: BotTurn, question: Question | None) -> None:
        self.dialog = act.intent or self.dialog
        self._given.update((answer.slot, answer.text) for answer in act.answers)
        messages = [text for each in (*self._idle, turn) for text in each.messages]
        before = self.replies.hear([text for each in self._idle for text in each.messages])
        self._idle, heard = [], self.replies.hear(messages)
        exact = self.replies.read(heard, self.dialog)
        if exact.unknown:
            guess = self.replies.guess
            heard = tuple([await guess(h) if h.text in exact.unknown else h for h in heard])
        reply = self.replies.read(heard, self.dialog) if exact.unknown else exact
        if unsure := reply.unknown if self.setup.rewords else exact.unknown:
            self.unproved = self.unproved or ("unrecognised_message", quote(unsure[0]))
        onward = bool(reply.asks) or SUCCESS in reply.acts
        self._guessed |= reply.asks != exact.asks and not self.setup.rewords
        self._alike = self._also_fit(reply, opening=act.intent is not None)
        if self._broke_down(exact, turn, onward=onward):
            return
        # Blame rests on words that the design has, and never on a guess at others.
        proof = reply if self.setup.rewords else exact
        # A bot that has asked, or was nudged with no word, need not go on.
        waits = before and (
            has_question_mark(before[-1].text[-2:]) or not self.index.language.nudge
        )
        if before and (RETRY in proof.acts or (waits and not onward)):
            self._give_up(
                "unrecognised_message",
                "the bot may only have replied to the word with which BotSIM asked it to go on",
            )
        elif before and not onward and not unsure:
            self._unfinished(reply, " ".join(each.text for each in before))
        elif act.intent is not None and not self._has_opened(reply, proof):
            return
        elif question is not None and self._is_refused(proof, question):
            self._refused(question, reply)
        elif proof.foreign:
            self._strayed(proof)
        elif unsure and not onward:
            self._stop()
        else:
            self._go_on(reply, turn, question)

    def _also_fit(self, reply: Reply, *, opening: bool) -> list[str]:
        others = [d for d in self.index.intents if d != self.dialog] if opening else self._alike
        others_replies = ((name, self.replies.read(reply.heard, name)) for name in others)
        return [
            name
            for name, other in others_replies
            if not other.foreign and (self._opens(other, name) if opening else not other.is_idle)
        ]

    def _opens(self, reply: Reply, dialog: str) -> bool:
        if (dialog, OPENER) in self.replies.nodes:
            return OPENER in reply.acts
        return bool(reply.asks) or SUCCESS in reply.acts

    def _broke_down(self, reply: Reply, turn: BotTurn, *, onward: bool) -> bool:
        halt, element = turn.halt, Kind.NODE.of(self.dialog)
        if halt and halt.cause == "not_emulated":
            self._give_up(halt.cause, halt.detail)
        elif halt:
            self._blame(halt.cause, element, reply, observed=halt.detail)
        elif reply.crash and not (onward and reply.crash in reply.unknown):
            self._blame(
                "webhook_failed", element, reply, advice=faults.failure(self.dialog, reply.crash)
            )
        elif not reply.heard and not (turn.buttons or turn.cards or turn.ended):
            self._blame("silent", element, reply)
        return self.now.node is None

    def _has_opened(self, reply: Reply, proof: Reply) -> bool:
        """Follow the reply to a request. False means that nothing more is to be made of it."""
        name = self.dialog
        greeted, self._greeted = self._greeted, True
        if self._opens(reply, name) and not (proof.foreign and self._alike):
            self.requested = True
            self._covered |= {kind.of(name) for kind in (Kind.INTENT, Kind.TRANSITION, Kind.NODE)}
            self.now = evolve(self.now, taken=True)
            return True
        refused = not proof.acts.isdisjoint((FALLBACK, RETRY))
        if MENU in reply.acts and not (greeted or refused or proof.foreign or reply.asks):
            return False
        self.requested = True
        if self._alike and (proof.foreign or (not reply.unknown and proof.heard == reply.heard)):
            self._misheard_as(self._alike[0], reply)
        elif refused or (MENU in proof.acts and not reply.asks):
            self._misheard_as("", reply)
        elif self.unproved or (name, OPENER) not in self.replies.nodes:
            self._give_up(*self.unproved or ("unrecognised_message", quote(reply.text)))
        else:
            self._lacks(OPENER, reply.text, reply)
        return False

    def _misheard_as(self, other: str, reply: Reply) -> None:
        asked = next(each for each in reversed(self.history) if each.act.intent)
        if self.index.intents[self.dialog].literal and asked.act.source == "design":
            took = f"took for {quote(other)}" if other else "did not understand"
            label = f"{quote(asked.act.text)}, which is only a dialog's name"
            self._give_up("no_value", f"the bot {took} {label}: add utterances")
        else:
            cause = "intent_confused" if other else "intent_missed"
            self._blame(cause, Kind.INTENT.of(self.dialog), reply, asked, subject=other)

    def _is_refused(self, reply: Reply, question: Question) -> bool:
        again = {asked.id for asked in reply.asks} == {question.id} and SUCCESS not in reply.acts
        return (again and not self._wants_more(question)) or bool(reply.acts & {RETRY, FALLBACK})

    def _refused(self, question: Question, reply: Reply) -> None:
        act = self.history[-1].act
        value = act.answers[0].text if act.answers else act.text
        element = Kind.ENTITY.of(question.entity)
        advice = faults.refusal(act.text, question.slot, value, reply.text)
        self._blame("entity_missed", element, reply, value=value, advice=advice)

    def _wants_more(self, question: Question) -> bool:
        return any(act.question == question.id for act in self.planned)

    def _strayed(self, reply: Reply) -> None:
        if self._alike:
            self._misheard_as(self._alike[0], reply)
            return
        advice = faults.straying(self.dialog, reply.foreign[0], reply.text)
        self._blame("wrong_route", Kind.NODE.of(self.dialog), reply, advice=advice)

    def _go_on(self, reply: Reply, turn: BotTurn, question: Question | None) -> None:
        self._check_values(reply)
        self._answered.update([question.id] if question else ())
        start = self.index.design.start
        if SUCCESS in reply.acts:
            node = self.replies.nodes[self.dialog, SUCCESS].id
            self.now = evolve(self.now, node=node, question=None, ended=True)
        elif reply.asks and not turn.ended:
            asked = min(reply.asks, key=lambda asked: asked.id in self._answered)
            node = self.index.asked_at[asked.id].id
            self.now = evolve(self.now, node=node, question=asked)
        elif MENU in reply.acts and not turn.ended and question and self._may_detour(question):
            node, self.now = start, evolve(self.now, node=start, question=None)
        else:
            self._unfinished(reply, reply.text)
            return
        if node == start and not any(act.intent for act in self.planned):
            self._give_up(
                "no_value",
                f"none of BotSIM's answers led the dialog {quote(self.dialog)} to success",
            )
        self._covered.add(Kind.NODE.of(node))

    def _may_detour(self, question: Question) -> bool:
        """A choice may lead back to the menu, as "anything else?" does, but not every choice."""
        entity = self.index.entity(question.entity)
        choices = 2 if entity.system == "boolean" else len(entity.values)
        self._detours[question.id].add(self._given.get(question.slot, ""))
        return len(self._detours[question.id]) < choices <= CHOICES

    def _unfinished(self, reply: Reply, text: str) -> None:
        if (self.dialog, SUCCESS) not in self.replies.nodes:
            self._give_up(
                "unrecognised_message", f"the dialog {quote(self.dialog)} has no {SUCCESS}"
            )
        elif not self.requested or (not reply.heard and self.unproved):
            self._give_up("unrecognised_message", quote(text))
        else:
            self._lacks(SUCCESS, text, reply)

    def _lacks(self, act: str, text: str, reply: Reply) -> None:
        if act in reply.begun:
            self._give_up("unrecognised_message", f"{quote(text)} is only part of a listed {act}")
            return
        element = Kind.NODE.of(self.replies.nodes[self.dialog, act].id)
        advice = faults.lack(self.dialog, act, self.history[-1].act.text, text)
        self._blame("wrong_message", element, reply, advice=advice)

    def _check_values(self, reply: Reply) -> None:
        for heard in reply.heard:
            for slot, mismatch in mismatches(self.index, self._given, heard):
                if mismatch is Mismatch.UNCLEAR:
                    self.unproved = self.unproved or ("unrecognised_message", quote(heard.text))
                    continue
                empty = mismatch is Mismatch.EMPTY
                self._note(
                    self.history[-1],
                    cause="unfilled_placeholder" if empty else "entity_wrong",
                    element=Kind.NODE.of(self.dialog),
                    observed=heard.text,
                    subject=slot,
                    value="" if empty else self._given[slot],
                    doubt=faults.SYNONYMS if mismatch is Mismatch.LISTED else "",
                )

    def _blame(
        self, cause: str, element: str, reply: Reply, at: _Turn | None = None, **details: Any
    ) -> None:
        """Stop at a reply that does not fit. After a guess at the question, it proves nothing."""
        at, details = at or self.history[-1], {"observed": reply.text, **details}
        if at.act.source == "generated" and cause in (*_MISHEARD, "entity_missed"):
            details |= {"doubt": faults.GENERATED, "analytics_only": cause in _MISHEARD}
        if not self._guessed:
            self._note(at, cause=cause, element=element, **details)
        self._stop()

    def _note(self, at: _Turn, **details: Any) -> None:
        fault = Fault(severity="error", said=at.act.text, line=at.line, **details)
        fault = evolve(fault, severity="warning") if fault.doubt else fault
        self.now = evolve(self.now, faults=(*self.now.faults, fault))

    def _give_up(self, cause: str, detail: str) -> None:
        self.unproved = cause, detail
        self._stop()

    def _stop(self) -> None:
        self.now = evolve(self.now, node=None)
