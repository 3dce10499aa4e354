"""Placeholders in a platform's own notation."""

import re
from collections.abc import Iterator

from botsim_core.text.templates import escape_braces

BRACES = r"\{\{|\}\}|\{([^{}]+)\}"


def split_placeholders(text: str, placeholder: str = BRACES) -> Iterator[tuple[str, str | None]]:
    """Yield the parts of a text, each with the name in it if it is a placeholder, or else None.

    `placeholder` is a regular expression whose first group is the name. A match in which that
    group takes no part is an escape, and stands for its own last character.
    """
    at = 0
    for match in re.finditer(placeholder, text):
        yield text[at : match.start()], None
        yield (match[0][-1], None) if match[1] is None else (match[0], match[1].strip())
        at = match.end()
    yield text[at:], None


def to_template(text: str, placeholder: str = BRACES) -> str:
    """Return a platform's message as a text for a `Say`, in which any other brace is plain."""
    return "".join(
        f"{{{name}}}" if name else escape_braces(part)
        for part, name in split_placeholders(text, placeholder)
    )
