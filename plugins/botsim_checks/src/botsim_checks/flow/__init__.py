"""Checks of what a bot offers, and of how its conversations go."""

from botsim_checks.components import check

CHECKS = (
    check(
        "dead_button",
        "flow.buttons:DeadButton",
        "A button, chip or quoted suggestion that nothing takes where it is shown.",
        "Contexts count too. It is an error if a real intent model answers the press with its "
        'fallback. Example: A chip says "Location", and no intent has such a phrase.',
    ),
    check(
        "question_skipped",
        "flow.questions:QuestionSkipped",
        "A question whose answer the bot does not wait for.",
        'In the same turn, the bot ends or asks another question. Example: The bot asks "Shall I '
        'book it?", and the session ends.',
    ),
    check(
        "answer_unheard",
        "flow.questions:AnswerUnheard",
        "A yes-or-no question after which nothing takes a yes, or nothing a no.",
        'It needs English. Example: "Do you want a receipt?" has a route for yes alone.',
    ),
    check(
        "nothing_asked",
        "flow.questions:NothingAsked",
        "A wait for an answer after words that ask for nothing.",
        'It needs English. Example: The prompt for a date is "We open at nine."',
    ),
    check(
        "same_outcome",
        "flow.outcomes:SameOutcome",
        "Different answers that all lead to the same thing.",
        "They are yes and no, or all the values that the routes there tell apart. Example: Both "
        'answers to "Cancel it?" lead to the cancelling.',
    ),
    check(
        "asked_twice",
        "flow.answers:AskedTwice",
        "A question for a value that the user has just given.",
        "The request gave it under another name, or two questions in a row have the same words. "
        "Example: An intent stores `order_no`, and the form asks for `order_number`.",
    ),
    check(
        "answer_unused",
        "flow.answers:AnswerUnused",
        "An answer that nothing reads.",
        "No webhook or hand-over follows it, and the dialog uses most of its other answers. "
        "Example: The bot asks for the number of guests, and forgets it.",
    ),
    check(
        "stale_answer",
        "flow.answers:StaleAnswer",
        "Old answers that are used again when a user repeats a task.",
        "Names, addresses and numbers that identify the user are rightly kept. Example: A second "
        "pizza gets the size of the first.",
    ),
    check(
        "open_goodbye",
        "flow.endings:OpenGoodbye",
        "A goodbye that does not end the conversation.",
        "Only a bot that ends conversations elsewhere is checked. Example: The bot says "
        '"Goodbye!", and then "Anything else?"',
    ),
    check(
        "silent_failure",
        "flow.endings:SilentFailure",
        "A turn in which the bot says nothing if a webhook fails.",
        "Example: An intent has a webhook and no response.",
    ),
    check(
        "needless_error",
        "flow.endings:NeedlessError",
        "A message that tells of a breakdown where nothing has failed.",
        'The turn has no webhook and no failure. Example: A retry says "Something went wrong on '
        'our side."',
    ),
    check(
        "slot_never_read",
        "flow.names:SlotNeverRead",
        "A slot that is set or cleared under a misspelt name.",
        "Nothing reads the slot, and its name is nearly that of one in use. Example: A route "
        "clears `destiniation`, and the form asks for `destination`.",
    ),
    check(
        "misspelt_constant",
        "flow.constants:MisspeltConstant",
        "A value that is spelt in two ways where it is set and tested.",
        'Example: A route sets "pickup", and a condition waits for "pikup".',
    ),
    check(
        "takes_any_text",
        "flow.types:TakesAnyText",
        "A question for a particular kind of value that keeps any text.",
        "It asks for a number, a date, a city, an email address or a yes, and no webhook checks "
        'the answer. It needs English. Example: "How many guests?" keeps "no idea".',
    ),
    check(
        "stuck_counter",
        "flow.names:StuckCounter",
        "A counter that never reaches its limit.",
        "Nothing raises it, each attempt sets it back to 0, or nothing reads it. Example: A route "
        "waits for `tries > 2`, and `tries` is only ever 0.",
    ),
    check(
        "wrong_target",
        "flow.targets:WrongTarget",
        "A request that leads to the dialog of another intent.",
        "Elsewhere, the same intent leads to the dialog that is named after it. Example: One "
        "route for `card.replace` leads to the flow for payments.",
    ),
    check(
        "odd_one_out",
        "flow.siblings:OddOneOut",
        "The one route or question that lacks what all its siblings have.",
        "There are five or more, and it lacks a single target, message, call, assignment or "
        "handler. Example: Five routes to a person set `reason`, and the sixth does not.",
    ),
)
