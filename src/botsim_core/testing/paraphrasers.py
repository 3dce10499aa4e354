"""Checks of a paraphraser."""

from botsim_core.api.models import Seed
from botsim_core.testing.subject import Subject, require
from botsim_core.text.words import normalise

_SEEDS = (
    Seed(intent="order", text="I want to order a large coffee", keep=("large",)),
    Seed(intent="table", text="Can I book a table for tonight?"),
    Seed(intent="order", text="🙂"),
)


def _paraphrases(subject: Subject) -> list[list[str]]:
    results = list(subject.build(subject.context()).paraphrase(_SEEDS, 2))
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


CHECKS = (usable_paraphrases, seeded_paraphrases)
