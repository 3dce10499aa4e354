"""A defect, with its place and its fix."""

import hashlib
import re
from typing import Literal, Self, TypeAlias

from attrs import field, frozen

from botsim_core.api.client import Trace
from botsim_core.api.design import Place

Severity: TypeAlias = Literal["error", "warning"]


@frozen(kw_only=True)
class Line:
    """One message of a transcript.

    Attributes:
        trace: On a turn's last line: what the platform told of the turn. It is stored only with
            `run.keep_traces`.
        seconds: On that line too, as a check gets it: how long the bot took. It is not stored.
    """

    speaker: Literal["user", "bot"]
    text: str
    buttons: tuple[str, ...] = ()
    trace: Trace | None = field(default=None, eq=False)
    seconds: float = field(default=0.0, eq=False)


@frozen(kw_only=True)
class Finding:
    """One problem of the bot: the faults that come from one mistake, or what a lint check saw.

    A lint finding absorbs the faults at its `element` whose cause is its own or one that it
    `explains`. If it has a `subject`, that must be the fault's, or what the user said.

    Attributes:
        element: The part of the design, as its kind and id: `intent:book`, `node:pay`,
            `transition:pay/0`, `question:pay/card` or `entity:city`.
        subject: The phrase, value or placeholder that it is about.
        also: Other elements at which the same root shows.
        episode: The shortest episode that shows it.
        accepted: Why the team accepted it, if it did.
        key: What the id is made from in place of `element`, whose name may hold a position that
            edits change. The core sets it.
        known_as: With no `element`, the id is made from `where` and `message`. This stands for
            `message` there, so that new words do not open accepted findings again.
        tries, failures: With `run.repeats`: the repeats that came to a verdict, and those that
            failed the same way.
        symptoms: What it showed, as in `Accepted.covers`. The core sets this and what follows.
        number: Tells apart the findings of one mistake. Symptoms that no acceptance covers make a
            finding of their own, with a higher number.
        blanket: Its acceptance lists no symptoms, and so would cover new ones too.
        check: The name of the plugin's check that found it, if one did.
        languages: For a bot with several, those of the run in which it was found.
        conversations: With logs: the real conversations that pass its place or, in an audit, show
            it.
        place: The file and the line at which it stands. The core sets it, where a file is known.
        opinion: The language model whose opinion it is, if it rests on one.
    """

    cause: str
    severity: Severity
    where: str
    message: str
    suggestion: str
    element: str = ""
    subject: str = ""
    explains: tuple[str, ...] = ()
    also: tuple[str, ...] = ()
    count: int = 1
    episode: str | None = None
    transcript: tuple[Line, ...] = ()
    accepted: str | None = None
    key: str = ""
    tries: int = 0
    failures: int = 0
    symptoms: tuple[str, ...] = ()
    number: int = 1
    blanket: bool = False
    check: str = field(default="", eq=False)
    languages: tuple[str, ...] = ()
    conversations: int = 0
    place: Place | None = field(default=None, eq=False)
    opinion: str = ""
    known_as: str = field(default="", eq=False)

    @classmethod
    def at(
        cls,
        place: Place | str,
        cause: str,
        message: str,
        suggestion: str,
        element: str = "",
        subject: str = "",
        *,
        error: bool = False,
        explains: tuple[str, ...] = (),
        also: tuple[str, ...] = (),
        known_as: str = "",
    ) -> Self:
        """Return what a lint check saw at `place`: a warning, unless it is an `error`."""
        return cls(
            cause=cause,
            severity="error" if error else "warning",
            where=str(place),
            message=message,
            suggestion=suggestion,
            element=element,
            subject=subject,
            explains=explains,
            also=also,
            known_as=known_as,
        )

    @property
    def id(self) -> str:
        """A name that unrelated edits of the export keep. An accepted warning hides no error."""
        part = self.key or self.element or self.where
        key = "\0".join((self.cause, self.severity, part, self.subject))
        name = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:10]
        return name if self.number == 1 else f"{name}-{self.number}"


def is_open_error(finding: Finding) -> bool:
    """It is an error that the team has not accepted, so it fails the run."""
    return finding.severity == "error" and finding.accepted is None


def split_id(name: str) -> tuple[str, int]:
    """Return the id of the first finding with the same root, and this one's `number`."""
    match = re.fullmatch(r"(.+)-([1-9][0-9]{0,8})", name)
    return (match[1], int(match[2])) if match else (name, 1)
