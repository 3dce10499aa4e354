"""Entity types as the design's entities, for the parsers."""

from collections.abc import Iterable, Mapping
from itertools import islice

from attrs import evolve

from botsim_core import Entity, EntityValue, Place, pattern_error
from botsim_dialogflow.shared.entity_types import MENTION, EntityType, system_type

# Words for system entities that the core cannot make up, or that stand inside a composite entry.
_EXAMPLES = {
    "sys.number": ("2", "12"),
    "sys.number-integer": ("2", "12"),
    "sys.cardinal": ("2", "12"),
    "sys.ordinal": ("first", "third"),
    "sys.number-sequence": ("2031", "1231", "731", "122031"),
    "sys.date": ("tomorrow",),
    "sys.date-time": ("tomorrow at 3 pm",),
    "sys.time": ("3 pm",),
    "sys.duration": ("2 hours",),
    "sys.unit-currency": ("$20",),
    "sys.color": ("blue",),
    "sys.geo-city": ("Chicago",),
    "sys.geo-country": ("Canada",),
    "sys.email": ("pat@example.com",),
    "sys.age": ("30 years old",),
    "sys.temperature": ("20 degrees",),
    "sys.currency-name": ("euros",),
    "sys.flight-number": ("LH4234",),
    "sys.unit-length": ("10 meters",),
    "sys.unit-weight": ("5 kilograms",),
    "sys.unit-volume": ("2 liters",),
}
_WORDINGS_PER_ENTRY = 4


class Entities:
    """The agent's entity types. An entry that only names another type takes that type's values."""

    def __init__(self, kinds: Mapping[str, EntityType]) -> None:
        self._kinds = kinds
        self._made: dict[str, Entity] = {}

    def all(self, used: Iterable[str]) -> tuple[Entity, ...]:
        """Return the agent's own types, and the system ones among `used`."""
        system = sorted({name[1:] for name in used if name.startswith("@sys.")})
        return tuple(map(self.get, dict.fromkeys([*self._kinds, *system])))

    def get(self, name: str) -> Entity:
        if name not in self._made:
            # Types that refer to each other find this in place of an endless descent.
            self._made[name] = Entity(id=name, open=True)
            own = self._custom(kind) if (kind := self._kinds.get(name)) else None
            if name.startswith("sys."):
                self._made[name] = _system(name, own or Entity(id=name))
            elif own is not None:
                self._made[name] = own
        return self._made[name]

    def _custom(self, kind: EntityType) -> Entity:
        name = kind.display_name
        place = Place(file=kind.file, element=f"entity type {name}")
        if kind.kind == "KIND_REGEXP":
            patterns = dict.fromkeys(entry.value for entry in kind.entities if entry.value)
            return Entity(id=name, patterns=tuple(patterns), place=place)
        values: list[EntityValue] = []
        included: list[Entity] = []
        composite = False
        for entry in kind.entities:
            wordings = [w for w in entry.synonyms or (entry.value,) if w.strip()]
            if plain := tuple(w for w in wordings if not MENTION.search(w)):
                values.append(EntityValue(value=entry.value, synonyms=plain))
            for wording in (w.strip() for w in wordings if w not in plain):
                if (alone := MENTION.fullmatch(wording)) and not alone[2]:
                    included.append(self.get(alone[1]))
                else:
                    composite = True
                    if examples := self._examples(wording):
                        values.append(EntityValue(value="", synonyms=examples))
        expands = kind.auto_expansion_mode == "AUTO_EXPANSION_MODE_DEFAULT"
        loose = composite or expands or kind.enable_fuzzy_extraction
        return Entity(
            id=name,
            values=tuple(dict.fromkeys([*values, *(v for e in included for v in e.values)])),
            # A broken pattern stays with its own type, so that it is reported once, and there.
            patterns=tuple(p for e in included for p in e.patterns if not pattern_error(p)),
            system=next((entity.system for entity in included if entity.system), ""),
            open=loose or any(entity.open or entity.system for entity in included),
            place=place,
        )

    def _examples(self, wording: str) -> tuple[str, ...]:
        """Word a composite entry in a few ways, or in none if a part has no known words."""
        choices = {}
        for mention in MENTION.finditer(wording):
            listed = (value.wordings[0] for value in self.get(mention[1]).values)
            choices[mention[1]] = _EXAMPLES.get(mention[1]) or tuple(
                islice(listed, _WORDINGS_PER_ENTRY)
            )
        if not all(choices.values()):
            return ()

        def worded(n: int) -> str:
            return MENTION.sub(lambda m: choices[m[1]][n % len(choices[m[1]])], wording)

        return tuple(dict.fromkeys(map(worded, range(_WORDINGS_PER_ENTRY))))


def _system(name: str, extension: Entity) -> Entity:
    """What an agent lists under a system entity's name adds to Google's values."""
    system = system_type(name)
    examples = () if system else _EXAMPLES.get(name, ())
    values = (EntityValue(value="", synonyms=examples),) if examples else ()
    is_open = extension.open or not system
    return evolve(extension, system=system, values=(*extension.values, *values), open=is_open)
