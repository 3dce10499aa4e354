"""Faults of subagents that need no conversation: references, guards, tools and examples."""

from collections.abc import Iterator

from botsim_core.api.element import Kind
from botsim_core.api.finding import Finding
from botsim_core.api.subagent import Example, ExpectedCall, Subagent
from botsim_core.design.guards import first_values, holds
from botsim_core.design.schemas import unlisted, violations
from botsim_core.io.records import name_hint
from botsim_core.lint.context import LintContext
from botsim_core.text.words import capital, listing, plural, quote, some

_TEACHES = "The model learns from it to make such calls."


def subagent_faults(context: LintContext) -> Iterator[Finding]:
    subagents = context.index.subagents
    for name, subagent in subagents.by_id.items():
        yield from _references(context, name, subagent)
        for example in subagent.examples:
            yield from _example(context, name, example)
    yield from _shut_guards(context)
    if not any(subagent.open for subagent in subagents.by_id.values()):
        for tool in subagents.tools.values():
            if tool.element not in subagents.owner:
                message = (
                    f"Nothing uses {context.index.names.of(tool.element)}, so it is never called."
                )
                fix = "Add it where it is needed, or delete it."
                yield context.finding("unused_tool", tool.element, message, fix)


def _references(context: LintContext, name: str, subagent: Subagent) -> Iterator[Finding]:
    index, node = context.index, Kind.NODE.of(name)
    is_live, owner, noun = (
        node in context.live,
        capital(index.names.of(node)),
        index.design.nouns.tool,
    )
    for tool in dict.fromkeys(
        u.tool for u in subagent.tools if u.tool not in index.subagents.tools
    ):
        message = f"{owner} has the {noun} {quote(tool)}, which does not exist."
        fix = f"Add the {noun}, or name another. {name_hint(tool, index.subagents.tools)}"
        yield context.finding("dangling_reference", node, message, fix, error=is_live, subject=tool)
    for way in subagent.handovers:
        if way.target is not None and way.target not in index.nodes:
            message = f"{owner} hands over to {quote(way.target)}, which does not exist."
            fix = f"Add it, or name another. {name_hint(way.target, index.subagents.by_id)}"
            yield context.finding("dangling_reference", way.element, message, fix, error=is_live)


def _shut_guards(context: LintContext) -> Iterator[Finding]:
    """A slot keeps its first value if neither the design nor the bot's caller can give another."""
    sources, design = context.sources, context.design
    changing = {*sources.returned, *sources.entities, *sources.computed, *design.parameters}
    fixed = {
        slot: value
        for slot, value in first_values(design).items()
        if slot not in changing and sources.constants.get(slot, {}).keys() <= {value}
    }
    for kept in () if sources.open_calls else context.index.subagents.guards.values():
        if holds(kept.guard, fixed) is False:
            element, names = Kind.GUARD.of(kept.id), context.index.names
            yield context.finding(
                "impossible_condition",
                element,
                f"{capital(names.of(element))}, {names.condition(kept.guard)}, never holds, so "
                "that is never available.",
                f"Set the {plural(design.nouns.slot)} that it reads, or correct it.",
                error=element in context.live,
            )


def _example(context: LintContext, owner: str, example: Example) -> Iterator[Finding]:
    """Each tool and each target is one finding, however often the example has it."""
    subagent, seen = context.index.subagents.by_id[owner], set[str]()
    for turn in example.turns:
        for call in turn.calls:
            if call.tool not in seen and (found := _call(context, owner, example, call)):
                seen.add(call.tool)
                yield found
        target = turn.target
        if target is None or target in seen or subagent.open:
            continue
        seen.add(target)
        if all(way.target != target for way in subagent.handovers):
            exists, names = target in context.index.nodes, context.index.names
            lack = f"which {names.node(owner)} cannot do" if exists else "which does not exist"
            yield context.finding(
                "example_mismatch",
                example.element,
                f"The example hands over to {names.node(target) if exists else quote(target)}, "
                f"{lack}.",
                f"Correct the example, or give {names.node(owner)} that hand-over.",
                error=not exists,
                subject=target,
            )


def _call(context: LintContext, owner: str, example: Example, call: ExpectedCall) -> Finding | None:
    subagents = context.index.subagents
    subagent, tool = subagents.by_id[owner], subagents.tools.get(call.tool)
    uses = [use for use in subagent.tools if use.tool == call.tool]

    names = context.index.names
    called, caller = names.of(Kind.TOOL.of(call.tool)), names.node(owner)

    def mismatch(message: str, fix: str, *, error: bool) -> Finding:
        return context.finding(
            "example_mismatch", example.element, message, fix, error=error, subject=call.tool
        )

    if tool is None:
        if subagent.open or uses:
            return None
        message = f"The example calls {called}, which does not exist. {_TEACHES}"
        hint = name_hint(call.tool, {use.tool for use in subagent.tools})
        return mismatch(message, f"Call one that {caller} has. {hint}", error=True)
    bound = {name for use in uses for name in use.bound}
    wrong = [v for v in violations(tool.inputs, call.arguments) or () if v.path not in bound]
    extra = list(unlisted(tool.inputs, call.arguments))
    more = f"the schema has no {listing(extra)}" if extra else ""
    if wrong:
        problems = some([*map(str, wrong), *filter(None, [more])], "; ")
        message = f"The example's call of {called} breaks its schema: {problems}. {_TEACHES}"
        return mismatch(message, "Correct the example's arguments, or the schema.", error=True)
    if not uses and not subagent.open:
        message = f"The example calls {called}, which {caller} does not have."
        return mismatch(message, f"Add it to {caller}, or correct the example.", error=False)
    if extra:
        message = f"The example's call of {called} has more than it should: {more}."
        return mismatch(
            message, "Take that out of the example, or add it to the schema.", error=False
        )
    if call.result and (wrong := violations(tool.outputs, call.result) or []):
        problems = some((str(v).replace("the input", "the result", 1) for v in wrong), "; ")
        message = f"The example's result of {called} breaks its schema: {problems}."
        return mismatch(message, "Correct the example's result, or the schema.", error=False)
    return None
