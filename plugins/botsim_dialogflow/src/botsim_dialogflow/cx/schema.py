"""The files of a JSON package, as records. Each field is the export's key in snake case.

A webhook's headers and credentials have no field here, so they can reach no output. Its address is
read only for the parameters that it cites.
"""

from __future__ import annotations

from collections.abc import Collection, Iterator
from typing import Any

from attrs import field, frozen

from botsim_core import Intent, Located, Utterance
from botsim_dialogflow.cx.generative.schema import Definition
from botsim_dialogflow.shared.entity_types import Entry
from botsim_dialogflow.shared.limits import USUAL_TIMEOUT
from botsim_dialogflow.shared.phrases import utterance

WELCOME_ID = "00000000-0000-0000-0000-000000000000"
_LONGEST_TIMEOUT = 30.0


@frozen(kw_only=True)
class Text:
    text: tuple[str, ...] = ()


@frozen(kw_only=True)
class AudioText:
    text: str = ""
    ssml: str = ""


@frozen(kw_only=True)
class Message:
    language_code: str = ""
    channel: str = ""
    text: Text | None = None
    output_audio_text: AudioText | None = None
    payload: dict[str, Any] | None = None
    play_audio: dict[str, Any] | None = None
    tool_call: dict[str, Any] | None = None
    live_agent_handoff: dict[str, Any] | None = None
    conversation_success: dict[str, Any] | None = None
    telephony_transfer_call: dict[str, Any] | None = None

    @property
    def wordings(self) -> tuple[str, ...]:
        if audio := self.output_audio_text:
            return (audio.text or audio.ssml,)
        return self.text.text if self.text else ()

    @property
    def rich(self) -> dict[str, Any]:
        """What it holds beside words, as the API gives it."""
        return {"payload": self.payload} if self.payload else {}


@frozen(kw_only=True)
class CaseContent:
    message: Message | None = None
    additional_cases: Cases | None = None


@frozen(kw_only=True)
class Case:
    condition: str = ""
    case_content: tuple[CaseContent, ...] = ()


@frozen(kw_only=True)
class Cases:
    cases: tuple[Case, ...] = ()

    def each(self) -> Iterator[Case]:
        """Yield every case, nested ones included."""
        for case in self.cases:
            yield case
            for content in case.case_content:
                if content.additional_cases:
                    yield from content.additional_cases.each()


@frozen(kw_only=True)
class Preset:
    parameter: str = ""
    value: Any = None


@frozen(kw_only=True)
class Generator:
    generator: str = ""
    # Exports have a list of keys and values, and the API has an object.
    input_parameters: Any = None
    output_parameter: str = ""

    @property
    def inputs(self) -> dict[str, str]:
        given = self.input_parameters
        if isinstance(given, list):
            given = {str(p.get("key")): p.get("value") for p in given if isinstance(p, dict)}
        pairs = given.items() if isinstance(given, dict) else ()
        return {key: value if isinstance(value, str) else "" for key, value in pairs}


@frozen(kw_only=True)
class Fulfillment:
    messages: tuple[Message, ...] = ()
    set_parameter_actions: tuple[Preset, ...] = ()
    conditional_cases: tuple[Cases, ...] = ()
    webhook: str = ""
    tag: str = ""
    generators: tuple[Generator, ...] = ()
    enable_generative_fallback: bool = False

    def cases(self) -> Iterator[Case]:
        return (case for block in self.conditional_cases for case in block.each())

    def every_message(self) -> Iterator[Message]:
        yield from self.messages
        yield from (c.message for case in self.cases() for c in case.case_content if c.message)

    @property
    def only_generated(self) -> bool:
        """Generative fallback writes its reply, and there are no words to fall back on."""
        written = (text.strip() for message in self.every_message() for text in message.wordings)
        return self.enable_generative_fallback and not any(written)


@frozen(kw_only=True, eq=False)
class Handler(Located):
    """A route, or with an `event`, an event handler."""

    name: str = ""
    intent: str = ""
    condition: str = ""
    event: str = ""
    trigger_fulfillment: Fulfillment = Fulfillment()
    target_page: str = ""
    target_flow: str = ""
    target_playbook: str = ""

    @property
    def target(self) -> str:
        return self.target_page or self.target_flow or self.target_playbook


@frozen(kw_only=True)
class FillBehavior:
    initial_prompt_fulfillment: Fulfillment = Fulfillment()
    reprompt_event_handlers: tuple[Handler, ...] = ()


@frozen(kw_only=True, eq=False)
class Field(Located):
    display_name: str
    entity_type: str = ""
    required: bool = False
    is_list: bool = False
    redact: bool = False
    default_value: Any = None
    fill_behavior: FillBehavior = FillBehavior()

    @property
    def entity(self) -> str:
        return self.entity_type.removeprefix("@")


@frozen(kw_only=True)
class Form:
    parameters: tuple[Field, ...] = ()


@frozen(kw_only=True)
class KnowledgeSettings:
    enabled: bool = False


@frozen(kw_only=True)
class NluSettings:
    language_code: str = ""
    classification_threshold: float = 0


@frozen(kw_only=True, eq=False)
class Page(Located):
    """A page, a route group, or a flow's own file, which is its start page."""

    name: str = ""
    display_name: str
    description: str = ""
    input_parameter_definitions: tuple[Definition, ...] = ()
    output_parameter_definitions: tuple[Definition, ...] = ()
    entry_fulfillment: Fulfillment = Fulfillment()
    form: Form = Form()
    transition_routes: tuple[Handler, ...] = ()
    event_handlers: tuple[Handler, ...] = ()
    transition_route_groups: tuple[str, ...] = ()
    agent_transition_route_groups: tuple[str, ...] = ()
    knowledge_connector_settings: KnowledgeSettings = KnowledgeSettings()
    nlu_settings: NluSettings = NluSettings()
    nlu_settings_list: tuple[NluSettings, ...] = ()

    def handlers(self) -> Iterator[Handler]:
        yield from self.transition_routes
        yield from self.event_handlers
        for parameter in self.form.parameters:
            yield from parameter.fill_behavior.reprompt_event_handlers

    def fulfillments(self) -> Iterator[Fulfillment]:
        yield self.entry_fulfillment
        yield from (p.fill_behavior.initial_prompt_fulfillment for p in self.form.parameters)
        yield from (handler.trigger_fulfillment for handler in self.handlers())


@frozen(kw_only=True)
class Part:
    text: str = ""
    parameter_id: str = ""


@frozen(kw_only=True)
class Phrase:
    parts: tuple[Part, ...] = ()


@frozen(kw_only=True)
class PhraseFile:
    training_phrases: tuple[Phrase, ...] = ()


@frozen(kw_only=True)
class IntentParameter:
    id: str
    entity_type: str = ""
    is_list: bool = False
    redact: bool = False

    @property
    def entity(self) -> str:
        return self.entity_type.removeprefix("@")


@frozen(kw_only=True, eq=False)
class IntentFile(Located):
    name: str = ""
    display_name: str
    priority: int = 0
    is_fallback: bool = False
    parameters: tuple[IntentParameter, ...] = ()
    # Those of the chosen language, from the files beside this one.
    training_phrases: tuple[Phrase, ...] = ()

    @property
    def is_welcome(self) -> bool:
        """A team can rename the intent, but its id stays."""
        return self.name.endswith(WELCOME_ID) or self.display_name == "Default Welcome Intent"

    def utterances(self, slots: Collection[str]) -> tuple[Utterance, ...]:
        """Return the phrases that are not blank, with the values of `slots` marked."""
        parts = ([(p.text, p.parameter_id) for p in each.parts] for each in self.training_phrases)
        phrases = (utterance(own, slots) for own in parts)
        return tuple(phrase for phrase in phrases if phrase.text.strip())

    def as_intent(self) -> Intent:
        """Return the phrases to learn from, with the values of all its parameters marked."""
        slots = {parameter.id: parameter.entity for parameter in self.parameters}
        return Intent(id=self.display_name, utterances=self.utterances(slots), slots=slots)


@frozen(kw_only=True)
class EntryFile:
    entities: tuple[Entry, ...] = ()
    excluded_phrases: tuple[Entry, ...] = ()


@frozen(kw_only=True)
class Mapped:
    key: str = ""
    value: str = ""


@frozen(kw_only=True)
class WebService:
    webhook_type: str = ""
    http_method: str = "POST"
    uri: str = field(default="", repr=False)
    request_body: str = field(default="", repr=False)
    parameter_mapping: tuple[Mapped, ...] = ()


@frozen(kw_only=True)
class ServiceDirectory:
    generic_web_service: WebService = WebService()


@frozen(kw_only=True, eq=False)
class Webhook(Located):
    display_name: str
    disabled: bool = False
    timeout: Any = None
    generic_web_service: WebService | None = None
    service_directory: ServiceDirectory = ServiceDirectory()

    @property
    def service(self) -> WebService:
        return self.generic_web_service or self.service_directory.generic_web_service

    @property
    def seconds(self) -> float:
        """The limit of each attempt. Exports write `{"seconds": 5}`, and the API writes "5s"."""
        given = self.timeout if isinstance(self.timeout, dict) else {"seconds": self.timeout}
        try:
            whole = float(str(given.get("seconds") or 0).removesuffix("s"))
            seconds = whole + float(given.get("nanos") or 0) / 1e9
        except (TypeError, ValueError, OverflowError):
            seconds = 0
        return min(seconds, _LONGEST_TIMEOUT) if seconds > 0 else USUAL_TIMEOUT

    @property
    def is_flexible(self) -> bool:
        return self.service.webhook_type == "FLEXIBLE"


@frozen(kw_only=True, eq=False)
class AgentFile(Located):
    display_name: str = ""
    default_language_code: str
    supported_language_codes: tuple[str, ...] = ()
    start_flow: str = "Default Start Flow"
    start_playbook: str = ""
    time_zone: str = "UTC"
