"""Training phrases that two intents share."""

from collections import defaultdict
from collections.abc import Iterator

from botsim_core.api.design import Term, Transition
from botsim_core.api.element import Kind
from botsim_core.api.finding import Finding
from botsim_core.lint.context import LintContext
from botsim_core.text.words import quote, some, words

# An intent is compared with this many others that have the same phrase.
MAX_RIVALS = 8


def shared_phrases(context: LintContext) -> Iterator[Finding]:
    """Labels and keywords are left out: two menus may well offer the same one."""
    intents = [intent for intent in context.design.intents if not intent.literal]
    scopes = _Scopes(context)
    owners: dict[str, list[str]] = defaultdict(list)
    shared: dict[tuple[str, str], list[str]] = defaultdict(list)
    for intent in (intent for intent in intents if intent.id in scopes.sources):
        for key, text in {words(u.text): u.text for u in intent.utterances}.items():
            rivals = (rival for rival in owners[key][:MAX_RIVALS] if scopes.meet(rival, intent.id))
            if rival := next(rivals, None):
                shared[rival, intent.id].append(text)
            owners[key].append(intent.id)
    for pair, texts in shared.items():
        winner, loser = sorted(pair, key=scopes.order.__getitem__)
        these = "this phrase" if len(texts) == 1 else "these phrases"
        yield context.finding(
            "intent_confused",
            Kind.INTENT.of(loser),
            f"The intents {quote(loser)} and {quote(winner)} can be matched at the same point, and "
            f"both have {these}: {some(map(quote, texts))}. The bot can pick only one of them.",
            f"Delete {these} from the intent that fits less, or give each intent words of its own.",
            subject=winner,
            also=(Kind.INTENT.of(winner),),
        )


class _Scopes:
    """Tells whether two intents can be heard at the same place, and differ in what follows."""

    def __init__(self, context: LintContext) -> None:
        self.sources: dict[str, set[str]] = defaultdict(set)
        self.conditions: dict[str, set[Term]] = defaultdict(set)
        self._routes: dict[str, dict[str, list[Transition]]] = defaultdict(dict)
        self.order: dict[str, int] = {}
        for transition in context.design.transitions:
            if transition.intent is not None and transition.element in context.live:
                self.sources[transition.intent].add(transition.source)
                self.conditions[transition.intent].add(transition.condition)
                self._routes[transition.intent].setdefault(transition.source, []).append(transition)
                self.order.setdefault(transition.intent, len(self.order))
        heard = {source for sources in self.sources.values() for source in sources}
        self._beside: dict[str, set[str]] = defaultdict(set)
        for node in context.design.nodes:
            scope = heard.intersection((node.id, *node.shares, *node.inherits))
            for source in scope:
                self._beside[source] |= scope
            for question in (question.id for question in node.questions if question.id in heard):
                self._beside[question] |= {question, *scope}
                for source in scope:
                    self._beside[source].add(question)
        self._met: dict[tuple[str, str], bool] = {}

    def meet(self, one: str, other: str) -> bool:
        """Conditions that differ are taken to tell the two apart, as contexts do."""
        if (one, other) not in self._met:
            ours, theirs = self.conditions[one], self.conditions[other]
            alike = True in ours or True in theirs or not ours.isdisjoint(theirs)
            few, many = sorted((self.sources[one], self.sources[other]), key=len)
            met = [source for source in few if not self._beside[source].isdisjoint(many)]
            self._met[one, other] = alike and not all(self._do_the_same(one, other, s) for s in met)
        return self._met[one, other]

    def _do_the_same(self, one: str, other: str, source: str) -> bool:
        """Users cannot tell which was taken if both do the same there."""
        ours, theirs = (
            [(t.condition, t.actions, t.move, t.target) for t in self._routes[i].get(source, ())]
            for i in (one, other)
        )
        routes = self._routes[one].get(source, ())
        return ours == theirs and not any(route.forwards_intent for route in routes)
