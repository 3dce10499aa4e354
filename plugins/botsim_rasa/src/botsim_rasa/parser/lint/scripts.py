"""Checks of rules and stories."""

from collections.abc import Iterator

from botsim_core import BotDesign, Finding, Place, quote
from botsim_rasa.names import BUILT_IN_ACTIONS, DEACTIVATE, FLOW_ACTIONS, QUIET_ACTIONS, TWO_STAGE
from botsim_rasa.parser.lint.wording import hint, meant, together
from botsim_rasa.project import Project
from botsim_rasa.project.pipeline import listed
from botsim_rasa.project.scripts import Act, Checkpoint, Hear, Loop, Script, SlotsSet, Step


def check(project: Project, design: BotDesign) -> Iterator[Finding]:
    yield from _policies(project)
    reported = set()
    for script in project.scripts:
        yield from _shape(script)
        for found in (*_references(project, design, script), *_mute_turns(script)):
            if (found.cause, found.subject or found.message) not in reported:
                reported.add((found.cause, found.subject or found.message))
                yield found
    yield from _checkpoints(project)
    yield from together(_long_rules(project))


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


def _shape(script: Script) -> Iterator[Finding]:
    kind = "rule" if script.is_rule else "story"
    if script.misplaced:
        yield Finding.at(
            script.misplaced[0].place,
            "skipped_data",
            f"The {kind} {quote(script.name)} has steps under `condition`, where Rasa takes only "
            "`active_loop` and `slot_was_set`.",
            "Move them under `steps:`.",
            subject=script.name,
            error=True,
        )
    elif not script.steps:
        message = f"The {kind} {quote(script.name)} has no steps, so Rasa skips it."
        fix = "List its steps under `steps:`, or remove it."
        yield Finding.at(script.place, "skipped_data", message, fix, subject=script.name)


def _long_rules(project: Project) -> Iterator[Finding]:
    options = dict(listed(project.files.config, "policies")).get("RulePolicy")
    if not project.pipeline.follows_rules or (options and options.get("restrict_rules") is False):
        return
    for rule in (script for script in project.scripts if script.is_rule):
        if sum(isinstance(step, Hear) for step, *_ in rule.steps) > 1:
            yield Finding.at(
                rule.place,
                "invalid_setting",
                f"The rule {quote(rule.name)} has more than one user message, which Rasa refuses.",
                "Make it a story, or split it into one rule for each message.",
                subject=rule.name,
                error="RulePolicy" in project.pipeline.policies,
            )


def _references(project: Project, design: BotDesign, script: Script) -> Iterator[Finding]:
    domain = project.domain
    for step in script.all_steps():
        if isinstance(step, Hear) and step.intent and not domain.has_intent(step.intent):
            message = (
                f"The step has the intent {quote(step.intent)}, which the domain does not list."
            )
            fix = "Correct the name, or list it under `intents`."
            old = f"The step has the intent {step.intent}, which the domain does not list."
            yield Finding.at(
                step.place, "undeclared", message, fix, subject=step.intent, known_as=old
            )
        elif isinstance(step, Hear):
            for entity in (name for name, _ in step.entities if name not in domain.entities):
                message = (
                    f"The step has the entity {quote(entity)}, which the domain does not list."
                )
                fix = hint(
                    entity, domain.entities, "Correct the name, or list it under `entities`."
                )
                yield Finding.at(step.place, "undeclared", message, fix, subject=entity)
        elif isinstance(step, Loop) and step.name not in ("", TWO_STAGE, *domain.forms):
            if step.name not in domain.actions:
                message = f"The step activates the form {quote(step.name)}, which the domain lacks."
                fix = "Correct the name, or define it under `forms`."
                old = f"The step activates the form {step.name}, which the domain lacks."
                yield Finding.at(
                    step.place, "undeclared", message, fix, subject=step.name, known_as=old
                )
        elif isinstance(step, Act) and step.name and not _exists(project, step.name):
            key = "responses" if step.name.startswith("utter_") else "actions"
            yield Finding.at(
                step.place,
                "undefined_action",
                f"The step runs {quote(step.name)}, which the domain does not define.",
                f"Correct the name, or add it under `{key}`.",
                _transition_of(design, step.place),
                error=project.is_whole,
                explains=("silent",),
                known_as=f"The step runs {step.name}, which the domain does not define.",
            )
    set_in_steps = (v for s in script.all_steps() if isinstance(s, SlotsSet) for v in s.values)
    for slot, _ in (*script.slots, *set_in_steps):
        if not domain.has_slot(slot):
            message = (
                f"The {'rule' if script.is_rule else 'story'} names the slot {quote(slot)}, which "
                "the domain does not define."
            )
            fix = "Correct the name, or define it under `slots`."
            old = f"It names the slot {slot}, which the domain does not define."
            yield Finding.at(script.place, "undeclared", message, fix, subject=slot, known_as=old)


def _exists(project: Project, action: str) -> bool:
    """A name that begins with `utter_` is a response, even where `actions` lists it."""
    domain = project.domain
    if action in domain.responses or any(n.startswith(f"{action}/") for n in domain.responses):
        return True
    if action.startswith("utter_"):
        return project.has_nlg_server
    of_flows = FLOW_ACTIONS if project.assistant else ()
    return action in (*BUILT_IN_ACTIONS, *of_flows, *domain.actions, *domain.forms)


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
        mute = (
            (actions or script.is_rule) and actions <= {DEACTIVATE, *QUIET_ACTIONS} and not goes_on
        )
        mute = mute and not any(isinstance(step, Loop) and step.name for step in rest)
        if mute and isinstance(heard, Hear):
            said = f"the intent {quote(heard.intent)}" if heard.intent else "this message"
            message = f"The bot says nothing in reply to {said}."
            old = f"The bot says nothing in reply to {heard.intent or 'this message'}."
            fix = "Add a response, unless silence is meant."
            yield Finding.at(
                heard.place, "silent", message, fix, subject=heard.intent, known_as=old
            )


def _checkpoints(project: Project) -> Iterator[Finding]:
    """A misspelt checkpoint is a loose end on both sides, and is told once."""
    reached: dict[str, Script] = {}
    begun = set()
    for script in project.scripts:
        for at, alternatives in enumerate(script.steps):
            for name in (step.name for step in alternatives if isinstance(step, Checkpoint)):
                if at:
                    reached.setdefault(name, script)
                if at < len(script.steps) - 1:
                    begun.add(name)
    loose = {name: script for name, script in reached.items() if name not in begun}
    for script in project.scripts:
        names = [s.name for first in script.steps[:1] for s in first if isinstance(s, Checkpoint)]
        if names and {*reached, "STORY_START"}.isdisjoint(names):
            message = (
                f"The story begins at the checkpoint {quote(names[0])}, to which no story leads."
            )
            fix = "Correct the name, or end another story with that checkpoint."
            fix = hint(names[0], reached, fix)
            loose.pop(meant(names[0], loose) or "", None)
            old = f"The story begins at the checkpoint {names[0]}, to which no story leads."
            yield Finding.at(
                script.place, "unreachable", message, fix, subject=script.name, known_as=old
            )
    for name, script in loose.items():
        message = f"The story ends at the checkpoint {quote(name)}, from which no story goes on."
        fix = hint(name, begun, "Begin a story with that checkpoint, or remove it.")
        yield Finding.at(script.place, "unfinished_story", message, fix, subject=name)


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
