"""Episodes of release 0.1.0, which told only in words what now has a field of its own.

These are that release's words, so they stay as they are when today's are changed.
"""

import re

from attrs import evolve

from botsim_core.api.episode import Episode, Fault, Loss

_UNPROMISED = "the design promises nothing for what this user did"
_LOSSES: dict[Loss, str] = {
    "not_tried": "not tried, as the bot was down",
    "cut_off": "the run was cut off during this conversation",
    "worker_died": "a worker died during this conversation",
}
_REFUSED = re.compile(r"cannot connect to |\S+ answered HTTP 429$")


def upgraded(episode: Episode) -> Episode:
    """Return an episode with the fields that a later version would have stored."""
    if any(map(_lacks_kind, episode.faults)):
        faults = (
            evolve(f, doubt_kind="unpromised") if _lacks_kind(f) else f for f in episode.faults
        )
        episode = evolve(episode, faults=tuple(faults))
    if episode.outcome != "error" or episode.loss or episode.undelivered:
        return episode
    loss = next((loss for loss, words in _LOSSES.items() if episode.detail.startswith(words)), None)
    refused = not episode.answered and _REFUSED.match(episode.detail) is not None
    return evolve(episode, loss=loss, undelivered=refused)


def _lacks_kind(fault: Fault) -> bool:
    return fault.doubt_kind is None and fault.doubt == _UNPROMISED
