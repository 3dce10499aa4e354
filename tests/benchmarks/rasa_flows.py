"""Measure the coverage, end-to-end tests and mutants of CALM projects.

    BOTSIM_CORPUS=FOLDER python tests/benchmarks/rasa_flows.py [--mutants N] [--random N]

It fails if a sound project gets an error, or a share falls below nine in ten.
"""

import argparse
import os
import sys
import tempfile
from collections import Counter
from pathlib import Path

from botsim_core import Pipeline, run
from botsim_core.tools.mutation import mutation_score

OWN = Path(__file__).parents[2] / "plugins/botsim_rasa/tests"
TARGET = 0.9


def play(project):
    """Print a run's row, and tell whether it meets the targets."""
    tests = [str(folder) for folder in project.glob("*tests") if folder.is_dir()]
    with tempfile.TemporaryDirectory() as out:
        summary = run(project, out, settings={"run.tests": tests})
    routes = summary.coverage.transitions
    errors = [finding for finding in summary.findings if finding.severity == "error"]
    cases = summary.suite.cases if summary.suite else ()
    playable = [case for case in cases if "needs the real action" not in case.reason]
    passed = sum(case.state == "passed" for case in playable)
    print(
        f"{project.name}: {summary.episodes['passed']}/{summary.episodes['total']} episodes, "
        f"{routes.covered}/{routes.reachable} routes, {len(errors)} errors, "
        f"{passed}/{len(playable)} end-to-end tests"
    )
    for finding in errors:
        print(f"  {finding.cause} at {finding.where}: {finding.message}")
    is_covered = routes.covered >= TARGET * routes.reachable
    return not errors and is_covered and passed >= TARGET * len(playable)


def mutate(project, most):
    trials = mutation_score(Pipeline(), project, most or None).trials
    fates = Counter(trial.fate for trial in trials)
    print(f"{project.name}: {dict(fates)}")
    for trial in (trial for trial in trials if trial.fate == "survived"):
        print(f"  {trial.operator}: {trial.description}")
    return fates


def random_projects(count, folder):
    sys.path.append(str(OWN))
    from flow_generator import Generator

    return [Generator(seed, 2).write(folder / f"random-{seed}") for seed in range(count)]


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("projects", nargs="*", type=Path)
    parser.add_argument("--mutants", type=int, default=0, help="the most for each; -1 for none")
    parser.add_argument("--random", type=int, default=0, help="generated projects to play too")
    options = parser.parse_args()
    projects = options.projects or [
        *sorted(p for p in Path(os.environ["BOTSIM_CORPUS"], "calm").iterdir() if p.is_dir()),
        OWN / "library",
    ]
    with tempfile.TemporaryDirectory() as scratch:
        met = [play(p) for p in (*projects, *random_projects(options.random, Path(scratch)))]
    if options.mutants >= 0:
        fates = sum((mutate(project, options.mutants) for project in projects), Counter())
        counted = fates["killed"] + fates["survived"]
        print(f"Killed {fates['killed']} of {counted} mutants ({fates['killed'] / counted:.1%})")
        met.append(fates["killed"] >= TARGET * counted)
    return 0 if all(met) else 1


if __name__ == "__main__":
    sys.exit(main())
