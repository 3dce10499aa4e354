"""One long answer under two unrelated intents: a copy that was never edited."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property

from botsim_checks.text.prose import lower_words, name_words
from botsim_checks.text.reading import WordsCheck, excerpt
from botsim_checks.text.topics import topic_stems
from botsim_checks.text.wordings import Message
from botsim_core import Finding, Intent, Kind, normalise, quote

_LONG = 10
# An answer that more intents share is a stock reply.
_MOST_SHARING = 3


def _topic(intent: Intent) -> set[str]:
    """Return the words of its name that users say too, and those in a third of its phrases."""
    said = Counter(stem for u in intent.utterances for stem in topic_stems(lower_words(u.text)))
    often = {stem for stem, count in said.items() if count * 3 >= len(intent.utterances)}
    return often | topic_stems(name_words(intent.id)) & said.keys()


class CopiedAnswer(WordsCheck):
    """The answer speaks of what sets one intent apart, and of nothing that sets the other apart."""

    cause = "copied_answer"

    @cached_property
    def _answers(self) -> dict[str, dict[str, Message]]:
        """By long text, the intents that it answers, each with its own copy."""
        answers: dict[str, dict[str, Message]] = defaultdict(dict)
        for route in self.bot.design.transitions:
            senders = (route.element, Kind.NODE.of(route.target or "")) if route.intent else ()
            for message in (m for sender in senders for m in self.bot.sent.get(sender, ())):
                for text in message.say.texts:
                    if len(lower_words(text)) >= _LONG:
                        answers[normalise(text)].setdefault(route.intent or "", message)
        return answers

    def findings(self) -> Iterator[Finding]:
        intents = {intent.id: intent for intent in self.bot.design.intents}
        seen: set[str] = set()
        for text, copies in self._answers.items():
            if not 2 <= len(copies) <= _MOST_SHARING or not copies.keys() <= intents.keys():
                continue
            topics = {name: _topic(intents[name]) for name in copies}
            spoken = topic_stems(lower_words(text))
            for name, message in copies.items():
                own = topics[name]
                # The rest of its reply may be what answers it.
                whole = (t for m in self.bot.sent[message.sender] for t in m.say.texts)
                answered = topic_stems(word for t in whole for word in lower_words(t))
                source = next(
                    (
                        other
                        for other, theirs in topics.items()
                        if copies[other].element != message.element
                        if (theirs - own) & spoken
                        and own - theirs
                        and not (own - theirs) & answered
                    ),
                    None,
                )
                if source and name not in seen:
                    seen.add(name)
                    original = next(t for t in message.say.texts if normalise(t) == text)
                    yield self.finding(
                        [message],
                        name,
                        f"The intent {quote(name)} has the same answer as the intent "
                        f"{quote(source)}, and it speaks only of that one: {excerpt(original)}.",
                        f"Write an answer for {quote(name)}. If both should get this one, merge "
                        "them.",
                    )
