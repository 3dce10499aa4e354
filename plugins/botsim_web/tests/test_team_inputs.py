"""Rules and tests, chats, logs, labels and explorations, through the API."""

import gzip
import json

import pytest

from botsim_core import installed_components
from botsim_web import inputs, jobs
from botsim_web.fields import HARD_USERS
from botsim_web.pages.client import Refusal
from botsim_web.pages.context import PageContext

pytestmark = pytest.mark.skipif(
    "tests" not in installed_components()["check"], reason="botsim-suites is not installed"
)

RULE = "rules:\n  - {name: No hours, never: {says: Nine to six}}\n"
SIZED = "rules:\n  - {name: Sized, never: {slots: {size: huge}}}\n"
LOG = (
    "conversation,speaker,text\n"
    "1,Kunde,when do you close? I am ann@mail.org\n"
    "1,bot,Nine to six.\n"
    "2,Kunde,a cup of green tea\n"
    "2,bot,What size?\n"
)
QUICK = {"client.name": "kiosk", "run.episodes": 12, "goals.paraphrases_per_seed": 0}


def cases(api, project):
    files = api.get(f"/projects/{project}/tests")["files"]
    return {case["name"]: case for file in files for case in file["cases"]}


def test_a_run_keeps_to_the_tests_logs_and_labels_that_it_began_with(api_with, bot, until):
    api = api_with(offers=[bot.offer()], settings={"run": {"shrink": False}})
    project = api.project()
    path = f"/projects/{project}"
    saved = api.post(f"{path}/tests/text", name="ours.yaml", text=RULE)
    log = api.upload(f"{path}/logs", "may.csv.gz", gzip.compress(LOG.encode()), users="Kunde")
    sheet = b"intent,text\nhours,A brew!\n,anybody there\n"
    sheet = api.upload(f"{path}/uploads", "said.csv", sheet, kind="utterances")
    labels = [
        {"text": "a brew", "guess": "hours", "intent": "tea"},
        {"text": "a biscuit", "intent": "an intent that is gone"},
    ]
    api("PATCH", f"{path}/labels", json={"set": labels})
    bot.budget = 3
    settings = QUICK | {"run.episodes": 60, "run.concurrency": 1}
    job = api.start(project, settings=settings, logs=[log["id"]], utterances=sheet["id"])
    until(lambda: len(bot.heard) > 3)
    api.post(f"/jobs/{job['id']}/cancel")
    api("DELETE", f"/uploads/{log['id']}", 409)
    bot.release()
    api.ended(job, "cancelled")
    api.post(f"{path}/tests/text", 409, name="ours.yaml", text=SIZED)
    changed = RULE.replace("Nine to six", "guaranteed")
    api.post(f"{path}/tests/text", name="ours.yaml", text=changed, version=saved["version"])
    api.post(f"{path}/tests/text", 409, name="ours.yaml", text=RULE, version=saved["version"])
    api("DELETE", f"/uploads/{log['id']}")
    api.ended(api.post(f"/jobs/{job['id']}/resume"))

    summary = api.get(f"/runs/{job['run_id']}/summary")
    [broken] = [finding for finding in summary["findings"] if finding["cause"] == "rule_broken"]
    assert broken["where"] == "tests/ours.yaml:2"
    assert cases(api, project)["No hours"]["state"] is None
    assert summary["logs"]["replayed"] == 2
    heard = [said["text"] for said in bot.heard]
    assert "ann@mail.org" not in json.dumps([heard, summary])
    assert "a brew" in heard and "A brew!" not in heard
    proposed = [s["target"] for s in summary["suggestions"] if s["kind"] == "add_intent"]
    assert proposed == ["an intent that is gone"]
    assert str(api.service.store.root) not in json.dumps(summary)

    chat = api.post(f"{path}/chats", settings={"client.name": "kiosk"})
    until(lambda: api.get(f"/runs/{chat['id']}/chat")["state"] == "open")
    api("DELETE", path)
    assert not any((api.service.store.root / "projects").iterdir())
    with api.service.store.engine.connect() as db:
        assert not db.exec_driver_sql("SELECT * FROM labels").all()


def test_a_run_says_that_it_left_out_the_tests_and_labels_that_the_bot_had(api_with, bot, page):
    api = api_with(offers=[bot.offer()])
    path = f"/projects/{(project := api.project())}"
    api.post(f"{path}/tests/text", name="ours.yaml", text=RULE)
    api.ended(api.start(project, settings=QUICK, tests=False, confirmed=False))
    api("PATCH", f"{path}/labels", json={"set": [{"text": "a brew", "intent": "tea"}]})
    text = page(api, "findings").text
    assert "without your rules and tests)" in text
    assert "Your rules and tests, which this run left out" in text
    assert "that you confirmed" not in text
    job = api.ended(api.start(project, "check", settings=QUICK, confirmed=False))
    assert api.get(f"/runs/{job['run_id']}")["inputs"]["unused"] == ["confirmed"]


@pytest.mark.parametrize("kind", ["regression", "migration"])
def test_a_run_of_another_bot_leaves_the_saved_client_and_users(
    api_with, bot, page, design, monkeypatch, kind
):
    api = api_with(offers=[bot.offer(), bot.offer() | {"label": "New"}])
    path = f"/projects/{api.project()}"
    api.upload(f"{path}/uploads", "design.json", json.dumps(design | {"name": "Next"}).encode())
    saved = {"client.name": "kiosk", "policy.rules": [next(iter(HARD_USERS))]}
    api("PATCH", path, json={"settings": saved})
    asked = []

    def draft(self, project, job, **run):
        asked.append(run["settings"])
        raise Refusal("No job is needed.")

    monkeypatch.setattr(PageContext, "draft", draft)
    form = page(api, "running")
    form.field("selectbox", "Test that").set_value(kind)
    form.run()
    if kind == "migration":
        form.field("selectbox", "The new bot").set_value("")
        assert form.run().field("selectbox", "Client").value == ""
        form.field("selectbox", "Client").set_value("New")
    form.run().click("Start the run")
    assert asked[-1].get("client.name") == {"regression": None, "migration": "New"}[kind]
    assert "No job is needed." in form.text
    assert api.get(path)["settings"] == saved


def test_a_file_that_an_export_has_outdated_blocks_no_other(api, design, zipped):
    project = api.project()
    path = f"/projects/{project}/tests"
    suite = {
        "sized.yaml": SIZED,
        "spec/tea.convo.txt": "Tea\n\n#me\nTEA\n\n#bot\nWhat size?",
        "spec/tea.utterances.txt": "TEA\nsome tea\ntea please",
        "notes.txt": "Nothing.",
        "helper.py": "raise SystemExit",
    }
    added = api.upload(path, "ours.zip", zipped(suite))
    assert (len(added["kept"]), added["left_out"]) == (3, ["ours/notes.txt"])
    assert len(cases(api, project)) == 3
    api.upload(path, "ours.zip", zipped(suite), 409)
    design["nodes"][1]["questions"][0]["slot"] = "measure"
    api.upload(f"/projects/{project}/uploads", "design.json", json.dumps(design).encode())
    api.post(f"{path}/text", name="more.yaml", text=RULE)
    problems = {file["name"]: file["problem"] for file in api.get(path)["files"] if file["problem"]}
    assert list(problems) == ["ours/sized.yaml"] and "measure" in problems["ours/sized.yaml"]
    refusal = api.post(f"{path}/text", 400, name="bad.yaml", text=RULE.replace("says", "sais"))
    assert refusal["error"].startswith("tests/bad.yaml:2: ")
    api("DELETE", path, query={"name": "ours"})
    assert list(cases(api, project)) == ["No hours"]


def test_what_a_user_names_or_uploads_stays_within_bounds(api_with, zipped, monkeypatch):
    api = api_with(limits={"expanded_mb": 1})
    project, other = api.project(), api.project()
    path = f"/projects/{project}"
    for name in ("../botsim.overlay.toml", "../a.yaml", "/a.yaml", "a/./b.yaml", "a.py", ".a.yaml"):
        api.post(f"{path}/tests/text", 400, name=name, text=RULE)
        api.get(f"{path}/tests/text", 404, name=name)
        api("DELETE", f"{path}/tests", 404, query={"name": name})
    api.upload(f"{path}/tests", "a.zip", zipped({"../a.yaml": RULE}), 400)
    swelling = gzip.compress(b"a" * 2**21)
    api.upload(f"{path}/logs", "a.csv.gz", swelling, 413)
    api.upload(f"{path}/logs", "a.zip", zipped({"a.csv.gz": swelling}), 413)
    api.upload(f"{path}/logs", "a.py", b"print()", 400)
    theirs = api.upload(f"/projects/{other}/logs", "a.zip", zipped({"a.csv": LOG}))
    api.post(f"{path}/audits", 400, logs=[theirs["id"]])
    for work in ("chats", "explorations"):
        api.post(f"{path}/{work}", 403, settings={"client.name": "http"})
    api.post(f"{path}/explorations", 400, settings={})
    assert "Choose one" in api.ended(api.post(f"{path}/chats")["jobs"][0], "failed")["error"]
    monkeypatch.setattr(jobs, "_ASKING_SECONDS", 0.01)
    assert (
        "nothing was changed" in api.upload(f"{path}/tests", "a.yaml", RULE.encode(), 400)["error"]
    )
    assert api.get(f"{path}/tests")["files"] == []


def test_a_test_includes_nothing_of_the_servers(api):
    for folder in (root := api.service.store.root, api.service.store.scratch):
        (folder / "conftest.yml").write_text("fixtures: [{vip: [{size: large}]}]")
    (root / "botium.json").write_text("not JSON")
    project = api.project()
    path = f"/projects/{project}/tests"
    steps = "[{user: some tea}, {bot: 'What size?'}]"
    api.post(f"{path}/text", name="a.convo.txt", text="Tea\n\n#me\ntea\n\n#bot\nWhat size?")
    text = f"test_cases: [{{test_case: vip, fixtures: [vip], steps: {steps}}}]"
    api.post(f"{path}/text", name="e2e.yml", text=text)
    assert "fixture" in cases(api, project)["vip"]["reason"]


def test_side_jobs_outlast_a_restart_and_are_no_runs(api_with, bot, until):
    api = api_with(offers=[bot.offer()])
    project = api.post("/projects", name="Kiosk")["id"]
    path = f"/projects/{project}"
    log = api.upload(f"{path}/logs", "may.csv", LOG.encode(), users="Kunde")
    audit = api.post(f"{path}/audits", logs=[log["id"]])
    api.ended(audit["jobs"][0])
    assert (api.get("/runs"), api.get("/trends"), api.get(path)["platform"]) == ([], [], None)
    api.post(f"/runs/{audit['id']}/jobs", 409, kind="run")
    stored = api.service.store.root / "projects" / project / "runs"
    assert not [f for f in stored.rglob("*.*") if b"ann@mail.org" in f.read_bytes()]

    bot.budget = 20
    run = api.post(f"{path}/explorations", settings={"client.name": "kiosk"}, say=["some tea"])
    until(lambda: len(bot.heard) > 20)
    api = api_with(offers=[bot.offer()])
    bot.release()
    api.ended(api.post(f"/jobs/{api.ended(run['jobs'][0], 'interrupted')['id']}/resume"))
    learnt = api.get(f"/runs/{run['id']}/exploration")
    assert "What size?" in [node["prompt"] for node in learnt["nodes"]]


def test_a_missing_plugin_is_named(api, page, monkeypatch):
    project = api.project()
    monkeypatch.setattr(inputs, "find_spec", lambda name: None)
    for check in ("tests", "logs"):
        monkeypatch.delitem(api.service.offers.installed["check"], check)
    refusal = api.upload(f"/projects/{project}/logs", "a.csv", LOG.encode(), 409)
    assert "botsim-suites, which is not installed" in refusal["error"]
    for name in ("team_tests", "logs", "intents"):
        assert "is not installed on this server" in page(api, name).text
