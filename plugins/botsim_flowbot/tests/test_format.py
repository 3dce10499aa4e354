import json
import re
import zipfile
from pathlib import Path

import pytest
from jsonschema import Draft202012Validator

from botsim_core import BotsimError, read_yaml
from botsim_flowbot.parser import FlowParser
from botsim_flowbot.schema import SCHEMA_PATH

REFERENCE = Path(__file__).parents[3] / "docs/reference/flowbot-format.md"
SCHEMA = json.loads(SCHEMA_PATH.read_text())
BOT = """\
flowbot: 1
name: Café
intents:
  - {name: order, utterances: ["a [large](size) one", no]}
entities:
  - {name: size, values: [large, 007], patterns: 'X+L'}
slots:
  - {name: size, entity: size}
skills:
  - name: order
    intent: order
    blocks:
      - {name: ask, type: request, slot: size, prompt: Which size, next: end}
      - {name: end, type: end}
"""


def parse(tmp_path, text, name="bot.yaml"):
    (tmp_path / name).write_bytes(text.encode())
    return FlowParser().parse(tmp_path / name)


def keys(schema):
    if isinstance(schema, dict):
        yield from schema.get("properties", ())
        yield from schema.get("enum", ())
        schema = list(schema.values())
    for part in schema if isinstance(schema, list) else ():
        yield from keys(part)


def test_the_reference_holds_all_that_the_schema_allows():
    Draft202012Validator.check_schema(SCHEMA)
    page = REFERENCE.read_text(encoding="utf-8")
    assert {key for key in keys(SCHEMA) if f"`{key}`" not in page} == set()


def test_the_references_example_passes(botsim, tmp_path):
    example = re.search(r"```yaml\n(.*?)```", REFERENCE.read_text(encoding="utf-8"), re.DOTALL)
    (tmp_path / "bot.yaml").write_text(example[1], encoding="utf-8")
    result = botsim("run", "bot.yaml")
    assert result.code == 0, result.out + result.err


def test_bare_words_stay_words_and_parts_know_their_lines(tmp_path):
    design = parse(tmp_path, BOT)
    assert [phrase.text for phrase in design.intents[0].utterances] == ["a large one", "no"]
    assert [entry.value for entry in design.entities[0].values] == ["large", "007"]
    assert str(design.nodes[1].place) == "bot.yaml:13, skill order, block ask"


def test_a_file_saved_on_windows_is_the_same_bot(tmp_path):
    assert parse(tmp_path, "\ufeff" + BOT.replace("\n", "\r\n")) == parse(tmp_path, BOT)


@pytest.mark.parametrize("indent", [None, 2, "\t"])
def test_json_is_the_same_bot(tmp_path, indent):
    design = parse(tmp_path, BOT)
    text = json.dumps(read_yaml(tmp_path / "bot.yaml"), indent=indent)
    other = parse(tmp_path, text, "bot.JSON")
    assert other.intents[0].utterances == design.intents[0].utterances
    assert [t.id for t in other.transitions] == [t.id for t in design.transitions]


def test_a_zip_with_a_wrapper_folder_is_recognised(botsim, tmp_path):
    with zipfile.ZipFile(tmp_path / "бот 1.zip", "w") as archive:
        archive.writestr("my bot/bot.yml", BOT)
        archive.writestr("my bot/notes.yaml", "todo: nothing")
        archive.writestr("__MACOSX/my bot/._bot.yml", "flowbot: junk")
    assert botsim("parse", "бот 1.zip", "--out", "out").code == 0
    assert json.loads((tmp_path / "out" / "design.json").read_bytes())["name"] == "Café"


def test_a_folder_of_two_bots_is_refused(sound):
    with pytest.raises(BotsimError, match=r"several bots \(travel-sound.yaml, travel.yaml\)"):
        FlowParser().parse(sound.parent)


@pytest.mark.parametrize(
    ("old", "new", "message"),
    [
        ("flowbot: 1", "flowbot: 2", "has format 2, but this version reads only 1"),
        ("prompt:", "promt:", "line 13, skills[order].blocks[ask].promt: unknown key. Did you"),
        ("type: end", "type: End", "'End' is not allowed. Did you mean 'end'?"),
        ("slot: size, ", "", "the key 'slot' is missing"),
        ("Which size", "{size}", "put it in quotation marks"),
        ("slot: size", "slot: sise", "line 13: the slot 'sise' is not listed under 'slots'. Did"),
        ("name: end", "name: ask", "more than one block of the skill 'order' is named 'ask'"),
        ("name: ask", "name: a/b", "expected a name that has no slash"),
        ("X+L", "X(L", "line 6: The pattern 'X(L' is not valid"),
        ("type: end}", "type: end", "broken YAML"),
    ],
)
def test_a_mistake_gets_one_clear_message(botsim, tmp_path, old, new, message):
    (tmp_path / "bot.yaml").write_text(BOT.replace(old, new), encoding="utf-8")
    result = botsim("run", "bot.yaml")
    assert result.code == 2
    assert message in " ".join(result.err.split())
