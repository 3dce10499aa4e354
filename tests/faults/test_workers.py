"""`--workers`: the same episodes, the same limits, and deaths."""

import os
import shutil
import sys
import threading
from concurrent.futures import wait
from contextlib import suppress
from functools import partial
from pathlib import Path

import orders
import psutil
import pytest
from rig import is_gone, summary, transcripts, until, workers_of

from botsim_core import Log
from botsim_core.plugins.registry import Registry
from botsim_core.workers import dispatch, spare_cores
from botsim_core.workers.process import WorkerProcess

DEMOS = {p.name: p.demo for p in Registry.discover().of_kind("parser") if p.demo}


@pytest.mark.parametrize("name", DEMOS)
def test_a_seed_gives_the_same_episodes_and_findings(botsim, name):
    demo = DEMOS[name]
    args = ["run", demo.source, "--episodes", 40, "--set=run.shrink=false"]
    args += [f"--set={key}={value}" for key, value in demo.settings.items()]
    args += ["--against", demo.against] if demo.against else []
    botsim(*args, "--out", "one")
    botsim(*args, "--out", "two", "--workers", 2)
    assert transcripts("one") == transcripts("two")
    assert summary("one")["findings"] == summary("two")["findings"]


def test_the_clients_concurrency_holds_for_the_whole_run(botsim, rig):
    rig.await_workers(2)
    assert botsim(*rig.command("--workers=2", "--set=client.concurrency=3")).code == 0
    assert rig.most_waiting == 3


def test_the_clients_rate_holds_for_the_whole_run(botsim, rig):
    rig.await_workers(2)
    assert botsim(*rig.command("--workers=2", "--set=client.rate=40", episodes=20)).code == 0
    # A request may be held up on its way, and so come nearer to the next.
    assert rig.times[-1] - rig.times[20] > 0.8 * len(rig.times[20:]) / 40


def test_a_local_bots_goals_outlive_a_worker(rig, unbroken):
    process = rig.start_and_hold(rig.command("--workers=2", local=True))
    workers_of(process.pid)[0].kill()
    rig.hold_at = None
    assert rig.finish(process)[0] == 0
    assert transcripts("run") == unbroken()


def test_a_live_bots_conversations_die_with_their_worker(botsim, rig):
    process = rig.start_and_hold(rig.command("--workers=2"))
    victim = workers_of(process.pid)[0]
    victim.kill()
    until(lambda: is_gone(victim))
    rig.hold_at = None
    code, output = rig.finish(process)
    assert (code, "lost in 2 conversations: a worker died" in output) == (0, True)
    assert summary("run")["episodes"]["passed"] == 58
    botsim(*rig.command("--resume"))
    assert len(rig.sessions) == len(transcripts("run")) == 60
    botsim(*rig.command("--resume", "--workers=1", "--set=run.rerun_cut_off=true"))
    assert (summary("run")["episodes"]["passed"], len(rig.sessions)) == (60, 62)


def test_a_frozen_worker_is_replaced(botsim, rig, unbroken, monkeypatch):
    monkeypatch.setattr(dispatch, "FROZEN_SECONDS", 0)

    async def freeze(request, number):
        if number == 100:
            threading.Thread(target=lambda: [w.suspend() for w in workers_of(os.getpid())]).start()

    rig.fault = freeze
    flags = ("--set=executor.name=processes", "--set=run.timeout=2")
    assert botsim(*rig.command(*flags, local=True)).code == 0
    assert len(rig.workers) > 1
    assert transcripts("run") == unbroken()


def function(body):
    shutil.copy(orders.__file__, "shop.py")
    Path("odd.py").write_text(
        f"import os, sys, shop\ndef reply(session, text):\n    {body}\n"
        "    return shop.reply(session, text)\n"
    )
    return "client.target=odd:reply"


@pytest.fixture(autouse=True)
def fresh_modules():
    yield
    sys.modules.pop("odd", None)


def test_a_goal_that_kills_every_worker_is_the_only_error(botsim, rig, unbroken):
    whole = unbroken(episodes=12)
    lines = [(name, line["text"]) for name, (*_, lines) in whole.items() for line in lines]
    code = next(text for _, text in lines if text.startswith("K"))
    fatal = {name: ("error", "transport", []) for name, text in lines if code in text}
    client = function(f"{code!r} in text and os._exit(7)")
    botsim(*rig.command("--workers=2", episodes=12, local=True, client=client))
    assert transcripts("run") == whole | fatal
    assert "ended with status 7" in summary("run")["undecided"][0]["detail"]


def test_a_bot_may_print_and_read(botsim, rig):
    client = function("print(text, sys.stdin.read())")
    assert botsim(*rig.command("--workers=2", episodes=4, client=client)).code == 0


def test_what_a_bot_has_forked_hides_no_death_and_ends_with_its_worker(botsim, rig):
    client = function("import forking")
    Path("forking.py").write_text(
        "import os, pathlib, time\n"
        "first = not any(pathlib.Path().glob('*.pid'))\n"
        "if not (child := os.fork()):\n"
        "    time.sleep(600)\n"
        "pathlib.Path(f'{child}.pid').touch()\n"
        "first and os._exit(7)\n"
    )
    flags = ("--set=executor.name=processes", "--concurrency=1")
    botsim(*rig.command(*flags, episodes=2, client=client))
    assert "ended with status 7" in summary("run")["undecided"][0]["detail"]
    first, second = (int(file.stem) for file in Path().glob("*.pid"))
    for pid in first, second:
        with suppress(psutil.NoSuchProcess):
            until(partial(is_gone, psutil.Process(pid)))


def test_a_worker_that_is_still_starting_ends_with_its_run(rig):
    Path("heavy.py").write_text(
        "import pathlib, sys, time\n"
        "reply = print\n"
        "if 'workers' in sys.argv[0].rpartition('botsim_core')[2]:\n"
        "    pathlib.Path('loading').touch()\n"
        "    time.sleep(600)\n"
    )
    flag = "--set=executor.name=processes"
    process = rig.start(rig.command(flag, episodes=2, client="client.target=heavy:reply"))
    until(Path("loading").exists)
    [worker] = workers_of(process.pid)
    process.kill()
    until(lambda: is_gone(worker))


def test_a_worker_that_never_confirms_its_end_holds_nothing_up(botsim, rig, monkeypatch):
    close, released = dispatch.WorkerProcess.close, threading.Event()
    monkeypatch.setattr(dispatch, "_CLOSING_SECONDS", 0)
    monkeypatch.setattr(dispatch.WorkerProcess, "close", lambda w: released.wait() and close(w))
    try:
        assert botsim(*rig.command("--set=executor.name=processes", episodes=12)).code == 0
    finally:
        released.set()
    until(lambda: not workers_of(os.getpid()))


def test_workers_that_cannot_start_get_one_message(botsim, rig, monkeypatch):
    monkeypatch.setattr("sys.executable", shutil.which("false"))
    result = botsim(*rig.command("--workers=2"))
    assert result.code == 2
    assert "No worker could be started: it ended with status 1" in result.err


@pytest.fixture
def helped(monkeypatch):
    """Count a short run as long, and hold this process back until its worker has played or died.

    Return the conversations that the worker played.
    """
    played = []
    serve = spare_cores._Helper.serve

    def serving(helper, goals, log):
        noting = Log(record=lambda episode: (played.append(episode), log.record(episode)))
        while not played and helper._reply is not None:
            wait([helper._reply])
            serve(helper, goals, noting)
        serve(helper, goals, noting)

    monkeypatch.setattr(spare_cores, "GOALS_PER_WORKER", 50)
    monkeypatch.setattr(spare_cores, "cores", lambda: 2)
    monkeypatch.setattr(spare_cores._Helper, "serve", serving)
    return played


TRAVEL = ("run", DEMOS["flowbot"].source, "--episodes", 80, "--set=run.shrink=false")


@pytest.mark.parametrize("dies", [False, True])
def test_a_spare_core_changes_no_result_whatever_becomes_of_its_worker(
    botsim, helped, monkeypatch, dies
):
    botsim(*TRAVEL, "--out", "one", "--workers", 1)
    assert not helped
    exchange, requests = WorkerProcess.exchange, []

    def exchanging(worker, request):
        requests.append(request)
        if dies and len(requests) == 2:
            worker._process.kill()
            worker._process.wait()
        return exchange(worker, request)

    monkeypatch.setattr(WorkerProcess, "exchange", exchanging)
    botsim(*TRAVEL, "--out", "two")

    assert bool(helped) != dies
    assert transcripts("one") == transcripts("two")
    assert summary("one")["findings"] == summary("two")["findings"]
    assert not workers_of(os.getpid())


def test_no_spare_core_gets_a_copy_of_the_teams_own_bot(botsim, rig, helped):
    assert botsim(*rig.command(local=True, episodes=60)).code == 0
    assert not helped
