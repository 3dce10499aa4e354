"""Each test that takes `database` runs on SQLite and on PostgreSQL."""

import json
import os
import signal
import socket
from concurrent.futures import ThreadPoolExecutor

import pytest
import sqlalchemy as sa
from alembic import command
from alembic.autogenerate import compare_metadata
from alembic.migration import MigrationContext

from botsim_core import BotsimError
from botsim_web.db import connect, migrations
from botsim_web.db.tables import Job, Row
from botsim_web.store import take_number

SETTINGS = {"client.name": "kiosk", "run.episodes": 40, "run.concurrency": 1, "run.timeout": 300}


def test_the_migrations_make_the_tables_and_unmake_them(database, tmp_path):
    engine = connect(os.environ["DATABASE_URL"], tmp_path / "unused.db")
    assert engine.name == database
    with engine.begin() as connection:
        assert compare_metadata(MigrationContext.configure(connection), Row.metadata) == []
        inspector = sa.inspect(connection)
        for name, table in Row.metadata.tables.items():
            found = {key["name"] for key in inspector.get_foreign_keys(name)}
            assert found == {key.name for key in table.foreign_key_constraints}
        command.downgrade(migrations(connection), "base")
        assert sa.inspect(connection).get_table_names() == ["alembic_version"]
        connection.exec_driver_sql("INSERT INTO alembic_version VALUES ('9999')")
    engine.dispose()
    with pytest.raises(BotsimError, match="newer BotSIM"):
        connect(os.environ["DATABASE_URL"], tmp_path / "unused.db")


def test_writers_at_once_lose_nothing(database, api):
    project, store = api.project(), api.service.store

    def write(n):
        api("PATCH", f"/projects/{project}/overlay", json={"set": {"values": {f"slot{n}": ["x"]}}})
        api.post(f"/projects/{project}/runs")
        with store.begin() as db:
            return take_number(db, project)

    with ThreadPoolExecutor(8) as pool:
        assert sorted(pool.map(write, range(16))) == list(range(1, 17))
    assert len(api.get(f"/projects/{project}/overlay")["values"]) == len(api.get("/runs")) == 16
    run = api.get("/runs")[0]["id"]
    store.add(Job(run_id=run, kind="run", state="done"))
    store.add(Job(run_id=run, kind="run"))
    with pytest.raises(sa.exc.IntegrityError):
        store.add(Job(run_id=run, kind="report"))


def test_any_name_is_kept_and_a_deletion_leaves_nothing(database, api, cli_run, zipped):
    odd = "\\u0000'; DROP TABLE runs; --" + os.urandom(4000).hex()
    summary = cli_run / "summary.json"
    summary.write_text(summary.read_text().replace('"rent":', f'"{odd}\\ud800":'))
    data = json.loads(summary.read_text())
    data["verdict"]["reasons"] = ["\0\ud800"]
    summary.write_text(json.dumps(data))
    project = api.project()
    api.post(f"/projects/{project}/runs")
    api.upload("/imports", "made.zip", zipped(cli_run), project=project)
    intents = [point["intent"] for point in api.get("/trends", by_intent=True)]
    assert f"\ufffd{odd[6:]}\ufffd" in intents
    assert api.get("/runs")[-1]["result"]["reasons"][0] == "\0\ud800"
    api("DELETE", f"/projects/{project}")
    store = api.service.store
    assert not [table for table in Row.metadata.sorted_tables if store.all(sa.select(table))]
    assert not list(store.root.glob("projects/*"))


def test_two_jobs_at_once_and_a_kill_lose_nothing(database, serve, api_with, bot, until, gone):
    """One job's process is killed, and then the server under the other."""
    server = serve(offers=[bot.offer()])
    api, bot.budget = server.api, 30
    projects = api.project(), api.project()
    jobs = [api.start(project, settings=SETTINGS) for project in projects]
    until(lambda: len(bot.heard) == bot.budget + 2)
    assert [api.get(f"/jobs/{job['id']}")["state"] for job in jobs] == ["running", "running"]
    before = [api.episodes(job) for job in jobs]
    assert 0 < sum(map(len, before)) < 40

    workers = server.family()
    assert len(workers) == 2
    workers[0].kill()

    def states():
        return sorted(api.get(f"/jobs/{job['id']}")["state"] for job in jobs)

    until(lambda: states() == ["interrupted", "running"])
    server.signal(signal.SIGKILL)
    until(lambda: gone(workers))

    api = api_with(offers=[bot.offer()])
    assert states() == ["interrupted", "interrupted"]
    assert [api.episodes(job) for job in jobs] == before
    bot.release()
    for again in [api.post(f"/jobs/{job['id']}/resume") for job in jobs]:
        api.ended(again)
    after = [api.episodes(job) for job in jobs]
    for job, old, new in zip(jobs, before, after, strict=True):
        assert new[: len(old)] == old
        assert len({episode["id"] for episode in new}) == len(new) == 40
        result = api.get(f"/runs/{job['run_id']}")["result"]
        assert (result["episodes"], result["unreached"], result["unfinished"]) == (40, 0, False)
    assert [e["transcript"] for e in after[0]] == [e["transcript"] for e in after[1]]


def test_a_database_that_is_not_there_keeps_its_password(tmp_path):
    with socket.socket() as closed:
        closed.bind(("127.0.0.1", 0))
        address = f"postgres://me:hidden@127.0.0.1:{closed.getsockname()[1]}/botsim"
        for url, told in {
            address: "Cannot use the database",
            "mysql://me:hidden@/x": "must look like",
            "hidden": "must look like",
            "sqlite://": "must name a file",
        }.items():
            with pytest.raises(BotsimError, match=told) as refusal:
                connect(url, tmp_path / "unused.db")
            assert "hidden" not in str(refusal.value)
