"""Training phrases that stand twice in one intent, or in two."""

from collections import Counter, defaultdict
from collections.abc import Iterator

from botsim_core.design.finding import Finding
from botsim_core.design.model import Intent, Term
from botsim_core.design.text import quote, some, words
from botsim_core.remediate.lint.survey import Survey

# An intent is compared with this many others that have the same phrase.
MAX_RIVALS = 8


def repeated_phrases(survey: Survey) -> Iterator[Finding]:
    """Labels and keywords are left out: two menus may well offer the same one."""
    intents = [intent for intent in survey.design.intents if not intent.literal]
    for intent in intents:
        yield from _duplicates(survey, intent)
    scopes = _Scopes(survey)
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
        yield survey.finding(
            "intent_confused",
            f"intent:{loser}",
            f"The intents {loser} and {winner} are in scope together, and both have {these}: "
            f"{some(map(quote, texts))}. Only one of them can be taken.",
            f"Delete {these} from the intent that fits less, or give each intent words of its own.",
            subject=winner,
            also=(f"intent:{winner}",),
        )


def _duplicates(survey: Survey, intent: Intent) -> Iterator[Finding]:
    counts = Counter((u.text.strip(), u.spans) for u in intent.utterances)
    if twice := [quote(text) for (text, _), count in counts.items() if count > 1]:
        yield survey.finding(
            "duplicate_phrase",
            f"intent:{intent.id}",
            f"The intent {intent.id} has {some(twice)} more than once.",
            "Delete the repeats, or reword them: a model learns nothing from a copy.",
        )


class _Scopes:
    """Tells whether two intents can be heard at the same place."""

    def __init__(self, survey: Survey) -> None:
        self.sources: dict[str, set[str]] = defaultdict(set)
        self.conditions: dict[str, set[Term]] = defaultdict(set)
        self.order: dict[str, int] = {}
        for transition in survey.design.transitions:
            if transition.intent is not None and f"transition:{transition.id}" in survey.live:
                self.sources[transition.intent].add(transition.source)
                self.conditions[transition.intent].add(transition.condition)
                self.order.setdefault(transition.intent, len(self.order))
        heard = {source for sources in self.sources.values() for source in sources}
        self._beside: dict[str, set[str]] = defaultdict(set)
        for node in survey.design.nodes:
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
            self._met[one, other] = alike and any(not self._beside[s].isdisjoint(many) for s in few)
        return self._met[one, other]
