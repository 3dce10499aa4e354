"""Checks of training phrases and entities."""

from botsim_checks.components import check

CHECKS = tuple(
    check(name, f"phrases.{target}", summary)
    for name, target, summary in (
        ("misplaced_phrase", "placement:MisplacedPhrase", "Finds phrases in the wrong intent."),
        ("phrases_alike", "placement:PhrasesAlike", "Finds two intents with nearly one phrase."),
        ("few_phrases", "amounts:FewPhrases", "Finds intents with hardly any phrases."),
        ("unlisted_value", "annotations:UnlistedValue", "Finds marked words that an entity lacks."),
        (
            "wrong_annotation",
            "annotations:WrongAnnotation",
            "Finds words marked as the wrong slot.",
        ),
        ("missing_annotation", "annotations:MissingAnnotation", "Finds values left unmarked."),
        ("odd_value", "values:OddValue", "Finds the odd one out among an entity's values."),
    )
)
