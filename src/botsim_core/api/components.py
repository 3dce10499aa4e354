"""What plugins hand over through the hooks."""

from __future__ import annotations

from collections.abc import Callable, Mapping
from pathlib import Path
from typing import TYPE_CHECKING, Any, Generic, TypeVar

from attrs import field, frozen

from botsim_core.api.errors import BotsimError
from botsim_core.api.language import Language
from botsim_core.api.llm import LLMSettings, TokenMeter

if TYPE_CHECKING:
    from botsim_core.api.design import BotDesign
    from botsim_core.api.overlay import Overlay
    from botsim_core.api.parser import Parser  # noqa: F401

T_co = TypeVar("T_co", covariant=True)


@frozen
class NoOptions:
    """The options of a component that has none."""


@frozen(kw_only=True)
class Context:
    """What a factory is told about the run.

    Attributes:
        source: For clients: the export to run, unpacked if it was a zip. None if it is not at hand.
        timeout: For clients: the seconds that the core waits for one reply.
        parser_options: For clients: the settings of the parser, such as a language.
        language: The words and formats of the language in which the bot is tested. For all but
            parsers and languages.
        design, overlay: For all but parsers and clients. An emulator must run the export, not our
            reading of it.
        tests: For checks and clients: the paths of `run.tests`, by their names in messages.
        locales: For checks: those that add nothing to the design's language, and count as it.
        llm, meter: For those that use a language model: the section `[llm]`, and what counts the
            command's tokens.
    """

    seed: int = 0
    source: Path | None = None
    timeout: float = 30.0
    parser_options: Mapping[str, Any] = field(factory=dict)
    design: BotDesign | None = None
    overlay: Overlay | None = None
    language: Language | None = None
    tests: Mapping[str, Path] = field(factory=dict)
    locales: tuple[str, ...] = ()
    llm: LLMSettings = field(factory=LLMSettings)
    meter: TokenMeter = field(factory=TokenMeter, eq=False)

    def require_source(self) -> Path:
        """Return `source` to a client that cannot do without it, or raise `BotsimError`."""
        if self.source is None:
            raise BotsimError("This client needs the bot's export, which is not at hand.")
        return self.source


@frozen(kw_only=True)
class Component(Generic[T_co]):
    """A named way to do one job. `factory(options, context)` builds it, and imports what is heavy.

    `options` is an attrs class, filled from the component's section of the settings. A check
    that is `opt_in` runs only if `checks.enabled` names it, or it has a section. The `summary`
    is one sentence for lists, and `details` says more, such as an example of what a check finds.
    """

    name: str
    summary: str
    details: str = ""
    factory: Callable[[Any, Context], T_co]
    options: type = NoOptions
    opt_in: bool = False


@frozen(kw_only=True)
class Demo:
    """An example bot with planted faults, and the settings that it needs, as in `--set`.

    Attributes:
        against: The export that the local client runs, where the faults are departures from
            `source`.
    """

    source: Path
    settings: Mapping[str, str] = field(factory=dict)
    against: Path | None = None


@frozen(kw_only=True)
class Platform(Component["Parser"]):
    """A parser's component. `recognises` tells whether a file or folder is an export for it.

    Attributes:
        client: The client to use when none is chosen.
        checks: What each check of its own lint finds, by the cause of its findings.
            `checks.disabled` may name any of them.
    """

    recognises: Callable[[Path], bool]
    client: str | None = None
    demo: Demo | None = None
    checks: Mapping[str, str] = field(factory=dict, hash=False)


@frozen(kw_only=True)
class Command:
    """A subcommand of `botsim`. `load` returns a `typer.Typer` or a function that typer can run."""

    name: str
    summary: str
    load: Callable[[], Any]
