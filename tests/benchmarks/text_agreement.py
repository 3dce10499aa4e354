"""How often the verdict from text alone is the one that the trace gives.

    python tests/benchmarks/text_agreement.py [-v] [EXPORT]...

With no export it takes every bot in BOTSIM_CORPUS whose local client tells a trace.
"""

import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from botsim_core import BotsimError, Pipeline


def verdicts(run):
    return {episode.id: episode for episode in run.episodes()}


def compare(source, folder):
    """Play one set of goals twice. Return each pair of episodes, the traced one first."""
    quiet = {"report.formats": [], "run.shrink": False}
    run, _ = Pipeline(settings=quiet).run(source, folder)
    traced = verdicts(run)
    Pipeline(settings={**quiet, "run.trace": False}).simulate(folder, overwrite=True)
    return [(traced[name], episode) for name, episode in verdicts(run).items()]


def kind(traced, text):
    if traced.outcome == text.outcome:
        return "agree"
    if text.outcome == "inconclusive":
        return "inconclusive"
    if text.outcome == "failed":
        return "false blame"
    return f"{traced.outcome} -> {text.outcome}"


def main(*args):
    sources = [Path(arg) for arg in args if arg != "-v"] or [
        bot
        for platform in ("cx", "es", "einstein")
        for bot in sorted(Path(os.environ["BOTSIM_CORPUS"], platform).iterdir())
        if bot.is_dir()
    ]
    total = Counter()
    for source in sources:
        with tempfile.TemporaryDirectory() as folder:
            try:
                pairs = compare(source, Path(folder))
            except BotsimError as error:
                print(f"{source.name}: {error}"[:100])
                continue
        counts = Counter(kind(*pair) for pair in pairs)
        total += counts
        print(f"{source.name}: {dict(counts)}", flush=True)
        examples = {(kind(a, b), a.cause, b.cause): (a, b) for a, b in pairs if "-v" in args}
        for key, (traced, text) in examples.items():
            if key[0] != "agree":
                print("   ", key, text.id, text.detail, [f.element for f in text.faults])
                print("       ", [line.text[:70] for line in traced.transcript[-4:]])
    print(f"{total['agree'] / total.total():.2%} of {total.total()} agree: {dict(total)}")


if __name__ == "__main__":
    main(*sys.argv[1:])
