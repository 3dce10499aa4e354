"""Checks of an NLU."""

from collections.abc import Mapping, Sequence
from typing import Any

from botsim_core.api.models import Ranked
from botsim_core.testing.subject import Subject, call_together, require

_ACTS = {
    "ask_size": ["What size of coffee do you want?", "Small or large?"],
    "ask_guests": ["How many guests will come?"],
    "booked": ["Your table is booked, and we look forward to seeing you."],
    "sorry": ["Sorry, I did not understand that."],
}
_UNRELATED = ("Glaciers carve valleys over millennia.", "zxqv wrrkt plmmb")
_ODD = ("", " ", "🙂", "你好吗", '{size} "50%" \\ (a+')


def _rank(
    nlu: Any, messages: Sequence[str], acts: Mapping[str, Sequence[str]] = _ACTS
) -> list[Sequence[Ranked]]:
    rankings = call_together(nlu.rank, [(message, acts) for message in messages])
    for message, ranking in zip(messages, rankings, strict=True):
        gave = f"For {message!r:.60} it gave {ranking!r:.300}."
        require(
            isinstance(ranking, Sequence)
            and all(isinstance(item, Ranked) and item.act in acts for item in ranking),
            gave,
            "Return a list of Ranked, each with a key of `candidates` as its act.",
        )
        scores = [item.score for item in ranking]
        require(all(0 <= score <= 1 for score in scores), gave, "Keep scores from 0 to 1.")
        require(scores == sorted(scores, reverse=True), gave, "Put the best score first.")
    return rankings


def ranking(subject: Subject) -> None:
    """Thresholds and scores lie from 0 to 1, and any message gets a ranking, best first."""
    nlu = subject.build(subject.context())
    limits = {name: getattr(nlu, name, None) for name in ("threshold", "margin")}
    for name, value in {**limits, "blame_threshold": getattr(nlu, "blame_threshold", 0)}.items():
        require(
            isinstance(value, int | float) and 0 <= value <= 1,
            f"Its {name} is {value!r}.",
            f"Give it an attribute `{name}` from 0 to 1.",
        )
    _rank(nlu, ["Which size would you like?", *_ODD])
    _rank(nlu, ["🙂", "very " * 520], {"only": ["🙂"]})


def own_words(subject: Subject) -> None:
    """An act's own wording, but for letter case and its last mark, is taken for that act."""
    nlu = subject.build(subject.context())
    asked = {text.lower()[:-1]: act for act, texts in _ACTS.items() for text in texts}
    for (text, act), ranked in zip(asked.items(), _rank(nlu, list(asked)), strict=True):
        require(
            ranked and ranked[0].act == act and ranked[0].score >= nlu.threshold,
            f"{text!r} is a wording of {act}, and it gave {ranked[:2]} at a threshold of "
            f"{nlu.threshold}.",
            "Score an act by the best of all its wordings, whatever their letter case.",
        )


def unknown_words(subject: Subject) -> None:
    """A message that fits no act scores below the threshold."""
    nlu = subject.build(subject.context())
    for text, ranked in zip(_UNRELATED, _rank(nlu, _UNRELATED), strict=True):
        require(
            not ranked or ranked[0].score < nlu.threshold,
            f"It takes {text!r} for {ranked[:1]}, so a crashed bot could pass.",
            "Score each act by itself, not by its share among the acts, or raise the threshold.",
        )


def fresh_candidates(subject: Subject) -> None:
    """A ranking rests on its message and candidates alone, whatever was asked before."""
    nlu, message = subject.build(subject.context()), _ACTS["ask_guests"][0]
    swapped = {**_ACTS, "ask_guests": _ACTS["sorry"], "sorry": _ACTS["ask_guests"]}
    best = [_rank(nlu, [message], acts)[0][:1] for acts in (_ACTS, swapped)]
    require(
        [item.act for found in best for item in found] == ["ask_guests", "sorry"],
        f"When two acts swapped their wordings, the best was {best[0]} and then {best[1]}.",
        "Key any cache by the texts. An act's wordings change as its placeholders are filled.",
    )


CHECKS = (ranking, own_words, unknown_words, fresh_candidates)
