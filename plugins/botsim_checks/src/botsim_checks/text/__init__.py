"""Checks of what customers read."""

from botsim_checks.components import check

CHECKS = (
    check(
        "spelling",
        "text.spelling:Spelling",
        "A misspelt word in a message.",
        "The dictionary lacks the word, and has one that differs by a slip. Names and the bot's "
        'own vocabulary are allowed. Example: "You will recieve a letter."',
    ),
    check(
        "grammar",
        "text.grammar:Grammar",
        "A doubled word, a missing space, or a word that is often mixed up with another.",
        'It needs English. Example: "Shall I send a email?"',
    ),
    check(
        "misspelt_value",
        "text.values:MisspeltValue",
        "An entity's value or synonym that is misspelt.",
        'No right spelling stands beside it. Example: "lowa" stands for Iowa.',
    ),
    check(
        "garbled_text",
        "text.encoding:GarbledText",
        "Text that was written in one encoding and read in another.",
        'Garbled letters are an error. Example: "The cafÃ© is open."',
    ),
    check(
        "wrong_language",
        "text.languages:WrongLanguage",
        "A message in a language in which the bot is not trained.",
        "Example: An English bot apologises in German.",
    ),
    check(
        "leftover",
        "text.leftovers:Leftover",
        "Dummy text, a to-do note or broken markup in a message.",
        "It also finds a filler in brackets, a blank, a gap where a value was, and a "
        'sentence that breaks off. An editor\'s filler such as "Lorem ipsum" is an error, and '
        'so is "undefined" in words that the export does not hold. Example: "Your bill is due '
        'on [due date]."',
    ),
    check(
        "number_agreement",
        "text.numbers:NumberAgreement",
        "A count that disagrees with its noun.",
        "It also tries the message with a user's answer filled in. It needs English. Example: \"I "
        'have reserved 1 nights."',
    ),
    check(
        "said_twice",
        "text.repeats:SaidTwice",
        "The same message or sentence twice in a row.",
        'Example: A route and its target both say "One moment."',
    ),
    check(
        "copied_answer",
        "text.copies:CopiedAnswer",
        "One long answer under two unrelated intents.",
        "Example: The intent for parking answers about refunds.",
    ),
    check(
        "insult",
        "text.offences:Insult",
        "An insult or a swear word.",
        'An insult of the user is an error in words that the export does not hold. Example: "Read '
        'the screen, you idiot."',
    ),
    check(
        "internals_shown",
        "text.offences:InternalsShown",
        "A secret or a stack trace in a designed message.",
        "In any other reply, these are the error `leak`. Example: A help text shows an access key.",
    ),
    check(
        "other_users_data",
        "text.other_users:OtherUsersData",
        "A reply that shows what another conversation's user gave.",
        "It must happen more often than chance can explain, and it is an error if more than a "
        "name is shown. Example: Each user is told the email address of the user before.",
    ),
    check(
        "stated_range",
        "text.ranges:StatedRange",
        "A range that a question states, and that the bot does not keep to.",
        "The question's conditions, buttons or retry contradict it. Example: The bot says \"Rate "
        'us from 1 to 5", and refuses 5.',
    ),
    check(
        "stated_limit",
        "text.limits:StatedLimit",
        "A limit that a message states, and that the condition misses by one or two.",
        'It needs English. Example: The bot says "Drivers must be 21 or older", and refuses 21.',
    ),
    check(
        "stated_length",
        "text.lengths:StatedLength",
        "A length that a question states, and that its pattern or retry contradicts.",
        'It needs English. Example: The bot asks for "your 4-digit code", and the pattern is '
        "`\\d{5}`.",
    ),
    check(
        "stated_choice",
        "text.choices:StatedChoice",
        "A choice that a question names, and that its entity does not know.",
        'Example: The bot asks "Small, medium or large?", and has no value "large".',
    ),
    check(
        "wrong_slot_shown",
        "text.slots:WrongSlotShown",
        "A message that shows another slot than its words call for.",
        'Example: "We fly from {city} to {city}."',
    ),
)
