"""One version of one bot, with its intent sets, picked out of a project and read."""

import os
from collections.abc import Iterator, Mapping
from functools import cached_property
from pathlib import Path
from typing import NamedTuple

from attrs import frozen

from botsim_core import BotsimError, Context, Place, load_parser_options
from botsim_einstein.layout import (
    intent_sets_beside,
    is_agents_file,
    kind_of,
    metadata_files,
    name_of,
    version_number,
)
from botsim_einstein.metadata import Tag, read_metadata
from botsim_einstein.options import ParserOptions

_AGENT_TYPES = ("ExternalCopilot", "InternalCopilot")
# Features that answer in words that the metadata does not hold.
_FEATURES = {
    "knowledgeFallbackEnabled": "Knowledge answers",
    "articleAnswersGPTEnabled": "Generative knowledge answers",
    "intentDisambiguationEnabled": "Disambiguation menus",
    "smallTalkEnabled": "Small talk replies",
}


class Part(NamedTuple):
    """An element, and the file that it stands in."""

    path: Path
    tag: Tag


@frozen(kw_only=True, slots=False)
class Export:
    """Look-ups ignore letter case, as Salesforce does in API names."""

    name: str
    # What places are relative to.
    folder: Path
    # Empty where only a version's file was given.
    bot: Part
    version: Part
    version_name: str
    other_versions: tuple[str, ...]
    intent_sets: Mapping[str, Part]

    def relative(self, path: Path) -> str:
        return Path(os.path.relpath(path.resolve(), self.folder.resolve())).as_posix()

    def place(self, path: Path, tag: Tag, element: str) -> Place:
        return Place(file=self.relative(path), element=element, line=tag.line)

    @property
    def files(self) -> dict[Path, Tag]:
        """Each file that was read, with its outermost element."""
        # Where one file holds both, the bot is its outermost element.
        own = [self.version, self.bot] if kind_of(self.bot.path) == "bot" else [self.version]
        return dict([*own, *self.intent_sets.values()])

    @property
    def locale(self) -> str:
        return self.version.tag.word("nlpProviders/language") or "en_US"

    @property
    def language(self) -> str:
        return self.locale.replace("-", "_").partition("_")[0].lower()

    @property
    def languages(self) -> tuple[str, ...]:
        """The codes of the bot's languages, if it has several."""
        locales = dict.fromkeys(self.version.tag.words("nlpProviders/language"))
        return tuple(code.replace("_", "-") for code in locales) if len(locales) > 1 else ()

    @property
    def generative_features(self) -> list[str]:
        return [name for setting, name in _FEATURES.items() if self.version.tag.flag(setting)]

    @property
    def holds_all_wording(self) -> bool:
        """Tell whether the live bot can say only what these files spell out."""
        version = self.version.tag
        translated = len(version.each("nlpProviders")) > 1
        return not (self.generative_features or translated or version.has(".//messageDefinition"))

    @cached_property
    def dialogs(self) -> dict[str, Tag]:
        found = self.version.tag.each("botDialogs")
        return {dialog.word("developerName").lower(): dialog for dialog in found}

    def dialog(self, name: str) -> Tag | None:
        return self.dialogs.get(name.lower())

    def definitions(self, kind: str) -> Iterator[tuple[str, Part]]:
        """Yield the `mlIntents` or `mlSlotClasses`. Those of an intent set are named `Set.Name`."""
        domains = {"": Part(self.bot.path, self.bot.tag.one("botMlDomain"))}
        domains |= {f"{name}.": part for name, part in self.intent_sets.items()}
        for prefix, (path, domain) in domains.items():
            for tag in domain.each(kind):
                if name := tag.word("developerName"):
                    yield prefix + name, Part(path, tag)

    @cached_property
    def _defined(self) -> dict[tuple[str, str], tuple[str, Part]]:
        kinds = ("mlIntents", "mlSlotClasses")
        return {
            (k, name.lower()): (name, part) for k in kinds for name, part in self.definitions(k)
        }

    def definition(self, kind: str, reference: str) -> tuple[str, Part | None]:
        """Return the proper name of an intent or entity, and its element if the export has it."""
        own = self.bot.tag.word("botMlDomain/name").lower() + "."
        for key in (reference.lower(), reference.lower().removeprefix(own)):
            if (kind, key) in self._defined:
                return self._defined[kind, key]
        return reference, None


def read_export(source: Path, options: ParserOptions) -> Export:
    """Read the bot at `source`: a project, a bot's own folder, or one of its files."""
    paths = list(metadata_files(source))
    name, bot, versions = _choose_bot(source, paths, options.bot)
    if not versions:
        raise BotsimError(
            f"{bot.path} has no version, so it has no dialogs. Retrieve its BotVersion too."
        )
    newest = max(versions, key=version_number)
    chosen = options.version.lower() or newest
    chosen = f"v{chosen}" if chosen.isdigit() and chosen not in versions else chosen
    if chosen not in versions:
        raise BotsimError(
            f"parser.version: {name} has no version {options.version!r}. "
            f"It has {', '.join(versions)}."
        )
    _check_dialogs(versions[chosen])
    return Export(
        name=name,
        folder=source if source.is_dir() else source.parent,
        bot=bot,
        version=versions[chosen],
        version_name=chosen,
        other_versions=tuple(other for other in versions if other != chosen),
        intent_sets=_intent_sets([*intent_sets_beside(bot.path), *paths], bot, versions[chosen]),
    )


def export_of(context: Context) -> Export | None:
    """Read the export that a client is given, with the bot and version that the parser chose."""
    options = load_parser_options(context, ParserOptions)
    return read_export(context.source, options) if context.source else None


def agents_among(paths: list[Path]) -> dict[str, tuple[Part, dict[str, Part]]]:
    """Return the bots that are Agentforce agents, each with its versions."""
    bots = {n: _read_bot(home, paths) for n, home in _homes(paths).items() if is_agents_file(home)}
    return {name: bot for name, bot in bots.items() if _is_agent(*bot)}


def _choose_bot(source: Path, paths: list[Path], wanted: str) -> tuple[str, Part, dict[str, Part]]:
    homes = _homes(paths)
    if not homes:
        raise BotsimError(
            f"{source} holds no Einstein bot: no .bot, .bot-meta.xml or .botVersion-meta.xml file."
        )
    names = [name for name in homes if wanted.lower() in ("", name.lower())]
    if not names:
        raise BotsimError(f"parser.bot: {source} has no bot {wanted!r}. It has {', '.join(homes)}.")
    bots = {name: _read_bot(homes[name], paths) for name in names}
    classic = [name for name in names if not _is_agent(*bots[name])]
    if not classic:
        raise BotsimError(
            f"{homes[names[0]]} is an Agentforce agent, not an Einstein bot.",
            cli="Test it with --platform agentforce.",
            setting="parser.name",
        )
    if len(classic) > 1:
        raise BotsimError(
            f"{source} holds several bots: {', '.join(classic)}. Give one bot's folder.",
            cli=f"Or choose with --set parser.bot={classic[0]}.",
            setting="parser.bot",
        )
    return classic[0], *bots[classic[0]]


def _homes(paths: list[Path]) -> dict[str, Path]:
    """Return each bot's own file. Of two forms of one bot, the source form is the one edited."""
    bots = [path for path in paths if kind_of(path) == "bot"]
    homes = {name_of(path): path for path in sorted(bots, key=lambda p: p.suffix.lower() == ".xml")}
    folders = {path.parent for path in bots}
    for path in paths:
        if kind_of(path) == "version" and path.parent not in folders:
            homes.setdefault(path.resolve().parent.name, path)
    return dict(sorted(homes.items()))


def _read_bot(home: Path, paths: list[Path]) -> tuple[Part, dict[str, Part]]:
    bot = read_metadata(home, "Bot") if kind_of(home) == "bot" else Tag("Bot")
    inside = enumerate(bot.each("botVersions"), 1)
    versions = {tag.word("fullName").lower() or f"v{n}": Part(home, tag) for n, tag in inside}
    for path in () if versions else paths:
        if kind_of(path) == "version" and path.parent == home.parent:
            versions[name_of(path).lower()] = Part(path, read_metadata(path, "BotVersion"))
    return Part(home, bot), versions


def _is_agent(bot: Part, versions: dict[str, Part]) -> bool:
    planned = any(v.tag.has("conversationDefinitionPlanners") for v in versions.values())
    kind = bot.tag.word("type")
    return kind in _AGENT_TYPES or (planned and kind != "Bot")


def _check_dialogs(version: Part) -> None:
    seen = set()
    for dialog in version.tag.each("botDialogs"):
        name, where = dialog.word("developerName"), f"{version.path}, line {dialog.line}"
        if not name or "/" in name:
            raise BotsimError(f"{where}: this dialog needs a developerName, such as Main_Menu.")
        if name.lower() in seen:
            raise BotsimError(f"{where}: a second dialog is named {name}. Rename one.")
        seen.add(name.lower())
    if not seen:
        raise BotsimError(f"{version.path}, line {version.tag.line}: this version has no dialogs.")


def _intent_sets(paths: list[Path], bot: Part, version: Part) -> dict[str, Part]:
    """Read only the sets that the bot names, since a project may hold those of other bots."""
    references = [
        *bot.tag.words(".//relatedMlIntent"),
        *version.tag.words(".//mlIntent"),
        *version.tag.words(".//sourceName"),
    ]
    named = {text.rpartition(".")[0].lower() for text in references}
    found = {name_of(p): p for p in paths if kind_of(p) == "set" and name_of(p).lower() in named}
    return {name: Part(path, read_metadata(path, "MlDomain")) for name, path in found.items()}


def label_of(dialog: Tag) -> str:
    return dialog.word("label") or dialog.word("developerName")
