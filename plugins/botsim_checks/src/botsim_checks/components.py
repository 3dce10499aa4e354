"""Naming a check without importing it, so that `botsim --help` stays quick."""

from pkgutil import resolve_name

from botsim_core import Component, Context, NoOptions


def check(
    name: str, target: str, summary: str, details: str, options: type = NoOptions
) -> Component[object]:
    """Return the check that `target`, a `module:class` of this package, builds.

    The class is given the run's `Context`, and its options too if it has any.
    """

    def build(chosen: object, context: Context) -> object:
        factory = resolve_name(f"botsim_checks.{target}")
        return factory(context) if options is NoOptions else factory(context, chosen)

    return Component(name=name, summary=summary, details=details, options=options, factory=build)
