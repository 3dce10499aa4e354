"""Telling a route that is gone from an intent that is poorly trained.

One episode cannot: either way, a training phrase is not understood. A whole run can.
"""

from collections import defaultdict

from botsim_core.api.element import Kind
from botsim_core.api.episode import INTENT_CAUSES, Episode, Fault
from botsim_core.design.index import Index
from botsim_core.text.words import words


class MissingRoutes:
    """Notes which intent routes were taken, and with which phrases the others were tried."""

    def __init__(self, index: Index) -> None:
        self.index = index
        self._taken: set[str] = set()
        # By intent, then route.
        self._missed: dict[str, dict[str, set[str]]] = defaultdict(lambda: defaultdict(set))

    def add(self, episode: Episode) -> None:
        self._taken.update(episode.covered)
        for fault in episode.faults:
            if route := self.meant(fault):
                self._missed[fault.element][route].add(words(fault.said))

    def meant(self, fault: Fault) -> str:
        """Return the route that a phrase, which trains its intent alone, should have taken."""
        if fault.cause not in INTENT_CAUSES or fault.severity != "error":
            return ""
        owners = self.index.phrase_owners.get(words(fault.said), [])
        routes = self.index.own_transitions(fault.suspects)
        if [fault.element] != [Kind.INTENT.of(owner) for owner in owners]:
            return ""
        found = (route for route in routes if [route.intent] == owners)
        return next((route.element for route in found), "")

    def is_gone(self, intent: str, route: str) -> bool:
        """No episode took it, and nothing speaks against the intent or the phrases themselves."""
        missed = self._missed[intent]
        elsewhere = {phrase for other in missed if other != route for phrase in missed[other]}
        sound = intent in self._taken or len(missed) == 1
        return route not in self._taken and sound and not missed[route] <= elsewhere
