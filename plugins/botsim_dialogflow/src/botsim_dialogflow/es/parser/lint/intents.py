"""What several checks need to know of an intent."""

import re
from collections.abc import Iterator

from botsim_core import Located
from botsim_dialogflow.es.export import Export
from botsim_dialogflow.es.parser.intents import place
from botsim_dialogflow.es.parser.texts import cited
from botsim_dialogflow.es.references import Reference, references
from botsim_dialogflow.es.schema import IntentFile
from botsim_dialogflow.shared import rich
from botsim_dialogflow.shared.lint.findings import Site

_QUESTION = re.compile(r"[?？؟]\W*$")


def site_of(intent: IntentFile, part: Located | None = None, label: str = "") -> Site:
    """The intent as what answers."""
    return Site(place(intent, part, label), f"node:{intent.name}")


def way_to(intent: IntentFile) -> Site:
    """The intent as what is matched."""
    return Site(place(intent), f"transition:{intent.name}")


def wordings(export: Export, intent: IntentFile) -> list[str]:
    """Return all that an intent says, on any integration."""
    messages = export.messages(intent)
    return [
        text for m in messages for text in (*map(rich.unmarked, m.variants), *rich.prose(m.rich))
    ]


def question(export: Export, intent: IntentFile) -> str | None:
    """Return a text with which the intent asks something."""
    return next(filter(_QUESTION.search, wordings(export, intent)), None)


def offers(export: Export, intent: IntentFile) -> list[str]:
    """Return the words that its buttons send."""
    return [words for message in export.messages(intent) for words in rich.replies(message.rich)]


def citations(export: Export, intent: IntentFile) -> Iterator[tuple[Located, Reference]]:
    """Yield all that looks like a reference, in rich messages and on every integration too."""
    yield from cited(export, intent)
    for message in export.messages(intent):
        inner = (value for _, value in rich.walk(message.rich) if isinstance(value, str))
        for text in (*message.variants, *inner):
            # The fragment of an address can look like a context's parameter.
            yield from ((message, found) for found in references(re.sub(r"\S+://\S+", "", text)))
