import json

import pytest

from botsim_web.db.tables import RunRow


def edit(path, **changes):
    path.write_text(json.dumps(json.loads(path.read_text()) | changes))


def test_the_command_imports_beside_a_running_server(database, api, botsim, cli_run):
    done = botsim("web", "import", cli_run, "--data", "data", "--project", "Shop")
    assert "is now run 1 of 'Shop'" in done.out
    (run,) = api.get("/runs")
    summary = json.loads((cli_run / "summary.json").read_text())
    assert (run["origin"], run["stage"], run["project_name"]) == ("import", "report", "Shop")
    assert run["result"]["episodes"] == summary["episodes"]["total"]
    assert run["created_at"] == json.loads((cli_run / "manifest.json").read_text())["created"]
    assert api.get(f"/runs/{run['id']}/files/report.html") == (cli_run / "report.html").read_bytes()
    for split in ("all", "eval"):
        rates = {
            intent: figures["passed"]["count"]
            for intent, figures in summary["metrics"][split]["intents"].items()
            if figures["passed"]["total"]
        }
        points = api.get("/trends", by_intent=True, split=split, project=run["project_id"])
        assert {point["intent"]: point["count"] for point in points} == rates != {}
    again = botsim("web", "--data", "data", "import", cli_run, "--project", "Shop")
    assert again.code == 2
    assert "already imported, as run 1" in again.err


def test_an_imported_manifest_names_nothing_on_the_server(api, cli_run, zipped, tmp_path):
    (tmp_path / "private.toml").write_text('[values]\n"private words" = ["x"]\n')
    settings = {"run": {"overlay": str(tmp_path / "private.toml")}, "report": {"formats": ["x"]}}
    settings["parser"] = {"domain": str(tmp_path)}
    edit(cli_run / "manifest.json", settings=settings)
    run = "/runs/" + api.upload("/imports", "made.zip", zipped(cli_run))["id"]
    for kind in ("run", "simulate", "parse"):
        assert "cannot be played again" in api.post(f"{run}/jobs", 409, kind=kind)["error"]
    api.ended(api.post(f"{run}/jobs", kind="report"))
    assert api.get(f"{run}/summary")["stale"] == []
    # The manifest's source is a real export on this machine, and must not be read.
    error = api.ended(api.post(f"{run}/jobs", kind="fixes"), "failed")["error"]
    assert "Upload the bot's export first" in error


def test_an_import_remembers_the_checks_that_were_off(api, cli_run, zipped, page):
    off = ["dead_end", "number_agreement", "not_installed"]
    edit(cli_run / "manifest.json", settings={"checks": {"disabled": [*off, "/etc/x", 3]}})
    run = api.upload("/imports", "made.zip", zipped(cli_run))
    for kind in ("report", "html"):
        api.ended(api.post(f"/runs/{run['id']}/jobs", kind=kind))
    assert b"Switched off" in api.get(f"/runs/{run['id']}/files/report.html")
    stored = api.service.store.run(api.service.store.get(RunRow, run["id"]))
    assert list(stored.manifest.settings["checks"]["disabled"]) == off
    text = page(api, "findings").text
    assert 'Checks that are switched off: "Number agreement", "Not installed"' in text
    assert 'if a conversation meets them: "Dead end"' in text


def test_an_imported_migration_is_no_verdict_on_the_old_bot(api, cli_run, zipped, page):
    edit(cli_run / "manifest.json", migration=True)
    api.upload("/imports", "made.zip", zipped(cli_run))
    history = page(api, "history").app
    assert list(history.dataframe[0].value["Verdict"]) == ["Failed (migration)"]
    assert not history.get("vega_lite_chart")


@pytest.mark.parametrize(
    ("spoil", "told"),
    [
        (lambda run: (run / "summary.json").unlink(), "it has no summary.json"),
        (lambda run: (run / "episodes.jsonl").write_text("{\n"), "episodes.jsonl, line 1"),
        (lambda run: (run / "episodes.jsonl").write_text(""), "does not fit its conv"),
        (lambda run: edit(run / "manifest.json", format=99), "Upgrade"),
        (lambda run: edit(run / "manifest.json", created="May"), "created is not a date"),
        (lambda run: edit(run / "manifest.json", audit=True), "add the logs under Logs"),
        (lambda run: edit(run / "summary.json", episodes={}), "lacks the count"),
        (lambda run: edit(run / "summary.json", turns=10**30), "out of range"),
    ],
)
def test_a_wrong_folder_is_refused_and_leaves_nothing(api, cli_run, zipped, spoil, told):
    spoil(cli_run)
    error = api.upload("/imports", "made.zip", zipped(cli_run), 400)["error"]
    assert error.startswith("made.zip")
    assert told in error
    assert api.get("/projects") == []


def test_a_run_in_two_languages_is_imported_whole(api, botsim, zipped, tmp_path):
    said = {"en": ("hello", "Welcome."), "fr": ("bonjour", "Bienvenue.")}
    messages = [{"type": "0", "lang": code, "speech": text} for code, (_, text) in said.items()]
    files = {
        "agent.json": {"language": "en", "supportedLanguages": ["fr"]},
        "intents/greet.json": {"name": "greet", "responses": [{"messages": messages}]},
    }
    for code, (text, _) in said.items():
        files[f"intents/greet_usersays_{code}.json"] = [{"data": [{"text": text}]}]
    (tmp_path / "agent.zip").write_bytes(zipped({k: json.dumps(v) for k, v in files.items()}))
    botsim("run", "agent.zip", "--out=made", "--episodes=4")
    run = "/runs/" + api.upload("/imports", "made.zip", zipped(tmp_path / "made"))["id"]
    api.ended(api.post(f"{run}/jobs", kind="report"))
    assert list(api.get(f"{run}/summary")["languages"]) == ["en", "fr"]
    assert api.get(f"{run}/episodes", language="fr")["total"] == 2
    assert [finding["languages"] for finding in api.get(f"{run}/review")["lint"]] == [["en", "fr"]]
