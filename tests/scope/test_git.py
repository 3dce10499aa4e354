"""Finding the base in real repositories, as teams and CI services make them."""

import hashlib
import shutil
import zipfile
from pathlib import Path

import pytest

BOOKED, NEW = "Your table is booked.", "You have a table."
CHANGE = [([BOOKED], [NEW])]


def test_an_export_outside_git_is_refused(cafe):
    run = cafe.since()
    assert run.code == 2 and "is in no git repository" in run.err and not run.folder.exists()


@pytest.mark.parametrize(
    ("ref", "cause"),
    [
        ("mian", 'has no commit, branch or tag "mian"'),
        ("--output=written", "has no commit, branch or tag"),
        ("main; touch written", "has no commit, branch or tag"),
        ("main:bot.yaml", "has no commit, branch or tag"),
        ("main..HEAD", "no range"),
        ("", "is empty"),
    ],
)
def test_a_bad_revision_is_named_and_stays_data(repo, ref, cause):
    run = repo.run(f"--changed-since={ref}")
    assert run.code == 2 and cause in run.err and not Path("written").exists()


def test_a_shallow_clone_is_named(repo, monkeypatch):
    repo.commit()
    repo.git("branch", "release")
    repo.git("clone", "--depth=1", "--no-single-branch", Path.cwd().as_uri(), "clone")
    monkeypatch.chdir("clone")
    assert "shallow clone" in repo.since(ref="HEAD~1").err
    assert 'Did you mean "origin/release"?' in repo.since(ref="release").err
    repo.edit(BOOKED, NEW)
    assert repo.since(ref="origin/release").changes == CHANGE


def test_a_partial_clone_is_named_and_nothing_is_fetched(repo, monkeypatch):
    repo.edit(BOOKED, NEW)
    repo.commit()
    repo.git("config", "uploadpack.allowFilter", "true")
    repo.git("clone", "--filter=blob:none", Path.cwd().as_uri(), "clone")
    monkeypatch.chdir("clone")
    run = repo.since(ref="HEAD~1")
    assert run.code == 2 and "partial clone" in run.err


def test_no_program_of_the_repository_is_run(repo):
    Path(".gitattributes").write_text("*.yaml filter=noting diff=noting\n")
    repo.commit()
    script = Path(".git/hooks/post-checkout").resolve()
    script.write_text(f"#!/bin/sh\ntouch '{Path.cwd()}/ran'\n")
    script.chmod(0o755)
    for hook in ("reference-transaction", "post-index-change"):
        shutil.copy(script, script.with_name(hook))
    for key in (
        "filter.noting.smudge",
        "filter.noting.clean",
        "diff.noting.textconv",
        "core.fsmonitor",
    ):
        repo.git("config", key, str(script))
    repo.edit(BOOKED, NEW)
    assert repo.since().changes == CHANGE and not Path("ran").exists()


def test_a_new_export_is_tested_whole_and_every_fault_counts(repo, unpriced):
    unpriced()
    repo.commit()
    shutil.copy("bot.yaml", "other.yaml")
    run = repo.since(source="other.yaml")
    assert run.code == 1 and '"main" does not have the export "other.yaml"' in run.out


def test_an_export_that_git_ignores_is_not_taken_for_unchanged(cafe, unpriced):
    unpriced()
    Path(".gitignore").write_text("bot.yaml\n")
    cafe.commit()
    assert cafe.since().code == 1


def test_the_change_that_mends_a_broken_export_is_tested_whole(cafe):
    cafe.edit("skills:", "skills: [")
    cafe.commit()
    cafe.edit("skills: [", "skills:")
    run = cafe.since()
    assert run.code == 0 and 'cannot be read as it was at "main" (bot.yaml' in run.out
    assert "eight to six" in run.said


def test_a_moved_export_keeps_its_base(cafe, unpriced):
    unpriced()
    cafe.commit()
    cafe.edit(BOOKED, NEW)
    Path("bots é").mkdir()
    Path("bot.yaml").rename("bots é/cafe [1].yaml")
    run = cafe.since(source="bots é/cafe [1].yaml")
    assert (run.code, run.changes) == (0, CHANGE)


def zipped(name="bot.zip"):
    with zipfile.ZipFile(name, "w") as archive:
        archive.write("bot.yaml", "export/bot.yaml")
    return name


def test_a_zip_is_compared_by_what_it_holds(cafe):
    zipped()
    cafe.commit()
    with zipfile.ZipFile("bot.zip", "a") as archive:
        archive.comment = b"exported again"
    assert "Nothing has changed" in cafe.since(source="bot.zip").out
    cafe.edit(BOOKED, NEW)
    assert cafe.since(source=zipped()).changes == CHANGE


def test_a_file_in_git_lfs_is_read_from_its_store(cafe):
    content = Path(zipped()).read_bytes()
    digest = hashlib.sha256(content).hexdigest()
    pointer = f"version https://git-lfs.github.com/spec/v1\noid sha256:{digest}\nsize 1\n"
    Path("bot.zip").write_text(pointer)
    cafe.commit()
    cafe.edit(BOOKED, NEW)
    lacking = cafe.since(source=zipped())
    assert lacking.code == 2 and "git lfs fetch" in lacking.err
    store = Path(".git/lfs/objects", digest[:2], digest[2:4])
    store.mkdir(parents=True)
    (store / digest).write_bytes(content)
    assert cafe.since(source="bot.zip").changes == CHANGE


def test_a_linked_folder_outside_the_repository_counts_towards_the_limit(
    cafe, tmp_path_factory, monkeypatch
):
    (outside := tmp_path_factory.mktemp("outside")).joinpath("film").write_bytes(bytes(20_000))
    Path("export").mkdir()
    Path("bot.yaml").rename("export/bot.yaml")
    Path("export/media").symlink_to(outside)
    cafe.commit()
    monkeypatch.setattr("botsim_core.api.limits.ZIP_BYTES", 10_000)
    run = cafe.since(source="export")
    assert run.code == 2 and "film is over the limit" in run.err


def test_other_line_ends_are_no_change(repo):
    Path("bot.yaml").write_bytes(Path("bot.yaml").read_bytes().replace(b"\n", b"\r\n"))
    assert "Nothing has changed" in repo.since().out


def test_a_link_is_followed_within_the_commit(cafe):
    Path("export").mkdir()
    Path("export/bot.yaml").symlink_to("../bot.yaml")
    cafe.commit()
    cafe.edit(BOOKED, NEW)
    assert cafe.since(source="export").changes == CHANGE


@pytest.mark.parametrize(("link", "inner"), [("now.yaml", "/bot.yaml"), ("now", "")])
def test_a_link_that_leads_elsewhere_excuses_no_fault(cafe, unpriced, link, inner):
    for folder in ("one", "two"):
        Path(folder).mkdir()
        shutil.copy("bot.yaml", folder)
        if folder == "one":
            unpriced()
    Path(link).symlink_to(f"one{inner}")
    cafe.commit()
    source = link if inner else f"{link}/bot.yaml"
    assert "Nothing has changed" in cafe.since(source=source).out
    Path(link).unlink()
    Path(link).symlink_to(f"two{inner}")
    run = cafe.since(source=source)
    assert run.code == 1 and f'the link "{link}" does not lead where it did' in run.out


def test_a_link_to_other_tests_is_a_change(cafe):
    Path("rules.yaml").write_text("rules:\n  - {name: Stocked, never: {says: run out}}\n")
    cafe.commit()
    Path("tests.yaml").symlink_to("rules.yaml")
    assert cafe.since("--tests", "tests.yaml").causes() == {"rule_broken"}


def test_a_submodule_is_read_at_its_pinned_commit(cafe):
    Path("export/inner").mkdir(parents=True)
    Path("bot.yaml").rename("export/inner/bot.yaml")
    for command in (["init"], ["add", "."], ["commit", "-m", "First"]):
        cafe.git(*command, cwd="export/inner")
    cafe.commit()
    cafe.edit(BOOKED, NEW, "export/inner/bot.yaml")
    assert cafe.since(source="export").changes == CHANGE


def test_it_works_inside_a_git_hook(repo, monkeypatch):
    Path("export").mkdir()
    Path("bot.yaml").rename("export/bot.yaml")
    repo.commit()
    monkeypatch.setenv("GIT_DIR", ".git")
    monkeypatch.setenv("GIT_INDEX_FILE", ".git/index")
    repo.edit(BOOKED, NEW, "export/bot.yaml")
    assert repo.since(source="export/bot.yaml").changes == CHANGE


def test_it_does_not_go_with_another_export(repo):
    assert "not with both" in repo.since("--against", "bot.yaml").err
    assert "migration" in repo.run("--only", "booking", "--migration", "--against", "bot.yaml").err
