"""Writing and deleting the files of a run's stages, and telling when they have changed."""

import hashlib
from contextlib import suppress
from typing import Any

from botsim_core.io.records import dump, to_json
from botsim_core.runs.folder import Run, stored_languages
from botsim_core.runs.layout import LANGUAGES, files_from


def write_json(run: Run, name: str, record: Any) -> None:
    run.write(name, to_json(dump(record), indent=1) + "\n")


def clear(run: Run, stage: str) -> None:
    """Delete the files of a stage and of those after it, the manifest last."""
    languages = stored_languages(run)
    for name in reversed(files_from(stage, languages)):
        with suppress(FileNotFoundError, NotADirectoryError):
            (run.folder / name).unlink()
    for code in languages[1:]:
        with suppress(OSError):
            (run.folder / LANGUAGES / code).rmdir()
            (run.folder / LANGUAGES).rmdir()


def digest_of(run: Run) -> str:
    """Return a name for the content of the designs and the goals."""
    digests = []
    further = (f"{LANGUAGES}/{code}/design.json" for code in stored_languages(run)[1:])
    for name in ("design.json", "goals.jsonl", *further):
        with (run.folder / name).open("rb") as file:
            digests.append(hashlib.file_digest(file, "sha256").hexdigest()[:16])
    return "-".join(digests)
