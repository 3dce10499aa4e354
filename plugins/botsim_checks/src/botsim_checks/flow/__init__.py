"""Checks of what a bot offers, and of how its conversations go."""

from botsim_checks.components import check

CHECKS = tuple(
    check(name, f"flow.{target}", summary)
    for name, target, summary in (
        ("dead_button", "buttons:DeadButton", "Finds buttons that nothing takes where they show."),
        ("question_skipped", "questions:QuestionSkipped", "Finds questions that get no wait."),
        ("answer_unheard", "questions:AnswerUnheard", "Finds a yes or no that nothing takes."),
        ("nothing_asked", "questions:NothingAsked", "Finds a wait for an answer to no question."),
        ("same_outcome", "outcomes:SameOutcome", "Finds yes and no leading to the same."),
        ("asked_twice", "answers:AskedTwice", "Finds questions for a value that was just given."),
        ("answer_unused", "answers:AnswerUnused", "Finds answers that nothing uses."),
        ("stale_answer", "answers:StaleAnswer", "Finds old answers that a second task reuses."),
        ("open_goodbye", "endings:OpenGoodbye", "Finds a goodbye that ends nothing."),
        ("silent_failure", "endings:SilentFailure", "Finds silence after a failed webhook."),
        ("needless_error", "endings:NeedlessError", "Finds an error message where nothing fails."),
        ("slot_never_read", "names:SlotNeverRead", "Finds slots set under a misspelt name."),
        ("misspelt_constant", "constants:MisspeltConstant", "Finds a value spelt in two ways."),
        ("takes_any_text", "types:TakesAnyText", "Finds a typed question that takes any text."),
        ("stuck_counter", "names:StuckCounter", "Finds counters that never reach their limit."),
        ("wrong_target", "targets:WrongTarget", "Finds a request that leads to another's dialog."),
        ("odd_one_out", "siblings:OddOneOut", "Finds the one route that lacks what the rest have."),
    )
)
