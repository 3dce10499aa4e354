"""Text that was written in one encoding and read in another."""

import re
import unicodedata
from collections.abc import Iterator

from botsim_checks.text.prose import GAP
from botsim_checks.text.reading import Flaw, TextCheck
from botsim_checks.text.wordings import Wording
from botsim_core import quote

_LOST = re.compile(r"\w{0,30}\ufffd\w{0,30}|\b[A-Za-z]{1,20}\?(?:s|t|m|re|ve|ll)\b(?![=/])")
# One letter of UTF-8 turns into two or more signs. The second of those for "à" looks like a space.
_SUSPECT = re.compile(r"[^\x00-\x7f\ufffc]{2}|[ÂÃ] ")
_FIX = "Store and send the text as UTF-8, and declare that encoding wherever it is read."


class GarbledText(TextCheck):
    """A wrong encoding is one root, however many words it spoils."""

    cause = "garbled_text"
    reads_values = True

    def flaws(self, text: str, wording: Wording | None) -> Iterator[Flaw]:
        if garbled := _garbled(text):
            words, meant = garbled
            problem = f"{quote(words)} is {quote(meant)} in the wrong encoding."
            yield Flaw(words=words, subject="encoding", problem=problem, fix=_FIX, error=True)
        elif lost := _LOST.search(text):
            problem = f"A character of {quote(lost[0])} was lost in a change of encoding."
            yield Flaw(words=lost[0], subject="lost character", problem=problem, fix=_FIX)


def _garbled(text: str) -> tuple[str, str] | None:
    """Return the first garbled word, and what it should be."""
    if not _SUSPECT.search(text):
        return None
    from ftfy import fix_encoding

    mended = fix_encoding(text)
    # Where other letters came through whole, the encoding was right and the signs are meant.
    kept = {c for c in text if c in mended and not c.isascii()} - {GAP}
    if mended == text or (kept and _scripts(mended) - _scripts(text)):
        return None
    pairs = zip(text.split(" "), mended.split(" "), strict=False)
    return next(((old, new) for old, new in pairs if old != new), (text, mended))


def _scripts(text: str) -> set[str]:
    return {unicodedata.name(c, "").partition(" ")[0] for c in text if c.isalpha()}
