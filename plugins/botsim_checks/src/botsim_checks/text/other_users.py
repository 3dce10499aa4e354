"""A value that one simulated user gave, shown to another."""

import math
import re
from collections import Counter, defaultdict
from collections.abc import Iterable, Iterator
from functools import lru_cache
from itertools import islice
from typing import NamedTuple

from botsim_checks.text.reading import excerpt
from botsim_checks.text.wordings import words_of
from botsim_core import Context, Episode, Finding, quote

# Conversations are compared within so many neighbours, which bounds the memory.
_BATCH = 2000
# How unlikely the matches must be to have come by chance.
_CHANCE = 1e-6
_MOST_FINDINGS = 10
_VALUE = re.compile(
    r"(?P<email>(?<![\w.+-])[\w.+-]{1,64}@[\w-]+(?:\.[\w-]+)+)"
    r"|(?P<phone>(?<![\w-])\d{3}[-. ]\d{3}[-. ]\d{4}\b)"
    r"|(?P<code>(?<![\w.,:/-])(?!\d{4}-\d\d-\d\d|(?:19|20)\d\d\b)"
    r"(?=[A-Za-z-]{0,20}\d)[A-Za-z\d][A-Za-z\d-]{3,30}(?![\w:/]|[.,]\d))"
    r"|(?P<name>\b[A-Z][a-z]{2,}(?: [A-Z][a-z]{2,})?\b)"
)
_DATE_WORD = re.compile(
    r"(mon|tues|wednes|thurs|fri|satur|sun)day|january|february|march|april|may|june|july|august"
    r"|(septem|octo|novem|decem)ber|\d+(st|nd|rd|th)"
)


class _Value(NamedTuple):
    """`pool` is a low guess at how many such values the simulator draws from."""

    key: str
    pool: float


class _Showing(NamedTuple):
    text: str
    value: str
    episode: Episode
    giver: Episode


@lru_cache(maxsize=8192)
def _values(text: str) -> tuple[str, dict[_Value, str]]:
    """Return a text's shape, which is what stays when values change, and the values in it."""
    values = {}
    for found in _VALUE.finditer(text[:2000]):
        key = found[0].lower()
        if found.lastgroup == "code":
            pool = 10.0 ** min(12, sum(map(str.isdigit, key))) / 2
        else:
            pool = {"email": 1e4, "phone": 400, "name": 1e4 if " " in key else 10}[
                found.lastgroup or ""
            ]
        if not _DATE_WORD.fullmatch(key):
            values[_Value(key, pool)] = found[0]
            # A bot may greet a user by a part of the name.
            parts = found[0].split() if found.lastgroup == "name" and " " in key else ()
            values |= {_Value(part.lower(), 100): part for part in parts}
    return re.sub(r"\d+", "", _VALUE.sub("", text[:2000])), values


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


class OtherUsersData:
    """Mocks and users draw values from the same pools, so one match proves nothing.

    A message is at fault when so many of the strange values in it are other users' that chance
    cannot explain it.
    """

    # Real users come back in several conversations, and draw their values from no known pool.
    needs_simulation = True

    def __init__(self, context: Context) -> None:
        self.bot = words_of(context.design)

    def check_run(self, episodes: Iterable[Episode]) -> Iterator[Finding]:
        found: dict[str, Finding] = {}
        rest, number = iter(episodes), 0
        while batch := list(islice(rest, _BATCH)):
            number += 1
            # A longer run has more tries at a coincidence, and so must meet a higher bar.
            for shape, showings in self._leaks(batch, _CHANCE / number**2):
                if shape not in found and len(found) < _MOST_FINDINGS:
                    found[shape] = self._finding(shape, showings)
        yield from found.values()

    def _given(self, episode: Episode) -> set[_Value]:
        said = (line.text for line in episode.transcript if line.speaker == "user")
        return {v for text in said for v in _values(text)[1] if not self._is_public(v.key)}

    def _is_public(self, key: str) -> bool:
        return self.bot.holds(key) or key in self.bot.phrase_words

    def _leaks(self, batch: list[Episode], chance: float) -> Iterator[tuple[str, list[_Showing]]]:
        given = [self._given(episode) for episode in batch]
        givers: dict[str, list[int]] = defaultdict(list)
        for number, values in enumerate(given):
            for key in {value.key for value in values}:
                givers[key].append(number)
        pools = Counter(value.pool for value in set().union(*given))
        pool_of = {value.key: value.pool for values in given for value in sorted(values)}
        strange: dict[tuple[str, bool], set[str]] = defaultdict(set)
        matches: dict[tuple[str, bool], dict[str, _Showing]] = defaultdict(dict)
        for number, episode in enumerate(batch if givers else ()):
            for text, key, written in self._strange_values(episode):
                kind = _values(text)[0], key.replace(" ", "").isalpha()
                strange[kind].add(key)
                # Two users who name one account may each see what the other left in it.
                others = givers.get(key, ())
                if others and not any(
                    value.pool > 1000
                    for other in others[:5]
                    for value in given[other] & given[number]
                ):
                    showing = _Showing(text, written, episode, batch[others[0]])
                    matches[kind].setdefault(key, showing)
        for kind, showings in matches.items():
            # A full name and its parts are one value.
            whole = {
                id(s.giver): key for key, s in sorted(showings.items(), key=lambda i: len(i[0]))
            }
            odds = sum(math.log(min(1, pools[pool_of[k]] / pool_of[k])) for k in whole.values())
            tries = len(strange[kind]) - len(showings) + len(whole)
            if odds + math.log(math.comb(tries, len(whole))) < math.log(chance):
                yield kind[0], [showings[key] for key in whole.values()]

    def _strange_values(self, episode: Episode) -> Iterator[tuple[str, str, str]]:
        """Yield each message, and each value in it that neither its user nor the design gave."""
        said = ""
        for line in episode.transcript:
            if line.speaker == "bot" and not self.bot.is_fixed(line.text):
                said = said or "|".join(
                    _squeezed(own.text) for own in episode.transcript if own.speaker == "user"
                )
                for value, written in _values(line.text)[1].items():
                    if _squeezed(value.key) not in said and not self._is_public(value.key):
                        yield line.text, value.key, written

    def _finding(self, shape: str, showings: list[_Showing]) -> Finding:
        first = min(showings, key=lambda showing: len(showing.episode.transcript))
        message = self.bot.message_of(first.text)
        return Finding(
            cause="other_users_data",
            # A queue or a list of winners may be meant to show names.
            severity="warning"
            if all(s.value.replace(" ", "").isalpha() for s in showings)
            else "error",
            where=str(message.place) if message else f"the reply {excerpt(shape)}",
            message=f"The bot said {excerpt(first.text, first.value)} to a user who never gave "
            f"{quote(first.value)}. The user of the conversation {quote(first.giver.id)} did.",
            suggestion="Keep what a user says under the id of that conversation, and never in a "
            "variable or cache that conversations share.",
            element=message.element if message else "design:replies",
            subject="" if message else excerpt(shape)[1:-1][:60],
            count=len(showings),
            episode=first.episode.id,
            transcript=first.episode.transcript,
        )
