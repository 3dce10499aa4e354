"""What a run tests of a bot when that is not all of it. `docs/guides/changes.md` describes it."""

from collections.abc import Mapping
from typing import Literal

from attrs import field, frozen

from botsim_core.api.finding import Finding, Line


@frozen(kw_only=True)
class Part:
    """What is to be tested in one language.

    Attributes:
        elements: The nodes, questions, transitions and intents, and the parts of subagents.
        required: What was edited, or named on its own. Each must be tested before the run can pass.
        texts: The training phrases and the values that were added or removed. All are tried.
        follows: A conversation goes on to its end after it has left the part.
        reworded: Only words have changed, and none of them depends on a slot.
        whole: Everything is planned, as in a full run.
    """

    elements: tuple[str, ...] = ()
    required: tuple[str, ...] = ()
    texts: tuple[str, ...] = ()
    follows: bool = False
    reworded: bool = False
    whole: bool = False

    def has(self, element: str) -> bool:
        return self.whole or element in self.elements


@frozen(kw_only=True)
class Edit:
    """A part of the design that differs from the base. One that is gone has its old names."""

    element: str
    kind: Literal["added", "removed", "edited"]
    where: str


@frozen(kw_only=True)
class Scope:
    """The content of `scope.json`. A full run has none.

    Attributes:
        only: By pattern of `run.only`, the nodes and intents that it names.
        changed_since, commit: The base as the user named it, and as git does.
        files: Those that differ from the base, the overlay and the settings among them.
        whole: Why the whole bot is played all the same, if it is.
        parts: By the code of each of the run's languages.
    """

    only: Mapping[str, tuple[str, ...]] = field(factory=dict)
    changed_since: str = ""
    commit: str = ""
    edits: tuple[Edit, ...] = ()
    files: tuple[str, ...] = ()
    whole: str = ""
    parts: Mapping[str, Part] = field(factory=dict)

    @property
    def is_unchanged(self) -> bool:
        return bool(self.changed_since) and not (self.edits or self.files or self.whole)


@frozen(kw_only=True)
class BehaviourChange:
    """A turn that the bot now answers differently. It is for a reviewer to read, and fails no run.

    Attributes:
        element, where: The edit that is its likeliest cause, as in `Finding`.
        way: The shortest conversation that shows it, up to the user's message, as it goes now.
        before, after: The bot's reply at the base, and now.
        count: How many conversations show it.
        language: For a bot with several, the one in which it shows.
    """

    element: str
    where: str
    way: tuple[Line, ...]
    before: tuple[Line, ...]
    after: tuple[Line, ...]
    count: int = 1
    language: str = ""


@frozen(kw_only=True)
class Baseline:
    """The content of `baseline.json`: what the base did, where this run had reason to ask.

    Attributes:
        findings: By language, those of the base, under the ids that they would have in this run.
        not_played: Why only lint has read the base, if so.
    """

    findings: Mapping[str, tuple[Finding, ...]] = field(factory=dict)
    changes: tuple[BehaviourChange, ...] = ()
    not_played: str = ""
