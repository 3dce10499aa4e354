"""Checks of the NLU data against the domain and the pipeline."""

from collections.abc import Iterator

from botsim_core import BotDesign, Finding, Place, listing, pattern_error, quote
from botsim_rasa.names import NLU_FALLBACK
from botsim_rasa.project import Project
from botsim_rasa.project.scripts import Act, Hear
from botsim_rasa.project.training import read_payload


def check(project: Project, design: BotDesign) -> Iterator[Finding]:
    yield from _intents(project, design)
    yield from _entities(project)
    yield from _patterns(project)
    yield from _components(project)


def _intents(project: Project, design: BotDesign) -> Iterator[Finding]:
    domain, training = project.domain, project.training
    trained = {name.partition("/")[0] for name, examples in training.examples.items() if examples}
    if unlisted := [n for n in training.examples if not domain.has_intent(n.partition("/")[0])]:
        message = f"The intent {quote(unlisted[0])} has examples, and the domain does not list it."
        fix = "List it under `intents`, or no rule or story can answer it."
        yield _unlisted("intent", unlisted, training.places[f"intent {unlisted[0]}"], message, fix)
    offered = {sent[0] for button in domain.buttons if (sent := read_payload(button.sent))}
    due, routed = _due_from_users(project), {route.intent for route in design.transitions}
    unanswered = {i.id for i in design.intents if i.literal and i.id in offered - routed}
    for name, declared in domain.intents.items():
        if name in unanswered:
            message = f"A button sends the intent {quote(name)}, and no rule or story takes it."
            fix = "Add a rule for it, or change the button's payload."
            yield Finding.at(declared.place, "unused_intent", message, fix, f"intent:{name}")
        if name in due and name not in trained | offered | {NLU_FALLBACK}:
            message = (
                f"The intent {quote(name)} has no examples and no button, so no user can say it."
            )
            fix = "Add examples, unless only your own code sends it."
            yield Finding.at(declared.place, "no_examples", message, fix, f"intent:{name}")


def _due_from_users(project: Project) -> set[str]:
    """Custom code may send any intent, but hardly one that answers a response or breaks a form."""
    domain, due = project.domain, set()
    has_code = any(not name.startswith(("utter_", "validate_")) for name in domain.actions)
    for script in project.scripts:
        is_answer = bool(script.loop)
        for step in script.all_steps():
            if isinstance(step, Act):
                is_answer = step.name.startswith("utter_") or step.name in domain.forms
            elif isinstance(step, Hear) and (is_answer or not has_code):
                due.add(step.intent)
    return due


def _unlisted(kind: str, names: list[str], place: Place, message: str, fix: str) -> Finding:
    """One edit of the domain's list mends them all."""
    first, *others = names
    message += f" The same holds for {listing(others)}." * bool(others)
    also = tuple(f"{kind}:{name}" for name in others)
    return Finding.at(place, "undeclared", message, fix, f"{kind}:{first}", also=also)


def _entities(project: Project) -> Iterator[Finding]:
    first = {mark.entity: example for example, mark in [*project.training.annotations()][::-1]}
    if unlisted := [name for name in first if name not in project.domain.entities]:
        message = f"The entity {quote(unlisted[0])} is annotated, and the domain does not list it."
        fix = "Correct the name, or list it under `entities`."
        yield _unlisted("entity", unlisted, first[unlisted[0]].place, message, fix)
    pipeline, training = project.pipeline, project.training
    for name in dict.fromkeys(m.entity for m in project.domain.mappings if m.entity):
        matched = pipeline.matches_patterns and name in {*training.lookups, *training.regexes}
        if name in pipeline.pretrained or pipeline.has_custom or not (matched or name in first):
            continue
        if name not in first:
            message = (
                f"Rasa ignores the patterns of {quote(name)}, since no example is annotated with "
                "it."
            )
            fix = f"Annotate an example, as in [value]({name})."
        elif not (matched or pipeline.learns_entities):
            message = f"No component of the pipeline extracts the entity {quote(name)}."
            fix = "Add DIETClassifier or CRFEntityExtractor, or RegexEntityExtractor and a lookup."
        else:
            continue
        place = project.domain.entities.get(name, pipeline.place)
        yield Finding.at(
            place, "unextracted_entity", message, fix, f"entity:{name}", explains=("entity_missed",)
        )


def _patterns(project: Project) -> Iterator[Finding]:
    for name, patterns in project.training.regexes.items():
        for pattern in patterns:
            if problem := pattern_error(pattern):
                place, fix = project.training.places[f"regex {name}"], "Correct the expression."
                yield Finding.at(place, "invalid_pattern", problem, fix, subject=pattern)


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
            yield Finding.at(pipeline.place, "missing_component", message, fix, subject=component)
