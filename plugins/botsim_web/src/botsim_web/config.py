"""What the operator decides: the file of `botsim web --config`."""

from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal, TypeAlias

from attrs import evolve, field, frozen
from attrs.validators import ge, gt

from botsim_core import BotsimError, check_format, load_record, read_toml

MEGABYTE = 1024 * 1024
FORMAT = 1

Kind: TypeAlias = Literal["parser", "client", "nlu", "nlg", "paraphraser", "user", "embedder"]


@frozen(kw_only=True)
class Limits:
    upload_mb: int = field(default=100, validator=ge(1))
    # Of a zip: its entries, and their size once unpacked.
    entries: int = field(default=20_000, validator=ge(1))
    expanded_mb: int = field(default=400, validator=ge(1))
    episodes: int = field(default=100_000, validator=ge(1))
    # Jobs at once, jobs that may wait, and how long one may take.
    jobs: int = field(default=2, validator=ge(1))
    queue: int = field(default=100, validator=ge(1))
    job_minutes: float = field(default=360, validator=gt(0))


@frozen(kw_only=True)
class Offer:
    """A component that web users may choose, set up by the operator."""

    kind: Kind
    name: str
    # What users choose it by, where one component is offered in several ways.
    label: str = ""
    options: Mapping[str, Any] = field(factory=dict, repr=False)
    # The options that users may set.
    open: tuple[str, ...] = ()
    # The environment variables that its jobs get.
    env: tuple[str, ...] = ()


@frozen(kw_only=True)
class Config:
    format: int = FORMAT
    # Names by which browsers reach the server, besides its addresses.
    hosts: tuple[str, ...] = ()
    allow_models: bool = False
    limits: Limits = Limits()
    offers: tuple[Offer, ...] = ()
    # The environment variables that those `settings` name, which every run's jobs get.
    env: tuple[str, ...] = ()
    # Sections of `botsim.toml` that hold for every run, unless a user may and does set the key.
    settings: Mapping[str, Mapping[str, Any]] = field(factory=dict, repr=False)


def read_config(path: Path | None, *, allow_models: bool = False) -> Config:
    """Read the operator's file. With none, web users get only what stays on this machine."""
    data = read_toml(path) if path else {}
    check_format(data, FORMAT, str(path))
    config = load_record(data, Config, str(path))
    for name in config.hosts:
        if not name or any(sign in name for sign in "/:* "):
            raise BotsimError(
                f"{path}: hosts: write {name!r} as a bare name, such as bots.example."
            )
    return evolve(config, allow_models=config.allow_models or allow_models)
