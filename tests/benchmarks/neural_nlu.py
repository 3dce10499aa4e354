"""How well each NLU tells the acts of reworded bot messages, on `text/sgd-acts` of the corpus.

Every other service, in order of name, is for choosing a threshold. The rest are held out.
`--sample` takes every seventh case and every third unknown message, for a slow NLU.
Usage: BOTSIM_CORPUS=DIR python tests/benchmarks/neural_nlu.py [--sample] NLU...
"""

import asyncio
import os
import sys
from pathlib import Path

from attrs import evolve

from botsim_core import Context
from botsim_core.plugins.registry import Registry
from botsim_core.tools.nlu_scores import read_labelled, score

KEEP, REJECT = 0.88, 0.85


class Remembering:
    """Ranks each message once, so that trying another threshold costs nothing."""

    def __init__(self, nlu):
        self.nlu, self.threshold, self.known = nlu, nlu.threshold, {}

    async def rank(self, message, candidates):
        key = message, id(candidates)
        if key not in self.known:
            self.known[key] = await self.nlu.rank(message, candidates)
        return self.known[key]


async def choose_threshold(nlu, bots):
    """Return the threshold that leaves the most room to the nearer of the two targets."""
    shipped, room = nlu.threshold, {}
    for hundredths in range(30, 71):
        nlu.threshold = hundredths / 100
        scores = await score(nlu, bots)
        room[nlu.threshold] = min(scores.known_kept - KEEP, scores.unknown_rejected - REJECT)
    nlu.threshold = shipped
    return max(room, key=room.get)


def row(label, scores):
    kinds = ", ".join(f"{kind} {share:.1%}" for kind, share in scores.rejected_by_kind.items())
    return (
        f"  {label:9} accuracy {scores.accuracy:.1%}, kept {scores.known_kept:.1%}, "
        f"rejected {scores.unknown_rejected:.1%} ({kinds})"
    )


def sampled(bot):
    unknown = {"unknown": bot.unknown[::3], "unknown_kind": bot.unknown_kind[::3]}
    return evolve(bot, cases=bot.cases[::7], **unknown)


async def main(names):
    folder = Path(os.environ["BOTSIM_CORPUS"]) / "text" / "sgd-acts"
    bots = [read_labelled(path) for path in sorted(folder.glob("*.json"))]
    if names[0] == "--sample":
        names, bots = names[1:], list(map(sampled, bots))
    tuning, held_out = bots[::2], bots[1::2]
    for name in names:
        built = Registry.discover().build("nlu", name, {}, Context())
        await built.rank("Load the models.", {"act": ["Before the clock starts."]})
        nlu = Remembering(built)
        whole = await score(nlu, bots)
        print(
            f"{name}: threshold {nlu.threshold} (the tuning services choose "
            f"{await choose_threshold(nlu, tuning)}), "
            f"{1000 * whole.cpu_seconds / whole.messages:.2f} CPU ms a message"
        )
        print(row("tuning", await score(nlu, tuning)))
        print(row("held out", await score(nlu, held_out)))
        print(row("all", whole), flush=True)


if __name__ == "__main__":
    asyncio.run(main(sys.argv[1:]))
