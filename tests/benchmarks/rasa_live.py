"""Run BotSIM against real Rasa: python tests/benchmarks/rasa_live.py PATH/bin/rasa [PART]...

The parts are `workshop`, `faults`, `corpus`, `remedy` and `diet`. The last three need
BOTSIM_CORPUS. It exits 1 if a sound bot is blamed, or a planted fault is missed.
"""

import argparse
import os
import shutil
import subprocess
import sys
import tempfile
from collections import Counter, defaultdict
from pathlib import Path
from statistics import mean

import rasa_bots as bots
from rasa_server import Rasa

import botsim_core
from botsim_core.emulation import IntentClassifier
from botsim_core.io.settings import read_assignments

CORPUS = Path(os.environ["BOTSIM_CORPUS"]) if "BOTSIM_CORPUS" in os.environ else None
# A strict run is not told of the bot's validators, so that they excuse nothing in its forms.
CORPUS_RUNS = ("pizza-basic", "formbot", "formbot strict", "helpdesk strict")


def run(rasa, source, name, *settings):
    """Run `source`'s goals on whatever the server has loaded."""
    out = rasa.work / "runs" / name
    shutil.rmtree(out, ignore_errors=True)
    settings = (f"client.url={rasa.url}", "run.timeout=120", *settings)
    summary = botsim_core.run(source, out, settings=read_assignments(settings))
    record = botsim_core.Run(out)
    outcomes = Counter(episode.outcome for episode in record.episodes())
    errors = [finding for finding in summary.findings if finding.severity == "error"]
    print(f"{name}: {outcomes.total()} episodes {dict(outcomes)}, {len(errors)} error findings")
    if outcomes["error"]:
        raise SystemExit(f"{name}: the server did not answer every message.")
    return record, errors


def workshop(rasa):
    rasa.serve(bots.WORKSHOP)
    for trace in ("true", "false"):
        _, errors = run(rasa, bots.WORKSHOP, f"workshop-trace-{trace}", f"run.trace={trace}")
        yield from (f"blamed: {error.where}: {error.message}" for error in errors)


def faults(rasa):
    """From text alone, a wrong route and a misheard request look alike, so only places count."""
    rasa.serve(bots.faulty_workshop(rasa.work / "faulty"))
    for trace in ("true", "false"):
        _, errors = run(rasa, bots.WORKSHOP, f"faults-trace-{trace}", f"run.trace={trace}")
        for cause, place, _ in bots.FAULTS:
            found = [
                e for e in errors if place in e.where and (e.cause == cause or trace != "true")
            ]
            print(f"  {cause}:", *([f"{e.cause} at {e.where}" for e in found] or ["MISSED"]))
            yield from [] if found else [f"missed: {cause} at {place}"]
            errors = [error for error in errors if error not in found]
        for error in errors:
            print(f"  also: {error.where}: {error.message}")
            yield from [f"not planted: {error.where}"] if trace == "true" else []


def corpus(rasa):
    """An error is true only if Rasa's own /model/parse also misreads that training phrase."""
    for name, *strict in map(str.split, CORPUS_RUNS):
        source = bots.without_duckling(CORPUS / "rasa" / name, rasa.work / name)
        rasa.serve(source)
        if strict:
            source = bots.without_validators(source, rasa.work / f"{name}-strict")
        record, errors = run(rasa, source, source.name)
        faults = [f for e in record.episodes() for f in e.faults if f.severity == "error"]
        for error in errors:
            own = [f for f in faults if (f.cause, f.element) == (error.cause, error.element)]
            true = bool(own) and all(misread(rasa, fault) for fault in own)
            print(f"  {'confirmed' if true else 'FALSE'}: {error.message}")
            yield from [] if true else [f"blamed: {error.where}: {error.message}"]
        compare_stand_in(record)


def misread(rasa, fault):
    parsed = rasa.call("POST", "/model/parse", {"text": fault.said})
    kind, _, name = fault.element.partition(":")
    if kind == "intent":
        return parsed["intent"]["name"] != name
    found = (fault.said[e["start"] : e["end"]] for e in parsed["entities"] if e["entity"] == name)
    return kind == "entity" and fault.value not in found


def remedy(rasa):
    """Both runs play the first bot's goals, and only dev utterances reach the training data."""
    source = bots.banking(CORPUS / "text/banking77", rasa.work / "banking")
    utterances = f"run.utterances={source / 'utterances.csv'}"
    rasa.serve(source)
    before, _ = run(rasa, source, "banking", utterances)
    compare_stand_in(before)
    fixes = rasa.work / "fixes"
    shutil.rmtree(fixes, ignore_errors=True)
    command = ["remediate", before.folder, "--out", fixes]
    subprocess.run([sys.executable, "-m", "botsim_core", *command], check=True)
    mended = bots.copy(source, rasa.work / "banking-mended")
    shutil.copy(fixes / "import/nlu_botsim.yml", mended / "data")
    rasa.serve(mended)
    after, _ = run(rasa, source, "banking-mended", utterances)
    for kind in ("real", "generated"):
        old, new = (
            [e for e in probes(r, kind) if e.probe.split == "eval"] for r in (before, after)
        )
        was, now = (sum(e.taken != e.intent for e in episodes) for episodes in (old, new))
        print(f"  {kind} eval probes missed: {was} of {len(old)} before, {now} of {len(new)} after")
        wrong = [{e.id for e in episodes if e.taken != e.intent} for episodes in (old, new)]
        print(f"    {len(wrong[0] - wrong[1])} mended, {len(wrong[1] - wrong[0])} newly missed")
        yield from ["remediation did not help"] if kind == "real" and now >= was else []


def diet(rasa):
    """The same bot and probes as in `remedy`, with Rasa's default classifier."""
    source = bots.banking(CORPUS / "text/banking77", rasa.work / "banking-diet", bots.DIET)
    rasa.serve(source)
    record, _ = run(rasa, source, source.name, f"run.utterances={source / 'utterances.csv'}")
    compare_stand_in(record)
    return ()


def probes(record, source):
    episodes = record.episodes()
    return [e for e in episodes if e.probe and e.probe.source == source and e.taken is not None]


def compare_stand_in(record):
    classifier = IntentClassifier(record.design.intents)
    for source in ("real", "generated"):
        by_intent = defaultdict(list)
        for e in probes(record, source):
            guess = classifier.classify(e.probe.text).intent
            by_intent[e.intent].append((e.taken != e.intent, guess != e.intent))
        missed = [pair for pairs in by_intent.values() for pair in pairs]
        gaps = [abs(mean(a - b for a, b in pairs)) for pairs in by_intent.values()]
        if count := len(missed):
            live, stand_in = (sum(column) / count for column in zip(*missed, strict=True))
            alike = sum(a == b for a, b in missed) / count
            print(
                f"  {count} {source} probes: Rasa misses {live:.1%}, the stand-in {stand_in:.1%}; "
                f"same verdict on {alike:.1%}; "
                f"by intent {mean(gaps):.1%} apart, and {max(gaps):.1%} at most"
            )


def main():
    parts = {part.__name__: part for part in (workshop, faults, corpus, remedy, diet)}
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("rasa", type=Path)
    parser.add_argument("parts", nargs="*", metavar="PART")
    parser.add_argument("--work", type=Path, help="keep the models and the runs in this folder")
    args = parser.parse_intermixed_args()
    names = args.parts or list(parts)[: None if CORPUS else 2]
    if not set(names) <= set(list(parts)[: None if CORPUS else 2]):
        parser.error(f"the parts are {', '.join(parts)}, and the last three need BOTSIM_CORPUS")
    with tempfile.TemporaryDirectory() as scratch:
        work = (args.work or Path(scratch)).resolve()
        work.mkdir(parents=True, exist_ok=True)
        with Rasa(args.rasa.absolute(), work) as rasa:
            problems = [problem for name in names for problem in parts[name](rasa)]
    sys.exit("\n".join(problems) or 0)


if __name__ == "__main__":
    main()
