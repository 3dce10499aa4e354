"""Names of people, places, colours and languages, from Faker's lists and from capital letters."""

import re
from collections.abc import Iterable, Iterator
from functools import cache

from botsim_core.emulation.found import Found, longest, whole_message
from botsim_core.emulation.moments import MONTHS, WEEKDAYS
from botsim_core.text.words import name_words

_WORD = re.compile(r"[^\W\d_]+(?:['’-][^\W\d_]+)*")
_LONGEST_NAME = 4
_NO_NAMES = frozenset(
    f"i i'm i'd i'll i've yes no ok okay hi hello help please thanks {MONTHS} {WEEKDAYS}".split()
)
# Faker's cities are a sample of the world's, which leaves many large ones out.
_LARGE_CITIES = (
    "Amsterdam,Athens,Atlanta,Austin,Bangkok,Barcelona,Beijing,Berlin,Boston,Cairo,Chicago,Dallas,"
    "Delhi,Denver,Dubai,Dublin,Hong Kong,Houston,Istanbul,Las Vegas,Lisbon,London,Los Angeles,"
    "Madrid,Miami,Moscow,Mumbai,New York,Oslo,Paris,Rome,San Diego,San Francisco,Seattle,Seoul,"
    "Shanghai,Singapore,Sydney,Tokyo,Toronto,Vancouver,Vienna"
)


@cache
def _known(kind: str) -> dict[str, str]:
    from faker.providers import color, geo
    from faker.providers.address import en_US as address
    from faker.providers.person import en_US as person

    first, last = person.Provider.first_names, person.Provider.last_names
    lists: dict[str, Iterable[str]] = {
        "first_name": first,
        "last_name": last,
        "person": [*first, *last],
        "city": [*(place[2] for place in geo.Provider.land_coords), *_LARGE_CITIES.split(",")],
        "state": address.Provider.states,
        "country": [*address.Provider.countries, "USA", "UK", "United States"],
        "language": person.Provider.language_names,
        "color": [name_words(name).lower() for name in (*color.Provider.all_colors, "grey")],
    }
    return {name.casefold(): name for name in lists[kind]}


def _phrases(text: str) -> Iterator[Found]:
    """Yield each short run of words that only single spaces part."""
    tokens = list(_WORD.finditer(text))
    for at, first in enumerate(tokens):
        run = tokens[at : at + _LONGEST_NAME]
        for size, last in enumerate(run, 1):
            said = text[first.start() : last.end()]
            if said != " ".join(token[0] for token in run[:size]):
                break
            yield Found(first.start(), last.end(), said, said)


def listed(kind: str, text: str) -> list[Found]:
    known = _known(kind)
    hits = (found for found in _phrases(text) if found.text.casefold() in known)
    return longest(found._replace(value=known[found.text.casefold()]) for found in hits)


def _guessed(text: str) -> list[Found]:
    """Take words with capitals inside a sentence, or a short message that is nothing else."""
    bare = text.strip(" .!")
    if bare.lower() == bare.upper() and len(bare.split()) <= 2 and bare.replace(" ", "").isalpha():
        return whole_message(text, bare)
    return [
        found
        for found in _phrases(text)
        if all(w[0].isupper() and w.casefold() not in _NO_NAMES for w in found.text.split())
        and (found.text == bare or text[: found.start].rstrip()[-1:] not in ".!?")
    ]


def places(kind: str, text: str) -> list[Found]:
    """A listed place in lower case must be long enough not to be a common word."""
    known = [f for f in listed(kind, text) if len(f.text) > 3 or not f.text.islower()]
    return longest(known + _guessed(text)) if kind == "city" and not known else known


def people(kind: str, text: str) -> list[Found]:
    """Many names are also words, so one in lower case counts only in a message of names alone."""
    known, bare = _known("person"), text.strip(" .!")
    named = [
        found
        for found in _phrases(text)
        if all(word in known for word in found.text.casefold().split())
        and (found.text == bare or all(word[0].isupper() for word in found.text.split()))
    ]
    found = longest(named + _guessed(text))
    return found if kind == "person" else [_part(name, last=kind == "last_name") for name in found]


def _part(name: Found, *, last: bool) -> Found:
    word = name.text.split()[-1 if last else 0]
    start = name.end - len(word) if last else name.start
    return Found(start, start + len(word), word, word)
