"""Fixes as a file of NLU training data."""

import json
import re
from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from pathlib import Path

import yaml
from attrs import evolve

from botsim_core import Fixes
from botsim_rasa.project import Project
from botsim_rasa.project.training import Example, Mark, Training

FILE = "nlu_botsim.yml"


class _Block(str):
    """Rasa takes examples as one literal block."""


class _Dumper(yaml.SafeDumper):
    pass


_Dumper.add_representer(
    _Block, lambda dumper, text: dumper.represent_scalar("tag:yaml.org,2002:str", str(text), "|")
)


def write_nlu(project: Project, fixes: Fixes, out: Path) -> str:
    """Write `FILE`. It names no version, so that Rasa 2 and Rasa 3 both load it."""
    training = project.training
    lines: dict[tuple[str, str], list[str]] = defaultdict(list)
    for intent, phrases in fixes.phrases.items():
        known = training.examples.get(intent, ())
        lines["intent", intent] += (_written(_annotated(_plain(p), known)) for p in phrases)
    for entity, values in fixes.synonyms.items():
        for value, synonyms in values.items():
            for kind, name, line in _teaching(training, entity, value, map(_plain, synonyms)):
                lines[kind, name].append(line)
    items = [
        {kind: name, "examples": _Block("".join(f"- {line}\n" for line in dict.fromkeys(own)))}
        for (kind, name), found in lines.items()
        if (own := list(filter(None, found)))
    ]
    with (out / FILE).open("w", encoding="utf-8") as file:
        yaml.dump({"nlu": items}, file, _Dumper, allow_unicode=True, sort_keys=False)
    return f"Read {FILE} over, copy it into the project's data folder, and run `rasa train`."


def _plain(text: str) -> str:
    """Rasa has no escape for what looks like an annotation, so its brackets are made round."""
    text = " ".join("".join(c if c.isprintable() else " " for c in text).split())
    return text.translate(str.maketrans("[]", "()")) if re.search(r"\][(\[{]", text) else text


def _annotated(text: str, examples: Sequence[Example]) -> Example:
    """Mark what the intent's examples mark. Left bare, a value would be learnt as no entity."""
    labels = {e.marked(mark).lower(): mark for e in examples for mark in e.marks if e.marked(mark)}
    if not labels or "[" in text:
        return Example(text=text)
    wordings = sorted(labels, key=len, reverse=True)
    pattern = "|".join(f"({re.escape(wording)})" for wording in wordings)
    marks = (
        evolve(labels[wordings[(match.lastindex or 1) - 1]], start=match.start(), end=match.end())
        for match in re.finditer(rf"(?<![\w'’])(?:{pattern})(?![\w'’])", text, re.IGNORECASE)
    )
    return Example(text=text, marks=tuple(marks))


def _teaching(
    training: Training, entity: str, value: str, synonyms: Iterable[str]
) -> Iterator[tuple[str, str, str]]:
    """A synonym is mapped only once it is found, so it also joins the lookup and an example."""
    holders = [
        (intent, example, example.marks[0])
        for intent, examples in training.examples.items()
        for example in examples
        if [mark.entity for mark in example.marks] == [entity]
    ]
    for synonym in filter(None, synonyms):
        if value and synonym != value:
            yield "synonym", value, synonym
        if entity in training.lookups:
            yield "lookup", entity, synonym
        if holders and "]" not in synonym:
            intent, example, mark = min(holders, key=lambda holder: _frame(*holder[1:]))
            text = example.text[: mark.start] + synonym + example.text[mark.end :]
            mark = evolve(mark, end=mark.start + len(synonym), value="")
            yield "intent", intent, _written(Example(text=text, marks=(mark,)))


def _frame(example: Example, mark: Mark) -> int:
    return len(example.text) - (mark.end - mark.start)


def _written(example: Example) -> str:
    pieces: list[str] = []
    at = 0
    for mark in example.marks:
        pieces += (example.text[at : mark.start], f"[{example.marked(mark)}]", _label(mark))
        at = mark.end
    return "".join((*pieces, example.text[at:]))


def _label(mark: Mark) -> str:
    details = {"value": mark.value, "role": mark.role, "group": mark.group}
    if not any(details.values()):
        return f"({mark.entity})"
    given = {key: value for key, value in details.items() if value}
    return json.dumps({"entity": mark.entity, **given}, ensure_ascii=False)
