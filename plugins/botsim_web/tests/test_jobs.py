SETTINGS = {"client.name": "kiosk", "run.episodes": 20, "run.concurrency": 1, "run.timeout": 300}


def test_progress_cancel_and_resume(api_with, bot, until):
    api, bot.budget = api_with(offers=[bot.offer()], limits={"jobs": 1, "queue": 2}), 12
    project = api.project()
    job, waiting = (api.start(project, settings=SETTINGS) for _ in range(2))
    path, run = f"/jobs/{job['id']}", f"/runs/{job['run_id']}"
    until(lambda: len(bot.heard) > bot.budget)
    played = len(api.episodes(job))
    until(lambda: api.get(path)["done"] == played)
    assert (api.get(path)["step"], api.get(path)["total"]) == ("simulate", 20)
    assert api.get(f"/jobs/{waiting['id']}")["state"] == "queued"
    third = api.post(f"/projects/{project}/runs", settings=SETTINGS)["id"]
    assert "Try again later" in api.post(f"/runs/{third}/jobs", 409)["error"]
    for method, busy in [
        ("POST", f"{run}/jobs"),
        ("DELETE", run),
        ("DELETE", f"/projects/{project}"),
    ]:
        assert "A job is at work" in api(method, busy, 409)["error"]
    api.post(f"{path}/resume", 409)

    assert api.post(f"/jobs/{waiting['id']}/cancel")["state"] == "cancelled"
    api.post(f"{path}/cancel")
    api.ended(job, "cancelled")
    result = api.get(run)["result"]
    assert (result["partial"], result["episodes"]) == (True, played)
    assert result["exit_code"] != 0
    assert "report.html" in api.get(run)["files"]

    bot.release()
    done = api.ended(api.post(f"{path}/resume"))
    assert (api.get(run)["result"]["partial"], api.get(run)["result"]["episodes"]) == (False, 20)
    assert "ended already" in api.post(f"/jobs/{done['id']}/cancel", 409)["error"]


def test_a_job_is_stopped_at_its_limit(api_with, bot):
    api, bot.budget = api_with(offers=[bot.offer()], limits={"job_minutes": 0.001}), 0
    job = api.start(api.project(), settings=SETTINGS)
    assert "limit of 0.001 minutes" in api.ended(job, "failed")["error"]
