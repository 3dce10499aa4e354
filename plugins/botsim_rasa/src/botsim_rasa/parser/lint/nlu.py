"""Checks of the NLU data against the domain and the pipeline."""

from collections.abc import Iterator

from botsim_core import Finding, pattern_error
from botsim_rasa.names import NLU_FALLBACK
from botsim_rasa.parser.lint.findings import finding
from botsim_rasa.project import Project
from botsim_rasa.project.scripts import Hear
from botsim_rasa.project.training import read_payload


def check(project: Project) -> Iterator[Finding]:
    yield from _intents(project)
    yield from _entities(project)
    yield from _patterns(project)
    yield from _components(project)


def _intents(project: Project) -> Iterator[Finding]:
    domain, training = project.domain, project.training
    trained = {name.partition("/")[0] for name, examples in training.examples.items() if examples}
    for name in training.examples:
        if not domain.has_intent(name.partition("/")[0]):
            message = f"The intent {name} has examples, and the domain does not list it."
            fix = "List it under `intents`, or no rule or story can answer it."
            place = training.places[f"intent {name}"]
            yield finding("undeclared", place, message, fix, element=f"intent:{name}")
    buttons = (b for variants in domain.responses.values() for v in variants for b in v.buttons)
    offered = {sent[0] for button in buttons if (sent := read_payload(button.sent))}
    steps = (step for script in project.scripts for step in script.all_steps())
    heard = {step.intent for step in steps if isinstance(step, Hear)}
    for name, declared in domain.intents.items():
        if name in heard and name not in trained | offered | {NLU_FALLBACK}:
            message = f"The intent {name} has no examples and no button, so no user can say it."
            fix = "Add examples, unless only your own code sends it."
            yield finding("no_examples", declared.place, message, fix, element=f"intent:{name}")


def _entities(project: Project) -> Iterator[Finding]:
    first = {mark.entity: example for example, mark in [*project.training.annotations()][::-1]}
    for name, example in first.items():
        if name not in project.domain.entities:
            message = f"The entity {name} is annotated, and the domain does not list it."
            fix = "Correct the name, or list it under `entities`."
            yield finding("undeclared", example.place, message, fix, element=f"entity:{name}")
    pipeline, training = project.pipeline, project.training
    for name in dict.fromkeys(m.entity for m in project.domain.mappings if m.entity):
        matched = pipeline.matches_patterns and name in {*training.lookups, *training.regexes}
        if name in pipeline.pretrained or pipeline.has_custom or not (matched or name in first):
            continue
        if name not in first:
            message = f"Rasa ignores the patterns of {name}, since no example is annotated with it."
            fix = f"Annotate an example, as in [value]({name})."
        elif not (matched or pipeline.learns_entities):
            message = f"No component of the pipeline extracts the entity {name}."
            fix = "Add DIETClassifier or CRFEntityExtractor, or RegexEntityExtractor and a lookup."
        else:
            continue
        place = project.domain.entities.get(name, pipeline.place)
        more = {"element": f"entity:{name}", "explains": ("entity_missed",)}
        yield finding("unextracted_entity", place, message, fix, error=False, **more)


def _patterns(project: Project) -> Iterator[Finding]:
    for name, patterns in project.training.regexes.items():
        for pattern in patterns:
            if problem := pattern_error(pattern):
                place, fix = project.training.places[f"regex {name}"], "Correct the expression."
                yield finding("invalid_pattern", place, problem, fix, subject=pattern)


def _components(project: Project) -> Iterator[Finding]:
    pipeline, training = project.pipeline, project.training
    has_synonyms = training.synonyms or any(mark.value for _, mark in training.annotations())
    for component, needed, what in (
        ("EntitySynonymMapper", has_synonyms, "synonyms"),
        ("ResponseSelector", any("/" in name for name in training.examples), "retrieval intents"),
    ):
        if needed and component not in pipeline.components and not pipeline.has_custom:
            message = f"The NLU data has {what}, which do nothing without {component}."
            fix = f"Add {component} to the pipeline."
            yield finding("missing_component", pipeline.place, message, fix, subject=component)
