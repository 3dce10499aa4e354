"""What a release stored opens whole. `format-1` was written by the first, and is never edited."""

import json
import shutil
import sys
import tomllib
from pathlib import Path

import attrs
import pytest

from botsim_core import Pipeline, Run, read_overlay, read_summary, write_overlay

STORED = Path(__file__).parent / "format-1"


@pytest.fixture
def run(botsim):
    """The stored files, as if they had been written in the working folder."""
    shutil.copytree(STORED, ".", dirs_exist_ok=True)
    manifest = Path("run/manifest.json")
    manifest.write_text(manifest.read_text().replace("/srv/tea-stall", Path.cwd().as_posix()))
    yield Run("run")
    sys.modules.pop("tea_stall", None)


def stored(name):
    text = (STORED / name).read_text()
    if name.endswith(".jsonl"):
        return [json.loads(line) for line in text.splitlines()]
    return tomllib.loads(text) if name.endswith(".toml") else json.loads(text)


def assert_holds(record, data):
    """Each stored value is in the record, under the same name."""
    if isinstance(data, dict):
        for key, value in data.items():
            assert_holds(getattr(record, key) if attrs.has(type(record)) else record[key], value)
    elif isinstance(data, list):
        items = (record.op, *record.args) if hasattr(record, "op") else record
        for item, value in zip(items, data, strict=True):
            assert_holds(item, value)
    else:
        assert record == data


@pytest.mark.parametrize("name", ["paraphrases", "goals", "episodes", "reproductions"])
def test_every_line_is_read(run, name):
    assert_holds(getattr(run, name)(), stored(f"run/{name}.jsonl"))


@pytest.mark.parametrize("name", ["manifest", "design", "ontology", "lint", "unplanned"])
def test_every_record_is_read(name):
    data = stored(f"run/{name}.json")
    if name == "design":
        del data["format"]
    assert_holds(getattr(Run(STORED / "run"), name), data)


def test_the_summary_is_read_and_can_be_made_again(botsim, run):
    summary = stored("run/summary.json")
    assert_holds(read_summary(run), summary)
    assert botsim("report", "run", "--check", "--set=report.formats=html").code == 1
    again = read_summary(run)
    assert_holds(again, {key: summary[key] for key in ("episodes", "turns", "stale", "unmatched")})
    assert {f.id: (f.count, f.accepted) for f in again.findings} == {
        f["id"]: (f["count"], f["accepted"]) for f in summary["findings"]
    }
    assert "Nobody says big." in Path("run/report.html").read_text()


def test_a_run_that_was_cut_off_goes_on(botsim, run):
    log = Path("run/episodes.jsonl")
    log.write_text("".join(log.read_text().splitlines(keepends=True)[:5]))
    assert botsim("run", "design.json", "--out=run", "--resume").code == 1
    assert {e.id: e.outcome for e in run.episodes()} == {
        e["id"]: e["outcome"] for e in stored("run/episodes.jsonl")
    }


def test_a_new_run_keeps_what_was_accepted_and_compares_with_the_old(botsim, run):
    botsim("run", "design.json", "--out=new")
    accepted = [f.cause for f in read_summary(Run("new")).findings if f.accepted]
    assert accepted == ["entity_missed"]
    assert botsim("compare", "run", "new").code == 0


def test_an_acceptance_is_narrowed_to_what_the_stored_run_showed(botsim, run):
    assert botsim("accept", "run", "--all", "--reason=Known.").code == 0
    overlay = read_overlay(Path("botsim.overlay.toml"))
    assert (overlay.accepted[0].reason, overlay.accepted[0].covers) == (
        "Nobody says big.",
        ("value: big",),
    )
    assert botsim("run", "design.json", "--out=new").code != 1


def test_an_overlay_with_symptoms_holds(botsim, run):
    shutil.copy(STORED.with_name("format-2") / "botsim.overlay.toml", ".")
    botsim("report", "run")
    summary = read_summary(run)
    assert not summary.unmatched
    assert all(f.accepted for f in summary.findings)


def test_its_findings_can_be_replayed_and_mended(botsim, run):
    [finding] = [f for f in read_summary(run).findings if f.accepted]
    assert "big" in botsim("replay", "run", finding.id).out
    assert botsim("remediate", "run").code == 0
    assert "a cup of chai" in Path("run/fixes/suggestions.csv").read_text()


def test_every_setting_is_read(run):
    settings, data = Pipeline().read_settings(), stored("botsim.toml")
    data["policy"]["options"] = {"correction": data["policy"].pop("correction")}
    for name in ("client", "nlu"):
        data[name] = {"name": data[name].pop("name"), "options": data[name]}
    assert_holds(settings, data)


def test_the_overlay_is_read_and_written_back_unchanged(run):
    path = Path("botsim.overlay.toml")
    assert_holds(overlay := read_overlay(path), stored(path.name))
    write_overlay(path, overlay)
    assert tomllib.loads(path.read_text()) == stored(path.name)


@pytest.mark.parametrize(
    ("name", "command"),
    [
        ("run/manifest.json", ["report", "run"]),
        ("run/manifest.json", ["run", "design.json", "--out=run", "--resume"]),
        ("run/manifest.json", ["compare", "run", "run"]),
        ("design.json", ["lint", "design.json"]),
        ("botsim.toml", ["lint", "design.json"]),
        ("botsim.overlay.toml", ["accept", "run", "--all", "--reason=Known."]),
    ],
)
def test_a_newer_format_is_refused_and_left_alone(botsim, run, name, command):
    newer = Path(name).read_text().replace('"format": 1', '"format": 9, "novel": 1')
    newer = newer.replace("format = 1", "format = 9\nnovel = 1")
    Path(name).write_text(newer)
    result = botsim(*command)
    assert (result.code, "format 9, newer than this BotSIM reads" in result.err) == (2, True)
    assert Path(name).read_text() == newer
