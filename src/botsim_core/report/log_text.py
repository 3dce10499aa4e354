"""What the short reports say of a team's logs."""

from botsim_core.api.finding import Finding
from botsim_core.api.log_figures import Change, LogFigures, TroubleSpot
from botsim_core.text.words import counted, quote

TROUBLES = {
    "gave_up": "gave up",
    "repeated": "repeated themselves",
    "asked_for_person": "asked for a person",
}
_LISTED = 5


def traffic_line(finding: Finding) -> str:
    """In an audit that is mostly the finding's own count, which needs no repeating."""
    count = (
        0 if finding.episode and finding.conversations == finding.count else finding.conversations
    )
    return f"It concerns {counted(count, 'real conversation')}." if count else ""


def log_notes(logs: LogFigures) -> dict[str, list[str]]:
    notes = {}
    for kind, words in TROUBLES.items():
        if count := logs.troubles.get(kind):
            title = f"Real users who {words}: {count} of {logs.conversations}"
            notes[title] = [_spot(spot) for spot in logs.spots[kind][:_LISTED]]
    if logs.replayed:
        sure = [change for change in logs.changes if not change.doubt]
        title = f"Real conversations that now go differently: {len(sure)} of {logs.replayed} played"
        notes[title] = [_change(change) for change in sure[:_LISTED]]
        if doubted := logs.changes[len(sure) :]:
            title = (
                f"Those that differ, perhaps only because of how BotSIM played them: {len(doubted)}"
            )
            notes[title] = [f"{_change(change)} ({change.doubt})" for change in doubted[:2]]
    if logs.broken_rows:
        rows = logs.broken[: 2 * _LISTED]
        notes[f"Broken rows of the logs: {logs.broken_rows}"] = [
            f"{row.where}: {row.problem}" for row in rows
        ]
    return notes


def _spot(spot: TroubleSpot) -> str:
    said = f"{quote(spot.said, 60)} in " if spot.said else ""
    return f"{spot.count} of {spot.total} at {spot.place}, such as {said}{spot.example}"


def _change(change: Change) -> str:
    then, now = (quote(text, 80) if text else "nothing" for text in (change.then, change.now))
    return f"{change.episode}: to {quote(change.said, 60)} the bot said {then}, and now says {now}"
