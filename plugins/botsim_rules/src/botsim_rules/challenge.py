"""A bot act that the core does not know, and the rule that answers it."""

import re

from botsim_core import Answer, BotAct, Context, Situation, UserAct
from botsim_rules.options import ChallengeOptions


class Challenge:
    """Answers "To confirm, type 4821". No goal can plan for that, as the code is new each time."""

    def __init__(self, options: ChallengeOptions, _: Context) -> None:
        self.pattern = re.compile(options.pattern)
        self.code = options.code

    def respond(self, act: BotAct, situation: Situation) -> UserAct | None:
        if act.kind != "challenge" or act.question is None:
            return None
        # A goal that tests the refusal of a wrong code, or a way out, keeps to its plan.
        if situation.planned is not None and situation.planned.kind != "inform":
            return None
        if not (code := self.code or self._last_code(act.text)):
            return None
        return UserAct(
            kind="inform", text=code, answers=(Answer(slot=act.question.slot, text=code),)
        )

    def _last_code(self, text: str) -> str:
        codes = [next(filter(None, m.groups()), m[0]) for m in self.pattern.finditer(text)]
        return codes[-1] if codes else ""
