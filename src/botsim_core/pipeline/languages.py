"""Choosing the languages of a run, and what each of them is tested with."""

import random
from typing import Any

from attrs import asdict, evolve

from botsim_core.api.design import BotDesign
from botsim_core.api.errors import BotsimError
from botsim_core.api.language import Language
from botsim_core.api.overlay import Overlay
from botsim_core.api.settings import Settings
from botsim_core.design.index import Index
from botsim_core.design.overlay_languages import overlay_in
from botsim_core.pipeline.local_dates import with_local_dates
from botsim_core.plugins.choosing import build_language
from botsim_core.plugins.registry import Registry
from botsim_core.runs.folder import Run
from botsim_core.text.language_codes import find_code, is_code, root_of

# The option by which a parser, and a client that reads its options, is given a language.
OPTION = "language"
# Values of each type to make up, to see whether two locales write them alike.
_SAMPLES = 8


def named_languages(settings: Settings) -> list[str]:
    """Return the codes of `run.languages`. One flag may hold several, with commas between them."""
    return [code.strip() for codes in settings.run.languages for code in codes.split(",")]


def is_narrowed(settings: Settings) -> bool:
    """Tell whether the user chose the languages."""
    return bool(settings.run.languages or settings.parser.options.get(OPTION))


def choose_languages(design: BotDesign, settings: Settings, *, readable: bool) -> list[str]:
    """Return those to test, in the export's order. Unless `readable`, only `design`'s can be."""
    offered = design.languages or (design.language,)
    if odd := [code for code in design.languages if not is_code(code)]:
        raise BotsimError(
            f"{design.name!r} lists the language {odd[0]!r:.60}, which is not a language code."
        )
    if not settings.run.languages:
        return list(offered) if readable and not is_narrowed(settings) else [design.language]
    chosen = set()
    for wanted in named_languages(settings):
        if (code := find_code(wanted, offered)) is None:
            problem = (
                f"{design.name!r} has no language {wanted!r}"
                if is_code(wanted)
                else f"{wanted!r:.60} is not a language code"
            )
            raise BotsimError(f"run.languages: {problem}. The export has: {', '.join(offered)}.")
        if code != design.language and not readable:
            raise BotsimError(
                f"run.languages: the translation of {design.name!r} into {code} cannot be read. Of "
                f"the export's {', '.join(offered)}, only {design.language} can be tested."
            )
        chosen.add(code)
    return [code for code in offered if code in chosen]


def check_same_languages(settings: Settings, run: Run) -> None:
    """Refuse a later stage whose settings name other languages than the run has."""
    held = [*run.languages, *(c for own in run.manifest.languages.values() for c in own.locales)]
    named = {find_code(code, held) for code in named_languages(settings)}
    if None in named or not named.issuperset(run.languages):
        raise BotsimError(
            f"run.languages: this run is in {', '.join(held)}, and cannot change that. Start a new "
            "one.",
            cli="Give --language to `botsim run` or `botsim parse`.",
        )


def settings_in(settings: Settings, code: str, default: str) -> Settings:
    """Return the settings with which the parser reads the language `code`."""
    if code == default and OPTION not in settings.parser.options:
        return settings
    options = {**settings.parser.options, OPTION: code}
    return evolve(settings, parser=evolve(settings.parser, options=options))


def index_in(design: BotDesign, overlay: Overlay, default: str, registry: Registry) -> Index:
    """Return a design with its language's words, and with what of the overlay holds for it."""
    own = overlay_in(overlay, design, default)
    language = build_language(design, own, registry)
    if root_of(design.language) != root_of(default) and (overlay.values or overlay.records):
        original = build_language(evolve(design, language=default), overlay, registry)
        own = overlay_in(with_local_dates(overlay, design, original, language), design, default)
    return Index(design, own, language)


def adds_nothing(locale: Index, root: Index) -> bool:
    """Tell whether testing a locale would only repeat the test of its language."""
    return (
        evolve(locale.design, language=root.design.language) == root.design
        and locale.overlay == root.overlay
        and _habits(locale.language) == _habits(root.language)
    )


def _habits(language: Language) -> dict[str, Any]:
    """Formats are functions, so they are compared by what they write."""
    own = asdict(language, recurse=False)
    words = {key: own[key] for key in own.keys() - {"code", "split", "writers", "readers"}}
    values = {
        kind: [make(random.Random(seed)) for seed in range(_SAMPLES)]
        for kind, make in language.values.items()
    }
    return words | {"values": values}
