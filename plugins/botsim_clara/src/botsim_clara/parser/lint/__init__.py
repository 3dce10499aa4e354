"""Where Clara does not do what a bot's files seem to say."""

from collections.abc import Iterator

from botsim_clara.parser.bot import Bot
from botsim_clara.parser.lint.files import check_files
from botsim_clara.parser.lint.replies import check_replies
from botsim_clara.parser.lint.starters import StarterChecks
from botsim_clara.parser.matching import Matcher
from botsim_clara.parser.scenes import Scenes
from botsim_core import Finding


def lint(bot: Bot) -> Iterator[Finding]:
    scenes, matcher = Scenes(bot), Matcher(bot)
    yield from StarterChecks(scenes, matcher).findings()
    yield from check_replies(scenes, matcher)
    yield from check_files(bot)
