"""Replies, kept by a hash of their request. The request itself is not kept."""

import hashlib
import json
import os
import tempfile
from contextlib import suppress
from pathlib import Path
from typing import Any, NamedTuple

from platformdirs import user_cache_path

from botsim_core import BotsimError


class Reply(NamedTuple):
    """A model's text, and the tokens that it once cost."""

    text: str
    prompt_tokens: int
    reply_tokens: int


def key_of(request: Any) -> str:
    return hashlib.sha256(json.dumps(request, sort_keys=True).encode()).hexdigest()


class Cache:
    """One file for each reply, so that any number of workers and runs can share the folder."""

    def __init__(self, folder: str | None) -> None:
        default = user_cache_path("botsim") / "llm"
        self.folder = default if folder is None else Path(folder).expanduser() if folder else None
        self._held: dict[str, Reply] = {}
        try:
            if self.folder:
                self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
        except OSError as error:
            raise self._unwritable(error) from None

    def get(self, key: str) -> Reply | None:
        """A damaged file is as good as none."""
        if self.folder is None:
            return self._held.get(key)
        with suppress(OSError, ValueError):
            match json.loads((self.folder / f"{key}.json").read_bytes()):
                case [str(text), int(prompt), int(reply)]:
                    return Reply(text, prompt, reply)
        return None

    def keep(self, key: str, reply: Reply) -> Reply:
        """Return the reply that counts: another worker's, if that was there first."""
        if self.folder is None:
            return self._held.setdefault(key, reply)
        if earlier := self.get(key):
            return earlier
        try:
            handle, name = tempfile.mkstemp(dir=self.folder, suffix=".part")
            with os.fdopen(handle, "w") as file:
                json.dump(reply, file)
            Path(name).replace(self.folder / f"{key}.json")
        except OSError as error:
            raise self._unwritable(error) from None
        return reply

    def _unwritable(self, error: OSError) -> BotsimError:
        return BotsimError(
            f"The model's replies cannot be kept in {self.folder}: {error.strerror}. Name another "
            'folder in llm.cache, or "" for none.',
            setting="llm.cache",
        )
