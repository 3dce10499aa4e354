"""The words for a dialog's faults. The core's speak of routes and nodes, which an act map lacks."""

from botsim_core import quote
from botsim_original.replies import OPENER

GENERATED = "the wording was generated, and no bot understands all of that"
SYNONYMS = "the two listed answers may be words for one value"


def failure(dialog: str, words: str) -> tuple[str, str]:
    return (
        f"In the dialog {dialog} the bot reported a failure: {quote(words)}.",
        "Mend what failed or, if nothing did, list it under small_talk in the overlay.",
    )


def refusal(said: str, slot: str, value: str, reply: str) -> tuple[str, str]:
    return (
        f"The bot refused {quote(said)} for {slot}, and said {quote(reply)}.",
        f"Make the bot take {quote(value)} or, if it is not valid, revise the ontology.",
    )


def straying(dialog: str, other: str, reply: str) -> tuple[str, str]:
    return (
        f"In the dialog {dialog} the bot said {quote(reply)}, which the act map has only for "
        f"{other}.",
        f"Keep the bot in {dialog} or, if that step belongs to it, add its acts there.",
    )


def lack(dialog: str, act: str, said: str, reply: str) -> tuple[str, str]:
    did = "began" if act == OPENER else "left"
    return (
        f"After {quote(said)} the bot {did} the dialog {dialog} with {quote(reply)}, and no {act}.",
        f"Restore the message or, if these words are meant, list them under {act}.",
    )
