"""A run that holds a new bot to what the old one did for its users."""

from collections.abc import Iterable, Iterator, Mapping
from pathlib import Path

from attrs import fields_dict

from botsim_core.api.components import Context, Platform
from botsim_core.api.design import BotDesign
from botsim_core.api.errors import BotsimError
from botsim_core.api.goal import Goal
from botsim_core.api.language import Language
from botsim_core.api.manifest import Manifest
from botsim_core.api.ontology import Ontology
from botsim_core.api.settings import Settings
from botsim_core.design.checks import check_design
from botsim_core.design.index import Index
from botsim_core.generate.migration.plan import plan_migration
from botsim_core.io.archives import is_at_hand, open_source
from botsim_core.pipeline.languages import OPTION
from botsim_core.plugins.registry import Registry


def platform_under_test(
    old: Platform, against: Path | None, settings: Settings, registry: Registry
) -> Platform:
    """Return the platform whose client is the default. A migration may have changed it."""
    if not settings.run.migration:
        return old
    for key in ("tests", "logs", "utterances", "confirmed"):
        if getattr(settings.run, key):
            raise BotsimError(
                "A migration plans its conversations from the old export alone, so it has no use "
                f"for run.{key}. Give that to a run of the new bot."
            )
    if against is None:
        return old
    with open_source(against, lambda path: registry.recognise(path, against)) as path:
        return old if old.recognises(path) else registry.recognise(path, against)


class MigrationSupply:
    """Takes the place of the `GoalSupply` of one language."""

    may_be_empty = False

    def __init__(
        self,
        old: Index,
        ontology: Ontology,
        manifest: Manifest,
        settings: Settings,
        registry: Registry,
    ) -> None:
        new = _new_index(manifest, old.language, registry)
        goals, self.cases = plan_migration(old, ontology, settings.goals, new)
        self.needed: Iterator[Goal] = iter(goals)

    def variations(self) -> Iterable[Goal]:
        return ()

    def unplanned(self) -> Mapping[str, str]:
        return {}

    def unplayable(self) -> tuple[str, ...]:
        return ()


def _new_index(manifest: Manifest, language: Language, registry: Registry) -> Index | None:
    """Read the new export, in the old one's language if it has that. The overlay is not its own."""
    if not (manifest.against and is_at_hand(source := Path(manifest.against))):
        return None
    platform = registry.get("parser", manifest.against_platform or manifest.platform)

    def parsed(path: Path, options: Mapping[str, str]) -> BotDesign:
        parser = registry.build("parser", platform.name, options, Context())
        with registry.blaming("parser", platform.name):
            return check_design(parser.parse(path), str(source))

    with open_source(source, platform.recognises) as path:
        design = parsed(path, {})
        if language.code in design.languages[1:] and OPTION in fields_dict(platform.options):
            design = parsed(path, {OPTION: language.code})
    return Index(design, language=language)
