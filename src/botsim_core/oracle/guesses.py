"""What it says of a bot that it refuses, or takes, a value that BotSIM has guessed."""

from collections.abc import Iterator

from botsim_core.api.element import Kind
from botsim_core.api.episode import Fault
from botsim_core.api.goal import Answer
from botsim_core.generate.guesses import CONTRARY
from botsim_core.generate.ontology import PATTERNED
from botsim_core.simulate.dialog_state import DialogState
from botsim_core.text.words import quote


def may_refuse(answer: Answer, state: DialogState) -> bool:
    """Tell whether an answer is a guess of a kind that the bot need not take."""
    ontology, goal, slot = state.context.ontology, state.goal, answer.slot
    if not (firsts := ontology.slots.get(slot)) or not firsts[0].kind:
        return False
    known = (*firsts, *ontology.alternatives.get(slot, ()))
    kinds = {sample.kind for sample in known if sample.text == answer.text}
    if goal.trial or slot in goal.learnt:
        return bool(kinds) and (bool(goal.trial) or goal.learnt[slot] not in kinds)
    # What an entity's own pattern describes is promised, though a test case's value goes first.
    return bool(kinds) and kinds.isdisjoint((firsts[0].kind, PATTERNED))


def odd_values(state: DialogState) -> Iterator[Fault]:
    """Yield a warning if a trial shows that the bot takes only the opposite of what is usual."""
    goal = state.goal
    if goal.learnt.get(goal.trial) in CONTRARY and state.accepted:
        usual, act = state.context.ontology.slots[goal.trial][0], goal.agenda[-1]
        slot = state.context.index.names.slot(goal.trial)
        told = (
            f"For {slot} the bot refuses {usual.kind}, such as {quote(usual.text)}, "
            f"and takes {goal.learnt[goal.trial]}, such as {quote(act.answers[0].text)}."
        )
        mend = (
            "If that is the wrong way round, fix the bot's check of the answer. If it is meant, "
            f"give values for {slot} under [values] in the overlay file."
        )
        element = Kind.QUESTION.of(act.question or "")
        yield Fault(cause="odd_values", severity="warning", element=element, advice=(told, mend))
