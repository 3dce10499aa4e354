"""How rules and stories lead into a form, out of it, and back to it."""

import re
from collections.abc import Iterator
from itertools import pairwise

from botsim_core import Finding, listing, quote
from botsim_rasa.names import DEACTIVATE, QUIET_ACTIONS
from botsim_rasa.parser.lint.wording import together
from botsim_rasa.project import Project
from botsim_rasa.project.domain import CUSTOM, Domain, Form
from botsim_rasa.project.scripts import Act, Checkpoint, Hear, Loop, Script

# What is asked of the user's own person may rightly be kept.
_PERSONAL = re.compile("name|mail|phone|mobile|address|birth|age$|language|user|customer", re.I)


def check(project: Project) -> Iterator[Finding]:
    domain = project.domain
    for form in (form for form in domain.forms.values() if form.name not in domain.actions):
        yield from together(_no_return(project, form), few=1)
        yield from _stale_answers(project, form)


def _no_return(project: Project, form: Form) -> Iterator[Finding]:
    """After a rule that knows of no form, Rasa goes back by itself. After one that does, not."""
    domain = project.domain
    for rule in (s for s in project.scripts if s.is_rule and s.loop == form.name and s.waits):
        steps = [*rule.all_steps()]
        heard = next((step for step in steps if isinstance(step, Hear)), None)
        if heard is None or any(isinstance(s, Loop) and s.name != form.name for s in steps):
            continue
        actions = [step.name for step in steps[steps.index(heard) :] if isinstance(step, Act)]
        # A custom action may call the form itself.
        if not actions or not all(action.startswith("utter_") for action in actions):
            continue
        if not _is_answered(project, actions[-1]) and not _asks(domain, form, actions[-1]):
            yield Finding.at(
                rule.place,
                "no_return",
                f"The rule answers {quote(heard.intent)} with {quote(actions[-1])} while "
                f"{quote(form.name)} is active, and does not go back to the form, so its question "
                "is not asked again.",
                f"End the rule with `action: {form.name}` and `active_loop: {form.name}`.",
                f"node:{form.name}",
                rule.name,
            )


def _is_answered(project: Project, response: str) -> bool:
    """Some script takes the user's answer to this response."""
    for script in project.scripts:
        turns = [step for step in script.all_steps() if isinstance(step, Hear | Act)]
        for step, following in pairwise(turns):
            if isinstance(step, Act) and step.name == response and isinstance(following, Hear):
                return True
    return False


def _asks(domain: Domain, form: Form, response: str) -> bool:
    is_prompt = any(domain.asking_action(form.name, slot) == response for slot in form.slots)
    variants = domain.responses.get(response, ())
    return is_prompt or any(v.buttons or v.text.rstrip().endswith(("?", "？")) for v in variants)


def _stale_answers(project: Project, form: Form) -> Iterator[Finding]:
    """Any custom action in a script with the form, or after it, may clear the slots."""
    domain = project.domain
    slots = [domain.slots[name] for name in form.slots if name in domain.slots]
    own = [script for script in project.scripts if form.name in script.actions]
    start = next(filter(None, (_trigger(script, form.name) for script in own)), None)
    if start is None or not project.is_whole or f"validate_{form.name}" in domain.actions:
        return
    if any(m.kind == CUSTOM and m.action for m in domain.mappings):
        return
    closing = [script for script in own if script.closes(form.name)]
    # Where a script is handed on, another may do the clearing.
    if not closing or any(_may_clear(domain, s) for s in own) or any(map(_goes_on, closing)):
        return
    last = {script.actions[-1] for script in closing}
    if any(
        s.actions[:1] and s.actions[0] in last and _may_clear(domain, s) for s in project.scripts
    ):
        return
    if kept := [s.name for s in slots if s.initial is None and not _PERSONAL.search(s.name)]:
        yield Finding.at(
            form.place,
            "stale_answer",
            f"Nothing clears {listing(kept)} once {quote(form.name)} is filled. When a "
            f"user says {quote(start)} again, the form asks nothing, and uses the old answers.",
            "End the closing rule with a custom action that sets these slots to null.",
            f"node:{form.name}",
            also=tuple(f"question:{form.name}/{slot}" for slot in form.slots),
        )


def _trigger(script: Script, form: str) -> str | None:
    """Return the intent by which a user can start the form at any time."""
    if not script.steps or script.at_start_only or script.slots or script.loop:
        return None
    first = script.steps[0][0]
    return first.intent if isinstance(first, Hear) and form in script.actions else None


def _may_clear(domain: Domain, script: Script) -> bool:
    harmless = (*domain.forms, DEACTIVATE, *QUIET_ACTIONS)
    return any(not (name.startswith("utter_") or name in harmless) for name in script.actions)


def _goes_on(script: Script) -> bool:
    return not script.waits or any(isinstance(step, Checkpoint) for step in script.steps[-1])
