"""Gathering users' words, and studying each language's intents with them."""

from collections import Counter
from collections.abc import Callable, Iterator, Mapping
from contextlib import contextmanager
from functools import partial
from importlib.util import find_spec
from pathlib import Path

from attrs import evolve

from botsim_core.api.design import BotDesign
from botsim_core.api.errors import BotsimError
from botsim_core.api.intent_study import IntentStudy
from botsim_core.api.manifest import Manifest
from botsim_core.api.overlay import Overlay
from botsim_core.api.scope import Scope
from botsim_core.api.settings import Gates, Settings
from botsim_core.design.index import Index
from botsim_core.generate.utterances import UsersWords, unstudied, users_words
from botsim_core.io.utterance_sheets import UtteranceRow, utterance_rows
from botsim_core.plugins.choosing import build_language, context_of
from botsim_core.plugins.registry import Registry
from botsim_core.text.language_codes import find_code, root_of
from botsim_core.text.words import words
from botsim_core.workers.process import cores
from botsim_core.workers.spare_call import spare_call

# With fewer training phrases, the study takes less time than another process takes to start.
PHRASES_FOR_A_CORE = 2000


def sheet_words(
    settings: Settings, indexes: Mapping[str, Index], manifest: Manifest
) -> dict[str, UsersWords]:
    """Return by language what `run.utterances` holds, with `run.confirmed` laid over it."""
    rows = _by_language(settings.run.utterances, indexes, manifest)
    for code, confirmed in _by_language(settings.run.confirmed, indexes, manifest).items():
        labelled = {words(row.text) for row in confirmed if row.intent or row.rejected}
        others = (row for row in rows.get(code, ()) if words(row.text) not in labelled)
        rows[code] = [*others, *confirmed]
    share = settings.goals.eval_share
    return {code: users_words(rows.get(code, ()), own, share) for code, own in indexes.items()}


def _by_language(
    path: str | None, indexes: Mapping[str, Index], manifest: Manifest
) -> dict[str, list[UtteranceRow]]:
    """A row that names no language is in the first."""
    first, index = next(iter(indexes.items()))
    offered = index.design.languages
    roots = {locale: code for code, own in manifest.languages.items() for locale in own.locales}
    rows: dict[str, list[UtteranceRow]] = {}
    for row in utterance_rows(Path(path)) if path else ():
        code: str | None = first
        if manifest.languages and (named := row.language):
            code = find_code(named, offered) or find_code(root_of(named), offered)
        if code is None:
            raise BotsimError(
                f"{row.where}: the bot has no language {named!r}. It has: {', '.join(offered)}."
            )
        rows.setdefault(roots.get(code, code), []).append(row)
    return rows


@contextmanager
def studying(
    indexes: Mapping[str, Index],
    said: Mapping[str, UsersWords],
    logged: Mapping[str, Counter[str]],
    settings: Settings,
    registry: Registry,
    scope: Scope | None,
) -> Iterator[Callable[[], dict[str, IntentStudy]]]:
    """Give a function that returns each language's study. A spare core makes a large bot's."""
    size = sum(len(each.utterances) for own in indexes.values() for each in own.design.intents)
    may_share = cores() > 1 and not (settings.run.workers or settings.embedder.name or scope)
    if may_share and size >= PHRASES_FOR_A_CORE:
        designs = {code: (index.design, index.overlay) for code, index in indexes.items()}
        with spare_call(partial(_studies_anew, designs, said, logged, settings)) as result:
            yield result
    else:
        studies = _studies(indexes, said, logged, settings, registry, scope)
        yield lambda: studies


def _studies_anew(
    designs: Mapping[str, tuple[BotDesign, Overlay]],
    said: Mapping[str, UsersWords],
    logged: Mapping[str, Counter[str]],
    settings: Settings,
) -> dict[str, IntentStudy]:
    """Neither a registry nor a language can be sent to another process."""
    registry = Registry.discover(settings.plugins.disabled)
    indexes = {code: Index(*own, build_language(*own, registry)) for code, own in designs.items()}
    return _studies(indexes, said, logged, settings, registry, None)


def _studies(
    indexes: Mapping[str, Index],
    said: Mapping[str, UsersWords],
    logged: Mapping[str, Counter[str]],
    settings: Settings,
    registry: Registry,
    scope: Scope | None,
) -> dict[str, IntentStudy]:
    return {
        code: study_of(index, said[code], logged.get(code, Counter()), settings, registry, scope)
        for code, index in indexes.items()
    }


def study_of(
    index: Index,
    said: UsersWords,
    logged: Counter[str],
    settings: Settings,
    registry: Registry,
    scope: Scope | None = None,
) -> IntentStudy:
    """`logged` are the requests in the logs, which the sheet may hold too."""
    said, choice = evolve(said, unlabelled=said.unlabelled | logged), settings.embedder
    if not (said.unlabelled or any(intent.utterances for intent in index.design.intents)):
        return IntentStudy()
    # It would take longer than all the rest of such a run, so it waits until it is asked for.
    is_asked = said.unlabelled or settings.gates.max_expected_error != Gates().max_expected_error
    if scope and (scope.is_unchanged or not (scope.whole or is_asked)):
        return unstudied(said, "this run tests only a part of the bot")
    if find_spec("sklearn") is None:
        advice = "in BotSIM's folder, run: pip install '.[emulation]'"
        return unstudied(said, f"scikit-learn is not installed ({advice})")
    from botsim_core.intents.study import study

    if not choice.name:
        return study(index, said, None)
    embedder = registry.build("embedder", choice.name, choice.options, context_of(index, settings))
    with registry.blaming("embedder", choice.name):
        return study(index, said, embedder)
