"""Reading a vendor's JSON as records: lenient about keys, and strict about types."""

import hashlib
import re
from collections.abc import Callable, Iterator, Mapping
from contextvars import ContextVar
from functools import cache, partial
from pathlib import Path
from typing import Any, Literal, TypeAlias, TypeVar, cast, get_args, get_origin

import attrs
import cattrs
from cattrs import cols
from cattrs.gen import make_dict_structure_fn, override

from botsim_core.api.errors import BotsimError
from botsim_core.io.files import parse_json, read_text

T = TypeVar("T")
KeyStyle: TypeAlias = Literal["camelCase", "PascalCase", "snake_case"]
_Hook: TypeAlias = Callable[[Any, Any], Any]

_STRING_OR_MARK = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[{\n]')
# The file that is being read, and the line of each of its objects, by `id`.
_reading: ContextVar[tuple[str, dict[int, int]]] = ContextVar("reading")
# A parser, its lint and an emulator all read one export, in each language and perhaps in two
# versions that differ in one file.
_records: dict[tuple[object, ...], object] = {}
_KEPT = 20_000


@attrs.frozen(kw_only=True, eq=False)
class Located:
    """A base for records to which `read_record` gives their `file` and their `line` in it."""

    file: str = ""
    line: int | None = None


def read_record(
    path: Path, kind: type[T], root: Path | None = None, *, keys: KeyStyle = "camelCase"
) -> T:
    """Read a JSON file as `kind`, an attrs class whose fields are the keys in snake case.

    Unknown keys are ignored, and a key that is null is absent. A value of the wrong type raises a
    `BotsimError` that names its line and key, and not the value, which might be a credential.
    `Located.file` is relative to `root`, by default the file's own folder. A file that was read
    before, under that name and with that content, may give the same record, so change none.
    """
    name, text = path.relative_to(root or path.parent).as_posix(), read_text(path)
    digest = hashlib.blake2b(text.encode(errors="surrogatepass"), digest_size=16).digest()
    if (key := (kind, keys, name, digest)) not in _records:
        if len(_records) >= _KEPT:
            _records.clear()
        _records[key] = _structured(path, name, text, kind, keys)
    return cast(T, _records[key])


def _structured(path: Path, name: str, text: str, kind: type[T], keys: KeyStyle) -> T:
    data = parse_json(text, path)
    lines = dict(zip(map(id, _objects([data])), _object_lines(text), strict=True))
    token = _reading.set((name, lines))
    try:
        return _converter(keys).structure(data, kind)
    except (cattrs.BaseValidationError, ValueError) as error:
        steps, problem = _first_problem(error, keys)
        line = lines.get(id(data))
        for step in steps:
            data = data.get(step) if isinstance(data, dict) else data[step]
            line = lines.get(id(data), line)
        key = "".join(f"[{s}]" if isinstance(s, int) else f".{s}" for s in steps).lstrip(".")
        where = f"{path}, line {line}" if line else path
        raise BotsimError(f"{where}: {key or 'the file'}: {problem}.") from None
    finally:
        _reading.reset(token)


def _objects(data: Any) -> Iterator[dict[str, Any]]:
    if isinstance(data, dict):
        yield data
    for child in data.values() if isinstance(data, dict) else data:
        if isinstance(child, dict | list):
            yield from _objects(child)


def _object_lines(text: str) -> Iterator[int]:
    line = 1
    for token in _STRING_OR_MARK.findall(text):
        if token == "{":
            yield line
        line += token == "\n"


def _first_problem(error: BaseException, style: KeyStyle) -> tuple[list[Any], str]:
    """Return the keys that lead to the first wrong value, and what is wrong with it."""
    steps: list[Any] = []
    while isinstance(error, cattrs.BaseValidationError):
        error = error.exceptions[0]
        for note in getattr(error, "__notes__", ()):
            if isinstance(note, cattrs.AttributeValidationNote):
                steps.append(_key(note.name, style))
            elif isinstance(note, cattrs.IterableValidationNote):
                steps.append(note.index)
    return steps, "required field missing" if isinstance(error, KeyError) else str(error)


def _key(field: str, style: KeyStyle) -> str:
    """A field that is named after a keyword ends in an underscore, as in `from_`."""
    name = field.rstrip("_")
    if style == "snake_case":
        return name
    return re.sub(r"_(\w)", lambda m: m[1].upper(), f"_{name}" if style == "PascalCase" else name)


def _only(kinds: Any, name: str, then: _Hook = lambda value, _: value) -> _Hook:
    def structure(value: Any, kind: Any) -> Any:
        if not isinstance(value, kinds):
            raise ValueError(f"expected {name}")
        return then(value, kind)

    return structure


def _whole(value: Any, _: Any) -> int:
    """As in protobuf's JSON, `2.0` and `"2"` are whole numbers too."""
    if not isinstance(value, int) and not re.fullmatch(r"-?[0-9]{1,18}(\.0)?", str(value)):
        raise ValueError("expected a whole number")
    return value if isinstance(value, int) else int(str(value).removesuffix(".0"))


def _choice(value: Any, kind: Any) -> Any:
    if value not in get_args(kind):
        raise ValueError(f"expected one of {', '.join(map(str, get_args(kind)))}")
    return value


def _is_of(origins: tuple[Any, ...], kind: Any) -> bool:
    return get_origin(kind) in origins


@cache
def _converter(style: KeyStyle) -> cattrs.Converter:
    converter = cattrs.Converter()

    def record(kind: Any) -> _Hook:
        fields = attrs.fields_dict(kind)
        renamed: dict[str, Any] = {name: override(rename=_key(name, style)) for name in fields}
        build = make_dict_structure_fn(kind, converter, **renamed)
        place = (_key("file", style), _key("line", style)) if issubclass(kind, Located) else ()

        def structure(data: dict[str, Any], _: Any) -> Any:
            file, lines = _reading.get()
            given = {key: value for key, value in data.items() if value is not None}
            return build(given | dict(zip(place, (file, lines[id(data)]), strict=False)), kind)

        return _only(dict, "an object", structure)

    def guard(origins: tuple[Any, ...], kinds: type, name: str, factory: Any) -> None:
        converter.register_structure_hook_factory(
            partial(_is_of, origins), lambda kind: _only(kinds, name, factory(kind, converter))
        )

    converter.register_structure_hook(str, _only(str, "text"))
    converter.register_structure_hook(bool, _only(bool, "true or false"))
    converter.register_structure_hook(float, _only(int | float, "a number"))
    converter.register_structure_hook(int, _whole)
    converter.register_structure_hook_func(partial(_is_of, (Literal,)), _choice)
    guard((tuple,), list, "a list", cols.homogenous_tuple_structure_factory)
    guard((list,), list, "a list", cols.list_structure_factory)
    guard((dict, Mapping), dict, "an object", cols.mapping_structure_factory)
    converter.register_structure_hook_factory(attrs.has, record)
    return converter
