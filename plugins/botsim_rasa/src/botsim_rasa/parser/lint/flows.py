"""Checks of the shape of flows, and of the names that their steps use."""

import re
from collections import Counter
from collections.abc import Iterator

from botsim_core import Finding, Place, quote, words
from botsim_rasa import names
from botsim_rasa.parser.flows.outline import Outline, closure, slots_filled
from botsim_rasa.parser.flows.results import Results
from botsim_rasa.parser.lint.wording import hint, meant, together
from botsim_rasa.project import Project
from botsim_rasa.project.assistant import DEFAULTS
from botsim_rasa.project.domain import Slot
from botsim_rasa.project.flows import KINDS, Flow, Step
from botsim_rasa.project.training import read_set_slots

# Those that no simulated user brings about, and that have no default here.
_OTHER_PATTERNS = "code_change external_agent_processing session_end user_silence".split()
# These need a context that only Rasa gives them. Which others may be linked depends on the release.
_NEVER_LINKED = (names.CANCEL, names.COLLECT, names.CONTINUE, names.CORRECTION, names.VALIDATE)


def check(project: Project, outline: Outline) -> Iterator[Finding]:
    assistant, pipeline = outline.assistant, project.pipeline
    if project.files.config.get("policies") and not any(
        "FlowPolicy" in name or "." in name for name in pipeline.policies
    ):
        message, fix = (
            "The project has flows, and no FlowPolicy to run them.",
            "Add it to `policies`.",
        )
        yield Finding.at(
            pipeline.place, "missing_component", message, fix, "", "FlowPolicy", error=True
        )
    yield from _twins(outline)
    for flow in (flow for flow in assistant.own if assistant.flows[flow.id] is flow):
        yield from _flow(project, outline, flow)
        for step in flow.steps.values():
            yield from _shape(outline, flow, step)
            yield from _references(project, outline, flow, step)
    yield from _lost_at_links(outline)
    yield from _lost_for_guards(outline)
    yield from together(_unused(project, outline), few=1)


def element_of(flow: Flow, step: Step | None = None) -> str:
    return f"node:{flow.id}/{step.name}" if step else f"node:{flow.id}"


def _refused(place: Place, problem: str, fix: str, element: str, subject: str) -> Finding:
    message = f"{problem}, which Rasa refuses."
    return Finding.at(place, "invalid_flow", message, fix, element, subject, error=True)


def _twins(outline: Outline) -> Iterator[Finding]:
    first: dict[tuple[str, str], Flow] = {}
    for flow in outline.assistant.own:
        if (other := first.setdefault(("id", flow.id), flow)) is not flow:
            message = f"The flow {quote(flow.id)} is defined in {other.place.file} too."
            fix = "Remove one of the two, or give it an id of its own."
            yield Finding.at(flow.place, "duplicate_name", message, fix, "", flow.id, error=True)
        elif flow.guard is True and not flow.is_pattern:
            marks = [("trigger", name) for name in flow.triggers]
            marks += [("description", words(flow.description))] * outline.assistant.has_model
            for kind, mark in marks:
                if mark and (other := first.setdefault((kind, mark), flow)) is not flow:
                    message = (
                        f"The flows {quote(other.id)} and {quote(flow.id)} have the same {kind}, "
                        "and no guard tells which of them is to start."
                    )
                    fix = f"Give each a {kind} of its own, or close one with `if: false`."
                    yield Finding.at(
                        flow.place, "conflict", message, fix, element_of(flow), other.id
                    )


def _flow(project: Project, outline: Outline, flow: Flow) -> Iterator[Finding]:
    it, element = f"The flow {quote(flow.id)}", element_of(flow)
    if not flow.steps:
        yield _refused(
            flow.place, f"{it} has no steps", "List them under `steps`.", element, "steps"
        )
    if not re.fullmatch(r"\w[\w-]*", flow.id):
        fix = "Use only letters, digits, underscores and hyphens, and put the rest under `name`."
        yield _refused(flow.place, f"{it} has other characters in its id", fix, element, "id")
    if not flow.description:
        fix = "Say under `description` what the flow does for the user."
        yield _refused(flow.place, f"{it} has no description", fix, element, "description")
    known = [f.id for f in outline.flows if f.place.file == DEFAULTS and " " not in f.id]
    known += (f"pattern_{name}" for name in _OTHER_PATTERNS)
    if flow.is_pattern and flow.id not in known and (near := meant(flow.id, known, 0.9)):
        message = f"Rasa has no pattern {quote(flow.id)}, so this flow overrides nothing."
        yield Finding.at(
            flow.place, "undeclared", message, f"Write {quote(near)}.", element, flow.id
        )
    for name, count in Counter(step.id for step in flow.steps.values() if step.id).items():
        if count > 1:
            last = [step for step in flow.steps.values() if step.id == name][-1]
            problem = f"{it} has {count} steps with the id {quote(name)}"
            yield _refused(last.place, problem, "Give each an id of its own.", element, name)
    for intent in (name for name in flow.triggers if not project.domain.has_intent(name)):
        if not flow.is_pattern:
            message = f"{it} is triggered by the intent {quote(intent)}, which the domain lacks."
            fix = hint(intent, project.domain.intents, "Correct it, or list it under `intents`.")
            yield Finding.at(flow.place, "undeclared", message, fix, element, intent)
    filled = {
        s for own in outline.with_called(flow) for t in own.steps.values() for s in slots_filled(t)
    }
    for slot in (name for name in flow.persisted if name not in filled):
        if near := meant(slot, filled):
            message = f"{it} persists {quote(slot)}, which none of its steps fills."
            place = flow.section.place_of("persisted_slots")
            yield Finding.at(place, "undeclared", message, f"Write {quote(near)}.", element, slot)
    reached = set(outline.reachable(flow))
    lost = [step for step in flow.steps.values() if step not in reached]
    # A step that is lost to a misspelt id is told with that id.
    if lost and all(branch.target for step in reached for branch in step.branches):
        yield Finding.at(
            lost[0].place,
            "invalid_flow",
            f"Nothing leads to the step {quote(lost[0].name)} of the flow {quote(flow.id)}, "
            "which Rasa refuses.",
            "Lead to it with a `next`, or remove it.",
            element_of(flow, lost[0]),
            "unreachable",
            error=True,
            explains=("unreachable",),
            also=tuple(element_of(flow, step) for step in lost[1:]),
        )


def _shape(outline: Outline, flow: Flow, step: Step) -> Iterator[Finding]:
    problems, data = [], step.section.data
    if len(kinds := [kind for kind in KINDS if kind in data]) > 1:
        problems.append((f"has both `{kinds[0]}` and `{kinds[1]}`", "Begin each with a dash."))
    if step.kind == "call" and step.subject.startswith("pattern_") and not step.server:
        problems.append(
            ("calls a pattern", "Put the steps that both need into a flow of your own.")
        )
    elif step.kind == "link" and step.subject in _NEVER_LINKED and not flow.is_pattern:
        problems.append(("links to a pattern that only Rasa starts", "End with `next: END`."))
    if step.kind == "link" and "next" in data:
        problems.append(("is a link, and has a `next`", "Remove the `next`, or use `call`."))
    elif step.kind == "link" and flow.id in outline.callers:
        problems.append(("is a link in a flow that another calls", "Use `call`, or end here."))
    elif step.kind == "noop" and "next" not in data:
        problems.append(("is a `noop` with no `next`", "Give it a `next`, or remove it."))
    elif step.kind != "link" and not step.branches:
        problems.append(("ends a nested list with no `next`", "Add `next: END`, or a step's id."))
    if step.branches and all(branch.condition for branch in step.branches):
        problems.append(("has conditions and no `else`", "Say under `else` where other cases go."))
    for problem, fix in problems:
        told = f"The step {quote(step.name)} {problem}"
        yield _refused(step.place, told, fix, element_of(flow, step), problem)


def _references(project: Project, outline: Outline, flow: Flow, step: Step) -> Iterator[Finding]:
    assistant, element = outline.assistant, element_of(flow, step)
    for slot in (name for name in slots_filled(step) if name not in assistant.slots):
        message = f"The step fills the slot {quote(slot)}, which the domain does not define."
        fix = hint(slot, project.domain.slots, "Correct the name, or define it under `slots`.")
        yield Finding.at(
            step.place, "undeclared", message, fix, element, slot, error=project.is_whole
        )
        return
    own = assistant.slots.get(step.subject) if step.kind == "collect" else None
    used = [(r.utter, r.place) for r in (*step.rejections, *(own.rejections if own else ()))]
    used += [(own.refill, own.place)] if own and own.refill else []
    used += [(step.subject, step.place)] * (step.kind == "action" and "{{" not in step.subject)
    known = {*assistant.responses, *names.BUILT_IN_ACTIONS, *names.FLOW_ACTIONS}
    for name, place in used:
        is_worded = name.startswith("utter_") and assistant.words_elsewhere
        if not (name in known or assistant.is_custom(name) or is_worded):
            key = "responses" if name.startswith("utter_") else "actions"
            fix = f"Correct the name, or add it under `{key}`."
            yield Finding.at(
                place,
                "undefined_action",
                f"The flow {quote(flow.id)} runs {quote(name)}, which the domain does not define.",
                hint(name, [*project.domain.responses, *assistant.actions], fix),
                element,
                name,
                error=project.is_whole,
                explains=("silent",),
                also=(f"transition:{flow.id}/{step.name}/next",),
            )
    if own:
        yield from _question(project, outline, flow, step)


def _question(project: Project, outline: Outline, flow: Flow, step: Step) -> Iterator[Finding]:
    assistant, name, element = outline.assistant, step.subject, element_of(flow, step)
    slot, action = assistant.slots[name], f"action_ask_{name}"
    has_words, has_action = step.utter in assistant.responses, assistant.is_custom(action)
    is_asked = step.always_asks or slot.initial is None
    if has_words and has_action and step.utter in project.domain.responses:
        problem = f"Both {quote(step.utter)} and {quote(action)} ask for {quote(name)}"
        yield _refused(step.place, problem, "Remove one of the two.", element, action)
    elif is_asked and not (has_words or has_action or assistant.words_elsewhere):
        yield Finding.at(
            step.place,
            "missing_prompt",
            f"The flow {quote(flow.id)} collects {quote(name)}, and nothing asks for it.",
            hint(step.utter, project.domain.responses, f"Add the response {quote(step.utter)}."),
            f"question:{flow.id}/{step.name}?",
            name,
            error=project.is_whole,
            explains=("silent",),
            also=(element,),
        )
    elif is_asked and slot.is_controlled and not has_action:
        buttons = (
            b for variant in assistant.responses.get(step.utter, ()) for b in variant.buttons
        )
        if any(name in (read_set_slots(b.sent) or ()) or "{" in b.payload for b in buttons):
            return
        if any(m.action for m in slot.mappings) or assistant.is_custom(f"validate_{name}"):
            return
        yield Finding.at(
            step.place,
            "unfillable_slot",
            f"The slot {quote(name)} is filled only by buttons and custom code, and its question "
            "has neither, so no answer is taken.",
            "Give it the mapping `from_llm`, or give the question /SetSlots buttons.",
            f"question:{flow.id}/{step.name}?",
            name,
            error=not any(map(assistant.is_custom, assistant.actions)),
        )


def _lost_at_links(outline: Outline) -> Iterator[Finding]:
    """A link resets its flow's slots, which is easily forgotten in the flow that follows."""
    results, slots = Results(outline), outline.assistant.slots
    for link in (step for steps in outline.linkers.values() for step in steps):
        flow, target = outline.flow_of[link], outline.assistant.flows[link.subject]
        for name in (name for name in outline.resets(flow) if slots[name].initial is None):

            def may_fill(step: Step, name: str = name) -> bool:
                return step.kind == "call" or name in slots_filled(step) or results.runs_code(step)

            first = list(target.steps.values())[:1]
            early = closure(first, lambda step: [] if may_fill(step) else outline.after(step))
            cited = f"{{{name}}}"
            shows = (
                step
                for step in early
                if not may_fill(step)
                for variant in outline.assistant.responses.get(step.utter or step.subject, ())
                if cited in variant.text and not (variant.condition or variant.predicate)
            )
            if step := next(shows, None):
                yield Finding.at(
                    step.place,
                    "unfilled_placeholder",
                    f"The flow {quote(target.id)} shows {cited}, which is reset when "
                    f"{quote(flow.id)} links to it, so users read None.",
                    f"List {quote(name)} under `persisted_slots` of {quote(flow.id)}, or use "
                    "`call`.",
                    element_of(target, step),
                    name,
                    error=step is first[0],
                )


def _lost_for_guards(outline: Outline) -> Iterator[Finding]:
    """A guard that waits for a slot, such as a login's, waits in vain if that is not persisted."""
    assistant, results = outline.assistant, Results(outline)
    by_code = {s for a in assistant.actions if assistant.is_custom(a) for s in results.call(a).sets}
    for flow in (flow for flow in assistant.own if isinstance(flow.guard, str)):
        wanted = re.fullmatch(
            r"slots\.(\w+)(?: (?:is|==?) true| is not null)?", str(flow.guard).strip(), re.I
        )
        if not wanted or (name := wanted[1]) in by_code or name not in assistant.slots:
            continue
        setters = [
            own for own in outline.flows if any(name in slots_filled(s) for s in own.steps.values())
        ]
        roots = [
            own for own in outline.flows if not {*outline.with_called(own)}.isdisjoint(setters)
        ]
        if (
            setters
            and not assistant.slots[name].initial
            and all(name in outline.resets(own) for own in roots)
        ):
            yield Finding.at(
                flow.section.place_of("if"),
                "broken_condition",
                f"The guard of {quote(flow.id)} waits for the slot {quote(name)}, which is reset "
                f"as soon as {quote(setters[0].id)} ends.",
                f"List {quote(name)} under `persisted_slots` of {quote(setters[0].id)}.",
                f"transition:(flows)/{flow.id}",
                name,
            )


def _unused(project: Project, outline: Outline) -> Iterator[Finding]:
    """Custom code may send any response. A slip in a name has a finding of its own."""
    assistant = outline.assistant
    if project.scripts or not project.is_whole or any(map(assistant.is_custom, assistant.actions)):
        return
    sent = {name for step in outline.flow_of for name in (step.subject, step.utter)}
    refusing: tuple[Step | Slot, ...] = (*outline.flow_of, *assistant.slots.values())
    sent.update(rejection.utter for own in refusing for rejection in own.rejections)
    sent.update(slot.refill for slot in assistant.slots.values())
    if any(name.startswith("utter_") and name not in assistant.responses for name in sent):
        return
    for name, variants in project.domain.responses.items():
        if variants and name not in sent and name not in assistant.default_responses:
            message, fix = f"No flow sends the response {quote(name)}.", "Send it, or remove it."
            yield Finding.at(variants[0].place, "unused_response", message, fix, subject=name)
