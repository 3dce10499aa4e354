"""Running fulfillments, and the queue of messages that they fill."""

from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import partial
from typing import Any

from attrs import define, field

from botsim_core import LiveCall, TracedCall
from botsim_dialogflow.cx.emulator.memory import Memory
from botsim_dialogflow.cx.emulator.webhook_requests import Request
from botsim_dialogflow.cx.emulator.webhooks import Response, Webhooks
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.names import STATUS_CODE, call_name
from botsim_dialogflow.cx.schema import Cases, Fulfillment, Message, Webhook
from botsim_dialogflow.shared.rich import replies

# Not in square brackets, which would be taken for a stand-in that the author left.
_UNWRITTEN = "(generated text)"


@define(kw_only=True)
class Fulfiller:
    """Serves one turn."""

    export: Export
    memory: Memory
    webhooks: Webhooks
    # Stands for whatever a language model would write.
    generated_text: str
    queue: list[dict[str, Any]] = field(factory=list)
    # Every way in which each text message could have been worded.
    wordings: list[list[str]] = field(factory=list)
    # The webhook and tag of each call.
    calls: list[tuple[str, str]] = field(factory=list)
    call_details: list[TracedCall] = field(factory=list)
    live_calls: list[LiveCall] = field(factory=list)
    # The first thing whose words only a language model could have given.
    omitted: str = ""

    async def run(self, fulfillment: Fulfillment, about: Mapping[str, Any]) -> Response:
        """Cases are chosen first, and all messages are filled in last."""
        memory = self.memory
        messages = self.export.in_language(fulfillment.messages)
        messages += self._chosen(fulfillment.conditional_cases)
        for preset in fulfillment.set_parameter_actions:
            memory.preset(preset.parameter, preset.value)
        for generator in fulfillment.generators:
            memory.set(generator.output_parameter, self.generated_text or _UNWRITTEN)
            self.omit("a generator")
        if fulfillment.enable_generative_fallback:
            self.omit("generative fallback")
        response = Response()
        webhook = self.export.webhooks.get(name := fulfillment.webhook) or Webhook(
            display_name=name
        )
        if name and not webhook.disabled:
            request = Request(
                webhook=webhook,
                tag=fulfillment.tag,
                memory=memory,
                about=about,
                messages=partial(self._pending, messages),
            )
            self.calls.append((name, fulfillment.tag))
            arguments = dict(memory.session)
            response = await self.webhooks.call(request)
            result = None if response.event or response.failure else response.parameters
            call = call_name(name, fulfillment.tag)
            self.call_details.append(TracedCall(call=call, arguments=arguments, result=result))
            self.live_calls += [response.live] if response.live else []
            memory.set(STATUS_CODE, response.status)
            memory.status_read = False
            for parameter, value in response.parameters.items():
                memory.set(parameter, value)
        if response.replaces:
            self.queue.clear()
        else:
            self.queue += (
                shown for message in messages for shown in self._shown(message, self._drawn)
            )
            if self.export.only_for_channels(fulfillment.messages):
                # Stands for the replies that the users of those channels get.
                self.queue.append({"payload": {m.channel: {} for m in fulfillment.messages}})
            for message in self.export.for_channels(fulfillment.messages):
                if replies(message.rich):
                    self.queue.append({"channel": message.channel, **memory.resolve(message.rich)})
            if fulfillment.only_generated:
                self.queue.append({"text": {"text": [self.generated_text or _UNWRITTEN]}})
        self.queue += response.messages
        return response

    def omit(self, what: str) -> None:
        if not self.generated_text:
            self.omitted = (
                self.omitted or f"{what} (set client.generated_text to give a text in its place)"
            )

    def _pending(self, messages: Sequence[Message]) -> list[dict[str, Any]]:
        """Return the queue with `messages`. Their wording is drawn later, so this is the first."""
        omitted = self.memory.omitted
        more = [shown for message in messages for shown in self._shown(message, lambda own: own[0])]
        self.memory.omitted = omitted
        return [*self.queue, *more]

    def _drawn(self, wordings: list[str]) -> str:
        self.wordings.append(wordings)
        return self.memory.rng.choice(wordings)

    def _chosen(self, blocks: Sequence[Cases]) -> Iterator[Message]:
        for block in blocks:
            case = next((case for case in block.cases if self.memory.holds(case.condition)), None)
            contents = case.case_content if case else ()
            spoken = self.export.in_language(c.message for c in contents if c.message)
            for content in contents:
                if content.additional_cases:
                    yield from self._chosen([content.additional_cases])
                elif content.message and content.message in spoken:
                    yield content.message

    def _shown(
        self, message: Message, pick: Callable[[list[str]], str]
    ) -> Iterator[dict[str, Any]]:
        memory = self.memory
        if message.text and message.text.text:
            yield {"text": {"text": [pick([memory.render(text) for text in message.text.text])]}}
        if audio := message.output_audio_text:
            kind = "text" if audio.text else "ssml"
            yield {"outputAudioText": {kind: memory.render(audio.text or audio.ssml)}}
        for key, content in (
            ("payload", message.payload),
            ("playAudio", message.play_audio),
            ("toolCall", message.tool_call),
            ("liveAgentHandoff", message.live_agent_handoff),
            ("conversationSuccess", message.conversation_success),
            ("telephonyTransferCall", message.telephony_transfer_call),
        ):
            if content is not None:
                yield {key: memory.resolve(content)}
