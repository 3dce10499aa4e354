"""What a person reads at the end of a run."""

import shlex

import pytest


def test_no_line_ends_with_a_space(botsim, play, Shop):
    run = play(Shop())
    assert "Passed." in run.out.splitlines()
    assert "No regression." in botsim("compare", run.folder, run.folder).out.splitlines()


def test_the_replay_hint_can_be_pasted(botsim):
    out = botsim("demo", "--out", "my run").out
    command = shlex.split(out.partition("To see one happen: ")[2].splitlines()[0])
    assert command[:3] == ["botsim", "replay", "my run"]
    assert "Now: failed" in botsim(*command[1:]).out


def test_a_finding_that_only_lint_saw_has_no_replay(botsim, play, Shop, shop):
    shop["nodes"].append({"id": "island", "actions": [{"texts": "Lost."}], "final": True})
    run = play(Shop())
    unseen = next(f for f in run.summary["findings"] if f["episode"] is None)
    result = botsim("replay", run.folder, unseen["id"])
    assert (result.code, "comes from checking the export" in result.err) == (2, True)


def test_a_pass_tells_of_the_episodes_with_no_verdict(play, Shop):
    bot, words = Shop(), "Look at the sky"
    bot.shipped = lambda number: f"{words}."
    run = play(bot, "--set", "gates.min_conclusive=0.5", "--set", "gates.max_untested=5")
    assert run.code == 0
    for text in (run.out, (run.folder / "summary.md").read_text()):
        assert words in text.partition("Conversations that could not be judged")[2]


def test_a_message_that_is_left_out_is_not_called_silence(play, Shop, shop):
    shop["transitions"][-1]["actions"].append({"texts": "Keep the receipt."})
    (finding,) = play(Shop()).errors
    assert 'the bot left out "Keep the receipt."' in finding["message"]


def test_a_wrong_value_of_the_designs_own_names_its_slot(play, Shop, shop):
    shop["transitions"][3]["actions"] = [
        {"slot": "close", "value": "five"},
        {"texts": "We are open from nine to {close}."},
    ]
    (finding,) = play(Shop()).errors
    assert finding["message"].endswith('has "five" for the slot "close".')


def test_a_short_run_says_what_it_left_out(play, Shop):
    full = play(Shop())
    size = len(full.episodes)
    short = play(Shop(), "--episodes", 5)
    assert (short.summary["left_out"], f"A full run has {size}." in short.out) == (size - 5, True)
    assert "left out" not in full.out + play(Shop(), "--episodes", size).out


@pytest.mark.parametrize("command", ["run", "chat"])
def test_a_run_folder_in_place_of_the_export_is_named_as_one(botsim, play, Shop, command):
    result = botsim(command, play(Shop(), "--episodes", 1).folder)
    assert (result.code, "is a run folder" in result.err) == (2, True)


def test_init_leaves_the_client_open_where_the_platform_has_none(botsim, play, Shop):
    play(Shop(), "--episodes", 1)
    assert "set client.url or client.target in" in botsim("init", "design.json").out
    assert botsim("run", "design.json", "--set", "client.target=the_bot:reply").code == 0


def test_accepting_all_of_no_errors_writes_no_overlay(botsim, play, Shop, tmp_path):
    result = botsim("accept", play(Shop()).folder, "--all", "--reason", "Known.")
    assert (result.code, "No error is left" in result.out) == (0, True)
    assert not (tmp_path / "botsim.overlay.toml").exists()
