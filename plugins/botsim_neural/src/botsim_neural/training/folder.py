"""The folder of a fine-tuning run: the best model so far, its record, and the last checkpoint."""

import shutil
from collections.abc import Sequence
from pathlib import Path
from typing import Any

from attrs import asdict, evolve

from botsim_core import BotsimError
from botsim_neural.models import digest
from botsim_neural.training.data import Example
from botsim_neural.training.record import Record, Score, read_record, write_record
from botsim_neural.training.settings import Training

PROMPT = "Paraphrase the sentence: {text}"
# Settings that a resumed run may change. Of the data's files, it is the content that counts.
_FREE = ("num_train_epochs", "test_batch_size_per_gpu", "max_test_num_batches", "save_path")


class Folder:
    """Never takes over files that are not those of the run to resume."""

    def __init__(
        self, training: Training, train: Sequence[Example], dev: Sequence[Example], *, resume: bool
    ) -> None:
        self.path = Path(training.save_path)
        self.checkpoints = self.path / "checkpoints"
        fixed = asdict(training, filter=lambda key, _: key.name not in _FREE)
        fixed |= fixed.pop("optimizer") | {"train_path": digest(train), "test_path": digest(dev)}
        earlier = read_record(self.path)
        if earlier and not resume:
            raise BotsimError(
                f"{self.path} holds an earlier run. Go on with --resume, or change save_path."
            )
        if not earlier and self.path.exists() and any(self.path.iterdir()):
            raise BotsimError(f"{self.path} holds other files. Change save_path.")
        if earlier and (changed := [key for key in fixed if earlier.fixed.get(key) != fixed[key]]):
            raise BotsimError(
                f"The run in {self.path} cannot be resumed, since its {changed[0]} has changed. "
                "To start anew, change save_path."
            )
        self.record = earlier or Record(prompt=PROMPT, fixed=fixed)

    def last_checkpoint(self) -> Path | None:
        """The trainer writes its state last, so a checkpoint without one was cut off."""
        whole = (state.parent for state in self.checkpoints.glob("*/trainer_state.json"))
        return max(whole, key=_step_of, default=None)

    def note(self, score: Score, *parts: Any) -> None:
        """Record a score. If it is the best, save the `parts`: a network and its tokenizer."""
        record = evolve(self.record, scores=(*self.record.scores, score))
        if record.best is score:
            draft = self.path / "draft"
            self.path.mkdir(parents=True, exist_ok=True)
            write_record(self.path, self.record)
            # A run that is cut off while it saves must leave the earlier model whole.
            for part in parts:
                part.save_pretrained(draft)
            for file in draft.iterdir():
                file.replace(self.path / file.name)
            shutil.rmtree(draft)
        write_record(self.path, record)
        self.record = record


def _step_of(checkpoint: Path) -> int:
    return int(checkpoint.name.rpartition("-")[2])
