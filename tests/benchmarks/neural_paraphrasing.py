"""Do paraphrases find the intents that real users' words find weak, and does remediation help?

The bot is the stand-in classifier on ten utterances an intent of BANKING77. The 3,080 real test
utterances take no part in the run. PROBES is a paraphraser's name, or `real` for twenty more
utterances an intent from the training set.
Usage: BOTSIM_CORPUS=DIR python tests/benchmarks/neural_paraphrasing.py PROBES [SETTING...]
"""

import json
import random
import sys
import tempfile
from collections import defaultdict
from pathlib import Path
from statistics import fmean

from neural_banking import UTTERANCES, design, read_split
from scipy.stats import spearmanr
from sklearn.metrics import f1_score

from botsim_core import BotDesign, BotTurn, Pipeline, Trace, load_record, write_fixes
from botsim_core.emulation import IntentClassifier
from botsim_core.io.settings import read_assignments

classifier = None


def trained(path):
    data = json.loads(path.read_text())
    return IntentClassifier(
        load_record({"name": "", "start": "", "intents": data["intents"]}, BotDesign, "").intents
    )


def reply(session_id, text):
    intent = classifier.classify(text).intent
    return BotTurn(messages=[intent or "?"], trace=Trace(intent=intent, missed=intent is None))


def on_real(model, test):
    """Return each intent's error rate, and the macro F1."""
    taken = {i: [model.classify(text).intent or "" for text in texts] for i, texts in test.items()}
    meant = [intent for intent, answers in taken.items() for _ in answers]
    answers = [answer for found in taken.values() for answer in found]
    errors = {intent: fmean(a != intent for a in found) for intent, found in taken.items()}
    return errors, f1_score(meant, answers, labels=list(test), average="macro")


def other_utterances(path):
    own = {intent["id"]: intent["utterances"] for intent in design()["intents"]}
    rows = [
        {"intent": intent, "text": text}
        for intent, texts in read_split("train").items()
        for text in random.Random(0).sample([t for t in texts if t not in own[intent]], 20)
    ]
    path.write_text(json.dumps(rows))
    return [f"run.utterances={path}", "goals.seeds_per_intent=0"]


def main(folder, probes, *settings):
    global classifier
    source, test = folder / "design.json", read_split("test")
    source.write_text(json.dumps(design()))
    classifier = trained(source)
    own = ["client.target=__main__:reply", "goals.chains=0", "goals.phrases_per_intent=0"]
    own += [f"goals.seeds_per_intent={UTTERANCES}", "goals.paraphrases_per_seed=5"]
    own += (
        other_utterances(folder / "u.json") if probes == "real" else [f"paraphraser.name={probes}"]
    )
    run, _ = Pipeline(settings=read_assignments([*own, *settings])).run(source, folder / "run")
    missed = defaultdict(list)
    for episode in run.episodes():
        if episode.probe and episode.probe.source != "design":
            missed[episode.intent].append(episode.taken != episode.intent)
    real, before = on_real(classifier, test)
    rho = spearmanr([fmean(misses) for misses in missed.values()], [real[i] for i in missed])
    pooled = [miss for misses in missed.values() for miss in misses]
    print(f"{len(pooled)} probes of {len(missed)} intents, {fmean(pooled):.1%} missed")
    print(f"real utterances: {fmean(real.values()):.1%} missed; Spearman {rho.statistic:.2f}")
    print(write_fixes(run, folder / "fixes").splitlines()[-1])
    mended = folder / "fixes" / "import" / "design.json"
    after = on_real(trained(mended), test)[1] if mended.exists() else before
    print(f"macro F1 on real utterances: {before:.3f} before, {after:.3f} after")


if __name__ == "__main__":
    with tempfile.TemporaryDirectory() as scratch:
        main(Path(scratch), *sys.argv[1:])
