"""Checks of responses and their buttons."""

from collections.abc import Iterator

from botsim_core import Finding
from botsim_rasa.names import FALLBACK
from botsim_rasa.project import Project
from botsim_rasa.project.domain import Button, Domain
from botsim_rasa.project.training import read_payload


def check(project: Project) -> Iterator[Finding]:
    domain = project.domain
    for variants in domain.responses.values():
        for button in (button for variant in variants for button in variant.buttons):
            yield from _button(domain, button)
    if project.has_nlg_server:
        return
    for intent in project.training.examples:
        if "/" in intent and f"utter_{intent}" not in domain.responses:
            yield Finding.at(
                project.training.places[f"intent {intent}"],
                "undefined_action",
                f"The retrieval intent {intent} has no response.",
                f"Add the response utter_{intent}.",
                f"intent:{intent}",
            )
    falls_back = project.pipeline.fallback_action == FALLBACK and FALLBACK not in domain.actions
    if falls_back and "utter_default" not in domain.responses:
        message = "Where no policy has an answer, the bot falls back and says nothing."
        fix = "Add the response utter_default to the domain."
        yield Finding.at(project.pipeline.place, "silent", message, fix, subject="utter_default")


def _button(domain: Domain, button: Button) -> Iterator[Finding]:
    """A payload that cites a slot is known only once it is filled in."""
    if (sent := read_payload(button.sent)) is None:
        return
    (intent, entities), title = sent, button.title
    if not domain.has_intent(intent):
        message = f"The button {title!r} sends the intent {intent}, which the domain does not list."
        fix = "Correct the payload, or list the intent under `intents`."
        yield Finding.at(button.place, "broken_button", message, fix, subject=title)
    elif entities is None and not any(f"{{{slot}}}" in button.payload for slot in domain.slots):
        message = f"The entities that the button {title!r} sends are not valid JSON."
        fix = 'Write the payload as /intent{{"entity": "value"}}.'
        yield Finding.at(button.place, "broken_button", message, fix, subject=title)
