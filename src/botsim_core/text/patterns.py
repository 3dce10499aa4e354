"""Bots' own regular expressions, under limits on their size and time."""

from functools import lru_cache

import regex

from botsim_core.api import limits
from botsim_core.api.errors import BotsimError

_TOKEN = regex.compile(r"\\.|\[\^?\]?(?:\\.|[^\]])*+\]?|\{([0-9]++),?[0-9]*\}|\S", regex.DOTALL)


def _written_out(pattern: str) -> int:
    """Estimate a pattern's size once compiled, when each repeat is copied as often as it must."""
    groups, last = [0], 0
    for token in _TOKEN.finditer(pattern):
        if token[0] == "(":
            groups.append(0)
            continue
        if token[1] or token[0] == "+":
            added = last * int(min(float(token[1] or 1), limits.PATTERN_SIZE))
            last += added
        else:
            added = last = groups.pop() if token[0] == ")" and groups[1:] else 1
        groups[-1] += added
        if groups[-1] > limits.PATTERN_SIZE:
            break
    return sum(groups)


@lru_cache(maxsize=4096)
def _compiled(pattern: str) -> regex.Pattern[str]:
    if max(len(pattern), _written_out(pattern[: limits.PATTERN_SIZE])) > limits.PATTERN_SIZE:
        raise BotsimError(
            f"The pattern {pattern!r:.200} is over the limit of {limits.PATTERN_SIZE:,} "
            "characters, with its repeats written out."
        )
    try:
        return regex.compile(pattern)
    except Exception as error:  # besides its own, regex raises whatever its parser meets
        raise BotsimError(f"The pattern {pattern!r:.200} is not valid: {error}.") from None


def pattern_error(pattern: str) -> str | None:
    """Return why `pattern` is not a valid regular expression, or None if it is one."""
    try:
        _compiled(pattern)
    except BotsimError as error:
        return str(error)
    return None


def find_pattern(pattern: str, text: str, *, whole: bool = False) -> tuple[int, int] | None:
    """Return the span of the first match in `text`; with `whole`, only of all of it.

    The search runs under a time limit, since `pattern` is the bot's own.
    """
    compiled = _compiled(pattern)
    try:
        search = compiled.fullmatch if whole else compiled.search
        match = search(text, timeout=limits.PATTERN_SECONDS)
    except (TimeoutError, MemoryError):
        raise BotsimError(
            f"The pattern {pattern!r:.200} ran past the limit of {limits.PATTERN_SECONDS:g} s on "
            "one message. Remove its nested repetition."
        ) from None
    return match.span() if match else None
