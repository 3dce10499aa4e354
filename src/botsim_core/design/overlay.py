"""People's corrections, kept apart from the export so that they survive a new parse."""

from collections.abc import Mapping
from pathlib import Path

from attrs import field, frozen

from botsim_core.errors import BotsimError
from botsim_core.files import check_format, read_text, read_toml
from botsim_core.serial import dump, load_record

FORMAT = 1


@frozen(kw_only=True)
class Accepted:
    """A finding that no longer fails the run."""

    id: str
    reason: str


@frozen(kw_only=True)
class Overlay:
    """The content of `botsim.overlay.toml`. A message is named by one of its designed texts."""

    format: int = FORMAT
    # Messages that may come at any time and mean nothing.
    small_talk: tuple[str, ...] = ()
    # Paraphrases never to use.
    dropped_paraphrases: tuple[str, ...] = ()
    # Message to other wordings of it.
    wordings: Mapping[str, tuple[str, ...]] = field(factory=dict)
    # Message to the act that it performs.
    acts: Mapping[str, str] = field(factory=dict)
    # Slot or entity to the answers to give, in place of generated ones.
    values: Mapping[str, tuple[str, ...]] = field(factory=dict)
    # `inform`, or `inform.SLOT`, to sentences that hold `{value}`.
    templates: Mapping[str, tuple[str, ...]] = field(factory=dict)
    # Intent to paraphrases to add.
    paraphrases: Mapping[str, tuple[str, ...]] = field(factory=dict)
    accepted: tuple[Accepted, ...] = ()


def read_overlay(path: Path) -> Overlay:
    """Read an overlay. A file that does not exist is an empty one."""
    if not path.exists():
        return Overlay()
    data = read_toml(path)
    check_format(data, FORMAT, path)
    return _checked(load_record(data, Overlay, str(path)), path)


def _checked(overlay: Overlay, path: Path) -> Overlay:
    for key, templates in overlay.templates.items():
        for template in templates:
            if "{value}" not in template:
                raise BotsimError(f"{path}: templates.{key}: {template!r} must hold {{value}}.")
    if blank := next((item for item in overlay.accepted if not item.reason.strip()), None):
        raise BotsimError(f"{path}: the accepted finding {blank.id} needs a reason.")
    return overlay


def write_overlay(path: Path, overlay: Overlay) -> None:
    """Check an overlay and write it. What did not change keeps its comments and layout."""
    import tomlkit

    document = tomlkit.parse(read_text(path) if path.exists() else "")
    old, new = dump(read_overlay(path)), dump(_checked(overlay, path))
    document.setdefault("format", FORMAT)
    for key in old.keys() - new.keys():
        del document[key]
    for key, value in new.items():
        before = old.get(key)
        if isinstance(value, dict) and before:
            table = document[key]
            for name in before.keys() - value.keys():
                del table[name]
            table.update({k: v for k, v in value.items() if before.get(k) != v})
        elif before != value:
            document[key] = list(value) if isinstance(value, tuple) else value
    scratch = path.with_name(path.name + ".new")
    scratch.write_text(tomlkit.dumps(document), encoding="utf-8")
    scratch.replace(path)
