"""Reading one JSON file of an export as a record, with errors that name the line and the key."""

import re
from collections.abc import Callable, Iterator
from functools import cache, partial
from pathlib import Path
from typing import Any, TypeVar, get_origin

import attrs
import cattrs
from cattrs.cols import homogenous_tuple_structure_factory
from cattrs.gen import make_dict_structure_fn, override
from cattrs.v import format_exception

from botsim_core import BotsimError, read_json, read_text

T = TypeVar("T")

_STRING_OR_MARK = re.compile(r'"[^"\\]*(?:\\.[^"\\]*)*"|[{\n]')
_FREE_FORM = frozenset(
    "value defaultValue payload playAudio liveAgentHandoff conversationSuccess "
    "telephonyTransferCall toolCall sessionParameters injectedParameters".split()
)


@attrs.frozen(kw_only=True, eq=False)
class Located:
    """A record that knows its file, relative to the export's root, and its line there."""

    file: str = ""
    line: int | None = None


def files(folder: Path, pattern: str) -> list[Path]:
    """List files in a fixed order, without the `._` companions that macOS makes."""
    return sorted(path for path in folder.glob(pattern) if not path.name.startswith("._"))


def read_record(path: Path, kind: type[T], root: Path) -> T:
    """Read a file as a record. Unknown keys are ignored, since exports hold unpublished ones."""
    data = read_json(path)
    _locate(data, _object_lines(read_text(path)), path.relative_to(root).as_posix())
    try:
        return _converter().structure(data, kind)
    except (cattrs.BaseValidationError, ValueError) as error:
        problem, _, key = cattrs.transform_error(error, format_exception=_explain)[0].rpartition(
            " @ $"
        )
        key = _camel(key.lstrip("."))
        line = f", line {n}" if (n := _line_of(data, key)) else ""
        raise BotsimError(f"{path}{line}: {key or 'the file'}: {problem}.") from None


def _object_lines(text: str) -> Iterator[int]:
    line = 1
    for token in _STRING_OR_MARK.findall(text):
        if token == "{":
            yield line
        line += token == "\n"


def _locate(data: Any, lines: Iterator[int], file: str | None) -> None:
    """Note each object's place in it. With no `file` it is the bot's own data, and is kept."""
    if isinstance(data, list):
        for item in data:
            _locate(item, lines, file)
    elif isinstance(data, dict):
        line = next(lines, None)
        for key, value in data.items():
            _locate(value, lines, None if key in _FREE_FORM else file)
        if file is not None:
            data.update(file=file, line=line)


def _line_of(data: Any, key: str) -> int | None:
    """Return the line of the innermost object on a path such as `routes[2].condition`."""
    line = None
    for step in [*re.findall(r"\w+", key), ""]:
        if isinstance(data, dict):
            line, data = data.get("line", line), data.get(step)
        elif isinstance(data, list) and step.isdigit():
            data = data[int(step)]
    return line


def _camel(name: str) -> str:
    return re.sub(r"_(\w)", lambda match: match[1].upper(), name)


def _explain(error: BaseException, kind: Any) -> str:
    return str(error) if isinstance(error, ValueError) else format_exception(error, kind)


def _only(kinds: Any, name: str, then: Callable[[Any, Any], Any]) -> Callable[[Any, Any], Any]:
    """The value found is not quoted, since it might be a credential."""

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


def _is_generic(origin: type, kind: Any) -> bool:
    return bool(get_origin(kind) == origin)


@cache
def _converter() -> cattrs.Converter:
    converter = cattrs.Converter()

    def record(kind: Any) -> Callable[[Any, Any], Any]:
        keys: dict[str, Any] = {f.name: override(rename=_camel(f.name)) for f in attrs.fields(kind)}
        build = make_dict_structure_fn(kind, converter, **keys)
        # As in protobuf's JSON, a key that is null is a key that is absent.
        return _only(
            dict,
            "an object",
            lambda data, _: build({k: v for k, v in data.items() if v is not None}, kind),
        )

    for kind, kinds, name in (
        (str, str, "text"),
        (bool, bool, "true or false"),
        (float, int | float, "a number"),
    ):
        converter.register_structure_hook(kind, _only(kinds, name, lambda value, _: value))
    converter.register_structure_hook(int, _whole)
    converter.register_structure_hook_func(
        partial(_is_generic, dict), _only(dict, "an object", lambda value, _: value)
    )
    converter.register_structure_hook_factory(
        partial(_is_generic, tuple),
        lambda kind: _only(list, "a list", homogenous_tuple_structure_factory(kind, converter)),
    )
    converter.register_structure_hook_factory(attrs.has, record)
    return converter
