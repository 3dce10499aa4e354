"""Checks of a user, by the runs that it plays."""

import inspect

from botsim_core.api.episode import Episode
from botsim_core.testing.runs import planned, play, said
from botsim_core.testing.sample import variant
from botsim_core.testing.subject import Subject, dotted, require


def _played(subject: Subject, bot: str = "reply", rounds: int = 1) -> list[dict[str, Episode]]:
    """Every other round plays the goals backwards."""
    flags = {"user.name": subject.name, **dotted("user", subject.options)}
    flags |= {} if subject.given else variant(bot)
    with planned(subject, flags) as stages, stages.simulator() as simulator:
        goals = list(stages.run.goals())
        return [play(simulator, goals[::-1] if n % 2 else goals) for n in range(rounds)]


def asynchronous(subject: Subject) -> None:
    """A user's `respond` is asynchronous."""
    respond = getattr(subject.build(subject.context()), "respond", None)
    require(
        inspect.iscoroutinefunction(respond),
        "It has no asynchronous method `respond`.",
        "Define `async def respond(self, view)`.",
    )


def sound_bot_passes(subject: Subject) -> None:
    """A user gets a sound bot no error, and some of its conversations pass."""
    episodes = _played(subject)[0].values()
    for episode in episodes:
        require(
            episode.outcome != "failed",
            f"A sound bot got the error {episode.cause} after {said(episode)}.",
            "Give each act its true `kind`, `intent` and `answers`, and mark your own wording "
            'with `source="generated"`.',
        )
    require(
        any(episode.outcome == "passed" for episode in episodes),
        f"No conversation passed: {sorted({episode.detail for episode in episodes})}",
        "Say the goal's acts, and return None once it is reached.",
    )


def broken_bot_fails(subject: Subject) -> None:
    """A user goes far enough for a fault in the bot's last words to show."""
    if not subject.given:
        require(
            any(episode.outcome == "failed" for episode in _played(subject, "forget")[0].values()),
            "A bot that leaves a gap in its last message got no error.",
            "Answer the bot's questions until it has none, and leave `promised` true.",
        )


def own_memory(subject: Subject) -> None:
    """What a user says depends on its goal alone, not on the conversations around it."""
    first, second = _played(subject, rounds=2)
    for name, episode in first.items():
        require(
            said(episode) == said(second[name]),
            f"For one goal the user said {said(episode)} and then {said(second[name])}.",
            "Keep notes in `view.memory`, never on the user, and draw only from `view.seed`.",
        )


CHECKS = (asynchronous, sound_bot_passes, broken_bot_fails, own_memory)
