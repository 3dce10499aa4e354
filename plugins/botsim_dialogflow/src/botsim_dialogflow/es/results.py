"""The API's `QueryResult`, from the live service or the emulator, as a `BotTurn`."""

from collections.abc import Mapping, Sequence
from typing import Any

from botsim_core import BotTurn, LiveCall, Trace
from botsim_dialogflow.es.names import asking_node, context_slot
from botsim_dialogflow.shared.rich import replies
from botsim_dialogflow.shared.webhooks import halt_of


class Results:
    """Reads one conversation's results in order.

    ES reports the same intent on every turn of slot filling, so only the turn before tells a
    request from an answer, and an answer from a miss.
    """

    def __init__(self) -> None:
        self._asking: str | None = None
        self._values: dict[str, Any] = {}

    def turn(self, result: Mapping[str, Any], said: str, calls: Sequence[LiveCall]) -> BotTurn:
        """`said` is the text that was sent, and `calls` are those to a real webhook."""
        everywhere = result.get("fulfillmentMessages", ())
        messages = [message for message in everywhere if not message.get("platform")]
        texts = [text for m in messages for text in m.get("text", {}).get("text", ())]
        texts = [text for text in texts or [result.get("fulfillmentText", "")] if text.strip()]
        return BotTurn(
            messages=texts,
            buttons=list(dict.fromkeys(words for m in everywhere for words in replies(m))),
            ended=bool(
                result.get("intent", {}).get("endInteraction")
                and result.get("allRequiredParamsPresent")
            ),
            trace=self._trace(result, said),
            halt=halt_of(calls),
            cards=_cards(result),
            live_calls=calls,
        )

    def _trace(self, result: Mapping[str, Any], said: str) -> Trace:
        intent = result.get("intent", {})
        name, values = intent.get("displayName"), _filled(result.get("parameters", {}))
        taken, missed = None, None
        # A follow-up event takes the place of the query, and hides the intent that was matched.
        if result.get("queryText", "").strip() == said.strip():
            if name is None or intent.get("isFallback"):
                missed = True
            elif name == self._asking:
                missed = values.keys() <= self._values.keys()
            else:
                taken, missed = name, False
        self._asking, self._values = None if _is_done(result) else name, values
        slots = dict(values)
        for context in result.get("outputContexts", ()):
            owner = context["name"].rpartition("/")[2]
            if lifespan := context.get("lifespanCount"):
                slots[context_slot(owner)] = lifespan
                kept = _filled(context.get("parameters", {}))
                slots.update((context_slot(owner, key), value) for key, value in kept.items())
        return Trace(intent=taken, missed=missed, node=node_of(result), slots=slots)


def node_of(result: Mapping[str, Any]) -> str | None:
    """Name the place where the result leaves the conversation, and the webhook call made there."""
    name: str | None = result.get("intent", {}).get("displayName")
    return name if _is_done(result) or name is None else asking_node(name)


def _is_done(result: Mapping[str, Any]) -> bool:
    return bool(result.get("allRequiredParamsPresent") or result.get("cancelsSlotFilling"))


def _cards(result: Mapping[str, Any]) -> int:
    """Whatever is meant for one integration counts, since its users do get a reply."""
    wordless = [
        message
        for message in result.get("fulfillmentMessages", ())
        if message.get("platform") or any(v for k, v in message.items() if k != "text")
    ]
    hands_over = result.get("intent", {}).get("liveAgentHandoff") and _is_done(result)
    return len(wordless) + bool(result.get("webhookPayload")) + bool(hands_over)


def _filled(parameters: Mapping[str, Any]) -> dict[str, Any]:
    return {key.lower(): value for key, value in parameters.items() if value not in ("", [], None)}
