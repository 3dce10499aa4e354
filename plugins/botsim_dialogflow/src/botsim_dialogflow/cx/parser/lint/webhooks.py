"""Calls of webhooks, and their tags."""

from collections import Counter, defaultdict
from collections.abc import Iterator, Mapping, Sequence

from botsim_core import Finding, listing, quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.parser.elements import Part
from botsim_dialogflow.shared.lint.names import meant


def webhook_faults(export: Export, parts: Sequence[Part]) -> Iterator[Finding]:
    tags: dict[str, Counter[str]] = defaultdict(Counter)
    for part in parts:
        tags[part.fulfillment.webhook][part.fulfillment.tag] += 1
    for part in parts:
        name, tag = part.fulfillment.webhook, part.fulfillment.tag
        webhook = export.webhooks.get(name)
        if not name:
            if tag.strip():
                yield part.site.finding(
                    "webhook_not_called",
                    f"It has the webhook tag {quote(tag)}, but calls no webhook.",
                    "Choose the webhook, or remove the tag.",
                    tag,
                )
        elif webhook is None:
            yield part.site.finding(
                "dangling_reference",
                f"It calls the webhook {quote(name)}, which the export does not have.",
                "Add the webhook, or choose another.",
                name,
            )
        elif webhook.disabled:
            message = f"It calls the webhook {quote(name)}, which is disabled."
            fix = "Enable the webhook, or remove the call."
            yield part.site.finding("webhook_not_called", message, fix, name)
        elif not webhook.is_flexible:
            yield from _odd_tag(part, tags[name])


def _odd_tag(part: Part, tags: Mapping[str, int]) -> Iterator[Finding]:
    """`tags` counts those with which its webhook is called."""
    name, tag = part.fulfillment.webhook, part.fulfillment.tag
    others = [other for other in tags if other and other != tag]
    if not tag and others:
        yield part.site.finding(
            "bad_tag",
            f"It calls the webhook {quote(name)} with no tag. Other calls have {listing(others)}.",
            "Add the tag by which the webhook tells what to do.",
            name,
        )
    elif tag != tag.strip():
        message = f"The webhook tag {quote(tag)} begins or ends with a space."
        yield part.site.finding("bad_tag", message, "Remove the space.", tag)
    elif tags[tag] == 1 and (near := meant(tag, others)) and (tags[near], near) > (1, tag):
        message = f"The webhook tag {quote(tag)} is nearly {quote(near)}, which another call has."
        yield part.site.finding("bad_tag", message, "Spell both as the webhook expects.", tag)
