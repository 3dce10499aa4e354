"""Building the components that no setting names: the checks, and the bot's language."""

from botsim_core.api.components import Context
from botsim_core.api.language import Language
from botsim_core.api.settings import Settings
from botsim_core.plugins.registry import Registry


def build_checks(settings: Settings, registry: Registry, context: Context) -> dict[str, object]:
    """Return, by name, each installed check that is not switched off."""
    names = (component.name for component in registry.of_kind("check"))
    return {
        name: registry.build("check", name, settings.checks.options.get(name, {}), context)
        for name in names
        if name not in settings.checks.disabled
    }


def build_language(code: str, registry: Registry, context: Context) -> Language:
    """Return the nearest installed language: for `pt-BR` that, or else `pt`, or else English."""
    installed = {
        component.name.lower(): component.name for component in registry.of_kind("language")
    }
    tag = code.lower().replace("_", "-")
    name = installed.get(tag) or installed.get(tag.partition("-")[0], "en")
    language: Language = registry.build("language", name, {}, context)
    return language
