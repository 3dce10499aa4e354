"""The words for each kind of doubt about a fault."""

from attrs import evolve

from botsim_core.api.episode import Doubt, Fault

_WORDS: dict[Doubt, str] = {
    "custom_code": "custom code or a trained policy ran, and the design does not say what it does",
    "estimate": "BotSIM's own intent model read these words, and your platform's may do better",
    "generated": "BotSIM made up the wording, and no bot understands every such phrase",
    "harmless": "both intents have this phrase, and here the bot does the same for both",
    "made_up": "the design does not say which values are valid",
    "mocked_route": (
        "BotSIM mocked the call to your own code, whose real reply might have led elsewhere"
    ),
    "mocked_value": (
        "BotSIM mocked the call to your own code, whose real reply might have filled it"
    ),
    "prompted": "a language model read these words, and may read them otherwise the next time",
    "unpromised": "the design promises nothing for what this user did",
    # For a slot that the design itself sets, but not on this way.
    "unset": "your own code was called earlier, and its real reply might have filled it",
    "untrained": "a trained model finds this value, and it was not trained on these words",
}


def doubted(fault: Fault, kind: Doubt | None) -> Fault:
    """Return a fault with that doubt in place of its own. With no `kind`, it stays as it is."""
    return evolve(fault, doubt=_WORDS[kind], doubt_kind=kind) if kind else fault
