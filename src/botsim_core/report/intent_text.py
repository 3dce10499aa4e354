"""What the short reports say of intent health, of unlabelled words, and of a fix's trial."""

from collections.abc import Sequence

from botsim_core.api.intents import IntentHealth, MessageGroup, UnlabelledWords
from botsim_core.api.summary import Suggestion, Summary
from botsim_core.text.words import counted, quote

ESTIMATE = "as BotSIM estimates from the training phrases"
# Of a run's intents, only the weakest few are named, and none that is expected to err less.
_WEAK, _NAMED = 0.25, 3


def health_line(health: IntentHealth) -> str:
    language = f" in {health.language}" if health.language else ""
    confused = " and ".join(map(quote, health.confused_with[:2]))
    return (
        f"{quote(health.intent)}{language}: about {health.expected_error:.0%} of its requests will "
        f"be misunderstood (likely {health.low:.0%} to {health.high:.0%})."
        + (f" Some go to {confused}." if confused and not _names_rival(health) else "")
    )


def _names_rival(health: IntentHealth) -> bool:
    return any(reason.kind in ("overlap", "misplaced_phrase") for reason in health.reasons[:1])


def intent_notes(summary: Summary) -> dict[str, list[str]]:
    """Return them by their titles."""
    notes = {}
    if weak := [each for each in summary.intent_health if each.expected_error >= _WEAK]:
        notes[f"The weakest intents, {ESTIMATE}"] = [
            " ".join([health_line(each), *(reason.text for reason in each.reasons[:1])])
            for each in weak[:_NAMED]
        ]
    if summary.intents_not_studied and summary.unlabelled:
        notes["The intents were not studied"] = [summary.intents_not_studied]
    return notes | unlabelled_notes(summary.unlabelled, _NAMED)


def unlabelled_notes(sorted_words: Sequence[UnlabelledWords], most: int) -> dict[str, list[str]]:
    notes = {}
    for own in sorted_words:
        language = f" in {own.language}" if own.language else ""
        title = f"Messages with no intent{language}, sorted by BotSIM's guess: {own.messages}"
        missed = [group for group in own.requests if group.missed]
        notes[title] = [
            unlabelled_line(own),
            *(f"A new intent {_group(g)}" for g in own.new_intents[:most]),
            *(f"The intent {_group(g)}" for g in missed[:most]),
        ]
    return notes


def unlabelled_line(own: UnlabelledWords) -> str:
    new = counted(len(own.new_intents), "group")
    parts = {
        "for intents that the bot has": sum(group.count for group in own.requests),
        f"in {new} that no intent covers": sum(group.count for group in own.new_intents),
        "like nothing else": own.noise.count if own.noise else 0,
        "known already as phrases or labelled rows": own.known,
        "not sorted": own.left_out,
    }
    return ", ".join(f"{count} {words}" for words, count in parts.items() if count) + "."


def _group(group: MessageGroup) -> str:
    missed = f" and may miss {group.missed}" if group.missed else ""
    return (
        f"{quote(group.name)} should take {counted(group.count, 'message')}{missed}, such as "
        f"{quote(group.examples[0], 80)}"
    )


def trial_line(suggestion: Suggestion) -> str:
    """Say what a fix did to a copy of the bot, or nothing if it is not of a kind that is tried."""
    if (trial := suggestion.trial) is None:
        return ""
    how = "together with the fixes for other intents" if trial.together else "on a copy of the bot"
    return (
        f"Tried {how}: BotSIM's own intent model misunderstood {trial.before:.1%} of "
        f"{counted(trial.words, 'other phrase')} before, and {trial.after:.1%} after."
    )
