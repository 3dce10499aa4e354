"""Checks of training phrases and entities."""

from botsim_checks.components import check

CHECKS = (
    check(
        "misplaced_phrase",
        "phrases.placement:MisplacedPhrase",
        "A training phrase in the wrong intent.",
        "It is like no other phrase of its intent and much like one of another, or it is a no "
        'among the yeses. Example: "I have lost my bag" trains the opening hours.',
    ),
    check(
        "phrases_alike",
        "phrases.placement:PhrasesAlike",
        "Two intents with nearly the same training phrase.",
        'The phrases differ only in an article, a "please" or an annotated value. Example: "Tell '
        'me more" and "tell me more, please".',
    ),
    check(
        "few_phrases",
        "phrases.amounts:FewPhrases",
        "An intent with hardly any training phrases.",
        "It has a route and one or two phrases, where most have five times as many. A bot with "
        'more than three such intents is left alone. Example: The intent for yes has only "yes".',
    ),
    check(
        "unlisted_value",
        "phrases.annotations:UnlistedValue",
        "Annotated words that their entity does not list.",
        'Example: "Hull" is marked as a town, and the entity lacks it.',
    ),
    check(
        "wrong_annotation",
        "phrases.annotations:WrongAnnotation",
        "Words that are annotated as the wrong slot.",
        "They cannot be of its type, or the intent's other phrases give them to another slot. "
        'Example: "From York" marks York as the destination.',
    ),
    check(
        "missing_annotation",
        "phrases.annotations:MissingAnnotation",
        "A value in a training phrase that is not annotated.",
        'Only the slots that the bot uses count. Example: Nothing is marked in "A ticket to '
        'Derby".',
    ),
    check(
        "odd_value",
        "phrases.values:OddValue",
        "An entity's value or synonym that does not fit the others.",
        "It is a synonym that names another value, several synonyms typed as one, or the one "
        'value with no capital. Example: "Leeds station" is a synonym of Derby.',
    ),
)
