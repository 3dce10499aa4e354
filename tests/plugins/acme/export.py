"""The platform's own format. Reading it is all that the parser and the emulator share."""

from pathlib import Path

from attrs import frozen

from botsim_core import load_record, read_json


@frozen(kw_only=True)
class Skill:
    """One of `phrases` starts it. It asks for one of `values`, and then replies."""

    phrases: tuple[str, ...]
    question: str
    slot: str
    values: tuple[str, ...]
    reply: str


@frozen(kw_only=True)
class Bot:
    platform: str
    name: str
    fallback: str
    skills: dict[str, Skill]


def read_bot(source: Path) -> Bot:
    """Bad input raises a `BotsimError` that names the file and the key."""
    return load_record(read_json(source), Bot, str(source))
