"""Reading `goals_dir`: utterances, paraphrases and goals."""

from collections.abc import Iterator, Sequence
from pathlib import Path
from typing import Any, Literal
from unicodedata import normalize

from attrs import evolve

from botsim_core import DesignWarning, Place, Script, counted, read_json
from botsim_original.parser.acts import Dialog
from botsim_original.parser.layout import Layout
from botsim_original.parser.shapes import in_order, rows, table, texts
from botsim_original.parser.values import Values


class Scripts:
    """What the team's users say. Each file is for the dialog with whose name its own begins."""

    def __init__(self, layout: Layout, dialogs: Sequence[Dialog], values: Values) -> None:
        self.layout = layout
        self.values = values
        self.dialogs = {dialog.name: dialog for dialog in dialogs}
        self.warnings: list[DesignWarning] = []
        # In a file's name, macOS keeps an accent apart from its letter.
        paths = sorted(layout.goals.glob("[!.]*.json"))
        self._files = {normalize("NFC", path.name): path for path in paths if path.is_file()}
        self.phrases = {name: self._listed(f"{name}.json") for name in self.dialogs}
        self._others = {(s.intent, s.text): s for s in self._utterances()}

    def place(self, dialog: Dialog) -> Place:
        path = self._files.get(f"{dialog.name}.json")
        return Place(file=self.layout.name(path), element=dialog.name) if path else dialog.place

    def read(self) -> tuple[Script, ...]:
        """Return the goals, and then each utterance that is in none of them."""
        goals: dict[str, Script] = {}
        for name, path in self._files.items():
            if name.endswith((".goal.json", "augmented_goals.json")):
                goals.update((repr(goal), goal) for goal in self._goals(path))
        said = {(goal.intent, goal.text) for goal in goals.values()}
        return (*goals.values(), *(s for key, s in self._others.items() if key not in said))

    def _listed(self, name: str) -> tuple[str, ...]:
        if (path := self._files.get(name)) is None:
            return ()
        data = read_json(path)
        return texts(list(data.values()) if isinstance(data, dict) else data, str(path))

    def _utterances(self) -> Iterator[Script]:
        """Those that come later rank higher."""
        for name, path in self._files.items():
            owners = [dialog for dialog in self.dialogs if name.startswith(f"{dialog}_")]
            if name.endswith(".paraphrases.json") and owners:
                yield from self._paraphrases(max(owners, key=len), path)
        for name, trained in self.phrases.items():
            held_out = () if f"{name}_eval" in self.dialogs else self._listed(f"{name}_eval.json")
            for text in (*held_out, *self._listed(f"{name}.user.json")):
                if text not in trained:
                    yield Script(intent=name, text=text, source="real", split="eval")

    def _paraphrases(self, intent: str, path: Path) -> Iterator[Script]:
        for row in rows(read_json(path), str(path)):
            seed = next(iter(texts(row.get("source"), f"{path}: source")), "")
            split: Literal["dev", "eval"] = "dev" if seed in self.phrases[intent] else "eval"
            for text in texts(row.get("cands"), f"{path}: cands"):
                if text not in self.phrases[intent]:
                    yield Script(intent=intent, text=text, seed=seed, split=split)

    def _goals(self, path: Path) -> Iterator[Script]:
        goals = table(table(read_json(path), str(path)).get("Goal"), f"{path}: Goal")
        left_out, opened = 0, False
        for name, entry in goals.items():
            where = f"{path}: Goal.{name}"
            goal = table(entry, where)
            slots = table(goal.get("inform_slots"), f"{where}.inform_slots")
            dialog = self.dialogs.get(str(goal.get("name")).removesuffix("_eval"))
            dialog = self.dialogs.get(str(goal.get("name")), dialog)
            said = texts(slots.get("intent"), where)
            opened |= bool(goal.get("init_response"))
            if dialog is None or len(said) != 1:
                left_out += 1
            else:
                yield self._goal(dialog, said[0], slots, path, where)
        place = Place(file=self.layout.name(path))
        if left_out:
            message = "named no single dialog of the act map with one utterance, and will not run"
            self._warn(f"{counted(left_out, 'goal')} {message}.", place)
        if opened:
            self._warn("init_response is not sent. To wake the bot, set client.opening.", place)

    def _goal(
        self, dialog: Dialog, text: str, slots: dict[str, Any], path: Path, where: str
    ) -> Script:
        answers = {}
        for request in dialog.requests():
            given = in_order(slots.get(request.key, slots.get(request.slot)), where)
            if kept := [v for v in given if not self.values.is_outdated(dialog.name, request, v)]:
                answers[request.slot] = tuple(kept)
        if text in self.phrases[dialog.name]:
            return Script(intent=dialog.name, text=text, source="design", answers=answers)
        known = self._others.get((dialog.name, text)) or Script(
            intent=dialog.name,
            text=text,
            source="real" if {"user", "vanilla"} & set(path.name.split(".")) else "generated",
            split="eval" if "eval" in path.name.split(".") else "dev",
        )
        return evolve(known, answers=answers)

    def _warn(self, message: str, place: Place) -> None:
        self.warnings.append(DesignWarning(message=message, place=place))
