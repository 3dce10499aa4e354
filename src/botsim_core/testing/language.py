"""Checks of NLUs, NLGs and paraphrasers."""

import asyncio
import inspect
from collections.abc import Mapping, Sequence
from typing import Any

from botsim_core.design.text import normalise
from botsim_core.generate.goal import Answer
from botsim_core.generate.paraphrases import Seed
from botsim_core.simulate.nlg import Draft, keeps_values
from botsim_core.simulate.nlu import Ranked
from botsim_core.testing.subject import Subject, on_new_loop, require

_ACTS = {
    "ask_size": ["What size of coffee do you want?", "Small or large?"],
    "ask_guests": ["How many guests will come?"],
    "booked": ["Your table is booked, and we look forward to seeing you."],
    "sorry": ["Sorry, I did not understand that."],
}
_UNRELATED = ("Glaciers carve valleys over millennia.", "zxqv wrrkt plmmb")
_ODD = ("", " ", "🙂", "你好吗", '{size} "50%" \\ (a+')
_VALUES = (
    {"size": "large"},
    {"code": "AB-1234"},
    {"email": "zoë.o'neil@example.com"},
    {"note": "{value} \\1 50%"},
    {"size": "small", "guests": "4"},
)
_SEEDS = (
    Seed(intent="order", text="I want to order a large coffee", keep=("large",)),
    Seed(intent="table", text="Can I book a table for tonight?"),
    Seed(intent="order", text="🙂"),
)


def _built(subject: Subject) -> Any:
    return subject.build(subject.context())


def _all(method: Any, calls: Sequence[tuple[Any, ...]]) -> list[Any]:
    """Make the calls at once, as the conversations of a run do."""

    async def work() -> list[Any]:
        pending = [method(*arguments) for arguments in calls]
        require(
            all(map(inspect.isawaitable, pending)),
            f"{method!r} is not asynchronous.",
            "Define it with `async def`.",
        )
        return await asyncio.gather(*pending)

    return on_new_loop(work())


def _rank(
    nlu: Any, messages: Sequence[str], acts: Mapping[str, Sequence[str]] = _ACTS
) -> list[Sequence[Ranked]]:
    rankings = _all(nlu.rank, [(message, acts) for message in messages])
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
    nlu = _built(subject)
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
    nlu = _built(subject)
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
    nlu = _built(subject)
    for text, ranked in zip(_UNRELATED, _rank(nlu, _UNRELATED), strict=True):
        require(
            not ranked or ranked[0].score < nlu.threshold,
            f"It takes {text!r} for {ranked[:1]}, so a crashed bot could pass.",
            "Score each act by itself, not by its share among the acts, or raise the threshold.",
        )


def fresh_candidates(subject: Subject) -> None:
    """A ranking rests on its message and candidates alone, whatever was asked before."""
    nlu, message = _built(subject), _ACTS["ask_guests"][0]
    swapped = {**_ACTS, "ask_guests": _ACTS["sorry"], "sorry": _ACTS["ask_guests"]}
    best = [_rank(nlu, [message], acts)[0][:1] for acts in (_ACTS, swapped)]
    require(
        [item.act for found in best for item in found] == ["ask_guests", "sorry"],
        f"When two acts swapped their wordings, the best was {best[0]} and then {best[1]}.",
        "Key any cache by the texts. An act's wordings change as its placeholders are filled.",
    )


def _drafts() -> list[Draft]:
    drafts = []
    for seed, values in enumerate(_VALUES):
        answers = tuple(Answer(slot=slot, text=text) for slot, text in values.items())
        bare = ", ".join(values.values())
        for text in (bare, f"it is {bare}"):
            drafts.append(Draft(answers=answers, text=text, prompt=_ACTS["ask_size"][0], seed=seed))
    return drafts


def kept_values(subject: Subject) -> None:
    """What an NLG says holds the text of every answer."""
    drafts = _drafts()
    for draft, text in zip(drafts, _all(_built(subject).word, [(d,) for d in drafts]), strict=True):
        require(
            isinstance(text, str) and keeps_values(text, draft.answers),
            f"It worded {draft.text!r} as {text!r:.200}, which the core would not say.",
            "Keep `answer.text` of each answer as it is, or return `draft.text`.",
        )


def seeded_wording(subject: Subject) -> None:
    """One draft is always worded alike, in any order of calls and on any event loop."""
    nlg, calls = _built(subject), [(draft,) for draft in _drafts()]
    first, second = _all(nlg.word, calls), _all(nlg.word, calls[::-1])[::-1]
    for one, other in zip(first, second, strict=True):
        require(
            one == other,
            f"One draft was worded as {one!r} and as {other!r}, so no run could be repeated.",
            "Draw only from `random.Random(draft.seed)`, and keep no state between calls.",
        )


def _paraphrases(subject: Subject) -> list[list[str]]:
    results = list(_built(subject).paraphrase(_SEEDS, 2))
    require(
        len(results) == len(_SEEDS) and not any(isinstance(texts, str) for texts in results),
        f"For {len(_SEEDS)} seeds it gave {results!r:.300}.",
        "Give each seed one list of texts, in order: an empty one if you have no paraphrase.",
    )
    return [list(texts) for texts in results]


def usable_paraphrases(subject: Subject) -> None:
    """Each seed gets its list of texts, of which some are new and keep the seed's values."""
    results = _paraphrases(subject)
    require(
        any(
            text.strip() not in ("", seed.text)
            and all(normalise(part) in normalise(text) for part in seed.keep)
            for seed, texts in zip(_SEEDS, results, strict=True)
            for text in texts
        ),
        f"The core would drop all of {results!r:.300}.",
        "Give texts that differ from the seed's, and hold each of `seed.keep`.",
    )


def seeded_paraphrases(subject: Subject) -> None:
    """One seed of the run gives the same paraphrases."""
    first, second = _paraphrases(subject), _paraphrases(subject)
    require(
        first == second,
        f"It gave {first!r:.200} and then {second!r:.200}, so no two runs could be compared.",
        "Draw only from `random.Random(context.seed)`.",
    )


NLU_CHECKS = (ranking, own_words, unknown_words, fresh_candidates)
NLG_CHECKS = (kept_values, seeded_wording)
PARAPHRASER_CHECKS = (usable_paraphrases, seeded_paraphrases)
