"""Taking files from web users. They are stored as they came, and unpacked only for a job."""

import re
import shutil
import stat
import zipfile
from pathlib import Path, PureWindowsPath
from typing import IO

from botsim_core import BotsimError
from botsim_web.config import MEGABYTE, Limits
from botsim_web.db.tables import Project, Upload, new_id
from botsim_web.errors import TooLarge
from botsim_web.store import Store

_NAME_BYTES = 160
# Each entry of a zip's directory begins so.
_ENTRY = b"PK\x01\x02"
_OTHER_ARCHIVES = (".7z", ".rar", ".tar", ".gz", ".tgz", ".bz2", ".xz")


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
    path, entries = folder / plain_name(name), 0
    with path.open("wb") as file:
        while chunk := stream.read(MEGABYTE):
            entries += chunk.count(_ENTRY)
            if file.tell() + len(chunk) > limits.upload_mb * MEGABYTE:
                raise TooLarge(too_large(limits))
            file.write(chunk)
    if not path.stat().st_size:
        raise BotsimError(f"{path.name} is empty. Export the bot again, and upload that file.")
    if path.suffix.lower() in _OTHER_ARCHIVES:
        raise BotsimError(f"{path.name} is an archive, but not a zip. Upload a zip of its files.")
    if path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
        # Counted in passing, since merely to open a zip of millions of entries takes gigabytes.
        _check_count(path, entries // 2, limits)
        _check_zip(path, limits)
    return path


def _check_count(path: Path, count: int, limits: Limits) -> None:
    if count > limits.entries:
        raise TooLarge(
            f"{path.name} is over the limit of {limits.entries} entries. Zip only the bot's "
            "export, without folders such as .git."
        )


def _check_zip(path: Path, limits: Limits) -> None:
    try:
        with zipfile.ZipFile(path) as archive:
            entries = archive.infolist()
    except (zipfile.BadZipFile, ValueError, NotImplementedError, OSError):
        raise BotsimError(
            f"{path.name} is not a whole zip file. It may have been cut off: download or zip the "
            "export again."
        ) from None
    _check_count(path, len(entries), limits)
    if sum(entry.file_size for entry in entries) > limits.expanded_mb * MEGABYTE:
        raise TooLarge(
            f"{path.name} expands past the limit of {limits.expanded_mb} MB. Leave out what is not "
            "the bot's design, such as trained models."
        )
    for entry in entries:
        if fault := _fault_of(entry):
            raise BotsimError(f"{path.name}: its entry {entry.filename!r:.200} {fault}")
    files = [e.filename for e in entries if not e.is_dir() and "__MACOSX" not in e.filename]
    if len(files) == 1 and files[0].lower().endswith(".zip"):
        raise BotsimError(f"{path.name} holds only another zip. Upload {files[0]!r:.200} itself.")


def _fault_of(entry: zipfile.ZipInfo) -> str | None:
    name = PureWindowsPath(entry.filename)
    if name.anchor or ".." in name.parts:
        return "leads outside the zip. Zip the export's own folder again."
    if stat.S_ISLNK(entry.external_attr >> 16):
        return "is a link. Zip the file that it leads to, in its place."
    if entry.flag_bits & 1:
        return "has a password. Zip the export again without one."
    # Only these two are unpacked a piece at a time, so that the declared size is a true bound.
    if entry.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
        return "is compressed in an unusual way. Zip the export again with the default settings."
    return None


def keep(store: Store, project: Project, path: Path, kind: str, demo: str | None = None) -> Upload:
    """Copy a file that was received, or a demo's folder, into a project."""
    upload = Upload(id=new_id(), project_id=project.id, kind=kind, name=path.name, demo=demo)
    folder = store.folder(upload)
    folder.mkdir(parents=True)
    try:
        (shutil.copytree if path.is_dir() else shutil.copyfile)(path, store.file(upload))
        upload.size = sum(file.stat().st_size for file in folder.rglob("*") if file.is_file())
        return store.add(upload)
    except BaseException:
        shutil.rmtree(folder, ignore_errors=True)
        raise
