"""The content of `train.json`. `docs/guides/training.md` describes each key."""

from pathlib import Path
from typing import Any

from attrs import asdict, evolve, field, frozen
from attrs.validators import ge, gt, lt

from botsim_core import BotsimError, load_record, read_json
from botsim_neural.options import RATE

# Each name, with that of the optimizer in transformers.
OPTIMIZERS = {"adam": "adamw_torch", "adamw": "adamw_torch", "adafactor": "adafactor"}


def _lower(name: str) -> str:
    return str(name).lower()


@frozen(kw_only=True)
class Optimizer:
    optimizer_name: str = field(default="adam", converter=_lower)
    adam_epsilon: float = field(default=1e-8, validator=gt(0))
    learning_rate: float = field(default=1e-4, validator=[gt(0), lt(1)])
    weight_decay: float = field(default=0.0, validator=RATE)
    max_grad_norm: float = field(default=1.0, validator=ge(0))
    warmup_steps: int = field(default=0, validator=ge(0))
    gradient_accumulation_steps: int = field(default=1, validator=ge(1))

    def __attrs_post_init__(self) -> None:
        if self.optimizer_name not in OPTIMIZERS:
            raise ValueError(f"'optimizer_name' must be one of {', '.join(OPTIMIZERS)}")


@frozen(kw_only=True)
class Training:
    pretrained_path: str
    train_path: str
    test_path: str
    save_path: str
    dropout: float = field(default=0.1, validator=[ge(0), lt(1)])
    number_of_gpu: int = field(default=1, validator=ge(0))
    num_train_epochs: int = field(default=3, validator=ge(1))
    batch_size_per_gpu: int = field(default=16, validator=ge(1))
    test_batch_size_per_gpu: int = field(default=32, validator=ge(1))
    max_test_num_batches: int = field(default=256, validator=ge(1))
    alpha: float = field(default=0.6, validator=RATE)
    seed: int = field(default=0, validator=[ge(0), lt(2**32)])
    optimizer: Optimizer = Optimizer()


def read_training(path: Path) -> Training:
    """Read the settings. Their paths are relative to the file."""
    training = load_record(read_json(path), Training, str(path))

    def beside(name: str) -> Path:
        return (path.parent / Path(name).expanduser()).resolve()

    if beside(training.train_path) == path.resolve():
        raise BotsimError(f"{path}: train_path names this file of settings, not a file of pairs.")
    start = training.pretrained_path
    return evolve(
        training,
        pretrained_path=str(beside(start)) if start and beside(start).is_dir() else start,
        train_path=str(beside(training.train_path)),
        test_path=str(beside(training.test_path)),
        save_path=str(beside(training.save_path)),
    )


def starter(train_path: str, test_path: str) -> dict[str, Any]:
    """Return settings that suit a few thousand pairs and a CPU."""
    training = Training(
        pretrained_path="google/flan-t5-small",
        train_path=train_path,
        test_path=test_path,
        save_path="model",
        optimizer=Optimizer(learning_rate=5e-4),
    )
    return asdict(training)
