"""A value that the design spells in two ways."""

import re
from collections import defaultdict
from collections.abc import Iterator

from rapidfuzz.distance import OSA

from botsim_checks.flow.names import assignments, bare_name, shown_slot
from botsim_checks.flow.survey import FlowCheck, Survey
from botsim_core import Expr, Finding, quote

_MAX_VALUES = 200
# By slot and value, the elements that have that value.
_Uses = dict[str, dict[str, list[str]]]


class MisspeltConstant(FlowCheck):
    """A slot is set to, or tested for, a text that is a slip away from a commoner one.

    A webhook may give or read any text, so one that is merely unmatched proves nothing.
    """

    def findings(self, survey: Survey) -> Iterator[Finding]:
        given, tested = _given(survey), _tested(survey)
        listed = {entity.element for entity in survey.design.entities}
        for slot, tests in tested.items():
            known = given.get(slot, {})
            uses = {v: [*known.get(v, ()), *tests.get(v, ())] for v in (*known, *tests)}
            unmatched = [v for v in (*tests, *known) if (v in tests) != (v in known)]
            told: set[str] = set()
            # Of two spellings, the rarer is the slip.
            for text in sorted(unmatched[:_MAX_VALUES], key=lambda value: len(uses[value])):
                # Conditions may take two spellings on purpose, but then they do so side by side.
                others = [v for v in (uses if text in tests else tests) if uses[v] != uses[text]]
                meant = next((m for m in others if m not in told and _is_slip(text, m)), None)
                if meant and uses[text][0] not in listed:
                    told.add(text)
                    verb = "tests {} for" if text in tests else "sets {} to"
                    yield survey.finding(
                        "misspelt_constant",
                        uses[text][0],
                        f"The bot {verb.format(shown_slot(slot))} {quote(text)}. Elsewhere that "
                        f"value is spelt {quote(meant)}.",
                        "Spell the value alike in both places.",
                        slot,
                        also=uses[meant][:1],
                        explains=("impossible_condition",),
                    )


def _given(survey: Survey) -> _Uses:
    given: _Uses = defaultdict(lambda: defaultdict(list))
    for slot, values in assignments(survey).items():
        for element, value in values:
            if isinstance(value, str):
                given[slot][value.casefold()].append(element)
    for question in survey.index.questions.values():
        entity = survey.index.vocabulary(question.entity).entity
        for entry in entity.values:
            given[question.slot][entry.value.casefold()].append(entity.element)
    return given


def _tested(survey: Survey) -> _Uses:
    tested: _Uses = defaultdict(lambda: defaultdict(list))
    for element, test in survey.expressions:
        match test:
            case Expr("eq" | "ne", (Expr("slot", (str(slot),)), str(text))):
                tested[slot][text.casefold()].append(element)
    return tested


def _is_slip(one: str, other: str) -> bool:
    if one == other or min(len(one), len(other)) < 4:
        return False
    numbered_alike = re.findall(r"\d+", one) == re.findall(r"\d+", other)
    # A changed letter often makes another word, as with "low" and "law", or "size a" and "size b".
    is_near = OSA.distance(one, other) == 1 and (len(one) != len(other) or {*one} == {*other})
    return numbered_alike and (is_near or bare_name(one) == bare_name(other) != "")
