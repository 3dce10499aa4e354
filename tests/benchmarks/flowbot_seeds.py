"""Run the sound travel bot on 20 seeds, with and without the trace, and count what is blamed."""

import tempfile
from collections import Counter
from importlib.resources import files

from botsim_core import run

SOUND = str(files("botsim_flowbot") / "demo" / "travel-sound.yaml")
SEEDS = 20

for trace in ("true", "false"):
    totals = Counter()
    for seed in range(SEEDS):
        with tempfile.TemporaryDirectory() as out:
            summary = run(SOUND, out, settings={"run.seed": seed, "run.trace": trace})
        totals.update(summary.episodes)
        totals.update(f"{finding.severity} findings" for finding in summary.findings)
        transitions = summary.coverage.transitions
        totals["runs that cover every transition"] += transitions.covered == transitions.total
    print(f"trace={trace}: {dict(totals)}, {totals['error findings']} error findings")
