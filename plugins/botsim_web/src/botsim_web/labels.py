"""What people have confirmed of BotSIM's guesses for users' words. It belongs to the bot."""

import hashlib
import json
from pathlib import Path

from sqlalchemy import select

from botsim_core import words
from botsim_web.db.tables import Label
from botsim_web.store import Store

# As the sheet to confirm has them: no request, and what stands before the name of a new intent.
NO_INTENT, NEW_INTENT = "(none)", "new: "


def key_of(text: str, language: str) -> str:
    """The core takes messages that differ only in letter case or punctuation for one."""
    named = json.dumps([language, words(text) or text])
    return hashlib.sha256(named.encode()).hexdigest()[:32]


def labels_of(store: Store, project_id: str) -> list[Label]:
    """Return them, the newest first."""
    query = select(Label).filter_by(project_id=project_id)
    return store.all(query.order_by(Label.created_at.desc(), Label.key))


def write_sheet(labels: list[Label], path: Path) -> None:
    """Write the file of `run.confirmed`."""
    rows = [
        {
            "text": label.text,
            "guess": label.guess or NO_INTENT,
            "guess is right": "" if label.intent else "no",
            "intent": _lasting(label.intent),
            "language": label.language,
        }
        for label in sorted(labels, key=lambda label: label.key)
    ]
    path.write_text(json.dumps(rows), encoding="utf-8")


def _lasting(intent: str) -> str:
    """`new: NAME` means the intent NAME wherever the bot has one.

    So a version that lacks the intent is not refused, and the fixes propose it instead.
    """
    is_plain = intent not in ("", NO_INTENT) and not intent.startswith(NEW_INTENT)
    return NEW_INTENT + intent if is_plain else intent
