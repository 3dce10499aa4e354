"""Checks of rules and stories."""

from collections.abc import Iterator

from botsim_core import BotDesign, Finding, Place
from botsim_rasa.names import BUILT_IN_ACTIONS, DEACTIVATE, QUIET_ACTIONS, TWO_STAGE
from botsim_rasa.project import Project
from botsim_rasa.project.scripts import Act, Checkpoint, Hear, Loop, Script, SlotsSet, Step


def check(project: Project, design: BotDesign) -> Iterator[Finding]:
    yield from _policies(project)
    reported = set()
    for script in project.scripts:
        for found in (*_references(project, design, script), *_mute_turns(script)):
            if (found.cause, found.subject or found.message) not in reported:
                reported.add((found.cause, found.subject or found.message))
                yield found
    yield from _checkpoints(project)
    yield from _conflicts(project)


def _policies(project: Project) -> Iterator[Finding]:
    pipeline, scripts = project.pipeline, project.scripts
    if not pipeline.follows_rules and (project.domain.forms or any(s.is_rule for s in scripts)):
        message = "The project has rules or forms, and no RulePolicy to run them."
        fix = "Add RulePolicy to the policies."
        yield Finding.at(pipeline.place, "missing_component", message, fix, subject="RulePolicy")
    if not pipeline.follows_stories and not all(script.is_rule for script in scripts):
        message = "The project has stories, and no policy that learns from them."
        fix = "Add MemoizationPolicy or TEDPolicy to the policies."
        yield Finding.at(pipeline.place, "missing_component", message, fix, subject="TEDPolicy")


def _references(project: Project, design: BotDesign, script: Script) -> Iterator[Finding]:
    domain = project.domain
    for step in script.all_steps():
        if isinstance(step, Hear) and step.intent and not domain.has_intent(step.intent):
            message = f"The step has the intent {step.intent}, which the domain does not list."
            fix = "Correct the name, or list it under `intents`."
            yield Finding.at(step.place, "undeclared", message, fix, subject=step.intent)
        elif isinstance(step, Loop) and step.name not in ("", TWO_STAGE, *domain.forms):
            if step.name not in domain.actions:
                message = f"The step activates the form {step.name}, which the domain lacks."
                fix = "Correct the name, or define it under `forms`."
                yield Finding.at(step.place, "undeclared", message, fix, subject=step.name)
        elif isinstance(step, Act) and step.name and not _exists(project, step.name):
            key = "responses" if step.name.startswith("utter_") else "actions"
            yield Finding.at(
                step.place,
                "undefined_action",
                f"The step runs {step.name}, which the domain does not define.",
                f"Correct the name, or add it under `{key}`.",
                _transition_of(design, step.place),
                error=project.is_whole,
                explains=("silent",),
            )
    set_in_steps = (v for s in script.all_steps() if isinstance(s, SlotsSet) for v in s.values)
    for slot, _ in (*script.slots, *set_in_steps):
        if not domain.has_slot(slot):
            message = f"It names the slot {slot}, which the domain does not define."
            fix = "Correct the name, or define it under `slots`."
            yield Finding.at(script.place, "undeclared", message, fix, subject=slot)


def _exists(project: Project, action: str) -> bool:
    """A name that begins with `utter_` is a response, even where `actions` lists it."""
    domain = project.domain
    if action in domain.responses or any(n.startswith(f"{action}/") for n in domain.responses):
        return True
    if action.startswith("utter_"):
        return project.has_nlg_server
    return action in (*BUILT_IN_ACTIONS, *domain.actions, *domain.forms)


def _mute_turns(script: Script) -> Iterator[Finding]:
    """A story may end on a message. Any other turn should have something to say."""
    turns: list[list[Step]] = []
    for step, *_ in script.steps:
        if isinstance(step, Hear):
            turns.append([])
        if turns:
            turns[-1].append(step)
    for heard, *rest in turns if script.waits else turns[:-1]:
        actions = {step.name for step in rest if isinstance(step, Act)}
        goes_on = any(isinstance(step, Checkpoint) for step in rest)
        mute = actions and actions <= {DEACTIVATE, *QUIET_ACTIONS} and not goes_on
        if mute and isinstance(heard, Hear):
            message = f"The bot says nothing in reply to {heard.intent or 'this message'}."
            fix = "Add a response, unless silence is meant."
            yield Finding.at(heard.place, "silent", message, fix, subject=heard.intent)


def _checkpoints(project: Project) -> Iterator[Finding]:
    reached = {
        step.name
        for script in project.scripts
        for alternatives in script.steps[1:]
        for step in alternatives
        if isinstance(step, Checkpoint)
    }
    for script in project.scripts:
        names = [s.name for first in script.steps[:1] for s in first if isinstance(s, Checkpoint)]
        if names and (reached | {"STORY_START"}).isdisjoint(names):
            message = f"The story begins at the checkpoint {names[0]}, to which no story leads."
            fix = "Correct the name, or end another story with that checkpoint."
            yield Finding.at(script.place, "unreachable", message, fix, subject=script.name)


def _conflicts(project: Project) -> Iterator[Finding]:
    """Two scripts conflict if they are alike up to a point, and then run different actions."""
    first: dict[tuple[object, ...], tuple[str, Script]] = {}
    for script in project.scripts:
        history: tuple[object, ...] = (script.is_rule, script.loop, script.slots)
        history += (script.at_start_only,)
        for steps in script.steps:
            if isinstance(step := steps[0], Act):
                action, other = first.setdefault(history, (step.name, script))
                if action != step.name and steps is not script.steps[0]:
                    yield Finding.at(
                        step.place,
                        "conflict",
                        f"This runs {step.name} where {other.place.element} runs {action}.",
                        "Make them agree, or tell them apart by a slot or an earlier step.",
                        subject=script.name,
                    )
                    break
            history += (steps,)


def _transition_of(design: BotDesign, step: Place) -> str:
    """Return the element that runs a step of a script: the script's last to begin by then."""
    own = [
        transition
        for transition in design.transitions
        if (transition.place.file, transition.place.element) == (step.file, step.element)
        and (transition.place.line or 0) <= (step.line or 0)
    ]
    last = max(own, key=lambda t: (t.place.line or 0, not t.implicit), default=None)
    return f"transition:{last.id}" if last else ""
