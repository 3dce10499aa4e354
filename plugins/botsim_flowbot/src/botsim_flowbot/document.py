"""Reading and writing a flowbot file. This is all that the parser and the emulator share."""

from collections.abc import Iterable, Iterator
from contextlib import contextmanager, suppress
from copy import deepcopy
from pathlib import Path
from typing import Any

import yaml

from botsim_core import (
    BotsimError,
    YamlMap,
    load_record,
    name_hint,
    pattern_error,
    read_json,
    read_yaml,
    write_json,
)
from botsim_flowbot.markup import read_utterance
from botsim_flowbot.records import Block, Compute, FlowBot, Part, Step, slots_filled
from botsim_flowbot.schema import check_schema
from botsim_flowbot.source import bot_file

# In these lists a bare name is short for a mapping with this one key.
_SHORT_FORMS = {"values": "value", "slots": "name", "returns": "slot"}


def read_bot(source: Path) -> FlowBot:
    """Read the bot at `source`. A reference that dangles is a fault of the bot, and is kept."""
    path = bot_file(source)
    data = _read(path)
    check_schema(data, path)
    data = _long_form(data, lines=True)
    data.pop("$schema", None)
    _complete_routes(data)
    bot = load_record(data, FlowBot, str(path))
    for part, problem in _mistakes(bot):
        raise BotsimError(f"{path}{f', line {part.line}' if part.line else ''}: {problem}")
    return bot


def read_editable(source: Path) -> Any:
    """Return a bot as plain data, with each short form spelt out, for `write_bot`."""
    path = bot_file(source)
    data = _read(path)
    check_schema(data, path)
    return _long_form(data, lines=False)


def write_bot(data: Any, path: Path) -> None:
    """Write plain data as JSON or YAML, by the file's suffix."""
    if _is_json(path):
        write_json(path, data)
    else:
        text = yaml.safe_dump(data, allow_unicode=True, sort_keys=False, width=100)
        path.write_text(text, encoding="utf-8", errors="backslashreplace")


@contextmanager
def edit_copy(data: Any, target: Path) -> Iterator[Any]:
    """Yield a copy of what `read_editable` gave, and write it as the bot at `target`."""
    yield (copy := deepcopy(data))
    write_bot(copy, bot_file(target))


def _is_json(path: Path) -> bool:
    return path.suffix.lower() == ".json"


def _read(path: Path) -> Any:
    if not _is_json(path):
        return read_yaml(path)
    data = read_json(path)
    # Most JSON is also YAML, whose reader knows the lines.
    with suppress(BotsimError):
        if (lined := read_yaml(path)) == data:
            return lined
    return data


def _long_form(data: Any, *, lines: bool) -> Any:
    """Copy a mapping, which also parts what YAML aliases share. List items get their `line`."""
    result = dict(data)
    for key, items in data.items():
        if not isinstance(items, list):
            continue
        result[key] = []
        for item in items:
            line = item.line if isinstance(item, YamlMap) else getattr(data, "lines", {}).get(key)
            if key in _SHORT_FORMS and not isinstance(item, dict):
                item = {_SHORT_FORMS[key]: item}
            if isinstance(item, dict):
                item = _long_form(item, lines=lines) | ({"line": line} if lines else {})
            result[key].append(item)
    return result


def _complete_routes(data: Any) -> None:
    """Give each route its slot, and read `yes` and `no` as truth values where the slot has them."""
    flags = {slot["name"] for slot in data.get("slots", ()) if slot.get("entity") == "sys.boolean"}
    for block in (block for skill in data["skills"] for block in skill["blocks"]):
        for route in block.get("routes", ()):
            if route.setdefault("slot", block.get("slot")) in flags:
                value = route.get("value")
                route["value"] = {"yes": True, "no": False}.get(str(value).lower(), value)


def _mistakes(bot: FlowBot) -> Iterator[tuple[Part, str]]:
    """Yield what the schema cannot see, and no editor of flows would let its user save."""
    yield from _repeats("intent", bot.intents)
    yield from _repeats("entity", bot.entities)
    yield from _repeats("slot", bot.slots)
    yield from _repeats("skill", bot.skills)
    filled: list[tuple[Part, str]] = [
        (intent, span.slot)
        for intent in bot.intents
        for marked in intent.utterances
        for span in read_utterance(marked).spans
    ]
    patterns: list[tuple[Part, str]] = [(e, text) for e in bot.entities for text in e.patterns]
    for skill in bot.skills:
        yield from _repeats(f"block of the skill {skill.name!r}", skill.blocks)
        for block in skill.blocks:
            filled += [(block, slot) for slot in _slots_written(block)]
            routes = block.routes if isinstance(block, Step) else ()
            patterns += [(r, str(r.value)) for r in routes if r.test.endswith("matches")]
    declared = dict.fromkeys(slot.name for slot in bot.slots)
    for part, slot in filled:
        if slot not in declared:
            yield (
                part,
                f"the slot {slot!r} is not listed under 'slots'. {name_hint(slot, declared)}",
            )
    for part, pattern in patterns:
        if error := pattern_error(pattern):
            yield part, error


def _slots_written(block: Block) -> list[str]:
    return [*slots_filled(block), *(block.clear if isinstance(block, Compute) else ())]


def _repeats(kind: str, parts: Iterable[Any]) -> Iterator[tuple[Part, str]]:
    seen = set()
    for part in parts:
        if part.name in seen:
            yield part, f"more than one {kind} is named {part.name!r}. Rename one."
        seen.add(part.name)
