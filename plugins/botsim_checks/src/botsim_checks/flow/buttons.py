"""Buttons, chips and suggested words that nothing takes where they are shown."""

import re
from collections import defaultdict
from collections.abc import Iterator

from botsim_checks.flow.survey import FlowCheck, Survey
from botsim_core import DesignedTurn, Finding, Message, listing, quote, words

_SUGGESTED = re.compile(
    r"\b(?:say|saying|type|typing|reply(?: with)?|enter|ask(?: me)?)\s+(?:just\s+)?"
    r"[\"“'‘]([^\"”{}<>]{2,60}?)[\"”'’](?!\w)",
    re.IGNORECASE,
)
# Words that begin alike for this long are taken for forms of one word.
_STEM = 4


def _stems(text: str) -> set[str]:
    return {word[:_STEM] for word in words(text).split()}


class Phrases:
    """Finds the intents that a text may be taken for."""

    def __init__(self, survey: Survey) -> None:
        self.index = survey.index
        self._holders: dict[str, set[str]] = defaultdict(set)
        listed = {
            entity.id: {s for value in entity.values for w in value.wordings for s in _stems(w)}
            for entity in survey.design.entities
        }
        for intent in survey.design.intents:
            for stem in _stems(" ".join(u.text for u in intent.utterances)).union(
                *(listed.get(entity, ()) for entity in intent.slots.values())
            ):
                self._holders[stem].add(intent.id)

    def exact(self, text: str) -> list[str]:
        return self.index.phrase_owners.get(words(text), [])

    def near(self, text: str) -> list[str]:
        """Return the intents whose phrases hold half of the text, rare words weighing most."""
        weights = {stem: 1 / (len(self._holders.get(stem, ())) or 1) for stem in _stems(text)}
        shares: dict[str, float] = defaultdict(float)
        for stem, weight in weights.items():
            for intent in self._holders.get(stem, ()):
                shares[intent] += weight
        return sorted(name for name, share in shares.items() if 2 * share >= sum(weights.values()))


class DeadButton(FlowCheck):
    """Holds each button against what the bot takes in the state in which it is shown."""

    def findings(self, survey: Survey) -> Iterator[Finding]:
        # A condition on the user's very words may take anything.
        if any(part.op == "user_text" for _, part in survey.expressions):
            return
        phrases: Phrases | None = None
        for turn in survey.turns:
            offers = list(_offers(turn))
            if not offers or not survey.listens(turn):
                continue
            phrases = phrases or Phrases(survey)
            dead: dict[Message, list[str]] = defaultdict(list)
            for message, label in offers:
                if not self._is_taken(survey, phrases, turn, label):
                    dead[message].append(label)
            for message, labels in dead.items():
                yield self._finding(survey, phrases, turn, message, labels)

    def _is_taken(self, survey: Survey, phrases: Phrases, turn: DesignedTurn, label: str) -> bool:
        if question := turn.question:
            # A run gives each of a question's own choices as an answer, and tells what came of it.
            if label in question.choices:
                return True
            vocabulary = survey.index.vocabulary(question.entity)
            entities = map(survey.index.vocabulary, question.also_fills.values())
            is_value = any(v.may_occur_in(label, survey.language) for v in (vocabulary, *entities))
            if is_value:
                return True
        return any(map(turn.takes, (*phrases.exact(label), *phrases.near(label))))

    def _finding(
        self, survey: Survey, phrases: Phrases, turn: DesignedTurn, at: Message, labels: list[str]
    ) -> Finding:
        assert turn.node is not None
        offered, owners = listing(labels), phrases.exact(labels[0])
        message = f"The bot offers {offered} and waits at {survey.name(turn.node.element)}, where "
        if owners:
            message += f"the intent {quote(owners[0])}, which has these words, cannot be matched."
            fix = f"Let {quote(owners[0])} be taken there, by a route or the context that it needs."
        elif turn.question:
            message += f"that is no value of {quote(turn.question.entity)} and no intent's phrase."
            fix = f"Add {offered} to {quote(turn.question.entity)} as a value or a synonym."
        else:
            message += "no intent that can be matched has a phrase like that."
            fix = f"Add {offered} to the training phrases of the intent that is to take it."
        also = [turn.question.element if turn.question else turn.node.element]
        also += (survey.index.intents[name].element for name in owners)
        if turn.question:
            also.append(survey.index.vocabulary(turn.question.entity).entity.element)
        return survey.finding("dead_button", at, message, fix, labels[0], also=also)


def _offers(turn: DesignedTurn) -> Iterator[tuple[Message, str]]:
    """Yield each label that has no value filled in, and each phrase that a message says to say."""
    for message in turn.offered:
        labels = message.say.buttons if message.say.sends_labels else ()
        yield from ((message, label) for label in labels if not re.search(r"[${#]\w", label))
    for message in turn.messages:
        for template in message.templates:
            yield from ((message, text) for text in _SUGGESTED.findall(template.source))
