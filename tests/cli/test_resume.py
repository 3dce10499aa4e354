"""Going on with a run that was cut off."""

import pytest

CUT_OFF = ("error", "transport")


@pytest.fixture
def cut_off(botsim, play, Shop):
    """Stop a run at its tenth message, and return it, its bot and a way to go on."""

    def start(*flags):
        bot = Shop()

        def reply(session, text):
            messages = bot(session, text)
            if len(bot.heard) == 10:
                raise KeyboardInterrupt
            return messages

        run = play(reply, "--concurrency", 1, *flags)
        assert run.code == 130
        return run, bot, lambda *more: botsim("run", "design.json", "--out", run.folder, *more)

    return start


def test_a_local_run_ends_as_if_it_had_not_stopped(cut_off, play, Shop):
    run, _, again = cut_off("--set", "client.local=true")
    assert run.summary["partial"]
    with (run.folder / "episodes.jsonl").open("a") as log:
        log.write('{"id": "torn')
    assert again("--resume").code == 0
    whole = play(Shop())
    assert {e["id"]: e["transcript"] for e in run.episodes} == {
        e["id"]: e["transcript"] for e in whole.episodes
    }
    assert run.summary["episodes"] == whole.summary["episodes"]


def test_a_live_conversation_is_started_again_only_when_asked(cut_off):
    run, bot, again = cut_off()
    goals = len(run.lines("goals.jsonl"))
    for _ in range(2):
        assert "run.rerun_cut_off" in again("--resume").out
        assert [e["outcome"] for e in run.episodes].count("error") == 1
        assert len(bot.sessions) == len(run.episodes) == goals
    again("--resume", "--set", "run.rerun_cut_off=true")
    assert CUT_OFF not in run.verdicts()
    assert len(bot.sessions) - 1 == len(run.episodes) == goals


def test_other_goals_cannot_be_resumed(cut_off):
    result = cut_off()[2]("--resume", "--seed", 5)
    assert (result.code, "changes its planned conversations" in result.err) == (2, True)


@pytest.mark.parametrize(
    "flags",
    [
        ("--set", "client.target=the_bot:other"),
        ("--client", "http", "--set", "client.url=http://127.0.0.1:9"),
    ],
)
def test_another_bot_is_not_credited_with_earlier_episodes(botsim, play, Shop, flags):
    run = play(Shop())
    for command in (("run", "design.json", "--out", run.folder), ("simulate", run.folder)):
        result = botsim(*command, "--resume", *flags)
        assert (result.code, "changes its client" in result.err) == (2, True)


def test_a_comparison_says_that_the_later_run_is_partial(botsim, cut_off, play, Shop):
    whole = play(Shop())
    assert "The run is unfinished" in botsim("compare", whole.folder, cut_off()[0].folder).out
