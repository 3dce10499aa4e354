"""Record what BotSIM does with each demo and corpus bot, or check that it still does the same.

    python tests/benchmarks/recorded_runs.py FOLDER [PATTERN]

A bot with no record in FOLDER gets one. Any other is run again and compared with its record, and
the exit code is 1 if one differs. Use it around a change that should alter no behaviour.
"""

import difflib
import json
import os
import re
import subprocess
import sys
import tempfile
from concurrent.futures import ThreadPoolExecutor
from importlib.resources import files
from pathlib import Path

DEMOS = ("design", "flowbot", "dialogflow-cx", "dialogflow-es", "einstein", "clara")
# Times differ from run to run, and the others only repeat what the client and the settings said.
IGNORED = {"seconds", "simulation_seconds", "latency", "trace", "checks"}


def commands():
    """Yield each record's name, and the commands that make it."""
    for name in DEMOS:
        yield f"demo-{name}", [["demo", name, "--out", "run"]]
    travel = files("botsim_flowbot") / "demo"
    run = ["run", travel / "travel-sound.yaml", "--out", "run", "--seed", "5"]
    habits = '--set=policy.rules=["correction","digression","cancel","silence"]'
    yield "demo-text", [[*run, "--against", travel / "travel.yaml", "--no-trace"]]
    yield "demo-habits", [[*run, habits]]
    corpus = Path(os.environ["BOTSIM_CORPUS"]).resolve()
    for pattern in ("cx/*/", "es/*/", "clara/*/", "einstein/*/", "einstein/decomposer*/bots/*/"):
        for bot in sorted(filter(Path.is_dir, corpus.glob(pattern))):
            yield f"{pattern.split('/')[0]}-{bot.name}", [["run", bot, "--out", "run"]]
    # These need a server, so only their goals and lint findings are recorded.
    for bot in sorted(filter(Path.is_dir, [*corpus.glob("rasa/*"), corpus / "botsim-original"])):
        yield f"goals-{bot.name}", [["parse", bot, "--out", "run"], ["goals", "run"]]


def record(steps):
    lines = []
    with tempfile.TemporaryDirectory() as folder:
        for step in steps:
            command = [sys.executable, "-m", "botsim_core", *map(str, step)]
            lines.append(
                f"exit {subprocess.run(command, cwd=folder, capture_output=True).returncode}"
            )
        for name in ("lint.json", "goals.jsonl", "episodes.jsonl", "summary.json"):
            if (path := Path(folder, "run", name)).exists():
                text = path.read_text(encoding="utf-8").replace(folder, "")
                rows = sorted(text.splitlines()) if name.endswith("l") else [text]
                lines += (line for row in rows for line in comparable(row))
    return lines


def comparable(row):
    data = json.loads(row, object_hook=lambda d: {k: v for k, v in d.items() if k not in IGNORED})
    return json.dumps(data, indent=0, sort_keys=True, ensure_ascii=False).splitlines()


def check(item):
    name, steps = item
    path, now = Path(sys.argv[1], f"{name}.txt"), record(steps)
    if not path.exists():
        path.parent.mkdir(parents=True, exist_ok=True)
        path.write_text("\n".join(now), encoding="utf-8")
    same = (before := path.read_text(encoding="utf-8").splitlines()) == now
    at = next((n for n, pair in enumerate(zip(before, now, strict=False)) if len(set(pair)) > 1), 0)
    near = slice(max(at - 10, 0), at + 20)
    changes = difflib.unified_diff(before[near], now[near], lineterm="", n=10)
    print(f"{name}: {now[0]}, {'the same' if same else 'DIFFERS'}", *changes, sep="\n", flush=True)
    return same


if __name__ == "__main__":
    chosen = [item for item in commands() if re.search("".join(sys.argv[2:]), item[0])]
    with ThreadPoolExecutor(os.cpu_count()) as pool:
        sys.exit(not all(list(pool.map(check, chosen))))
