"""Checks that hold conversations against each other, and so need no expected answer."""

from botsim_checks.components import check

CHECKS = (
    check(
        "case_sensitive",
        "relations.letter_case:LetterCase",
        "Words that the bot understands in one letter case and not in another.",
        'Example: The bot takes "Leeds", and refuses "leeds".',
    ),
    check(
        "synonym_differs",
        "relations.synonyms:Synonyms",
        "A request that the bot treats otherwise when it has a synonym of its value.",
        'Example: The bot sells "daffodils", and asks again after "narcissi".',
    ),
    check(
        "users_mixed",
        "relations.two_users:TwoUsers",
        "A bot that mixes up two users who talk to it at once.",
        'It is an error if one user gets the other\'s value. Example: The user who said "roses" '
        'is told "We will send tulips to Leeds."',
    ),
)
