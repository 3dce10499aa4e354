"""Made-up values that a bot's own pattern accepts."""

import random
import re
import warnings
from collections.abc import Sequence
from typing import Any

from rstr.xeger import Xeger

from botsim_core.text.patterns import find_pattern

# The most that a repeat is taken beyond its least: without a bound, and with one.
_OPEN_REPEATS, _BOUNDED_REPEATS = 8, 255
# Characters weighed or written for one pattern. It is no time, so that a seed gives one result.
_WORK = 3_000_000
_STEP = 20
# rstr knows no named classes. Each stands here with ASCII characters that it holds.
_CLASSES = {
    r"\\p\{(?:Lu|Upper)\}|\[:upper:\]": "A-Z",
    r"\\p\{(?:Ll?|Lower|Alpha)\}|\[:(?:lower|alpha):\]": "a-z",
    r"\\p\{(?:Nd?|Digit)\}|\[:digit:\]": "0-9",
    r"\\p\{Alnum\}|\[:alnum:\]": "a-z0-9",
}
_SET_OR_CLASS = re.compile(r"\\p\{\w+\}|\\.|\[\^?\]?(?:\\.|\[:\w+:\]|[^\]])*+\]", re.DOTALL)


class _Sampler(Xeger):
    """Keeps rstr within a budget, and its draws from depending on the order of a set."""

    def __init__(self, rng: random.Random) -> None:
        super().__init__(self, star_plus_limit=_OPEN_REPEATS)  # type: ignore[arg-type]
        self._rng = rng
        self._work = 0

    def choice(self, options: Sequence[Any]) -> Any:
        self._spend(len(options))
        return self._rng.choice(sorted(options) if isinstance(options[0], str) else options)

    def randint(self, least: int, most: int) -> int:
        """For `{10,}` rstr asks for 10 to 8."""
        most = least + _OPEN_REPEATS if most < least else min(most, least + _BOUNDED_REPEATS)
        self._spend(times := self._rng.randint(least, most))
        return times

    def _handle_state(self, state: Any) -> Any:
        text = super()._handle_state(state)
        self._spend(_STEP + len(text))
        return text

    def _spend(self, work: int) -> None:
        self._work += work
        if self._work > _WORK:
            raise OverflowError


def _spelt_out(match: re.Match[str]) -> str:
    text = match[0]
    for names, members in _CLASSES.items():
        text = re.sub(names, members if match[0].startswith("[") else f"[{members}]", text)
    return text


def pattern_values(pattern: str, rng: random.Random, count: int) -> list[str]:
    """Return up to `count` different texts that a user could type and `pattern` accepts."""
    sampler = _Sampler(rng)
    plain = re.sub(r"(?<!\\)\(\?<(?=\w)", "(?P<", _SET_OR_CLASS.sub(_spelt_out, pattern))
    found: dict[str, None] = {}
    for _ in range(count * 20):
        try:
            with warnings.catch_warnings(action="ignore"):
                spaced = " ".join(sampler.xeger(plain).split())
        except Exception:  # the budget is spent, or rstr met a construct that it does not know
            break
        # rstr fills the wide classes with control characters and punctuation.
        for text in (re.sub(r"[^\w @.+#/:-]", "x", spaced), spaced):
            if text and text.isprintable() and find_pattern(pattern, text, whole=True):
                found[text] = None
                break
        if len(found) == count:
            break
    return list(found)
