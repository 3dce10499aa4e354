"""A paraphraser that needs no model: typos, fillers, letter case and word order."""

import random
import re
from collections.abc import Iterator, Sequence

from rapidfuzz.distance import OSA

from botsim_core.api.models import Seed
from botsim_core.text.seeds import seeded
from botsim_core.text.words import words

_ROWS = ("qwertyuiop", "asdfghjkl", "zxcvbnm")
_NEIGHBOURS = {
    key: row[max(at - 1, 0) : at] + row[at + 1 : at + 2]
    for row in _ROWS
    for at, key in enumerate(row)
}
_OPENERS = ("um,", "so", "well,", "okay so", "hey,")
_CLOSERS = ("please", "if possible", "now")
_TAIL = re.compile(
    r"^(.{6,}?) ((?:for|on|in|at|from|with|by) (?:\S+ ){0,2}\S+|please|today|tomorrow|now)$",
    re.IGNORECASE,
)


class RuleParaphraser:
    """Makes the small changes that people make. Fillers and word order are for English only."""

    def __init__(self, seed: int, language: str) -> None:
        self.seed = seed
        self.changes = [_typo, _case]
        if language.lower().startswith("en"):
            self.changes += [_filler, _order]

    def paraphrase(self, seeds: Sequence[Seed], count: int) -> Iterator[list[str]]:
        for seed in seeds:
            rng = seeded(self.seed, seed.intent, seed.text)
            results = [
                change(seed, rng)
                for _ in range(count + 1)
                for change in rng.sample(self.changes, len(self.changes))
            ]
            yield [text for text in dict.fromkeys(results) if text != seed.text]


def is_mechanical(text: str, seed: str) -> bool:
    """Tell whether `text` is only `seed` with a typo, a filler, or another case or word order.

    That tests a bot, and would spoil its training data. The texts decide, whoever wrote them.
    """
    if not seed or text == seed:
        return False
    new, old = words(text), words(seed)
    padded = (words(f"{filler} {seed}") for filler in ("", *_OPENERS, *_CLOSERS))
    return OSA.distance(new, old) < 2 or sorted(new.split()) in (sorted(p.split()) for p in padded)


def _typo(seed: Seed, rng: random.Random) -> str:
    kept = set(words(" ".join(seed.keep)).split())
    spots = [m for m in re.finditer(r"[^\W\d_]{4,}", seed.text) if m[0].casefold() not in kept]
    if not spots:
        return seed.text
    word, text = rng.choice(spots), seed.text
    at = rng.randrange(word.start() + 1, word.end() - 1)
    typos = [text[at + 1], text[at] * 2 + text[at + 1], text[at + 1] + text[at]]
    typos += [key + text[at + 1] for key in _NEIGHBOURS.get(text[at], "")[:1]]
    return text[:at] + rng.choice(typos) + text[at + 2 :]


def _case(seed: Seed, rng: random.Random) -> str:
    text = rng.choice((seed.text.upper(), seed.text.lower().rstrip(".?!"), seed.text.capitalize()))
    for part in seed.keep:
        text = re.sub(re.escape(part), part.replace("\\", r"\\"), text, flags=re.IGNORECASE)
    return text


def _filler(seed: Seed, rng: random.Random) -> str:
    if rng.random() < 0.5 or len(seed.text.split()) < 3:
        return f"{rng.choice(_OPENERS)} {seed.text}"
    return f"{seed.text.rstrip('.?! ')} {rng.choice(_CLOSERS)}"


def _order(seed: Seed, rng: random.Random) -> str:
    match = _TAIL.match(seed.text.rstrip(".?! "))
    return f"{match[2]}, {match[1]}" if match else seed.text
