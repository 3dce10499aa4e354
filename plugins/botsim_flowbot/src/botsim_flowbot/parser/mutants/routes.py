"""Faults in the ways out of a block: their targets, their tests and their order."""

from collections.abc import Iterator
from itertools import pairwise

from botsim_core import Comparisons, Mutant
from botsim_flowbot.parser.blocks import route_ids
from botsim_flowbot.parser.mutants.site import Site, without
from botsim_flowbot.parser.terms import NEGATIONS
from botsim_flowbot.records import (
    FlowBot,
    Request,
    Route,
    Skill,
    Step,
    Webhook,
)

_UPPER_BOUNDS, _LOWER_BOUNDS = ("less_than", "at_most"), ("greater_than", "at_least")
_TESTS = Comparisons(*_UPPER_BOUNDS, *_LOWER_BOUNDS, {**NEGATIONS, "empty": "filled"})
# A wrong turn shows as silence if it leads past every message.
ASTRAY = ("wrong_route", "silent")


def _exits(block: Step) -> dict[str, str]:
    exits = {"next": block.next}
    if isinstance(block, Request):
        exits["give_up"] = block.give_up
    elif isinstance(block, Webhook):
        exits["on_error"] = block.on_error
    return {key: target for key, target in exits.items() if target is not None}


def _wrong_target(skill: Skill, block: Step, target: str) -> str | None:
    """Return where another way out of `block` leads, or else the block after `target`."""
    others = [*(route.to for route in block.routes), *_exits(block).values()]
    others += [b.next for b in skill.blocks if isinstance(b, Step) and b.name == target and b.next]
    return next((other for other in others if other != target), None)


def link_mutants(site: Site, skill: Skill, block: Step) -> Iterator[Mutant]:
    for key, target in _exits(block).items():
        link = site.at(elements=[f"transition:{skill.id_of(block.name)}/{key}"])
        if wrong := _wrong_target(skill, block, target):
            effect = f"{key} leads to {wrong}, not {target}"
            yield link.changed("route_retargeted", effect, {key: wrong}, *ASTRAY)
        if key == "next":
            yield link.changed("default_removed", "it has no next", {key: None}, "dead_end")


def route_mutants(site: Site, skill: Skill, block: Step, bot: FlowBot) -> Iterator[Mutant]:
    if not block.routes:
        return
    # A change to one route also changes what is left for the others.
    site = site.at(elements=(f"transition:{name}" for name in route_ids(skill, block)))
    site = site.at(elements=[f"transition:{skill.id_of(block.name)}/next"])
    written = site.mapping["routes"]
    causes = ASTRAY if block.next else (*ASTRAY, "dead_end")
    for position, route in enumerate(block.routes):
        label = f"the route to {route.to}"
        changes = {"routes": without(written, position)}
        yield site.changed("route_removed", f"{label} is gone", changes, *causes)
        here = site.item("routes", position, label)
        if wrong := _wrong_target(skill, block, route.to):
            yield here.changed("route_retargeted", f"it leads to {wrong}", {"to": wrong}, *causes)
        for operator, key, value in _condition_faults(route, bot):
            effect = f"its {key} is {value}, not {getattr(route, key)}"
            yield here.changed(operator, effect, {key: value}, *causes)
    for position, (one, other) in enumerate(pairwise(block.routes)):
        swapped = [*written[:position], written[position + 1], *without(written[position:], 1)]
        yield site.changed(
            "routes_reordered",
            f"the route to {other.to} comes before that to {one.to}",
            {"routes": swapped},
            *causes,
            equivalent="no value passes both tests" if _are_exclusive(one, other) else "",
        )


def is_number(value: object) -> bool:
    return isinstance(value, int | float) and not isinstance(value, bool)


def _condition_faults(route: Route, bot: FlowBot) -> Iterator[tuple[str, str, object]]:
    yield "condition_negated", "test", _TESTS.negated(route.test)
    if twin := _TESTS.shifted(route.test):
        yield "boundary_flipped", "test", twin
    if is_number(route.value):
        yield from (("boundary_moved", "value", route.value + step) for step in (-1, 1))
    elif route.test.endswith("equals") and not isinstance(route.value, bool):
        kinds = {slot.entity for slot in bot.slots if slot.name == route.slot}
        listed = (v.value for e in bot.entities if e.name in kinds for v in e.values)
        wrong = next((value for value in listed if value != route.value), f"{route.value}x")
        yield "condition_changed", "value", wrong


def _are_exclusive(one: Route, other: Route) -> bool:
    """Tell whether two tests certainly never hold together."""
    if one.slot != other.slot:
        return False
    if "empty" in (one.test, other.test):
        return one.test != other.test
    if one.test == other.test == "equals":
        values = {str(route.value).casefold() for route in (one, other)}
        return len(values) == 2 and not any("{" in value for value in values)
    return any(
        low.test in _UPPER_BOUNDS and high.test in _LOWER_BOUNDS and low.value < high.value
        for low, high in ((one, other), (other, one))
        if is_number(low.value) and is_number(high.value)
    )
