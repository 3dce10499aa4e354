"""What a fine-tuning run leaves beside its model."""

import json
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import asdict, field, frozen

from botsim_core import load_record, read_json

FILE = "botsim_training.json"


@frozen(kw_only=True)
class Score:
    """How the model did on the dev set after `step` updates. Step 0 is the starting model."""

    step: int
    ibleu: float
    # Against the references, and against the input.
    bleu: float
    self_bleu: float


@frozen(kw_only=True)
class Record:
    """The paraphraser reads `prompt` from it, and a resumed run the rest."""

    prompt: str
    # All that a resumed run must have in common with the first.
    fixed: Mapping[str, Any] = field(factory=dict)
    scores: tuple[Score, ...] = ()

    @property
    def best(self) -> Score:
        """The score of the model that is kept. Of equals, the earliest wins."""
        return max(self.scores, key=lambda score: score.ibleu)


def read_record(folder: Path) -> Record | None:
    path = folder / FILE
    return load_record(read_json(path), Record, str(path)) if path.is_file() else None


def write_record(folder: Path, record: Record) -> None:
    scratch = folder / f"{FILE}.new"
    scratch.write_text(json.dumps(asdict(record), indent=2) + "\n", encoding="utf-8")
    scratch.replace(folder / FILE)
