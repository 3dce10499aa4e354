import json
import socket
import subprocess
import sys
import time

import psutil
import pytest

from botsim_clara.options import PoolOptions, ServerOptions
from botsim_clara.pool import PoolClient
from botsim_clara.server import ServerClient
from botsim_core import BotsimError, Session, TransportError

FILES = {
    "convos/chat.convo": (
        "Q: cheer up\nR: Gladly.\\^cheered.mood=5\n"
        "Q: how do you feel\nR: My mood is {mood}.\n"
        "Q: tell me why\nR: You asked me to.\\cheered; No reason.\n"
        "Q: toss a coin\nR: Heads.; Tails.; It rolled away.; On its edge.\n"
        "Q: break down\nR: Here is {nothing}.\n"
    ),
    "convos/odd.json": [{"starters": ["你好吗"], "replies": [{"text": 'A "quote",\na \\ and 🌿'}]}],
}


@pytest.fixture
def server(serve, write_bot):
    return serve(write_bot(FILES))


def wait_for(condition):
    deadline = time.monotonic() + 120
    while not (found := condition()):
        assert time.monotonic() < deadline
        time.sleep(0.05)
    return found


def has_ended(process):
    try:
        return process.status() == psutil.STATUS_ZOMBIE
    except psutil.NoSuchProcess:
        return True


def test_each_episode_starts_afresh_and_replies_arrive_whole(write_bot, talk):
    root = write_bot(FILES)
    before = {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}
    expected = {
        ("cheer up", "how do you feel"): "My mood is 5.",
        ("how do you feel",): "My mood is 1.",
        ("cheer up", "tell me why"): "You asked me to.",
        ("cheer up",): "Gladly.",
        ("tell me why",): "No reason.",
        ("analysis mode", "cheer up"): "Pardon?",
        ("你好吗",): 'A "quote",\na \\ and 🌿',
    }
    assert talk(root, *expected) == list(expected.values())
    assert before == {path: path.read_bytes() for path in root.rglob("*") if path.is_file()}


async def test_a_seed_fixes_the_draws_in_any_process_of_the_pool(write_bot):
    client = PoolClient(PoolOptions(processes=2), write_bot(FILES))
    try:
        users = [await client.open(Session(id=name, seed=7)) for name in ("a/1", "b 2")]
        first, second = [[await user.send("toss a coin") for _ in range(12)] for user in users]
        assert len(client.brains) == 2
    finally:
        await client.close()
    assert first == second
    assert len({turn.messages for turn in first}) > 1


async def test_a_dead_brain_is_reported_and_replaced(write_bot, scratch):
    client = PoolClient(PoolOptions(processes=1), write_bot(FILES))
    try:
        user = await client.open(Session(id="1"))
        processes = [psutil.Process(user.brain.process.pid)]
        listening = [c for c in processes[0].net_connections() if c.status == psutil.CONN_LISTEN]
        assert [c.laddr.ip for c in listening] == ["127.0.0.1"]
        with pytest.raises(TransportError, match="brain died of KeyError: 'nothing'") as died:
            await user.send("break down")
        assert died.value.crashed
        await user.close()

        user = await client.open(Session(id="2"))
        processes.append(psutil.Process(user.brain.process.pid))
        assert (await user.send("quit")).ended
        await user.close()

        # A process that is killed from outside is no fault of the bot.
        user = await client.open(Session(id="3"))
        processes.append(psutil.Process(user.brain.process.pid))
        assert (await user.send("cheer up")).messages == ("Gladly.",)
        processes[-1].kill()
        with pytest.raises(TransportError):
            await user.send("cheer up")
        await user.close()
    finally:
        await client.close()
    assert len(set(processes)) == 3
    assert all(map(has_ended, processes))
    assert list(scratch.iterdir()) == []


def test_no_process_outlives_a_run_that_is_killed(sound, scratch, tmp_path):
    command = [sys.executable, "-m", "botsim_core", "run", sound, "--out", "out"]
    flags = ["--episodes", "3000", "--set", "client.processes=2"]
    journal = tmp_path / "out" / "episodes.jsonl"
    with subprocess.Popen([*command, *flags], cwd=tmp_path) as run:
        try:
            wait_for(lambda: run.poll() or (journal.exists() and journal.stat().st_size))
            brains = psutil.Process(run.pid).children(recursive=True)
        finally:
            run.kill()
    assert len(brains) == 2
    wait_for(lambda: all(map(has_ended, brains)))
    assert list(scratch.iterdir()) == []


def test_a_bot_on_which_clara_cannot_start_is_refused_with_the_reason(write_bot, talk, scratch):
    event = {"metric": "mood", "type": "$gt", "level": "high", "response": "Hooray"}
    with pytest.raises(BotsimError, match="Clara does not start on .*TypeError"):
        talk(write_bot(FILES | {"events.json": [event]}), ["cheer up"])
    assert list(scratch.iterdir()) == []


async def test_a_running_server_is_reset_spared_and_watched(server):
    client = ServerClient(ServerOptions(url=server, patience=60))
    try:
        user = await client.open(Session(id="1"))
        assert (await user.send("cheer up")).messages == ("Gladly.",)
        user = await client.open(Session(id="2"))
        assert (await user.send("tell me why")).messages == ("No reason.",)
        assert (await user.send("how do you feel")).messages == ("My mood is 1.",)
        for command in ("QUIT", "analysis mode"):
            assert (await user.send(command)).halt.cause == "not_emulated"
        assert (await user.send("cheer up")).messages == ("Gladly.",)
    finally:
        await client.close()

    client = ServerClient(ServerOptions(url=server, patience=60))
    try:
        user = await client.open(Session(id="3"))
        user.patience = 1.5
        with pytest.raises(TransportError, match="brain died") as died:
            await user.send("break down")
        assert died.value.crashed
    finally:
        await client.close()

    client = ServerClient(ServerOptions(url=server, patience=0.2))
    try:
        with pytest.raises(TransportError, match="brain does not answer"):
            await client.open(Session(id="4"))
    finally:
        await client.close()


def test_an_unreachable_server_is_no_finding(botsim, sound, tmp_path):
    with socket.socket() as unheard:
        unheard.bind(("127.0.0.1", 0))
        url = f"client.url=http://127.0.0.1:{unheard.getsockname()[1]}"
        flags = ["--client", "clara", "--set", url, "--episodes", 1, "--out", "out"]
        result = botsim("run", sound, *flags)
    summary = json.loads((tmp_path / "out" / "summary.json").read_text(encoding="utf-8"))
    assert result.code == 3
    assert "cannot connect" in result.out + result.err
    assert [f for f in summary["findings"] if f["severity"] == "error"] == []
