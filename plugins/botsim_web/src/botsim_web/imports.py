"""Taking in runs that were made on the command line."""

import json
import shutil
from collections.abc import Iterator
from datetime import UTC, datetime
from pathlib import Path

from attrs import evolve
from sqlalchemy import select

from botsim_core import BotsimError, Run, open_source, read_json, read_summary
from botsim_web import acceptances
from botsim_web.db.tables import Project, RunRow, new_id
from botsim_web.errors import Conflict, other_platform
from botsim_web.offers import parts_chosen
from botsim_web.results import Reading, checks_off
from botsim_web.store import Store, take_number

_RECORDS = (".json", ".jsonl", ".html", ".xml", ".md")
_NEEDED = ("manifest.json", "design.json", "lint.json", "episodes.jsonl", "summary.json")


def import_run(
    store: Store, source: Path, *, project: Project | None = None, name: str | None = None
) -> RunRow:
    """Copy a run folder, or a zip of one, into `project`, or else the project called `name`.

    With neither, the bot's own name is used. A project that is missing is made. What the run had
    accepted is then accepted for the project.
    """
    with open_source(source) as path, store.scratch_folder() as scratch:
        if missing := next((file for file in _NEEDED if not (path / file).is_file()), None):
            raise BotsimError(
                f"{source} is not the folder of a reported run: it has no {missing}. Give the "
                "whole folder of a finished run, or a zip of it."
            )
        if Run(path).manifest.audit:
            raise BotsimError(
                f"{source} is an audit of real conversations, and no test of the bot. To audit "
                "them in the web app, add the logs under Logs."
            )
        created, reading = _checked(Run(path)), Reading(Run(path))
        accepted = acceptances.made_with(read_summary(Run(path)))
        copy = Run(scratch / "run")
        copy.folder.mkdir()
        for file in (*path.iterdir(), *_of_languages(Run(path))):
            if file.suffix in _RECORDS and file.is_file():
                target = copy.folder / file.relative_to(path)
                target.parent.mkdir(parents=True, exist_ok=True)
                shutil.copyfile(file, target)
        _disarm(copy)
        with store.lock:
            platform = copy.manifest.platform
            project = project or _project(
                store, name or copy.design.name, None if name else platform
            )
            if project.platform not in (None, platform):
                raise Conflict(other_platform(f"{source} is a run", platform, project.platform))
            for other in store.all(select(RunRow).filter_by(created_at=created)):
                if other.project_id == project.id and _same(store.run(other), copy):
                    raise Conflict(f"{source} was already imported, as run {other.number}.")
            row = RunRow(id=new_id(), project_id=project.id, origin="import", created_at=created)
            row.settings = {"run.migration": True} if copy.manifest.migration else {}
            store.folder(row).parent.mkdir(parents=True, exist_ok=True)
            copy.folder.rename(store.folder(row))
            with store.begin() as db:
                row.number = take_number(db, project.id)
                db.add(row)
                db.flush()
                reading.save(db, row, acceptances.digest(accepted))
            acceptances.adopt(store, project)
    return store.get(RunRow, row.id)


def _of_languages(run: Run) -> Iterator[Path]:
    manifest = run.manifest
    for code in {*manifest.languages, manifest.default_language} if manifest.languages else ():
        yield from (run.folder / "languages" / code).glob("*")


def _checked(run: Run) -> datetime:
    """Read what the pages will read, and return when the run was made."""
    summary, _ = read_summary(run), [run.in_language(code).design for code in run.languages]
    counts = summary.episodes
    if {"total", "passed", "failed", "warned", "inconclusive", "error"} - counts.keys():
        raise BotsimError(f"{run.folder / 'summary.json'}: episodes lacks the count of an outcome.")
    if counts["total"] != sum(1 for _ in run.episodes()):
        raise BotsimError(
            f"{run.folder}: its summary does not fit its conversations. Import a finished run."
        )
    try:
        return datetime.fromisoformat(run.manifest.created).astimezone(UTC)
    except (ValueError, OverflowError):
        raise BotsimError(f"{run.folder / 'manifest.json'}: created is not a date.") from None


def _disarm(run: Run) -> None:
    """A manifest names paths, code and addresses, which later stages would use. Keep none."""
    data = read_json(run.folder / "manifest.json")
    manifest = run.manifest
    parser = parts_chosen(manifest.platform, manifest.settings.get("parser"))
    settings = {"gates": manifest.settings.get("gates", {}), "parser": parser}
    # Without these names, a comparison would call fixed what nobody looked for.
    if off := checks_off(run):
        settings["checks"] = {"disabled": off}
    data |= {"source": "", "against": None, "settings": settings, "withheld": []}
    run.write("manifest.json", json.dumps(data, indent=1))


def _same(one: Run, other: Run) -> bool:
    """Settings do not count, as an earlier release kept fewer of them."""
    return one.has("manifest.json") and (
        evolve(one.manifest, settings={}) == evolve(other.manifest, settings={})
    )


def _project(store: Store, name: str, platform: str | None) -> Project:
    """With a `platform`, a namesake on another one is another bot."""
    named = store.all(select(Project).filter_by(name=name).order_by(Project.created_at))
    found = [other for other in named if platform is None or other.platform in (None, platform)]
    return found[0] if found else store.add(Project(name=name))
