"""The agenda-based user: it decides each act by its policy rules, and words it with the NLG."""

from collections import Counter
from collections.abc import Awaitable, Sequence
from itertools import chain, product

from attrs import evolve

from botsim_core.api.design import Question
from botsim_core.api.goal import UserAct
from botsim_core.api.models import Draft
from botsim_core.api.policy import BotAct
from botsim_core.api.user import GiveUp, UserView
from botsim_core.design.actmap import question_act
from botsim_core.simulate.agenda import Agenda
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.simulate.nlg import TemplateNLG, draft_text, keeps_values
from botsim_core.simulate.observer import Stuck
from botsim_core.simulate.situation import UserSituation
from botsim_core.simulate.subagent_user import SubagentSpeaker
from botsim_core.simulate.tracking.hypotheses import place_of
from botsim_core.symbolic.state import State
from botsim_core.text.seeds import pick

# A question that comes back this often, whatever the answer, will never stop coming.
ROUNDS = 4
_SPARE_TURNS = 40
_REROUTES = 2


class AgendaUser:
    """The default `User`."""

    async def respond(self, view: UserView) -> UserAct | GiveUp | None:
        assert isinstance(view, DialogState)
        if view.goal.text and not view.goal.agenda:
            return GiveUp(
                reason=(
                    "this conversation is described in free text, which only a user played by a "
                    "language model can follow"
                )
            )
        if (speaker := view.memory.get("agenda")) is None:
            speaker = view.memory["agenda"] = (
                SubagentSpeaker(view, lambda acts: _Speaker(view, acts).respond)
                if view.context.index.subagents
                else _Speaker(view, view.goal.agenda)
            )
        return await speaker.respond()


class _Speaker:
    """Works through one goal's agenda."""

    def __init__(self, dialog: DialogState, agenda: Sequence[UserAct]) -> None:
        self.dialog = dialog
        self.context = context = dialog.context
        self.index = context.index
        self.goal = goal = dialog.goal
        # The goal's habit, while it has yet to show.
        self.habit = context.habits.get(goal.habit)
        self._arrived = goal.habit_at == self.index.design.start
        takes_silence = context.traits.takes_silence
        acts = [act for act in agenda if act.kind != "silence" or takes_silence]
        self.agenda = Agenda(self.index, acts)
        self.situation = UserSituation(dialog)
        # How often each question was answered with nothing planned for it.
        self.unplanned: Counter[str] = Counter()
        self._reroutes = _REROUTES

    async def respond(self) -> UserAct | GiveUp | None:
        states = self.dialog.states
        planned, state = self.agenda.next_for(states)
        if planned is None and state.question is None and self._finds_way(state):
            planned, state = self.agenda.next_for(states)
        question, names = state.question, self.dialog.context.index.names
        if planned is None and self._is_done(state):
            return None
        if self._goes_round(question):
            reason = f"the bot took none of BotSIM's answers to {names.of(place_of(state))}"
            return Stuck(reason=reason, at=state, circling=True)
        if (act := await self._decide(planned, state)) is None:
            reason = f"BotSIM knows no value for {names.slot(question.slot)}" if question else ""
            return Stuck(reason=reason, at=state) if question else None
        if state is not states[0]:
            act = evolve(act, node=state.node, question=question.id if question else None)
        return await self._word(act, question) if act.kind == "inform" and not act.text else act

    def _finds_way(self, state: State) -> bool:
        """Plan anew from here, if the bot has left the plan while most of it is still to do."""
        dialog, goal, acts = self.dialog, self.goal, self.agenda.acts
        wanted = not dialog.probed if goal.probe else 2 * len(acts) > len(goal.agenda)
        if not (acts and wanted and self._reroutes) or goal.habit or self.index.design.loose:
            return False
        self._reroutes -= 1
        way, at = self.context.router.way(state, acts, dialog.mocks, self.situation.rng)
        acts[:at] = way
        return bool(way)

    def _is_done(self, state: State) -> bool:
        dialog, goal = self.dialog, self.goal
        # A habit that sets in at the start has no planned act to come before.
        if not dialog.transcript or (self.habit and not dialog.turns):
            return False
        if dialog.probed and not goal.finish:
            # Where two intents open alike, only the rest of the dialog tells which was taken.
            return state.question is None or not dialog.rival()
        if not goal.finish and not self.agenda.acts:
            return True
        node = self.index.nodes[state.node]
        at_rest = node.final or node.id == self.index.design.start or not self.agenda.acts
        return state.question is None and at_rest

    def _goes_round(self, question: Question | None) -> bool:
        rounds = self.unplanned[question.id] if question else 0
        return rounds >= ROUNDS or self.dialog.turns >= 2 * len(self.goal.agenda) + _SPARE_TURNS

    async def _decide(self, planned: UserAct | None, state: State) -> UserAct | None:
        """Return the first answer that a rule gives to what the bot wants."""
        self.situation.advance(state, planned)
        bot_acts = self._bot_acts(state)
        first = [(bot_acts[-1], self.habit)] if self.habit and self._has_arrived(state) else []
        for bot_act, rule in chain(first, product(bot_acts, self.context.rules)):
            act = rule.respond(bot_act, self.situation)
            if act is not None and not isinstance(act, UserAct) and isinstance(act, Awaitable):
                act = await act
            if act is not None and (act.kind != "silence" or self.context.traits.takes_silence):
                self._strike_out(act, planned, state)
                return act
        return None

    def _strike_out(self, act: UserAct, planned: UserAct | None, state: State) -> None:
        if act is planned:
            self.agenda.done(act)
        elif planned and (act.kind, act.intent) == (planned.kind, planned.intent):
            slots = {answer.slot for answer in act.answers}
            if act.intent or all(answer.slot in slots for answer in planned.answers):
                self.agenda.done(planned)
        elif state.question is not None and act.kind == "inform" and act.promised:
            self.unplanned[state.question.id] += 1
        if act.wish:
            self.habit = None

    def _has_arrived(self, state: State) -> bool:
        self._arrived |= any(question.id == self.goal.habit_at for question in state.asking)
        return self._arrived

    def _bot_acts(self, state: State) -> list[BotAct]:
        """Acts that the design names come first, then the one that the bot's place implies."""
        turn, last, question = self.dialog.turn, self.dialog.tracker.last, state.question
        text, buttons = turn.messages[-1] if turn.messages else "", tuple(turn.buttons)
        due = last.path.said if last else ()
        kinds = [said.message.act for said in due if said.message and said.message.act]
        if question is None:
            kinds.append("request_intent")
        elif last and last.path.missed and last.before.state.question == question:
            kinds.append("retry")
        else:
            kinds.append(question_act(self.index, question))
        return [BotAct(kind=kind, text=text, question=question, buttons=buttons) for kind in kinds]

    def _replies(self, act: UserAct, asked: Question | None) -> tuple[str, ...]:
        """Return the design's own sentences for an answer, unless the overlay has some."""
        if asked is None or not asked.replies or [a.slot for a in act.answers] != [asked.slot]:
            return ()
        reworded = self.index.overlay.templates.keys() & {"inform", f"inform.{asked.slot}"}
        return () if reworded else asked.replies

    async def _word(self, act: UserAct, asked: Question | None) -> UserAct:
        """Return an answer with its text. Wording that loses a value gives way to the template."""
        seed, nlg = self.dialog.seed + len(self.dialog.history), self.context.nlg
        if replies := self._replies(act, asked):
            text = pick(replies, seed, "reply").replace("{value}", act.answers[0].text)
            return evolve(act, text=text)
        sentence = self.goal.worded and not self.unplanned
        sentences = self.context.language.sentences if sentence else ()
        draft = text = draft_text(act.answers, self.index.overlay, seed, sentences)
        if type(nlg) is not TemplateNLG and not self.goal.strict:
            prompt = next(reversed(self.dialog.turn.messages), "")
            worded = await nlg.word(
                Draft(answers=act.answers, text=draft, prompt=prompt, seed=seed)
            )
            text = worded if keeps_values(worded, act.answers) else draft
        # A team's templates that replace the bare value are as much a promise as it is.
        bare = ", ".join([answer.text for answer in act.answers])
        promised = text == bare or (text == draft and not sentence)
        return evolve(act, text=text, source=act.source if promised else "generated")
