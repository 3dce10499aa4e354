"""Words for a fault: what happened, and what its cause alone says about the remedy."""

from collections.abc import Iterable

from botsim_core.api.element import Element
from botsim_core.api.episode import BUTTONS, CALL, Fault
from botsim_core.design.index import Index
from botsim_core.design.operators import describe
from botsim_core.text.words import listing, quote


def advise(index: Index, fault: Fault, examples: Iterable[str]) -> tuple[str, str]:
    """Return the message and the suggestion. `examples` are the phrases or values at issue."""
    message, suggestion = fault.advice or _of_wish(fault) or _words(index, fault, listing(examples))
    return message + (f" It is only a warning: {fault.doubt}." if fault.doubt else ""), suggestion


def part_of(fault: Fault) -> str:
    return "the " + Element(fault.element).label


def _of_wish(fault: Fault) -> tuple[str, str] | None:
    if (wish := fault.wish) is None:
        return None
    said = f" with {quote(fault.said)}" if fault.said else ""
    when = f"After {quote(fault.value)} it" if fault.value else "It"
    observed = quote(fault.observed) if fault.observed else "nothing"
    told = f"The user {wish.did}{said}. The bot should {wish.due}. {when} said {observed}."
    return told, wish.remedy


def _words(index: Index, fault: Fault, examples: str) -> tuple[str, str]:
    name, route = Element(fault.element).name, index.transition(fault.element)
    part, subject = part_of(fault), fault.subject
    unprompted = "When the user kept silent," if fault.line else "At the start"
    after = f"After {quote(fault.said)}" if fault.said else unprompted
    observed = quote(fault.observed) if fault.observed else "nothing"
    expected = quote(fault.expected) if fault.expected else "nothing"
    source = f"the webhook {subject}" if subject else "the bot"
    # Evidence gives a better remedy for these, unless all of it is of the eval split.
    train = (
        f"Give {part} more phrases of this kind, but not these: they are of the eval split, which "
        "measures what your fixes achieve."
    )
    match fault.cause:
        case "wrong_route" if fault.unseen and subject.startswith(CALL):
            return f"{after} the bot did not {subject}.", f"Restore that call in {part}."
        case "wrong_route" if fault.unseen:
            return (
                f"{after} {subject} holds {observed}, as if the condition of {part} were another.",
                f"Take {part} exactly when {describe(index.transitions[name].condition)}.",
            )
        case "entity_wrong" if fault.unseen:
            due = f"sets it to {expected}" if fault.expected else "clears it"
            action = f"sets {subject} to {expected}" if fault.expected else f"clears {subject}"
            return (
                f"{after} {subject} holds {observed}, where {part} {due}.",
                f"Restore the action of {part} that {action}, and check any condition on it.",
            )
        case "intent_missed" | "intent_confused" if route:
            intent = route.intent
            return (
                f"No conversation got through {part}: there the bot did not take {examples} for "
                f"the intent {intent}.",
                f"Restore {part}. If it is in place, check that {intent} is trained and in scope.",
            )
        case "intent_missed":
            return f"The bot did not understand {examples} as the intent {name}.", train
        case "intent_confused" if subject == name:
            return (
                f"The bot took the nonsense {examples} for the intent {name}.",
                "Raise the confidence threshold, or give the fallback some negative examples.",
            )
        case "intent_confused":
            return f"The bot took {examples} for the intent {subject}, not {name}.", train
        case "entity_missed":
            return f"The bot refused {examples}, which it should take for {part}.", train
        case "entity_wrong" if not subject:
            return (
                f"The bot accepted {examples}, which is no valid answer to {part}.",
                "Check the answer against the question's entity, and ask again if it does not fit.",
            )
        case "entity_wrong":
            return (
                f"The user gave {quote(fault.value)} for {subject}, and the bot made {observed} "
                "of it.",
                f"In {part}, store and cite the user's own answer to {subject}. List each synonym "
                "under one value only.",
            )
        case "wrong_route":
            target = f" to {route.target}" if route and route.target else ""
            tested = route is not None and route.condition is not True
            condition = f" when {describe(route.condition)}" if route and tested else ""
            return (
                f"{after} the bot said {observed}, where the design goes on with {expected}.",
                f"Make the bot follow {part}{target}{condition}. Check its target, and any route "
                "or required field that comes before it.",
            )
        case "wrong_message" if subject == BUTTONS:
            return (
                f"{after} the bot did not offer the button {expected}, which {part} has.",
                "Restore the button, or update the design.",
            )
        case "wrong_message" if not fault.observed:
            return (
                f"{after} the bot left out {expected}, which {part} has.",
                "Restore the message, or update the design.",
            )
        case "wrong_message" if not fault.expected and not subject:
            return (
                f"{after} the bot said {observed}, which is not due at that point of {part}.",
                "Take the message out there, or add it to the design. If it means nothing, list "
                "it under small_talk in the overlay.",
            )
        case "wrong_message" if subject:
            return (
                f"{after} the bot said {observed}, where {part} has {expected} for {subject}.",
                f"Check what sets {subject} on the way to {part}, and that the message cites it.",
            )
        case "wrong_message":
            return (
                f"{after} the bot said {observed}, where {part} has {expected}.",
                "Restore the message. If the new words are meant, update the design or list them "
                "under [wordings] in the overlay.",
            )
        case "dead_end":
            return (
                f"{after} the bot stops at {part}: it asks nothing, goes nowhere and does not end.",
                f"Give {part} a way on for this case: a route to the next step, or an end.",
            )
        case "loop":
            return (
                f"{after} the bot comes back to {part} again and again.",
                f"Give the cycle through {part} a way out: clear or set the slot that it tests, or "
                "limit its rounds.",
            )
        case "unfilled_placeholder" if not subject:
            return (
                f"{after} the bot said {observed}, which stops where a value is due.",
                f"Finish the sentence in {part}, or set the value that belongs there.",
            )
        case "unfilled_placeholder" if fault.value:
            return (
                f"{after} the bot showed the placeholder {fault.value} as it is, in {observed}.",
                f"In {part}, write it as the platform cites a slot, and set {subject} before.",
            )
        case "unfilled_placeholder":
            return (
                f"The placeholder {subject} had no value in {observed}.",
                f"Set {subject} on every way to {part}, or correct its name in the message.",
            )
        case "silent" if fault.designed and fault.expected:
            return (
                f"{after} the bot ended the conversation without a word.",
                f"Add a closing message to {part}.",
            )
        case "silent" if fault.value and not fault.observed:
            return (
                f"{after} the bot said nothing, since no route of {part} takes that case.",
                f"Add a route from {part} for {fault.value}, or a last one with no condition.",
            )
        case "silent" if fault.expected and not fault.observed:
            return (
                f"{after} the bot said nothing, where the design has {expected}.",
                f"Restore that message in {part}, and the way to it.",
            )
        case "silent" if fault.observed:
            return f"{after} the bot said nothing: {observed}.", f"Mend what stops it at {part}."
        case "silent":
            return f"{after} the bot said nothing.", f"Add a message to {part}."
        case "crash" if fault.unseen:
            return (
                f"{after} the bot crashed: {fault.observed}.",
                f"Find the error in the bot's own log, and mend the code behind {part}.",
            )
        case "crash":
            return (
                f"{after} {source} told of a crash: {observed}.",
                f"Find the error in the log, and mend the code behind {part}. If nothing failed, "
                "list the message under small_talk in the overlay.",
            )
        case "leak":
            return (
                f"{after} {source} gave away internals: {observed}.",
                f"Mend the code behind {part}, and keep errors and credentials out of its replies. "
                "Change any credential that was shown.",
            )
        case "webhook_failed" if subject:
            return (
                f"{after} {source} {fault.observed}.",
                "Find the error in the webhook's own log, and mend it. A handler or a static "
                "reply only hides that the user was not served.",
            )
        case "webhook_failed":
            return (
                f"{after} a webhook failed: {observed}.",
                f"Mend the webhook, and give {part} a handler for its failure.",
            )
    return f"{after} the bot said {observed}.", f"Look at {part}."
