"""Names of nodes, intents, entities and route groups that the design does not have."""

from collections import defaultdict
from collections.abc import Iterator

from botsim_core.api.element import Element, Kind
from botsim_core.api.finding import Finding
from botsim_core.lint.context import LintContext
from botsim_core.lint.orphans import Orphans
from botsim_core.lint.spelling import Speller
from botsim_core.text.words import capital, quote

# What is wrong, and how a conversation shows it.
_KINDS = {
    Kind.NODE: (
        "{} leads to {}, which does not exist.",
        ("dead_end", "silent", "wrong_route"),
    ),
    Kind.INTENT: ("{} waits for {}, which does not exist.", ()),
    Kind.ENTITY: ("{} uses {}, which does not exist.", ("entity_missed", "entity_wrong")),
    Kind.GROUP: ("{} uses {}, which does not exist or is empty.", ()),
}


def dangling_references(context: LintContext, orphans: Orphans) -> Iterator[Finding]:
    """Each missing name is one finding. An entity or a group may be defined outside the export."""
    index = context.index
    known = {
        Kind.NODE: index.nodes.keys(),
        Kind.INTENT: index.intents.keys(),
        Kind.ENTITY: index.entities.keys(),
        Kind.GROUP: index.handlers.keys() | index.nodes.keys(),
    }
    spellers = {kind: Speller(names) for kind, names in known.items()}
    missing: dict[tuple[Kind, str], dict[str, None]] = defaultdict(dict)
    for kind, name, element in _references(context):
        if name not in known[kind]:
            missing[kind, name][element] = None
    for (kind, name), users in missing.items():
        first, *others = sorted(users, key=lambda element: element not in context.live)
        message, symptoms = _KINDS[kind]
        must_exist = kind in (Kind.NODE, Kind.INTENT) or context.self_contained
        places = index.names.some(others)
        told = message.format(capital(index.names.of(first)), index.names.of(kind.of(name)))
        yield context.finding(
            "dangling_reference",
            first,
            told + (f" It is also named in {places}." if others else ""),
            _fix(context, orphans, kind, name, spellers[kind].meant(name), first),
            error=first in context.live and must_exist,
            explains=symptoms,
            also=(*others, kind.of(name)),
        )


def _references(context: LintContext) -> Iterator[tuple[Kind, str, str]]:
    for transition in context.design.transitions:
        element = transition.element
        if transition.target is not None and transition.move in ("goto", "call"):
            yield Kind.NODE, transition.target, element
        if transition.intent is not None:
            yield Kind.INTENT, transition.intent, element
    yield from ((Kind.ENTITY, name, element) for element, name in context.entity_uses() if name)
    for node in context.design.nodes:
        # A parser's own groups, whose names begin with a sign, may rightly be empty.
        groups = (name for name in (*node.shares, *node.inherits) if name[:1].isalnum())
        yield from ((Kind.GROUP, name, node.element) for name in groups)


def _fix(
    context: LintContext, orphans: Orphans, kind: Kind, name: str, meant: str | None, element: str
) -> str:
    index = context.index
    is_orphan = meant is not None and orphans.claim(kind.of(meant))
    if kind is Kind.NODE and meant is None:
        source = index.transitions[Element(element).name].source
        node = index.nodes.get(source) or index.asked_at.get(source)
        meant = orphans.claim_after(node) if node else None
        is_orphan = meant is not None
    if meant is None:
        return f"Add {quote(name)} to the export, or name one that it has."
    unused = " Nothing else uses it." if is_orphan else ""
    return f"Did you mean {index.names.of(kind.of(meant))}?{unused} Otherwise add {quote(name)}."
