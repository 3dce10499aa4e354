"""Training data that Rasa passes over, or learns otherwise than its author meant."""

import re
from collections.abc import Iterator

from botsim_core import Finding, Place, quote
from botsim_rasa.parser.lint.config import UNSPACED
from botsim_rasa.parser.lint.wording import hint, together
from botsim_rasa.project import Project
from botsim_rasa.project.scripts import Hear
from botsim_rasa.project.training import Example

# A name after a bracket, or before one that follows another, as in `[x] (name)` and `(x)[name]`.
_LABEL = re.compile(r"[(\[{]\s*([\w-]+)\s*(?=[)\]}:]|$)")


def check(project: Project) -> Iterator[Finding]:
    for place, key in project.files.keyless:
        message = f"The file {place.file} has no `{key}:` line, so Rasa passes over all of it."
        fix = f"Write `{key}:` above the first item."
        yield Finding.at(place, "skipped_data", message, fix, subject=place.file, error=True)
    yield from together(_undashed(project))
    yield from together(_broken_annotations(project))
    yield from together(_cut_words(project))
    yield from together(_ambiguous_synonyms(project))
    yield from _labels(project)


def _undashed(project: Project) -> Iterator[Finding]:
    for line in (line for line in project.training.skipped if not line.text.startswith("#")):
        message = f"The line {quote(line.text)} does not begin with a dash, so Rasa skips it."
        fix = "Put each example on one line that begins with a dash."
        yield Finding.at(line.place, "skipped_data", message, fix, subject=line.text)


def _examples(project: Project) -> Iterator[Example]:
    return (example for own in project.training.examples.values() for example in own)


def _broken_annotations(project: Project) -> Iterator[Finding]:
    """What is left of a text once its annotations are read should hold none."""
    entities = {*project.domain.entities, *(m.entity for _, m in project.training.annotations())}
    for example in _examples(project):
        text = example.text
        is_labelled = any(label in entities for label in _LABEL.findall(text))
        if '"entity"' in text or re.search(r"\][({]", text) or (is_labelled and _has_two(text)):
            yield Finding.at(
                example.place,
                "broken_annotation",
                f"The annotation in {quote(text)} is not well formed, so Rasa learns it as words.",
                "Write it as [words](entity), with no space between the brackets.",
                subject=text,
            )


def _has_two(text: str) -> bool:
    """One pair of round brackets may be plain prose."""
    return "[" in text or "]" in text or text.count("(") > 1


def _cut_words(project: Project) -> Iterator[Finding]:
    """Rasa learns an entity only from an annotation that begins and ends with a token."""
    pipeline = project.pipeline
    if "WhitespaceTokenizer" not in pipeline.components or not pipeline.learns_entities:
        return
    for example, mark in project.training.annotations():
        text = example.text
        edges = (text[at - 1 : at + 1] for at in (mark.start, mark.end) if 0 < at < len(text))
        is_learnt = mark.entity not in pipeline.pretrained and not UNSPACED.search(text)
        if is_learnt and any(edge.isalnum() for edge in edges):
            yield Finding.at(
                example.place,
                "broken_annotation",
                f"In {quote(text)}, the annotation of {quote(example.marked(mark))} cuts a "
                f"word in two, so Rasa does not learn {quote(mark.entity)} from it.",
                "Annotate the whole word, and give the value with a synonym.",
                subject=text,
            )


def _ambiguous_synonyms(project: Project) -> Iterator[Finding]:
    """Rasa has one table of synonyms for all entities, and it ignores letter case."""
    training = project.training
    pairs = [
        (text, value, training.places[f"synonym {value}"])
        for value, texts in training.synonyms.items()
        for text in texts
    ]
    pairs += ((e.marked(m), m.value, e.place) for e, m in training.annotations() if m.value)
    first: dict[str, str] = {}
    for text, value, place in pairs if project.pipeline.maps_synonyms else ():
        if text != value and (other := first.setdefault(text.lower(), value)) != value:
            yield Finding.at(
                place,
                "ambiguous_synonym",
                f"{quote(text)} is a synonym of both {quote(other)} and {quote(value)}, and Rasa "
                "keeps only one of them, whatever the entity.",
                "Keep it under one value.",
                subject=text.lower(),
            )


def _labels(project: Project) -> Iterator[Finding]:
    """The policies see a role only if the domain lists it. Mappings need no such list."""
    domain = project.domain
    used: dict[tuple[str, str, str], Place] = {}
    for step in (step for script in project.scripts for step in script.all_steps()):
        if isinstance(step, Hear):
            used.update((label, step.place) for label in step.labels if label not in used)
    for example, mark in project.training.annotations():
        for kind, name in (("role", mark.role), ("group", mark.group)):
            if name and domain.labels.get((mark.entity, kind)):
                used.setdefault((mark.entity, kind, name), example.place)
    for (entity, kind, name), place in used.items():
        if entity in domain.entities and name not in (known := domain.labels[entity, kind]):
            message = f"The domain does not list the {kind} {quote(name)} of {quote(entity)}."
            fix = hint(name, known, f"Correct the name, or list it under the entity's `{kind}s`.")
            yield Finding.at(place, "undeclared", message, fix, f"entity:{entity}", name)
