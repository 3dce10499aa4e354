"""A large Dialogflow CX agent, made of renamed copies of another's flows and intents."""

import json
import shutil
import sys
import uuid
from pathlib import Path

# A copy's word ends its names and its training phrases, so that no two intents share a phrase.
WORDS = ("amber", "birch", "coral", "delta", "ember", "fjord", "grove", "heron", "indigo", "jade")


def write_copies(agent, target, copies=10):
    """Write an agent whose start flow leads to each copy. Entity types and webhooks are shared."""
    start = _read(agent / "agent.json")["startFlow"]
    flows = {folder.name: folder for folder in (agent / "flows").iterdir()}
    own = [folder for folder in (agent / "intents").iterdir() if "Default" not in folder.name]
    kept = {start, *(f.name for f in (agent / "intents").iterdir() if f not in own)}
    shutil.copytree(agent, target, ignore=shutil.ignore_patterns("flows", "intents", "testCases"))
    for name in kept - {start}:
        shutil.copytree(agent / "intents" / name, target / "intents" / name)
    first = _read(flows.pop(start) / f"{start}.json")
    routes = first["transitionRoutes"]
    first["transitionRoutes"] = [route for route in routes if route.get("intent") in kept]
    for word in WORDS[:copies]:
        leading = [route for route in routes if route.get("intent") not in kept]
        first["transitionRoutes"] += _renamed(leading, word, kept)
        for folder in (*flows.values(), *own):
            copy = target / folder.parent.name / f"{folder.name} {word}"
            for file in folder.rglob("*.json"):
                data, path = _renamed(_read(file), word, kept), copy / file.relative_to(folder)
                if file.parent == folder:
                    data["displayName"] += f" {word}"
                    path = copy / f"{copy.name}.json"
                for phrase in data.get("trainingPhrases", ()):
                    phrase["parts"].append({"text": f" {word}"})
                _write(path, data)
    _write(target / "flows" / start / f"{start}.json", first)
    return target


def _renamed(value, word, kept, key=""):
    if isinstance(value, dict):
        return {name: _renamed(inner, word, kept, name) for name, inner in value.items()}
    if isinstance(value, list):
        return [_renamed(inner, word, kept) for inner in value]
    if key == "name":
        return str(uuid.uuid5(uuid.NAMESPACE_OID, value + word))
    return f"{value} {word}" if key in ("intent", "targetFlow") and value not in kept else value


def _read(path):
    return json.loads(path.read_text(encoding="utf-8"))


def _write(path, data):
    path.parent.mkdir(parents=True, exist_ok=True)
    path.write_text(json.dumps(data, indent=2), encoding="utf-8")


if __name__ == "__main__":
    write_copies(Path(sys.argv[1]), Path(sys.argv[2]))
