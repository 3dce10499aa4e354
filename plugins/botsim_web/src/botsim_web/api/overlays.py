"""A bot's corrections and test data, and what of the latter is lacking."""

from collections.abc import Mapping, Sequence
from difflib import get_close_matches
from typing import Any

from attrs import asdict, field, fields_dict, frozen

import botsim_core as core
from botsim_core import BotsimError, LanguageOverlay, Overlay, load_record
from botsim_web import acceptances
from botsim_web.api.routing import Routes, Service
from botsim_web.db.tables import Project, RunRow
from botsim_web.errors import Conflict
from botsim_web.offers import is_word
from botsim_web.worker import BLOCKERS

route = Routes()

# The acts that BotSIM's own policy rules answer, and how like one a misspelling of it is.
ACTS = ("request", "choice", "confirm", "retry", "request_intent", "challenge")
_MISSPELT = 0.8
_DEPTH = 8
# What a mock may leave out.
_MOCK: dict[str, Any] = {"tag": "", "when": {}, "slots": {}, "error": None}


@frozen(kw_only=True)
class OverlayChange:
    """By the overlay's own keys. Single entries change, so two editors lose nothing."""

    # Entries for its tables. Null removes one.
    set: Mapping[str, Mapping[str, Any]] = field(factory=dict)
    # Items for its lists. An accepted finding is removed by its id.
    add: Mapping[str, tuple[Any, ...]] = field(factory=dict)
    remove: Mapping[str, tuple[Any, ...]] = field(factory=dict)
    # The language whose own table to change.
    language: str | None = None

    def apply(self, overlay: Overlay) -> Overlay:
        if "accepted" in self.add:
            raise BotsimError("A finding is accepted through its run, by `accept`.")
        data = own = asdict(overlay)
        if self.language is not None:
            if not is_word(self.language):
                raise BotsimError(f"{self.language!r:.80} is not a language code.")
            own = data["languages"].setdefault(self.language, asdict(LanguageOverlay()))
        for key, entries in self.set.items():
            merged = _part(own, key, dict) | dict(entries)
            own[key] = {name: value for name, value in merged.items() if value is not None}
        for key in {**self.add, **self.remove}:
            changes = self.remove.get(key, ()), self.add.get(key, ())
            own[key] = _edited(key, _part(own, key, list | tuple), *changes)
        changed = load_record(data, Overlay, "The change")
        for table in (changed.parameters, *(t for m in changed.mocks for t in (m.when, m.slots))):
            _check_storable(table)
        for act in {*changed.acts.values()} - {*overlay.acts.values(), *ACTS}:
            # An operator's own policy rule may wait for any other name.
            if near := get_close_matches(act.lower(), ACTS, 1, _MISSPELT):
                raise BotsimError(f"There is no act {act!r:.80}. Did you mean {near[0]!r}?")
        return changed


def _part(data: dict[str, Any], key: str, kind: Any) -> Any:
    if not isinstance(data.get(key), kind):
        known = ", ".join(name for name, value in data.items() if isinstance(value, kind))
        raise BotsimError(f"{key!r:.80} cannot be changed in that way. These can: {known}.")
    return data[key]


def _edited(key: str, old: Sequence[Any], gone: Sequence[Any], added: Sequence[Any]) -> list[Any]:
    """New items take the place of the first that goes, since the order of mocks matters."""
    if key == "mocks":
        gone, added = ([_MOCK | m if isinstance(m, dict) else m for m in s] for s in (gone, added))
    goes = [(item["id"] if key == "accepted" else item) in gone for item in old]
    kept = [item for item, is_gone in zip(old, goes, strict=True) if not is_gone]
    new = [item for n, item in enumerate(added) if item not in kept and item not in added[:n]]
    place = goes.index(True) if any(goes) else len(kept)
    return [*kept[:place], *new, *kept[place:]]


def _check_storable(value: Any, depth: int = 0) -> None:
    if value is None:
        raise BotsimError("Test data cannot hold null. Leave that entry out.")
    if depth > _DEPTH:
        raise BotsimError(f"Test data may be nested {_DEPTH} levels deep at most.")
    if isinstance(value, Mapping | list | tuple):
        for item in value.values() if isinstance(value, Mapping) else value:
            _check_storable(item, depth + 1)


def takes_parameters(platform: core.Platform) -> bool:
    return "parameters" in fields_dict(platform.options)


@route("GET", "/projects/<project>/overlay")
def get_overlay(service: Service, project: Project) -> Any:
    """Get a project's corrections and test data, as `botsim.overlay.toml` holds them."""
    return asdict(core.read_overlay(service.store.overlay(project)))


@route("PATCH", "/projects/<project>/overlay")
def change_overlay(service: Service, project: Project, body: OverlayChange) -> Any:
    """Change entries of the overlay. Jobs that start later use them.

    `set` has entries for its tables, where null removes one. `add` and `remove` have items for its
    lists, such as records and mocks. What is added takes the place of what is removed. With
    `language`, all of this is done to that language's table. An accepted finding is removed by its
    id, and the bot's runs are then reported again.
    """
    platform = service.offers.platforms.get(project.platform or "")
    given = any(value is not None for value in body.set.get("parameters", {}).values())
    if given and platform and not takes_parameters(platform):
        raise BotsimError(f"A bot of the platform {platform.name!r} takes no session parameters.")
    if "accepted" in body.remove:
        acceptances.adopt(service.store, project)
    overlay = service.store.edit_overlay(project, body.apply)
    service.jobs.updates.wake()
    return asdict(overlay)


@route("GET", "/runs/<run>/blockers")
def list_blockers(service: Service, run: RunRow) -> Any:
    """List the slots and calls that need test data, the one that opens the most parts first.

    A run that was played tells by its conversations, and any other by its design, after the job
    `blockers`.
    """
    folder = service.store.run(run)
    if folder.has("episodes.jsonl"):
        overlay = core.read_overlay(service.store.overlay(run.project))
        return [blocker._asdict() for blocker in core.find_blockers(folder, overlay)]
    if not folder.has(BLOCKERS):
        raise Conflict("This run was not played, so it needs the job `blockers` first.")
    return core.read_json(folder.folder / BLOCKERS)
