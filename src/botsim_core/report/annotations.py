"""The workflow commands with which GitHub Actions marks lines in a pull request."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from botsim_core.api.finding import Line
from botsim_core.api.scope import BehaviourChange
from botsim_core.report.code_results import CodeResults, Location
from botsim_core.report.summary_text import HEADLINES
from botsim_core.text.labels import cause_label
from botsim_core.text.words import counted, printable, quote

# GitHub shows so many of each level for a step, and drops the others.
_SHOWN = 10
_IN_DATA = {"%": "%25", "\r": "%0D", "\n": "%0A"}
_DATA = str.maketrans(_IN_DATA)
_PROPERTY = str.maketrans(_IN_DATA | {":": "%3A", ",": "%2C"})


def annotation_lines(found: CodeResults) -> Iterator[str]:
    """A run that does not pass always gets an error, whether or not a finding is the reason."""
    opened = [result for result in found.results if result.is_open]
    errors, warnings = (
        [result for result in opened if result.finding.severity == severity]
        for severity in ("error", "warning")
    )
    explains = found.exit_code == 3 or (found.exit_code and not errors)
    if explains:
        title = f"BotSIM: {HEADLINES[found.exit_code]}"
        yield _command("error", title, "\n".join(found.reasons))
    shown = [*errors[: _SHOWN - bool(explains)], *warnings[:_SHOWN]]
    for result in shown:
        title = f"BotSIM: {cause_label(result.finding.cause)}"
        yield _command(result.finding.severity, title, result.text, result.location)
    for change, location in found.changes[: _SHOWN - 1]:
        yield _command("notice", "BotSIM: the bot answers differently", _told(change), location)
    if more := len(opened) - len(shown):
        text = f"GitHub has no room for {counted(more, 'more finding')}. The report has them all."
        yield _command("notice", "BotSIM", text)


def _told(change: BehaviourChange) -> str:
    def said(lines: Sequence[Line]) -> str:
        return " ".join(quote(line.text, 400) for line in lines) or "nothing"

    asked = [line for line in change.way if line.speaker == "user"]
    user = [f"The user says {said(asked[-3:])}"] if asked else []
    return "\n".join((*user, f"Before: {said(change.before)}", f"Now: {said(change.after)}"))


def _command(level: str, title: str, text: str, location: Location | None = None) -> str:
    properties = {"title": title}
    if location and not Path(location.path).is_absolute():
        properties = {"file": location.path, "line": str(location.line), **properties}
    given = ",".join(f"{key}={printable(v).translate(_PROPERTY)}" for key, v in properties.items())
    return f"::{level} {given}::{printable(text).translate(_DATA)}"
