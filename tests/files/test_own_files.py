"""The files that people write by hand: settings, overlays, designs and labelled messages."""

import json

import pytest

from botsim_core import BotsimError, read_json, read_overlay, read_text, read_yaml
from botsim_core.design.designfile import DesignParser, design_data, read_design
from botsim_core.io.settings import load_settings
from botsim_core.tools.nlu_scores import read_labelled

LABELLED = {"acts": {"ask": ["Größe?"]}, "cases": [{"message": "Größe?", "act": "ask"}]}
READERS = {
    "settings": (load_settings, '[run]\nseed = 3\n[client]\nopening = """Grüß\ndich"""\n'),
    "overlay": (read_overlay, 'small_talk = ["""Grüß\ndich"""]\n[values]\n"予約" = ["a"]\n'),
    "design": (read_design, '{"name": "予約",\n"start": "a"}'),
    "labelled": (read_labelled, json.dumps(LABELLED, indent=1, ensure_ascii=False)),
    "yaml": (read_yaml, "a: |\n  Grüß\n  dich\n"),
}


@pytest.fixture
def saved(tmp_path):
    def save(content):
        path = tmp_path / "мой file.txt"
        path.write_bytes(content if isinstance(content, bytes) else content.encode())
        return path

    return save


@pytest.mark.parametrize("kind", READERS)
def test_a_file_from_windows_reads_as_a_clean_one(saved, kind):
    read, text = READERS[kind]
    assert read(saved("\ufeff\r\n" + text.replace("\n", "\r\n"))) == read(saved(text))


def test_another_encoding_is_refused_with_its_line(saved):
    with pytest.raises(BotsimError, match="file.txt, line 3: not UTF-8 text. Save it as UTF-8"):
        read_text(saved(b"\xef\xbb\xbfa\r\nb\r\n" + "été".encode("cp1252")))


@pytest.mark.parametrize(
    ("found", "message"),
    [("9", "has format 9, newer"), ('"1"', "must be a number such as"), ("0", "not 0")],
)
def test_only_a_known_format_is_read(saved, found, message):
    toml, design = f"format = {found}", f'{{"format": {found}}}'
    for read, text in ((load_settings, toml), (read_overlay, toml), (read_design, design)):
        with pytest.raises(BotsimError, match=message):
            read(saved(text))


def test_a_word_that_is_no_choice_gets_the_choices(saved, shop):
    shop["transitions"][0]["move"] = "finish"
    message = r"transitions\[0\].move: expected one of goto, call, .*leave, found 'finish'"
    with pytest.raises(BotsimError, match=message):
        read_design(saved(json.dumps(shop)))


@pytest.mark.parametrize("kind", ["node", "transition"])
def test_a_misspelt_operator_is_refused_unless_a_parser_gave_it(saved, shop, kind):
    part = shop[f"{kind}s"][1]
    part["actions"] = [{"texts": "{n}", "values": {"n": ["not", ["gte", ["opaque", "x"], 7]]}}]
    with pytest.raises(BotsimError, match=f"{kind} {part['id']} .* 'gte'. Did you mean 'gt' or"):
        DesignParser().parse(saved(json.dumps(shop)))
    part["place"] = {"file": "bot.xml", "element": "step"}
    assert DesignParser().parse(saved(json.dumps(shop))).warnings == ()


def test_a_transition_from_a_misspelt_source_is_warned_of_once(saved, shop):
    assert DesignParser().parse(saved(json.dumps(shop))).warnings == ()
    shop["transitions"][0]["source"] = shop["start"] + "e"
    design = DesignParser().parse(saved(json.dumps(shop)))
    (warning,) = design.warnings
    assert f"is never taken. Did you mean {shop['start']!r}?" in warning.message
    assert warning.place == design.transitions[0].place
    assert DesignParser().parse(saved(json.dumps(design_data(design)))) == design


def test_a_json_key_that_stands_twice_is_refused_with_its_line(saved):
    once = '{"é": {"é": "é", "b": "\\": }"},\n"b": [{"é": 1}, {"é": 2}]'
    assert read_json(saved(once + "}")).keys() == {"é", "b"}
    with pytest.raises(BotsimError, match="file.txt, line 3: the key 'é' stands twice"):
        read_json(saved(once + ',\n"\\u00e9" : 2}'))


def test_a_path_that_is_written_as_a_number_is_a_name(saved, tmp_path):
    assert load_settings(saved("[run]\nutterances = 5")).run.utterances == str(tmp_path / "5")


def test_yaml_types_only_what_cannot_be_a_word(saved):
    words = ["yes", "No", "on", "OFF", "y", "007", "1e3", "12:30", "2024-01-02", "="]
    text = f"no: [{', '.join(words)}, true, 7, 1.5, null]"
    assert read_yaml(saved(text)) == {"no": [*words, True, 7, 1.5, None]}


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("a: 1\na: 2", "line 2: broken YAML: the key 'a' stands twice"),
        ("a:\n\t- b", "line 2: broken YAML"),
        ("a: 1\nb: \x0b", "line 2: broken YAML: special characters"),
        ("a: !!set {b}", "line 1: broken YAML"),
        ("a: !!bool perhaps", "broken YAML"),
    ],
)
def test_broken_yaml_is_named(saved, text, message):
    with pytest.raises(BotsimError, match=message):
        read_yaml(saved(text))
