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
    for _ in range(2):
        api.post(f"{path}/cancel")
    api.ended(job, "cancelled")
    result = api.get(run)["result"]
    assert (result["unfinished"], result["episodes"]) == (True, played)
    assert result["exit_code"] != 0
    assert "report.html" in api.get(run)["files"]

    bot.release()
    done = api.ended(api.post(f"{path}/resume"))
    assert (api.get(run)["result"]["unfinished"], api.get(run)["result"]["episodes"]) == (False, 20)
    assert "ended already" in api.post(f"/jobs/{done['id']}/cancel", 409)["error"]


def test_cancelling_lets_the_open_conversation_finish(api_with, bot, until, capfd):
    api, bot.budget = api_with(offers=[bot.offer(local=False)]), 12
    job = api.start(api.project(), settings=SETTINGS)
    until(lambda: len(bot.heard) > bot.budget)
    api.post(f"/jobs/{job['id']}/cancel")
    until(lambda: "Stopping once" in capfd.readouterr().err)
    bot.release()
    api.ended(job, "cancelled")
    result = api.get(f"/runs/{job['run_id']}")["result"]
    assert result["episodes"] == len({message["session"] for message in bot.heard}) < 20
    assert (result["unfinished"], result["unreached"]) == (True, 0)


def test_a_plain_resume_does_not_play_again_what_was_cut_off(api_with, bot, until, page):
    api, bot.budget = api_with(offers=[bot.offer(local=False)]), 4
    job = api.start(api.project(), settings=SETTINGS | {"run.episodes": 8, "run.concurrency": 2})
    until(lambda: len(bot.heard) == bot.budget + 2)
    for _ in range(2):
        api.post(f"/jobs/{job['id']}/cancel")
    api.ended(job, "cancelled")
    run = f"/runs/{job['run_id']}"
    assert api.get(run)["cut_off"] == 2

    bot.release()
    done = api.ended(api.post(f"/jobs/{job['id']}/resume"))
    assert (api.get(run)["cut_off"], api.get(run)["result"]["unreached"]) == (2, 2)
    api.post(f"/jobs/{done['id']}/resume", 409)
    text = page(api, "findings").text
    assert "cut off" in text
    assert "rerun_cut_off" not in text
    assert "Replay what was cut off" in page(api, "running").buttons


def test_a_job_is_stopped_at_its_limit(api_with, bot):
    api, bot.budget = api_with(offers=[bot.offer()], limits={"job_minutes": 0.001}), 0
    job = api.start(api.project(), settings=SETTINGS)
    assert "limit of 0.001 minutes" in api.ended(job, "failed")["error"]


def test_a_run_during_which_the_bot_went_down_can_be_resumed(api_with, bot):
    api, bot.budget, bot.failing = api_with(offers=[bot.offer()]), 4, True
    job = api.ended(api.start(api.project(), settings=SETTINGS | {"run.episodes": 40}))
    run = f"/runs/{job['run_id']}"
    before = api.get(run)["result"]
    assert (before["exit_code"], before["unfinished"]) == (3, True)
    assert before["reasons"] == api.get(f"{run}/summary")["verdict"]["reasons"]
    assert "went down" in before["reasons"][0]
    assert [point["unfinished"] for point in api.get("/trends")] == [True]

    bot.release()
    done = api.ended(api.post(f"/jobs/{job['id']}/resume"))
    after = api.get(run)["result"]
    assert (after["unfinished"], after["episodes"]) == (False, 40)
    assert after["conclusive"] > before["conclusive"]
    assert "nothing to resume" in api.post(f"/jobs/{done['id']}/resume", 409)["error"]
