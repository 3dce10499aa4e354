"""What a user's act is to the design, and what else a bot might have taken it for."""

from collections.abc import Iterator

from botsim_core.api.goal import UserAct
from botsim_core.design.index import Index
from botsim_core.symbolic.inputs import answer_input, request_input
from botsim_core.symbolic.state import State, Stimulus
from botsim_core.symbolic.unknowns import SlotValue
from botsim_core.text.words import words

# Stands for the user in the turn in which the bot speaks first.
OPENING = UserAct(kind="start")


def stimuli(index: Index, state: State, act: UserAct) -> Iterator[Stimulus]:
    """Yield each way in which the bot may rightly hear `act`."""
    marked = [(answer.slot, answer.text, answer.value) for answer in act.answers]
    question = state.question
    if act is OPENING:
        yield Stimulus("start")
    elif act.kind == "intent" and act.intent is not None:
        yield request_input(index, act.intent, act.text, marked, trained=act.source == "design")
    elif act.kind == "inform":
        if question is not None and len(marked) == 1 and act.promised:
            # Two questions can have one prompt, and the answer is to whichever is open.
            vocabulary, (slot, said, value) = index.vocabulary(question.entity), marked[0]
            if slot != question.slot:
                value = vocabulary.value_of(said)
            if vocabulary.entity.system == "text" and said != act.text:
                value = None
            marked = [(question.slot, said, value)]
        yield answer_input(index, question, act.text, marked)
    elif act.kind in ("invalid", "silence"):
        yield Stimulus("no_match" if act.kind == "invalid" else "no_input", text=act.text)
        if question is not None and act.kind == "invalid":
            # A code that is too long has a valid one in it, which a bot may rightly pick out.
            for part in index.vocabulary(question.entity).matches_in(act.text):
                yield answer_input(index, question, act.text, [(question.slot, part, part)])
    else:
        yield refused(act)
        yield from as_answer(state, act)
        yield from as_intents(index, state, act)


def refused(act: UserAct) -> Stimulus:
    return Stimulus("no_match", text=act.text)


def as_answer(state: State, act: UserAct) -> Iterator[Stimulus]:
    if (question := state.question) is not None:
        yield Stimulus("answer", fills=((question.slot, SlotValue(None, "user")),), text=act.text)


def as_intents(index: Index, state: State, act: UserAct) -> Iterator[Stimulus]:
    """Yield `act` as each other intent in scope, first those that are trained on its words."""
    names = index.intents_at(index.nodes[state.node], state.question)
    owners = index.phrase_owners.get(words(act.text), ())
    for name in sorted(names, key=lambda name: name not in owners):
        if name != act.intent:
            yield request_input(index, name, act.text, (), trained=False)
