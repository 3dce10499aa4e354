"""What `--changed-since` finds of what a full run finds.

    python tests/benchmarks/changed_runs.py financial:40 telco:40 graffiti:20

It takes Dialogflow CX agents of BOTSIM_CORPUS, or the paths of any exports, each with the number of
mutants to draw.
"""

import gc
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter
from contextlib import chdir
from pathlib import Path
from unittest import mock

import botsim_core
from botsim_core.api.intent_study import IntentStudy
from botsim_core.pipeline.api import configured
from botsim_core.pipeline.parsing import open_export
from botsim_core.text.seeds import seeded

SEED = int(os.environ.get("SEED", 11))
# None of these bears on which findings there are.
LEAN = {"report.formats": [], "run.shrink": False, "run.workers": 1}
# Both runs say fewer phrases of each intent, or the full ones would take twice as long.
LEAN |= {"goals.paraphrases_per_seed": 0, "goals.phrases_per_intent": 2}


def agent(name):
    path = Path(name)
    return path.resolve() if path.exists() else Path(os.environ["BOTSIM_CORPUS"], "cx", name)


def commit(folder):
    who = ["-c", "user.name=Benchmark", "-c", "user.email=benchmark@example.com"]
    for command in (["init"], ["add", "."], [*who, "commit", "-m", "Base"]):
        subprocess.run(["git", *command], cwd=folder, check=True, capture_output=True)


def fresh_copy(source, target):
    shutil.rmtree(target, ignore_errors=True)
    (shutil.copytree if source.is_dir() else shutil.copyfile)(source, target)


def run(export, out, **settings):
    pipeline = botsim_core.Pipeline(config=os.devnull, settings=LEAN | settings)
    with mock.patch("botsim_core.pipeline.intents.study_of", return_value=IntentStudy()):
        return pipeline.run(export, out, overwrite=True)


def root(finding):
    return finding.cause, finding.key, finding.subject


def recall(source, size):
    """Count the findings that `botsim compare` calls new in the full run of each mutant."""
    export, counts = Path(source.name), Counter()
    fresh_copy(source, export)
    commit(".")
    with open_export(export, *configured(botsim_core.Pipeline(config=os.devnull))) as opened:
        mutants = list(opened.parser.mutants(opened.path))
    base, _ = run(export, "base")
    order = seeded(SEED, "mutants").sample(range(len(mutants)), len(mutants))
    for mutant in (mutants[number] for number in order[:size]):
        fresh_copy(source, export)
        mutant.plant(export)
        try:
            full, whole = run(export, "full")
        except botsim_core.BotsimError:
            counts["refused"] += 1
            continue
        _, part = run(export, "part", **{"run.changed_since": "HEAD"})
        due = botsim_core.compare_runs(base, full).new
        found = {(root(f), f.severity) for f in part.findings}
        missed = [f for f in due if found.isdisjoint((root(f), s) for s in ("error", f.severity))]
        more = [f for f in part.findings if root(f) not in set(map(root, due))]
        known = set(map(root, part.known))
        counts.update(
            mutants=1,
            due=len(due),
            reported=len(due) - len(missed),
            due_played=sum(f.episode is not None for f in due),
            due_errors=sum(f.severity == "error" for f in due),
            missed_errors=sum(f.severity == "error" for f in missed),
            called_known=sum(root(f) in known for f in missed),
            only_in_the_part=len(more),
            with_a_change=bool(part.changes),
            untestable=part.verdict.exit_code == 3,
            conversations=part.episodes["total"],
            full_conversations=whole.episodes["total"],
        )
        for label, findings in (("missed", missed), ("only in the part", more)):
            for f in findings:
                state = "known" if root(f) in known else "played" if f.episode else "lint"
                print(
                    f"  {label}: {mutant.description}: {f.severity} {f.cause}, {state}, {f.where}"
                )
        if part.verdict.exit_code == 3:
            print(f"  untestable: {mutant.description}: {part.verdict.reasons[1]}")
        print(f"{source.name}: {dict(counts)}", flush=True)
    return counts


def main(*bots):
    total = Counter()
    gc.set_threshold(50_000)
    for name, _, size in (bot.rpartition(":") for bot in bots):
        source = agent(name)
        with tempfile.TemporaryDirectory() as scratch, chdir(scratch):
            total.update(recall(source, int(size)))
    print(f"Reported {total['reported']} of {total['due']} new findings.", dict(total))


if __name__ == "__main__":
    main(*sys.argv[1:])
