"""A small sound bot on which a model is scored as a user. It picks values out of any sentence."""

import re
from pathlib import Path

DESIGN = Path(__file__).with_name("design.json")

_YES_NO = r"yes|yeah|yep|sure|ok|okay|of course|no|nope"
# By the words that ask for it: each question with the pattern of its answers, and the last reply.
_TASKS = {
    r"\b(cancel\w*|call off)": (
        {"What is your booking code?": r"BK\d{4}"},
        "Booking {} is cancelled.",
    ),
    r"\b(repair\w*|fix\w*|broken|mend\w*)": (
        {
            "Which part: brakes, chain or gears?": "brakes|chain|gears",
            "On which day: Monday, Tuesday or Friday?": "monday|tuesday|friday",
        },
        "We will mend the {} on {}.",
    ),
    r"\b(hir|rent|borrow)": (
        {
            "Which kind of bike: city, mountain or cargo?": "city|mountain|cargo",
            "For how many days?": r"-?\d+",
            "Do you need a helmet?": _YES_NO,
        },
        "A {} bike is yours. Days: {}. {}",
    ),
}
_NUMBERS = "zero one two three four five six seven eight nine ten".split()
# The task of each session, and its answers so far.
_sessions: dict[str, tuple[str, list[str]]] = {}


def reply(session_id: str, text: str) -> list[str]:
    task, answers = _sessions.pop(session_id, ("", []))
    if not task:
        task = next((asked for asked in _TASKS if re.search(asked, text, re.IGNORECASE)), "")
        if not task:
            return ["Sorry, I only hire out bikes, book repairs and cancel bookings."]
    elif value := _value([*_TASKS[task][0].values()][len(answers)], text):
        answers.append(value)
    questions, last = _TASKS[task]
    if len(answers) == len(questions):
        return [last.format(*answers)]
    _sessions[session_id] = task, answers
    return [list(questions)[len(answers)]]


def _value(pattern: str, text: str) -> str:
    for number, word in enumerate(_NUMBERS):
        text = re.sub(rf"\b{word}\b", str(number), text, flags=re.IGNORECASE)
    if not (found := re.search(rf"(?<!\w)({pattern})\b", text, re.IGNORECASE)):
        return ""
    if pattern == _YES_NO:
        return "Ride safely." if found[0].lower().startswith("no") else "A helmet comes with it."
    return found[0].upper() if pattern.startswith("BK") else found[0].lower()
