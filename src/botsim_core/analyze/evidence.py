"""What the episodes with one root have in common."""

from collections import Counter
from collections.abc import Iterable, Sequence
from typing import NamedTuple

from attrs import define, field

from botsim_core.api.episode import Episode, Fault
from botsim_core.api.goal import Source

_EXAMPLES = 2000
# What lies beyond so many is not accepted with them, and shows as a finding of its own.
_SYMPTOMS = 2000


class Example(NamedTuple):
    """What a user said as the fault came, and the value in it that is at issue."""

    said: str
    value: str
    source: Source
    # The training phrase that it rewords.
    seed: str
    # It belongs to the eval split, so no fix may be made from it.
    held_out: bool
    only_a_test: bool = False


@define
class Evidence:
    """The shortest episode, and the shortest examples. Neither depends on the order of episodes."""

    fault: Fault
    episode: Episode
    count: int = 0
    # Where a wish was let down.
    places: set[str] = field(factory=set)
    _symptoms: set[str] = field(factory=set, init=False)
    _examples: Counter[Example] = field(factory=Counter, init=False)

    def add(self, fault: Fault, episode: Episode) -> None:
        self.count += 1
        if _rank(fault, episode) < _rank(self.fault, self.episode):
            self.fault, self.episode = fault, episode
        self._examples[example_of(fault, episode)] += 1
        if len(self._examples) > 2 * _EXAMPLES:
            self._examples = Counter(self.examples)

    def show(self, symptoms: Iterable[str]) -> None:
        self._symptoms.update(symptoms)
        if len(self._symptoms) > 2 * _SYMPTOMS:
            self._symptoms = set(self.symptoms)

    @property
    def symptoms(self) -> list[str]:
        return sorted(self._symptoms, key=lambda line: (len(line), line))[:_SYMPTOMS]

    def absorb(self, other: "Evidence") -> None:
        self.count += other.count
        self.show(other._symptoms)
        self.places |= other.places
        self._examples += other._examples
        if _rank(other.fault, other.episode) < _rank(self.fault, self.episode):
            self.fault, self.episode = other.fault, other.episode

    @property
    def examples(self) -> dict[Example, int]:
        """Each example with its count of episodes. Those that are held out come last."""
        ordered = sorted(self._examples, key=lambda e: (e.held_out, len(e.said), e))
        return {example: self._examples[example] for example in ordered[:_EXAMPLES]}

    @property
    def usable(self) -> dict[Example, int]:
        return {example: count for example, count in self.examples.items() if not example.held_out}


def merged(parts: Sequence[Evidence]) -> Evidence:
    whole = Evidence(parts[0].fault, parts[0].episode)
    for part in parts:
        whole.absorb(part)
    return whole


def example_of(fault: Fault, episode: Episode) -> Example:
    probe = episode.probe
    if probe is None or probe.text != fault.said:
        return Example(fault.said, fault.value, "design", "", held_out=False)
    held_out = probe.split == "eval"
    return Example(fault.said, fault.value, probe.source, probe.seed, held_out, probe.only_a_test)


def _rank(fault: Fault, episode: Episode) -> tuple[bool, bool, int, bool, int, str]:
    """A wish that was let down says more than the wrong route that followed from it."""
    length, name = len(episode.transcript), episode.id
    # A variant, such as one in capitals, would suggest that its oddity matters.
    is_variant = not name.startswith(episode.kind)
    return fault.severity != "error", fault.wish is None, length, is_variant, len(name), name
