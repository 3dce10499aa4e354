"""Which arguments of an example's call have one right value, and whether the bot gave it."""

import re
from collections.abc import Iterator, Mapping, Sequence
from typing import Any, NamedTuple

from botsim_core.api.subagent import ExpectedCall
from botsim_core.design.schemas import leaves, schema_at
from botsim_core.simulate.matching.other_values import is_other_value
from botsim_core.text.words import has_words, quote, show, words

# A model may write these in another way than the user did, as in 17:00 for 5pm.
_SYSTEMS = {
    "time": re.compile(r"\d{1,2}(?:[:.]\d\d)?[ap]\.?m\.?|\d{1,2}:\d\d(?::\d\d)?", re.IGNORECASE),
    "date": re.compile(r"\d{4}-\d\d-\d\d|\d{1,4}[/.]\d{1,2}[/.]\d{1,4}|\d{1,2}/\d{1,2}"),
    "money": re.compile(r"[^\w\s#+]\d+(?:\.\d\d?)?|\d+\.\d\d?|[\d.]+%"),
    "phone": re.compile(r"\+?\(?\d{2,4}\)?(?:[.-]\d{2,8}){1,4}|\+\d{7,}"),
}
_QUANTITY = re.compile(r"(\d+)[a-z]{2,6}")
_FIGURE = re.compile(r"\d+")
# A shorter figure that is left out may be the tool's default, as a quantity of 1 is.
_SHORTEST_CODE = 3


class Given(NamedTuple):
    """A value that the example passes on as the user said it: a code, or else a listed option."""

    path: tuple[str, ...]
    text: str
    is_code: bool


def given_by_user(call: ExpectedCall, schema: Any, said: str) -> Iterator[Given]:
    for path, value in leaves(call.arguments):
        text = show(value)
        is_code = any(map(str.isdigit, text)) and len(text.split()) == 1
        if (is_code or "enum" in schema_at(schema, path)) and has_words(said, text):
            yield Given(path, text, is_code)


def departure(due: Given, made: Sequence[Mapping[str, Any]]) -> tuple[str, str] | None:
    """Return how the calls that were `made` depart from a value, and why that may be right."""
    name, passed = ".".join(due.path), [pair for call in made for pair in leaves(call)]
    own = [show(value) for path, value in passed if path == due.path]
    if own and not any(_is_same(due.text, text) for text in own):
        doubt = "" if due.is_code else "the user's words may fit the other option too"
        return f"with another {quote(name)} than the user gave", doubt
    is_dropped = not own and not any(_is_spelt_alike(due.text, show(v)) for _, v in passed)
    if made and is_dropped and due.is_code and len(due.text) >= _SHORTEST_CODE:
        return f"without the {quote(name)} that the user gave", "the tool may not need it"
    return None


def _is_same(due: str, given: str) -> bool:
    if _is_spelt_alike(due, given):
        return True
    figures = _FIGURE.findall(given)
    for system, form in _SYSTEMS.items():
        if form.fullmatch(due):
            return bool(figures) and not is_other_value(system, due, given.casefold(), given)
    quantity = _QUANTITY.fullmatch(due)
    return quantity is not None and figures[:1] == [quantity[1]]


def _is_spelt_alike(due: str, given: str) -> bool:
    """A code may be grouped in another way, or stand among other words."""
    return (
        has_words(given, due)
        or "".join(words(due).split()) == "".join(words(given).split())
        or (len(due) > 5 and due.casefold() in given.casefold())
    )
