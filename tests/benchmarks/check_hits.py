"""Every finding of a default run on the public bots, by cause, for a reader to label.

    BOTSIM_CORPUS=folder python tests/benchmarks/check_hits.py

Rasa has no emulator, so only lint reads its projects.
"""

import os
from collections import defaultdict
from pathlib import Path
from statistics import median

from real_faults import reported

CORPUS = Path(os.environ["BOTSIM_CORPUS"])
# The repositories of the real faults that the corpus has in no other version.
MENDED = (
    "es-alliance-cancel",
    "es-carbon-synonyms",
    "rasa-carbon-no-default",
    "rasa-pf-wrong-variable",
)


def main():
    platforms = ("cx", "es", "einstein", "rasa", "clara")
    bots = {f"{p}/{b.name}": b for p in platforms for b in sorted((CORPUS / p).glob("*/"))}
    bots |= {name: CORPUS / "real-faults" / name / "fixed" for name in MENDED}
    hits, counts = defaultdict(list), []
    for name, export in bots.items():
        found = reported(export, playable=not name.startswith("rasa"))
        if not any(text.startswith("refused: ") for text in found.values()):
            counts.append(len(found))
            for (cause, severity, *_), text in found.items():
                hits[cause].append(f"  {name} {severity} {text[:400]}")
    for cause, lines in sorted(hits.items()):
        print(f"{cause}: {len(lines)}", *lines, sep="\n")
    print(f"{len(counts)} bots, findings per bot: median {median(counts)}, most {max(counts)}")


if __name__ == "__main__":
    main()
