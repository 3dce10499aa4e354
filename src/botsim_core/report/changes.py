"""What a run says of the changes since its base, in plain text."""

from collections.abc import Iterator, Sequence

from botsim_core.api.finding import Line
from botsim_core.api.scope import BehaviourChange
from botsim_core.api.summary import Summary
from botsim_core.text.labels import cause_label
from botsim_core.text.words import counted, quote, readable

# Lines of a conversation to show before the reply that has changed.
_LEAD_IN = 5


def scope_label(summary: Summary) -> str:
    """Return what stands after the verdict's word, or nothing for a full run."""
    if (scope := summary.scope) is None:
        return ""
    return " (changes only)" if scope.changed_since else " (part of the bot)"


def change_lists(summary: Summary) -> dict[str, list[str]]:
    """Return, by title, the edits and the findings that are not new."""
    if (scope := summary.scope) is None:
        return {}
    base = quote(scope.changed_since)
    return {
        f"Edits since {base}": [f"{edit.kind}: {readable(edit.where)}" for edit in scope.edits],
        f"Files that differ from {base}": [] if scope.edits else [*scope.files],
        f"Findings that {base} had too, which fail nothing": [
            f"{finding.severity}, {cause_label(finding.cause)}: "
            f"{readable(str(finding.place or finding.where))}"
            for finding in summary.known
        ],
    }


def change_title(change: BehaviourChange) -> str:
    language = f", in {change.language}" if change.language else ""
    times = f" ({counted(change.count, 'conversation')})" if change.count > 1 else ""
    return f"{readable(change.where)}{language}{times}"


def change_rows(change: BehaviourChange) -> Iterator[tuple[str, str]]:
    """Yield the end of the conversation, and then both replies. Each line has a label."""
    if skipped := change.way[:-_LEAD_IN]:
        yield "", f"({counted(len(skipped), 'earlier message')})"
    yield from ((line.speaker, _text(line)) for line in change.way[-_LEAD_IN:])
    yield from _reply("before", change.before)
    yield from _reply("now", change.after)


def _reply(label: str, lines: Sequence[Line]) -> Iterator[tuple[str, str]]:
    yield from ((label, text) for text in [*map(_text, lines)] or ["(says nothing)"])


def _text(line: Line) -> str:
    text = " ".join((line.text, *(f"[{button}]" for button in line.buttons))).strip()
    return " ".join(text.split()) or "(keeps silent)"
