"""Variables, merge fields and rule conditions, as slots and terms."""

import math
import re

from botsim_core import Call, Expr, Say, Term, all_of, any_of, escape_braces
from botsim_einstein.export import Export
from botsim_einstein.metadata import Tag

MERGE_FIELD = r"\{!([^{}]*)\}"
CONTEXT = "$Context."

_REFERENCE = re.compile(r"(\$\w+\.)?(\w+)((?:\.\w+)*)")
_OPERATORS = {
    "Equals": "eq",
    "Equal": "eq",
    "NotEquals": "ne",
    "GreaterThan": "gt",
    "GreaterThanOrEqualTo": "ge",
    "LessThan": "lt",
    "LessThanOrEqualTo": "le",
    "Contains": "contains",
}


class Variables:
    """Spells each variable as it was declared, however a step writes it."""

    def __init__(self, export: Export) -> None:
        self.declared = _by_name(export.version.tag.each("conversationVariables"))
        bot = export.bot.tag
        self._context = _by_name(bot.each("contextVariables") + bot.each("pageContextVariables"))
        outputs = export.version.tag.each(".//invocationMappings")
        names = [m.word("variableName") for m in outputs if m.word("type") == "Output"]
        self._from_actions = {self.slot(name) for name in names}
        version = export.version.tag
        public = version.words("conversationVariables[visibility='External']/developerName")
        set_by_steps = map(self.slot, version.words(".//targetName"))
        self._from_client = set(public).difference(set_by_steps, self._from_actions)
        # The variables that some step reads, and that a session brings with it.
        self.context_read: dict[str, None] = {}

    def slot(self, name: str, kind: str = "") -> str:
        key = name.lower()
        if kind.endswith("ContextVariable") or (key in self._context and key not in self.declared):
            return CONTEXT + (
                self._context[key].word("developerName") if key in self._context else name
            )
        return self.declared[key].word("developerName") if key in self.declared else name

    def _declaration(self, slot: str) -> Tag:
        table = self._context if slot.startswith(CONTEXT) else self.declared
        return table.get(slot.removeprefix(CONTEXT).lower(), Tag(""))

    def read(self, name: str, kind: str = "") -> Expr:
        if name.lower() == "_lastcustomerinput":
            return Expr("user_text")
        if name.startswith("_") or kind == "StandardConversationVariable":
            return Expr("opaque", name)
        slot = self.slot(name, kind)
        if slot.startswith(CONTEXT) or slot in self._from_client:
            self.context_read[slot] = None
        return Expr("slot", slot)

    def constant(self, text: str, slot: str) -> Term:
        """Read a literal as a value of the variable that it is compared with or stored in."""
        kind = self._declaration(slot).word("dataType")
        if kind == "Boolean" and text.lower() in ("true", "false"):
            return text.lower() == "true"
        if kind == "Number" and re.fullmatch(r"-?[0-9]+(\.[0-9]+)?", text):
            number = float(text)
            if math.isfinite(number):
                return int(number) if number.is_integer() else number
        return Expr("opaque", text) if re.search(MERGE_FIELD, text) else text or None

    def condition(self, rule: Tag) -> Term:
        tests = [self._test(test) for test in rule.each("botStepConditions")]
        either = rule.word("conditionLogicType").lower() == "or"
        return any_of(tests) if either and tests else all_of(tests)

    def _test(self, test: Tag) -> Term:
        name, kind = test.word("leftOperandName"), test.word("leftOperandType")
        left, operator = self.read(name, kind), test.word("operatorType")
        if operator in ("IsSet", "IsNotSet"):
            return Expr("ne" if operator == "IsSet" else "eq", left, None)
        if operator not in _OPERATORS:
            return Expr("opaque", f"{name} {operator}")
        right = self.constant(test.word("rightOperandValue"), self.slot(name, kind))
        if other := test.word("rightOperandName"):
            right = self.read(other, test.word("rightOperandType"))
        return Expr(_OPERATORS[operator], left, right)

    def say(self, message: str) -> Say:
        """A message made only of values from outside may be empty, and then it is not sent."""
        pieces = re.split(MERGE_FIELD, message)
        fixed, fields = pieces[::2], [field.strip() for field in pieces[1::2]]
        values = {field or "?": self._merged(field) for field in fields}
        gaps = [*(f"{{{field or '?'}}}" for field in fields), ""]
        text = "".join(escape_braces(part) + gap for part, gap in zip(fixed, gaps, strict=True))
        blank = not "".join(fixed).strip() and all(map(self._is_outside, values.values()))
        return Say(texts=(text,), values=values, optional=blank)

    def _merged(self, field: str) -> Expr:
        """A formula, or a value of the org such as `$System.x`, is opaque."""
        found = _REFERENCE.fullmatch(field)
        if found is None or (found[1] and "context" not in found[1].lower()):
            return Expr("opaque", field)
        term = self.read(found[2], "ContextVariable" if found[1] else "")
        for member in found[3].split(".")[1:]:
            term = Expr("member", term, member)
        return term

    def _is_outside(self, term: Expr) -> bool:
        slot = str(term.args[0]) if term.op == "slot" else CONTEXT
        return slot.startswith(CONTEXT) or slot in self._from_actions | self._from_client

    def call(self, name: str, slots: list[str], errors: tuple[str, ...] = ()) -> Call:
        """Describe an action, with a reply of the right type for each variable that it sets."""
        examples = {
            s: value for s in slots if (value := _example(self._declaration(s))) is not None
        }
        return Call(call=name, sets=tuple(dict.fromkeys(slots)), examples=examples, errors=errors)


def _example(declaration: Tag) -> object:
    if declaration.word("collectionType") == "List":
        return ["First option", "Second option"]
    return {"Boolean": True, "Number": 42}.get(declaration.word("dataType"))


def _by_name(declarations: list[Tag]) -> dict[str, Tag]:
    return {tag.word("developerName").lower(): tag for tag in declarations}
