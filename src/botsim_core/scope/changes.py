"""What differs between the base and the present export, and so is to be played."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from botsim_core.api.design import Entity, Intent, Say, flatten
from botsim_core.api.element import Element
from botsim_core.design.graph import Graph
from botsim_core.scope.differences import (
    Difference,
    Listed,
    differences,
    differs_as_a_whole,
    parts_of,
)
from botsim_core.scope.file_edits import is_explained, words_in
from botsim_core.scope.impact import Impact
from botsim_core.scope.pairing import Pairing
from botsim_core.text.words import quote, some


class Changed(NamedTuple):
    """The two versions of one language."""

    pairing: Pairing
    differences: Sequence[Difference]
    impact: Impact


def compare_designs(
    old: Mapping[str, Graph],
    new: Mapping[str, Graph],
    files: Sequence[str],
    versions: Mapping[str, tuple[Path, Path]],
) -> tuple[dict[str, Changed], str]:
    """Return each language that both have, and why the whole bot must be played, if it must.

    `files` are those of the export that differ, and `versions` has those that both sides have.
    """
    result, why = dict[str, Changed](), ""
    for code in (code for code in new if code in old):
        pairing = Pairing(old[code].index, new[code].index)
        result[code] = own = Changed(pairing, differences(pairing), Impact(new[code], pairing))
        for difference in own.differences:
            own.impact.add(difference)
        own.impact.add_overlay(pairing.old.overlay, pairing.new.overlay)
        if own.impact.whole:
            why = "the overlay file has changed in what bears on every conversation"
        kept = {(item.id, item.covers) for item in pairing.new.overlay.accepted}
        if any((item.id, item.covers) not in kept for item in pairing.old.overlay.accepted):
            why = "the overlay file no longer accepts all that it did"
        if differs_as_a_whole(pairing) or (pairing.new.design.loose and own.differences):
            why = "the export has changed in what bears on every conversation"
    unknown = _add_unexplained(list(result.values()), files, versions)
    if unknown and not why:
        why = f"what {some(map(quote, unknown))} can affect is not known"
    return result, why


def _add_unexplained(
    languages: Sequence[Changed], files: Sequence[str], versions: Mapping[str, tuple[Path, Path]]
) -> list[str]:
    """A file may differ in what no design holds, such as a threshold. All its parts are played.

    Return those of such files that have no part.
    """
    explained: set[str] = set()
    words: set[str] = set()
    folders: set[PurePosixPath] = set()
    for _, found, _ in languages:
        for before, after, _ in (each for each in found if each.depth != "hints"):
            for part in (before, after):
                explained.update(_files(part) if part else ())
                words.update(words_in(part))
                # Phrases and values may stand in files of their own, beside or below.
                if isinstance(part, Intent | Entity) and part.place.file:
                    folders.add(PurePosixPath(part.place.file).parent)
    explained = {n for n in explained & versions.keys() if is_explained(*versions[n], words)}
    left, placed = set(files) - explained, set[str]()
    for pairing, _, impact in languages if left else ():
        now = {part.element: part for part in parts_of(pairing.new)}
        held: dict[str, list[Element]] = defaultdict(list)
        for part in parts_of(pairing.old):
            for name in _files(part):
                held[name].append(pairing.later.get(part.element, Element()))
        for part in now.values():
            for name in _files(part):
                held[name].append(part.element)
        placed |= held.keys()
        for element in {element for name in left for element in held.get(name, ())} & now.keys():
            impact.add_as_is(now[element])
    folders.discard(PurePosixPath())
    return sorted(n for n in left - placed if folders.isdisjoint(PurePosixPath(n).parents))


def _files(part: Listed) -> Iterator[str]:
    yield part.place.file
    for action in flatten(getattr(part, "actions", ()) or getattr(part, "prompt", ())):
        if isinstance(action, Say) and action.place:
            yield action.place.file
    if subagent := getattr(part, "subagent", None):
        yield from (example.place.file for example in subagent.examples)
