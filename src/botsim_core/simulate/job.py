"""What a process needs to simulate a run's goals."""

from collections.abc import Mapping
from pathlib import Path

from attrs import evolve, frozen

from botsim_core.api.design import BotDesign
from botsim_core.api.ontology import Ontology
from botsim_core.api.overlay import Overlay
from botsim_core.api.settings import Settings
from botsim_core.simulate.transport import WorkerShare


@frozen(kw_only=True)
class Translation:
    """What a further language has of its own. Its settings give the parser that language."""

    design: BotDesign
    overlay: Overlay
    ontology: Ontology
    settings: Settings
    locales: tuple[str, ...] = ()


@frozen(kw_only=True)
class Job:
    """All that is needed to simulate a run's goals. It can be sent to another process."""

    design: BotDesign
    overlay: Overlay
    ontology: Ontology
    # With `client.name` filled in.
    settings: Settings
    platform: str
    # The export that a local client runs.
    source: Path | None
    # That export is another than the one that the design was read from.
    against: bool = False
    # Keeps this run's session ids apart from those of any other.
    run_id: str
    # For one of several workers: its part of the client's limits.
    share: WorkerShare | None = None
    # For a worker too: its part of `llm.budget`.
    budget: int = 0
    translations: tuple[Translation, ...] = ()
    # For a worker with a disk of its own: where it has the files of `Context.tests`.
    tests: Mapping[str, Path] | None = None
    # As in `Context`.
    locales: tuple[str, ...] = ()

    def translated(self, own: Translation) -> "Job":
        """Return the job of one further language."""
        return evolve(
            self,
            design=own.design,
            overlay=own.overlay,
            ontology=own.ontology,
            settings=own.settings,
            locales=own.locales,
            translations=(),
        )
