"""The numbers and switches that every web user may set, and what the pages call them."""

from typing import Literal

from attrs import frozen

_MANY = 1_000_000


@frozen
class Field:
    """A `share` is from 0 to 1. The pages show it as a percentage."""

    label: str
    help: str = ""
    least: float = 0
    most: float = 1
    kind: Literal["count", "seconds", "share", "switch"] = "count"


def _share(label: str, help: str = "") -> Field:
    return Field(label, help, kind="share")


def _switch(label: str, help: str = "") -> Field:
    return Field(label, help, kind="switch")


FIELDS = {
    # Its highest value is the operator's `limits.episodes`.
    "run.episodes": Field("Limit on conversations", "A limit makes a run quick, and partial.", 1),
    "run.tries": Field(
        "Tries of each conversation",
        "For a bot that answers differently each time. The result tells how steadily it passes.",
        1,
        20,
    ),
    "run.model_tries": Field(
        "Tries where a model answers",
        "For each conversation that meets a live playbook, topic or other language model.",
        1,
        20,
    ),
    "run.seed": Field("Seed", "Another seed picks other phrases and values.", 0, 2**31),
    "run.concurrency": Field("Conversations at once", "Lower it to spare a deployed bot.", 1, 64),
    "run.timeout": Field("Seconds to wait for a reply", "", 0.001, 300, "seconds"),
    "run.repeats": Field("Repeats of each failure", "Shows whether a failure is steady.", 0, 20),
    "run.trace": _switch(
        "Judge by the intents and values that the platform reports",
        "Without this, BotSIM goes by the bot's words alone.",
    ),
    "run.migration": _switch("Migration"),
    "judge.rewords": _switch("The bot rewords its designed messages"),
    "goals.values_per_question": Field("Values to try at a question", "", 1, 1000),
    "goals.phrases_per_intent": Field("Training phrases to try for an intent", "", 0, 1000),
    "goals.seeds_per_intent": Field("Phrases to reword for an intent", "", 0, 1000),
    "goals.paraphrases_per_seed": Field("Rewordings of a phrase", "0 turns them off.", 0, 50),
    "goals.chains": Field("Conversations with two tasks", "", 0, 1000),
    "goals.out_of_scope": Field(
        "Requests at the wrong moment", "The bot must not act on them. 0 turns them off.", 0, 1000
    ),
    "goals.eval_share": _share(
        "Phrases held back", "No fix is made from these, so they show whether a fix really helped."
    ),
    "goals.buttons": _switch(
        "Press each button", "Switch it off if your channel sends other words than the label."
    ),
    "gates.min_passed": _share("Conversations that must pass"),
    "gates.min_conclusive": _share("Conversations that must be judged"),
    "gates.max_warnings": Field("Warnings allowed", "", 0, _MANY),
    "gates.max_untested": Field("Untested parts allowed", "", 0, _MANY),
    "gates.max_untested_cases": Field(
        "Untested rules and tests allowed", "In a migration: tasks, values and rules.", 0, _MANY
    ),
    "gates.max_intent_errors": _share("Misunderstood phrases allowed"),
    "gates.max_expected_error": _share("Expected error allowed for an intent"),
    "gates.min_reachable_coverage": _share("Coverage needed of what users can reach"),
    "gates.min_node_coverage": _share("Coverage needed of all pages or steps"),
    "gates.min_intent_coverage": _share("Coverage needed of all intents"),
    "gates.min_transition_coverage": _share("Coverage needed of all routes"),
}
# The options of parsers that only pick a part of the export.
PARTS = {
    "bot": "Which bot",
    "version": "Which version",
    "language": "Language code",
    "rasa_version": "Rasa Pro release",
}
# The policy rules that `policy.rules` may name. Another might call a model or a service.
HARD_USERS = {
    "correction": "corrects an earlier answer",
    "several_values": "gives two answers at once",
    "out_of_order": "answers a later question first",
    "digression": "asks something else in between",
    "cancel": "cancels the task",
    "human": "asks for a person",
    "silence": "says nothing",
    "sloppy": "types carelessly",
}
