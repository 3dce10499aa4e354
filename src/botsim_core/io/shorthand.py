"""The short ways in which `design.json` writes terms, actions and phrases."""

from typing import Any

import cattrs

from botsim_core.api.design import Action, Assign, Call, Expr, If, Say, Term, Utterance


def _term_from(data: Any, _: Any = None) -> Term:
    if isinstance(data, list | tuple) and data and isinstance(data[0], str):
        return Expr(data[0], *map(_term_from, data[1:]))
    if data is None or isinstance(data, str | int | float):
        return data
    raise ValueError(f'expected a value or ["operator", ...], found {data!r:.60}')


def _term_to(term: Term) -> Any:
    return [term.op, *map(_term_to, term.args)] if isinstance(term, Expr) else term


def register_hooks(converter: cattrs.Converter) -> None:
    """Teach a converter the short spellings: terms as lists, and plain phrases as strings."""
    kinds = {"texts": Say, "slot": Assign, "call": Call, "condition": If}

    def action_from(data: Any, _: Any) -> Any:
        for key, kind in kinds.items():
            if isinstance(data, dict) and key in data:
                return converter.structure(data, kind)
        raise ValueError(f"an action needs one of the keys {', '.join(kinds)}")

    converter.register_structure_hook_func(lambda kind: kind == Term, _term_from)
    converter.register_unstructure_hook_func(lambda kind: kind in (Term, Expr), _term_to)
    converter.register_structure_hook_func(lambda kind: kind == Action, action_from)
    utterance = converter.get_structure_hook(Utterance)
    converter.register_structure_hook(
        Utterance,
        lambda data, kind: Utterance(text=data) if isinstance(data, str) else utterance(data, kind),
    )
