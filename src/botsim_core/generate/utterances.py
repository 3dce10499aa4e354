"""Real users' words: probes where a person has labelled them, and else words to be sorted."""

from collections import Counter, defaultdict
from collections.abc import Iterable, Sequence

from attrs import define, field
from rapidfuzz import fuzz, process

from botsim_core.api.errors import BotsimError
from botsim_core.api.goal import Probe
from botsim_core.api.intent_study import NEW_INTENT, NO_INTENT, IntentStudy, RowToConfirm
from botsim_core.api.intents import UnlabelledWords
from botsim_core.design.index import Index
from botsim_core.generate.paraphrases import split_of
from botsim_core.io.utterance_sheets import UtteranceRow
from botsim_core.text.words import normalise, quote, words

_UNKNOWN_SHOWN = 10
_NO_INTENT = (NO_INTENT, "none", "noise", "-")


@define
class UsersWords:
    """What a sheet and the logs hold in one language.

    Attributes:
        to_add: The probes that are to become phrases, whether the bot misses them or not.
        new_intents: By name, the messages that a person has put under an intent that the bot lacks.
        labelled: All that a person has filled in. The next sheet to confirm keeps it.
    """

    probes: list[Probe] = field(factory=list)
    to_add: set[Probe] = field(factory=set)
    unlabelled: Counter[str] = field(factory=Counter)
    new_intents: dict[str, tuple[str, ...]] = field(factory=dict)
    labelled: list[RowToConfirm] = field(factory=list)


def users_words(rows: Sequence[UtteranceRow], index: Index, eval_share: float) -> UsersWords:
    """Sort the rows of a sheet. Each distinct labelled one is a probe, and none is dropped."""
    found, spellings = UsersWords(), defaultdict(list)
    for name in index.intents:
        spellings[normalise(name)].append(name)
    _check_unlabelled(rows, spellings.keys())
    probes: dict[Probe, str] = {}
    unknown: dict[str, str] = {}
    for row in rows:
        label, new = row.intent, ""
        if normalise(label).startswith(NEW_INTENT.strip()):
            new = label.partition(":")[2].strip()
            # Once the team has built that intent, its rows test it.
            label = new if normalise(new) in spellings else label
        plain = normalise(label)
        if label or row.rejected:
            found.labelled.append(
                RowToConfirm(
                    text=row.text,
                    guess=row.guess,
                    count=row.times,
                    intent=row.intent,
                    rejected=row.rejected,
                )
            )
        if len(alike := [label] if label in index.intents else spellings.get(plain, [])) == 1:
            # The rows to confirm were picked for being hard, so they are no fair measure.
            split = "dev" if row.guess else split_of(row.text, eval_share)
            probe = Probe(intent=alike[0], text=row.text, source="real", split=split)
            probes.setdefault(probe, row.where)
            found.to_add.update([probe] if row.guess else ())
        elif not label:
            found.unlabelled.update({} if row.rejected else {row.text: row.times})
        elif new:
            name = next((n for n in found.new_intents if normalise(n) == normalise(new)), new)
            found.new_intents[name] = (*found.new_intents.get(name, ()), row.text)
        elif not (row.guess and plain in _NO_INTENT):
            unknown.setdefault(label, row.where)
    _check_one_meaning(probes.items(), index)
    if unknown:
        raise BotsimError(_unknown(unknown, index))
    found.probes = list(probes)
    return found


def unstudied(said: UsersWords, why: str) -> IntentStudy:
    """Return a study that tells why nothing was made of these words."""
    count = said.unlabelled.total()
    left = UnlabelledWords(messages=count, left_out=count) if count else None
    return IntentStudy(skipped=why, unlabelled=left)


def _check_unlabelled(rows: Sequence[UtteranceRow], intents: Iterable[str]) -> None:
    """Labels that were overlooked would turn a failing test into no test."""
    known, bare = set(intents), [row for row in rows if not (row.intent or row.guess)]
    named = [(row, cell) for row in bare for cell in row.rest if normalise(cell) in known]
    if named:
        row, cell = named[0]
        raise BotsimError(
            f"{row.where}: {quote(cell)} is an intent of the bot, but its column is not named "
            '"intent". Give the sheet a header row with "intent" and "text". If the bot itself '
            'chose these intents, name their column "logged intent".'
        )


def _check_one_meaning(probes: Iterable[tuple[Probe, str]], index: Index) -> None:
    labelled: dict[str, tuple[str, set[str]]] = {}
    for probe, where in probes:
        first, intents = labelled.setdefault(words(probe.text), (where, set()))
        # The same words may mean two intents, such as two kinds of yes, at different places.
        others = intents - {probe.intent}
        if rival := next((i for i in others if _compete(index, i, probe.intent)), ""):
            raise BotsimError(
                f"{where}: {quote(probe.text)} is labelled {quote(probe.intent)}, but "
                f"{quote(rival)} at {first}. The bot can take it for one only, so keep one."
            )
        intents.add(probe.intent)


def _compete(index: Index, one: str, other: str) -> bool:
    return any({one, other} <= set(index.intents_at(node)) for node in index.design.nodes)


def _unknown(unknown: dict[str, str], index: Index) -> str:
    lines = []
    for name, where in list(unknown.items())[:_UNKNOWN_SHOWN]:
        nearest = process.extractOne(name, list(index.intents), scorer=fuzz.ratio, processor=words)
        hint = f"The nearest is {nearest[0]!r}." if nearest else "It has no intents."
        lines.append(f"{where}: the bot has no intent {name!r}. {hint}")
    if len(unknown) > _UNKNOWN_SHOWN:
        lines.append(f"{len(unknown) - _UNKNOWN_SHOWN} more intents are unknown.")
    return "\n".join(lines)
