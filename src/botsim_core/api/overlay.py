"""People's corrections, kept apart from the export so that they survive a new parse."""

from collections.abc import Mapping

from attrs import field, frozen


@frozen(kw_only=True)
class Accepted:
    """A finding that no longer fails the run, while it shows no more than this `covers`."""

    id: str
    reason: str
    # The finding's cause and place, for people.
    about: str = ""
    # Its symptoms. None covers whatever it shows.
    covers: tuple[str, ...] | None = None


@frozen(kw_only=True)
class Overlay:
    """The content of `botsim.overlay.toml`. A message is named by one of its designed texts."""

    format: int = 1
    # Messages that may come at any time and mean nothing.
    small_talk: tuple[str, ...] = ()
    # Paraphrases never to use.
    dropped_paraphrases: tuple[str, ...] = ()
    # Message to other wordings of it.
    wordings: Mapping[str, tuple[str, ...]] = field(factory=dict)
    # Message to the act that it performs.
    acts: Mapping[str, str] = field(factory=dict)
    # Slot or entity to the answers to give, in place of generated ones.
    values: Mapping[str, tuple[str, ...]] = field(factory=dict)
    # `inform`, or `inform.SLOT`, to sentences that hold `{value}`.
    templates: Mapping[str, tuple[str, ...]] = field(factory=dict)
    # Intent to paraphrases to add.
    paraphrases: Mapping[str, tuple[str, ...]] = field(factory=dict)
    accepted: tuple[Accepted, ...] = ()
