"""Finding files that Clara cannot read, and settings and events that do nothing."""

from codecs import BOM_UTF8
from collections.abc import Iterator
from itertools import permutations
from typing import Any

from botsim_clara.folder import CONFIG
from botsim_clara.parser.bot import NO_REPLY, Bot, Event, Trigger
from botsim_clara.parser.entries import Qualifier
from botsim_core import Finding, quote


def check_files(bot: Bot) -> Iterator[Finding]:
    folder = bot.folder
    for name in folder.files:
        with (folder.root / name).open("rb") as file:
            marked = file.read(len(BOM_UTF8)) == BOM_UTF8
        if marked:
            yield Finding.at(
                name,
                "unreadable_file",
                "The file begins with a byte-order mark, on which Clara fails to start or "
                "loses the first entry. BotSIM tests a copy without it.",
                "Save the file as UTF-8 with no byte-order mark (BOM).",
            )
    for name in folder.ignored:
        yield Finding.at(
            name,
            "unreadable_file",
            "Clara does not load this file, as its suffix is not in lower case.",
            "Rename it.",
        )
    if CONFIG in folder.settings and bot.null_response is None:
        yield Finding.at(
            CONFIG,
            "no_fallback",
            f"A message that matches no starter gets the bare word {quote(NO_REPLY)}.",
            'Set "null_response" to a reply that tells the user what to try.',
        )
    for event in bot.events:
        yield from _event(bot, event)


def _event(bot: Bot, event: Event) -> Iterator[Finding]:
    for trigger in event.triggers:
        if trigger.metric in bot.variables and not _can_fire(trigger, bot.values(trigger.metric)):
            values = ", ".join(map(repr, bot.values(trigger.metric)))
            yield Finding.at(
                event.place,
                "idle_event",
                f"The event {quote(event.response, 80)} never fires: {quote(trigger.metric)} can "
                f"only be {values}, and must go from a value other than 0 to one that is "
                f"{trigger.op} {trigger.level!r}.",
                "Add a modifier that sets such a value, and start the variable at a "
                "value other than 0.",
                known_as=(
                    f"The event {quote(event.response, 80)} never fires: {trigger.metric} can only "
                    f"be {values}, and must go from a value other than 0 to one that is "
                    f"{trigger.op} {trigger.level!r}."
                ),
            )
            return


def _can_fire(trigger: Trigger, values: list[Any]) -> bool:
    if trigger.op not in ("$gt", "$lt", "$eq"):
        return True

    def holds(value: Any, level: Any) -> bool:
        test = Qualifier(name=trigger.metric, op=trigger.op, operand=level)
        return test.holds({trigger.metric: value})

    return any(
        last and holds(now, trigger.level) and (trigger.op == "$eq" or holds(now, last))
        for last, now in permutations(values, 2)
    )
