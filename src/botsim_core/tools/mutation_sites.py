"""A place in an export's data, from which a parser makes its mutants."""

from collections.abc import Callable, Iterable, Mapping
from contextlib import AbstractContextManager
from pathlib import Path
from typing import Any, Self

from attrs import evolve, frozen

from botsim_core.api.parser import Mutant
from botsim_core.io.editing import edit_json, update_at


@frozen(kw_only=True)
class MutationSite:
    """A value in a file of an export, with the parts of the design that come of it.

    `edit(copy)` gives the file's data in a scratch copy of the export, and writes it back. The
    default suits an export that is one JSON file. `keys` lead from that data to the value.

    Attributes:
        label: What the descriptions of its mutants call it.
    """

    edit: Callable[[Path], AbstractContextManager[Any]] = edit_json
    keys: tuple[str | int, ...] = ()
    label: str = ""
    elements: tuple[str, ...] = ()

    def at(self, *keys: str | int, label: object = "", elements: Iterable[str] = ()) -> Self:
        """Return the site that `keys` lead to. `label` and `elements` are added to this one's."""
        return evolve(
            self,
            keys=(*self.keys, *keys),
            label=", ".join(filter(None, (self.label, str(label)))),
            elements=(*elements, *self.elements),
        )

    def changed(
        self,
        operator: str,
        effect: str,
        changes: Mapping[Any, Any],
        *causes: str,
        equivalent: str = "",
        phrases: bool = False,
    ) -> Mutant:
        """Return the mutant that gives keys of this object new values. None removes a key."""

        def plant(copy: Path) -> None:
            with self.edit(copy) as data:
                update_at(data, self.keys, changes)

        return Mutant(
            operator=operator,
            description=f"{self.label or 'the bot'}: {effect}",
            plant=plant,
            elements=self.elements,
            causes=causes,
            equivalent=equivalent,
            phrases=phrases,
        )

    def replaced(self, operator: str, effect: str, value: Any, *causes: str, **more: Any) -> Mutant:
        """Return the mutant that puts `value` here. `more` is as in `changed`."""
        owner = evolve(self, keys=self.keys[:-1])
        return owner.changed(operator, effect, {self.keys[-1]: value}, *causes, **more)

    def removed(self, operator: str, effect: str, *causes: str, **more: Any) -> Mutant:
        """Return the mutant that takes this value out of its object or list."""
        return self.replaced(operator, effect, None, *causes, **more)
