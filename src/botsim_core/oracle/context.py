"""What the oracles of one run share, so that none of it is worked out for each conversation."""

from functools import cached_property

from botsim_core.api.design import Assign, Call
from botsim_core.design.index import Index


class OracleContext:
    """Facts about a design. It holds no conversation."""

    def __init__(self, index: Index) -> None:
        self.index = index

    @cached_property
    def slots(self) -> set[str]:
        """Every slot that a user, an action or a call sets."""
        actions = [action for _, action in self.index.each_action()]
        assigned = (action.slot for action in actions if isinstance(action, Assign))
        returned = (slot for action in actions if isinstance(action, Call) for slot in action.sets)
        return {*self.index.user_slots, *assigned, *returned}

    @cached_property
    def menus(self) -> set[tuple[str, ...]]:
        """The buttons of each message that has some."""
        return {m.say.buttons for m in self.index.messages.values() if m.say.buttons}
