"""What users see and press in a rich message, in the JSON form that both editions' APIs give it."""

import html
import re
from collections.abc import Callable, Iterator, Mapping
from typing import Any, NamedTuple

Keys = tuple[str | int, ...]

# What an Actions on Google list or carousel raises when an item is picked.
OPTION_EVENT = "actions_intent_OPTION"
# A custom payload under any other key is for a front end whose behaviour is not known.
_INTEGRATIONS = frozenset("richContent facebook slack telegram google line".split())
_BUTTON_LISTS = frozenset(
    """options suggestions quickReplies quick_replies buttons keyboard inline_keyboard actions
    action""".split()
)
_LABELS = ("label", "title", "text")
_SENT = ("postback", "payload", "callback_data", "value", "data", "text", "title")
_LINKS = ("link", "anchor", "url", "uri", "openUrlAction", "openUriAction")
# The other kinds of button dial, share or sign in.
_SENDING_KINDS = ("", "text", "postback", "button", "message")
_OTHER_JOBS = ("request_contact", "request_location", "switch_inline_query", "web_app")
_PROSE = frozenset(
    """title subtitle text description formattedText textToSpeech displayText ssml html label
    footer destinationName quickReplies keyboard""".split()
)
_TAG = re.compile(r"</?[A-Za-z][^<>]*>")
_ADDRESS = re.compile(r"\s*(?:https?:|www\.|mailto:|tel:)", re.IGNORECASE)


class Button(NamedTuple):
    """It sends `words` or raises an `event`. With neither it opens a link, or does nothing.

    `keys` lead to those words, or to the event's name.
    """

    label: str
    keys: Keys
    words: str = ""
    event: str = ""


def walk(data: Any, keys: Keys = ()) -> Iterator[tuple[Keys, Any]]:
    """Yield `data` and every value within it, with the keys that lead there."""
    yield keys, data
    if isinstance(data, Mapping):
        for key, value in data.items():
            yield from walk(value, (*keys, key))
    elif isinstance(data, list | tuple):
        for number, value in enumerate(data):
            yield from walk(value, (*keys, number))


def key_of(keys: Keys) -> str:
    """Return the name of a value, or of the list that holds it."""
    return next((key for key in reversed(keys) if isinstance(key, str)), "")


def known_parts(message: Mapping[str, Any]) -> Iterator[tuple[Keys, Any]]:
    """Walk a message, less its plain text and the payloads that only a team's own code reads."""
    for kind, content in message.items():
        if kind == "payload" and isinstance(content, Mapping):
            for name in (name for name in content if name in _INTEGRATIONS):
                yield from walk(content[name], (kind, name))
        elif kind not in ("payload", "text") and isinstance(content, Mapping):
            yield from walk(content, (kind,))


def buttons(message: Mapping[str, Any]) -> Iterator[Button]:
    for keys, part in known_parts(message):
        if isinstance(part, str):
            if key_of(keys) in ("quickReplies", "keyboard") and part.strip():
                yield Button(part, keys, words=part)
        elif isinstance(part, Mapping) and (button := _button(keys, part)):
            yield button


def replies(message: Mapping[str, Any]) -> list[str]:
    """Return the words that a message's buttons send back."""
    return [button.words for button in buttons(message) if button.words]


def prose(message: Mapping[str, Any]) -> list[str]:
    """Return what users read or hear in a message: its titles, descriptions and labels."""
    parts = ((key_of(keys), part) for keys, part in known_parts(message))
    texts = (unmarked(part) for key, part in parts if key in _PROSE and isinstance(part, str))
    return list(dict.fromkeys(text for text in texts if text.strip()))


def unmarked(text: str) -> str:
    """Return a text less its SSML or HTML, which users neither read nor hear."""
    if not _TAG.search(text):
        return text
    bare = " ".join(html.unescape(_TAG.sub(" ", text)).split())
    return re.sub(r" (?=[.,!?:;])", "", bare)


def reworded(data: Any, change: Callable[[str], str]) -> Any:
    """Return a copy of `data` in which each text has been through `change`."""
    if isinstance(data, Mapping):
        return {key: reworded(value, change) for key, value in data.items()}
    if isinstance(data, list | tuple):
        return [reworded(value, change) for value in data]
    return change(data) if isinstance(data, str) else data


def _button(keys: Keys, part: Mapping[str, Any]) -> Button | None:
    label = next((text for key in _LABELS if (text := _text(part.get(key)))), "")
    if "optionInfo" in part or (key_of(keys) == "items" and "info" in part):
        return Button(label, keys, event=OPTION_EVENT)
    kind = part.get("type") or part.get("content_type") or ""
    if "richContent" in keys and kind in ("button", "list"):
        event = part["event"] if isinstance(part.get("event"), Mapping) else {}
        name = "name" if "name" in event else "event"
        return Button(label, (*keys, "event", name), event=_text(event.get(name)))
    listed = key_of(keys) in _BUTTON_LISTS and (isinstance(keys[-1], int) or keys[-1] == "action")
    if not (listed or kind == "button") or not label:
        return None
    sent = next((key for key in _SENT if _text(part.get(key))), "text")
    words = _text(part.get(sent))
    opens = any(_text(part.get(key)) for key in _LINKS) or _ADDRESS.match(words)
    if opens or kind not in _SENDING_KINDS or any(map(part.get, _OTHER_JOBS)):
        return Button(label, keys)
    return Button(label, (*keys, sent), words=words)


def _text(value: Any) -> str:
    """Slack wraps a text in an object, and so do the links of Messenger and Google."""
    if isinstance(value, Mapping):
        value = next(filter(None, map(value.get, ("text", "href", "url", "uri"))), "")
    return value if isinstance(value, str) and value.strip() else ""
