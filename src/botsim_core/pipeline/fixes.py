"""Writing a run's suggestions out, beside the export and never into it."""

import shutil
from collections.abc import Sequence
from pathlib import Path

from botsim_core.analyze.suggestions import fixes_of
from botsim_core.analyze.summary import read_summary
from botsim_core.api.components import Context
from botsim_core.api.errors import BotsimError
from botsim_core.api.parser import Fixes, FixWriter
from botsim_core.api.summary import Suggestion
from botsim_core.io.archives import is_at_hand, open_source
from botsim_core.io.settings import NO_FILE, load_settings
from botsim_core.pipeline.folders import made
from botsim_core.pipeline.languages import settings_in
from botsim_core.plugins.registry import Registry
from botsim_core.report.sheet import write_sheet, write_to_confirm
from botsim_core.runs.folder import Run


def write_fixes(run: Run, out: Path, source: Path | None = None) -> str:
    """Fill the new or empty folder `out`, and return what it holds and how to import it.

    `suggestions.csv` lists every suggestion, `import/` has the phrases and synonyms in the
    platform's format, and `to-confirm.csv` the guesses for unlabelled words. `source` is by default
    the export that was tested.
    """
    suggestions, manifest = read_summary(run).suggestions, run.manifest
    source = source or Path(manifest.against or manifest.source)
    check_free(out, source)
    return write_suggestions(run, suggestions, out, source)


def check_free(out: Path, source: Path) -> None:
    if out.resolve().is_relative_to(source.resolve()):
        raise BotsimError(f"{out} lies within the export {source}. Use another --out.")
    if out.exists() and (not out.is_dir() or any(out.iterdir())):
        raise BotsimError(f"{out} is not an empty folder. Use another --out.")


def write_suggestions(run: Run, suggestions: Sequence[Suggestion], out: Path, source: Path) -> str:
    codes, notes = run.languages, []
    rows = {
        c if run.manifest.languages else "": run.in_language(c).intent_study.rows for c in codes
    }
    if not (suggestions or any(rows.values())):
        return "The run gives nothing to suggest, so nothing was written."
    with made(out):
        if suggestions:
            try:
                how = _importable(run, source, suggestions, out / "import")
            except BaseException:
                shutil.rmtree(out / "import", ignore_errors=True)
                raise
            write_sheet(suggestions, out / "suggestions.csv")
            notes += [f"{out / 'suggestions.csv'} lists every suggestion.", how]
        if guessed := sum(len(s.phrases) for s in suggestions if s.guessed):
            notes.append(
                f"BotSIM guessed the intent of {guessed} of the phrases, so read them first."
            )
        if any(rows.values()):
            write_to_confirm(rows, out / "to-confirm.csv")
            notes.append(
                f"{out / 'to-confirm.csv'} has the guesses for the unlabelled words, those that "
                'teach the most first. Write yes under "guess is right", or the right intent under '
                '"intent", and give the sheet to --utterances.'
            )
    return "\n".join(notes)


def _importable(run: Run, source: Path, suggestions: Sequence[Suggestion], out: Path) -> str:
    """Each language's phrases are written by a parser that is set to that language."""
    languages = run.languages
    fixes = {
        code: own
        for code in languages
        if (own := fixes_of(s for s in suggestions if (s.language or languages[0]) == code))
        != Fixes()
    }
    if not fixes:
        return "None of them adds a phrase or a synonym, so there is nothing to import."
    settings = load_settings(NO_FILE, stored=run.manifest.settings)
    registry, platform = Registry.discover(settings.plugins.disabled), run.manifest.platform
    parsers = {}
    for code in fixes:
        options = settings_in(settings, code, run.manifest.default_language or code).parser.options
        parsers[code] = registry.build("parser", platform, options, Context())
    if not all(isinstance(parser, FixWriter) for parser in parsers.values()):
        return f"The platform {platform!r} has no import format, so add the phrases by hand."
    if not is_at_hand(source):
        raise BotsimError(f"The export is no longer at {source}. Name it with --source.")
    out.mkdir()
    recognises = registry.get("parser", platform).recognises
    with open_source(source, recognises) as path, registry.blaming("parser", platform):
        hows = [parsers[code].write_fixes(path, own, out) for code, own in fixes.items()]
    phrases = sum(len(texts) for own in fixes.values() for texts in own.phrases.values())
    entities = (values for own in fixes.values() for values in own.synonyms.values())
    synonyms = sum(len(texts) for values in entities for texts in values.values())
    how = " ".join(dict.fromkeys(hows))
    return f"Phrases added: {phrases}. Synonyms added: {synonyms}. {how}"
