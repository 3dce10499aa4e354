"""Checks of a language."""

import random
import re

from botsim_core.api.language import Language
from botsim_core.design.entities import SYSTEM_TYPES
from botsim_core.io.records import name_hint
from botsim_core.testing.subject import Subject, require
from botsim_core.text.patterns import pattern_error


def words(subject: Subject) -> None:
    """A language is named by its code, and has words that a user can say."""
    language: Language = subject.build(subject.context())
    require(
        re.fullmatch(r"[a-z]{2,3}(-\w{2,8})*", subject.name),
        "Its name is no language code, so no design would ever choose it.",
        "Name it as designs name their language, such as `de` or `pt-BR`.",
    )
    require(
        all(map(str.strip, (language.yes, language.no, language.nudge)))
        and language.yes != language.no,
        "One of `yes`, `no` and `nudge` is empty, or yes is no.",
        "Give each its own word.",
    )
    require(
        language.sentences and all("{value}" in sentence for sentence in language.sentences),
        f"Not each of the sentences {language.sentences} would say its value.",
        "Put `{value}` in each.",
    )
    pattern = language.crash_words
    problem = pattern and (
        pattern_error(pattern) or (re.search(pattern, "") and "it finds anything")
    )
    require(not problem, f"`crash_words` is unusable: {problem}.", "Mend the regular expression.")


def seeded_values(subject: Subject) -> None:
    """Each maker of values is for a system type, and gives one text for one seed."""
    for kind, make in subject.build(subject.context()).values.items():
        require(
            kind in SYSTEM_TYPES,
            f"{kind!r} is no system type. {name_hint(kind, SYSTEM_TYPES)}",
            "Use one of `SYSTEM_TYPES`.",
        )
        first, second = ([make(random.Random(seed)) for seed in range(5)] for _ in range(2))
        require(
            first == second and all(isinstance(text, str) and text.strip() for text in first),
            f"For {kind} the same seeds gave {first} and then {second}.",
            "Return a text, and draw only from the generator that is passed in.",
        )


CHECKS = (words, seeded_values)
