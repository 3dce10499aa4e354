"""The files of an ES export, as records. Each field is the export's key in snake case.

The webhook's address, headers and password have no field here, so they can reach no output.
"""

from functools import cached_property
from typing import Any

from attrs import frozen

from botsim_core import Located
from botsim_dialogflow.shared.entity_types import Entry

NORMAL_PRIORITY = 500_000
# The API's name for a kind of message, by a part that only that kind, or a later one, has.
_RICH_KINDS = {
    "quickReplies": "quickReplies",
    "suggestions": "suggestions",
    "uri": "linkOutSuggestion",
    "title": "card",
    "buttons": "card",
    "imageUri": "image",
}


@frozen(kw_only=True)
class Webhook:
    available: bool = False


@frozen(kw_only=True)
class GoogleAssistant:
    # Older exports mark the end of a conversation here, and not in the intent.
    end_intent_ids: tuple[str, ...] = ()
    start_intents: Any = None
    google_assistant_compatible: bool = False


@frozen(kw_only=True)
class AgentFile:
    display_name: str = ""
    language: str = "en"
    supported_languages: tuple[str, ...] = ()
    default_timezone: str = ""
    ml_min_confidence: float = 0.3
    webhook: Webhook = Webhook()
    google_assistant: GoogleAssistant = GoogleAssistant()


@frozen(kw_only=True)
class Part:
    text: str = ""
    alias: str = ""
    # The entity that it is annotated with.
    meta: str = ""


@frozen(kw_only=True)
class Phrase:
    data: tuple[Part, ...] = ()
    is_template: bool = False

    @property
    def text(self) -> str:
        return "".join(part.text for part in self.data)


@frozen(kw_only=True, eq=False)
class Parameter(Located):
    name: str = ""
    data_type: str = ""
    value: str = ""
    default_value: str = ""
    required: bool = False
    is_list: bool = False
    # Objects, or in the old layout plain texts.
    prompts: tuple[Any, ...] = ()

    @property
    def slot(self) -> str:
        """Dialogflow ignores the letter case of parameter names."""
        return self.name.lower()

    @property
    def entity(self) -> str:
        return self.data_type.removeprefix("@")


@frozen(kw_only=True, eq=False, slots=False)
class Message(Located):
    # A number, or a name such as `simple_response`.
    type: Any = None
    lang: str = ""
    platform: str = ""
    condition: str = ""
    # One text, or a list of variants.
    speech: Any = None
    title: str = ""
    image_url: str = ""
    replies: tuple[str, ...] = ()
    payload: Any = None
    # The rest are those of cards, of Actions on Google and of the phone gateway.
    subtitle: Any = None
    formatted_text: Any = None
    image: Any = None
    buttons: Any = None
    suggestions: Any = None
    items: Any = None
    rows: Any = None
    destination_name: Any = None
    url: Any = None
    text_to_speech: Any = None
    display_text: Any = None
    ssml: Any = None
    text: Any = None

    @property
    def variants(self) -> list[str]:
        texts = self.speech if isinstance(self.speech, list) else [self.speech]
        return [text for text in texts if isinstance(text, str) and text.strip()]

    @cached_property
    def rich(self) -> dict[str, Any]:
        """What it holds beside its `variants`, under the keys that the API uses. Often nothing."""
        parts = {
            "title": self.title,
            "subtitle": self.subtitle,
            "formattedText": self.formatted_text,
            "imageUri": self.image_url,
            "image": self.image,
            "quickReplies": list(self.replies),
            "buttons": self.buttons,
            "suggestions": self.suggestions,
            "items": self.items,
            "rows": self.rows,
            "destinationName": self.destination_name,
            "uri": self.url,
            "textToSpeech": self.text_to_speech,
            "displayText": self.display_text,
            "ssml": self.ssml,
            "text": self.text,
        }
        parts = {key: value for key, value in parts.items() if value}
        kind = next((kind for key, kind in _RICH_KINDS.items() if key in parts), "simpleResponses")
        payload = {"payload": self.payload} if self.payload else {}
        return {kind: parts} | payload if parts else payload


@frozen(kw_only=True)
class OutputContext:
    name: str = ""
    lifespan: int = 5


@frozen(kw_only=True, eq=False)
class Response(Located):
    action: str = ""
    reset_contexts: bool = False
    affected_contexts: tuple[OutputContext, ...] = ()
    parameters: tuple[Parameter, ...] = ()
    messages: tuple[Message, ...] = ()
    # The integrations that send the default responses before their own.
    default_response_platforms: dict[str, Any] | None = None
    # The oldest exports have their texts here, and no messages.
    speech: Any = None


@frozen(kw_only=True)
class Event:
    name: str = ""


@frozen(kw_only=True, eq=False)
class IntentFile(Located):
    name: str
    id: str = ""
    parent_id: str = ""
    # False if machine learning is turned off for it.
    auto: bool = True
    contexts: tuple[str, ...] = ()
    events: tuple[Event, ...] = ()
    responses: tuple[Response, ...] = ()
    priority: int = NORMAL_PRIORITY
    fallback_intent: bool = False
    webhook_used: bool = False
    webhook_for_slot_filling: bool = False
    end_interaction: bool = False
    live_agent_handoff: bool = False
    user_says: tuple[Phrase, ...] = ()

    @property
    def response(self) -> Response:
        return self.responses[0] if self.responses else Response()

    @property
    def needs(self) -> list[str]:
        """Its input contexts, in the lower case that Dialogflow gives them."""
        return sorted({name.lower() for name in self.contexts if name})

    @property
    def outputs(self) -> dict[str, int]:
        return {c.name.lower(): c.lifespan for c in self.response.affected_contexts if c.name}

    @property
    def event_names(self) -> list[str]:
        return [event.name.lower() for event in self.events if event.name]

    @property
    def parameters(self) -> dict[str, Parameter]:
        return {p.slot: p for p in self.response.parameters if p.name}

    @property
    def phrases(self) -> list[Phrase]:
        """Its training phrases, less the templates that Dialogflow has retired."""
        written = (phrase for phrase in self.user_says if not phrase.is_template)
        return [phrase for phrase in written if phrase.text.strip()]


@frozen(kw_only=True, eq=False)
class EntityFile(Located):
    name: str
    is_regexp: bool = False
    automated_expansion: bool = False
    allow_fuzzy_extraction: bool = False
    entries: tuple[Entry, ...] = ()
