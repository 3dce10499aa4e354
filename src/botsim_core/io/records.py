"""Records to and from plain data, strictly, with errors that name the key."""

import datetime
import difflib
import json
from collections.abc import Callable, Iterable
from functools import cache
from typing import Any, Literal, TypeVar, get_args, get_origin

import attrs
import cattrs
from cattrs.cols import homogenous_tuple_structure_factory
from cattrs.errors import ForbiddenExtraKeysError
from cattrs.v import format_exception

from botsim_core.api.errors import BotsimError

T = TypeVar("T")

_COMPACT = json.JSONEncoder(ensure_ascii=False, allow_nan=False, separators=(",", ":"), default=str)


def name_hint(name: str, known: Iterable[str]) -> str:
    """Return a hint that names the likely spellings of `name`, or else what is `known`."""
    names = sorted(known)
    if close := difflib.get_close_matches(name, names, n=3):
        return f"Did you mean {' or '.join(repr(c) for c in close)}?"
    more = ", ..." if len(names) > 20 else ""
    return f"Known: {', '.join(names[:20]) or 'none'}{more}."


def _text(value: Any, _: Any) -> str:
    if isinstance(value, str):
        return value
    if isinstance(value, bool) or not isinstance(
        value, int | float | datetime.date | datetime.time
    ):
        raise ValueError(f"expected text, found {value!r:.60}")
    return str(value)


def _flag(value: Any, _: Any) -> bool:
    if isinstance(value, bool):
        return value
    if (word := str(value).lower()) not in ("true", "false"):
        raise ValueError(f"expected true or false, found {value!r:.60}")
    return word == "true"


def _number(kind: Callable[[str], T], name: str) -> Callable[[Any, Any], T]:
    def structure(value: Any, _: Any) -> T:
        try:
            return value if type(value) is kind else kind(str(value))
        except ValueError:
            raise ValueError(f"expected {name}, found {value!r:.60}") from None

    return structure


def _is_choice(kind: Any) -> bool:
    return get_origin(kind) is Literal and all(isinstance(word, str) for word in get_args(kind))


def _choice(kind: Any) -> Callable[[Any, Any], Any]:
    words = get_args(kind)

    def structure(value: Any, _: Any) -> Any:
        if value not in words:
            raise ValueError(f"expected one of {', '.join(words)}, found {value!r:.60}")
        return value

    return structure


def _is_tuple(kind: Any) -> bool:
    origin: object = get_origin(kind)
    return origin is tuple and kind.__args__[-1] is ...


def _tuple(kind: Any, owner: cattrs.Converter) -> Callable[[Any, Any], Any]:
    each = homogenous_tuple_structure_factory(kind, owner)

    def structure(value: Any, _: Any) -> Any:
        if isinstance(value, str):
            value = [value]
        if not isinstance(value, list | tuple):
            raise ValueError(f"expected a list, found {value!r:.60}")
        return each(value, kind)

    return structure


@cache
def converter(*, strict: bool = True) -> cattrs.Converter:
    """One that is not `strict` overlooks unknown keys and explains little."""
    from botsim_core.io.shorthand import register_hooks

    result = cattrs.Converter(
        forbid_extra_keys=strict, detailed_validation=strict, omit_if_default=True
    )
    result.register_structure_hook(str, _text)
    result.register_structure_hook(bool, _flag)
    result.register_structure_hook(int, _number(int, "a whole number"))
    result.register_structure_hook(float, _number(float, "a number"))
    result.register_structure_hook_factory(_is_choice, _choice)
    result.register_structure_hook_factory(_is_tuple, lambda kind: _tuple(kind, result))
    register_hooks(result)
    return result


def _explain(error: BaseException, kind: Any) -> str:
    if isinstance(error, ForbiddenExtraKeysError):
        known = attrs.fields_dict(error.cl)
        return " ".join(
            f"unknown key {key!r}. {name_hint(str(key), known)}"
            for key in sorted(error.extra_fields)
        )
    if isinstance(error, ValueError):
        return str(error.args[0])
    return format_exception(error, kind)


def load_record(data: Any, kind: type[T], where: str) -> T:
    """Build the attrs class `kind` from plain data.

    A wrong or unknown key raises a `BotsimError` that begins with `where`.
    """
    try:
        if attrs.has(kind) and not isinstance(data, dict):
            raise ValueError(f"expected keys and values, found {data!r:.60}")
        return converter().structure(data, kind)
    except (cattrs.BaseValidationError, ForbiddenExtraKeysError, ValueError, TypeError) as error:
        problems = []
        for problem in cattrs.transform_error(error, format_exception=_explain)[:3]:
            text, _, path = problem.rpartition(" @ $")
            problems.append(f"{path.lstrip('.')}: {text}" if path else text)
        raise BotsimError(f"{where}: {'; '.join(problems)}") from None


def load_own_record(data: Any, kind: type[T], where: str) -> T:
    """As `load_record`, for what BotSIM wrote: keys of another version are passed over."""
    try:
        return converter(strict=False).structure(data, kind)
    except (KeyError, ValueError, TypeError, AttributeError):
        return load_record(data, kind, where)


def dump(record: Any) -> Any:
    """Return a record as plain data. Fields that hold their default are left out."""
    return converter().unstructure(record)


def to_json(data: Any, *, indent: int | None = None) -> str:
    return _encodable(json.dumps(data, ensure_ascii=False, indent=indent, default=str))


def json_line(record: Any) -> str:
    """Return compact JSON that any tool can read: NaN and infinity become `null`."""
    data = dump(record)
    try:
        text = _COMPACT.encode(data)
    except ValueError:
        text = _COMPACT.encode(json.loads(to_json(data), parse_constant=lambda _: None))
    return _encodable(text) + "\n"


def _encodable(text: str) -> str:
    """A bot can send half a surrogate pair, which UTF-8 cannot hold."""
    return text if text.isascii() else text.encode("utf-8", "backslashreplace").decode()
