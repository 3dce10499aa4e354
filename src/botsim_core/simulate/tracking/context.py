"""What the trackers of one run share, so that none of it is worked out for each conversation."""

from functools import cached_property

from botsim_core.api.client import Traits
from botsim_core.api.models import NLU
from botsim_core.design.actmap import ActMap
from botsim_core.design.index import Index, Message
from botsim_core.simulate.matching.alignment import Aligner
from botsim_core.simulate.matching.markup import Markup
from botsim_core.simulate.matching.messages import MessageMatcher
from botsim_core.simulate.matching.values import ValueChecker
from botsim_core.simulate.tracking.hypotheses import Hypothesis
from botsim_core.simulate.tracking.known_turns import KnownTurns
from botsim_core.symbolic.executor import SymbolicExecutor
from botsim_core.text.words import words


def before_greeting(executor: SymbolicExecutor) -> list[Hypothesis]:
    """Return where a bot that has not spoken yet may be, with the greeting that it still owes."""
    return [
        Hypothesis(
            p.state,
            frozenset(p.trail),
            tuple(s._replace(optional=True) for s in p.said),
            p.unscripted,
        )
        for p in executor.start()
    ]


class TrackingContext:
    """A design, the client's traits, and what matches replies to it. It holds no conversation."""

    def __init__(self, index: Index, nlu: NLU, traits: Traits, *, rewords: bool) -> None:
        self.index = index
        self.traits = traits
        self.rewords = rewords
        self.matcher = MessageMatcher(index, nlu)
        self.markup = Markup(index, self.matcher, traits)
        self.aligner = Aligner(self.matcher, ValueChecker(index))
        self.known_turns = KnownTurns(index)

    @cached_property
    def ungreeted(self) -> list[Hypothesis]:
        return before_greeting(SymbolicExecutor(self.index))

    @cached_property
    def openers(self) -> dict[str, list[Message]]:
        return ActMap(self.index).openers

    @cached_property
    def open_alike(self) -> set[str]:
        """The intents whose first words are also those of another."""
        owners: dict[str, set[str]] = {}
        for intent, messages in self.openers.items():
            for template in (t for message in messages for t in message.templates):
                owners.setdefault(words(" ".join(template.parts)), set()).add(intent)
        return {intent for intents in owners.values() if len(intents) > 1 for intent in intents}
