"""The files that the places of a design name, as they lie on disk."""

import os
from collections.abc import Iterator
from contextlib import ExitStack, contextmanager, suppress
from pathlib import Path

from botsim_core.api.errors import BotsimError
from botsim_core.io.archives import levels_of, open_source


class ExportFiles:
    """`path` is an export that is no zip, or None if there is none at hand."""

    def __init__(self, path: Path | None) -> None:
        levels = levels_of(path.resolve()) if path else []
        self.single = levels[-1] if levels and levels[-1].is_file() else None
        # Places are relative to a folder, and a zip or a team may have wrapped that in others.
        self.roots = list(dict.fromkeys(p.parent if p.is_file() else p for p in levels))

    def find(self, name: str, *, beyond: bool = False) -> Path | None:
        """Return the file or folder of that name. Only with `beyond` may it lie outside."""
        for root in self.roots if name else ():
            path = Path(os.path.normpath(root / name))
            with suppress(OSError, ValueError, RuntimeError):
                if (beyond or path.resolve().is_relative_to(root)) and path.exists():
                    return path
        return None


@contextmanager
def export_files(source: str | Path) -> Iterator[ExportFiles]:
    """Yield the files of an export, or none if it has gone since it was run."""
    with ExitStack() as stack:
        path = None
        with suppress(BotsimError):
            path = stack.enter_context(open_source(Path(source))) if source else None
        yield ExportFiles(path)
