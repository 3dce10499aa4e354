"""Following a `loose` design, by what a plugin's judge says of each reply."""

from collections.abc import Sequence

from botsim_core.api.client import BotTurn
from botsim_core.api.element import Kind
from botsim_core.api.goal import UserAct
from botsim_core.api.loose import JudgedTurn, LooseJudge
from botsim_core.simulate.matching.alignment import EXACT
from botsim_core.simulate.tracking.context import TrackingContext
from botsim_core.simulate.tracking.hypotheses import Hypothesis, Match
from botsim_core.simulate.tracking.interpretation import Unproved
from botsim_core.simulate.tracking.tracker import Tracker
from botsim_core.symbolic.state import Path, State, Stimulus


class LooseTracker(Tracker):
    """Has one hypothesis, which is the judge's word."""

    def __init__(self, context: TrackingContext, judge: LooseJudge) -> None:
        super().__init__(context, {})
        self.judge = judge
        start = self.index.design.start
        self._judged = JudgedTurn(node=start, covered=frozenset([Kind.NODE.of(start)]))

    @property
    def covered(self) -> frozenset[str]:
        return self._judged.covered

    def rival(self, intent: str, *, likely: bool) -> str:
        sure = likely and self.history[0].act.source == "design"
        return "" if sure else self._judged.rival

    async def open(self, turn: BotTurn) -> None:
        self.judge.open(turn)

    def explains(self, act: UserAct, turn: BotTurn) -> bool:
        return False

    def ways(self, act: UserAct, before: Sequence[Hypothesis]) -> tuple[tuple[str, ...], ...]:
        return (due,) if (due := tuple(self.judge.due(act))) else ()

    def only_small_talk(self, act: UserAct, turn: BotTurn) -> bool:
        return self.judge.only_small_talk(act, turn)

    async def follow(self, act: UserAct, turn: BotTurn, line: int) -> None:
        self._record(act, self.observation(turn), line)
        self._judged = judged = await self.judge.follow(act, turn, line)
        self.heard.judged, self.requested = judged, judged.requested
        self.heard.unproved = Unproved(*judged.unproved) if judged.unproved else None
        if judged.taken:
            before, stimulus = self.hypotheses[0], Stimulus("intent", act.intent, text=act.text)
            self.last = Match(before, stimulus, Path(before.state, intent=act.intent), EXACT, False)
        if judged.node is None:
            self.lost = True
        else:
            asking = (judged.question,) if judged.question else ()
            state = State(judged.node, self.index.design.start, asking=asking, ended=judged.ended)
            self.hypotheses = [Hypothesis(state)]
