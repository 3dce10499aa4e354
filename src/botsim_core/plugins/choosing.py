"""Building the components that no setting names: the checks, and the bot's language."""

from collections.abc import Mapping
from pathlib import Path

from attrs import evolve

from botsim_core.api.check import OpinionCheck
from botsim_core.api.components import Context
from botsim_core.api.design import BotDesign
from botsim_core.api.errors import BotsimError, PluginError
from botsim_core.api.language import Language
from botsim_core.api.loose import LooseCheck
from botsim_core.api.overlay import Overlay
from botsim_core.api.settings import Settings
from botsim_core.api.suite import SuiteCheck
from botsim_core.design.index import Index
from botsim_core.plugins.registry import Registry
from botsim_core.plugins.suites import idle_suites, is_general_suite
from botsim_core.text.english import unplugged

_METHODS = ("check_design", "check_conversation", "check_run", "goals", "judge", "observer")
_LOG_METHODS = ("read_logs", "check_recording")


def named_tests(settings: Settings) -> dict[str, Path]:
    """Return the paths of `run.tests`, each by its way from the working folder if it is in that."""
    paths, here = (Path(given).resolve() for given in settings.run.tests), Path.cwd().resolve()
    return {(p.relative_to(here) if p.is_relative_to(here) else p).as_posix(): p for p in paths}


def context_of(
    index: Index, settings: Settings, tests: Mapping[str, Path] | None = None
) -> Context:
    """Return what the factories of all but parsers, languages and clients are told."""
    design, overlay, language = index.design, index.overlay, index.language
    tests = tests or named_tests(settings)
    return Context(
        seed=settings.run.seed,
        design=design,
        overlay=overlay,
        language=language,
        tests=tests,
        llm=settings.llm,
    )


def build_checks(
    settings: Settings, registry: Registry, context: Context, *, audit: bool = False
) -> dict[str, object]:
    """Return, by name, each installed check that is not switched off and suits the design."""
    if broken := next((plugin for plugin in registry.broken if plugin.needed), None):
        raise PluginError(
            f"The plugin {broken.package} is broken, and a verdict without it might be wrong: "
            f"{broken.error}. Fix it, or list it under plugins.disabled."
        )
    chosen = (*settings.checks.enabled, *settings.checks.options)
    names = (c.name for c in registry.of_kind("check") if not c.opt_in or c.name in chosen)
    checks = {
        name: registry.build("check", name, settings.checks.options.get(name, {}), context)
        for name in names
        if name not in settings.checks.disabled
    }
    for name, check in list(checks.items()):
        if isinstance(check, SuiteCheck | OpinionCheck) or any(hasattr(check, m) for m in _METHODS):
            continue
        if any(hasattr(check, method) for method in _LOG_METHODS):
            if not (audit or (settings.run.logs and hasattr(check, "read_logs"))):
                del checks[name]
        else:
            raise PluginError(
                f"The check {name!r} could find nothing: it has none of the methods "
                "check_design, check_conversation and check_run."
            )
    for name in idle_suites(checks, context.tests):
        del checks[name]
    loose = context.design is not None and context.design.loose
    return {
        name: check for name, check in checks.items() if loose or not isinstance(check, LooseCheck)
    }


def general_suite(index: Index, settings: Settings, registry: Registry) -> SuiteCheck:
    """Return the check that writes tests, even if it is switched off."""
    context = context_of(index, settings)
    for component in (each for each in registry.of_kind("check") if not each.opt_in):
        options = settings.checks.options.get(component.name, {})
        check = registry.build("check", component.name, options, context)
        if isinstance(check, SuiteCheck) and is_general_suite(check):
            return check
    raise BotsimError("Saving a test needs the plugin botsim-suites, which is not installed.")


def loose_check(design: BotDesign, checks: Mapping[str, object]) -> LooseCheck | None:
    """Return the check that a loose design cannot do without. Any other design has none."""
    found = next((check for check in checks.values() if isinstance(check, LooseCheck)), None)
    if design.loose and found is None:
        raise BotsimError(
            f"The design of {design.name!r} does not give the order of its messages, and no check "
            "that is switched on can judge such a design. Install the plugin botsim-original."
        )
    return found


def build_language(design: BotDesign, overlay: Overlay, registry: Registry) -> Language:
    """Return the nearest installed language: for `pt-BR` that, or else `pt`, or else `und`.

    With none of them the language has no words, so that users keep to the bot's own.
    """
    installed = {c.name.lower(): c.name for c in registry.of_kind("language")}
    parts = design.language.lower().replace("_", "-").split("-")
    tags = (*("-".join(parts[:size]) for size in range(len(parts), 0, -1)), "und")
    name = next((installed[tag] for tag in tags if tag in installed), None)
    context = Context(design=design, overlay=overlay)
    language = registry.build("language", name, {}, context) if name else Language()
    yes, no = (*overlay.yes, *language.yes), (*overlay.no, *language.no)
    return evolve(language, code=design.language, yes=yes, no=no)


def installed_language(code: str) -> Language:
    """Return the language of a code, for callers that are no component and so get no `Context`."""
    if code.lower().replace("_", "-") in ("en", "en-us"):
        return unplugged(code)
    design = BotDesign(name="", start="", language=code)
    return build_language(design, Overlay(), Registry.discover())
