"""`--watch`. Each save is made between two runs, so nothing here waits for a clock."""

from contextlib import closing
from pathlib import Path

import pytest

import botsim_core
from botsim_core.pipeline import watching

LIGHT = {"report.formats": [], "goals.paraphrases_per_seed": 0}


@pytest.fixture(autouse=True)
def quick(monkeypatch):
    monkeypatch.setattr(watching, "_SETTLED", 0.01)


def watched(source="bot.yaml", out="out", **settings):
    return closing(botsim_core.Pipeline(settings=LIGHT | settings).watch(source, out))


def test_a_fault_is_reported_until_it_is_gone_and_a_broken_save_stops_nothing(cafe, unpriced):
    sound = Path("bot.yaml").read_text()
    with watched() as runs:
        first = next(runs)[1]
        assert first.scope is None and first.verdict.exit_code == 0
        unpriced()
        second = next(runs)[1]
        assert second.verdict.exit_code == 1
        assert second.episodes["total"] < first.episodes["total"]
        cafe.edit("Your table is booked.", "You have a table.")
        assert next(runs)[1].verdict.exit_code == 1
        Path("bot.yaml").write_text(sound[: sound.index("small, large")])
        assert "bot.yaml" in str(next(runs)[1])
        Path("bot.yaml").unlink()
        assert "does not exist" in str(next(runs)[1])
        Path("bot.yaml").write_text(sound)
        assert next(runs)[1].scope.is_unchanged


def test_the_first_version_that_runs_is_the_base(cafe):
    cafe.edit("skills:", "skills: [")
    with watched(**{"run.only": "opening"}) as runs:
        assert isinstance(next(runs)[1], botsim_core.BotsimError)
        cafe.edit("skills: [", "skills:")
        assert not next(runs)[1].scope.changed_since
        cafe.edit("eight to six", "nine to five")
        assert len(next(runs)[1].changes) == 1


def test_a_revision_stays_the_base_and_the_overlay_is_watched(repo):
    with watched(**{"run.changed_since": "main"}) as runs:
        assert next(runs)[1].scope.is_unchanged
        Path("botsim.overlay.toml").write_text('[values]\nguests = ["7"]\n')
        assert next(runs)[1].scope.files == ("botsim.overlay.toml",)


def test_its_own_output_and_an_editors_files_are_no_save(cafe):
    export, out = Path("export").resolve(), Path("export/out").resolve()
    export.mkdir()
    Path("bot.yaml").rename("export/bot.yaml")
    before = watching._state([export], {out})
    botsim_core.run(export / "bot.yaml", out, settings=LIGHT | {"run.only": "opening"})
    for name in (".bot.yaml.swp", "bot.yaml~", "#bot.yaml#"):
        (export / name).write_text("half")
    assert watching._state([export], {out}) == watching._state([export], ()) == before


def test_the_command_ends_with_the_last_verdict(cafe, unpriced, monkeypatch):
    saves = iter([unpriced])

    def wait(*_):
        if (save := next(saves, None)) is None:
            raise KeyboardInterrupt
        save()

    monkeypatch.setattr(watching, "_wait", wait)
    run = cafe.run("--watch", "--only", "ordering")
    assert run.code == 1 and run.out.count("Waiting for bot.yaml to be saved") == 2
    assert (
        run.out.index("Passed")
        < run.out.index("Testing what has changed")
        < run.out.index("Failed")
    )


def test_what_no_save_could_mend_is_refused_at_once(repo):
    assert repo.run("--watch", source="none.yaml").code == 2
    assert repo.since("--watch", ref="mian").code == 2
    earlier = repo.run("--only", "opening")
    assert "--overwrite" in repo.botsim("run", "bot.yaml", "--watch", "--out", earlier.folder).err
