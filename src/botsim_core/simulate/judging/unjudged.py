"""What a turn that could not be judged leaves untested."""

from botsim_core.design.model import Question
from botsim_core.design.templates import escape_braces
from botsim_core.design.text import wordings_pattern
from botsim_core.generate.goal import UserAct
from botsim_core.simulate.episode import Unjudged
from botsim_core.simulate.judging.judge import Judge
from botsim_core.simulate.judging.stimuli import stimuli
from botsim_core.simulate.reading.echo import spelling
from botsim_core.simulate.reading.phrasing import contradicts, keeps_content


def lost_turn(judge: Judge, act: UserAct, detail: str) -> Unjudged:
    return Unjudged(cause="transport", detail=detail, ways=judge.ways(act))


def unanswered(judge: Judge, question: Question, detail: str) -> Unjudged:
    """Others may have found an answer that leads on."""
    routes = judge.index.routes(judge.index.asked_at[question.id])
    onward = tuple((f"transition:{route.id}",) for route in routes if not route.stays)
    ways = judge.ways(UserAct(kind="inform")) if judge.index.design.loose else onward
    return Unjudged(cause="no_value", detail=detail, ways=ways, slot=question.slot)


def last_turn(judge: Judge, cause: str, detail: str) -> Unjudged:
    """Return the turn that the judge has just given up on."""
    courses, act, evidence, _ = judge.history[-1]
    question = courses[0].state.question
    slot = question.slot if question and act.kind == "inform" else ""
    ways = judge.ways(act, courses)
    if cause != "unrecognised_message" or judge.index.design.loose:
        return Unjudged(cause=cause, detail=detail, ways=ways, slot=slot)
    evidence = judge.evidence(evidence.turn)
    readings = (
        reading
        for course in courses
        for stimulus in stimuli(judge.index, course.state, act)
        for reading in evidence.read(course, stimulus)
    )
    fit = min(readings, key=lambda reading: reading.rank).fit
    lacking = [said.message.templates[0] for said in fit.missing if said.message]
    observed = escape_braces(next(iter(fit.extra), ""))
    for name, held in fit.missing[0].values.items() if lacking else ():
        if value := spelling(held) or held.text:
            observed = wordings_pattern([value]).sub(f"{{{name}}}".replace("\\", "\\\\"), observed)
    fixed = " ".join(lacking[0].parts) if lacking else ""
    return Unjudged(
        cause=cause,
        detail=detail,
        ways=ways,
        slot=slot,
        expected=lacking[0].source if lacking else "",
        observed=observed,
        denies=bool(lacking) and contradicts(fixed, observed) and keeps_content(fixed, observed),
    )
