"""A small sound bot, for trying the components that belong to no platform."""

import re
from pathlib import Path

from botsim_core.api.components import Demo

SAMPLE = Demo(
    source=Path(__file__).with_name("design.json"),
    settings={
        "client.name": "python",
        "client.target": f"{__name__}:reply",
        "client.local": "true",
    },
)
"""A small sound bot, with the settings that run it."""


def variant(function: str) -> dict[str, str]:
    """Return the sample's settings for another function of this module."""
    return {**SAMPLE.settings, "client.target": f"{__name__}:{function}"}


TAG = "kit-markup"

# By the word that asks for it: each question with the pattern of its answers, and the last reply.
_TASKS = {
    "coffee": (
        {"What size of coffee do you want?": "small|large", "With milk?": "yes|no"},
        "One {} coffee is on its way.",
    ),
    "table": (
        {"How many guests will come?": r"-?\d+", "On which day?": "today|tomorrow"},
        "Your table for {} is booked for {}.",
    ),
}
# The task of each session, and its answers so far.
_sessions: dict[str, tuple[str, list[str]]] = {}


def reply(session_id: str, text: str) -> list[str]:
    task, answers = _sessions.pop(session_id, ("", []))
    if not task:
        task = next((word for word in _TASKS if word in text.lower()), "")
        if not task:
            return ["Sorry, I only serve coffee and book tables."]
    elif found := re.search(
        rf"(?<!\w)({[*_TASKS[task][0].values()][len(answers)]})\b", text.lower()
    ):
        answers.append(found[0])
    questions, last = _TASKS[task]
    if len(answers) == len(questions):
        return [last.format(*answers)]
    _sessions[session_id] = task, answers
    return [list(questions)[len(answers)]]


def forget(session_id: str, text: str) -> list[str]:
    """The bot with a fault in its last words."""
    return [re.sub(r"One \w+", "One {size}", message) for message in reply(session_id, text)]


def garble(session_id: str, text: str) -> list[str]:
    """The bot with faults, and with what a report finds hard to hold in its replies."""
    odd = f' <{TAG}>&"</{TAG}> \x00\x1b \ud83d 你好'
    if "table" in text:
        return reply(session_id, "")
    return [m.replace(" coffee is", f"{odd} coffee is") for m in reply(session_id, text)]


def crash(session_id: str, text: str) -> list[str]:
    """The bot when it is down."""
    raise ConnectionError
