"""Faults in a message's links, its SSML, its variants and its buttons."""

import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping, Sequence
from typing import Any
from xml.parsers import expat

from botsim_core import Finding, quote
from botsim_dialogflow.shared import rich
from botsim_dialogflow.shared.lint.findings import Site
from botsim_dialogflow.shared.lint.names import meant
from botsim_dialogflow.shared.lint.payloads import payload_faults

_LINK_KEYS = frozenset("link actionLink href rawUrl url uri imageUri imageUrl image_url".split())
_LINK = re.compile(
    r"https?://(?!https?:)(?:[^\s/.?#]+\.)*[^\s/.?#]+(?:[/?#].*)?|(?:mailto|tel|sms|gs|data):.+"
    r"|(?!h?t+ps?:)[a-z][\w+.-]*://\S*|[/#].*",
    re.IGNORECASE | re.DOTALL,
)
_LIKE_A_LINK = re.compile(r"\bh?t{1,3}p{1,2}s{0,2}(?::/|;/|//|: //|:\\\\|:www)\S+", re.IGNORECASE)
_SSML = re.compile(r"<\s*/?\s*speak\b")


def message_faults(
    site: Site, variants: Sequence[str], more: Mapping[str, Any], messenger: bool
) -> Iterator[Finding]:
    """Check one message: its text's `variants`, and the rich parts that it has besides."""
    yield from payload_faults(site, more, messenger)
    texts = [(rich.key_of(keys), v) for keys, v in rich.known_parts(more) if isinstance(v, str)]
    for key, text in [*(("text", variant) for variant in variants), *texts]:
        links = [text.strip()] if key in _LINK_KEYS else _LIKE_A_LINK.findall(rich.unmarked(text))
        for link in links:
            yield from _bad_link(site, link if key in _LINK_KEYS else link.rstrip(".,;:!?)"))
        if _SSML.search(text):
            yield from _bad_ssml(site, text)
    written = [text for text in variants if text.strip()]
    if written and len(written) < len(variants):
        yield site.finding(
            "empty_response",
            f"A blank variant stands beside {quote(written[0])}. Dialogflow picks one at random, "
            "so some users do not get the message.",
            "Remove the blank variant.",
            explains=("silent",),
        )
    offered = Counter((b.label, b.words, b.event) for b in rich.buttons(more) if b.words or b.event)
    for (label, *_), count in offered.items():
        if count > 1 and not any(rich.key_of(k) == "elements" for k, _ in rich.known_parts(more)):
            yield site.finding(
                "bad_payload",
                f"The button {quote(label)} stands twice in one message.",
                "Remove one, or give it the words that were meant.",
                label,
            )


def unhandled_events(
    site: Site, message: Mapping[str, Any], handled: Collection[str], fix: str
) -> Iterator[Finding]:
    """`handled` are the events that can be taken here, in lower case."""
    for button in rich.buttons(message):
        event = button.event.lower()
        if event and event not in handled and "$" not in event:
            near = meant(event, handled)
            yield site.finding(
                "unhandled_event",
                f"The button {quote(button.label)} raises the event {quote(button.event)}, "
                "which nothing handles.",
                f"Did you mean {quote(near)}?" if near else fix,
                button.event,
            )


def _bad_link(site: Site, link: str) -> Iterator[Finding]:
    if link and not link.startswith("$") and not _LINK.fullmatch(link):
        # A link's query and its user part may hold credentials.
        shown = re.sub(r"[^/]*@", "", link.partition("?")[0])
        yield site.finding(
            "bad_link",
            f"The link {quote(shown)} is no whole address, so it does not open.",
            "Begin it with https:// and a host name, and leave no space in that.",
            shown,
        )


def _bad_ssml(site: Site, text: str) -> Iterator[Finding]:
    """Plain words may stand around the marked ones."""
    if "$sys.func." in text:
        return
    first, last = _SSML.search(text), text.rfind("</speak>")
    start = first.start() if first else 0
    marked = " ".join(text[start : last + len("</speak>") if last > start else None].split())
    source = f"<all>{marked}</all>"
    try:
        expat.ParserCreate().Parse(source.encode(errors="replace"), True)
    except expat.ExpatError as error:
        at = error.offset - len("<all>")
        near = marked[max(0, at - 40) : at + 20]
        yield site.finding(
            "bad_ssml",
            f"The SSML is not well formed near {quote(near)}.",
            "Close every tag, end with </speak>, and write & as &amp;.",
            near,
        )
