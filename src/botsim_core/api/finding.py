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
    """One message of a transcript."""

    speaker: Literal["user", "bot"]
    text: str
    buttons: tuple[str, ...] = ()
    # On a turn's last line: what the platform told of the turn.
    trace: Trace | None = field(default=None, eq=False)
    # On that line too, as a check gets it: how long the bot took. It is not stored.
    seconds: float = field(default=0.0, eq=False)


@frozen(kw_only=True)
class Finding:
    """Failures with one root, or what a lint check saw.

    A lint finding absorbs the faults at its `element` whose cause is its own or one that it
    `explains`. If it has a `subject`, that must be the fault's, or what the user said.
    """

    cause: str
    severity: Severity
    where: str
    message: str
    suggestion: str
    # The part of the design, as its kind and id: `intent:book`, `node:pay`, `transition:pay/0`,
    # `question:pay/card` or `entity:city`.
    element: str = ""
    # The phrase, value or placeholder that it is about.
    subject: str = ""
    explains: tuple[str, ...] = ()
    # Other elements at which the same root shows.
    also: tuple[str, ...] = ()
    count: int = 1
    # The shortest episode that shows it.
    episode: str | None = None
    transcript: tuple[Line, ...] = ()
    # Why the team accepted it, if it did.
    accepted: str | None = None
    # Stands for `element` in the id. The core sets it, as an element may be named by its position.
    key: str = ""
    # With `run.repeats`: the repeats that came to a verdict, and those that failed the same way.
    tries: int = 0
    failures: int = 0
    # What it showed, as in `Accepted.covers`. The core sets this and what follows.
    symptoms: tuple[str, ...] = ()
    # What a root shows beyond its acceptances is a finding of its own, with a higher number.
    number: int = 1
    # Its acceptance lists no symptoms, and so would cover new ones too.
    blanket: bool = False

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
        )

    @property
    def id(self) -> str:
        """A name that unrelated edits of the export keep. An accepted warning hides no error."""
        part = self.key or self.element or self.where
        key = "\0".join((self.cause, self.severity, part, self.subject))
        name = hashlib.sha256(key.encode(errors="replace")).hexdigest()[:10]
        return name if self.number == 1 else f"{name}-{self.number}"


def split_id(name: str) -> tuple[str, int]:
    """Return the id of the first finding with the same root, and this one's `number`."""
    match = re.fullmatch(r"(.+)-([1-9][0-9]{0,8})", name)
    return (match[1], int(match[2])) if match else (name, 1)
