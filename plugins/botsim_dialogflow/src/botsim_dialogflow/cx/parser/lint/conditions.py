"""Conditions and presets that do not say what their author meant."""

import re
from collections.abc import Iterator, Sequence

from botsim_core import LOCAL, Finding, listing, quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.names import slot_name
from botsim_dialogflow.cx.parser.elements import Part
from botsim_dialogflow.cx.parser.terms import parameter_slot
from botsim_dialogflow.cx.syntax import (
    Constant,
    Hole,
    Operation,
    Quoted,
    Reference,
    Tree,
    Unparsed,
    parse_condition,
    parse_text,
    subtrees,
)

_LOGIC = ("AND", "OR", "NOT")
_STATUSES = ("FINAL", "UPDATED")
_STATUS_FIX = 'Write $page.params.status = "FINAL", or $page.params.NAME.status = "UPDATED".'
_SUM = re.compile(r"\s*(?:\+\+|\+=?\s*\d+|-\s+\d+)\s*")


def condition_faults(export: Export, parts: Sequence[Part]) -> Iterator[Finding]:
    for part in parts:
        for text in part.conditions:
            for problem, fix in _problems(text):
                message = f"The condition {quote(text)} {problem}."
                yield part.site.finding("bad_condition", message, fix, text)
        yield from _of_cases(part)
        yield from _of_presets(part)
    yield from _quoted_nulls(parts)


def _quoted_nulls(parts: Sequence[Part]) -> Iterator[Finding]:
    """An agent may use the word as a mark of its own, by both setting it and testing for it."""
    worded = {parameter_slot(name) for part in parts for name in _given_the_word(part)}
    tests = [test for part in parts for text in part.conditions for test in _comparisons(text)]
    as_word = {parameter_slot(left.written) for left, right in tests if _is_the_word(right)}
    as_null = {parameter_slot(left.written) for left, right in tests if right == Constant(None)}
    as_null |= {parameter_slot(part.field.display_name) for part in parts if part.field}
    for part in parts:
        names = [
            name
            for name in _given_the_word(part)
            if parameter_slot(name) in as_null or worded.isdisjoint(as_word)
        ]
        if names:
            yield part.site.finding(
                "keyword_as_text",
                f'A preset gives {listing(names)} the text "null". That is a value like any other, '
                "so it clears nothing.",
                "Write null without quotation marks.",
                names[0],
            )
        for own in map(list, map(_comparisons, part.conditions)):
            for left in (left for left, right in own if _is_the_word(right)):
                if parameter_slot(left.written) not in worded and (left, Constant(None)) not in own:
                    yield part.site.finding(
                        "keyword_as_text",
                        f'A condition compares {left.written} with the text "null", which no '
                        "preset gives it. A parameter with no value equals the keyword null.",
                        "Remove the quotation marks.",
                        left.written,
                    )


def _problems(text: str) -> Iterator[tuple[str, str]]:
    tree = parse_condition(text)
    if isinstance(tree, Unparsed):
        fix = "Compare with = or !=, write AND, OR and NOT in capitals, and close every bracket."
        yield "does not follow Dialogflow's grammar", fix
        return
    logic = [t for t in subtrees(tree) if isinstance(t, Operation) and t.sign in _LOGIC]
    for test in [tree, *(arg for operation in logic for arg in operation.args)]:
        if isinstance(test, Operation) and test.sign not in _LOGIC:
            yield from _of_comparison(*test.args)
        elif (word := _word(test)) is not None and word.lower() not in ("true", "false"):
            fix = 'Compare a parameter with it, as in $session.params.size = "large".'
            yield f"has {quote(word)} where a comparison should stand", fix
    outermost = re.sub(r'"(?:[^"\\]|\\.)*"', "", text)
    while (bare := re.sub(r"\([^()]*\)", "", outermost)) != outermost:
        outermost = bare
    if {"AND", "OR"} <= set(outermost.split()):
        yield "has AND beside OR with no brackets", "Put brackets around what belongs together."


def _word(tree: Tree) -> str | None:
    """Return a constant's text, whether it is quoted or not."""
    if isinstance(tree, Quoted) and not any(isinstance(p, Hole) for p in parse_text(tree.text)):
        return tree.text
    return tree.value if isinstance(tree, Constant) and isinstance(tree.value, str) else None


def _of_comparison(left: Tree, right: Tree) -> Iterator[tuple[str, str]]:
    name, value = _word(left), _word(right)
    if name is not None and (value is not None or isinstance(right, Constant)):
        fix = f"Write $session.params.{name.rpartition('.')[2]}."
        yield f"compares the text {quote(name)}, and no parameter", fix
    elif isinstance(right, Constant) and value and value[0] in "'‘“„":
        yield "has quotation marks that become part of the value", 'Use straight double ones: ".'
    elif isinstance(left, Reference) and value is not None:
        if left.scope == "page" and left.names[-1] == "status":
            if value != _STATUSES[len(left.names) > 1]:
                yield f"tests for the status {quote(value)}, which that never has", _STATUS_FIX
        elif value in _STATUSES and (left.scope == "page" or value == "FINAL"):
            yield f"tests for {value} in what is not a status of the page's form", _STATUS_FIX


def _given_the_word(part: Part) -> list[str]:
    presets = part.fulfillment.set_parameter_actions
    return [
        preset.parameter for preset in presets if str(preset.value).strip(' "').lower() == "null"
    ]


def _is_the_word(tree: Tree) -> bool:
    return isinstance(tree, Quoted) and tree.text.lower() == "null"


def _comparisons(text: str) -> Iterator[tuple[Reference, Tree]]:
    for tree in subtrees(parse_condition(text)):
        match tree:
            case Operation("=" | "!=", (Reference() as left, right)):
                yield left, right


def _of_cases(part: Part) -> Iterator[Finding]:
    for block in part.fulfillment.conditional_cases:
        earlier: set[str] = set()
        for condition in ("".join(case.condition.split()) for case in block.cases):
            if condition in earlier or "" in earlier:
                yield part.site.finding(
                    "bad_condition",
                    f"The case {quote(condition or 'else')} of a conditional response is never "
                    "chosen, since an earlier one takes all that it would.",
                    "Give each case its own condition, and put the one with none last.",
                    condition,
                )
            earlier.add(condition)


def _of_presets(part: Part) -> Iterator[Finding]:
    earlier: dict[str, object] = {}
    for preset in part.fulfillment.set_parameter_actions:
        name, value = preset.parameter, preset.value
        slot, shown = parameter_slot(name), quote(str(value))
        pieces = parse_text(value) if isinstance(value, str) else ()
        match pieces:
            case (Hole(Reference() as read), str(rest)) if _SUM.fullmatch(rest):
                yield part.site.finding(
                    "keyword_as_text",
                    f"The preset {shown} makes {quote(name)} a text, and adds nothing up.",
                    f"Use a function, as in $sys.func.ADD({read.written}, 1).",
                    name,
                    error=parameter_slot(read.written) == slot,
                )
        earlier = {
            s: v for s, v in earlier.items() if s.removeprefix(LOCAL) not in str(value).lower()
        }
        if value is not None and earlier.get(slot) not in (None, value):
            yield part.site.finding(
                "bad_preset",
                f"Two presets in a row set {quote(name)}, so its first value, "
                f"{quote(str(earlier[slot]))}, is lost.",
                "Remove one, or give it the name that was meant.",
                name,
            )
        earlier[slot] = value
        if "$sys.func." not in name and not re.fullmatch(r"\$?[\w.-]+", slot_name(name)):
            message = f"A preset names the parameter {quote(name)}, which no reference can read."
            fix = "Use only letters, digits, dots, hyphens and underscores."
            yield part.site.finding("bad_preset", message, fix, name)
