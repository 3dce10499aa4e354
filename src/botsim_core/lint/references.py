"""Names of nodes, intents, entities and route groups that the design does not have."""

from collections import defaultdict
from collections.abc import Iterator

from botsim_core.api.finding import Finding
from botsim_core.lint.context import LintContext
from botsim_core.lint.orphans import Orphans
from botsim_core.lint.spelling import Speller
from botsim_core.text.words import some

# What is wrong, and how a conversation shows it.
_KINDS = {
    "node": (
        "The route leads to {}, which does not exist.",
        ("dead_end", "silent", "wrong_route"),
    ),
    "intent": ("The route waits for the intent {}, which does not exist.", ()),
    "entity": ("The entity {} does not exist.", ("entity_missed", "entity_wrong")),
    "group": ("The node uses the route group {}, which does not exist or has no route.", ()),
}


def dangling_references(context: LintContext, orphans: Orphans) -> Iterator[Finding]:
    """Each missing name is one finding. An entity or a group may be defined outside the export."""
    index = context.index
    known = {
        "node": index.nodes.keys(),
        "intent": index.intents.keys(),
        "entity": index.entities.keys(),
        "group": index.handlers.keys() | index.nodes.keys(),
    }
    spellers = {kind: Speller(names) for kind, names in known.items()}
    missing: dict[tuple[str, str], dict[str, None]] = defaultdict(dict)
    for kind, name, element in _references(context):
        if name not in known[kind]:
            missing[kind, name][element] = None
    for (kind, name), users in missing.items():
        first, *others = sorted(users, key=lambda element: element not in context.live)
        message, symptoms = _KINDS[kind]
        places = some(index.place(element).element for element in others)
        yield context.finding(
            "dangling_reference",
            first,
            message.format(name) + (f" These name it too: {places}." if others else ""),
            _fix(context, orphans, kind, name, spellers[kind].meant(name), first),
            error=first in context.live and (kind in ("node", "intent") or context.self_contained),
            explains=symptoms,
            also=(*others, f"{kind}:{name}"),
        )


def _references(context: LintContext) -> Iterator[tuple[str, str, str]]:
    for transition in context.design.transitions:
        element = f"transition:{transition.id}"
        if transition.target is not None and transition.move in ("goto", "call"):
            yield "node", transition.target, element
        if transition.intent is not None:
            yield "intent", transition.intent, element
    yield from (("entity", name, element) for element, name in context.entity_uses() if name)
    for node in context.design.nodes:
        # A parser's own groups, whose names begin with a sign, may rightly be empty.
        groups = (name for name in (*node.shares, *node.inherits) if name[:1].isalnum())
        yield from (("group", name, f"node:{node.id}") for name in groups)


def _fix(
    context: LintContext, orphans: Orphans, kind: str, name: str, meant: str | None, element: str
) -> str:
    index = context.index
    is_orphan = meant is not None and orphans.claim(f"{kind}:{meant}")
    if kind == "node" and meant is None:
        source = index.transitions[element.partition(":")[2]].source
        node = index.nodes.get(source) or index.asked_at.get(source)
        meant = orphans.claim_after(node) if node else None
        is_orphan = meant is not None
    if meant is None:
        return f"Add {name} to the export, or name one that it has."
    return f"Did you mean {meant}?{' Nothing else uses it.' * is_orphan} Otherwise add {name}."
