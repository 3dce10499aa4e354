"""The original's files, as it writes them and as people revise them."""

import json
import shutil

import pytest

MAP = "conf/dialog_act_map.revised.json"


@pytest.fixture
def parse(botsim, folder, tmp_path):
    def parse(part=""):
        shutil.rmtree(tmp_path / "parsed", ignore_errors=True)
        result = botsim("parse", folder() / part, "--out", tmp_path / "parsed")
        assert result.code == 0, result.err
        return json.loads((tmp_path / "parsed" / "design.json").read_text())

    return parse


def values(design):
    return {e["id"]: [v["value"] for v in e.get("values", ())] for e in design["entities"]}


def texts(design, node):
    (found,) = (each for each in design["nodes"] if each["id"] == node)
    return [say["texts"][0] for say in found["actions"]]


def goal(text, **slots):
    return {"name": "Track_parcel", "inform_slots": {"intent": text, **slots}}


def test_revised_files_win_over_unrevised_ones(parse, files):
    revised = parse()
    files["conf/dialog_act_map.json"] = {"DIALOGS": {"Old": {"small_talk": ["Hm."]}}}
    files["conf/ontology.json"] = {"Track_parcel": {"Code": ["OLD"]}}
    assert parse() == parse("conf") == parse(MAP) == revised
    assert values(revised)["Code"] == ["ZX1234", "QP9000"]


def test_the_files_may_lie_side_by_side(run, Parcel, files):
    for name in list(files):
        files[name.partition("/")[2].replace(".revised", "")] = files.pop(name)
    assert run(Parcel())[0] == 0


def test_messages_are_read_as_people_leave_them(parse, files):
    acts = files[MAP]["DIALOGS"]["Refund"]
    acts["dialog_success_message"] = [
        "  It is $ in all, or $5. [after the webhook]",
        ["{} goes to $session.params.name.", "{!Anything}", ""],
        "You get ${!Order.Sum}, !",
        "You get ${!Order.Sum}, !",
    ]
    acts["small_talk"], acts["request_Unused@_Text"], acts["inform_page"] = "Well.", [], ["So."]
    files[MAP] = {"note": "mine", "Any name": files[MAP]["DIALOGS"]}
    design = parse()
    assert texts(design, "Refund/(success)") == [
        "It is {_} in all, or $5.",
        "{_} goes to {name}.",
        "You get ${Order.Sum}, {_}!",
    ]
    assert texts(design, "Refund")[1:] == ["Well.", "So."]
    assert "Unused" not in values(design)


def test_values_that_the_original_made_up_give_way_to_declared_ones(parse, files):
    del files["conf/ontology.revised.json"]
    made_up = {"Code@Code_Entity": ["K9VZ5J"], "Email@_Text": ["LC4PEM"], "More@_Boolean": ["no"]}
    files["conf/ontology.json"] = {
        "track_parcel": made_up,
        "Track_parcel_abroad": {"Country@Country": ["Country@Country"]},
    }
    files["goals_dir/entities.json"] = {"Pattern": {"Code_Entity": "[A-Z]{2}[0-9]{4}"}}
    design = parse()
    entities = {entity["id"]: entity for entity in design["entities"]}
    assert values(design) == {
        "Code": [],
        "Email": ["LC4PEM"],
        "More": ["no"],
        "Country": [],
        "Damaged": [],
    }
    assert entities["Code"]["patterns"] == ["[A-Z]{2}[0-9]{4}"]
    assert entities["Damaged"]["system"] == "boolean"
    assert ["Country" in warning["message"] for warning in design["warnings"]] == [True]


def test_answers_come_in_the_sentences_of_the_template(run, Parcel, files):
    def inform(slot, *sentences):
        return {"request_slots": [], "inform_slots": [slot], "response": {"user": sentences}}

    informs = [inform("Code@Code_Entity", "It is $Code@Code_Entity$."), inform("More", "$More$.")]
    files["conf/template.json"] = {"dialog_act": {"inform": informs, "thanks": inform("thanks")}}
    bot = Parcel()
    assert run(bot)[0] == 0
    heard = {text for _, text in bot.heard}
    assert {"It is ZX1234.", "It is QP9000.", "yes", "no"} <= heard
    assert "ZX1234" not in heard


def test_utterances_paraphrases_and_goals_are_all_played(run, Parcel, files):
    stem = "goals_dir/Track_parcel_16_16_all_utts"
    files["conf/ontology.json"] = {"Track_parcel": {"Code@Code_Entity": ["K9VZ5J"]}}
    files["goals_dir/Track_parcel_eval.json"] = {"Track_parcel_eval": ["box?"]}
    files["goals_dir/Track_parcel.user.json"] = {"Track_parcel": ["wheres it"]}
    files[f"{stem}.paraphrases.json"] = [
        {"source": "track my box", "cands": ["find my box", "find it"]}
    ]
    files[f"{stem}.dev.paraphrases.goal.json"] = {
        "Goal": {
            "0": goal("find my box", **{"Code@Code_Entity": "MY0001", "More": ["yes", "no"]}),
            "1": goal("seek my box", **{"Code@Code_Entity": "K9VZ5J"}),
            "2": goal(["track my box", "I want a refund"]),
        }
    }
    _, episodes, _ = run(Parcel())
    probes = {e["probe"]["text"]: e for e in episodes if e.get("probe", {}).get("split")}
    assert {text: (e["probe"]["split"], e["outcome"]) for text, e in probes.items()} == {
        "box?": ("eval", "passed"),
        "wheres it": ("eval", "failed"),
        "find my box": ("dev", "passed"),
        "seek my box": ("dev", "passed"),
        "find it": ("dev", "warned"),
    }
    said = [
        line["text"] for line in probes["find my box"]["transcript"] if line["speaker"] == "user"
    ]
    assert (said[1], said[3], said[-1]) == ("MY0001", "yes", "no")


def test_a_goal_that_cannot_run_is_named(parse, files):
    files["goals_dir/augmented_goals.json"] = {"Goal": {"0": goal(["track my box", "refund"])}}
    (warning,) = parse()["warnings"]
    assert warning["place"]["file"] == "goals_dir/augmented_goals.json"
    assert warning["message"].startswith("1 goal named no single dialog")


def test_a_run_is_as_long_as_asked_and_the_same_at_any_concurrency(run, Parcel):
    one, many = (run(Parcel(), "--episodes", 40, "--concurrency", n)[1] for n in (1, 16))
    assert len(one) == 40
    assert {e["id"]: e["transcript"] for e in one} == {e["id"]: e["transcript"] for e in many}


@pytest.mark.parametrize(
    ("name", "content", "words"),
    [
        (MAP, '{"DIALOGS": {"A": {"small_talk": ["Hm.",]}}}', "line 1, column 41"),
        (MAP, {"DIALOGS": {}}, "lists no message"),
        (MAP, [], "expected names and values"),
        (MAP, {"DIALOGS": {"A": {"small_talk": [{"text": "Hm."}]}}}, "A.small_talk: expected"),
        ("conf/ontology.revised.json", {"Refund": ["yes"]}, "Refund: expected names"),
        ("conf/template.json", {"inform": []}, "dialog_act: expected"),
        ("goals_dir/Refund.eval.user.goal.json", {"Goal": {"g": {}}}, "Goal.g.inform_slots"),
    ],
)
def test_a_mistake_is_refused_with_its_file_and_place(botsim, folder, files, name, content, words):
    files[name] = content
    result = botsim("lint", folder())
    said = " ".join(result.err.split())
    assert result.code == 2
    assert name.partition("/")[2] in said.replace(" ", "")
    assert words in said
