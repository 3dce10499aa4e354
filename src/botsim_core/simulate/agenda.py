"""Keeping a goal's planned acts in step with a conversation that may go another way."""

from collections.abc import Sequence

from botsim_core.api.goal import UserAct
from botsim_core.design.index import Index
from botsim_core.symbolic.state import State


class Agenda:
    """The acts that are still to do."""

    def __init__(self, index: Index, acts: Sequence[UserAct]) -> None:
        self.index = index
        self.acts = list(acts)

    def next_for(self, states: Sequence[State]) -> tuple[UserAct | None, State]:
        """Return the first act that fits where the bot may be, and that place."""
        first = self.acts[0] if self.acts else None
        if first and first.node is None and first.intent is None:
            # It was planned for no place, so it is simply the next thing to say.
            slots = {answer.slot for answer in first.answers}
            if not slots or any(question.slot in slots for question in states[0].asking):
                return first, states[0]
        for act in self.acts:
            for state in states:
                asked = state.question.id if state.question else None
                if act.node == state.node and act.question == asked:
                    return act, state
            # An answer can be overtaken, when the bot knows it already. A request cannot.
            if act.kind == "intent":
                break
        state = states[0]
        if state.question is None:
            node = self.index.nodes[state.node]
            for act in self.acts:
                if act.intent is not None and self.index.takes(node, None, act.intent):
                    return act, state
        return None, state

    def done(self, planned: UserAct) -> None:
        """Strike out an act, and those before it that the conversation passed by."""
        at = next(n for n, act in enumerate(self.acts) if act is planned)
        # With no order promised, any answer may be needed yet.
        del self.acts[at if self.index.design.loose else 0 : at + 1]
