"""A learnt design as people read it: the map, and JSON that keeps short things on one line."""

import json
import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import Any

from attrs import frozen

from botsim_core.api.design import Action, BotDesign, Node, Say, Transition
from botsim_core.api.finding import Finding
from botsim_core.design.operators import subterms
from botsim_core.explore.tree import ELSEWHERE
from botsim_core.text.words import counted, printable, shorten, some

_WIDTH = 100
# Mermaid draws no more by default.
_EDGES, _CHARACTERS = 450, 45_000
_MARKUP = re.compile(r"[\\`*_\[\]<>|&~#!$@:]")


@frozen(kw_only=True)
class OutlinedWay:
    """What the user says, what the bot first replies, and the node to which it then goes."""

    said: str
    reply: str
    target: str


@frozen(kw_only=True)
class OutlinedNode:
    """A place at which the bot waits, with what it says there and the ways that lead on."""

    name: str
    prompt: str
    ways: tuple[OutlinedWay, ...]


def outline_of(design: BotDesign) -> Iterator[OutlinedNode]:
    """Yield the nodes of a learnt design, in the words of the bot and its users."""
    ways: dict[str, list[Transition]] = defaultdict(list)
    for way in design.transitions:
        ways[way.source].append(way)
    for node in design.nodes:
        sources = (node.id, *(question.id for question in node.questions), *node.inherits)
        own = (
            OutlinedWay(
                said=_trigger(design, way),
                reply=_words(way.actions),
                target=way.target or ("(the end)" if way.move == "end" else "(it stays)"),
            )
            for source in sources
            for way in ways[source]
        )
        yield OutlinedNode(name=node.id, prompt=_prompt(node), ways=tuple(own))


def readable_json(data: Any, indent: str = "", used: int = 0) -> str:
    line = json.dumps(data, ensure_ascii=False)
    if used + len(line) < _WIDTH or not isinstance(data, dict | list | tuple):
        return line
    inner = f"{indent}  "
    if isinstance(data, dict):
        keys = {f"{inner}{json.dumps(key, ensure_ascii=False)}: ": v for key, v in data.items()}
        rows = (key + readable_json(value, inner, len(key)) for key, value in keys.items())
        return "{\n" + ",\n".join(rows) + f"\n{indent}}}"
    rows = (inner + readable_json(item, inner, len(inner)) for item in data)
    return "[\n" + ",\n".join(rows) + f"\n{indent}]"


def map_lines(design: BotDesign, findings: Sequence[Finding], messages: int) -> Iterator[str]:
    """Yield Markdown: a Mermaid flowchart, what is open, the findings, and each node's words."""
    yield f"# Map of {_text(design.name)}\n"
    yield (
        f"BotSIM learnt this from {counted(messages, 'message')}. It shows what the bot did, which "
        "need not be what it should do. The chart leaves out retries, and steps out of a task. In "
        "the tables those go to `elsewhere`, after which the design promises nothing.\n"
    )
    yield from ("```mermaid", *_chart(design), "```")
    if design.warnings:
        yield "\n## Left open\n"
        yield from (f"- {_text(f'{w.message} ({w.place})')}" for w in design.warnings)
    if findings:
        yield "\n## Findings"
    for finding in findings:
        yield f"\n**{finding.severity} {_text(finding.cause)}** at {_text(finding.where)}: "
        yield f"{_text(finding.message)} {_text(finding.suggestion)}\n"
        yield from (f"> {line.speaker}: {_text(line.text)}  " for line in finding.transcript)
    yield "\n## Nodes"
    for node in outline_of(design):
        yield f"\n### {_text(node.name)}\n"
        yield from [f"> {_text(node.prompt)}\n"] if node.prompt else ()
        if node.ways:
            yield "| The user says | The bot first says | It goes to |\n|---|---|---|"
        for way in node.ways:
            yield f"| {' | '.join(map(_text, (way.said, way.reply, way.target)))} |"


def _chart(design: BotDesign) -> Iterator[str]:
    numbers = {node.id: f"n{number}" for number, node in enumerate(design.nodes)}
    sources = numbers | {q.id: numbers[node.id] for node in design.nodes for q in node.questions}
    labels: dict[tuple[str, str], list[str]] = defaultdict(list)
    for way in design.transitions:
        if way.source in sources and not way.stays and way.target != ELSEWHERE.special:
            labels[sources[way.source], numbers.get(way.target or "", "over")].append(
                _trigger(design, way)
            )
    boxes = {numbers[node.id]: _prompt(node) or node.id for node in design.nodes} | {"over": "end"}
    yield "flowchart LR"
    size = 0
    for number, (ends, own) in enumerate(labels.items()):
        left, right = (f'{n}["{_label(boxes.pop(n), 70)}"]' if n in boxes else n for n in ends)
        line = f'  {left} -->|"{_label(some(own), 50)}"| {right}'
        if number == _EDGES or (size := size + len(line)) > _CHARACTERS:
            yield f'  more["{len(labels) - number} more links are in the tables below"]'
            return
        yield line


def _trigger(design: BotDesign, way: Transition) -> str:
    if way.intent:
        return some(u.text for i in design.intents if i.id == way.intent for u in i.utterances)
    if way.event:
        return f"(anything else, try {way.attempt})" if way.attempt else "(anything else)"
    tests = (term for term in subterms(way.condition) if term.op == "eq")
    if named := some(str(term.args[1]) for term in tests):
        return named
    entities = [q.entity for node in design.nodes if node.id == way.source for q in node.questions]
    others = (t for t in design.transitions if t.source == way.source)
    taken = {term.args[1] for t in others for term in subterms(t.condition) if term.op == "eq"}
    for entity in (entity for entity in design.entities if entity.id in entities):
        return (
            some(v.value for v in entity.values if v.value not in taken) or f"(any {entity.system})"
        )
    return "(nothing)"


def _prompt(node: Node) -> str:
    return _words([*node.actions, *(a for question in node.questions for a in question.prompt)])


def _words(actions: Sequence[Action]) -> str:
    says = (action for action in actions if isinstance(action, Say))
    return " ".join(
        " ".join([*say.texts[:1], *(f"[{label}]" for label in say.buttons)]) for say in says
    )


def _text(text: str) -> str:
    return _MARKUP.sub(r"\\\g<0>", printable(" ".join(text.split())))


def _label(text: str, limit: int) -> str:
    plain = shorten(printable(" ".join(text.split())), limit)
    return "".join(c if c.isalnum() or c in " .,?'-" else f"#{ord(c)};" for c in plain)
