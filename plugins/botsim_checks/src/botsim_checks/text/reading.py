"""Applying one test of a text to a design's messages, and to the other words in transcripts."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Sequence
from functools import lru_cache
from itertools import islice
from typing import ClassVar

from attrs import frozen

from botsim_checks.text.prose import GAP
from botsim_checks.text.wordings import BotWords, Message, Wording, holds_phrase, readable, words_of
from botsim_core import (
    BotDesign,
    Context,
    Fault,
    Finding,
    Goal,
    Line,
    counted,
    normalise,
    quote,
    some,
    without_secrets,
)

_AROUND = 60
# A text with more flaws of one kind has something else wrong with it.
_MOST = 20


@frozen(kw_only=True)
class Flaw:
    """What is wrong with some `words` of a text. Flaws with one `subject` are one finding.

    Attributes:
        problem, fix: Whole sentences.
        explains: The causes by which the core would report it again in conversations.
    """

    words: str
    subject: str
    problem: str
    fix: str
    error: bool = False
    explains: tuple[str, ...] = ()


class WordsCheck:
    """A check with the name `cause`. It holds the design's `BotWords`."""

    cause: ClassVar[str]

    def __init__(self, context: Context) -> None:
        self.bot = words_of(context.design)

    def check_design(self, design: BotDesign) -> Iterator[Finding]:
        if design is self.bot.design:
            return self.findings()
        return type(self)(Context(design=design)).findings()

    def findings(self) -> Iterator[Finding]:
        raise NotImplementedError

    def finding(
        self,
        messages: Sequence[Message],
        subject: str,
        problem: str,
        fix: str,
        *,
        error: bool = False,
        explains: tuple[str, ...] = (),
    ) -> Finding:
        """Return one finding for a fault that all these messages have."""
        first = messages[0]
        others = dict.fromkeys(m.element for m in messages if m.element != first.element)
        if others:
            places = dict.fromkeys(map(self.bot.names.of, others))
            problem += (
                f" The same is in {counted(len(places), 'other place')}: {some(places, '; ')}."
            )
        elements = dict.fromkeys(e for m in messages for e in (m.element, m.sender) if e)
        return Finding.at(
            first.place,
            self.cause,
            problem,
            fix,
            first.element,
            subject,
            error=error,
            explains=explains,
            also=tuple(elements)[1:],
        )


class TextCheck(WordsCheck):
    """Finds the `flaws` of each text.

    A flaw in the design's own words is lint's. A conversation is blamed only for words that come
    from neither the design, nor the user, nor a mock.
    """

    # It also reads a designed message in a transcript, for the sake of the values in it.
    reads_values: ClassVar[bool] = False

    def __init__(self, context: Context) -> None:
        super().__init__(context)
        self._live_flaws = lru_cache(8192)(self._undesigned_flaws)

    def flaws(self, text: str, wording: Wording | None) -> Iterable[Flaw]:
        """`wording` is where the design has the text, and None for a transcript's."""
        raise NotImplementedError

    def findings(self) -> Iterator[Finding]:
        found: dict[str, list[tuple[Flaw, list[Wording]]]] = defaultdict(list)
        for (text, _), wordings in self.bot.wordings.items():
            for flaw in islice(self.flaws(text, wordings[0]), _MOST):
                found[flaw.subject].append((flaw, wordings))
        for subject, hits in found.items():
            flaw, (first, *_) = hits[0]
            kind = "button" if first.is_button else "message"
            problem = f"{flaw.problem} The {kind} says {excerpt(first.shown, flaw.words)}."
            more = [f.words for f, _ in hits if normalise(f.words) != normalise(flaw.words)]
            if more:
                problem += f" Likewise: {some(quote(shown(words), 60) for words in more)}."
            messages = [wording.message for _, wordings in hits for wording in wordings]
            yield self.finding(
                messages, subject, problem, flaw.fix, error=flaw.error, explains=flaw.explains
            )

    def check_conversation(self, goal: Goal, transcript: Sequence[Line]) -> Iterator[Fault]:
        seen: set[str] = set()
        for number, line in enumerate(transcript):
            for text in (line.text, *line.buttons) if line.speaker == "bot" else ():
                for flaw in self._live_flaws(text):
                    if flaw.subject not in seen and not _is_ours(flaw.words, goal, transcript):
                        seen.add(flaw.subject)
                        yield Fault(
                            cause=self.cause,
                            severity="error" if flaw.error else "warning",
                            element=speaker_of(self.bot, transcript, number),
                            subject=flaw.subject,
                            line=number,
                            advice=(
                                f"{flaw.problem} The bot said {excerpt(text, flaw.words)}.",
                                f"{flaw.fix} The export does not hold these words, so look in the "
                                "webhook or code that sends them.",
                            ),
                        )

    def _undesigned_flaws(self, text: str) -> tuple[Flaw, ...]:
        if self.bot.is_fixed(text) if self.reads_values else self.bot.is_designed(text):
            return ()
        flaws = islice(self.flaws(readable(text), None), _MOST)
        return tuple(flaw for flaw in flaws if not self.bot.holds(flaw.words))


def _is_ours(words: str, goal: Goal, transcript: Sequence[Line]) -> bool:
    """The simulator brought these words in, as the user's or as a mock's."""
    said = (line.text for line in transcript if line.speaker == "user")
    return any(holds_phrase(normalise(text), words) for text in (*said, *mock_values(goal)))


def mock_values(goal: Goal) -> list[str]:
    mocks = (mock for own in goal.mocks.values() for mock in own)
    return [str(value) for mock in mocks for value in mock.slots.values()]


def speaker_of(bot: BotWords, transcript: Sequence[Line], number: int) -> str:
    """Return the element whose call sent a line, if the trace tells. Otherwise the core chooses."""
    if bot.is_designed(transcript[number].text):
        return ""
    for line in transcript[number:]:
        if line.speaker != "bot":
            break
        if line.trace and line.trace.calls:
            return bot.callers.get(line.trace.calls[-1], "")
    return ""


def shown(words: str) -> str:
    return words.replace(GAP, "…")


def excerpt(text: str, words: str = "") -> str:
    """Quote the part of a text that lies around `words`, with no secret in it."""
    text = " ".join(without_secrets(text).split())
    at = max(0, text.find(" ".join(max(words.split(GAP), key=len).split())))
    start = text.find(" ", at - _AROUND, at) + 1 if at > _AROUND else 0
    return quote("..." * (start > 0) + text[start:])
