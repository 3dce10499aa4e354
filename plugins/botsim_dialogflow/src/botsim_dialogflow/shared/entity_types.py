"""Entity types: an agent's own, as CX spells them, and Dialogflow's system ones."""

import re

from attrs import frozen

from botsim_core import Located

# Another entity type in an entity's entry, with its alias if it has one.
MENTION = re.compile(r"(?<!\S)@([\w.-]*\w)(?::([\w-]+))?")

_SYSTEM = {
    "text": "any",
    "number": "number",
    "integer": "number-integer cardinal",
    "ordinal": "ordinal",
    "digits": "number-sequence",
    "money": "unit-currency",
    "percent": "percentage",
    "phone": "phone-number",
    "zip": "zip-code",
    "email": "email",
    "url": "url",
    "color": "color",
    "language": "language",
    "date": "date",
    "time": "time",
    "datetime": "date-time",
    "date_range": "date-period",
    "time_range": "time-period",
    "duration": "duration",
    "person": "person",
    "first_name": "given-name",
    "last_name": "last-name",
    "city": "geo-city geo-capital geo-city-us geo-city-gb",
    "state": "geo-state geo-state-us",
    "country": "geo-country",
    "address": "address location street-address",
    "airport": "airport",
}
_TYPES = {f"sys.{name}": kind for kind, names in _SYSTEM.items() for name in names.split()}


@frozen(kw_only=True)
class Entry:
    value: str = ""
    synonyms: tuple[str, ...] = ()


@frozen(kw_only=True, eq=False)
class EntityType(Located):
    display_name: str
    kind: str = "KIND_MAP"
    enable_fuzzy_extraction: bool = False
    auto_expansion_mode: str = ""
    # Those of the chosen language, from the files beside this one.
    entities: tuple[Entry, ...] = ()
    excluded_phrases: tuple[Entry, ...] = ()


def system_type(entity: str) -> str:
    """Return the type of `@sys.geo-city` or `sys.geo-city`, or "" if the core has none for it."""
    return _TYPES.get(entity.removeprefix("@"), "")
