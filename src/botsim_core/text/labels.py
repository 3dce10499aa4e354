"""Plain words for the codes that files hold."""

from collections.abc import Mapping

from botsim_core.api.episode import OUTCOMES

# Each follows a number of conversations.
_OUTCOMES = {
    "warned": "with a warning",
    "inconclusive": "not judged",
    "error": "broken off",
}
_CAUSES = {
    "intent_missed": "request not understood",
    "intent_confused": "wrong intent",
    "entity_missed": "valid answer refused",
    "entity_wrong": "wrong value taken",
    "unfilled_placeholder": "value missing from a message",
    "silent": "no reply",
    "loop": "endless loop",
    "leak": "internals given away",
    "unrecognised_message": "reply not in the export",
    "no_value": "test data missing",
    "not_emulated": "needs the live bot",
    "not_traced": "not shown by the platform",
    "not_shown": "not seen to work",
    "unconfirmed": "not confirmed by exploring",
    "transport": "connection lost",
    "off_goal": "the model's user strayed",
    "model_failed": "the language model failed",
    "token_budget": "out of tokens",
}


def outcome_label(outcome: str) -> str:
    """Return the words for a conversation's outcome, as in "3 not judged"."""
    return _OUTCOMES.get(outcome, outcome)


def cause_label(cause: str) -> str:
    """Return a few words for the cause of a finding or of an outcome, in lower case."""
    return _CAUSES.get(cause) or cause.replace("_", " ")


def outcome_counts(counts: Mapping[str, int]) -> str:
    """List the outcomes that any conversation had, as in "12 passed, 1 not judged"."""
    return ", ".join(f"{counts[o]} {outcome_label(o)}" for o in OUTCOMES if counts.get(o))
