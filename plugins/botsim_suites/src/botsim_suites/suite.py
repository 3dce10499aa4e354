"""Finding the files of `--tests`, telling their formats apart, and naming what they hold."""

import hashlib
import json
import os
import re
from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from pathlib import Path, PurePosixPath

from botsim_core import BotsimError, Case, YamlMap, read_json, read_text, read_yaml
from botsim_suites import cx, e2e, rasa
from botsim_suites.bot import Bot
from botsim_suites.botium import convos, files
from botsim_suites.data import json_data
from botsim_suites.rules.reading import read_rule
from botsim_suites.rules.rule import Rule
from botsim_suites.schema import check_shape
from botsim_suites.scripts.play import Script, unrunnable
from botsim_suites.scripts.steps import read_test

_YAML = (".yaml", ".yml")
_LISTS = ("rules", "tests", "convos")
_KEY = re.compile(
    r"\b(rules|tests|stories|convos|test_cases|never|never_twice|always|within|in_words|expect)"
    r"[\"']? *:"
)
# Files that hold tests in a form that BotSIM does not read.
_UNREAD = {".convo.csv": "Botium's CSV", ".xlsx": "Botium's Excel", ".xlsm": "Botium's Excel"}
_UNREAD_KEYS = {"convos": "Botium's YAML and JSON"}


def walk(folder: Path) -> Iterator[Path]:
    """Yield the files under a folder in one order, less what is hidden, installed or a run's."""
    for place, folders, names in os.walk(folder):
        folders[:] = sorted(name for name in folders if _belongs(Path(place, name)))
        yield from (Path(place, name) for name in sorted(names) if not name.startswith((".", "~$")))


def _belongs(folder: Path) -> bool:
    if folder.name.startswith(".") or folder.name in ("node_modules", "__MACOSX"):
        return False
    return not any((folder / name).exists() for name in ("pyvenv.cfg", "episodes.jsonl"))


def _digest(content: str) -> str:
    return hashlib.sha256(content.encode(errors="replace")).hexdigest()[:12]


class Suite:
    """All the rules and tests under some paths, which `paths` has by their names."""

    def __init__(self, paths: Mapping[str, Path], bot: Bot, *, named: bool = True) -> None:
        """Unless they were `named` by the user, single files are passed over as in a folder."""
        self._are_named = named
        self.bot = bot
        self.rules: list[Rule] = []
        # The rules in plain words, which are left to a language model.
        self.in_words: list[Case] = []
        self.files: set[Path] = set()
        self._scripts: list[Script] = []
        self._read: set[Path] = set()
        self._libraries = files.Libraries(walk)
        for name, path in paths.items():
            self._add(name, path)
        self.files |= self._libraries.files
        self._check_names()
        self.tests = dict(self._named())

    @property
    def _size(self) -> int:
        return len(self._scripts) + len(self.rules) + len(self.in_words)

    def _add(self, name: str, path: Path) -> None:
        if not path.exists():
            raise BotsimError(f"run.tests: {name} does not exist.", setting="run.tests")
        is_folder = path.is_dir()
        for file in walk(path) if is_folder else [path]:
            label = str(PurePosixPath(name, file.relative_to(path).as_posix()))
            if file.resolve() in self._read:
                self.files.add(file)
            elif self._add_file(file, label, path if is_folder else None):
                self._read.add(file.resolve())
                self.files.add(file)

    def _add_file(self, path: Path, label: str, root: Path | None) -> bool:
        """Tell whether it holds tests. It has a `root` if it was found in a folder."""
        name, count = path.name.lower(), self._size
        named = root is None and self._are_named
        if name.endswith(".convo.txt") and (named or not files.is_skipped(path)):
            library = self._libraries.of(path, root or path.parent, alone=root is None)
            self._scripts += convos.read_convos(path, label, library)
        elif unread := next((kind for end, kind in _UNREAD.items() if name.endswith(end)), ""):
            self._unread(path, label, unread)
        elif name.endswith((".md", ".markdown")):
            if re.search(r"^# +convos *$", read_text(path), re.I | re.M):
                self._unread(path, label, "Botium's Markdown")
        elif name.endswith(_YAML):
            self._add_yaml(path, label, named=named)
        elif name.endswith(".json"):
            self._add_json(path, label, named=named)
        return self._size > count

    def _unread(self, path: Path, label: str, kind: str) -> None:
        self._scripts.append(unrunnable(path.stem, label, f"{kind} format is not read"))

    def _add_json(self, path: Path, label: str, *, named: bool) -> None:
        text = read_text(path)
        if '"testCaseConversationTurns"' in text or path.parent.name == "testCases":
            self._scripts += cx.read_cases(read_json(path), label, self.bot)
        elif named or _KEY.search(text):
            data = read_json(path)
            if isinstance(data, dict) and any(isinstance(data.get(k), list) for k in _LISTS):
                # JSON is YAML too, and that reader knows the lines.
                self._add_yaml(path, label, named=named)

    def _add_yaml(self, path: Path, label: str, *, named: bool) -> None:
        # Other tools' files may use more of YAML than this reader takes.
        if not named and not _KEY.search(read_text(path)):
            return
        data = read_yaml(path)
        if isinstance(data, list) and any(_looks_ours(item) for item in data):
            raise BotsimError(f"{label}: put the list under the key `rules` or `tests`.")
        if not isinstance(data, YamlMap):
            return
        if unread := next((kind for key, kind in _UNREAD_KEYS.items() if key in data), ""):
            self._unread(path, label, unread)
        elif "test_cases" in data:
            self._scripts += e2e.read_cases(data, path, label, self.bot)
            self.files.update(e2e.shared_files(path))
        elif "stories" in data:
            # A project's training stories have the same form, and no user's words.
            if named or path.name.startswith("test") or path.parent.name == "tests":
                self._scripts += rasa.read_stories(data, label, self.bot)
        elif _is_ours(data):
            self._add_own(data, label)

    def _add_own(self, data: YamlMap, label: str) -> None:
        check_shape(data, label)
        for key in ("rules", "tests"):
            for item in data.get(key, ()):
                language = item.get("language", data.get("language", ""))
                content = json.dumps([language, json_data(item)])
                if self.bot.code(language) is None:
                    raise BotsimError(
                        f"{label}:{item.line}: the bot has no language {language!r}. It has "
                        f"{', '.join(self.bot.offered)}."
                    )
                if key == "rules" and ("in_words" in item or "gate" in item):
                    self.in_words.append(self._plain_rule(item, label, language, _digest(content)))
                elif key == "rules":
                    self.rules.append(read_rule(item, label, language, _digest(content), self.bot))
                else:
                    self._scripts.append(read_test(item, label, language, content, self.bot))

    def _plain_rule(self, data: YamlMap, file: str, language: str, digest: str) -> Case:
        where, name = f"{file}:{data.line}", str(data["name"])
        if "in_words" not in data:
            raise BotsimError(f"{where}: only a rule with `in_words` takes `gate`.")
        if odd := sorted(data.keys() - {"name", "language", "in_words", "gate"}):
            raise BotsimError(f"{where}: a rule with `in_words` takes no `{odd[0]}`.")
        return Case(
            id=f"rule:{name}",
            name=name,
            where=where,
            languages=(self.bot.code(language) or language,) if "language" in data else (),
            reason='no model found a conversation that it bears on. It needs the check "reader"',
            digest=digest,
            in_words=data["in_words"],
            gate=data.get("gate", False),
        )

    def _check_names(self) -> None:
        places: dict[str, str] = {}
        for case in (*(rule.case for rule in self.rules), *self.in_words):
            if case.id in places:
                raise BotsimError(
                    f"{case.where}: there is a rule {case.name!r} already, at {places[case.id]}."
                )
            places[case.id] = case.where

    def _named(self) -> Iterator[tuple[str, tuple[Case, Script]]]:
        """A test goes by its name, so its finding outlasts a move. Namesakes add their file."""
        names, seen = Counter(script.name for script in self._scripts), Counter[str]()
        for script in self._scripts:
            key = script.name
            if names[key] > 1:
                key = f"{key} ({PurePosixPath(script.file).name})"
            seen[key] += 1
            key = f"test:{key}" if seen[key] == 1 else f"test:{key} {seen[key]}"
            code = self.bot.code(script.language)
            lacking = f"the bot has no language {script.language or self.bot.default!r}"
            case = Case(
                id=key,
                name=script.name,
                where=f"{script.file}:{script.line}",
                languages=(code,) if code else (),
                reason=lacking if code is None else script.reason,
                digest=_digest(script.content),
            )
            yield key, (case, script)

    def cases(self) -> Sequence[Case]:
        rules = (rule.case for rule in self.rules)
        return [*rules, *self.in_words, *(case for case, _ in self.tests.values())]


def _looks_ours(item: object) -> bool:
    keys = ("when", "never", "always", "never_twice", "within", "in_words", "steps")
    return isinstance(item, dict) and "name" in item and any(key in item for key in keys)


def _is_ours(data: YamlMap) -> bool:
    """A misspelt key must not make a file look like someone else's, and so go unread."""
    lists = [value for value in data.values() if isinstance(value, list)]
    if any(isinstance(item, dict) and "rule" in item for items in lists for item in items):
        # Rasa's training rules.
        return False
    if "flowbot" in data:
        return False
    return "rules" in data or "tests" in data or any(_looks_ours(i) for v in lists for i in v)
