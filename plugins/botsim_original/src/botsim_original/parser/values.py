"""The answers to each question: from the ontology, else from `entities.json`, else by type."""

import re
from collections.abc import Iterator
from pathlib import Path

from attrs import evolve

from botsim_core import Entity, EntityValue, Place, normalise, read_json
from botsim_original.parser.acts import Request
from botsim_original.parser.layout import Layout
from botsim_original.parser.shapes import rows, table, texts

_TYPES = {
    **{name: name for name in ("boolean", "text", "number", "date", "time", "email", "person")},
    **{"any": "text", "currency": "money", "money": "money", "percent": "percent"},
    **{"datetime": "datetime", "date-time": "datetime", "phone-number": "phone"},
    **{"geo-city": "city", "location": "city", "number-integer": "integer", "zip-code": "zip"},
}
# What the original makes up for a slot of which it knows nothing, and how many it gets from Faker.
_MADE_UP = re.compile(r"[A-Z0-9]{6}")
_FAKED = 200
_PLAIN_PHONE = re.compile(r"[\d+() -]+")

# By dialog, then by slot.
_Ontology = dict[str, dict[str, tuple[str, ...]]]


def _read_ontology(path: Path | None) -> _Ontology:
    dialogs = table(read_json(path), str(path)) if path and path.is_file() else {}
    return {
        name.casefold(): {
            slot: texts(values, f"{path}: {name}.{slot}")
            for slot, values in table(slots, f"{path}: {name}").items()
        }
        for name, slots in dialogs.items()
    }


def _listed(ontology: _Ontology, dialog: str, request: Request) -> tuple[str, ...]:
    """A slot goes by its key or its bare name. Its own dialog's values rank above the others'."""
    keys = (request.key, request.key.partition("@")[0])
    tables = (ontology.get(dialog.casefold(), {}), *ontology.values())
    return next((slots[key] for slots in tables for key in keys if slots.get(key)), ())


class Values:
    """All that the files say of answers."""

    def __init__(self, layout: Layout) -> None:
        self.layout = layout
        self.path = layout.revised("ontology")
        plain = layout.act_map.with_name("ontology.json")
        self._ontology = _read_ontology(self.path)
        self._is_revised = self.path != plain
        self._unrevised = _read_ontology(plain) if self._is_revised else self._ontology
        self._declared_in = layout.goals / "entities.json"
        found = read_json(self._declared_in) if self._declared_in.is_file() else {}
        kinds = table(found, str(self._declared_in))
        self._lists, self._patterns, self._types = (
            {
                name: texts(value, f"{self._declared_in}: {kind}.{name}")
                for name, value in table(
                    kinds.get(kind, {}), f"{self._declared_in}: {kind}"
                ).items()
            }
            for kind in ("Value", "Pattern", "variable_to_entity")
        )
        self._sentences = dict(_sentences(layout.template)) if layout.template else {}

    def entity(self, dialog: str, request: Request) -> Entity:
        """Return the question's entity, under the name of its slot."""
        kind, values = self._kind(request), self.usable(dialog, request)
        entity = Entity(id=request.slot, open=True)
        if values and self.path:
            place = Place(file=self.layout.name(self.path), element=request.slot)
            return evolve(entity, values=tuple(EntityValue(value=v) for v in values), place=place)
        if kind in self._lists or kind in self._patterns:
            return evolve(
                entity,
                values=tuple(EntityValue(value=v) for v in self._lists.get(kind, ())),
                patterns=self._patterns.get(kind, ()),
                place=Place(file=self.layout.name(self._declared_in), element=kind),
            )
        system = "boolean" if request.key.startswith("confirm") else _system(kind)
        place = Place(file=self.layout.name(self.path or self.layout.act_map), element=request.slot)
        return evolve(entity, system=system, place=place)

    def usable(self, dialog: str, request: Request) -> tuple[str, ...]:
        """Return the ontology's values, less the original's own that a sound bot may refuse."""
        values = _listed(self._ontology, dialog, request)
        if len(values) == 1 and self._is_stand_in(values[0], request):
            return ()
        if len(values) == _FAKED and "phone" in request.slot.lower():
            return tuple(filter(_PLAIN_PHONE.fullmatch, values)) or values
        return values

    def is_outdated(self, dialog: str, request: Request, value: str) -> bool:
        """The original fills its goals from the unrevised ontology, whatever was revised."""
        known = _listed(self._unrevised, dialog, request) + _listed(self._ontology, dialog, request)
        return value not in self.usable(dialog, request) and (
            value in known or value in (request.key, request.slot)
        )

    def sentences(self, request: Request) -> tuple[str, ...]:
        return self._sentences.get(request.key) or self._sentences.get(request.slot, ())

    def _kind(self, request: Request) -> str:
        return request.entity or next(iter(self._types.get(request.slot, ())), "")

    def _is_stand_in(self, value: str, request: Request) -> bool:
        if value in (request.key, request.slot):
            return True
        is_free = _system(self._kind(request)) == "text"
        return not (self._is_revised or is_free) and _MADE_UP.fullmatch(value) is not None


def _system(kind: str) -> str:
    return _TYPES.get(normalise(kind).lstrip("_@").removeprefix("sys."), "")


def _sentences(path: Path) -> Iterator[tuple[str, tuple[str, ...]]]:
    """Yield each slot's sentences. The original's own, a value and a full stop, is none."""
    acts = table(table(read_json(path), str(path)).get("dialog_act"), f"{path}: dialog_act")
    where = f"{path}: dialog_act.inform"
    for row in rows(acts.get("inform", []), where):
        slots = texts(row.get("inform_slots"), where)
        if len(slots) == 1 and not row.get("request_slots"):
            marks = f"${slots[0]}$", f"${slots[0].partition('@')[0]}$"
            said = texts(table(row.get("response", {}), where).get("user"), where)
            own = [text.replace(marks[0], "{value}").replace(marks[1], "{value}") for text in said]
            if worded := tuple(text for text in own if text.rstrip(". ") != "{value}"):
                yield slots[0], (*worded, "{value}") if len(worded) < len(own) else tuple(worded)
