"""How many of the faults that public bots' authors made, and later fixed, BotSIM finds.

    BOTSIM_CORPUS=folder python tests/benchmarks/real_faults.py [PATTERN]

A find is a finding, or a refusal of the export, that names the faulty part and is gone after the
fix. Each is printed, so that a reader can tell whether it is about the fault.
"""

import json
import os
import re
import sys
from pathlib import Path
from tempfile import TemporaryDirectory

from botsim_core import BotsimError, Pipeline

FOLDER = Path(os.environ["BOTSIM_CORPUS"], "real-faults")


def reported(export, playable):
    """Return what BotSIM tells of an export, by the finding's kind and part."""
    with TemporaryDirectory() as scratch:
        pipeline, out = Pipeline(settings={"report.formats": []}), Path(scratch, "run")
        try:
            found = (
                pipeline.run(export, out)[1].findings
                if playable
                else pipeline.parse(export, out).lint
            )
        except BotsimError as error:
            text = str(error).replace(str(export), "")
            return {text: f"refused: {text}"}
    return {
        (f.cause, f.severity, f.element, f.subject): (
            f"{f.cause}: {f.where}: {f.message} {f.suggestion}"
        )
        for f in found
    }


def main(pattern=""):
    faults = json.loads((FOLDER / "faults.json").read_text(encoding="utf-8"))
    faults = [fault for fault in faults if re.search(pattern, fault["id"])]
    count = 0
    for fault in faults:
        # Rasa has no emulator, so only lint reads its projects.
        playable = fault["platform"] != "rasa"
        before, after = (reported(FOLDER / fault["id"] / v, playable) for v in ("buggy", "fixed"))
        gone = (text for key, text in before.items() if key not in after)
        finds = [text for text in gone if any(word in text for word in fault["element"])]
        count += bool(finds)
        print(f"{'found ' if finds else 'MISSED'} {fault['id']}: {fault['fault']}", flush=True)
        for text in finds[:3]:
            print(f"         {text[:300]}")
    print(f"{count} of {len(faults)} found")


if __name__ == "__main__":
    main(*sys.argv[1:])
