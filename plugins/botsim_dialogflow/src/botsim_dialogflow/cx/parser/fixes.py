"""Writing more training phrases and synonyms, as files of a JSON package."""

import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

from botsim_core import Fixes, Located, read_json, write_json
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.schema import IntentFile
from botsim_dialogflow.shared.edits import add_synonyms


def write_fixes(export: Export, fixes: Fixes, out: Path) -> str:
    """Write only the files that change, since others may hold a webhook's credentials."""
    for name, texts in fixes.phrases.items():
        if intent := export.intents.get(name):
            file, data = _translation(export, intent, "trainingPhrases")
            known = {"".join(part.text for part in p.parts) for p in intent.training_phrases}
            data["trainingPhrases"] += [
                {
                    "parts": list(_parts(export, intent, text)),
                    "repeatCount": 1,
                    "languageCode": export.language,
                }
                for text in dict.fromkeys(texts)
                if text.strip() and text not in known
            ]
            write_json(out / file, data)
    for name, synonyms in fixes.synonyms.items():
        if (kind := export.entities.get(name)) and kind.kind != "KIND_REGEXP":
            file, data = _translation(export, kind, "entities")
            if kind.kind == "KIND_LIST":
                # Dialogflow allows an entry of a list no synonym but its own value.
                synonyms = {word: (word,) for words in synonyms.values() for word in words}
            add_synonyms(synonyms, data["entities"], languageCode=export.language)
            write_json(out / file, data)
    return (
        f"{out} holds the files that change, laid out as in the export. Copy them over a copy of "
        "the export, zip it with agent.json at the top, and restore the agent from that zip."
    )


def _translation(export: Export, owner: Located, key: str) -> tuple[str, dict[str, Any]]:
    """Return the name and content of the file that lists `key` in the export's language."""
    new = (Path(owner.file).parent / key / f"{export.language}.json").as_posix()
    found = export.translations(owner, key)
    file = next((name for name in found if name.lower() == new.lower()), new)
    data = read_json(export.root / file) if file in found else {}
    return file, {**data, key: data.get(key) or []}


def _parts(export: Export, intent: IntentFile, text: str) -> Iterator[dict[str, str]]:
    """Annotate each listed value that only one of the intent's parameters could take."""
    owners: dict[str, set[str]] = {}
    for parameter in intent.parameters:
        kind = export.entities.get(parameter.entity)
        for entry in kind.entities if kind and kind.kind != "KIND_REGEXP" else ():
            for word in filter(None, entry.synonyms or (entry.value,)):
                owners.setdefault(word.lower(), set()).add(parameter.id)
    words = "|".join(map(re.escape, sorted(owners, key=len, reverse=True)))
    pieces = re.split(rf"(?<!\w)({words})(?!\w)", text, flags=re.IGNORECASE) if words else [text]
    for piece in filter(None, pieces):
        names = owners.get(piece.lower(), set())
        yield {"text": piece, **({"parameterId": min(names)} if len(names) == 1 else {})}
