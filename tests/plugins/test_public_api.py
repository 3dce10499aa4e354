"""The names that plugins import: each needs no name that is private."""

import inspect
from typing import get_args, get_type_hints

import pytest

import botsim_core
from botsim_core import BotsimError, Context, Expr, all_of, any_of, emulation

PUBLIC = {name: getattr(m, name) for m in (botsim_core, emulation) for name in m.__all__}
A, B = Expr("slot", "a"), Expr("slot", "b")


def classes_in(hint):
    for part in hint if isinstance(hint, list) else get_args(hint):
        yield from classes_in(part)
    if inspect.isclass(hint) and hint.__module__.startswith("botsim_core"):
        yield hint


def test_a_protocol_mentions_only_public_types():
    protocols = [kind for kind in PUBLIC.values() if getattr(kind, "_is_protocol", False)]
    members = (m for kind in protocols for n, m in vars(kind).items() if not n.startswith("_"))
    hints = (h for m in members for h in get_type_hints(getattr(m, "fget", m)).values())
    mentioned = {kind.__name__ for hint in hints for kind in classes_in(hint)}
    assert {"BotDesign", "Traits", "Ranked"} <= mentioned <= PUBLIC.keys()


@pytest.mark.parametrize(
    ("conditions", "both", "either"),
    [
        ([], True, False),
        ([A, A], A, A),
        ([A, B, A], Expr("and", A, B), Expr("or", A, B)),
        ([A, True], A, True),
        ([False, A], False, A),
    ],
)
def test_conditions_are_joined_less_repeats_and_constants(conditions, both, either):
    assert (all_of(iter(conditions)), any_of(iter(conditions))) == (both, either)


def test_a_client_that_needs_the_export_gets_it_or_a_plain_error(tmp_path):
    assert Context(source=tmp_path).require_source() == tmp_path
    with pytest.raises(BotsimError, match="needs the bot's export"):
        Context().require_source()
