"""The file and the line of each finding.

A parser tells where a part begins, if that. A finding quotes the words that are at fault, so its
line is the one of that part at which they stand, or else the one that names the part.
"""

import glob
import re
from collections import Counter
from collections.abc import Iterable, Iterator
from functools import cached_property
from pathlib import Path

from attrs import evolve

from botsim_core.api.element import Element, Kind
from botsim_core.api.errors import BotsimError
from botsim_core.api.finding import Finding
from botsim_core.api.terms import Place
from botsim_core.design.index import Index
from botsim_core.io.export_files import ExportFiles
from botsim_core.io.files import read_text
from botsim_core.text.language_codes import root_of
from botsim_core.text.source_lines import SourceText, Words

_LINED = re.compile(r"(.+?):(\d{1,9})(?:, (.*))?", re.DOTALL)
_LOGGED = re.compile(r"(.+?), (?:line (\d{1,9})|row \d+)(?:, (item \d+))?")
_QUOTED = re.compile(r'(?<![^\s(])"(.+?)"(?![^\s.,;:)?`])')
_QUOTES = 8


class Locator:
    """Reads only files that lie within the export, whatever its places name."""

    def __init__(self, index: Index, files: ExportFiles) -> None:
        self.index = index
        self.files = files
        self._texts: dict[Path, SourceText] = {}

    def located(self, findings: Iterable[Finding]) -> tuple[Finding, ...]:
        return tuple(f if f.place else evolve(f, place=self._of(f)) for f in findings)

    def _of(self, finding: Finding) -> Place | None:
        quotes = (text.strip(".") for text in _QUOTED.findall(finding.message))
        # An intent that is the subject is only the rival of the one at fault.
        subject = None if finding.subject in self.index.intents else finding.subject
        told = [text for text in quotes if text not in self._names or text == subject]
        # A message quotes first what is at fault, and then what it is compared with.
        wanted = [
            Words(text, 1 / rank, loose=text == finding.subject)
            for rank, text in enumerate(dict.fromkeys((*told[:_QUOTES], finding.subject)), 1)
        ]
        language = finding.languages[0] if finding.languages else ""
        return self.place(finding.where, finding.element, wanted, language)

    def place(
        self, where: str, element: str, wanted: Iterable[Words] = (), language: str = ""
    ) -> Place | None:
        """Return the place that `where` names, with a line. None means that no file is known."""
        given, part = self._given(where), self.index.part(element)
        if given.line and (is_teams(element) or _LOGGED.fullmatch(where)):
            return given
        if given.line and not self.files.find(given.file):
            # A file of the same project may lie beside the export.
            is_stray = part is not None and self.files.roots and not given.file.startswith("..")
            if not is_stray:
                return given
        for known in (given, part.place if part else Place(), Place(file=self.main_file)):
            if (path := self.files.find(known.file)) and path.is_file():
                own, line = self._line(path, known, Element(element), [*wanted], language)
                file = Path(known.file).parent / own.relative_to(path.parent)
                return Place(file=file.as_posix(), line=line, element=given.element)
        return None

    def _given(self, where: str) -> Place:
        """Read a place back from its text. The name of a file may hold a comma."""
        if found := _LOGGED.fullmatch(where):
            row = where[found.end(1) + 2 :] if found[2] is None else found[3]
            return Place(file=found[1], line=int(found[2] or 1), element=row or "")
        cuts = [*(found.start() for found in re.finditer(", ", where)), len(where)]
        if file := next((where[:at] for at in cuts if self.files.find(where[:at])), ""):
            return Place(file=file, element=where[len(file) + 2 :])
        if found := _LINED.fullmatch(where):
            return Place(file=found[1], line=int(found[2]) or 1, element=found[3] or "")
        return Place(element=where)

    def _line(
        self, path: Path, known: Place, element: Element, wanted: list[Words], language: str
    ) -> tuple[Path, int]:
        text = self._text(path)
        if known.line:
            line, lines = known.line, text.block(known.line)
        else:
            defined = (text.definition(name, element.prefix) for name in _names(known, element))
            line, lines = next(filter(None, defined), (1, text.whole))
        places = [(path, lines)]
        if element.kind in (Kind.INTENT, Kind.ENTITY):
            code = language or self.index.design.language
            places += ((other, self._text(other).whole) for other in self._beside(path, code))
        found = ((self._text(own).find(wanted, lines), own) for own, lines in places)
        best = max(((m.score, own, m.line) for m, own in found if m), default=None)
        return best[1:] if best else (path, line)

    def _beside(self, path: Path, language: str) -> Iterator[Path]:
        """Yield the files that hold a part's phrases or values in one language."""
        codes = {language.casefold(), root_of(language).casefold()}
        near = path.parent.glob(
            "*/*.*" if path.parent.name == path.stem else f"{glob.escape(path.stem)}_*_*.*"
        )
        for other in sorted(near):
            tail = other.stem.removeprefix(f"{path.stem}_").casefold()
            if tail.partition("_")[2] in codes or tail in codes:
                yield from filter(None, [self.files.find(str(other))])

    def _text(self, path: Path) -> SourceText:
        if path not in self._texts:
            try:
                self._texts[path] = SourceText(read_text(path))
            except BotsimError:
                self._texts[path] = SourceText("")
        return self._texts[path]

    @cached_property
    def _names(self) -> set[str]:
        """A message quotes the names of other parts too, and those are no evidence."""
        index = self.index
        ids = (*index.nodes, *index.intents, *(entity.id for entity in index.design.entities))
        ids += (*index.transitions, *index.subagents.tools, *index.design.languages)
        names = {name for whole in ids for name in (whole, *whole.split("/"))}
        return names | self.index.user_slots

    @cached_property
    def main_file(self) -> str:
        """The file that stands for the whole bot, or "" if the export is not at hand."""
        design = self.index.design
        if self.files.single:
            return self.files.single.name
        start = self.index.nodes.get(design.start)
        used = Counter(node.place.file for node in design.nodes)
        used.update(intent.place.file for intent in design.intents)
        own = (path.name for root in self.files.roots for path in sorted(root.glob("design.json")))
        names = (start.place.file if start else "", *(name for name, _ in used.most_common()), *own)
        return next((n for n in names if (path := self.files.find(n)) and path.is_file()), "")


def is_teams(element: str) -> bool:
    """It is a rule or a test, whose file is named from the working folder."""
    return Element(element).prefix in ("rule", "test")


def _names(place: Place, element: Element) -> list[str]:
    """A place names its part after the part's kind, as in `entity type city`."""
    words = place.element.partition(", ")[0].split(" ")
    tails = (" ".join(words[n:]).strip('"') for n in (1, 2, 0))
    return [name for name in dict.fromkeys((element.name, *tails)) if name]
