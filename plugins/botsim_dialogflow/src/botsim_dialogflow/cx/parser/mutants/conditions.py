"""Slips in the text of a condition."""

import re
from collections.abc import Iterator

from botsim_core import Comparisons
from botsim_dialogflow.shared.mutants import mistyped, seldom

_TOKEN = re.compile(r'"(?:[^"\\]|\\.)*"|[<>!]=|[<>=()]|[^\s<>!=()"]+')
_PARAMETER = re.compile(r"\$session\.params\.[\w.-]+")
_COMPARISONS = Comparisons("<", "<=", ">", ">=")
_CONNECTIVES = {"AND": "OR", "OR": "AND"}


def wrong_conditions(condition: str) -> Iterator[tuple[str, str]]:
    """Yield each operator's name with a condition that it makes of this one."""
    if not condition.strip():
        return
    yield "negate_condition", f"NOT ({condition})"
    tokens = list(_TOKEN.finditer(condition))

    def with_(token: re.Match[str], text: str) -> str:
        return condition[: token.start()] + text + condition[token.end() :]

    for before, token in zip([None, *tokens], tokens, strict=False):
        if shifted := _COMPARISONS.shifted(token[0]):
            yield "shift_boundary", with_(token, shifted)
        elif before and before[0] in ("=", "!=") and (other := _another(token[0])):
            yield "change_constant", with_(token, other)
        elif token[0] == "null" and seldom(condition, token.start()):
            yield "quote_keyword", with_(token, '"null"')
        elif _PARAMETER.fullmatch(token[0]) and seldom(condition, token.start()):
            path, _, name = token[0].rpartition(".")
            yield "misspell_condition", with_(token, f"{path}.{mistyped(name)}")
    # Dialogflow refuses AND beside OR without brackets, so all of them change or none does.
    if len({token[0] for token in tokens} & _CONNECTIVES.keys()) == 1:
        yield "swap_connective", _TOKEN.sub(lambda t: _CONNECTIVES.get(t[0], t[0]), condition)


def _another(constant: str) -> str:
    """A status, null and a reference have no near miss. Negation is the slip that suits them."""
    bare = constant.strip('"')
    if bare.startswith("$") or bare in ("FINAL", "UPDATED", "null"):
        return ""
    if bare.lower() in ("true", "false"):
        return constant.replace(bare, "false" if bare.lower() == "true" else "true")
    return str(int(bare) + 1) if re.fullmatch("[0-9]{1,9}", bare) else f'"{bare}x"'
