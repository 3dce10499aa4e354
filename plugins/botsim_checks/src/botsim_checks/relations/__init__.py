"""Checks that hold conversations against each other, and so need no expected answer."""

from botsim_checks.components import check
from botsim_core import Component

CHECKS: tuple[Component[object], ...] = (
    check(
        "case_sensitive",
        "relations.letter_case:LetterCase",
        "The same words in another letter case get the same outcome.",
    ),
    check(
        "synonym_differs",
        "relations.synonyms:Synonyms",
        "A request with a synonym of its value gets the same outcome.",
    ),
    check(
        "users_mixed",
        "relations.two_users:TwoUsers",
        "Two users at once get what each gets alone.",
    ),
)
