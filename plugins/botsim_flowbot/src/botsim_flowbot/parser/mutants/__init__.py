"""The mutation operators. Each is applied at every place in the bot where it fits."""

from collections.abc import Iterator
from functools import partial
from pathlib import Path

from botsim_core import Mutant
from botsim_flowbot.document import edit_copy, read_bot, read_editable
from botsim_flowbot.parser.mutants.blocks import block_mutants, skill_mutants
from botsim_flowbot.parser.mutants.language import entity_mutants, intent_mutants
from botsim_flowbot.parser.mutants.site import Site
from botsim_flowbot.parser.mutants.wording import fallback_mutants, wording_mutants


def mutants(source: Path) -> Iterator[Mutant]:
    """Skills that are switched off are no part of the design, and are left alone."""
    bot, data = read_bot(source), read_editable(source)
    root = Site(edit=partial(edit_copy, data), data=data)
    for number, skill in enumerate(bot.skills):
        if not skill.enabled:
            continue
        site = root.item("skills", number, f"skill {skill.name}")
        yield from skill_mutants(site, skill, bot)
        for position, block in enumerate(skill.blocks):
            node = skill.id_of(block.name)
            elements = [f"node:{node}", *[f"question:{node}/ask"] * (block.type == "request")]
            here = site.item("blocks", position, f"block {block.name}", *elements)
            yield from block_mutants(here, skill, block, bot)
            yield from wording_mutants(here, skill, block, bot)
    yield from fallback_mutants(root, bot)
    yield from entity_mutants(root, bot)
    yield from intent_mutants(root, bot)
