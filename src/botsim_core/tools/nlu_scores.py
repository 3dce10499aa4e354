"""Scoring an NLU on bot messages whose acts are known."""

import asyncio
import time
from collections.abc import Mapping, Sequence
from pathlib import Path
from statistics import fmean

from attrs import fields_dict, frozen

from botsim_core.api.errors import BotsimError
from botsim_core.api.models import NLU, Ranked
from botsim_core.io.files import read_json
from botsim_core.io.records import load_record, name_hint

# Messages in flight together, as in a run, so that a model can batch them.
_AT_ONCE = 16


@frozen(kw_only=True)
class Case:
    message: str
    act: str


@frozen(kw_only=True)
class Labelled:
    """One bot's acts with their wordings, and messages to tell them from."""

    acts: Mapping[str, tuple[str, ...]]
    cases: tuple[Case, ...]
    # Messages that perform none of the acts, and what sort each one is.
    unknown: tuple[str, ...] = ()
    unknown_kind: tuple[str, ...] = ()


@frozen(kw_only=True)
class Scores:
    """Shares from 0 to 1. With no unknown message, there is no share of them."""

    # The top-ranked act is right, whatever its score.
    accuracy: float
    known_kept: float
    unknown_rejected: float | None
    rejected_by_kind: Mapping[str, float]
    messages: int
    # Of this process, loading included.
    cpu_seconds: float


def read_labelled(path: Path) -> Labelled:
    """Read a file of labelled messages. Keys that scoring does not need are ignored."""
    data = _only(read_json(path), Labelled)
    if isinstance(data, dict) and isinstance(data.get("cases"), list):
        data["cases"] = [_only(case, Case) for case in data["cases"]]
    labelled = load_record(data, Labelled, str(path))
    if not labelled.cases:
        raise BotsimError(f"{path}: cases is empty, so there is nothing to score.")
    for at, case in enumerate(labelled.cases):
        if not labelled.acts.get(case.act):
            hint = name_hint(case.act, (act for act, texts in labelled.acts.items() if texts))
            raise BotsimError(f"{path}: cases[{at}]: acts has no wording of {case.act!r}. {hint}")
    if len(labelled.unknown_kind) not in (0, len(labelled.unknown)):
        raise BotsimError(f"{path}: unknown_kind must be as long as unknown.")
    return labelled


def _only(data: object, kind: type) -> object:
    if not isinstance(data, dict):
        return data
    return {key: value for key, value in data.items() if key in fields_dict(kind)}


async def score(nlu: NLU, bots: Sequence[Labelled]) -> Scores:
    """Pool the messages of all bots. Each is ranked among its own bot's acts."""
    right, kept, rejected = [], [], []
    by_kind: dict[str, list[bool]] = {}
    began = time.process_time()
    for bot in bots:
        tops = await _tops(nlu, [case.message for case in bot.cases], bot)
        right += [top.act == case.act for top, case in zip(tops, bot.cases, strict=True)]
        kept += [top.score >= nlu.threshold for top in tops]
        refusals = [top.score < nlu.threshold for top in await _tops(nlu, bot.unknown, bot)]
        rejected += refusals
        for kind, refused in zip(bot.unknown_kind, refusals, strict=False):
            by_kind.setdefault(kind, []).append(refused)
    return Scores(
        accuracy=fmean(right),
        known_kept=fmean(kept),
        unknown_rejected=fmean(rejected) if rejected else None,
        rejected_by_kind={kind: fmean(refusals) for kind, refusals in by_kind.items()},
        messages=len(kept) + len(rejected),
        cpu_seconds=time.process_time() - began,
    )


async def _tops(nlu: NLU, messages: Sequence[str], bot: Labelled) -> list[Ranked]:
    """An NLU that ranks no act has named none, and is below every threshold."""
    rankings = []
    for at in range(0, len(messages), _AT_ONCE):
        batch = messages[at : at + _AT_ONCE]
        rankings += await asyncio.gather(*(nlu.rank(message, bot.acts) for message in batch))
    return [ranking[0] if ranking else Ranked(act="", score=-1.0) for ranking in rankings]
