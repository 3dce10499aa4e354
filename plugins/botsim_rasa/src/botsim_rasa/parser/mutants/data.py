"""Faults in rules, stories, training examples and the configuration."""

import re
from collections.abc import Iterator
from typing import Any

from botsim_core import Mutant, MutationSite, wrong_constant
from botsim_rasa.parser.mutants.sites import Sites, another, mappings, misspelt
from botsim_rasa.project import Project
from botsim_rasa.project.domain import Domain

_STEP = ("conflict", "silent", "no_return", "unfinished_form", "unused_response", "wrong_route")
_NAME = ("undeclared", "undefined_action", "unreachable", "unfinished_story")


def mutants(project: Project, sites: Sites) -> Iterator[Mutant]:
    for top, file in sites.files(project.files.data):
        for key, kind in (("rules", "rule"), ("stories", "story")):
            for at, script in mappings(file, key):
                site = sites.at(top, key, at, name=f'{kind} "{script.get(kind) or kind}"')
                yield from _script(project.domain, site, script)
        for at, item in mappings(file, "nlu"):
            if isinstance(item.get("intent"), str) and isinstance(item.get("examples"), str):
                site = sites.at(top, "nlu", at, name=f"intent {item['intent']}")
                yield from _intent(project, site, item["intent"], item["examples"])
    for top, file in sites.files([project.files.config]):
        for key in (key for key in ("pipeline", "policies") if isinstance(file.get(key), list)):
            for at, part in mappings(file, key):
                site = sites.at(top, key, at, name=part["name"])
                whole = site.at(elements=[file.place.file])
                causes = ("missing_component", "unextracted_entity")
                yield whole.removed("component_removed", "is removed", *causes)
                if isinstance(threshold := part.get("threshold"), float):
                    changes = {"threshold": round(threshold * 100)}
                    effect = "has its threshold in percent"
                    yield site.changed("threshold_scaled", effect, changes, "ineffective_setting")


def _script(domain: Domain, site: MutationSite, script: dict[Any, Any]) -> Iterator[Mutant]:
    if steps := script.get("steps"):
        changes = {"steps": None, "step": steps}
        yield site.changed("key_misspelt", "has `step` for `steps`", changes, "unknown_key")
    for at, step in mappings(script, "steps"):
        own = site.at("steps", at, label=f"step {at + 1}")
        for key in ("intent", "action", "active_loop", "checkpoint"):
            if isinstance(name := step.get(key), str):
                effect = f"names {misspelt(name)}"
                yield own.at(key).replaced("name_misspelt", effect, misspelt(name), *_NAME)
        if isinstance(action := step.get("action"), str):
            yield own.removed("action_removed", f"{action} is not run", *_STEP)
        for key, names in (("intent", domain.intents), ("action", domain.responses)):
            if step.get(key) in names and (other := another(step[key], names)):
                effect = f"has {other} for {step[key]}"
                yield own.at(key).replaced(f"{key}_swapped", effect, other, *_STEP)
        for number, values in mappings(step, "slot_was_set"):
            for slot, value in values.items():
                if (wrong := wrong_constant(value)) is not None:
                    place = own.at("slot_was_set", number, slot)
                    effect = f"expects {wrong!r} in {slot}"
                    yield place.replaced(
                        "value_changed", effect, wrong, "unknown_value", "conflict"
                    )


def _intent(project: Project, site: MutationSite, name: str, block: str) -> Iterator[Mutant]:
    wrong = misspelt(name)
    yield site.at("intent").replaced("name_misspelt", f"is named {wrong}", wrong, "undeclared")
    examples, training = site.at("examples"), project.training.examples
    if (undashed := re.sub(r"(?m)^- ", "", block, count=1)) != block:
        yield examples.replaced("dash_dropped", "a line lacks its dash", undashed, "skipped_data")
    if (spaced := block.replace("](", "] (", 1)) != block:
        effect = "an annotation has a space between its brackets"
        yield examples.replaced("annotation_broken", effect, spaced, "broken_annotation")
    for example in training.get(another(name, training) or "", [])[:1]:
        copied = f"{block.rstrip()}\n- {example.text}\n"
        effect = f"also has {example.text!r:.80}"
        yield examples.replaced("phrase_copied", effect, copied, "intent_confused", phrases=True)
