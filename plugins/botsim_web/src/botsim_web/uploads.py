"""Taking files from web users. They are stored as they came, and unpacked only for a job."""

import gzip
import re
import shutil
import stat
import zipfile
import zlib
from contextlib import suppress
from pathlib import Path, PureWindowsPath
from typing import IO, Any

from botsim_core import BotsimError, TooLarge, check_zip, open_source, quote
from botsim_web.config import MEGABYTE, Limits
from botsim_web.db.tables import Project, Upload, new_id
from botsim_web.store import Store

_NAME_BYTES = 160
_OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".gz", ".tgz", ".bz2", ".xz")
_LOGS = (".json", ".jsonl", ".ndjson", ".csv", ".tsv", ".txt", ".log", ".xlsx", ".xlsm")


def too_large(limits: Limits) -> str:
    return (
        f"The upload is over the limit of {limits.upload_mb} MB. Zip it, and leave out what is "
        "not the bot's design, such as trained models."
    )


def plain_name(name: str) -> str:
    """Return a file's own name: with no folder, and nothing that a file system would mind."""
    path = Path(re.sub(r"[^\w .()+,-]", "_", PureWindowsPath(name).name).strip(". ") or "upload")
    suffix = path.suffix[:16]
    return path.stem.encode()[:_NAME_BYTES].decode(errors="ignore") + suffix


def receive(stream: IO[bytes], name: str, folder: Path, limits: Limits) -> Path:
    """Write a stream into `folder`, and refuse it if it is past a limit or would be unsafe."""
    path = _written(stream, name, folder, limits)
    if not path.stat().st_size:
        raise BotsimError(f"{path.name} is empty. Export it again, and upload that file.")
    if path.suffix.lower() in _OTHER_ARCHIVES:
        raise BotsimError(f"{path.name} is an archive, but not a zip. Upload a zip of its files.")
    if path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
        _check_zip(path, limits)
    return path


def receive_log(stream: IO[bytes], name: str, folder: Path, limits: Limits) -> Path:
    """Return a log's file or, for a zip, a folder with the logs in it."""
    is_gzipped = name.lower().endswith(".gz")
    path = (_written if is_gzipped else receive)(stream, name, folder, limits)
    if path.suffix.lower() == ".zip":
        with open_source(path) as unpacked:
            root = unpacked if unpacked.is_dir() else unpacked.parent
            (path := folder / "unpacked" / path.name).mkdir(parents=True)
            for file in [f for f in root.rglob("*") if f.is_file() and _is_log(f)]:
                (path / file.relative_to(root)).parent.mkdir(parents=True, exist_ok=True)
                file.rename(path / file.relative_to(root))
    files = [file for file in (path, *path.rglob("*")) if file.is_file() and _is_log(file)]
    if not files:
        raise BotsimError(
            f"{quote(path.name)} is no log. A log is a CSV, TSV, JSON, JSON Lines or xlsx file, "
            "or a zip of such files."
        )
    _check_expansion(files, limits)
    return path


def _is_log(path: Path) -> bool:
    return path.name.lower().removesuffix(".gz").endswith(_LOGS)


def _check_expansion(files: list[Path], limits: Limits) -> None:
    """A gzipped file does not tell its true size, so it is unpacked to nowhere."""
    room = limits.expanded_mb * MEGABYTE
    for file in files:
        if file.suffix.lower() == ".gz":
            # Of a file that breaks off, the audit reads what it can and says so.
            with suppress(OSError, EOFError, zlib.error), gzip.open(file) as stream:
                while room >= 0 and (chunk := stream.read(MEGABYTE)):
                    room -= len(chunk)
        elif zipfile.is_zipfile(file):
            room -= sum(entry.file_size for entry in check_zip(file, most_entries=limits.entries))
        else:
            room -= file.stat().st_size
        if room < 0:
            raise TooLarge(
                f"The log expands past the limit of {limits.expanded_mb} MB. Upload a part of it."
            )


def _written(stream: IO[bytes], name: str, folder: Path, limits: Limits) -> Path:
    path = folder / plain_name(name)
    with path.open("wb") as file:
        while chunk := stream.read(MEGABYTE):
            if file.tell() + len(chunk) > limits.upload_mb * MEGABYTE:
                raise TooLarge(too_large(limits))
            file.write(chunk)
    return path


def _check_zip(path: Path, limits: Limits) -> None:
    entries = check_zip(path, limits.expanded_mb * MEGABYTE, limits.entries)
    for entry in entries:
        if stat.S_ISLNK(entry.external_attr >> 16):
            raise BotsimError(
                f"{path.name}: its entry {entry.filename!r:.200} is a link. Zip the file that it "
                "leads to, in its place."
            )
    files = [e.filename for e in entries if not e.is_dir() and "__MACOSX" not in e.filename]
    if len(files) == 1 and files[0].lower().endswith(".zip"):
        raise BotsimError(f"{path.name} holds only another zip. Upload {files[0]!r:.200} itself.")


def keep(
    store: Store, project: Project, path: Path, kind: str, demo: str | None = None, **more: Any
) -> Upload:
    """Copy a file that was received, or a demo's folder, into a project."""
    upload = Upload(
        id=new_id(), project_id=project.id, kind=kind, name=path.name, demo=demo, **more
    )
    folder = store.folder(upload)
    folder.mkdir(parents=True)
    try:
        (shutil.copytree if path.is_dir() else shutil.copyfile)(path, store.file(upload))
        upload.size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
        return store.add(upload)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
