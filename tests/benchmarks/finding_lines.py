"""How many findings have a line, and what stands on it, for the public bots and the demos.

    BOTSIM_CORPUS=folder python tests/benchmarks/finding_lines.py [--list]

Lint reads every bot, and the demos are also run. `--list` prints each finding beside its line.
"""

import json
import os
import re
import sys
from collections import Counter, defaultdict
from contextlib import redirect_stderr, redirect_stdout, suppress
from io import StringIO
from pathlib import Path
from tempfile import TemporaryDirectory
from urllib.parse import unquote, urlsplit

import botsim_core
from botsim_core.cli import main

CORPUS = Path(os.environ["BOTSIM_CORPUS"])
FOLDERS = "cx playbooks es einstein einstein/decomposer*/bots agentforce rasa calm clara".split()


def botsim(*args):
    with redirect_stdout(out := StringIO()), redirect_stderr(StringIO()), suppress(SystemExit):
        main([str(arg) for arg in args])
    return out.getvalue()


def found(scratch):
    """Write each bot's SARIF file, and yield its group, its export and its findings."""
    for folder in FOLDERS:
        for bot in sorted(CORPUS.glob(f"{folder}/*/")):
            if printed := botsim("lint", bot, "--json", "--sarif", scratch / "out.sarif"):
                yield folder.partition("/")[0], bot, json.loads(printed)["findings"]
    for name, platform in botsim_core.installed_components()["parser"].items():
        if platform.demo:
            botsim("demo", name, "--out", scratch / name)
            botsim("report", scratch / name, "--sarif", scratch / "out.sarif")
            summary = json.loads((scratch / name / "summary.json").read_text())
            yield "demos", platform.demo.source, summary["findings"]


def measure(scratch):
    counts = defaultdict(Counter)
    for group, bot, findings in found(scratch):
        root = next((p for p in bot.resolve().parents if (p / ".git").exists()), scratch)
        results = json.loads((scratch / "out.sarif").read_text())["runs"][0]["results"]
        for finding, result in zip(findings, results, strict=True):
            place = result["locations"][0]["physicalLocation"]
            file = root / unquote(urlsplit(place["artifactLocation"]["uri"]).path)
            number = place["region"]["startLine"]
            line = file.read_text(encoding="utf-8").split("\n")[number - 1].strip()
            for own in (counts[group], counts["all"]):
                own["findings"] += 1
                own["with a line from the parser"] += bool(
                    re.search(r":\d+(,|$)", finding["where"])
                )
                own["at a line of a real file"] += 1
                own["of those, at the top of the file"] += number == 1
            if "--list" in sys.argv:
                print(f"{finding['cause']}: {finding['message'][:120]}")
                print(f"    {file.name}:{number} {line[:120]}")
    for group, own in sorted(counts.items()):
        print(f"{group}: {dict(own)}")


if __name__ == "__main__":
    with TemporaryDirectory() as folder:
        os.chdir(folder)
        measure(Path(folder))
