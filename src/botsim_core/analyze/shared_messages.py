"""Messages that an export words in one place, and sends from several."""

from collections import defaultdict

from botsim_core.api.design import Place
from botsim_core.api.episode import Fault
from botsim_core.design.index import Index, Message


class SharedMessages:
    """A fault in such a message's words has one root, whichever part sent it."""

    def __init__(self, index: Index) -> None:
        self._sent_by: dict[str, list[Message]] = defaultdict(list)
        self._first_owner: dict[Place, str] = {}
        for message in index.messages.values():
            if message.say.place is not None:
                self._sent_by[message.owner].append(message)
                self._first_owner.setdefault(message.say.place, message.owner)

    def place(self, fault: Fault) -> Place | None:
        """Return where the words stand that a fault is about, if the design says."""
        messages = self._sent_by.get(fault.element, ())
        return next((message.say.place for message in messages if _is_about(fault, message)), None)

    def element(self, fault: Fault) -> str:
        """Return the one element that stands for all that send those words."""
        place = self.place(fault)
        return fault.element if place is None else self._first_owner[place]


def _is_about(fault: Fault, message: Message) -> bool:
    """A message that was left out, with none in its stead, is the fault of its sender."""
    if fault.cause == "unfilled_placeholder":
        return fault.subject in message.values
    if fault.cause != "wrong_message" or not fault.observed:
        return False
    return any(
        not template.is_blank and all(part in fault.expected for part in template.parts)
        for template in message.templates
    )
