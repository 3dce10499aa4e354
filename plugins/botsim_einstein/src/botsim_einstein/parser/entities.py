"""The entities that questions ask for."""

from botsim_core import DesignWarning, Entity, EntityValue, Place, pattern_error
from botsim_einstein.export import Export, Part

_SYSTEM = {
    "_text": "text",
    "_boolean": "boolean",
    "_number": "number",
    "_date": "date",
    "_datetime": "datetime",
    "_email": "email",
    "_money": "money",
    "_currency": "money",
    "_percent": "percent",
    "_person": "person",
    "_location": "city",
    "_organization": "text",
    "_phone": "phone",
    "_url": "url",
}


class Entities:
    """Holds the bot's own entities, and each other one from the time that a question names it."""

    def __init__(self, export: Export, warnings: list[DesignWarning]) -> None:
        self._export = export
        self._warnings = warnings
        self.found: dict[str, Entity] = {}
        for name, part in export.definitions("mlSlotClasses"):
            if "." not in name:
                self.found[name] = self._custom(name, part)

    def named(self, reference: str, choices: list[str], place: Place) -> str:
        """Return the id of a question's entity. Its choices stand in for one that is unknown."""
        name, part = self._export.definition("mlSlotClasses", reference)
        if name not in self.found and part is not None:
            self.found[name] = self._custom(name, part)
        elif name not in self.found and name.lower() in _SYSTEM:
            self.found[name] = Entity(id=name, system=_SYSTEM[name.lower()], place=place)
        entity = self.found.get(name)
        if entity and (entity.values or entity.patterns or entity.system):
            return name
        if choices:
            name = f"{name} ({', '.join(choices)})"
            values = tuple(EntityValue(value=choice) for choice in dict.fromkeys(choices))
            self.found.setdefault(name, Entity(id=name, values=values, open=True, place=place))
        elif name not in self.found:
            message = (
                f"The entity {name!r} is not in the export, so no answer can be made for it. "
                "Retrieve its intent set, or list answers under `values` in the overlay file."
            )
            self._warnings.append(DesignWarning(message=message, place=place))
            self.found[name] = Entity(id=name, place=place)
        return name

    def dynamic(self, place: Place) -> str:
        """Dynamic choices are not known beforehand, but the first always has the alias 1."""
        first = EntityValue(value="", synonyms=("1",))
        entity = Entity(id="_DynamicChoice", values=(first,), open=True, place=place)
        return self.found.setdefault(entity.id, entity).id

    def _custom(self, name: str, part: Part) -> Entity:
        tag = part.tag
        place = self._export.place(part.path, tag, f"entity {name}")
        pattern, kind = tag.word("extractionRegex"), tag.word("extractionType")
        if pattern and kind != "Value":
            if error := pattern_error(pattern):
                self._warnings.append(DesignWarning(message=error, place=place))
            return Entity(id=name, patterns=() if error else (pattern,), place=place)
        values = []
        for entry in tag.each("mlSlotClassValues"):
            if value := entry.word("value"):
                wordings = dict.fromkeys([value, *entry.words("synonymGroup/terms")])
                values.append(EntityValue(value=value, synonyms=tuple(wordings)))
        return Entity(id=name, values=tuple(values), place=place)
