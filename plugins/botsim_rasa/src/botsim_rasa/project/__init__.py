"""A Rasa project's files, read into records."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import frozen

from botsim_core import BotsimError, DesignWarning, Place, quote
from botsim_rasa import layout
from botsim_rasa.options import ParserOptions
from botsim_rasa.project.assistant import Assistant, read_assistant
from botsim_rasa.project.domain import DeclaredIntent, Domain
from botsim_rasa.project.domain_reader import read_domain, read_responses
from botsim_rasa.project.files import Files, read_files
from botsim_rasa.project.pipeline import Pipeline, read_pipeline
from botsim_rasa.project.scripts import Act, Hear, Script, read_scripts
from botsim_rasa.project.section import Section
from botsim_rasa.project.training import Training, read_training

_IMPORTS = ("imports", "importers")


@frozen(kw_only=True)
class Project:
    name: str
    files: Files
    domain: Domain
    training: Training
    scripts: tuple[Script, ...]
    pipeline: Pipeline
    # A server words the responses, so the domain need not hold them.
    has_nlg_server: bool
    # Nothing is imported from elsewhere, so what these files lack, the bot lacks.
    is_whole: bool
    warnings: tuple[DesignWarning, ...]
    # What runs the flows, in a project that has some.
    assistant: Assistant | None


def read_project(source: Path, options: ParserOptions) -> Project:
    """Read the project at `source`. Of `endpoints.yml`, only whether it has `nlg` is looked at."""
    files = read_files(source, options)
    domain, data, config = read_domain(files.domain), files.data, files.config
    if domain == Domain():
        raise BotsimError(
            f"{files.domain_path} defines no intent, response or action. Is it complete?"
        )
    training = read_training(data)
    _complete(domain, data, training)
    scripts = read_scripts(data)
    assistant = read_assistant(files, domain, options)
    return Project(
        name=files.root.resolve().name,
        files=files,
        domain=domain,
        training=training,
        scripts=tuple(scripts),
        pipeline=read_pipeline(config),
        has_nlg_server=bool(files.endpoints.get("nlg")),
        is_whole=not any(map(config.get, _IMPORTS)),
        warnings=(
            *_unread_files(files.root, files.folders),
            *_unread_parts(config, scripts),
            *(() if assistant else _unread_conditions(domain)),
        ),
        assistant=assistant,
    )


def _complete(domain: Domain, data: Sequence[Section], training: Training) -> None:
    """Rasa adds the data's responses and retrieval intents to the domain."""
    for file in data:
        domain.responses.update(read_responses(file))
    for name in training.examples:
        if "/" in name:
            place = training.places[f"intent {name}"]
            declared = DeclaredIntent(uses=None, ignores=(), place=place)
            domain.intents.setdefault(name.partition("/")[0], declared)


def _unread_files(root: Path, folders: Sequence[Path]) -> Iterator[DesignWarning]:
    for path in layout.files(folders, (".md", ".json")):
        if path.stem.lower() != "readme" and path.is_relative_to(root):
            yield DesignWarning(
                message="Only YAML is read. If this is training data, use `rasa data convert`.",
                place=Place(file=path.relative_to(root).as_posix()),
            )


def _unread_parts(config: Section, scripts: Sequence[Script]) -> Iterator[DesignWarning]:
    for key in _IMPORTS:
        if config.get(key):
            message = "What an importer adds is not read. Name its folders in parser.data."
            yield DesignWarning(message=message, place=config.place_of(key))
    for script in scripts:
        names = (s.intent if isinstance(s, Hear) else s.name for s in _turns(script))
        if not all(names):
            message = "The story is followed only up to its first end-to-end step."
            yield DesignWarning(message=message, place=script.place)


def _unread_conditions(domain: Domain) -> Iterator[DesignWarning]:
    for name, variants in domain.responses.items():
        if unread := next((variant for variant in variants if variant.predicate), None):
            message = (
                f"A condition of the response {quote(name)} is not read, so any of its variants "
                "passes."
            )
            yield DesignWarning(message=message, place=unread.place)


def _turns(script: Script) -> Iterator[Hear | Act]:
    return (step for step in script.all_steps() if isinstance(step, Hear | Act))
