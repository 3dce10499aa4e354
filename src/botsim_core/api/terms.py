"""What all parts of a design are made of: places in the export, conditions and values."""

from __future__ import annotations

from typing import TypeAlias

from attrs import frozen


@frozen(kw_only=True)
class Place:
    """Where an element stands in the export. `file` is relative to the export's root."""

    file: str = ""
    element: str = ""
    line: int | None = None

    def __str__(self) -> str:
        file = f"{self.file}:{self.line}" if self.line else self.file
        return ", ".join(part for part in (file, self.element) if part)


@frozen(init=False)
class Expr:
    """An operator and its arguments, as in `Expr("eq", Expr("slot", "size"), "large")`.

    An operator that the core does not know is opaque: its value could be anything. By convention
    that is `Expr("opaque", source_text)`. `Expr("likely", source_text, term)` is opaque too, but
    the planner takes it for `term`.
    """

    op: str
    args: tuple[Term, ...]

    def __init__(self, op: str, *args: Term) -> None:
        self.__attrs_init__(op, args)


Term: TypeAlias = Expr | str | int | float | bool | None
"""A condition or a value: an expression, or a constant."""
