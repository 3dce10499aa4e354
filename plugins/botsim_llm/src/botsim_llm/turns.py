"""How long a goal's conversation will be, for the estimates of tokens."""

from botsim_core import Goal

# A user's message and a bot's reply.
TURN_TOKENS = 45
_FREE_TURNS = 5


def turns_of(goal: Goal) -> int:
    return len(goal.logged.turns if goal.logged else goal.agenda) or _FREE_TURNS
