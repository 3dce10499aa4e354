"""The entry point. Every `botsim` command imports it, so the factories import the rest."""

from collections.abc import Iterator
from pathlib import Path

from attrs import frozen

import botsim_core as botsim


@frozen(kw_only=True)
class ParserOptions:
    language: str = "en"
    """The code of the bot's language, which the original's files do not name."""


def _recognises(source: Path) -> bool:
    from botsim_original.parser.layout import recognises

    return bool(recognises(source))


def _parser(options: ParserOptions, context: botsim.Context) -> "botsim.Parser":
    from botsim_original.parser.design import OriginalParser

    return OriginalParser(options.language)


def _check(options: botsim.NoOptions, context: botsim.Context) -> "botsim.LooseCheck":
    from botsim_original.check import ActMapCheck

    return ActMapCheck(context)


@botsim.hookimpl
def botsim_parsers() -> Iterator[botsim.Platform]:
    yield botsim.Platform(
        name="original",
        summary="The original BotSIM's folder: act map, ontology, templates and goals.",
        factory=_parser,
        options=ParserOptions,
        recognises=_recognises,
    )


@botsim.hookimpl
def botsim_checks() -> Iterator[botsim.Component["botsim.LooseCheck"]]:
    yield botsim.Component(
        name="act-map", summary="Plans and judges a loose design by its acts.", factory=_check
    )
