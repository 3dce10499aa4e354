"""Words for a fault: what happened, and what its cause alone says about the remedy."""

from collections.abc import Iterable

from botsim_core.api.element import Element
from botsim_core.api.episode import BUTTONS, CALL, Fault
from botsim_core.design.index import Index
from botsim_core.text.words import capital, listing, plural, quote


def advise(index: Index, fault: Fault, examples: Iterable[str]) -> tuple[str, str]:
    """Return the message and the suggestion. `examples` are the phrases or values at issue."""
    message, suggestion = fault.advice or _of_wish(fault) or _words(index, fault, listing(examples))
    return message + (
        f" This is only a warning, since {fault.doubt}." if fault.doubt else ""
    ), suggestion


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
    names, nouns, subject = index.names, index.design.nouns, fault.subject
    part, slot, way = names.of(fault.element), names.slot(subject), nouns.transition
    # An audit with no design has only the reply for a part, and the message quotes that already.
    is_reply = Element(fault.element).prefix == "reply"
    part = "that reply" if is_reply else part
    unprompted = "When the user kept silent," if fault.line else "At the start"
    after = f"After {quote(fault.said)}" if fault.said else unprompted
    observed = quote(fault.observed) if fault.observed else "nothing"
    expected = quote(fault.expected) if fault.expected else "nothing"
    source = names.call(subject) if subject else "the bot"
    # Evidence gives a better remedy for these, unless all of it is held back.
    train = (
        f"Give {part} more phrases of this kind. Do not add these very ones: BotSIM holds them "
        "back, to measure whether your fixes help."
    )
    match fault.cause:
        case "wrong_route" if fault.unseen and subject.startswith(CALL):
            call = names.call(subject.removeprefix(CALL))
            return f"{after} the bot did not call {call}.", f"Restore that call in {part}."
        case "wrong_route" if fault.unseen:
            return (
                f"{after} {slot} holds {observed}, as if {part} had another condition.",
                f"Give {part} the condition {names.condition(index.transitions[name].condition)}.",
            )
        case "entity_wrong" if fault.unseen:
            due = f"sets it to {expected}" if fault.expected else "clears it"
            action = f"set {slot} to {expected}" if fault.expected else f"clear {slot}"
            return (
                f"{after} {slot} holds {observed}, where {part} {due}.",
                f"Make {part} {action} again, and check any condition on that.",
            )
        case "intent_missed" | "intent_confused" if route:
            intent = names.intent(route.intent or "")
            return (
                f"No conversation got through {part}: there the bot did not take {examples} for "
                f"{intent}.",
                f"Restore {part}. If it is in place, check that {intent} is trained, and can be "
                "matched there.",
            )
        case "intent_missed":
            return f"The bot did not understand {examples} as {part}.", train
        case "intent_confused" if subject == name:
            return (
                f"The bot took the nonsense {examples} for {part}.",
                "Raise the confidence threshold, or give the fallback some negative examples.",
            )
        case "intent_confused":
            return f"The bot took {examples} for {names.intent(subject)}, not {part}.", train
        case "entity_missed":
            return f"The bot refused {examples}, which is a valid answer for {part}.", train
        case "entity_wrong" if not subject:
            return (
                f"The bot accepted {examples}, which is no valid answer to {part}.",
                f"Check the answer against the question's {nouns.entity}, and ask again if it does "
                "not fit.",
            )
        case "entity_wrong":
            return (
                f"The user gave {quote(fault.value)} for {slot}, but the bot has {observed}.",
                f"In {part}, store and show the user's own answer for {slot}. List each synonym "
                "under one value only.",
            )
        case "wrong_route":
            target = f" to {names.node(route.target)}" if route and route.target else ""
            tested = route is not None and route.condition is not True
            condition = f" when {names.condition(route.condition)}" if route and tested else ""
            return (
                f"{after} the bot said {observed}, where the design goes on with {expected}.",
                f"Make the bot follow {part}{target}{condition}. Check where it leads, and any "
                f"{way} or required {nouns.slot} that comes before it.",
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
                f"{after} the bot said {observed}, which {part} does not have at that point.",
                "Take the message out there, or add it to the design. If it means nothing, list "
                "it under small_talk in the overlay file.",
            )
        case "wrong_message" if subject:
            return (
                f"{after} the bot said {observed}, where {part} has {expected} for {slot}.",
                f"Check what sets {slot} before {part}, and that the message shows it.",
            )
        case "wrong_message":
            return (
                f"{after} the bot said {observed}, where {part} has {expected}.",
                "Restore the message. If the new words are meant, update the design or list them "
                "under [wordings] in the overlay file.",
            )
        case "dead_end":
            return (
                f"{after} the bot stops at {part}: it asks nothing, goes nowhere and does not end.",
                f"For this case, give {part} a {way} that leads on, or end the conversation there.",
            )
        case "loop":
            return (
                f"{after} the bot comes back to {part} again and again.",
                f"Give the loop through {part} a way out: clear or set the {nouns.slot} that it "
                "tests, or limit its rounds.",
            )
        case "unfilled_placeholder" if not subject:
            return (
                f"{after} the bot said {observed}, in which a value seems to be missing.",
                f"Finish the sentence in {part}, or set the value that belongs there.",
            )
        case "unfilled_placeholder" if fault.value:
            return (
                f"{after} the bot showed the placeholder {quote(fault.value)} as it is, in "
                f"{observed}.",
                f"In {part}, write it in the platform's syntax for {plural(nouns.slot)}, and set "
                f"{slot} first.",
            )
        case "unfilled_placeholder":
            return (
                f"{capital(slot)} had no value when the bot said {observed}.",
                f"Make sure that {slot} is always set before the bot gets to {part}, or correct "
                "its name in the message.",
            )
        case "silent" if fault.designed and fault.expected:
            return (
                f"{after} the bot ended the conversation without a word.",
                f"Add a closing message to {part}.",
            )
        case "silent" if fault.value and not fault.observed:
            return (
                f"{after} the bot said nothing, since no {way} of {part} takes that case.",
                f"Add a {way} from {part} for `{fault.value}`, or a last one with no condition.",
            )
        case "silent" if fault.expected and not fault.observed:
            return (
                f"{after} the bot said nothing, where the design has {expected}.",
                f"Restore that message in {part}, and check what leads there.",
            )
        case "silent" if fault.observed:
            return f"{after} the bot said nothing: {observed}.", f"Fix what stops it at {part}."
        case "silent" if is_reply:
            return f"{after} the bot said nothing.", "Make the bot answer that message."
        case "silent":
            return f"{after} the bot said nothing.", f"Add a message to {part}."
        case "crash" if fault.unseen:
            return (
                f"{after} the bot crashed: {fault.observed}.",
                f"Find the error in the bot's own log, and fix the code behind {part}.",
            )
        case "crash":
            return (
                f"{after} {source} reported a crash: {observed}.",
                f"Find the error in the log, and fix the code behind {part}. If nothing failed, "
                "list the message under small_talk in the overlay file.",
            )
        case "leak":
            return (
                f"{after} {source} gave away internals: {observed}.",
                f"Fix the code behind {part}, and keep errors and credentials out of its replies. "
                "Change any credential that was shown.",
            )
        case "webhook_failed" if subject:
            return (
                f"{after} {source} {fault.observed}.",
                f"Find the error in the {nouns.call}'s own log, and fix it. A handler or a static "
                "reply only hides that the user was not served.",
            )
        case "webhook_failed":
            return (
                f"{after} a call to your own code failed: {observed}.",
                f"Fix the {nouns.call}, and give {part} a {nouns.handler} for its failure.",
            )
    return f"{after} the bot said {observed}.", f"Look at {part}."
