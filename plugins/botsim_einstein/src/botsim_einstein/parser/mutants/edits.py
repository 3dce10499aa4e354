"""The mutation operators: what each does to an element of the metadata."""

import re
from collections.abc import Callable, Iterator
from functools import partial
from typing import NamedTuple

from botsim_core import Comparisons
from botsim_einstein.export import Export, Part
from botsim_einstein.metadata import Tag
from botsim_einstein.parser.draft import Draft, is_menu
from botsim_einstein.parser.steps import is_next_step, option_label
from botsim_einstein.parser.variables import MERGE_FIELD

_WORDS = ("wrong_message", "silent")
_ROUTE = ("wrong_route", "wrong_message", "silent", "loop", "dead_end")
_VALUE = ("entity_wrong", "entity_missed", "unfilled_placeholder")
_INTENT = ("intent_missed", "intent_confused")
_ORDERINGS = ("LessThan", "LessThanOrEqualTo", "GreaterThan", "GreaterThanOrEqualTo")
_TESTS = Comparisons(*_ORDERINGS, opposites={"Equals": "NotEquals", "IsSet": "IsNotSet"})
_RULE_EDITS = {"negate_condition": _TESTS.negated, "shift_boundary": _TESTS.shifted}


class Edit(NamedTuple):
    operator: str
    what: str
    causes: tuple[str, ...]
    tag: Tag
    # Is given the twin of `tag` in the scratch copy.
    change: Callable[[Tag], None]


def unlink_intent(dialog: Tag) -> Edit:
    return Edit("unlink_intent", "has no intent", _INTENT, dialog, _put("mlIntent", ""))


def _put(name: str, text: str) -> Callable[[Tag], None]:
    return lambda tag: tag.put(name, text)


def _replace_by(kind: str) -> Callable[[Tag], None]:
    """A rule with no steps does nothing, and keeps the numbers of the steps after it."""

    def change(step: Tag) -> None:
        step.clear()
        step.add("type", kind)

    return change


def step_edits(draft: Draft, dialog: Tag, step: Tag) -> Iterator[Edit]:
    operation, navigation = step.one("botVariableOperation"), step.one("botNavigation")
    for message in step.each("botMessages") + operation.each("botMessages"):
        yield from _of_message(message)
    for retry in operation.each("retryMessages"):
        yield from _of_message(retry)
    if re.sub(MERGE_FIELD, "", step.word("botMessages/message")).strip():
        yield Edit("drop_message", "says nothing", _WORDS, step, _replace_by("Group"))
    if operation.word("type") == "Collect":
        yield Edit("skip_question", "does not ask", _ROUTE + _VALUE, step, _replace_by("Group"))
    if step.word("conversationSystemMessage/type") or navigation.word("type") == "TransferToAgent":
        yield Edit("drop_ending", "waits, and does not end", _ROUTE, step, _replace_by("Wait"))
    for number, test in enumerate(step.each("botStepConditions"), 1):
        for operator, wrong in _RULE_EDITS.items():
            if new := wrong(test.word("operatorType")):
                what = f"condition {number} tests {new}"
                yield Edit(operator, what, _ROUTE, test, _put("operatorType", new))
    for link in navigation.each("botNavigationLinks"):
        target = draft.name(link.word("targetBotDialog"))
        if target and (other := _decoy(draft.export, dialog, target)):
            change = partial(_retarget, draft, other, is_menu(navigation))
            yield Edit("retarget", f"goes to {other}, not {target}", _ROUTE + _INTENT, link, change)
    if is_next_step(step) and len(navigation.each("botNavigationLinks")) == 1:
        yield Edit("drop_redirect", "waits, and does not go on", _ROUTE, step, _replace_by("Wait"))


def _of_message(message: Tag) -> Iterator[Edit]:
    text = message.word("message")
    if not re.sub(MERGE_FIELD, "", text).strip():
        return
    other = _put("message", "Our systems are being upgraded this weekend.")
    yield Edit("change_message", f"says something else for {text[:40]!r}", _WORDS, message, other)
    for field in dict.fromkeys(re.findall(r"\{!(\w+)\}", text)):
        broken = _put("message", text.replace(f"{{!{field}}}", f"{{!{field}_Old}}"))
        yield Edit("break_merge_field", f"misspells {field}", _VALUE + _WORDS, message, broken)


def _decoy(export: Export, dialog: Tag, target: str) -> str | None:
    """Return a dialog that opens with other words than `target`, so that a user could tell."""
    meant = export.dialogs.get(target.lower(), Tag("")).word(".//message")
    for other in export.dialogs.values():
        opening = other.one("botSteps").word("botMessages/message")
        if other is not dialog and opening not in ("", meant):
            return other.word("developerName")
    return None


def _retarget(draft: Draft, target: str, in_menu: bool, link: Tag) -> None:
    if in_menu:
        link.put("label", option_label(draft, link))
    link.put("targetBotDialog", target)


def entity_edits(entity: Part) -> Iterator[Edit]:
    tag = entity.tag
    if tag.word("extractionRegex") and tag.word("extractionType") != "Value":
        never = _put("extractionRegex", f"ZZ(?:{tag.word('extractionRegex')})ZZ")
        yield Edit("narrow_pattern", "refuses its values", _VALUE, tag, never)
        return
    entries = tag.each("mlSlotClassValues")
    for entry in entries if len(entries) > 1 else ():
        what = f"lacks the value {entry.word('value')!r}"
        yield Edit("drop_value", what, _VALUE, entry, Tag.clear)
