"""The rows of a CSV, TSV or xlsx file, one at a time and each with its line."""

import csv
import warnings
from collections import deque
from collections.abc import Callable, Iterable, Iterator, Sequence
from itertools import islice
from pathlib import Path
from typing import Any, TextIO, TypeAlias

from botsim_core import BotsimError, BrokenRow, check_zip
from botsim_suites.logs.rows import LONGEST_ROW, NOT_UTF8, Row, is_undecoded, label, text_of

IsHeader: TypeAlias = Callable[[Sequence[str]], bool]

_SEPARATORS = ",;\t|"
# The header is looked for among this many rows that are not empty.
_TITLE_ROWS = 20
WORKBOOK_BYTES, _WORKBOOK_ENTRIES = 512 << 20, 1000
# A small file can name a far row or column, and openpyxl yields all the empty cells before it.
SHEET_ROWS, SHEET_CELLS = 1_048_576, 20_000_000
_QUOTES = "a cell that begins with a quotation mark must end with one, and double those inside it"
_TOO_MANY = "it has more cells than the header. Put quotation marks around a text with a separator"


class _Lines:
    """Lines that can be given back, for when an open quotation has swallowed the rows after it."""

    def __init__(self, file: TextIO, number: int) -> None:
        self.file = file
        self.number = number
        self.taken: list[str] = []
        self._again: deque[str] = deque()

    def __iter__(self) -> "_Lines":
        return self

    def __next__(self) -> str:
        if not (line := self._again.popleft() if self._again else self.file.readline(LONGEST_ROW)):
            raise StopIteration
        self.taken.append(line)
        self.number += 1
        return line

    def keep_first(self) -> None:
        self._again.extendleft(reversed(self.taken[1:]))
        self.number -= len(self.taken) - 1


def separated_rows(file: TextIO, name: str, is_header: IsHeader) -> Iterator[Row | BrokenRow]:
    """The separator is the one that splits a line into the titles of a log."""
    numbered = enumerate(iter(lambda: file.readline(100_000), ""), 1)
    filled = (item for item in numbered if item[1].strip(f"{_SEPARATORS} \n"))
    headers = (
        (number, separator, cells)
        for number, line in islice(filled, _TITLE_ROWS)
        for separator in _SEPARATORS
        if is_header(cells := next(csv.reader([line], delimiter=separator, skipinitialspace=True)))
    )
    if (header := next(headers, None)) is None:
        return
    number, separator, titles = header
    _check_titles(titles, f"{name}, line {number}")
    lines = _Lines(file, number)
    reader = csv.reader(lines, delimiter=separator, skipinitialspace=True, strict=True)
    while True:
        where, flaw = f"{name}, line {lines.number + 1}", ""
        lines.taken = []
        try:
            cells = _next_row(reader)
        except StopIteration:
            return
        except csv.Error:
            lines.keep_first()
            cells, flaw = lines.taken[0].rstrip("\n").split(separator), _QUOTES
        if any(map(is_undecoded, lines.taken)):
            flaw = flaw or NOT_UTF8
        if any(map(str.strip, cells[len(titles) :])):
            flaw = flaw or _TOO_MANY
        if cells != titles and any(map(str.strip, cells)):
            yield _row(where, titles, cells, flaw)


def workbook_rows(path: Path, is_header: IsHeader) -> Iterator[Row]:
    """Every sheet that has the header is read."""
    from openpyxl import load_workbook

    check_zip(path, WORKBOOK_BYTES, _WORKBOOK_ENTRIES)
    try:
        with path.open("rb") as file:
            with warnings.catch_warnings(action="ignore"):
                sheets = load_workbook(file, read_only=True, data_only=True).worksheets
            for sheet in sheets:
                yield from _below_header(_cells(sheet, f"{path}, sheet {sheet.title}"), is_header)
    except (BotsimError, OSError):
        raise
    except Exception as error:  # openpyxl raises whatever its zip, XML and number parsers do
        raise BotsimError(f"{path} is not a readable workbook: {type(error).__name__}.") from None


def _cells(sheet: Any, name: str) -> Iterator[tuple[str, list[str]]]:
    from openpyxl.utils.escape import unescape

    # Some programs write a wrong size, which would cut the sheet short.
    sheet.reset_dimensions()
    count = 0
    for number, values in enumerate(sheet.iter_rows(values_only=True), 1):
        if number > SHEET_ROWS or (count := count + len(values)) > SHEET_CELLS:
            raise BotsimError(
                f"{name} is over the limit of {SHEET_ROWS:,} rows and {SHEET_CELLS:,} cells. "
                "Save it as CSV."
            )
        if values.count(None) == len(values):
            continue
        if any(cells := [unescape(text_of(value)) for value in values]):
            yield f"{name}, row {number}", cells


def _below_header(rows: Iterable[tuple[str, list[str]]], is_header: IsHeader) -> Iterator[Row]:
    rows = iter(rows)
    for where, titles in islice(rows, _TITLE_ROWS):
        if is_header(titles):
            _check_titles(titles, where)
            yield from (_row(at, titles, cells) for at, cells in rows if cells != titles)


def _check_titles(titles: Sequence[str], where: str) -> None:
    labels = [label(title) for title in titles if label(title)]
    if twice := [name for name in labels if labels.count(name) > 1]:
        raise BotsimError(f"{where}: two columns are named {twice[0]!r}. Rename one.")


def _row(where: str, titles: Sequence[str], cells: Sequence[str], flaw: str = "") -> Row:
    return Row(where, dict.fromkeys(titles, "") | dict(zip(titles, cells, strict=False)), 0, flaw)


def _next_row(reader: Iterator[list[str]]) -> list[str]:
    """One cell of a BigQuery row holds a whole response. Other sheets keep their own limit."""
    usual = csv.field_size_limit(LONGEST_ROW)
    try:
        return next(reader)
    finally:
        csv.field_size_limit(usual)
