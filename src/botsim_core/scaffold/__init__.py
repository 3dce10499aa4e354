"""Writing a new plugin's package from the templates."""

import re
import shutil
import unicodedata
from importlib import metadata
from pathlib import Path

import attrs
from jinja2 import Environment, FileSystemLoader, StrictUndefined

from botsim_core.api.errors import BotsimError
from botsim_core.api.settings import Settings
from botsim_core.io.records import name_hint
from botsim_core.plugins.compatibility import api_range
from botsim_core.plugins.registry import Registry

_TEMPLATES = Path(__file__).with_name("templates")
# With a longer name, lines of the written code would need to be wrapped.
_LONGEST = 30
# For each kind: the components that it registers, and a command that shows it at work.
_KINDS = {
    "platform": ({"parser": "{name}", "client": "{name}-emulator"}, "botsim demo {name}"),
    "check": ({"check": "{name}"}, "botsim demo"),
    "user": ({"user": "{name}"}, "botsim plugins list"),
    "goals": ({"goal source": "{name}"}, "botsim plugins list"),
    "language": ({}, "botsim plugins list"),
    "nlu": ({"nlu": "{name}"}, "botsim plugins list"),
    "nlg": ({"nlg": "{name}"}, "botsim plugins list"),
    "policy-rule": ({"policy rule": "{name}"}, "botsim plugins list"),
}
# For each kind whose options are a table within a section of the settings, that section.
_SECTIONS = {"policy-rule": "policy", "check": "checks", "goals": "goals"}
# Where a template goes, if not among the package's modules.
_PLACES = {
    "pyproject.toml": "pyproject.toml",
    "README.md": "README.md",
    "gitignore": ".gitignore",
    "tests.py": "tests/test_{module}.py",
}


def write_plugin(typed: str, kind: str, parent: Path, registry: Registry) -> tuple[Path, str]:
    """Write a package into `parent`. Return its folder, and a command to try it with."""
    kind, name = _kind(kind), _name(typed)
    module = f"botsim_{name.replace('-', '_')}"
    folder = parent / module
    if folder.is_symlink() or (folder.exists() and (folder.is_file() or any(folder.iterdir()))):
        raise BotsimError(f"{folder} is already there. Move it away, or choose another name.")
    _check_free(name, kind, registry)
    values = {"name": name, "module": module, "kind": kind, "api": api_range()}
    try:
        for path, text in _files(values).items():
            (folder / path).parent.mkdir(parents=True, exist_ok=True)
            (folder / path).write_text(text, encoding="utf-8", newline="\n")
    except OSError as error:
        shutil.rmtree(folder, ignore_errors=True)
        raise BotsimError(f"Cannot write {folder}: {error.strerror}.") from None
    return folder, _KINDS[kind][1].format(name=name)


def _files(values: dict[str, str]) -> dict[str, str]:
    templates = Environment(
        loader=FileSystemLoader(_TEMPLATES),
        undefined=StrictUndefined,
        keep_trailing_newline=True,
        trim_blocks=True,
    )
    files = {f"src/{values['module']}/py.typed": ""}
    for template in templates.list_templates(["jinja"]):
        group, _, file = template.removesuffix(".jinja").partition("/")
        if group in ("common", values["kind"]):
            path = _PLACES.get(file, "src/{module}/" + file).format_map(values)
            files[path] = templates.get_template(template).render(values)
    return files


def _kind(typed: str) -> str:
    kind = re.sub(r"[\s_]+", "-", typed.strip().lower())
    kind = "policy-rule" if kind in ("rule", "policy") else kind
    if kind not in _KINDS:
        raise BotsimError(f"--kind: there is no template for {typed!r}. {name_hint(kind, _KINDS)}")
    return kind


def _name(typed: str) -> str:
    """Return the name in small letters and hyphens, which suits a package and a setting alike."""
    letters = unicodedata.normalize("NFKD", typed.strip().removeprefix("./").rstrip("/").casefold())
    words = re.findall(r"[^\s_.-]+", "".join(c for c in letters if not unicodedata.combining(c)))
    name = "-".join(words[1:] if words[:1] == ["botsim"] else words)
    if not re.fullmatch(rf"[a-z0-9-]{{1,{_LONGEST}}}", name):
        raise BotsimError(
            f"{typed!r} cannot name a plugin. Use up to {_LONGEST} Latin letters, digits and "
            "hyphens, as in acme or my-bot."
        )
    return name


def _check_free(name: str, kind: str, registry: Registry) -> None:
    if any(metadata.distributions(name=f"botsim-{name}")):
        raise BotsimError(f"A package named botsim-{name} is installed. Choose another name.")
    section = _SECTIONS.get(kind)
    if section and name in attrs.fields_dict(type(getattr(Settings(), section))):
        raise BotsimError(
            f"The setting {section}.{name} would hide its options. Choose another name."
        )
    for hook, pattern in _KINDS[kind][0].items():
        if entry := registry.entries.get((hook, pattern.format(name=name))):
            raise BotsimError(
                f"{entry.package} already brings the {hook} {entry.component.name!r}. Choose "
                "another name."
            )
