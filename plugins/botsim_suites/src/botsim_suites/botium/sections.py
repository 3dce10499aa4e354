"""The sections of a convo, and the partial convos that they include."""

import os
import re
from collections.abc import Iterator, Sequence
from itertools import count
from pathlib import Path

from attrs import evolve, frozen

from botsim_suites.botium.files import Library, lines_of

_HEADING = re.compile(r"#(begin|me|bot|include|end)(?: (.*))?\s*")
_ASSERTER = re.compile(
    r"(BUTTONS|MEDIA|CARDS)(_COUNT(_REC)?)?|JSON_PATH(_COUNT)?|ENTITIES|ENTITY_(VALUES|CONTENT)"
    r"|INTENT(_UNIQUE|_CONFIDENCE)?|TEXT(_EQUALS)?(_IC)?|TEXT_WER|FORMS|RESPONSE_LENGTH"
    r"|TEXT_(CONTAINS|WILDCARD|WILDCARDEXACT|REGEXP)_(ANY|ALL)(_IC)?|PAUSE_ASSERTER"
    r"|BOT_CONSUMED|BOT_UNCONSUMED_COUNT"
)
_HOOK = re.compile(
    r"PAUSE|WAITFORBOT|(SET|CLEAR|ASSIGN)_SCRIPTING_MEMORY|UPDATE_CUSTOM|SKIP_BOT_UNCONSUMED"
    r"|INCLUDE|CONDITIONAL_STEP_\w+|CONVO_STEP_PARAMETERS|ORDERED_LIST_TO_BUTTON"
)
_INPUT = re.compile("BUTTON|MEDIA|FORM")
# What a team's own directive looks like, where no botium.json names it.
_UNKNOWN = re.compile(r"[A-Z][A-Z0-9_]{2,} [^|]*\|.*")
MOST_SECTIONS = 2000


class CannotRun(Exception):
    """Says why."""


@frozen
class Directive:
    name: str
    args: tuple[str, ...] = ()
    negated: bool = False


@frozen(kw_only=True)
class Section:
    sender: str
    # In the convo's own file. A partial's sections have the line that includes them.
    line: int
    text: str | None = None
    negated: bool = False
    optional: bool = False
    asserters: tuple[Directive, ...] = ()
    # Logic hooks, and under #me also inputs such as BUTTON.
    hooks: tuple[Directive, ...] = ()


def is_markup(line: str) -> bool:
    """Tell whether Botium would read a line as anything but text."""
    name = line.lstrip("?!").split(" ")[0]
    directives = (pattern.fullmatch(name) for pattern in (_ASSERTER, _HOOK, _INPUT))
    return bool(_HEADING.fullmatch(line) or any(directives) or _UNKNOWN.fullmatch(line))


def _marked(line: str) -> tuple[str, bool, bool]:
    """Return a line without its marks, and whether it is optional and negated. `!!` is a `!`."""
    flags = []
    for mark in "?!":
        flags.append(line.startswith(mark) and not line.startswith(mark * 2))
        line = line.removeprefix(mark)
    return line, flags[0], flags[1]


def _section(sender: str, number: int, lines: Sequence[str], custom: Sequence[str]) -> Section:
    texts: list[str] = []
    asserters, hooks, optional = [], [], False
    for raw in lines:
        line, may_lack, negated = _marked(raw)
        name, _, rest = line.partition(" ")
        parts = re.split(r"(?<!\\)\|", rest) if rest.strip() else []
        directive = Directive(name, tuple(p.replace("\\|", "|").strip() for p in parts), negated)
        is_custom = name in custom or (_UNKNOWN.fullmatch(line) and (texts or sender != "me"))
        if _HOOK.fullmatch(name) or (sender == "me" and (_INPUT.fullmatch(name) or is_custom)):
            hooks.append(directive)
        elif sender != "me" and (_ASSERTER.fullmatch(name) or is_custom):
            asserters.append(directive)
            optional |= may_lack
        else:
            texts.append(raw)
    section = Section(sender=sender, line=number, asserters=tuple(asserters), hooks=tuple(hooks))
    while len(texts) > 1 and not texts[-1].strip():
        texts.pop()
    text, may_lack, negated = _marked("\n".join(texts))
    own = text if text.strip() else "" if texts else None
    return evolve(section, text=own, negated=negated, optional=optional or may_lack)


def name_of(path: Path) -> str:
    """A convo's first line is its name. Without one, it goes by its file."""
    first = lines_of(path)[0].strip()
    return first if first and not _HEADING.fullmatch(first) else path.name[: -len(".convo.txt")]


def read_sections(path: Path, library: Library) -> list[Section]:
    lines, custom = lines_of(path), library.custom()
    headings = [(n, found) for n, line in enumerate(lines) if (found := _HEADING.fullmatch(line))]
    sections = []
    for (start, found), end in zip(headings, [*(n for n, _ in headings[1:]), None], strict=False):
        sender, channel, body = found[1], (found[2] or "").strip(), lines[start + 1 : end]
        if sender == "include":
            names = (name.strip() for name in (channel, *body))
            hooks = tuple(Directive("INCLUDE", (name,)) for name in names if name)
            sections.append(Section(sender=sender, line=start + 1, hooks=hooks))
        elif channel:
            raise CannotRun(
                f"line {start + 1} is for the channel {channel}, and BotSIM has one user"
            )
        else:
            sections.append(_section(sender, start + 1, body, custom))
    return sections


def with_partials(sections: Sequence[Section], near: Path, library: Library) -> Iterator[Section]:
    """Yield the sections, each followed by those of the partials that it includes."""
    return _expanded(sections, near, library, (), count(1))


def _expanded(
    sections: Sequence[Section],
    near: Path,
    library: Library,
    within: tuple[str, ...],
    includes: Iterator[int],
) -> Iterator[Section]:
    """Partials that only include others yield no step, so the limit on steps would not end them."""
    for section in sections:
        names = ["|".join(hook.args) for hook in section.hooks if hook.name == "INCLUDE"]
        own = evolve(section, hooks=tuple(h for h in section.hooks if h.name != "INCLUDE"))
        is_frame = own.sender in ("begin", "end") and within
        if not is_frame and (not names or own.text or own.asserters or own.hooks):
            yield own
        for name in names:
            if name in within:
                raise CannotRun(f"the partial convo {name!r} includes itself")
            if len(within) > 50:
                raise CannotRun("it is over the limit of 50 partials within each other")
            if next(includes) > MOST_SECTIONS:
                raise CannotRun(f"it is over the limit of {MOST_SECTIONS:,} included partials")
            if not (paths := library.partials.get(name)):
                raise CannotRun(f"there is no partial convo {name!r}")
            path = max(paths, key=lambda each: len(os.path.commonpath([each, near.absolute()])))
            inner = [evolve(each, line=section.line) for each in read_sections(path, library)]
            yield from _expanded(inner, path, library, (*within, name), includes)
