"""What the pages say of a run that tells less than a full one. They are drawn with no browser."""

import json

import pytest
from streamlit.testing.v1 import AppTest

from botsim_web.db.tables import Job, RunRow
from botsim_web.pages.client import Api

DOWN = "The bot went down: HTTP 500. 9 of 40 goals were not tried."


def draw(name, api):
    from importlib import import_module

    from botsim_web.pages.context import PageContext

    import_module(f"botsim_web.pages.{name}").page(PageContext(api))


class Direct(Api):
    def __init__(self, api):
        self.api = api

    def get(self, path, **query):
        return self.api.get(path, **{key: v for key, v in query.items() if v is not None})


@pytest.fixture
def pages(api, cli_run, zipped):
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

        def read(name):
            page = AppTest.from_function(draw, args=(name, Direct(api)), default_timeout=180).run()
            assert not page.exception
            page.text_shown = " ".join(part.proto.body for part in page.get("html"))
            return page

        return read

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
        assert "Run 2 was limited, and left out 31 conversations" in read(name).text_shown
    shown = read("findings").text_shown
    for words in ("Passed", "impatient", "2 requests retried", "1 × HTTP 502", "Known since May."):
        assert words in shown
    assert read("history").dataframe[0].value["Left out"][0] == 31
    assert "Resume" not in [button.label for button in read("running").button]


def test_a_bot_that_went_down_is_told_of_and_can_be_resumed(pages):
    read = pages(
        untried=5, verdict={"exit_code": 3, "reasons": [f"{DOWN} Use --resume."], "gates": []}
    )
    for name in ("findings", "running", "compare"):
        assert f"{DOWN} It can be resumed under Run." in read(name).text_shown
    assert "Resume" in [button.label for button in read("running").button]
