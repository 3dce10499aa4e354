"""A bot's exports, sheets and corrections: what is shown, refused and deleted."""

import pytest


def test_a_misspelt_act_is_refused(api):
    overlay = f"/projects/{api.project()}/overlay"
    for act in ("confrim", "Confirm"):
        change = {"set": {"acts": {"What size?": act}}}
        assert "Did you mean 'confirm'" in api("PATCH", overlay, 400, json=change)["error"]
    api("PATCH", overlay, json={"set": {"acts": {"What size?": "for_our_own_rule"}}})


def test_another_platforms_run_is_not_imported(api, cli_run, zipped):
    project = api.upload("/imports", "made.zip", zipped(cli_run))["project_id"]
    assert api.get(f"/projects/{project}")["platform"] == "design"
    other = api.post("/projects", demo="dialogflow-es")["id"]
    refusal = api.upload("/imports", "made.zip", zipped(cli_run), 409, project=other)
    assert 'this bot is of "dialogflow-es"' in refusal["error"]


@pytest.mark.parametrize(
    ("sheet", "told"), [(b"a,b\n1,2\n", "no header row"), (b"intent,text\n", "said.csv h")]
)
def test_a_file_that_is_no_sheet_is_not_kept(api, sheet, told):
    path = f"/projects/{api.project()}"
    assert told in api.upload(f"{path}/uploads", "said.csv", sheet, 400, kind="utterances")["error"]
    assert len(api.get(path)["uploads"]) == 1
