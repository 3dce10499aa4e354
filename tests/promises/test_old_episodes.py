"""What the first release told only in words is read into the fields that the core now acts on."""

import json

import pytest

from botsim_core import Run


def read(folder, **fields):
    line = {"id": "flow-1", "outcome": "error", "cause": "transport", "transcript": [], **fields}
    (folder / "episodes.jsonl").write_text(json.dumps(line) + "\n")
    [episode] = Run(folder).episodes()
    return episode


@pytest.mark.parametrize(
    ("detail", "loss", "undelivered"),
    [
        ("not tried, as the bot was down: HTTP 502", "not_tried", False),
        ("the run was cut off during this conversation (see run.rerun_cut_off)", "cut_off", False),
        ("a worker died during this conversation: exit code 9", "worker_died", False),
        ("cannot connect to http://bot.example (no answer)", None, True),
        ("no reply within 30 s (run.timeout)", None, False),
    ],
)
def test_a_loss_is_read_from_its_words(tmp_path, detail, loss, undelivered):
    episode = read(tmp_path, detail=detail)
    assert (episode.loss, episode.undelivered, episode.detail) == (loss, undelivered, detail)


def test_a_stored_loss_holds_in_any_words(tmp_path):
    assert read(tmp_path, detail="Given up.", loss="not_tried").loss == "not_tried"


def test_a_doubt_is_read_from_its_words(tmp_path):
    doubts = ["the design promises nothing for what this user did", "it may be meant"]
    faults = [{"cause": "entity_missed", "severity": "warning", "doubt": d} for d in doubts]
    episode = read(tmp_path, outcome="warned", faults=faults)
    assert [fault.doubt_kind for fault in episode.faults] == ["unpromised", None]
