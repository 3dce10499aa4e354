"""Checks of what customers read."""

from botsim_checks.components import check
from botsim_core import Component

CHECKS: tuple[Component[object], ...] = (
    check("spelling", "text.spelling:Spelling", "A misspelt word in a message."),
    check("grammar", "text.grammar:Grammar", "A doubled word, a wrong word or a missing space."),
    check("misspelt_value", "text.values:MisspeltValue", "An entity's value that is misspelt."),
    check("garbled_text", "text.encoding:GarbledText", "Letters read in the wrong encoding."),
    check("wrong_language", "text.languages:WrongLanguage", "A message in another language."),
    check("leftover", "text.leftovers:Leftover", "Dummy text, a note or raw markup."),
    check("number_agreement", "text.numbers:NumberAgreement", 'A count such as "1 nights".'),
    check("said_twice", "text.repeats:SaidTwice", "The same message twice in a row."),
    check("copied_answer", "text.copies:CopiedAnswer", "One answer under unrelated intents."),
    check("insult", "text.offences:Insult", "An insult or a swear word."),
    check("internals_shown", "text.offences:InternalsShown", "A secret in a designed message."),
    check("other_users_data", "text.other_users:OtherUsersData", "One user's value told another."),
    check("stated_range", "text.ranges:StatedRange", "A range that is not the one accepted."),
    check("stated_limit", "text.limits:StatedLimit", "A limit that is not the one tested."),
    check("stated_length", "text.lengths:StatedLength", "A length that the pattern contradicts."),
    check("stated_choice", "text.choices:StatedChoice", "A named choice that is not accepted."),
    check("wrong_slot_shown", "text.slots:WrongSlotShown", "A value under another's label."),
)
