import io
import json
import re
import zipfile
from pathlib import Path

import pytest
from openapi_spec_validator import validate

from botsim_core import Run, read_summary
from botsim_web.db.tables import Job

DOCS = Path(__file__).parents[3] / "docs/guides/web.md"


def test_the_description_is_valid_and_has_every_route(api):
    described = api.get("/openapi.json")
    validate(described)
    routes = {
        (method.lower(), rule.rule.replace("<", "{").replace(">", "}"))
        for rule in api.client().application.url_map.iter_rules()
        for method in rule.methods - {"HEAD", "OPTIONS"}
    }
    assert routes == {(m, path) for path, methods in described["paths"].items() for m in methods}
    manual = DOCS.read_text() + DOCS.with_name("web-team.md").read_text()
    listed = re.findall(r"`(GET|POST|PATCH|DELETE) (/[^`?]+)", manual)
    assert routes == {(method.lower(), f"/api{path}") for method, path in listed}


def test_each_record_has_the_fields_that_the_manual_promises(api, cli_run, zipped):
    project = api.project()
    run = api.upload("/imports", "made.zip", zipped(cli_run), project=project)["id"]
    api.service.store.add(Job(run_id=run, kind="report", state="done"))
    project, found = api.get(f"/projects/{project}"), api.get(f"/runs/{run}")
    records = {
        "project": project,
        "upload": project["uploads"][0],
        "run": found,
        "job": found["jobs"][0],
        "result": found["result"],
        "point of a trend": api.get("/trends")[0],
    }
    rows = dict(re.findall(r"(?m)^\| An? ([a-z ]+) \| (.+) \|$", DOCS.read_text()))
    promised = {name: set(re.findall(r"`(\w+)`", text)) for name, text in rows.items()}
    assert promised == {name: set(record) for name, record in records.items()}
    assert api.get(f"/runs/{run}/summary") == json.loads((cli_run / "summary.json").read_text())


def test_the_stages_as_jobs_give_what_the_command_line_gives(api, cli_run):
    project = api.post("/projects", demo="design")["id"]
    run = "/runs/" + api.post(f"/projects/{project}/runs")["id"]
    assert "needs the job `goals`" in api.post(f"{run}/jobs", 409, kind="simulate")["error"]
    assert "no results yet" in api.get(f"{run}/summary", 409)["error"]
    for stage in ("parse", "paraphrase", "goals"):
        api.ended(api.post(f"{run}/jobs", kind=stage))
        assert (api.get(run)["stage"], api.get(run)["number"]) == (stage, None)
    api.ended(api.post(f"{run}/jobs", kind="simulate"))

    expected, summary = read_summary(Run(cli_run)), api.get(f"{run}/summary")
    assert [f["id"] for f in summary["findings"]] == [f.id for f in expected.findings] != []
    assert summary["episodes"] == expected.episodes
    found = api.get(run)
    assert (found["stage"], found["number"], found["result"]["exit_code"]) == ("report", 1, 1)
    assert found["result"]["failed"] == expected.episodes["failed"]
    assert "drop this run's conversations" in api.post(f"{run}/jobs", 409, kind="goals")["error"]

    failed = api.get(f"{run}/episodes", outcome="failed", limit=2, offset=1)
    assert failed["total"] == expected.episodes["failed"]
    assert [e["outcome"] for e in failed["episodes"]] == ["failed", "failed"]
    said = api.get(f"{run}/episodes", text="PUNCTURE")["episodes"]
    assert said
    assert all("puncture" in json.dumps(e["transcript"]) for e in said)
    assert api.get(f"{run}/paths", via="rental")[0] == ["welcome", "rental", "(end)"]
    assert "Did you mean 'rental'" in api.get(f"{run}/paths", 400, via="rentle")["error"]

    api.ended(api.post(f"{run}/jobs", kind="fixes"))
    fixes = zipfile.ZipFile(io.BytesIO(api.get(f"{run}/files/fixes.zip")))
    assert b"puncture" in fixes.read("suggestions.csv")
    root = str(api.service.store.root).encode()
    assert root not in fixes.read("README.txt")
    assert not [name for name in api.get(run)["files"] if root in api.get(f"{run}/files/{name}")]


def test_an_acceptance_needs_a_reason_and_a_finding(api, cli_run, zipped):
    made = api.upload("/imports", "made.zip", zipped(cli_run))
    run, overlay = f"/runs/{made['id']}", f"/projects/{made['project_id']}/overlay"
    errors = [f["id"] for f in api.get(f"{run}/summary")["findings"] if f["severity"] == "error"]
    assert "say why" in api.post(f"{run}/accept", 400, findings=errors, reason=" ")["error"]
    assert "no finding" in api.post(f"{run}/accept", 400, findings=["x"], reason="So.")["error"]
    assert api.get(overlay)["accepted"] == []


def test_corrections_and_real_users_words_reach_the_bot(api_with, bot):
    api = api_with(offers=[bot.offer()])
    project = api.project()
    change = {
        "set": {
            "values": {"size": ["large"]},
            "templates": {"inform.size": ["make it {value}"]},
            # What a user types is said as it is, and can cite no variable.
            "paraphrases": {"tea": ["gimme ${PATH} tea"]},
            "wordings": {"Here it is.": ["Enjoy!"]},
        }
    }
    api("PATCH", f"/projects/{project}/overlay", json=change)
    sheet = b"intent;text\r\ntea;any tea going\r\n"
    words = api.upload(f"/projects/{project}/uploads", "said.csv", sheet, kind="utterances")
    bot.closing = "Enjoy!"
    job = api.start(project, utterances=words["id"], settings={"client.name": "kiosk"})
    api.ended(job)
    heard = {message["text"] for message in bot.heard}
    assert {"make it large", "gimme ${PATH} tea", "any tea going"} <= heard
    assert not [text for text in heard if "small" in text]
    assert {e["outcome"] for e in api.episodes(job) if e["id"] == "flow-1"} == {"passed"}
    assert "Delete that run first" in api("DELETE", f"/uploads/{words['id']}", 409)["error"]


def test_a_regression_shows_in_the_comparison_and_the_trend(api, demo_files, zipped):
    files = demo_files("dialogflow-es")
    project = api.project(zipped(files), "pizza.zip")
    old = api.get(f"/projects/{project}")["uploads"][0]["id"]
    broken = {name: data for name, data in files.items() if "hours" not in name}
    new = api.upload(f"/projects/{project}/uploads", "pizza.zip", zipped(broken))["id"]
    few = {"goals.phrases_per_intent": 2, "goals.paraphrases_per_seed": 0, "goals.chains": 0}
    jobs = [api.start(project, export=old, against=own, settings=few) for own in (None, new)]
    before, after = (api.ended(job)["run_id"] for job in jobs)
    comparison = api.get("/comparison", before=before, after=after)
    assert comparison["exit_code"] == 1
    assert "transition:hours" in [finding["element"] for finding in comparison["new"]]
    first, second = api.get("/trends", measure="intent_errors")
    assert (first["number"], second["number"]) == (1, 2)
    assert first["count"] < second["count"]


@pytest.mark.parametrize(
    ("change", "told"),
    [
        ({"set": {"templates": {"inform": ["no value"]}}}, "must hold {value}"),
        ({"set": {"values": {"size": [{"a": 1}]}}}, "expected text"),
        ({"set": {"format": {"a": 1}}}, "These can: wordings"),
        ({"add": {"values": ["x"]}}, "These can: small_talk"),
        ({"add": {"accepted": ["x"]}}, "accepted"),
        ({"put": {}}, "unknown key 'put'"),
    ],
)
def test_a_wrong_correction_is_refused_and_loses_nothing(api, change, told):
    path = f"/projects/{api.project()}/overlay"
    kept = api("PATCH", path, json={"set": {"values": {'a "b"\n[c]': ["é\0"]}}})
    assert told in api("PATCH", path, 400, json=change)["error"]
    assert api.get(path) == kept


@pytest.mark.parametrize(
    "body", [b"{", b"[]", b'{"name": "\\ud800"}', b'{"name": NaN}', b"[" * 10**5, b"\xff", b"{}"]
)
def test_a_wrong_body_gets_a_message(api, body):
    assert api("POST", "/projects", 400, data=body)["error"]
    assert api.get("/projects") == []


def test_what_is_not_there_says_so(api):
    run = api.post(f"/projects/{api.project()}/runs")["id"]
    for path in ("/runs/0", "/jobs/%00", "/projects/..", "/none", f"/runs/{run}/files/report.html"):
        assert b"error" in api.send("GET", f"/api{path}")[1]
        api.get(path, 404)
    assert "limit" in api.get(f"/runs/{run}/episodes", 400, limit=0)["error"]
    # An empty list would pass for good news.
    assert "failed" in api.get(f"/runs/{run}/episodes", 400, outcome="fialed")["error"]
    assert "passed" in api.get("/trends", 400, measure="pased")["error"]
    assert "Known:" in api.post("/projects", 400, demo="xyz")["error"]


def test_a_run_cannot_take_another_projects_upload(api):
    one, other = api.project(), api.project()
    upload = api.get(f"/projects/{other}")["uploads"][0]["id"]
    for key in ("export", "against", "utterances"):
        for value in (upload, __file__):
            assert "has no" in api.post(f"/projects/{one}/runs", 400, **{key: value})["error"]
