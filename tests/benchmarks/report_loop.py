"""What one round of `botsim remediate` achieves with real users' words.

    BOTSIM_CORPUS=... python tests/benchmarks/report_loop.py

Each of three bots has 10 random intents of BANKING77 with 5 phrases each. All the test messages of
those intents are its `--utterances`.
"""

import csv
import json
import os
import random
import tempfile
from pathlib import Path

from botsim_core import Run, compare_runs, run, write_fixes

FOLDER = Path(os.environ["BOTSIM_CORPUS"], "text", "banking77")


def read(name):
    with (FOLDER / name).open(encoding="utf-8", newline="") as file:
        return [(row["category"], row["text"]) for row in csv.DictReader(file)]


def bot(phrases):
    def skill(name):
        reply = {"name": "reply", "type": "inform", "message": f"About {name}.", "next": "done"}
        return {"name": name, "intent": name, "blocks": [reply, {"name": "done", "type": "end"}]}

    return {
        "flowbot": 1,
        "name": "Bank",
        "fallback": "Sorry?",
        "intents": [{"name": name, "utterances": texts} for name, texts in phrases.items()],
        "skills": [skill(name) for name in phrases],
    }


def loop(seed, folder):
    draw, train = random.Random(seed), read("train.csv")
    names = draw.sample(sorted({name for name, _ in train}), 10)
    phrases = {name: draw.sample([t for n, t in train if n == name], 5) for name in names}
    (folder / "bot.yaml").write_text(
        json.dumps(bot(phrases), indent=1, ensure_ascii=False), "utf-8"
    )
    rows = (json.dumps({"intent": n, "text": text}) for n, text in read("test.csv") if n in names)
    (folder / "said.jsonl").write_text("\n".join(rows))
    settings = {"run.utterances": folder / "said.jsonl", "goals.paraphrases_per_seed": 0}
    run(folder / "bot.yaml", folder / "before", settings=settings)
    write_fixes(Run(folder / "before"), folder / "fixes")
    run(folder / "fixes/import/bot.yaml", folder / "after", settings=settings)
    changes = compare_runs(Run(folder / "before"), Run(folder / "after")).changes
    return next(change for change in changes if change.name == "intent errors, eval")


if __name__ == "__main__":
    for seed in range(3):
        with tempfile.TemporaryDirectory() as scratch:
            change = loop(seed, Path(scratch))
        print(f"Intent errors on eval: {change.before} to {change.after}, p = {change.p:.3f}")
