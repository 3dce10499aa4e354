"""A count that disagrees with its English noun. The list of nouns is model-written."""

import re
from collections.abc import Iterator, Sequence

from botsim_checks.text.reading import Flaw, TextCheck, excerpt, mock_values, speaker_of
from botsim_checks.text.wordings import Wording, holds_phrase, readable
from botsim_core import Fault, Goal, Line, normalise, quote

_PLURALS = {
    f"{noun}s": noun
    for noun in """second minute hour day night week month year item ticket seat room bed guest
    passenger adult bag result order product pizza drink coffee message email attempt point mile
    kilo kilogram kilometer kilometre pound dollar euro cent star question option transaction
    payment appointment booking reservation flight table unit piece bottle cup slice book car file
    task account card device line user member customer traveler traveller kid case time""".split()
} | {"people": "person", "persons": "person", "children": "child", "tries": "try", "boxes": "box"}
_SINGULARS = {noun: plural for plural, noun in reversed(_PLURALS.items())}
_COUNT = re.compile(r"(?<![^\s(*])(\d{1,4}) ((?:more |extra |new |business )?)([a-z]+)\b(?![(/'-])")
# "Option 1 orders a taxi" and "0 to 1 days" are no counts of one.
_LABEL = re.compile(
    r"(?i:\b(option|step|level|terminal|tier|class|type|top|number|no\.|gate|zone|day|week|room"
    r"|group|phase|table|line|press|grade|size|version|page|platform|the|a|your|\d+ (to|or)))\W+$"
    r"|[\w,] [A-Z]\w* $"
)
# "A 2 night stay" is right, so a singular counts only where its phrase ends.
_ENDS = re.compile(r" ?([.,!?]|$)| (in|for|at|to|from|of|and|ago|left|on|with)\b")


def _disagreements(text: str) -> Iterator[Flaw]:
    for found in _COUNT.finditer(text):
        count, noun = int(found[1]), found[3]
        if count == 1:
            right = _PLURALS.get(noun)
        else:
            counts = 1 < count < 1000 and found[1][0] != "0" and _ENDS.match(text, found.end())
            right = _SINGULARS.get(noun) if counts else None
        if right and not _LABEL.search(text[max(0, found.start() - 30) : found.start()]):
            yield Flaw(
                words=found[0],
                subject=noun,
                problem=f"The number in {quote(found[0])} disagrees with its noun.",
                fix=f"Write {quote(f'{count} {found[2]}{right}')}.",
            )


class NumberAgreement(TextCheck):
    cause = "number_agreement"
    reads_values = True

    def flaws(self, text: str, wording: Wording | None) -> Iterator[Flaw]:
        return _disagreements(text if self.bot.language == "en" else "")

    def check_conversation(self, goal: Goal, transcript: Sequence[Line]) -> Iterator[Fault]:
        """A count that the user gave is fair. One that a mock made up may never come."""
        for number, line in enumerate(transcript):
            for flaw in self._live_flaws(line.text) if line.speaker == "bot" else ():
                count = flaw.words.split()[0]
                said = [normalise(u.text) for u in transcript[:number] if u.speaker == "user"]
                echoed = any(holds_phrase(text, flaw.words) for text in said)
                given = any(holds_phrase(text, count) for text in said)
                if echoed or (mock_values(goal) and not given):
                    continue
                yield Fault(
                    cause=self.cause,
                    severity="warning",
                    element=speaker_of(self.bot, transcript, number),
                    subject=flaw.subject,
                    line=number,
                    advice=(
                        f"{flaw.problem} The bot said {excerpt(readable(line.text), flaw.words)}.",
                        "Word the message so that it fits any number, or give the number 1 a "
                        "message of its own.",
                    ),
                )
