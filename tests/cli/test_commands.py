"""The commands, and the files of the contract."""

import asyncio
import json
import subprocess
import sys
import zipfile
from pathlib import Path

import botsim_core

CLIENT = ("--client", "python", "--set", "client.target=the_bot:reply")


def transcripts(run):
    return {episode["id"]: episode["transcript"] for episode in run.episodes}


def test_the_demo_finds_its_four_faults(botsim):
    assert botsim("demo", "--out", "run").code == 0
    findings = json.loads(Path("run/summary.json").read_text())["findings"]
    assert {(f["cause"], f["where"]) for f in findings if f["severity"] == "error"} == {
        ("intent_missed", "design.json, intent rent"),
        ("entity_missed", "design.json, entity part"),
        ("wrong_route", "design.json, transition weekly_rate"),
        ("unfilled_placeholder", "design.json, transition order_found"),
    }


def test_each_run_gets_a_new_folder(botsim):
    assert botsim("demo").code == botsim("demo").code == 0
    assert len(list(Path("botsim-runs").glob("*/report.html"))) == 2


def test_the_run_folder_keeps_the_contract(play, Shop):
    bot = Shop()
    bot.shipped = lambda number: "Order None has shipped."
    run = play(bot)
    names = """manifest.json design.json act_map.json ontology.json goals.jsonl episodes.jsonl
        summary.json report.html junit.xml""".split()
    assert {path.name for path in run.folder.iterdir()} >= set(names)
    design = json.loads((run.folder / "design.json").read_text())
    assert design.keys() >= {"intents", "entities", "nodes", "transitions", "warnings"}
    summary = run.summary
    assert summary["format"] == 1
    assert summary["turns"] == len(bot.heard)
    assert summary["simulation_seconds"] > 0
    outcomes = [episode["outcome"] for episode in run.episodes]
    counts = {o: outcomes.count(o) for o in ("passed", "failed", "warned", "inconclusive", "error")}
    assert summary["episodes"] == {"total": len(outcomes), **counts}
    assert summary["coverage"]["intents"] == {"covered": 4, "reachable": 4, "total": 4}
    [finding] = run.errors
    assert finding["count"] == counts["failed"]
    assert all(finding[key] for key in ("cause", "severity", "where", "message", "suggestion"))


def test_the_act_map_marks_how_a_dialog_opens_and_ends(play, Shop, shop):
    shop["nodes"][1]["dialog"] = "tracking"
    folder = play(Shop(), "--episodes", 1).folder
    assert json.loads((folder / "act_map.json").read_text())["dialogs"]["tracking"] == {
        "inform": ["Let me help you with that order.", "Order {number} has shipped."],
        "intent_success_message": ["Let me help you with that order."],
        "request_number": ["What is the order number?"],
        "request_email": ["Which email address did you order with?"],
        "dialog_success_message": ["Order {number} has shipped."],
    }


def test_the_stages_give_what_run_gives(botsim, play, Shop):
    whole = play(Shop(), paraphrases=2)
    assert botsim("parse", "design.json", "--out", "staged").code == 0
    for stage in (["paraphrase"], ["goals"], ["simulate", *CLIENT], ["report", "--check"]):
        assert botsim(*stage, "staged").code == 0
    assert transcripts(whole._replace(folder=Path("staged"))) == transcripts(whole)


def test_episodes_runs_exactly_that_many_with_coverage_first(play, Shop):
    assert len(play(Shop(), "--episodes", 300).episodes) == 300
    short = play(Shop(), "--episodes", 6)
    assert len(short.episodes) == 6
    assert short.summary["coverage"]["transitions"]["covered"] == 8


def test_one_seed_gives_the_same_users_at_any_concurrency(play, Shop):
    def run(seed, concurrency):
        bot = Shop()

        async def reply(session, text):
            await asyncio.sleep(hash(session) % 3 / 1000)
            return bot(session, text)

        flags = ("--seed", seed, "--concurrency", concurrency, "--episodes", 90)
        return transcripts(play(reply, *flags, paraphrases=2))

    assert run(7, 1) == run(7, 64) != run(8, 64)


def test_goals_do_not_depend_on_the_process(tmp_path):
    for number in "12":
        command = [sys.executable, "-m", "botsim_core", "demo", "--out", number]
        subprocess.run(command, cwd=tmp_path, env={"PYTHONHASHSEED": number}, check=True)
    assert (tmp_path / "1/goals.jsonl").read_text() == (tmp_path / "2/goals.jsonl").read_text()


def test_a_zip_and_an_earlier_runs_design_are_sources(botsim, play, Shop):
    first = play(Shop())
    with zipfile.ZipFile("bøt export.zip", "w") as archive:
        archive.write("design.json", "wrapper/design.json")
        archive.writestr("__MACOSX/wrapper/._design.json", "junk")
    for out, source in enumerate(("bøt export.zip", first.folder / "design.json")):
        flags = ("--out", out, "--set", "goals.paraphrases_per_seed=0")
        assert botsim("run", source, *CLIENT, *flags).code == 0
        assert transcripts(first._replace(folder=Path(str(out)))) == transcripts(first)


def test_replay_shows_that_a_fault_was_mended(botsim, play, Shop):
    bot = Shop()
    bot.shipped = lambda number: "Order None has shipped."
    run = play(bot)
    failed = next(episode["id"] for episode in run.episodes if episode["outcome"] == "failed")
    del bot.shipped
    result = botsim("replay", run.folder, failed)
    assert result.out.endswith("In the run: failed, unfilled_placeholder\nNow: passed\n")
    assert botsim("replay", run.folder, "flow-0").code == 2


def test_chat(botsim, play, Shop):
    play(Shop(), "--episodes", 1)
    result = botsim("chat", "design.json", *CLIENT, input="I want a refund\n\nlate\n")
    assert result.code == 0
    assert result.out.splitlines()[-1].endswith("You get your money back, as it was late.")


def test_init_writes_files_that_a_run_accepts(botsim, play, Shop, shop):
    Path("design.json").write_text(json.dumps(shop))
    assert botsim("init", "design.json", "--client", "python").code == 0
    assert '# target = ""  # required' in Path("botsim.toml").read_text()
    assert play(Shop()).code == 0
    assert botsim("init", "design.json").code == 2


def test_flags_rank_above_set_and_that_above_the_file(play, Shop):
    Path("botsim.toml").write_text("[run]\nepisodes = 2\n")
    assert len(play(Shop()).episodes) == 2
    assert len(play(Shop(), "--set", "run.episodes=3").episodes) == 3
    assert len(play(Shop(), "--episodes", 4, "--set", "run.episodes=3").episodes) == 4


def test_options_that_are_given_reach_the_client_that_replaces_the_files(play, Shop):
    Path("botsim.toml").write_text('[client]\nname = "http"\nurl = "http://127.0.0.1:1"')
    assert play(Shop(), "--client", "python").code == 0


def test_one_call_runs_the_pipeline(play, Shop):
    play(Shop(), "--episodes", 1)
    Path("own.toml").touch()
    settings = {
        "client.target": "the_bot:reply",
        "run.episodes": 5,
        "run.overlay": Path("own.toml"),
    }
    summary = botsim_core.run("design.json", "out", settings=settings)
    assert (summary.verdict.exit_code, summary.episodes["passed"]) == (0, 5)


async def test_that_call_works_where_a_loop_is_running_as_in_a_notebook(shop, tmp_path):
    (tmp_path / "design.json").write_text(json.dumps(shop))
    settings = {"client.target": "operator:concat", "run.episodes": 2}
    summary = botsim_core.run(tmp_path / "design.json", tmp_path / "out", settings=settings)
    assert (summary.episodes["total"], summary.episodes["error"]) == (2, 0)
