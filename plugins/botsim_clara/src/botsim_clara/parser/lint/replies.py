"""Finding replies that kill Clara or are never sent, and modifiers that do nothing."""

from collections import defaultdict
from collections.abc import Iterator
from typing import Any

from botsim_clara.parser.bot import Bot
from botsim_clara.parser.entries import Entry, Reply, Slip
from botsim_clara.parser.lint.findings import at_entry
from botsim_clara.parser.matching import Matcher
from botsim_clara.parser.scenes import Scenes
from botsim_core import Finding, quote, some


def check_replies(scenes: Scenes, matcher: Matcher) -> Iterator[Finding]:
    bot = scenes.bot
    started = {name for scene in scenes.reached for name in scene.live}
    for entry in bot.entries:
        if entry.lost is not None or not entry.phrases:
            continue
        for slip in entry.slips:
            yield at_entry(
                entry, "misread_entry", f"{slip.why}.", slip.fix, error=False, subject=slip.why
            )
        yield from _silences(bot, matcher, entry)
        if entry.kind == "convo":
            yield from _unsent(bot, matcher, entry, started)
            idle = (finding for r in entry.replies for finding in _modifiers(bot, entry, r))
            yield from {finding.subject: finding for finding in idle}.values()


def _named(entry: Entry) -> str:
    return f"the starter {quote(entry.phrases[0].said)}"


def _silences(bot: Bot, matcher: Matcher, entry: Entry) -> Iterator[Finding]:
    """A fatal or empty reply is an error if some message is known to get it."""
    replies = [reply for reply in entry.replies if bot.can_send(reply)]
    if replies and not any(reply.weight or reply.requires for reply in replies):
        problem = f"The replies to {_named(entry)} all have the weight 0, so Clara's brain dies."
        yield at_entry(entry, "silent", problem, "Give a reply a weight above 0.")
        return
    found = []
    for reply in replies:
        if slip := _silence(bot, reply):
            message = matcher.message_for(entry, reply)
            reach = f"The message {quote(message)} can get it" if message else "It is not sent yet"
            about = f"The reply {quote(reply.text, 80)} to {_named(entry)}"
            problem = f"{about} {slip.why}. {reach}."
            found.append(at_entry(entry, "silent", problem, slip.fix, error=bool(message)))
    yield from sorted(found, key=lambda finding: finding.severity)[:1]


def _silence(bot: Bot, reply: Reply) -> Slip | None:
    kills = "kills Clara's brain, so that the bot answers nobody after it"
    if slip := bot.unformattable(reply.text):
        return Slip(why=f"{kills}: {slip.why}", fix=slip.fix)
    if any(tag.starting is None for tag in reply.tags):
        return Slip(
            why=f'{kills}: it has a context with no "starting"',
            fix='Add "starting": true or "starting": false to the context.',
        )
    if not reply.text.strip():
        return Slip(
            why="is empty",
            fix='Give it words. In a .convo file, a "; " that ends the line makes such a reply.',
        )
    return None


def _unsent(bot: Bot, matcher: Matcher, entry: Entry, started: set[str]) -> Iterator[Finding]:
    """A reply that cannot come is an error if it leaves the entry with no answer."""
    reasons = [(reply, _why_unsent(bot, reply, started)) for reply in entry.replies]
    unsent = [(reply, reason) for reply, reason in reasons if reason]
    if len(unsent) == len(reasons) and not matcher.answers(entry):
        why, fix = unsent[0][1] if unsent else ("it has no replies", "Add a reply.")
        problem = f"No reply is ever sent for {_named(entry)}: {why}."
        yield at_entry(entry, "intent_missed", problem, fix)
        return
    by_reason: dict[tuple[str, str], list[str]] = defaultdict(list)
    for reply, reason in unsent:
        by_reason[reason].append(reply.text)
    for (why, fix), (first, *others) in by_reason.items():
        problem = f"The reply {quote(first, 80)} is never sent: {why}."
        problem += f" The same holds for {some(quote(text, 80) for text in others)}." * bool(others)
        yield at_entry(entry, "unsent_reply", problem, fix, error=False, subject=first)


def _why_unsent(bot: Bot, reply: Reply, started: set[str]) -> tuple[str, str] | None:
    if not bot.can_send(reply):
        if not reply.qualifiers:
            fix = 'Remove "qualifiers", or give one a "name" and $gt, $gte, $eq, $lte or $lt.'
            return "it has qualifiers, but none that Clara can test", fix
        name = reply.qualifiers[0].name
        if name not in bot.variables:
            return f"no variable is called {quote(name)}", "Declare it in feelings.json."
        values = ", ".join(map(repr, bot.values(name)))
        return (
            f"its qualifier on {quote(name)} holds for none of the values that it can have "
            f"({values})",
            "Change the qualifier, or add a modifier that sets a fitting value. A modifier sets "
            "its variable; it does not add to it.",
        )
    if not (reply.is_general or reply.starts or reply.requires & started):
        name = min(reply.requires)
        return (
            f"it requires the context {quote(name)}, which no reply that can come starts",
            f'Start it on the reply before, as \\^{name} or with "starting": true. In a .convo '
            "file a full stop divides marks, so a modifier must be a whole number.",
        )
    return None


def _modifiers(bot: Bot, entry: Entry, reply: Reply) -> Iterator[Finding]:
    for modifier in reply.modifiers:
        name, value, before = modifier.name, modifier.value, bot.variables.get(modifier.name)
        if not bot.applies(modifier):
            why = "it is not declared" if before is None else f"it holds {before!r}"
            problem = f"The modifier {name}={value!r} of {_named(entry)} does nothing: {why}."
            fix = "Declare the variable in feelings.json, with a value of the same kind."
        elif _goes_backwards(before, value):
            way = "lowers" if value > 0 else "raises"
            problem = (
                f"The modifier of {value:+} on {_named(entry)} {way} {quote(name)} from {before} "
                f"to {value}: Clara sets a variable, and does not add to it."
            )
            fix = "Give the modifier the value that the variable should have after the reply."
        else:
            continue
        yield at_entry(entry, "idle_modifier", problem, fix, error=False, subject=name)


def _goes_backwards(before: Any, value: Any) -> bool:
    return isinstance(before, int | float) and (0 < value < before or before < value < 0)
