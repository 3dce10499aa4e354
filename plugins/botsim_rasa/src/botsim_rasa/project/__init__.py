"""A Rasa project's files, read into records."""

from collections.abc import Iterator, Sequence
from pathlib import Path

from attrs import frozen

from botsim_core import BotsimError, DesignWarning, Place
from botsim_rasa import layout
from botsim_rasa.options import ParserOptions
from botsim_rasa.project.domain import DeclaredIntent, Domain, read_domain, read_responses
from botsim_rasa.project.pipeline import Pipeline, read_pipeline
from botsim_rasa.project.scripts import Act, Hear, Script, read_scripts
from botsim_rasa.project.section import Section
from botsim_rasa.project.training import Training, read_training

_IMPORTS = ("imports", "importers")


@frozen(kw_only=True)
class Project:
    name: str
    domain: Domain
    training: Training
    scripts: tuple[Script, ...]
    pipeline: Pipeline
    # A server words the responses, so the domain need not hold them.
    has_nlg_server: bool
    # Nothing is imported from elsewhere, so what these files lack, the bot lacks.
    is_whole: bool
    warnings: tuple[DesignWarning, ...]


def read_project(source: Path, options: ParserOptions) -> Project:
    """Read the project at `source`. Of `endpoints.yml`, only whether it has `nlg` is looked at."""
    root = source if options.domain else layout.project_root(source)
    domain_path = root and (_given(root, options.domain, "domain") or layout.domain_of(root))
    if root is None or domain_path is None:
        raise BotsimError(
            f"{source} has no domain.yml and no domain folder. Give the folder of a Rasa project.",
            cli="Or name its domain with --set parser.domain=PATH.",
        )
    folders = [path for name in options.data if (path := _given(root, name, "data"))]
    if not folders:
        folder = layout.child(root, "data")
        names = (f"{stem}{end}" for stem in ("nlu", "rules", "stories") for end in layout.YAML)
        folders = [folder] if folder else [p for n in names if (p := layout.child(root, n))]
    data = [Section.read(p, root) for p in layout.files(folders) if not p.name.startswith("test_")]
    domain = read_domain([Section.read(path, root) for path in layout.files([domain_path])])
    if domain == Domain():
        raise BotsimError(f"{domain_path} defines no intent, response or action. Is it complete?")
    training = read_training(data)
    _complete(domain, data, training)
    config = _optional(root, "config", _given(root, options.config, "config"))
    scripts = read_scripts(data)
    return Project(
        name=root.resolve().name,
        domain=domain,
        training=training,
        scripts=tuple(scripts),
        pipeline=read_pipeline(config),
        has_nlg_server=bool(_optional(root, "endpoints").get("nlg")),
        is_whole=not any(map(config.get, _IMPORTS)),
        warnings=(
            *_unread_files(root, folders),
            *_unread_parts(config, data, scripts),
            *_unread_conditions(domain),
        ),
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


def _given(root: Path, name: str, setting: str) -> Path | None:
    if name and not (root / name).exists():
        raise BotsimError(f"parser.{setting}: {root / name} does not exist.")
    return root / name if name else None


def _optional(root: Path, stem: str, given: Path | None = None) -> Section:
    if path := given or layout.child(root, f"{stem}.yml", f"{stem}.yaml"):
        return Section.read(path, root)
    return Section(data={}, path=root, place=Place(file=f"{stem}.yml"))


def _unread_files(root: Path, folders: Sequence[Path]) -> Iterator[DesignWarning]:
    for path in layout.files(folders, (".md", ".json")):
        if path.stem.lower() != "readme" and path.is_relative_to(root):
            yield DesignWarning(
                message="Only YAML is read. If this is training data, use `rasa data convert`.",
                place=Place(file=path.relative_to(root).as_posix()),
            )


def _unread_parts(
    config: Section, data: Sequence[Section], scripts: Sequence[Script]
) -> Iterator[DesignWarning]:
    for key in _IMPORTS:
        if config.get(key):
            message = "What an importer adds is not read. Name its folders in parser.data."
            yield DesignWarning(message=message, place=config.place_of(key))
    for file in data:
        flows = file.section("flows")
        for name, key in flows.members():
            message = f"The flow {name} is not tested, since Rasa Pro's flows are not read."
            yield DesignWarning(message=message, place=flows.place_of(key))
    for script in scripts:
        names = (s.intent if isinstance(s, Hear) else s.name for s in _turns(script))
        if not all(names):
            message = "The story is followed only up to its first end-to-end step."
            yield DesignWarning(message=message, place=script.place)


def _unread_conditions(domain: Domain) -> Iterator[DesignWarning]:
    for name, variants in domain.responses.items():
        if unread := next((variant for variant in variants if variant.has_predicate), None):
            message = f"A condition of {name} is not read, so any of its variants passes."
            yield DesignWarning(message=message, place=unread.place)


def _turns(script: Script) -> Iterator[Hear | Act]:
    return (step for step in script.all_steps() if isinstance(step, Hear | Act))
