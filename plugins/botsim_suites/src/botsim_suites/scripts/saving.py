"""Writing a conversation down as a test: one that was typed, or the one that shows a finding."""

import os
import re
import textwrap
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path
from typing import Any

import yaml
from attrs import evolve

from botsim_core import (
    BotsimError,
    Context,
    Episode,
    Fault,
    Finding,
    Goal,
    PlayedTurn,
    Run,
    Template,
    Trace,
    name_hint,
    read_summary,
    read_text,
    read_yaml,
    without_credentials,
)
from botsim_suites.bot import Bot
from botsim_suites.rules.phrases import has_phrase, pattern_of
from botsim_suites.rules.steps import recorded_turns
from botsim_suites.rules.values import ANY
from botsim_suites.scripts.play import plain_goal

Data = dict[str, Any]


def _phrase(text: str) -> str:
    """A masked secret has stars, which stand for anything here too."""
    flat = " ".join(without_credentials(text).split())
    return f"*{flat}" if pattern_of(flat) else flat


def _saying(text: str, bot: Bot) -> Data:
    wordings = [_phrase(each) for each in bot.rewordings(text)]
    return {"says": wordings if wordings[1:] else wordings[0]}


def _one_or_all(events: list[Data]) -> Data | list[Data]:
    return events if events[1:] else events[0]


def save_chat(path: Path, turns: Sequence[PlayedTurn], bot: Bot) -> None:
    steps: list[Data] = []
    for turn in turns:
        step = {} if turn.said is None else {"user": without_credentials(turn.said)}
        expected = [_saying(text, bot) for text in turn.reply.messages if text.strip()]
        expected += ({"button": _phrase(each)} for each in turn.reply.buttons if each.strip())
        step |= {"expect": _one_or_all(expected)} if expected else {}
        steps += [step] if step else []
    if steps and not any("expect" in step for step in steps):
        steps[-1]["never"] = {"says": ANY}
    name = next((step["user"] for step in steps if step.get("user")), "A conversation")
    test = {"name": textwrap.shorten(name, 60, placeholder="...") or "A conversation"}
    _append(path, test, {"steps": steps or [{"user": "-"}]}, bot, check_only=not steps)


def save_finding(run: Run, name: str, path: Path) -> str:
    """Add a test that fails for as long as the finding stands, and return the test's name."""
    findings = {finding.id: finding for finding in read_summary(run).findings}
    if (finding := findings.get(name)) is None:
        raise BotsimError(f"{run.folder} has no finding {name!r}. {name_hint(name, findings)}")
    goal, episode = _conversation(run, finding)
    bot = Bot(Context(design=run.in_language(episode.language or run.languages[0]).design))

    def distance(fault: Fault) -> tuple[bool, ...]:
        """A finding may have another cause or place than the fault that bears it out."""
        named = ("cause", "element", "subject", "severity")
        return tuple(getattr(fault, key) != getattr(finding, key) for key in named)

    fault = min(episode.faults, key=distance, default=None)
    if fault is None or goal.company:
        raise BotsimError(f"No single conversation shows the finding {name}, so no test can.")
    # With a trace on each line, a message that got no reply is a turn of its own.
    lines = [evolve(line, trace=line.trace or Trace()) for line in episode.transcript]
    turns = [turn for turn in recorded_turns(lines) if turn.line <= fault.line]
    steps: list[Data] = [{"user": turn.said} for turn in turns if turn.said is not None]
    if not (demands := dict(_demands(fault, turns[-1], bot))):
        raise BotsimError(f"No reply shows the finding {name}, so a test could not tell its end.")
    steps[-1:] = [{**(steps[-1] if steps else {}), **demands}]
    mocks = {
        call: [{"error": m.error} if m.error else {"slots": dict(m.slots)} for m in replies]
        for call, replies in goal.mocks.items()
        if replies and run.manifest.takes_mocks
    }
    rest: Data = {"mocks": without_credentials(mocks)} if mocks else {}
    place = bot.index.names.of(fault.element) if bot.index else finding.where
    title = f"No {finding.cause.replace('_', ' ')} at {place}"
    return _append(path, {"name": title}, rest | {"steps": steps}, bot)


def _conversation(run: Run, finding: Finding) -> tuple[Goal, Episode]:
    if shortest := next((r for r in run.reproductions() if r.finding == finding.id), None):
        return shortest.goal, shortest.episode
    if finding.episode is None:
        raise BotsimError(
            f"The finding {finding.id} comes from checking the export, so it has no conversation."
        )
    shown = (episode for episode in run.episodes() if episode.id == finding.episode)
    goal = run.goals_of(shown).get(finding.episode or "")
    episode = next(each for each in run.episodes() if each.id == finding.episode)
    return goal or plain_goal({}), episode


def _demands(fault: Fault, turn: PlayedTurn, bot: Bot) -> Iterator[tuple[str, Data]]:
    """Yield what the mended bot will do in that turn, and the faulty one does not."""
    reply = "\n".join(turn.reply.messages)
    if fault.cause in ("crash", "silent", "dead_end", "loop") and not reply:
        yield "expect", {"says": ANY}
    elif fault.unseen and fault.subject.startswith("call "):
        yield "expect", {"call": fault.subject.removeprefix("call ")}
    elif fault.unseen and fault.cause == "entity_wrong" and bot.find("slot", fault.subject):
        yield "expect", {"slots": {fault.subject: fault.expected or None}}
    elif fault.subject == "buttons" and fault.expected:
        yield "expect", {"button": _phrase(fault.expected)}
    elif fault.cause == "unfilled_placeholder" and fault.value and fault.value in reply:
        yield "never", {"says": _phrase(fault.value)}
    elif due := _due(fault, reply, bot):
        yield "expect", _saying(due, bot)
    elif reply and not fault.unseen:
        own = [text for text in turn.reply.messages if fault.observed and text in fault.observed]
        # The other messages of the turn may be right, and stay.
        wrong = own[0] if len(own) == 1 else reply
        yield "never", {"says": _phrase(wrong)} if "\n" in wrong else _saying(wrong, bot)


def _due(fault: Fault, reply: str, bot: Bot) -> str:
    """Return the designed words that did not come, with a star for each value that is not known."""
    if fault.cause not in ("wrong_message", "wrong_route") or fault.unseen:
        return ""
    text = ANY.join(Template.parse(fault.expected).parts)
    is_message = bot.might_say(text, lambda own: has_phrase(own, text)) if text.strip() else False
    return text if is_message and not has_phrase(reply, text) else ""


def _append(path: Path, head: Data, rest: Data, bot: Bot, *, check_only: bool = False) -> str:
    """Add to the end of the file's own text, so that its comments and layout stay."""
    if path.suffix.lower() not in (".yaml", ".yml"):
        raise BotsimError(f"{path}: the name of a file of tests ends in .yaml.")
    text, data = (read_text(path), read_yaml(path) or {}) if path.exists() else ("", {})
    if not isinstance(data, Mapping) or data.keys() - {
        "$schema",
        "format",
        "language",
        "rules",
        "tests",
    }:
        raise BotsimError(f"{path} is not a file of rules and tests. Name another.")
    known = data.get("tests") or []
    names = {each.get("name") for each in known if isinstance(each, Mapping)}
    numbered = (f"{head['name']} {n}" for n in range(2, len(names) + 3))
    name = str(next(each for each in (head["name"], *numbered) if each not in names))
    is_other = bot.code(str(data.get("language", ""))) != bot.language
    test = {"name": name, **({"language": bot.language} if is_other else {}), **rest}
    item = yaml.safe_dump([test], allow_unicode=True, sort_keys=False, width=100)
    indent = re.search(r"^tests:.*\n(?:\s*(?:#.*)?\n)*( *)- ", text, re.M)
    text += "\n" * (bool(text) and not text.endswith("\n")) + "tests:\n" * ("tests" not in data)
    text += textwrap.indent(item, indent[1] if indent else "  ")
    scratch = path.with_name(f".{path.name}.{os.getpid()}")
    try:
        path.parent.mkdir(parents=True, exist_ok=True)
        scratch.write_text(text, encoding="utf-8", errors="replace")
        if not _ends_with(scratch, name):
            raise BotsimError(
                f"{path}: a test can only be added where `tests` is the last key, with a dash "
                "before each test. Move that list, or name another file."
            )
        if not check_only:
            scratch.replace(path.resolve())
    except OSError as error:
        raise BotsimError(f"Cannot write {path}: {error.strerror}.") from None
    finally:
        if scratch.exists():
            scratch.unlink()
    return name


def _ends_with(path: Path, name: str) -> bool:
    try:
        return str(read_yaml(path)["tests"][-1]["name"]) == name
    except (BotsimError, LookupError, TypeError):
        return False
