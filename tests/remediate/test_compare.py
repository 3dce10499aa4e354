import json
from pathlib import Path

import orders
import pytest


@pytest.fixture
def compare(botsim):
    def run(before, after):
        result = botsim("compare", before.folder, after.folder, "--json")
        data = json.loads(result.out)
        assert result.code == data["exit_code"]
        kinds = ("new", "mended", "unchanged", "untried")
        errors = {k: [f["cause"] for f in data[k] if f["severity"] == "error"] for k in kinds}
        changes = {change["name"]: change for change in data["changes"]}
        return result.code, {kind: causes for kind, causes in errors.items() if causes}, changes

    return run


def test_findings_are_new_mended_or_unchanged(play, botsim, compare, Shop, Mute):
    sound, mute = play(Shop()), play(Mute())
    assert compare(sound, mute)[:2] == (1, {"new": ["silent"]})
    assert compare(mute, sound)[:2] == (0, {"mended": ["silent"]})
    assert compare(mute, play(Mute(), "--seed", 7))[:2] == (0, {"unchanged": ["silent"]})
    assert "Regression. 1 new error." in botsim("compare", sound.folder, mute.folder).out
    markdown = botsim("compare", sound.folder, mute.folder, "--markdown").out
    assert "### New\n\n- **error** silent" in markdown


def test_a_new_finding_that_is_accepted_is_no_regression(play, compare, Shop, Mute):
    sound, (error,) = play(Shop()), play(Mute()).errors
    Path("botsim.overlay.toml").write_text(f'[[accepted]]\nid = "{error["id"]}"\nreason = "r"\n')
    assert compare(sound, play(Mute()))[:2] == (0, {"new": ["silent"]})


def test_what_was_not_tried_again_is_not_called_mended(play, compare, Mute):
    def down(session, text):
        raise ConnectionError("no route")

    code, findings, changes = compare(play(Mute()), play(down))
    assert (code, findings) == (3, {"untried": ["silent"]})
    assert changes["conclusive episodes"]["significant"]


@pytest.mark.parametrize(("lost", "code"), [(2, 0), (30, 1)])
def test_only_a_fall_beyond_chance_fails(play, compare, Shop, lost, code):
    texts = [f"refund item {n}" for n in range(40)]
    Path("botsim.overlay.toml").write_text(f"[paraphrases]\nrefund = {json.dumps(texts)}\n")

    class Deafer(Shop):
        def intent(self, text):
            return "fallback" if text in texts[:lost] else super().intent(text)

    flags = ("--set", "goals.eval_share=1")
    found, errors, changes = compare(play(Shop(), *flags), play(Deafer(), *flags))
    change = changes["intent errors, eval"]
    assert (found, errors) == (code, {})
    assert (change["before"]["count"], change["after"]["count"]) == (0, lost)


def test_more_of_a_known_fault_is_new_with_its_own_conversation(play, botsim, compare, Picky):
    one, two = play(Picky("late")), play(Picky("late", "unwanted"))
    assert compare(one, two)[:2] == (1, {"new": ["entity_missed"]})
    assert compare(two, one)[:2] == (0, {"unchanged": ["entity_missed"]})
    [new] = json.loads(botsim("compare", one.folder, two.folder, "--json").out)["new"]
    assert (new["id"], new["symptoms"]) == (two.errors[0]["id"], ["value: unwanted"])
    assert new["transcript"][2]["text"] == "unwanted"


def test_an_acceptance_with_no_symptoms_hides_nothing_newer(play, compare, Picky):
    (error,) = play(Picky("late")).errors
    Path("botsim.overlay.toml").write_text(f'[[accepted]]\nid = "{error["id"]}"\nreason = "r"\n')
    one, two = play(Picky("late")), play(Picky("late", "unwanted"))
    assert compare(one, two)[:2] == (1, {"new": ["entity_missed"]})


def test_a_bot_that_now_crashes_is_no_pass(play, compare, Shop):
    class Broken(Shop):
        def shipped(self, number):
            raise KeyError(number)

    assert compare(play(Shop()), play(Broken()))[0] in (1, 3)


def test_a_route_that_is_no_longer_covered_is_a_regression(play, botsim, shop, Shop):
    before = play(Shop())
    shop["transitions"] = [t for t in shop["transitions"] if t["id"] != "to_refund"]
    result = botsim("compare", before.folder, play(Shop()).folder, "--json")
    assert result.code == 1
    assert json.loads(result.out)["lost"] == [
        "intent:refund",
        "node:refund",
        "transition:refund_done",
    ]


def test_a_task_that_was_removed_whole_is_no_regression(play, compare, shop, Shop):
    before = play(Shop())
    for kind in ("intents", "nodes", "transitions"):
        shop[kind] = [part for part in shop[kind] if "refund" not in part["id"]]
    assert compare(before, play(Shop()))[:2] == (0, {})


def test_a_run_that_was_cut_off_or_limited_proves_nothing(play, botsim, compare, Shop):
    whole, cut = play(Shop()), play(Shop())
    log = cut.folder / "episodes.jsonl"
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:5]))
    botsim("report", cut.folder)
    for pair in ((whole, cut), (cut, whole), (whole, play(Shop(), "--episodes", 5))):
        assert compare(*pair)[0] == 3
    assert "Inconclusive. The later run" in botsim("compare", whole.folder, cut.folder).out


def test_another_bot_is_refused_and_a_renamed_one_is_not(play, botsim, shop, Shop):
    before = play(Shop())
    for name in ("Orders", "Shop"):
        other = play(orders.reply, design=orders.design(2) | {"name": name})
        result = botsim("compare", before.folder, other.folder)
        assert (result.code, "two runs of one bot" in result.err) == (2, True)
    renamed = json.loads(json.dumps(shop).replace('"order', '"parcel').replace("Shop", "Store"))
    assert botsim("compare", before.folder, play(Shop(), design=renamed).folder).code == 0


def test_another_conversation_through_the_same_node_mends_nothing(play, compare, Shop):
    sound = play(Shop())
    goals = [json.dumps(goal) for goal in sound.lines("goals.jsonl")]
    reasons = ("damaged", "late", "unwanted")
    first, reason = max((next(n for n, g in enumerate(goals) if r in g), r) for r in reasons)

    class Mute(Shop):
        def refund(self):
            said = yield from super().refund()
            return [] if reason in said[0] else said

    before, limited = play(Mute()), play(Mute(), "--episodes", first)
    assert "transition:refund_done" in limited.summary["coverage"]["visits"]
    assert compare(before, limited)[:2] == (3, {"untried": ["silent"]})
    assert compare(before, sound)[:2] == (0, {"mended": ["silent"]})
    # The bot is the same, and the limited run never gave the answer that it fails on.
    assert compare(limited, before)[:2] == (3, {})


def test_an_error_after_a_limited_run_is_new_only_where_that_run_passed(
    play, botsim, compare, shop, Shop, Mute
):
    short, longer = play(Mute(), "--episodes", 1), play(Shop(), "--episodes", 20)
    mute = play(Mute())
    assert (short.errors, longer.summary["left_out"] > 0) == ([], True)
    told = botsim("compare", short.folder, mute.folder)
    assert told.code == 3
    assert "limited to 1 conversation" in told.out
    assert "may have had it before" in " ".join(told.out.split())
    assert compare(longer, mute)[:2] == (1, {"new": ["silent"]})
    assert compare(longer, play(Shop()))[0] == 0
    shop["intents"][0]["utterances"].append("has it been sent")
    assert compare(longer, play(Mute(), "--seed", 7))[:2] == (1, {"new": ["silent"]})


def test_a_fix_of_the_export_is_mended_though_its_goals_differ(play, compare, shop, Shop, Mute):
    broken = json.loads(json.dumps(shop))
    broken["transitions"][3]["actions"] = []
    shop["intents"][3]["utterances"] = ["are you open now"]
    assert compare(play(Mute(), design=broken), play(Shop()))[:2] == (0, {"mended": ["silent"]})


def test_a_folder_that_is_no_finished_run_is_named(play, botsim, Shop):
    run = play(Shop())
    assert "nowhere is not a run folder" in botsim("compare", run.folder, "nowhere").err
    (run.folder / "summary.json").unlink()
    result = botsim("compare", run.folder, run.folder)
    assert (result.code, "botsim report" in result.err) == (2, True)
