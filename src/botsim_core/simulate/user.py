"""The simulated user: it picks each act by its policy rules, and puts it into words."""

from collections import Counter
from collections.abc import Sequence
from itertools import chain, product

from attrs import evolve

from botsim_core.api.client import BotTurn, Traits
from botsim_core.api.design import Question
from botsim_core.api.goal import Goal, UserAct
from botsim_core.api.models import NLG, Draft
from botsim_core.api.ontology import Ontology
from botsim_core.api.policy import BotAct, Habit, PolicyRule
from botsim_core.design.actmap import question_act
from botsim_core.design.index import Index
from botsim_core.simulate.agenda import Agenda
from botsim_core.simulate.nlg import TemplateNLG, draft_text, keeps_values
from botsim_core.simulate.situation import UserSituation
from botsim_core.simulate.tracking.hypotheses import Match
from botsim_core.symbolic.state import State
from botsim_core.text.seeds import pick


class User:
    """Pursues one goal."""

    def __init__(
        self,
        index: Index,
        ontology: Ontology,
        goal: Goal,
        seed: int,
        rules: Sequence[PolicyRule],
        nlg: NLG,
        traits: Traits,
        habit: Habit | None = None,
    ) -> None:
        self.index = index
        self.goal = goal
        self.seed = seed
        self.rules = rules
        # The goal's habit, while it has yet to show.
        self.habit = habit
        self._arrived = goal.habit_at == index.design.start
        self.nlg = nlg
        acts = [act for act in goal.agenda if act.kind != "silence" or traits.takes_silence]
        self.takes_silence = traits.takes_silence
        self.agenda = Agenda(index, acts)
        self.situation = UserSituation(
            index, ontology, goal, seed, takes_silence=traits.takes_silence
        )
        self._asked: Question | None = None
        # How often each question was answered with nothing planned for it.
        self.unplanned: Counter[str] = Counter()

    def choose(
        self, planned: UserAct | None, state: State, turn: BotTurn, last: Match | None
    ) -> UserAct | None:
        """Return the first answer that a rule gives to what the bot wants."""
        self.situation.advance(state, planned)
        self._asked = state.question
        bot_acts = self._bot_acts(state, turn, last)
        first = [(bot_acts[-1], self.habit)] if self.habit and self._has_arrived(state) else []
        for bot_act, rule in chain(first, product(bot_acts, self.rules)):
            act = rule.respond(bot_act, self.situation)
            if act is None or (act.kind == "silence" and not self.takes_silence):
                continue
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
            return act
        return None

    def _has_arrived(self, state: State) -> bool:
        self._arrived |= any(question.id == self.goal.habit_at for question in state.asking)
        return self._arrived

    def _bot_acts(self, state: State, turn: BotTurn, last: Match | None) -> list[BotAct]:
        """Acts that the design names come first, then the one that the bot's place implies."""
        question, buttons = state.question, tuple(turn.buttons)
        text = turn.messages[-1] if turn.messages else ""
        kinds = (
            [s.message.act for s in last.path.said if s.message and s.message.act] if last else []
        )
        if question is None:
            kinds.append("request_intent")
        elif last and last.path.missed and last.before.state.question == question:
            kinds.append("retry")
        else:
            kinds.append(question_act(self.index, question))
        return [BotAct(kind=kind, text=text, question=question, buttons=buttons) for kind in kinds]

    def _replies(self, act: UserAct) -> tuple[str, ...]:
        """Return the design's own sentences for an answer, unless the overlay has some."""
        asked = self._asked
        if asked is None or not asked.replies or [a.slot for a in act.answers] != [asked.slot]:
            return ()
        reworded = self.index.overlay.templates.keys() & {"inform", f"inform.{asked.slot}"}
        return () if reworded else asked.replies

    async def word(self, act: UserAct, turn: BotTurn) -> UserAct:
        """Return `act` with its text. Wording that loses a value gives way to the template's."""
        seed = self.seed + len(self.situation.history)
        if act.kind == "inform" and not act.text and (replies := self._replies(act)):
            text = pick(replies, seed, "reply").replace("{value}", act.answers[0].text)
            act = evolve(act, text=text)
        elif act.kind == "inform" and not act.text:
            sentence = self.goal.worded and not self.unplanned
            draft = text = draft_text(act.answers, self.index.overlay, seed, sentence=sentence)
            if type(self.nlg) is not TemplateNLG and not self.goal.strict:
                prompt = turn.messages[-1] if turn.messages else ""
                worded = await self.nlg.word(
                    Draft(answers=act.answers, text=draft, prompt=prompt, seed=seed)
                )
                text = worded if keeps_values(worded, act.answers) else draft
            # A team's templates that replace the bare value are as much a promise as it is.
            bare = ", ".join([answer.text for answer in act.answers])
            promised = text == bare or (text == draft and not sentence)
            act = evolve(act, text=text, source=act.source if promised else "generated")
        self.situation.history.append(act)
        return act
