"""American English, the one language that the core brings."""

from attrs import evolve

from botsim_core.api.language import Language
from botsim_core.text.english import crashes, wording
from botsim_core.text.english.topics import TOPICS
from botsim_core.text.english.values import VALUES, WRITERS

ENGLISH = Language(
    code="en",
    yes=("yes", "yeah", "yep", "yup", "sure", "ok", "okay", "true", "correct", "of course"),
    no=("no", "nope", "nah", "false", "incorrect", "not really", "not now", "no thanks"),
    nudge="ok",
    sentences=("{value}, please", "it is {value}", "that would be {value}", "let's say {value}"),
    corrections=("sorry, I meant {value}", "actually, make that {value}"),
    cancel=("cancel",),
    help=("help", "what can you do?"),
    human=("I want to talk to a person", "let me speak to a human agent"),
    small_talk=("by the way, what is the weather like?", "wait, do you like music?"),
    openers=("um,", "so", "well,", "okay so", "hey,"),
    closers=("please", "if possible", "now"),
    keyboard=("qwertyuiop", "asdfghjkl", "zxcvbnm"),
    negations=wording.NEGATIONS,
    all_well=wording.ALL_WELL,
    refusals=wording.REFUSALS,
    hand_overs=wording.HAND_OVERS,
    person_requests=wording.PERSON_REQUESTS,
    crash_words=crashes.CRASH_WORDS,
    hedges=crashes.HEDGES,
    fillers=wording.FILLERS,
    stop_words=wording.STOP_WORDS,
    topics=TOPICS,
    values=VALUES,
    writers=WRITERS,
)
"""The core's own language, from which `attrs.evolve` makes a variant."""


def unplugged(code: str) -> Language:
    """Return what the core alone knows of a language: English, and of any other nothing."""
    return evolve(ENGLISH if Language(code=code).is_english else Language(), code=code)
