"""Getting at an export as people hand it over: zipped, or inside other folders."""

import re
import tempfile
import zipfile
import zlib
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from pathlib import Path

from botsim_core.api import limits
from botsim_core.api.errors import BotsimError, TooLarge
from botsim_core.io.files import too_deep
from botsim_core.text.words import some

# What macOS and Windows leave in folders and zips.
_STRAYS = ("__macosx", ".ds_store", "thumbs.db", "desktop.ini")
_ENTRY_MARK = b"PK\x01\x02"
_UTF8_FLAG = 0x800
_OUTSIDE = re.compile(r"^(?:[A-Za-z]:)?/|(?:^|/)\.\.(?:/|$)")
_UNREADABLE = (zipfile.BadZipFile, zlib.error, RuntimeError, ValueError, EOFError, OSError)


@contextmanager
def open_source(source: Path, recognises: Callable[[Path], object] = bool) -> Iterator[Path]:
    """Yield an export as a file or folder. A zip is unpacked to a scratch folder for the while.

    A zip's one wrapper folder is dropped, and so is each further one around what `recognises`
    takes for an export. `source` may lead into a zip, as `two.zip/a` does. Errors name the zip,
    not the scratch folder.
    """
    if not is_at_hand(source):
        raise BotsimError(f"{source} does not exist. Give the path of the bot's export.")
    if (archive := zip_of(source)) is None:
        yield _unwrapped(source, recognises)
        return
    with tempfile.TemporaryDirectory(prefix="botsim-") as scratch:
        folder = Path(scratch) / archive.stem
        _unpack(archive, folder)
        try:
            chosen = _part_of(folder, source.relative_to(archive))
            yield _checked(_unwrapped(chosen, recognises), folder, recognises)
        except BotsimError as error:
            error.args = (error.problem.replace(str(folder), str(archive)),)
            raise error from None


def is_at_hand(source: Path) -> bool:
    """Tell whether an export is there, or the zip that its path leads into."""
    return source.exists() or zip_of(source) is not None


def zip_of(source: Path) -> Path | None:
    file = next((path for path in (source, *source.parents) if path.is_file()), None)
    return file if file and (file.suffix.lower() == ".zip" or zipfile.is_zipfile(file)) else None


def _part_of(folder: Path, inner: Path) -> Path:
    """The path in a zip may leave out its wrapper folders, as messages about its files do."""
    if not any(path.is_file() for path in folder.rglob("*")):
        raise BotsimError(f"{folder} is an empty zip. Export or zip the bot again.")
    if not inner.parts:
        return _lone_entry(folder) or folder
    level = folder
    while ".." in inner.parts or not (level / inner).exists():
        if (lone := _lone_entry(level)) is None or not lone.is_dir():
            names = some(sorted(path.name for path in level.iterdir()))
            raise BotsimError(f"{folder} has no {inner.as_posix()!r}. It has {names}.")
        level = lone
    return level / inner


def _checked(export: Path, folder: Path, recognises: Callable[[Path], object]) -> Path:
    """Name a zip inside the zip, unless what lies beside it is an export."""
    files = [export] if export.is_file() else sorted(filter(Path.is_file, export.rglob("*")))
    inner = [path for path in files if path.suffix.lower() == ".zip"]
    if not inner:
        return export
    with suppress(Exception):
        if len(inner) < len(files) and recognises(export):
            return export
    names = some(path.relative_to(folder).as_posix() for path in inner)
    raise BotsimError(
        f"{folder} has a zip inside it ({names}), and that is not opened. Unpack the outer zip, "
        "and give the inner one."
    )


def check_zip(
    path: Path, most_bytes: int = limits.ZIP_BYTES, most_entries: int = limits.ZIP_ENTRIES
) -> list[zipfile.ZipInfo]:
    """Return the entries of a zip that is safe to unpack, or raise `BotsimError`.

    That is a `TooLarge` if it expands past `most_bytes`, or has more than `most_entries`.
    """
    with _reading(path):
        return safe_entries(path, most_bytes, most_entries)


def safe_entries(path: Path, most_bytes: int, most_entries: int) -> list[zipfile.ZipInfo]:
    """Do as `check_zip` does, but leave the errors of a broken file to the caller."""
    too_large = TooLarge(
        f"{path} expands past the limit of {most_bytes >> 20} MB. Leave out what is not needed, "
        "such as trained models."
    )
    too_many = TooLarge(
        f"{path} is over the limit of {most_entries:,} entries. Leave out folders such as .git."
    )
    if path.stat().st_size > most_bytes:
        raise too_large
    # Merely to open a zip of millions of entries would take gigabytes. Zips within it have
    # these marks too, so the count is rough.
    with path.open("rb") as file:
        chunks = iter(partial(file.read, limits.MEGABYTE), b"")
        if sum(chunk.count(_ENTRY_MARK) for chunk in chunks) > 2 * most_entries:
            raise too_many
    with zipfile.ZipFile(path) as archive:
        entries = archive.infolist()
    if len(entries) > most_entries:
        raise too_many
    if sum(entry.file_size for entry in entries) > most_bytes:
        raise too_large
    for entry in entries:
        # Only with these two does zipfile unpack no more than an entry declares.
        if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise BotsimError(
                f"{path} is compressed in an unusual way. Zip it again with the default settings."
            )
        if entry.flag_bits & 1:
            raise BotsimError(f"{path} has a password. Zip it again without one.")
        if _OUTSIDE.search(name := _name(entry)):
            raise BotsimError(
                f"{path} has an entry outside its folder: {name!r:.200} leads outside the zip. "
                "Zip the export's own folder again."
            )
        if name.count("/") >= limits.NESTING:
            raise too_deep(path)
    return entries


@contextmanager
def _reading(path: Path) -> Iterator[None]:
    try:
        yield
    except _UNREADABLE as error:
        raise BotsimError(
            f"{path} is not a readable zip file: {error}. It may have been cut off: download or "
            "zip it again."
        ) from None


def _unpack(source: Path, folder: Path) -> None:
    check_zip(source, limits.ZIP_BYTES, limits.ZIP_ENTRIES)
    with _reading(source), zipfile.ZipFile(source) as archive:
        folder.mkdir()
        for entry in archive.infolist():
            entry.filename = _name(entry)
            if entry.filename and not any(map(_is_stray, entry.filename.split("/"))):
                archive.extract(entry, folder)


def _name(entry: zipfile.ZipInfo) -> str:
    """Names are UTF-8, which macOS does not flag. Other bytes are spelt out, as in `f%81r`."""
    stored = entry.orig_filename.encode("utf-8" if entry.flag_bits & _UTF8_FLAG else "cp437")
    return stored.replace(b"\\", b"/").decode(errors="backslashreplace").replace("\\x", "%")


def _is_stray(name: str) -> bool:
    return name.lower() in _STRAYS or name.startswith("._")


def _lone_entry(folder: Path) -> Path | None:
    entries = list(islice((p for p in folder.glob("*") if not _is_stray(p.name)), 2))
    return entries[0] if len(entries) == 1 else None


def levels_of(outer: Path) -> list[Path]:
    """Return a path, then the one entry that it holds, and so on inwards."""
    levels = [outer]
    while inner := _lone_entry(levels[-1]):
        levels.append(inner)
    return levels


def _unwrapped(outer: Path, recognises: Callable[[Path], object]) -> Path:
    """A lone folder may be the export's own, such as `stories/`, so the outermost export wins."""
    levels = levels_of(outer)
    for level in levels if levels[1:] else ():
        # Whatever goes wrong here is reported when the export is read.
        with suppress(Exception):
            if recognises(level):
                return level
    return outer
