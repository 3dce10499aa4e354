"""Building the simulator of a run folder."""

import secrets
from collections.abc import Iterator, Mapping
from contextlib import AbstractContextManager, contextmanager, nullcontext
from pathlib import Path

from attrs import evolve

from botsim_core.api.components import Context
from botsim_core.api.errors import BotsimError
from botsim_core.api.manifest import Manifest
from botsim_core.api.ontology import Ontology
from botsim_core.api.settings import Choice, Settings
from botsim_core.design.index import Index
from botsim_core.io.archives import is_at_hand, open_source
from botsim_core.pipeline.choices import with_client
from botsim_core.pipeline.languages import settings_in
from botsim_core.plugins.registry import Registry
from botsim_core.runs.folder import Run
from botsim_core.simulate.job import Job, Translation
from botsim_core.simulate.runner import Runner


def _opened(manifest: Manifest, registry: Registry) -> AbstractContextManager[Path | None]:
    """An export that has since been moved is missed only by a client that runs it."""
    source = Path(manifest.against or manifest.source)
    recognises = registry.get("parser", manifest.against_platform or manifest.platform).recognises
    return open_source(source, recognises) if is_at_hand(source) else nullcontext()


@contextmanager
def open_simulator(
    run: Run,
    indexes: Mapping[str, Index],
    settings: Settings,
    registry: Registry,
    ontologies: Mapping[str, Ontology],
) -> Iterator[Runner]:
    """Build the components of these languages. The `settings` name a client."""
    manifest = run.manifest
    if manifest.against_platform:
        # The options of the old export's parser mean nothing to the new one's client.
        settings = evolve(settings, parser=Choice())
    if settings.executor.name and not settings.run.workers:
        settings = evolve(settings, run=evolve(settings.run, workers=1))
    first, *further = (
        Translation(
            design=index.design,
            overlay=index.overlay,
            ontology=ontologies.get(code) or run.in_language(code).ontology,
            settings=settings_in(settings, code, manifest.default_language or code),
            locales=manifest.locales_of(code),
        )
        for code, index in indexes.items()
    )
    job = Job(
        design=first.design,
        overlay=first.overlay,
        ontology=first.ontology,
        settings=first.settings,
        locales=first.locales,
        platform=manifest.against_platform or manifest.platform,
        source=None,
        against=bool(manifest.against),
        run_id=secrets.token_hex(4),
        translations=tuple(further),
    )
    with _opened(manifest, registry) as path:
        try:
            simulator = Runner(evolve(job, source=path), registry)
        except BotsimError as error:
            if path is None:
                source = manifest.against or manifest.source
                raise BotsimError(f"{error} {source} is no longer there.") from None
            raise
        yield simulator


def may_take_language(manifest: Manifest, settings: Settings, registry: Registry) -> bool:
    """Tell ahead whether goals in a further language could be played.

    A client that is not yet chosen, or cannot yet be built, is asked when the goals are played.
    """
    platform = registry.get("parser", manifest.against_platform or manifest.platform)
    try:
        client = with_client(settings, platform, registry).client
        if client.name == platform.client:
            return True
        with _opened(manifest, registry) as path:
            context = Context(source=path, parser_options=settings.parser.options)
            built = registry.build("client", client.name or "", client.options, context)
    except BotsimError:
        return True
    return bool(built.traits.takes_language)
