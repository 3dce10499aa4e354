"""The words for a dialog's faults. The core's speak of routes and nodes, which an act map lacks."""

from botsim_core import quote
from botsim_original.act_names import OPENER

GENERATED = "BotSIM made up the wording, and no bot understands every such phrase"
SYNONYMS = "the two listed answers may be words for one value"


def failure(dialog: str, words: str) -> tuple[str, str]:
    return (
        f"In the dialog {quote(dialog)} the bot reported a failure: {quote(words)}.",
        "Fix what failed or, if nothing did, list it under small_talk in the overlay file.",
    )


def refusal(said: str, slot: str, value: str, reply: str) -> tuple[str, str]:
    return (
        f"The bot refused {quote(said)} for {quote(slot)}, and said {quote(reply)}.",
        f"Make the bot take {quote(value)} or, if it is not valid, revise the ontology.",
    )


def straying(dialog: str, other: str, reply: str) -> tuple[str, str]:
    return (
        f"In the dialog {quote(dialog)} the bot said {quote(reply)}, which the act map has only "
        f"for {quote(other)}.",
        f"Keep the bot in {quote(dialog)} or, if that step belongs to it, add its acts there.",
    )


def lack(dialog: str, act: str, said: str, reply: str) -> tuple[str, str]:
    did = "began" if act == OPENER else "left"
    return (
        f"After {quote(said)} the bot {did} the dialog {quote(dialog)} with {quote(reply)}, and no "
        f"{quote(act)}.",
        f"Restore the message or, if these words are meant, list them under {quote(act)}.",
    )
