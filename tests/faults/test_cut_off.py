"""Runs that are killed, interrupted or out of disk."""

import asyncio
import os
import resource
import shutil
import signal
import socket
import threading
from contextlib import closing
from pathlib import Path

import orders
import pytest
from rig import is_gone, summary, transcripts, until, workers_of

import botsim_core

WORKERS = pytest.mark.parametrize("workers", [1, 2])


@pytest.mark.parametrize(
    "moment", ["manifest.json", "paraphrases.jsonl", "goals.jsonl", "summary.json"]
)
def test_a_kill_between_any_two_stages_is_resumed(botsim, rig, unbroken, moment):
    process = rig.start(rig.command(local=True))
    until(Path("run", moment).exists)
    process.kill()
    process.wait()
    assert botsim(*rig.command("--resume", local=True)).code == 0
    assert Path("run/report.html").exists()
    assert transcripts("run") == unbroken()


@WORKERS
def test_a_killed_local_run_keeps_its_log_and_ends_as_an_unbroken_one(
    botsim, rig, unbroken, workers
):
    process = rig.start_and_hold(rig.command("--workers", workers, local=True), at=200)
    children = workers_of(process.pid)
    assert len(children) == (workers > 1) * workers
    until(Path("run/episodes.jsonl").read_bytes)
    process.kill()
    process.wait()
    until(lambda: all(map(is_gone, children)))
    rig.hold_at = None
    logged = Path("run/episodes.jsonl").read_bytes()
    assert botsim(*rig.command("--resume", local=True)).code == 0
    assert Path("run/episodes.jsonl").read_bytes().startswith(logged)
    assert transcripts("run") == unbroken()


@pytest.mark.parametrize("cut", [1, 2, 40, 1500, 10**6])
def test_a_log_that_is_torn_anywhere_is_resumed(botsim, rig, cut):
    botsim(*rig.command(local=True, episodes=8))
    whole, log = transcripts("run"), Path("run/episodes.jsonl")
    log.write_bytes(log.read_bytes()[:-cut])
    assert botsim(*rig.command("--resume", local=True, episodes=8)).code == 0
    assert transcripts("run") == whole


@WORKERS
def test_a_killed_live_run_sends_nothing_again(botsim, rig, workers):
    process = rig.start_and_hold(rig.command("--workers", workers))
    children = workers_of(process.pid)
    process.kill()
    process.wait()
    until(lambda: all(map(is_gone, children)))
    rig.hold_at = None
    with Path("run/started.txt").open("a") as started:
        started.write("flow-")
    assert "run.rerun_cut_off" in botsim(*rig.command("--resume")).out
    counts = summary("run")["episodes"]
    assert (counts["passed"], counts["error"], len(rig.sessions)) == (56, 4, 60)
    assert len(set(Path("run/started.txt").read_text().split()) & {*transcripts("run")}) == 60


@pytest.mark.parametrize("marked", [True, False])
def test_resuming_plays_what_the_bot_never_saw(botsim, rig, marked):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        address = f"client.url=http://127.0.0.1:{unheard.getsockname()[1]}"
        assert botsim(*rig.command(episodes=4, client=address)).code == 3
    log = Path("run/episodes.jsonl")
    if not marked:
        log.write_text(log.read_text().replace(',"undelivered":true', ""))
    # A kill on the way must not turn those that are left into conversations that were cut off.
    rig.hold_at = 1
    process = rig.start(rig.command("--resume", "--concurrency=1", episodes=4))
    until(lambda: rig.held)
    process.kill()
    process.wait()
    rig.hold_at = None
    botsim(*rig.command("--resume", episodes=4))
    counts = summary("run")["episodes"]
    assert (counts["passed"], counts["error"], len(rig.sessions)) == (3, 1, 4)


@pytest.mark.parametrize(
    ("name", "old", "new", "flags", "message"),
    [
        ("design.json", "How many", "How much", [], "changes its design"),
        ("run/design.json", "How many", "How much", [], "changes its design"),
        (
            "run/goals.jsonl",
            "item 1",
            "item 2",
            [],
            "the planned conversations in run have changed",
        ),
        ("design.json", "", "", ["--seed", 1], "changes its planned conversations"),
    ],
)
def test_a_changed_run_is_not_resumed(botsim, rig, name, old, new, flags, message):
    botsim(*rig.command(episodes=8))
    log = Path("run/episodes.jsonl").read_bytes()
    Path(name).write_text(Path(name).read_text().replace(old, new))
    result = botsim(*rig.command("--resume", *flags, episodes=8))
    assert (result.code, message in result.err) == (2, True)
    assert Path("run/episodes.jsonl").read_bytes() == log


def test_the_stage_alone_refuses_another_seed_and_goals_of_one_name(botsim, rig):
    botsim(*rig.command(episodes=8))
    assert (
        "changes its planned conversations"
        in botsim("simulate", "run", "--resume", "--set=run.seed=1").err
    )
    goals = Path("run/goals.jsonl")
    goals.write_text(goals.read_text() * 2)
    assert "two goals 'flow-1'" in botsim("simulate", "run", "--overwrite").err
    assert len(transcripts("run")) == 8


def assert_partial(rig, process):
    code, output = rig.finish(process)
    assert (code, "--resume" in output) == (130, True)
    assert summary("run")["partial"]
    assert summary("run")["verdict"]["exit_code"] == 3
    assert "on a partial run" in Path("run/report.html").read_text()


@pytest.mark.parametrize(
    ("workers", "local", "number"),
    [
        (1, False, signal.SIGINT),
        (2, False, signal.SIGINT),
        (2, True, signal.SIGINT),
        (1, False, signal.SIGTERM),
    ],
)
def test_ctrl_c_lets_open_conversations_finish(botsim, rig, unbroken, workers, local, number):
    command = rig.command("--workers", workers, local=local, episodes=120)
    process = rig.start_and_hold(command)
    rig.interrupt(process, number)
    if local:
        # Its workers hold goals ahead, until they hear that the run is stopping.
        rig.fault = lambda request, number: asyncio.sleep(0.1)
    rig.hold_at = None
    assert_partial(rig, process)
    assert len(rig.sessions) == summary("run")["episodes"]["passed"] < 60
    rig.fault = None
    assert botsim(*command, "--resume", "--workers=1").code == 0
    assert len(rig.sessions) == 120
    assert transcripts("run") == unbroken(episodes=120)


def test_ctrl_c_lets_a_function_return(rig):
    Path("slow.py").write_text(
        "import orders, signal\n"
        "heard = []\n"
        "def reply(session, text):\n"
        "    heard.append(text)\n"
        "    if len(heard) == 2:\n"
        "        signal.raise_signal(signal.SIGINT)\n"
        "    return orders.reply(session, text)\n"
    )
    shutil.copy(orders.__file__, ".")
    assert_partial(
        rig, rig.start(rig.command("--concurrency=1", client="client.target=slow:reply"))
    )
    assert [outcome for outcome, *_ in transcripts("run").values()] == ["passed"]


@pytest.mark.parametrize(
    ("workers", "number"), [(1, signal.SIGINT), (2, signal.SIGINT), (1, signal.SIGTERM)]
)
def test_a_second_ctrl_c_or_a_lone_sigterm_cuts_them_off(botsim, rig, unbroken, workers, number):
    flags = ("--workers", workers, "--set=run.timeout=3600")
    process = rig.start_and_hold(rig.command(*flags, local=True))
    children = workers_of(process.pid)
    rig.interrupt(process, number)
    if number == signal.SIGINT:
        os.killpg(process.pid, number)
    assert_partial(rig, process)
    assert all(map(is_gone, children))
    rig.hold_at = None
    assert botsim(*rig.command("--resume", "--workers", 1, local=True)).code == 0
    assert transcripts("run") == unbroken()


@pytest.mark.parametrize(("waits", "threads"), [(False, False), (False, True), (True, False)])
def test_a_second_ctrl_c_cuts_a_function_off_and_does_not_judge_its_apology(rig, waits, threads):
    Path("stuck.py").write_text(
        "import asyncio, pathlib, time\n"
        f"{'async ' * waits}def reply(session, text):\n"
        "    try:\n"
        "        pathlib.Path('called').touch()\n"
        f"        {'await asyncio' if waits else 'time'}.sleep(3600)\n"
        "    except:\n"
        "        return ['Sorry, I can only take orders.']\n"
    )
    flags = ("--set=run.timeout=3600", f"--set=client.threads={threads}")
    process = rig.start(rig.command(*flags, client="client.target=stuck:reply"))
    until(Path("called").exists)
    rig.interrupt(process)
    process.send_signal(signal.SIGINT)
    assert_partial(rig, process)
    assert transcripts("run") == {}


def test_ctrl_c_stops_a_run_that_a_notebook_began(rig, caplog):
    async def interrupt(request, number):
        if number == 20:
            signal.pthread_kill(threading.main_thread().ident, signal.SIGINT)
            while "Stopping once" not in caplog.text:
                await asyncio.sleep(0.005)

    async def cell():
        settings = {"client.url": rig.url, "run.concurrency": 1}
        with pytest.raises(KeyboardInterrupt):
            botsim_core.run("design.json", "run", settings=settings)

    rig.fault = interrupt
    before = signal.signal(signal.SIGINT, signal.default_int_handler)
    try:
        with closing(asyncio.new_event_loop()) as loop:
            loop.run_until_complete(cell())
    finally:
        signal.signal(signal.SIGINT, before)
    assert summary("run")["partial"]
    assert summary("run")["episodes"]["passed"] == len(rig.sessions)


@pytest.mark.parametrize(
    ("room", "full"), [(20_000, "goals.jsonl"), (45_000, "episodes.jsonl"), (10**5, "report.html")]
)
def test_a_full_disk_is_named_and_the_folder_resumes(botsim, rig, unbroken, room, full):
    def limit():
        resource.setrlimit(resource.RLIMIT_FSIZE, (room, room))

    code, output = rig.finish(rig.start(rig.command(local=True), preexec_fn=limit))
    assert (code, output.count("\n")) == (2, 1)
    assert f"Cannot write run/{full}: File too large" in output
    assert botsim(*rig.command("--resume", local=True)).code == 0
    assert transcripts("run") == unbroken()


def test_two_runs_cannot_write_one_folder(botsim, rig):
    process = rig.start_and_hold(rig.command())
    for args in (rig.command("--resume"), rig.command("--overwrite"), ["report", "run"]):
        result = botsim(*args)
        assert (result.code, "Another run is writing" in result.err) == (2, True)
    rig.hold_at = None
    assert rig.finish(process)[0] == 0
    assert len(transcripts("run")) == len(rig.sessions) == 60
