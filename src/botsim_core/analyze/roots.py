"""Which faults have one root, and which of them bear out a lint finding."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from botsim_core.analyze.evidence import example_of
from botsim_core.analyze.missing_routes import MissingRoutes
from botsim_core.analyze.shared_messages import SharedMessages
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import ENTITY_CAUSES, INTENT_CAUSES, Doubt, Episode, Fault
from botsim_core.api.finding import Finding
from botsim_core.design.index import Index
from botsim_core.text.words import normalise, words

# A fault's cause, element, subject, severity and, while it is open whether the route or the intent
# is at fault, that route; or the number of the lint finding that it is.
Root = tuple[str, str, str, str, str] | int
# In place of the severity, for faults that count only in the analytics.
_ANALYTICS = "analytics"


def is_analytics(root: Root) -> bool:
    return isinstance(root, tuple) and root[3] == _ANALYTICS


class RootCauses:
    """Add all episodes before asking what a root has `settled` to."""

    def __init__(self, index: Index, lint: Sequence[Finding]) -> None:
        self.index = index
        self.lint = lint
        self.wordings = SharedMessages(index)
        self._lint_at: dict[str, list[int]] = defaultdict(list)
        for number, finding in enumerate(lint):
            for element in dict.fromkeys((finding.element, *finding.also)):
                self._lint_at[element].append(number)
        # For each root, the habits after whose acts it came, with "" for any other episode.
        self._habits: dict[Root, set[str]] = defaultdict(set)
        # The root of the wishes that each habit had in vain.
        self._habit_roots: dict[str, Root] = {}
        self._routes = MissingRoutes(index)

    def add(self, episode: Episode) -> list[Root]:
        """Return the root of each of the episode's faults."""
        roots = [self.of(fault, episode) for fault in episode.faults]
        for root, fault in zip(roots, episode.faults, strict=True):
            self._habits[root].add(episode.habit if fault.doubt == Doubt.UNPROMISED else "")
            if fault.wish and episode.habit and not fault.analytics_only:
                known = self._habit_roots.get(episode.habit, root)
                self._habit_roots[episode.habit] = min(known, root, key=str)
        self._routes.add(episode)
        return roots

    def of(self, fault: Fault, episode: Episode) -> Root:
        """Misses that were promised stay apart from those that were not. Other faults do not."""
        if fault.analytics_only:
            wished = fault.wish and (episode.habit or fault.wish.did)
            element = "" if wished else fault.element
            return fault.cause, element, wished or fault.subject, _ANALYTICS, ""
        if fault.wish:
            # One habit meets the same lack at many questions, and one change mends them all.
            return fault.cause, "", episode.habit or fault.wish.did, "wish", ""
        apart = fault.severity if fault.cause in INTENT_CAUSES + ENTITY_CAUSES else ""
        if apart and fault.doubt == Doubt.UNPROMISED and episode.habit:
            # The other users have met it too, unless the habit is its cause.
            apart = "error"
        element = self.wordings.element(fault)
        own = fault.cause, element, fault.subject, apart, self._routes.meant(fault)
        return next(self._explaining(fault, example_of(fault, episode).seed), own)

    def settled(self, root: Root) -> Root:
        """Return the root that it comes to, by what only the whole run shows."""
        if isinstance(root, int) or is_analytics(root):
            return root
        cause, intent, subject, severity, route = root
        if cause == "wrong_route" and len(habits := self._habits.get(root, ())) == 1:
            # A bot that goes astray only after one habit's act has failed on that act.
            return self._habit_roots.get(min(habits), root)
        if not route:
            return root
        if self._routes.is_gone(intent, route):
            return "intent_missed", route, "", severity, ""
        return cause, intent, subject, severity, ""

    def rivals(self, root: Root) -> list[tuple[str, str, str]]:
        """Return each cause, element and subject that a longer or shorter run might give it."""
        if isinstance(root, int) or not root[4]:
            return []
        return [root[:3], ("intent_missed", root[4], "")]

    def _explaining(self, fault: Fault, seed: str) -> Iterator[int]:
        """Yield the lint findings that a fault bears out, the nearest first."""
        name = Element(fault.element).name
        about = [fault.subject]
        if fault.cause == "intent_confused":
            # Two intents that share a phrase are confused either way, but only on that phrase.
            owners = self.index.phrase_owners.get(words(seed or fault.said), ())
            about = [name, fault.subject] if {name, fault.subject} <= {*owners} else []
        subjects = {"", *map(normalise, (*about, fault.said, fault.value, seed))}
        near = [fault.element, *self.index.intent_of(fault.element)]
        # Where the design itself leads to a fault, its root may lie anywhere on the turn's way.
        for element in (*near, *(fault.suspects if fault.designed else ())):
            for number in self._lint_at.get(element, ()):
                finding = self.lint[number]
                same = fault.cause == finding.cause and (element in near or fault.cause == "loop")
                if (same or fault.cause in finding.explains) and (
                    self._is_about(finding, fault, subjects)
                ):
                    yield number

    def _is_about(self, finding: Finding, fault: Fault, subjects: set[str]) -> bool:
        if fault.cause == "intent_confused" and finding.subject in self.index.intents:
            # Of three intents with one phrase, it must name these two.
            pair = {fault.element, Kind.INTENT.of(fault.subject)}
            if finding.also and not pair <= {finding.element, *finding.also}:
                return False
        return normalise(finding.subject) in subjects or (fault.designed and not fault.subject)
