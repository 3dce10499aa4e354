"""Faults in what a skill or a block does: what it asks, what it remembers and how it ends."""

from collections.abc import Iterator

from botsim_core import Mutant
from botsim_flowbot.parser.mutants.routes import ASTRAY, is_number, link_mutants, route_mutants
from botsim_flowbot.parser.mutants.site import Site, questions_for, replaced, without
from botsim_flowbot.records import (
    PREVIOUS,
    Block,
    Compute,
    End,
    FlowBot,
    Inform,
    Request,
    Skill,
    slots_filled,
)

# A slot that is wrongly kept or lost shows as a question that is skipped or put again.
_MEMORY = ("wrong_route", "entity_wrong")


def skill_mutants(site: Site, skill: Skill, bot: FlowBot) -> Iterator[Mutant]:
    if skill.intent is not None:
        trigger = site.at(elements=[f"transition:{skill.name}/$trigger", f"intent:{skill.intent}"])
        causes = ("intent_missed", "intent_confused")
        yield trigger.changed("trigger_removed", "no intent starts it", {"intent": None}, *causes)
    if not skill.keep_slots and any(isinstance(block, Request) for block in skill.blocks):
        leaky = site.at(
            elements=questions_for(bot, {s for block in skill.blocks for s in slots_filled(block)})
        )
        yield leaky.changed("slots_kept", "it keeps its slots", {"keep_slots": True}, *_MEMORY)


def block_mutants(site: Site, skill: Skill, block: Block, bot: FlowBot) -> Iterator[Mutant]:
    if isinstance(block, End):
        yield from _ending(site, skill, block, bot)
        return
    yield from link_mutants(site, skill, block)
    yield from route_mutants(site, skill, block, bot)
    if isinstance(block, Request):
        yield from _request(site, skill, block)
    elif isinstance(block, Compute):
        yield from _compute(site, block, bot)
    elif isinstance(block, Inform):
        again = site.at(elements=[f"transition:{skill.id_of(block.name)}/next"])
        yield again.changed("route_looped", "it leads to itself", {"next": block.name}, "loop")
    elif block.on_error:
        failing = site.at(elements=[f"transition:{skill.id_of(block.name)}/on_error"])
        effect = "a failed call is not handled"
        yield failing.changed("handler_removed", effect, {"on_error": None}, "webhook_failed")


def _request(site: Site, skill: Skill, block: Request) -> Iterator[Mutant]:
    routes = [{"slot": block.slot, **route} for route in site.mapping.get("routes", ())]
    changes = dict.fromkeys(site.mapping.keys() - {"name", "next"})
    changes |= {"type": "compute", "routes": routes}
    yield site.changed("question_skipped", f"{block.slot} is never asked for", changes, *ASTRAY)
    if block.always_ask:
        effect = "an earlier answer is used"
        yield site.changed("answer_reused", effect, {"always_ask": False}, *_MEMORY)
    node = skill.id_of(block.name)
    missing = site.at(elements=[f"transition:{node}/give_up", f"transition:{node}/retry"])
    for attempts in {block.attempts - 1, block.attempts + 1} & set(range(1, 201)):
        effect = f"it asks {attempts} times, not {block.attempts}"
        yield missing.changed("attempts_changed", effect, {"attempts": attempts}, "wrong_route")
    if block.give_up is not None:
        effect = "it has no give_up"
        yield missing.changed("handler_removed", effect, {"give_up": None}, "wrong_route")


def _compute(site: Site, block: Compute, bot: FlowBot) -> Iterator[Mutant]:
    for position, setting in enumerate(block.set):
        written, value = site.mapping["set"], setting.value
        wrong = value + 1 if is_number(value) else not value if value in (True, False) else "other"
        changes = {"set": replaced(written, position, {"slot": setting.slot, "value": wrong})}
        effect = f"{setting.slot} is set to {wrong}"
        yield site.changed("setting_changed", effect, changes, "wrong_message", *_MEMORY)
        effect, changes = f"{setting.slot} is not set", {"set": without(written, position)}
        yield site.changed(
            "setting_removed", effect, changes, "unfilled_placeholder", "wrong_route"
        )
    for position, slot in enumerate(block.clear):
        leaky, kept = (
            site.at(elements=questions_for(bot, {slot})),
            {"clear": without(block.clear, position)},
        )
        yield leaky.changed("slots_kept", f"{slot} is not cleared", kept, "loop", *_MEMORY)


def _ending(site: Site, skill: Skill, block: End, bot: FlowBot) -> Iterator[Mutant]:
    if block.clear_slots:
        leaky = site.at(elements=questions_for(bot, {slot.name for slot in bot.slots}))
        yield leaky.changed("slots_kept", "no slot is cleared", {"clear_slots": False}, *_MEMORY)
    if block.transfer is None:
        return
    site = site.at(elements=[f"transition:{skill.id_of(block.name)}/transfer"])
    effect = f"it does not go on with {block.transfer}"
    yield site.changed("transfer_removed", effect, {"transfer": None}, *ASTRAY)
    targets = [s for s in bot.enabled if s.interruptible and block.transfer in (s.name, PREVIOUS)]
    stops = any(isinstance(block, Request) for target in targets for block in target.blocks)
    yield site.changed(
        "restart_flipped",
        f"{block.transfer} goes on from its {'break point' if block.restart else 'start'}",
        {"restart": not block.restart},
        "wrong_route",
        equivalent="" if stops else "that skill cannot be broken off, so it has no break point",
    )
