"""Following a `loose` design, which lists what each dialog says and promises no order."""

from collections import defaultdict
from collections.abc import Sequence
from typing import Any

from botsim_core.api.client import BotTurn
from botsim_core.api.design import Question
from botsim_core.api.element import Kind
from botsim_core.api.goal import UserAct
from botsim_core.simulate.matching.alignment import EXACT
from botsim_core.simulate.matching.loose_values import CHOICES, Mismatch, mismatches
from botsim_core.simulate.matching.replies import FALLBACK, MENU, OPENER, RETRY, SUCCESS, Reply
from botsim_core.simulate.tracking.context import TrackingContext
from botsim_core.simulate.tracking.hypotheses import Hypothesis, Match
from botsim_core.simulate.tracking.interpretation import Departure, Unproved
from botsim_core.simulate.tracking.misrecognition import Exchange
from botsim_core.simulate.tracking.tracker import Tracker
from botsim_core.symbolic.state import Path, State, Stimulus
from botsim_core.text.words import quote


class LooseTracker(Tracker):
    """Goes by the words alone, since a trace names what such a design does not have."""

    def __init__(self, context: TrackingContext, agenda: Sequence[UserAct]) -> None:
        super().__init__(context, {})
        self.replies = context.replies
        # What the user has still to say.
        self.planned = list(agenda)
        # The first words that the design lacks.
        self.unproved: Unproved | None = None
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

    @property
    def covered(self) -> frozenset[str]:
        return frozenset(self._covered)

    def rival(self, intent: str, *, likely: bool) -> str:
        sure = likely and self.history[0].act.source == "design"
        return "" if sure else next(iter(self._alike), "")

    async def open(self, turn: BotTurn) -> None:
        self._greeted = bool(turn.messages) or self.context.traits.greets

    def explains(self, act: UserAct, turn: BotTurn) -> bool:
        return False

    def ways(self, act: UserAct, before: Sequence[Hypothesis]) -> tuple[tuple[str, ...], ...]:
        """Nothing tells what comes next, but each dialog must open, and come to its success."""
        name = act.intent or self.dialog
        if name not in self.index.intents:
            return ()
        end = self.replies.nodes.get((name, SUCCESS))
        return (
            (
                Kind.INTENT.of(name),
                Kind.TRANSITION.of(name),
                *([Kind.NODE.of(end.id)] if end else []),
            ),
        )

    def only_small_talk(self, act: UserAct, turn: BotTurn) -> bool:
        heard = self.replies.hear(turn.messages)
        idle = bool(heard) and self.replies.read(heard, act.intent or self.dialog).is_idle
        if idle and not turn.ended and not turn.halt:
            if all(earlier is not turn for earlier in self._idle):
                self._idle.append(turn)
            return True
        return False

    async def follow(self, act: UserAct, turn: BotTurn, line: int) -> None:
        question = self.hypotheses[0].state.question
        self._record(act, self.observation(turn), line)
        asked = question.id if question else None
        same = (a for a in self.planned if (a.kind, a.intent) == (act.kind, act.intent))
        if done := next((a for a in same if a.intent or a.question == asked), None):
            self.planned.remove(done)
        await self._read(act, turn, question)
        self.heard.unproved = self.heard.unproved or self.unproved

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
        if unsure := reply.unknown if self.context.rewords else exact.unknown:
            self.unproved = self.unproved or Unproved("unrecognised_message", quote(unsure[0]))
        onward = bool(reply.asks) or SUCCESS in reply.acts
        self._guessed |= reply.asks != exact.asks and not self.context.rewords
        self._alike = self._also_fit(reply, opening=act.intent is not None)
        if self._broke_down(exact, turn, onward=onward):
            return
        # Blame rests on words that the design has, and never on a guess at others.
        proof = reply if self.context.rewords else exact
        if before and (RETRY in proof.acts or (not onward and before[-1].text.endswith("?"))):
            self.give_up("unrecognised_message", "the reply after small talk may be to the nudge")
        elif before and not onward and not unsure:
            self._unfinished(reply, " ".join(each.text for each in before))
        elif act.intent is not None and not self._has_opened(reply, proof):
            return
        elif question is not None and self._is_refused(proof, question):
            self._refused(question, reply)
        elif proof.foreign:
            self._strayed(proof)
        elif unsure and not onward:
            self.lost = True
        else:
            self._go_on(reply, turn, question)

    def _also_fit(self, reply: Reply, *, opening: bool) -> list[str]:
        others = [d for d in self.index.intents if d != self.dialog] if opening else self._alike
        matches = ((name, self.replies.read(reply.heard, name)) for name in others)
        return [
            name
            for name, other in matches
            if not other.foreign and (self._opens(other, name) if opening else not other.is_idle)
        ]

    def _opens(self, reply: Reply, dialog: str) -> bool:
        if (dialog, OPENER) in self.replies.nodes:
            return OPENER in reply.acts
        return bool(reply.asks) or SUCCESS in reply.acts

    def _broke_down(self, reply: Reply, turn: BotTurn, *, onward: bool) -> bool:
        halt, element = turn.halt, Kind.NODE.of(self.dialog)
        if halt and halt.cause == "not_emulated":
            self.give_up(halt.cause, halt.detail)
        elif halt:
            self._depart(halt.cause, element, reply, observed=halt.detail)
        elif reply.crash and not (onward and reply.crash in reply.unknown):
            self._depart("webhook_failed", element, reply, about=reply.crash)
        elif not reply.heard and not (turn.buttons or turn.cards or turn.ended):
            self._depart("silent", element, reply)
        return self.lost

    def _has_opened(self, reply: Reply, proof: Reply) -> bool:
        """Follow the reply to a request. False means that nothing more is to be made of it."""
        act, name = self.history[-1].act, self.dialog
        greeted, self._greeted = self._greeted, True
        if self._opens(reply, name) and not (proof.foreign and self._alike):
            self.requested = True
            self._covered |= {kind.of(name) for kind in (Kind.INTENT, Kind.TRANSITION, Kind.NODE)}
            path = Path(self.hypotheses[0].state, intent=name)
            heard = Stimulus("intent", name, text=act.text)
            self.last = Match(self.hypotheses[0], heard, path, EXACT, False)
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
            self.give_up(*self.unproved or Unproved("unrecognised_message", quote(reply.text)))
        else:
            self._lacks(OPENER, reply.text, reply)
        return False

    def _misheard_as(self, other: str, reply: Reply) -> None:
        asked = next(each for each in reversed(self.history) if each.act.intent)
        if self.index.intents[self.dialog].literal and asked.act.source == "design":
            took = f"took for {other}" if other else "did not understand"
            label = f"{quote(asked.act.text)}, which is only a dialog's name"
            self.give_up("no_value", f"the bot {took} {label}: add utterances")
        else:
            cause = "intent_confused" if other else "intent_missed"
            self._depart(cause, Kind.INTENT.of(self.dialog), reply, asked, subject=other)

    def _is_refused(self, reply: Reply, question: Question) -> bool:
        again = {asked.id for asked in reply.asks} == {question.id} and SUCCESS not in reply.acts
        return (again and not self._wants_more(question)) or bool(reply.acts & {RETRY, FALLBACK})

    def _refused(self, question: Question, reply: Reply) -> None:
        act = self.history[-1].act
        value = act.answers[0].text if act.answers else act.text
        element = Kind.ENTITY.of(question.entity)
        self._depart("entity_missed", element, reply, value=value, about=question.slot)

    def _wants_more(self, question: Question) -> bool:
        return any(act.question == question.id for act in self.planned)

    def _strayed(self, reply: Reply) -> None:
        if self._alike:
            self._misheard_as(self._alike[0], reply)
            return
        self._depart("wrong_route", Kind.NODE.of(self.dialog), reply, about=reply.foreign[0])

    def _go_on(self, reply: Reply, turn: BotTurn, question: Question | None) -> None:
        self._check_values(reply)
        self._answered.update([question.id] if question else ())
        start = self.index.design.start
        if SUCCESS in reply.acts:
            node = self.replies.nodes[self.dialog, SUCCESS].id
            state = State(node, start, ended=True)
        elif reply.asks and not turn.ended:
            asked = min(reply.asks, key=lambda asked: asked.id in self._answered)
            node = self.index.asked_at[asked.id].id
            state = State(node, start, asking=(asked,))
        elif MENU in reply.acts and not turn.ended and question and self._may_detour(question):
            node, state = start, State(start, start)
        else:
            self._unfinished(reply, reply.text)
            return
        if node == start and not any(act.intent for act in self.planned):
            self.give_up("no_value", f"no answers were found that lead {self.dialog} to success")
        self._covered.add(Kind.NODE.of(node))
        self.hypotheses = [Hypothesis(state)]

    def _may_detour(self, question: Question) -> bool:
        """A choice may lead back to the menu, as "anything else?" does, but not every choice."""
        entity = self.index.vocabulary(question.entity).entity
        choices = 2 if entity.system == "boolean" else len(entity.values)
        self._detours[question.id].add(self._given.get(question.slot, ""))
        return len(self._detours[question.id]) < choices <= CHOICES

    def _unfinished(self, reply: Reply, text: str) -> None:
        if (self.dialog, SUCCESS) not in self.replies.nodes:
            self.give_up("unrecognised_message", f"the dialog {self.dialog} has no {SUCCESS}")
        elif not self.requested or (not reply.heard and self.unproved):
            self.give_up("unrecognised_message", quote(text))
        else:
            self._lacks(SUCCESS, text, reply)

    def _lacks(self, act: str, text: str, reply: Reply) -> None:
        if act in reply.begun:
            self.give_up("unrecognised_message", f"{quote(text)} is only part of a listed {act}")
            return
        element = Kind.NODE.of(self.replies.nodes[self.dialog, act].id)
        self._depart("wrong_message", element, reply, about=act, quoted=text)

    def _check_values(self, reply: Reply) -> None:
        for heard in reply.heard:
            for slot, mismatch in mismatches(self.index, self._given, heard):
                if mismatch is Mismatch.UNCLEAR:
                    self.unproved = self.unproved or Unproved(
                        "unrecognised_message", quote(heard.text)
                    )
                    continue
                empty = mismatch is Mismatch.EMPTY
                found = Departure(
                    cause="unfilled_placeholder" if empty else "entity_wrong",
                    element=Kind.NODE.of(self.dialog),
                    observed=heard.text,
                    at=self.history[-1],
                    subject=slot,
                    value="" if empty else self._given[slot],
                    unsure=mismatch is Mismatch.LISTED,
                )
                self.heard.departures += (found,)

    def _depart(
        self, cause: str, element: str, reply: Reply, at: Exchange | None = None, **details: Any
    ) -> None:
        """Stop at a reply that does not fit. After a guess at the question, it proves nothing."""
        details = {"observed": reply.text, "at": at or self.history[-1], **details}
        if not self._guessed:
            self.heard.departures += (Departure(cause, element, **details),)
        self.lost = True
