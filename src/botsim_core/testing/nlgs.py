"""Checks of an NLG."""

from botsim_core.api.goal import Answer
from botsim_core.api.models import Draft
from botsim_core.simulate.nlg import keeps_values
from botsim_core.testing.subject import Subject, call_together, require

_VALUES = (
    {"size": "large"},
    {"code": "AB-1234"},
    {"email": "zoë.o'neil@example.com"},
    {"note": "{value} \\1 50%"},
    {"size": "small", "guests": "4"},
)
_PROMPT = "What size of coffee do you want?"


def _drafts() -> list[Draft]:
    drafts = []
    for seed, values in enumerate(_VALUES):
        answers = tuple(Answer(slot=slot, text=text) for slot, text in values.items())
        bare = ", ".join(values.values())
        for text in (bare, f"it is {bare}"):
            drafts.append(Draft(answers=answers, text=text, prompt=_PROMPT, seed=seed))
    return drafts


def kept_values(subject: Subject) -> None:
    """What an NLG says holds the text of every answer."""
    drafts = _drafts()
    for draft, text in zip(
        drafts,
        call_together(subject.build(subject.context()).word, [(d,) for d in drafts]),
        strict=True,
    ):
        require(
            isinstance(text, str) and keeps_values(text, draft.answers),
            f"It worded {draft.text!r} as {text!r:.200}, which the core would not say.",
            "Keep `answer.text` of each answer as it is, or return `draft.text`.",
        )


def seeded_wording(subject: Subject) -> None:
    """One draft is always worded alike, in any order of calls and on any event loop."""
    nlg, calls = subject.build(subject.context()), [(draft,) for draft in _drafts()]
    first, second = call_together(nlg.word, calls), call_together(nlg.word, calls[::-1])[::-1]
    for one, other in zip(first, second, strict=True):
        require(
            one == other,
            f"One draft was worded as {one!r} and as {other!r}, so no run could be repeated.",
            "Draw only from `random.Random(draft.seed)`, and keep no state between calls.",
        )


CHECKS = (kept_values, seeded_wording)
