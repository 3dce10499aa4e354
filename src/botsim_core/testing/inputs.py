"""Checks of how a parser meets what is not a clean export of its platform."""

import codecs
import json
import traceback
from collections.abc import Iterator
from contextlib import suppress
from pathlib import Path
from typing import Any

from botsim_core.api.design import BotDesign
from botsim_core.api.errors import BotsimError
from botsim_core.testing.designs import difference, plain
from botsim_core.testing.subject import Breach, Subject, files_of, installed, require
from botsim_core.text.seeds import seeded

# Well-formed files that are no bot.
_FOREIGN = {
    "list.json": b"[1, 2, 3]",
    "null.json": b"null",
    "package.json": b'{"name": "left-pad", "version": "1.0.0"}',
    "compose.yaml": b"services:\n  web:\n    image: web\n",
    "list.yml": b"- one\n- two\n",
    "pom.xml": b"<project><name>shop</name></project>",
    "tool.toml": b"[tool]\nname = 'shop'\n",
    "prices.csv": b"item,price\ntea,2\n",
    "notes.txt": b"Remember to water the plants.\n",
    "logo.png": b"\x89PNG\r\n\x1a\n\x00\xff\xfe",
}
_FILES = 4
_EDITS = 12


def _foreign(subject: Subject) -> Iterator[Path]:
    (folder := subject.folder() / "unrelated files").mkdir()
    for name, content in _FOREIGN.items():
        (folder / name).write_bytes(content)
        yield folder / name
    (empty := subject.folder() / "empty folder").mkdir()
    yield from (folder, empty)


def _parsed(subject: Subject, source: Path, what: str) -> BotDesign | None:
    """Return the design, or None after a clean refusal."""
    try:
        with suppress(BotsimError):
            subject.component.recognises(source)
        design: BotDesign = subject.parser.parse(source)
    except BotsimError:
        return None
    except Exception as error:
        raise Breach(
            f"Given {what}, it crashes:\n{''.join(traceback.format_exception(error, limit=-1))}",
            "Raise a BotsimError that names the file and the fault, and let `recognises` return "
            "False. `read_text`, `read_json`, `read_yaml` and `load_record` raise such errors.",
        ) from None
    return design


def recognition(subject: Subject) -> None:
    """`recognises` claims the platform's own exports, and nothing else."""
    recognises = subject.component.recognises
    require(
        recognises(subject.export),
        f"It does not recognise {subject.export.name}.",
        "Make `recognises` return True for it, or users must pass --platform.",
    )
    demos = (p.demo for p in installed().of_kind("parser") if p.name != subject.name)
    for source in (*_foreign(subject), *(demo.source for demo in demos if demo)):
        try:
            claimed = recognises(source)
        except BotsimError:
            continue
        require(
            not claimed,
            f"It claims {source}, so installing it would break the runs of other platforms.",
            "Look for a key or a file that only your platform's exports have.",
        )


def foreign_input(subject: Subject) -> None:
    """What is no export is refused with a `BotsimError`. `--platform` can send it anything."""
    for source in _foreign(subject):
        what = f"the file {source.name}" if source.is_file() else "a folder with no bot in it"
        require(
            _parsed(subject, source, what) is None,
            f"Given {what}, it returns a design, and an empty bot could pass its tests.",
            "Raise a BotsimError that says what an export must hold.",
        )


def _retyped(data: Any) -> Iterator[tuple[str, Any]]:
    """Yield copies of JSON data that each lack one key, or have one value of another type."""
    if isinstance(data, dict):
        for key, value in data.items():
            yield f"no {key!r}", {k: v for k, v in data.items() if k != key}
            yield f"another type for {key!r}", {**data, key: 7 if isinstance(value, list) else []}
            yield from ((how, {**data, key: new}) for how, new in _retyped(value))
    elif isinstance(data, list) and data:
        yield from ((how, [new, *data[1:]]) for how, new in _retyped(data[0]))


def _damaged(content: bytes) -> Iterator[tuple[str, bytes]]:
    yield "nothing in it", b""
    yield "its second half cut off", content[: len(content) // 2]
    yield "bytes that are not UTF-8", content[:20] + b"\xff\xe9" + content[20:]
    yield "only a list in it", b"[7]"
    with suppress(ValueError):
        edits = list(_retyped(json.loads(content)))
        for how, data in seeded(0, "edits").sample(edits, min(len(edits), _EDITS)):
            yield how, json.dumps(data).encode()


def damaged_input(subject: Subject) -> None:
    """An export with a damaged file gives a design or a `BotsimError`, never a traceback."""
    # One file of each sort that has many, by its ending and how deep it lies.
    sorts = {(path.suffix, len(path.parts)): path for path in files_of(subject.export)}
    for path in list(sorts.values())[:_FILES]:
        content = path.read_bytes()
        for how, damaged in _damaged(content):
            path.write_bytes(damaged)
            _parsed(subject, subject.export, f"{path.name} with {how}")
        path.write_bytes(content)


def windows_files(subject: Subject) -> None:
    """Windows line ends change nothing. A byte-order mark changes nothing, or is reported."""
    clean = subject.design
    texts = [path for path in files_of(subject.export) if b"\0" not in path.read_bytes()]
    for how, mark in (("Windows line ends", b""), ("a byte-order mark", codecs.BOM_UTF8)):
        for path in texts:
            with suppress(UnicodeDecodeError):
                text = path.read_text(encoding="utf-8-sig")
                path.write_bytes(mark + text.replace("\n", "\r\n").encode())
        design = _parsed(subject, subject.export, f"files with {how}")
        if mark and (design is None or design.warnings != clean.warnings):
            continue
        changed = difference(plain(clean), plain(design)) if design else "the export is refused"
        require(not changed, f"With {how}, {changed}.", "Read files with `read_text`.")


CHECKS = (recognition, foreign_input, damaged_input, windows_files)
