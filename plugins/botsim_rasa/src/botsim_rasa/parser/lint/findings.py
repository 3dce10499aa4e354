"""Building a finding, and tying it to the part of the design at which users meet it."""

from typing import Any

from botsim_core import BotDesign, Finding, Place


def finding(
    cause: str, place: Place, message: str, suggestion: str, *, error: bool = False, **more: Any
) -> Finding:
    return Finding(
        cause=cause,
        severity="error" if error else "warning",
        where=str(place),
        message=message,
        suggestion=suggestion,
        **more,
    )


def transition_of(design: BotDesign, step: Place) -> str:
    """Return the element that runs a step of a script: the script's last to begin by then."""
    own = [
        transition
        for transition in design.transitions
        if (transition.place.file, transition.place.element) == (step.file, step.element)
        and (transition.place.line or 0) <= (step.line or 0)
    ]
    last = max(own, key=lambda t: (t.place.line or 0, not t.implicit), default=None)
    return f"transition:{last.id}" if last else ""
