"""Finding e-mail addresses and phone, card and account numbers, and masking them.

In doubt it masks: any seven digits in a row count, whether or not they make a valid number.
"""

import re
from collections.abc import Callable, Iterable, Iterator, Mapping
from functools import cached_property, lru_cache
from itertools import pairwise
from typing import Any

from botsim_core.api.recording import Recording
from botsim_core.text.crashes import without_secrets
from botsim_core.text.words import name_words

DIGIT_WORDS = "zero one two three four five six seven eight nine".split()
_SPOKEN = f"(?:{'|'.join(DIGIT_WORDS)}|oh)"
_TEENS = "ten|eleven|twelve|thirteen|fourteen|fifteen|sixteen|seventeen|eighteen|nineteen"
_TENS = "twenty|thirty|forty|fifty|sixty|seventy|eighty|ninety"
_NUMBER_WORDS = frozenset((*DIGIT_WORDS, *f"oh|{_TEENS}|{_TENS}|double|triple|dash".split("|")))
_NUMBER_WORD = rf"(?:{'|'.join(sorted(_NUMBER_WORDS))})\b"
# One match for each digit that words and figures stand for.
_SAID_DIGIT = re.compile(
    rf"\d|\b(?=triple|{_TEENS}|{_TENS}(?![ -]{_SPOKEN}))|\b(?!dash){_NUMBER_WORD}",
    re.IGNORECASE,
)
_SAID = re.compile(
    rf"\b(?:\d++|{_NUMBER_WORD})(?:[\s,.-]{{1,3}}(?:\d++|{_NUMBER_WORD})){{2,}}", re.IGNORECASE
)
_SAID_SIGNS = re.compile(rf"{_NUMBER_WORD}[\s,.-]{{1,3}}(?:\d\d|{_NUMBER_WORD})")
_GAP = (
    r"(?:\s{1,8}+|%20|\\[nt]|[.\-/()_*+\u00ad\u00b7\u200b-\u2015\u2022\u2060\u2212\u30fb\u30fc"
    r"\uff08\uff09\uff0d\uff0e])"
)
_AT = r"(?:@|%40|\uff20|&#(?:64|x40);|\\u0040)"
_DOT = r"(?: dot | ?[(\[]dot[)\]] ?| \. )"
_ENDING = r"\.(?:com|org|net|edu|gov|info|io|co|uk|de|at|ch|fr|es|pt|br|it|nl|eu|ca|au|in|jp)\b"
_HOSTS = r"(?:gmail|hotmail|icloud)\b"
_FILE = r"(?=[\w-]*\.(?:n?d?jsonl?|[ct]sv|xls[xm])\b)"
_PERSONAL = re.compile(
    "|".join(
        (
            rf"(?P<email>(?<![\w.+'%-])[\w.+'%-]{{1,256}}{_AT}[\w-]+(?:(?:\.|{_DOT})[\w-]+)*"
            rf"|(?<![\w.+-])[\w.+-]{{1,64}}+(?:(?:{_DOT}| underscore | dash )\w+){{0,3}}"
            r"(?: at | ?[(\[](?:at|@)[)\]] ?| ?@ ?)"
            rf"(?:[\w-]+(?:(?:{_DOT}[\w-]+)+|(?:\.[\w-]+){{0,3}}{_ENDING})|{_HOSTS}))",
            # These only look like long numbers: an id, a date, a sum, or a place in a log.
            r"(?P<harmless>\b[\da-f]{8}(?:-[\da-f]{4}){3}-[\da-f]{12}\b"
            r"|(?<![\d+])(?:(?:19|20)\d\d[-/.][01]?\d[-/.][0-3]?\d"
            r"|[0-3]?\d[-/.][0-3]?\d[-/.](?:19|20)\d\d)(?![-/.]?\d)"
            r"|(?<=[$€£])\d{1,7}(?:\.\d\d)?(?![ -]?\d)|\b\d\d?:\d\d(?::\d\d(?:\.\d+)?)?"
            rf"|(?<=, line )\d+(?=$|, item)|(?<=, row )\d+$|(?:20\d{{6}}|0{{6}}\d+){_FILE})",
            r"(?P<iban>\b[a-z]{2}\d\d[ -]?[a-z\d]{4}(?:[ -]?(?=[a-z]{0,3}\d)[a-z\d]{1,4}+){2,7}\b)",
            # Commas also part sums and lists, so they count only between a number's usual groups.
            r"(?P<listed>\b(?:\d{4}(?:, ?\d{4}){3}|\d{3}, ?\d{3}, ?\d{4}|\d(?:, ?\d){6,})\b)",
            rf"(?P<number>(?:\+ ?)?(?:\((?=\d{{1,5}}\)))?\d(?:{_GAP}{{0,3}}\d){{6,}}(?!:\d\d))",
        )
    ),
    re.IGNORECASE,
)
_MAY_HOLD = re.compile(r"\d(?:\s{0,8}+\D{0,3}\d){6}|[@\uff20]|%40|&#|\\u0040")
_ADDRESS_SIGNS = re.compile(rf" dot |at(?:[)\]]| [\w-]+ ?\. ?\w| {_HOSTS})")
# A shorter number is personal where such words lead up to it. The list is model-written.
_NAMES = (
    r"(?:account|acct|card|customer|member|membership|policy|phone|mobile|routing)[ _-]?"
    r"(?:number|num|no|id|#)|iban|cvv|cvc|pin(?:[ _-]?(?:code|number))?"
    r"|ssn|sort code|security code|social security"
    r"|(?:konto|karten|kunden|telefon|rekening|klant)nummer"
    r"|n[uú]m[eé]ro d[aeio] (?:compte|carte|client|cuenta|tarjeta|cliente|cont[ao]|cart[aã]o?)"
)
_NAMED = re.compile(rf"\b(?:{_NAMES})(?!\w)")
_NAME_SIGNS = re.compile("acc|card|num|n[úo]|#|id\\b|iban|cv[vc]|pin|ssn|code|security")
_CODE = (
    r"(?<![\w$€£.,/-])(?<!\d:)(?:(?=(?:[a-z-]*\d){3})[a-z\d][a-z\d-]{1,30}[a-z\d]"
    rf"|(?=(?: ?\d){{3}})\d\d?(?: \d\d?)+|{_SPOKEN}(?:[ ,-]{{1,3}}{_SPOKEN}){{2,}})"
    r"(?![\w:/]|[.,]\d)"
)
_CODES = re.compile(_CODE, re.IGNORECASE)
_LEAD = r"""[ .:#=*"'\u2019\\]"""
_AFTER_NAME = re.compile(
    rf"(?<![^\W_])(?:(?:{_NAMES})(?!\w),?|account\b|acct\b){_LEAD}*"
    rf"(?:(?:is|ist|es|est|was|s){_LEAD}+)?({_CODE})",
    re.IGNORECASE,
)
_PERSONAL_KEY = re.compile(rf"\b(?:{_NAMES}|account|acct|card|\w*phone|mobile|msisdn)s?$")
_THREE_DIGITS = re.compile(r"\d\D?\d\D?\d")
_BEGINNINGS = re.compile(r"(?<!\w)\S")
_ASKS_PASSWORD = re.compile(
    r"\b(?:enter|type|provide|give me|tell me|confirm|choose|what is|what.s|i need) "
    r"(?:(?!reset|chang)\w+ ){0,3}pass(?:word|code|phrase)\b|^pass(?:word|code|phrase)[?:]$",
    re.IGNORECASE,
)
_DEPTH = 8


def squeezed(text: str) -> str:
    """Return a value without the marks that people put into it as they please."""
    return re.sub(r"[\W_]+", "", text.lower())


def _passes_luhn(digits: str) -> bool:
    doubled = (sum(divmod(int(d) * (1 + n % 2), 10)) for n, d in enumerate(reversed(digits)))
    return sum(doubled) % 10 == 0


def _kind_of(found: re.Match[str]) -> str:
    """Return `email`, `card`, `phone`, `account` or, where the digits do not tell, `number`."""
    if found.lastgroup not in ("number", "listed"):
        return {"email": "email", "iban": "account"}.get(found.lastgroup or "", "number")
    text, digits = found[0], re.sub(r"\D", "", found[0])
    if 13 <= len(digits) <= 19 and text[0] != "+" and _passes_luhn(digits):
        return "card"
    dialled = text[0] in "+(" or (text[0] == "0" and 9 < len(digits) < 14)
    return "phone" if dialled or re.fullmatch(r"(1\D)?\d{3}\D\d{3}\D\d{4}", text) else "number"


def spoken_length(text: str) -> int:
    """Return how many digits a number has that is partly or wholly in words, or else 0."""
    is_spoken = _SAID.fullmatch(text) and any(map(str.isalpha, text))
    return len(_SAID_DIGIT.findall(text)) if is_spoken else 0


@lru_cache(maxsize=4096)
def _has_number_words(text: str) -> bool:
    low = text.lower()
    # To split is several times quicker than to search, and most texts have no such word.
    parts = low.replace(",", " ").replace(".", " ").replace("-", " ").split()
    return not _NUMBER_WORDS.isdisjoint(parts) and _SAID_SIGNS.search(low) is not None


def _may_hold_a_code(text: str) -> bool:
    return _THREE_DIGITS.search(text) is not None or _has_number_words(text)


@lru_cache(maxsize=4096)
def _found_in(text: str) -> tuple[re.Match[str], ...]:
    found: list[re.Match[str]] = []
    if _MAY_HOLD.search(text) or _ADDRESS_SIGNS.search(text.lower()):
        found += (each for each in _PERSONAL.finditer(text) if each.lastgroup != "harmless")
    if _has_number_words(text):
        found += (each for each in _SAID.finditer(text) if spoken_length(each[0]) >= 7)
    return tuple(found)


@lru_cache(maxsize=8192)
def _is_plain(text: str) -> bool:
    """Most texts can be seen to hold nothing personal, whatever their conversation."""
    if _may_hold_a_code(text) or "..." in text:
        return False
    return not _found_in(text) and without_secrets(text) == text


@lru_cache(maxsize=4096)
def _asks_for_a_number(text: str) -> bool:
    return _NAMED.search(text.lower()) is not None


@lru_cache(maxsize=4096)
def _asks_for_a_password(text: str) -> bool:
    return "pass" in text.lower() and _ASKS_PASSWORD.search(text) is not None


def values_in(texts: Iterable[str]) -> frozenset[str]:
    """Return the addresses and the long numbers, each `squeezed`."""
    return frozenset(squeezed(found[0]) for text in texts for found in _found_in(text))


def holds_personal_data(text: str) -> bool:
    """Tell whether a message would be masked if it stood alone in a log."""
    return PersonalMask()(text) != text


class PersonalMask:
    """Masks any text about one conversation. The `public` values are nobody's own."""

    def __init__(
        self, recording: Recording | None = None, public: frozenset[str] = frozenset()
    ) -> None:
        self._turns = recording.turns if recording else ()
        self._public = public
        self._passwords = [
            answer
            for before, turn in pairwise(self._turns)
            if (answer := turn.text) and len(answer) > 3 and " " not in answer
            if any(map(_asks_for_a_password, before.reply.messages))
        ]

    def __call__(self, text: str) -> str:
        if _is_plain(text) and not self._passwords:
            return text
        *cut, rest = self.replaced(text, lambda kind, _: f"[{kind}]").split("...")
        return "...".join((*map(self._without_begun, cut), rest))

    def replaced(self, text: str, replace: Callable[[str, str], str]) -> str:
        """Return `text`, with what `replace` makes of the kind and the words of each value."""
        if not text:
            return text
        text = without_secrets(text)
        for password in self._passwords:
            text = re.sub(rf"(?<!\w){re.escape(password)}(?!\w)", "[secret]", text)
        spans = [
            (*f.span(), _kind_of(f)) for f in _found_in(text) if squeezed(f[0]) not in self._public
        ]
        if _may_hold_a_code(text):
            short = [found.span(1) for found in _after_names(text)]
            if self._short:
                short += (f.span() for f in _CODES.finditer(text) if squeezed(f[0]) in self._short)
            spans += ((start, end, "account") for start, end in short)
        if not spans:
            return text
        parts, at = list[str](), 0
        for start, end, kind in sorted(spans, key=lambda span: (span[0], -span[1])):
            if start >= at:
                parts += text[at:start], replace(kind, text[start:end])
            at = max(at, end)
        return "".join(parts) + text[at:]

    @cached_property
    def _short(self) -> set[str]:
        """The codes that are personal only by what was asked, or by the name that they go by."""
        found: set[str] = set()
        asked: tuple[str, ...] = ()
        for turn in self._turns:
            text = turn.text or ""
            if _may_hold_a_code(text) and any(map(_asks_for_a_number, asked)):
                found.update(_CODES.findall(text))
            asked = tuple(turn.reply.messages) or asked
        for key, text in self._texts():
            if key and _is_personal_key(key):
                found.update(_CODES.findall(text))
            elif _may_hold_a_code(text):
                found.update(match[1] for match in _after_names(text))
        return set(map(squeezed, found))

    def _texts(self) -> Iterator[tuple[str, str]]:
        """Yield all that the conversation holds, each with the key that it stands under."""
        for turn in self._turns:
            yield from (("", text) for text in (turn.text or "", *turn.reply.messages))
            if trace := turn.reply.trace:
                data = (part for c in trace.call_details for part in (c.arguments, c.result))
                yield from _leaves([trace.slots, *data], "", _DEPTH)

    @cached_property
    def _values(self) -> set[str]:
        found = (each[0] for _, text in self._texts() for each in _found_in(text))
        return {" ".join(value.lower().split()) for value in (*found, *self._passwords)}

    def _without_begun(self, text: str) -> str:
        """A finding cuts a long quotation short, perhaps in the middle of a value."""
        for start in _BEGINNINGS.finditer(text, max(len(text) - 80, 0), len(text) - 3):
            begun = text[start.start() :].lower()
            if any(value.startswith(begun) for value in self._values):
                return f"{text[: start.start()]}[cut]"
        return text


def _after_names(text: str) -> list[re.Match[str]]:
    return list(_AFTER_NAME.finditer(text)) if _NAME_SIGNS.search(text.lower()) else []


@lru_cache(maxsize=4096)
def _is_personal_key(key: str) -> bool:
    return _PERSONAL_KEY.search(name_words(key).lower()) is not None


def _leaves(data: Any, key: str, depth: int) -> Iterator[tuple[str, str]]:
    """The `number` of a `card` is a card number, and a list's items go by the list's key."""
    if isinstance(data, Mapping):
        for name, value in data.items() if depth else ():
            own = f"{key} {name}" if name in ("number", "no", "id") else str(name)
            yield from _leaves(value, own, depth - 1)
    elif isinstance(data, list):
        for value in data if depth else ():
            yield from _leaves(value, key, depth - 1)
    elif data:
        yield key, str(data).removesuffix(".0")
