"""What the pages say of a run that tells less than a full one. They are drawn with no browser."""

import json
from functools import partial

import pytest
from streamlit.dataframe_util import convert_arrow_bytes_to_pandas_df

from botsim_web.db.tables import Job, RunRow

DOWN = "The bot went down: HTTP 500. 9 of 40 goals were not tried."


@pytest.fixture
def pages(api, cli_run, zipped, page):
    """Make a full run, and a later one with a changed summary. Return a reader of pages."""

    def make(**changes):
        api.upload("/imports", "made.zip", zipped(cli_run))
        for name, new in {"summary": changes, "manifest": {"created": "2099-01-01"}}.items():
            path = cli_run / f"{name}.json"
            path.write_text(json.dumps(json.loads(path.read_text()) | new))
        store = api.service.store
        run = store.get(RunRow, api.upload("/imports", "made.zip", zipped(cli_run))["id"])
        store.change(run, origin="web")
        store.add(Job(run_id=run.id, kind="run", state="done"))

        return partial(page, api)

    return make


def test_a_short_run_says_what_it_left_out(pages):
    read = pages(
        verdict={"exit_code": 0, "reasons": [], "gates": []},
        left_out=31,
        idle_habits=["impatient"],
        retries=2,
        undecided=[{"cause": "transport", "detail": "HTTP 502", "count": 1}],
        unmatched=[{"id": "0123456789", "reason": "Known since May."}],
    )
    for name in ("findings", "running", "compare"):
        assert "Run 2 was limited, and left out 31 conversations" in read(name).text
    shown = read("findings").text
    for words in (
        "Passed",
        "impatient",
        "2 requests had to be sent again",
        "1 × HTTP 502",
        "Known since May.",
    ):
        assert words in shown
    assert read("history").app.dataframe[0].value["Left out"][0] == 31
    assert "Run 2 · Passed (limited)" in read("bots").text
    assert "Resume" not in read("running").buttons


def test_a_run_of_a_part_is_no_plain_pass_and_no_point_of_a_trend(pages):
    passed = {"exit_code": 0, "reasons": [], "gates": []}
    read = pages(verdict=passed, scope={"only": {"rent": ["intent:rent"]}})
    assert "Run 2 · Passed (part of the bot)" in read("bots").text
    (data,) = read("history").app.get("vega_lite_chart")[0].proto.datasets
    assert list(convert_arrow_bytes_to_pandas_df(data.data.data)["Run"]) == [1]


def test_a_run_in_some_languages_is_no_plain_pass_and_no_point_of_a_trend(pages):
    read = pages(verdict={"exit_code": 0, "reasons": [], "gates": []}, other_languages=["fr"])
    assert "Run 2 · Passed (en only)" in read("bots").text
    (data,) = read("history").app.get("vega_lite_chart")[0].proto.datasets
    assert list(convert_arrow_bytes_to_pandas_df(data.data.data)["Run"]) == [1]
    assert "No earlier run had the same" in read("compare").text


def test_the_switch_of_a_check_of_the_export_says_what_it_leaves_on(api, page):
    path, told = f"/projects/{api.project()}", "that meets this fault still reports it"
    for name, count in {"number_agreement": 0, "dead_end": 1}.items():
        api("PATCH", path, json={"settings": {"checks.disabled": [name]}})
        assert page(api, "checks").text.count(told) == count


def test_the_wording_that_a_verdict_asks_for_is_saved_with_one_click(api, pages):
    given = {"text": "List it.", "lines": '[wordings]\n"Which day?" = ["When?"]'}
    read = pages(verdict={"exit_code": 3, "reasons": [], "gates": [], "next_input": given})
    path = f"/projects/{api.get('/projects')[0]['id']}/overlay"
    api("PATCH", path, json={"set": {"wordings": {"Which day?": ["What day?"]}}})
    assert "Saved." in read("findings").click("It means the same").text
    assert api.get(path)["wordings"] == {"Which day?": ["What day?", "When?"]}


def test_a_bot_that_went_down_is_told_of_and_can_be_resumed(pages):
    read = pages(
        untried=5, verdict={"exit_code": 3, "reasons": [f"{DOWN} Use --resume."], "gates": []}
    )
    for name in ("findings", "running", "compare"):
        assert f"{DOWN} It can be resumed under Run." in read(name).text
    assert "Resume" in read("running").buttons


def test_paths_says_why_a_bot_of_one_node_has_none(pages, cli_run):
    path = cli_run / "design.json"
    design = json.loads(path.read_text())
    path.write_text(json.dumps(design | {"nodes": [{"id": design["start"]}], "transitions": []}))
    assert "answers every message at the same place" in pages()("paths").text
