"""Holding a rich message to the shape that its integration documents."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from botsim_core import Finding, name_hint, quote
from botsim_dialogflow.shared import rich
from botsim_dialogflow.shared.lint.findings import Site
from botsim_dialogflow.shared.lint.names import meant


class _Shape(NamedTuple):
    """An element of Dialogflow Messenger `needs` one of some keys, and knows `others` besides."""

    needs: str
    others: str = ""
    lists: str = ""


_ELEMENTS = {
    "info": _Shape("title subtitle", "image anchor actionLink"),
    "description": _Shape("title text", lists="text"),
    "image": _Shape("rawUrl", "accessibilityText reference"),
    "video": _Shape("source"),
    "button": _Shape("text", "icon image link anchor event mode"),
    "list": _Shape("title subtitle", "image event anchor"),
    "divider": _Shape("type"),
    "accordion": _Shape("title text", "subtitle image"),
    "chips": _Shape("options", lists="options"),
    "match_citations": _Shape("citations", lists="citations"),
    "files": _Shape("files", lists="files"),
    "html": _Shape("html"),
    "custom_template": _Shape("name", "payload"),
}
_CHIP = _Shape("text", "image link anchor mode")
# By integration and list: the most entries, and the most characters in a label.
_LIMITS = {
    ("google", "suggestions"): (8, 25),
    ("facebook", "quickReplies"): (13, 20),
    ("facebook", "quick_replies"): (13, 20),
    ("facebook", "buttons"): (3, 20),
}
_Fault = tuple[str, str, str]


def is_for_messenger(messages: Iterable[Mapping[str, Any]]) -> bool:
    """An agent has its own front end if it has other types, and never Messenger's shape."""
    payloads = (message.get("payload") for message in messages)
    contents = [payload.get("richContent") for payload in payloads if isinstance(payload, Mapping)]
    items = [item for content in contents if isinstance(content, list) for item in content]
    kinds = {str(item["type"]) for item in items if isinstance(item, Mapping) and "type" in item}
    foreign = [kind for kind in kinds - _ELEMENTS.keys() if not meant(kind, _ELEMENTS)]
    return not foreign or any(isinstance(item, list) for item in items)


def payload_faults(site: Site, message: Mapping[str, Any], messenger: bool) -> Iterator[Finding]:
    payload = message.get("payload")
    faults = [*_of_messenger(payload)] if messenger and isinstance(payload, Mapping) else []
    for problem, fix, subject in (*faults, *_past_limits(message)):
        yield site.finding("bad_payload", problem, fix, subject)


def _of_messenger(payload: Mapping[str, Any]) -> Iterator[_Fault]:
    for key in payload:
        if meant(key, ["richContent"]):
            yield (
                f"Dialogflow Messenger does not read the key {quote(key)}.",
                "Write richContent.",
                key,
            )
    if "richContent" not in payload:
        if payload.get("type") == "chips" and "options" in payload:
            fix = 'Wrap them as {"richContent": [[...]]}.'
            yield f"The chips{_sample(payload)} stand outside richContent.", fix, "chips"
        return
    cards = payload["richContent"]
    if _is_computed(cards):
        return
    cards = cards if isinstance(cards, list) else [cards]
    if not all(_is_card(card) for card in cards):
        yield (
            f"The payload{_sample(payload)} has a richContent that is not a list of lists of "
            "elements, so Dialogflow Messenger does not show it.",
            'Write "richContent": [[{"type": ...}]], with one inner list for each card.',
            "richContent",
        )
    for card in cards:
        for element in card if isinstance(card, list) else [card]:
            if isinstance(element, Mapping):
                yield from _of_element(element)


def _is_computed(value: Any) -> bool:
    return isinstance(value, str) and value.lstrip().startswith(("$", "#"))


def _is_card(card: Any) -> bool:
    if not isinstance(card, list):
        return _is_computed(card)
    return all(isinstance(element, Mapping) or _is_computed(element) for element in card)


def _sample(data: Any) -> str:
    """Name a payload by its first words."""
    texts = rich.prose({"card": {"parts": data}})
    return f" with {quote(texts[0], 60)}" if texts else ""


def _of_element(element: Mapping[str, Any]) -> Iterator[_Fault]:
    kind = str(element.get("type") or "")
    if kind not in _ELEMENTS:
        has = f"the type {quote(kind)}, which Dialogflow Messenger lacks" if kind else "no type"
        yield (
            f"The element{_sample(element)} has {has}.",
            name_hint(kind, _ELEMENTS),
            kind or "type",
        )
        return
    yield from _of_keys(f"{kind} element", element, _ELEMENTS[kind])
    options = element.get("options") if kind == "chips" else None
    for option in options if isinstance(options, list) else ():
        if isinstance(option, Mapping):
            yield from _of_keys("chip", option, _CHIP)
        elif not _is_computed(option):
            yield f"The chip {quote(str(option))} is no object.", 'Write {"text": ...}.', "options"
    event = element.get("event")
    if kind in ("button", "list") and event and not isinstance(event, Mapping):
        fix = "Write the event as an object that holds its name."
        yield f"The event of the {kind}{_sample(element)} is no object.", fix, "event"


def _of_keys(what: str, part: Mapping[str, Any], shape: _Shape) -> Iterator[_Fault]:
    known = f"type {shape.needs} {shape.others}".split()
    name = f"The {what}{_sample(part)}"
    misspelt = {key: near for key in part if key not in known and (near := meant(key, known))}
    for key, near in misspelt.items():
        yield f"{name} has the key {quote(key)}, which is not read.", f"Write {near}.", key
    needs = shape.needs.split()
    if (
        not any(map(part.get, needs))
        and not misspelt
        and not (shape is _CHIP and part.get("image"))
    ):
        yield f"{name} has no {' or '.join(needs)}.", f"Give it its {needs[0]}.", needs[0]
    for key in shape.lists.split():
        if part.get(key) and not isinstance(part[key], list) and not _is_computed(part[key]):
            yield f"{name} has a {quote(key)} that is no list.", "Put it in square brackets.", key


def _past_limits(message: Mapping[str, Any]) -> Iterator[_Fault]:
    lists: dict[tuple[str, rich.Keys], list[str]] = {}
    for button in rich.buttons(message):
        at = max((n for n, key in enumerate(button.keys) if isinstance(key, int)), default=0)
        integration = button.keys[1] if button.keys[0] == "payload" else message.get("platform")
        lists.setdefault((str(integration), button.keys[:at]), []).append(button.label)
    for (integration, keys), labels in lists.items():
        if limits := _LIMITS.get((integration, rich.key_of(keys))):
            (most, longest), name = limits, integration.title()
            if len(labels) > most:
                problem = (
                    f"{len(labels)} buttons begin with {quote(labels[0])}, and {name} takes {most}."
                )
                yield problem, f"Offer at most {most}.", labels[0]
            for label in (text for text in labels if len(text) > longest and "$" not in text):
                problem = f"The button {quote(label)} is too long for {name}."
                yield problem, f"Shorten it to {longest} characters.", label
