"""Writing more training phrases and synonyms, as files of a JSON package."""

from pathlib import Path
from typing import Any

from botsim_core import Fixes, Located, read_json, write_json
from botsim_core.emulation import Annotator
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.shared.edits import add_synonyms
from botsim_dialogflow.shared.recogniser import Recogniser


def write_fixes(export: Export, fixes: Fixes, out: Path) -> str:
    """Write only the files that change, since others may hold a webhook's credentials."""
    recogniser = Recogniser(export.entities, export.entities_used(), export.language)
    for name, texts in fixes.phrases.items():
        if intent := export.intents.get(name):
            file, data = _translation(export, intent, "trainingPhrases")
            known = {"".join(part.text for part in p.parts) for p in intent.training_phrases}
            annotator = Annotator(intent.as_intent(), recogniser)
            data["trainingPhrases"] += [
                {
                    "parts": [
                        {"text": words, **({"parameterId": slot} if slot else {})}
                        for words, slot in annotator.parts(text)
                    ],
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
