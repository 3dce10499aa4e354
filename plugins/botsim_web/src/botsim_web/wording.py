"""The core's advice, for a reader who has the app's pages and no command line.

That advice names flags, settings and the overlay's tables by their documented names, and stored
runs keep it as it was written. So those names are what is looked for, and never within quotes.
"""

import re
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from functools import cache
from typing import Any, TypeVar

import attrs

import botsim_core as core
from botsim_core import BotsimError, Pipeline, Run, Settings, Summary
from botsim_web.fields import FIELDS, PARTS

T = TypeVar("T")

# The fields of a summary's records in which the core gives advice.
_ADVICE = ("reasons", "not_tested", "suggestion", "text", "message", "detail", "reason")
_ADVISING = ("Verdict", "Gate", "NextInput", "Suggestion", "Undecided", "Uncovered", "CaseResult")
_TABLES = {
    "values": "Test data",
    "records": "Test data",
    "mocks": "Test data",
    "parameters": "Test data",
    "wordings": "Review, Messages",
    "small_talk": "Review, Messages",
}
_TABLE = rf"[\[`]*({'|'.join(_TABLES)})[\]`]*"
_LIMIT = "the limit on conversations"
RESUME = "It can be resumed under Run."
# In the order in which they are tried.
_PHRASES: dict[str, str | Callable[[re.Match[str]], str]] = {
    rf"under {_TABLE}( or {_TABLE})? (?:in|of) the overlay(?: file)?": lambda m: (
        f"under {_TABLES[m[1]]}"
    ),
    r"\S*botsim\.overlay\.toml: (\w)": lambda m: m[1].upper(),
    r"\bgates\.max_warnings allows\b": "the run's settings allow",
    r"([Tt])he overlay(?: file)?\b": lambda m: f"{m[1]}he bot's corrections",
    r"Use --resume(, and [^.]*run\.rerun_cut_off too)?\.": RESUME,
    r"without --episodes": f"without {_LIMIT}",
    r"--episodes\b": _LIMIT,
    r'(?:with |to )?--language ("x+"|[a-z]{2,3}(-\w+)?)(?=\.)': "under Languages",
    r"(?:with |to )?--language\b": "under Languages",
    r"(?:with|to) --tests\b": "under Tests",
    r"(?:with|to) --logs\b": "under Logs",
    r"give the sheet to --utterances": "add the sheet under Run",
    r"with --say\b": "under Explore further",
    r"Go on with --resume and a higher --budget": "Explore further, with more messages",
    r"Go on with --resume\.": "Explore further to go on.",
    r"--utterances\b": "the sheet of real users' words",
    r"--only\b|\brun\.only\b": '"Only these parts"',
    r"--tries\b": "tries of each conversation",
    r"Use --platform ([\w-]+)\.": lambda m: f'Add it as a new bot, with the platform "{m[1]}".',
    r"`botsim remediate[^`]*`": "The download under Fixes",
    r"with `botsim explore[^.]*\.": "by exploring further, under Explore.",
    r" \((?:see )?run\.rerun_cut_off\)": "",
    r" \((?:give it in|set) parser\.parameters\)": " (give it under Test data)",
    r"\((?:set )?(?:client|llm)\.[a-z_]+[^()]*\)": "(the server's operator can change this)",
    r"set client\.concurrency = 1": 'set "Conversations at once" to 1',
    r"\bchecks\.disabled\b": "the checks that are switched off",
    r"\brun\.languages\b": "Languages",
}
# BotSIM's own. Advice on a platform's tools, such as how to export a bot, is still needed.
_FLAGS = "against budget changed-since client config migration out overwrite resume say set source"
_COMMAND = re.compile(
    rf"(?<![\w-])--({_FLAGS.replace(' ', '|')})(?![\w-])|`botsim [a-z]|pip install|botsim\.toml"
)
_QUOTED = re.compile(r'"[^"\n]*"')
_SENTENCE = re.compile(r"\S.*?(?:[.?!](?=\s)|$)", re.DOTALL)
_SETTING = re.compile(r"(?<![\w./-])([a-z]+)\.([a-z_]+)(?:\.[a-z_]+)?\b")
_FOR_OPERATOR = "For the server's operator: "


def plain(text: str) -> str:
    """Return a message that sends its reader to no command, and to no setting that is closed."""
    for pattern, words in _PHRASES.items():
        text = _replaced(re.compile(pattern), words, text)
    text = _replaced(_SETTING, _label, text)
    masked = _masked(text)
    spans = [found.span() for found in _SENTENCE.finditer(masked)]
    # Nobody here has a command line, and the first sentence says what is the matter.
    for start, end in reversed(spans[1:]):
        if _COMMAND.search(masked, start, end):
            text, masked = (own[:start].rstrip() + own[end:] for own in (text, masked))
    closed = (found for found in _SENTENCE.finditer(masked) if _is_closed(found[0]))
    if (first := next(closed, None)) and _FOR_OPERATOR not in text:
        return text[: first.start()] + _FOR_OPERATOR + text[first.start() :]
    return text


def _masked(text: str) -> str:
    return _QUOTED.sub(lambda found: '"' + "x" * (len(found[0]) - 2) + '"', text)


def _replaced(
    pattern: re.Pattern[str], words: str | Callable[[re.Match[str]], str], text: str
) -> str:
    for found in reversed(list(pattern.finditer(_masked(text)))):
        new = words if isinstance(words, str) else words(found)
        text = text[: found.start()] + new + text[found.end() :]
    return text


def _label(found: re.Match[str]) -> str:
    if field := FIELDS.get(found[0]):
        return f'"{field.label}"'
    return f'"{PARTS[found[2]]}"' if found[1] == "parser" and found[2] in PARTS else found[0]


def _is_closed(sentence: str) -> bool:
    named = {f"{section}.{key}" for section, key in _SETTING.findall(sentence)}
    return bool(_COMMAND.search(sentence) or (named and named & _settings()))


@cache
def _settings() -> frozenset[str]:
    """Return every dotted key, so that an intent called `client.lookup` is not taken for one."""
    defaults = attrs.asdict(Settings(), recurse=False)
    records = [(name, type(own)) for name, own in defaults.items() if attrs.has(type(own))]
    names = set()
    for kind, components in core.installed_components().items():
        records += [(kind, component.options) for component in components.values()]
        names |= {f"checks.{name}" for name in components if kind == "check"}
    names |= {f"{name}.{field.name}" for name, record in records for field in attrs.fields(record)}
    return frozenset(names)


def reworded(value: T) -> T:
    """Return a summary, or any part of one, with its advice made `plain`."""
    changed: Any = value
    if isinstance(value, tuple):
        changed = tuple(map(reworded, value))
    elif isinstance(value, dict):
        changed = {key: reworded(item) for key, item in value.items()}
    elif isinstance(value, core.Finding):
        changed = attrs.evolve(value, suggestion=plain(value.suggestion))
    elif attrs.has(kind := type(value)) and kind.__name__ != "Metrics":
        own = attrs.asdict(changed, recurse=False)
        advice = _ADVICE if kind.__name__ in _ADVISING else ("unrepresented",)
        changed = kind(**{k: _plain(v) if k in advice else reworded(v) for k, v in own.items()})
    return changed  # type: ignore[no-any-return]


def _plain(texts: str | tuple[str, ...]) -> str | tuple[str, ...]:
    return plain(texts) if isinstance(texts, str) else tuple(map(plain, texts))


@contextmanager
def report_for_the_app(run: Run, pipeline: Pipeline) -> Iterator[None]:
    """Write `report.html` again in these words, if the work within has reported the run."""
    path = run.folder / "summary.json"

    def written() -> int | None:
        return path.stat().st_mtime_ns if path.exists() else None

    before = written()
    try:
        yield
    finally:
        if written() not in (None, before) and run.has("report.html"):
            with suppress(BotsimError):
                if (own := reworded(summary := core.read_summary(run))) != summary:
                    write_report(run, own, pipeline)


def write_report(run: Run, summary: Summary, pipeline: Pipeline) -> None:
    html = core.installed_components()["reporter"]["html"]
    given = pipeline.read_settings(run.folder).report.options.get("html", {})
    options: Any = core.load_record(given, html.options, "report.html")
    html.factory(options, core.Context()).report(run, summary)
