"""Randomness that depends on the run's seed and a name, and on nothing else."""

import hashlib
import random
from collections.abc import Sequence
from typing import TypeVar

T = TypeVar("T")


def stable_hash(*parts: object) -> int:
    key = "\0".join(map(str, parts)).encode(errors="replace")
    return int.from_bytes(hashlib.blake2b(key, digest_size=6).digest())


def seeded(*parts: object) -> random.Random:
    """Return a generator that depends on these values, and on nothing else."""
    return random.Random(stable_hash(*parts))


def pick(choices: Sequence[T], *parts: object) -> T:
    """Make one draw, for which seeding a generator would be far too slow."""
    return choices[stable_hash(*parts) % len(choices)]
