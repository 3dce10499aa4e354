"""The remedy for one finding, as far as its evidence and the design name one."""

from collections.abc import Iterator, Sequence

from rapidfuzz import fuzz, process

from botsim_core.analyze.evidence import Evidence
from botsim_core.analyze.phrase_fixes import phrase_fixes
from botsim_core.analyze.value_fixes import value_fixes
from botsim_core.api.design import Expr, Question
from botsim_core.api.element import Element, Kind
from botsim_core.api.episode import INTENT_CAUSES, Fault
from botsim_core.api.summary import Suggestion
from botsim_core.design.index import Index
from botsim_core.design.operators import slots_read
from botsim_core.text.words import some

_SHOWN = 3
# A placeholder may be a misspelling of a slot that it is this like, on a scale of 100.
_ALIKE = 70


def is_nlu_miss(fault: Fault) -> bool:
    """A request or a valid answer was not understood. Nonsense is neither."""
    if fault.wish or fault.advice:
        return False
    element = Element(fault.element)
    asked = fault.cause in INTENT_CAUSES and element.kind is Kind.INTENT
    return (asked and element.name != fault.subject) or fault.cause == "entity_missed"


def nlu_fixes(index: Index, roots: Sequence[Evidence]) -> Iterator[Suggestion]:
    """Yield the remedies for what was misheard at one intent or entity."""
    element = Element(roots[0].fault.element)
    fixes = phrase_fixes if element.kind is Kind.INTENT else value_fixes
    return fixes(index, element.name, roots)


def remedy(index: Index, evidence: Evidence) -> str:
    """Return what to change, or nothing if the evidence adds nothing to the fault's cause."""
    if is_nlu_miss(evidence.fault):
        ranked = sorted(nlu_fixes(index, [evidence]), key=lambda fix: -fix.episodes)
        return " ".join(fix.text for fix in ranked[:_SHOWN])
    if evidence.fault.cause == "dead_end" or (
        evidence.fault.cause == "silent" and evidence.fault.value
    ):
        return _missing_route(index, evidence)
    if evidence.fault.cause == "unfilled_placeholder" and evidence.fault.subject:
        return _misspelt_slot(index, evidence.fault)
    return ""


def _missing_route(index: Index, evidence: Evidence) -> str:
    """Name the answers that no route takes, or else the cases that the routes do take."""
    node = index.node(evidence.fault.element)
    routes = [r for r in index.routes(node) if slots_read(r.condition)] if node else []
    if node is None or not routes:
        return ""
    tested = {slot for route in routes for slot in slots_read(route.condition)}
    asked = (question for question in node.questions[-1:] if question.slot in tested)
    cases = [case for question in asked for case in _cases(index, question, evidence)]
    names, way = index.names, index.design.nouns.transition
    if cases := cases or [f"`{e.value}`" for e in evidence.examples if e.value]:
        targets = some(names.node(route.target) for route in routes if route.target)
        return (
            f"Add a {way} from {names.node(node.id)} for {some(cases, ' or ')}, or a last one with "
            "no "
            "condition." + (f" Its other answers lead to {targets}." if targets else "")
        )
    return (
        f"Add a last {way}, with no condition, to {names.node(node.id)}. It goes on only when "
        f"{some((names.condition(route.condition) for route in routes), ' or ')}."
    )


def _cases(index: Index, question: Question, evidence: Evidence) -> Iterator[str]:
    vocabulary = index.vocabulary(question.entity)
    for example in evidence.usable:
        for text in vocabulary.listed_in(example.said) or [example.said]:
            if (value := vocabulary.value_of(text)) is not None:
                yield index.names.condition(Expr("eq", Expr("slot", question.slot), value))


def _misspelt_slot(index: Index, fault: Fault) -> str:
    slots, name = index.set_slots, fault.subject
    near = process.extractOne(name, sorted(slots), scorer=fuzz.ratio, score_cutoff=_ALIKE)
    if near is None or name in slots:
        return ""
    names = index.names
    return (
        f"Nothing in the export sets {names.slot(name)}. If {names.of(fault.element)} means "
        f"{names.slot(near[0])}, correct the name. Otherwise set it first."
    )
