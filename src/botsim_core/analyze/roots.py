"""Which faults have one root, and which of them bear out a lint finding."""

from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Literal, NamedTuple, TypeAlias

from botsim_core.analyze.evidence import example_of
from botsim_core.analyze.missing_routes import MissingRoutes
from botsim_core.analyze.shared_messages import SharedMessages
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import ENTITY_CAUSES, INTENT_CAUSES, Episode, Fault
from botsim_core.api.finding import Finding
from botsim_core.design.index import Index
from botsim_core.text.words import normalise, words


class FaultRoot(NamedTuple):
    """What the faults of one finding have in common."""

    cause: str
    element: str
    subject: str
    # What else keeps them apart from other faults, if anything does.
    sort: Literal["", "error", "warning", "wish", "analytics"] = ""
    # The route that was due, while it is open whether that or the intent is at fault.
    route: str = ""


# A number is that of the lint finding which the faults bear out.
Root: TypeAlias = FaultRoot | int


def is_analytics(root: Root) -> bool:
    return isinstance(root, FaultRoot) and root.sort == "analytics"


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
            self._habits[root].add(episode.habit if fault.doubt_kind == "unpromised" else "")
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
            return FaultRoot(fault.cause, element, wished or fault.subject, "analytics")
        if fault.wish:
            # One habit meets the same lack at many questions, and one change mends them all.
            return FaultRoot(fault.cause, "", episode.habit or fault.wish.did, "wish")
        own = FaultRoot(fault.cause, self.wordings.element(fault), fault.subject)
        if fault.cause in INTENT_CAUSES + ENTITY_CAUSES:
            # The other users have met it too, unless the habit is its cause.
            is_common = fault.doubt_kind == "unpromised" and episode.habit
            route = self._routes.meant(fault)
            own = own._replace(sort="error" if is_common else fault.severity, route=route)
        return next(self._explaining(fault, example_of(fault, episode).seed), own)

    def settled(self, root: Root) -> Root:
        """Return the root that it comes to, by what only the whole run shows."""
        if isinstance(root, int) or is_analytics(root):
            return root
        if root.cause == "wrong_route" and len(habits := self._habits.get(root, ())) == 1:
            # A bot that goes astray only after one habit's act has failed on that act.
            return self._habit_roots.get(min(habits), root)
        if root.route and self._routes.is_gone(root.element, root.route):
            return FaultRoot("intent_missed", root.route, "", root.sort)
        return root._replace(route="")

    def rivals(self, root: Root) -> list[FaultRoot]:
        """Return each root that a longer or shorter run might give it."""
        if isinstance(root, int) or not root.route:
            return []
        return [root, FaultRoot("intent_missed", root.route, "")]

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
