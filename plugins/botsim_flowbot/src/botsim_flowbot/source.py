"""Finding the bot's file."""

import re
from pathlib import Path

from botsim_core import BotsimError

# Looking for the key, not parsing, lets a broken file be recognised and get a precise message.
_MARK = re.compile(rb"""(?:^(?:\xef\xbb\xbf)?|\r|[{,]\s*)["']?flowbot["']?\s*:""", re.MULTILINE)
_SCANNED_BYTES = 1 << 22


def _is_marked(path: Path) -> bool:
    if path.suffix.lower() not in (".yaml", ".yml", ".json") or not path.is_file():
        return False
    try:
        with path.open("rb") as file:
            return _MARK.search(file.read(_SCANNED_BYTES)) is not None
    except OSError:
        return False


def bot_files(source: Path) -> list[Path]:
    """Return `source` if it is a flowbot file, or those that lie directly in it."""
    return [path for path in (source, *sorted(source.glob("[!.]*"))) if _is_marked(path)]


def bot_file(source: Path) -> Path:
    """Return the one file that `source` stands for."""
    if not source.is_dir():
        return source
    files = bot_files(source)
    if not files:
        raise BotsimError(f"{source} holds no YAML or JSON file with the key 'flowbot'.")
    if len(files) > 1:
        names = ", ".join(path.name for path in files)
        raise BotsimError(f"{source} holds several bots ({names}). Give the path of one.")
    return files[0]
