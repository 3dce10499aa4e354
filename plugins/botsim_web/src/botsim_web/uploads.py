"""Taking files from web users. They are stored as they came, and unpacked only for a job."""

import re
import shutil
import stat
import zipfile
from pathlib import Path, PureWindowsPath
from typing import IO

from botsim_core import BotsimError, TooLarge, check_zip
from botsim_web.config import MEGABYTE, Limits
from botsim_web.db.tables import Project, Upload, new_id
from botsim_web.store import Store

_NAME_BYTES = 160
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
    path = folder / plain_name(name)
    with path.open("wb") as file:
        while chunk := stream.read(MEGABYTE):
            if file.tell() + len(chunk) > limits.upload_mb * MEGABYTE:
                raise TooLarge(too_large(limits))
            file.write(chunk)
    if not path.stat().st_size:
        raise BotsimError(f"{path.name} is empty. Export the bot again, and upload that file.")
    if path.suffix.lower() in _OTHER_ARCHIVES:
        raise BotsimError(f"{path.name} is an archive, but not a zip. Upload a zip of its files.")
    if path.suffix.lower() == ".zip" or zipfile.is_zipfile(path):
        _check_zip(path, limits)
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
