"""What the core offers to parsers and mutators."""

import json
import re
import runpy
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any, Literal

import pytest
from attrs import field, frozen

import botsim_core as core
from botsim_core import BotsimError, Entity, EntityValue, Located, read_record

PAGE = Path(__file__).parents[2] / "docs/reference/platform-helpers.md"


def test_the_code_of_the_page_runs_and_its_mutants_plant_their_faults(tmp_path, monkeypatch):
    text, bot = PAGE.read_text(encoding="utf-8"), tmp_path / "bot.json"
    (export,) = re.findall(r"```json\n(.*?)```", text, re.S)
    bot.write_text(export)
    (tmp_path / "page.py").write_text("".join(re.findall(r"```python\n(.*?)```", text, re.S)))
    monkeypatch.chdir(tmp_path)
    mutants, planted = runpy.run_path("page.py")["mutants"], {}
    for mutant in mutants:
        bot.write_text(export)
        mutant.plant(bot)
        (task,) = json.loads(bot.read_text())["tasks"]
        planted[mutant.operator] = task["maxAttempts"], task["closing"]
    assert planted == {
        "attempts_changed": (1, "Your flight to {To} is booked."),
        "message_replaced": (3, "Our offices have moved to the third floor."),
        "message_negated": (3, "Your flight not to {To} is booked."),
        "message_misspelt": (3, "Your fliight to {To} is booked."),
        "placeholder_misspelt": (3, "Your flight to {Tox} is booked."),
        "placeholder_removed": (3, "Your flight to  is booked."),
        "placeholder_swapped": (3, "Your flight to {From} is booked."),
    }
    assert mutants[0].description == "task fly: it asks once"
    assert mutants[1].elements == ("transition:fly/done", "node:fly")


@frozen(kw_only=True)
class Step(Located):
    step_name: str
    from_: int = 0
    kind: Literal["say", "ask"] = "say"
    payload: Any = None


@frozen(kw_only=True)
class Flow:
    first: Step | None = None
    steps: list[Step] = field(factory=list)
    by_name: Mapping[str, Step] = field(factory=dict)
    tags: tuple[str, ...] = ()
    line: str = ""


@pytest.fixture
def read(tmp_path):
    def read(data, **options):
        (path := tmp_path / "flows" / "a.json").parent.mkdir(exist_ok=True)
        path.write_text(json.dumps(data, indent=1))
        return read_record(path, Flow, tmp_path, **options)

    return read


def test_a_vendors_keys_are_read_leniently_and_its_own_data_is_left_alone(read):
    payload = {"text": '{"', "inner": [{}]}
    first = {"stepName": "a", "payload": payload, "line": "theirs", "kind": None, "from": "2"}
    flow = read({"new": {}, "first": first, "byName": {"b_c": {"stepName": "b"}}, "line": "help"})
    assert (flow.first.payload, flow.first.kind, flow.first.from_) == (payload, "say", 2)
    assert (flow.first.file, flow.first.line, flow.by_name["b_c"].line) == ("flows/a.json", 3, 16)
    assert flow.line == "help"


@pytest.mark.parametrize(("keys", "key"), [("PascalCase", "StepName"), ("snake_case", "step_name")])
def test_keys_in_another_style(read, keys, key):
    flow = read({"First" if keys == "PascalCase" else "first": {key: "a"}}, keys=keys)
    assert (flow.first.step_name, flow.first.line) == ("a", 2)


@pytest.mark.parametrize(
    ("data", "message"),
    [
        ("hunter2", ": the file: expected an object"),
        ({"tags": "hunter2"}, ", line 1: tags: expected a list"),
        ({"steps": "hunter2"}, ", line 1: steps: expected a list"),
        ({"byName": ["hunter2"]}, ", line 1: byName: expected an object"),
        ({"steps": [{}]}, ", line 3: steps[0].stepName: required field missing"),
        ({"byName": {"a_b": {"stepName": 1}}}, ", line 3: byName.a_b.stepName: expected text"),
        ({"first": {"stepName": "", "kind": "hunter2"}}, "first.kind: expected one of say, ask"),
        ({"first": {"stepName": "", "from": "hunter2"}}, "first.from: expected a whole number"),
    ],
)
def test_a_wrong_type_is_refused_by_its_place_and_never_quoted(read, data, message):
    with pytest.raises(BotsimError) as refusal:
        read(data)
    assert str(refusal.value).endswith(f"{message}.")
    assert "hunter2" not in str(refusal.value)


def said(utterance):
    return [(span.slot, utterance.text[span.start : span.end]) for span in utterance.spans]


def test_two_slots_of_one_entity_never_get_one_value():
    names = {"New York": ("New York", "NYC", "the Big Apple"), "Rome": ("Rome",)}
    city = Entity(id="c", values=tuple(EntityValue(value=v, synonyms=s) for v, s in names.items()))
    slots = {"From": city, "To": city}
    phrases = [f"trip {n}: from {{From}} to {{ To }}" for n in range(20)]
    trips = [dict(said(core.sample_utterance(phrase, slots))) for phrase in phrases]
    assert all(list(trip.values()).count("Rome") == 1 for trip in trips)
    assert {trip["From"] for trip in trips} == {"Rome", *names["New York"]}
    assert trips == [dict(said(core.sample_utterance(phrase, slots))) for phrase in phrases]


def test_sample_values_come_from_patterns_and_repeat_only_when_they_must():
    only = Entity(id="only", values=(EntityValue(value="tea"),))
    slots = {"code": Entity(id="code", patterns=(r"[A-Z]\d{3}",)), "a": only, "b": only}
    utterance = core.sample_utterance("$$5 of $a or $b, $code, yes $code", slots, r"\$\$|\$(\w+)")
    assert re.fullmatch(r"\$5 of tea or tea, ([A-Z]\d{3}), yes \1", utterance.text)
    assert [slot for slot, _ in said(utterance)] == ["a", "b", "code", "code"]


@pytest.mark.parametrize("phrase", ["to {Nowhere}", "to {Opaque}"])
def test_a_phrase_whose_slot_has_no_value_is_none(phrase):
    assert core.sample_utterance(phrase, {"Opaque": Entity(id="custom")}) is None


def test_a_phrase_in_parts():
    utterance = core.join_utterance([("to ", None), ("Rome", "To"), ("", "Day"), (" now", "")])
    assert (utterance.text, said(utterance)) == ("to Rome now", [("To", "Rome")])


def test_only_a_placeholder_stays_one_in_a_template():
    assert core.to_template("{{a}} { b } } {") == "{{a}} {b} }} {{"
    assert core.to_template('{"n": #n#}', r"#(\w+)#") == '{{"n": {n}}}'


def test_positions_of_a_list_are_those_from_before_the_change():
    data = {"a": [{"b": 1}, "x", "y", "z"]}
    core.update_at(data, ["a"], {1: None, 2: None, 3: "last"})
    core.update_at(data, ["a", 0], {"b": None, "absent": None, "c": False})
    assert data == {"a": [{"c": False}, "last"]}


def test_a_file_is_written_back_only_after_a_whole_edit(tmp_path):
    core.write_json(path := tmp_path / "new" / "a.json", {"text": "é\ud800"})
    with pytest.raises(KeyError), core.edit_json(path) as data:
        data.clear()
        data["text"]
    assert core.read_json(path) == {"text": "é\ud800"}
    site = core.MutationSite(edit=lambda copy: core.edit_json(copy / "new" / "a.json"))
    site.at("text").removed("drop", "it is gone", "silent").plant(tmp_path)
    assert core.read_json(path) == {}


@pytest.mark.parametrize(
    ("pattern", "narrowed", "widened"),
    [
        (r"\d{2,3}", [r"\d{3,3}", r"\d{2,2}"], [r"\d{1,3}", r"\d{2,4}"]),
        ("a+", ["#(?:a+)"], [".+"]),
        ("(a", [], [".+"]),
    ],
)
def test_wrong_patterns_are_valid(pattern, narrowed, widened):
    assert [wrong[:2] for wrong in core.wrong_patterns(pattern)] == [
        *(("pattern_narrowed", text) for text in narrowed),
        *(("pattern_widened", text) for text in widened),
    ]


def test_near_misses_of_constants_and_comparisons():
    values = [True, 2, "41", "False", "gold", [1]]
    assert [*map(core.wrong_constant, values)] == [False, 3, "42", "true", "goldx", None]
    tests, words = core.Comparisons("<", "<=", ">", ">=", {"=": "!="}), ["<", ">", "!=", "in"]
    assert [*map(tests.negated, words)] == [">=", "<=", "=", None]
    assert [*map(tests.shifted, words)] == ["<=", ">=", None, None]


def test_a_finding_at_a_place_is_a_warning_unless_it_is_an_error():
    place = core.Place(file="a.json", line=3, element="task fly")
    found = core.Finding.at(place, "idle", "It is idle.", "Delete it.", "node:fly", "retry")
    assert (found.severity, found.where) == ("warning", "a.json:3, task fly")
    assert (found.cause, found.element, found.subject) == ("idle", "node:fly", "retry")
    assert core.Finding.at("a.json", "idle", "", "", error=True).severity == "error"


def test_a_client_gets_the_parsers_options_typed_and_with_their_defaults():
    @frozen
    class Options:
        language: str = "en"
        welcome: bool = True

    context = core.Context(parser_options={"welcome": "false", "of_another_parser": 1})
    assert core.load_parser_options(context, Options) == Options("en", welcome=False)
    with pytest.raises(BotsimError, match="parser: welcome: expected true or false"):
        core.load_parser_options(core.Context(parser_options={"welcome": "maybe"}), Options)


def test_advice_for_the_command_line_is_kept_apart_even_through_a_zip(tmp_path):
    with zipfile.ZipFile(archive := tmp_path / "bot.zip", "w") as packed:
        packed.writestr("one.json", "{}")
        packed.writestr("two.json", "{}")
    with pytest.raises(BotsimError) as refusal, core.open_source(archive) as folder:
        raise BotsimError(f"{folder} has two bots.", cli="Use --set.", setting="parser.bot")
    error = refusal.value
    assert (error.problem, error.setting) == (f"{archive} has two bots.", "parser.bot")
    assert str(error) == f"{archive} has two bots. Use --set."


def test_sample_values_are_in_the_language_that_is_given():
    german = core.Language(values={"city": lambda rng: "Köln"})
    slots = {"Ort": Entity(id="Ort", system="city")}
    assert core.sample_utterance("nach {Ort}", slots, language=german).text == "nach Köln"
