"""A bot's rules and scripted tests."""

import io
import zipfile
from collections.abc import Mapping
from pathlib import Path
from typing import Any

from attrs import frozen
from flask import Response, send_file
from sqlalchemy import select
from werkzeug.datastructures import FileStorage

from botsim_core import BotsimError, Element, quote, read_summary, read_text
from botsim_web import inputs
from botsim_web.api.routing import Routes, Service
from botsim_web.api.side_runs import only, upload_of
from botsim_web.db.tables import Project, RunRow, Upload
from botsim_web.errors import Conflict
from botsim_web.team_tests import Contents, TeamTests, checked_name, files_of, version_of
from botsim_web.uploads import receive
from botsim_web.worker import Order

route = Routes()


@frozen(kw_only=True)
class Replacing:
    replace: bool = False


@frozen(kw_only=True)
class Named:
    name: str


@frozen(kw_only=True)
class MaybeNamed:
    name: str = ""


@frozen(kw_only=True)
class Text:
    name: str
    text: str
    # That of the file which this replaces.
    version: str = ""


@frozen(kw_only=True)
class KeptFinding:
    finding: str
    file: str = "findings.yaml"


def change(
    service: Service,
    project: Project,
    files: Mapping[str, bytes],
    versions: Mapping[str, str] | None = None,
    *,
    export: Upload | None = None,
    settings: Mapping[str, Any] | None = None,
    added: Mapping[str, Any] | None = None,
) -> list[str]:
    """Keep those of the files that fit the export, which by default is the newest."""
    inputs.require(service.offers, "tests")
    store, export = service.store, export or upload_of(service, project, "export", None)
    settings = only(project.settings, "parser.") if settings is None else settings
    grant = service.offers.grant(settings, export.demo if export else None)
    flags = grant.flags | {"run.overlay": str(store.ensured_overlay(project))}

    def read(folder: Path) -> Contents:
        order = Order(
            kind="read_tests",
            folder=str(folder),
            source=str(store.file(export)) if export else None,
            flags=flags,
            tests=str(folder),
            options={"changed": list(files), "added": added},
        )
        return dict(service.jobs.ask(order, grant, "The rules and tests"))

    return TeamTests(store, project).change(files, read, versions)


def add_test(service: Service, project: Project, file: str, **options: Any) -> dict[str, str]:
    """Have the test that is `added` put at the end of a file, which need not exist yet."""
    tests, name = TeamTests(service.store, project), checked_name(file)
    with service.store.lock:
        path = tests.folder / name
        content, version = path.read_bytes() if path.is_file() else b"", version_of(path)
    change(service, project, {name: content}, {name: version}, **options)
    return {"file": name, "name": tests.contents()[name]["cases"][-1]["name"]}


def _none_in(name: str) -> BotsimError:
    return BotsimError(
        f"{quote(name)} holds no rules or tests. A YAML file needs a list under `rules` or "
        "`tests`. Botium convos, Dialogflow CX test cases and Rasa's tests are read too."
    )


@route("GET", "/projects/<project>/tests")
def list_tests(service: Service, project: Project) -> Any:
    """List the files with their rules and tests, and what the newest run made of each.

    The `state` of one that is new, or has changed since that run, is null.
    """
    query = select(RunRow).filter_by(project_id=project.id, origin="web")
    rows = service.store.all(query.order_by(RunRow.created_at.desc()))
    row = next((r for r in rows if r.result and service.store.run(r).has("cases.json")), None)
    results = _results(service, row) if row else {}
    unplayed = {"state": None, "finding": None, "accepted": False}
    files = [
        {
            "name": name,
            "problem": content["problem"],
            "cases": [
                {key: case[key] for key in ("name", "where", "reason")}
                | {"kind": Element(case["id"]).prefix}
                | results.get((case["id"], case["digest"]), unplayed)
                for case in content["cases"]
            ],
        }
        for name, content in TeamTests(service.store, project).contents().items()
    ]
    return {"run_id": row and row.id, "number": row and row.number, "files": files}


def _results(service: Service, row: RunRow) -> dict[tuple[str, str], dict[str, Any]]:
    run = service.store.run(row)
    if not run.has("summary.json"):
        return {}
    summary, digests = read_summary(run), {case.id: case.digest for case in run.cases}
    findings = {finding.element: finding for finding in reversed(summary.findings)}
    results = {}
    for case in summary.suite.cases if summary.suite else ():
        finding = findings.get(case.id)
        results[case.id, digests.get(case.id, "")] = {
            "state": case.state,
            "reason": finding.message if finding else case.reason,
            "finding": finding and finding.id,
            "accepted": bool(finding and finding.accepted is not None),
        }
    return results


@route("POST", "/projects/<project>/tests", 201)
def upload_tests(service: Service, project: Project, query: Replacing, file: FileStorage) -> Any:
    """Upload a file of rules and tests, or a zip of a folder of them.

    It is first read as a run of the newest export would read it. Of a zip, the files that hold no
    test and serve none are `left_out`. A file of the same name is replaced only with `replace`.
    """
    with service.store.scratch_folder() as scratch:
        path = receive(file.stream, file.filename or "", scratch, service.limits)
        files = files_of(path)
    versions = None if query.replace else dict.fromkeys(files, "")
    if not files or not (kept := change(service, project, files, versions)):
        raise _none_in(path.name)
    return {"kept": kept, "left_out": sorted(files.keys() - kept)}


@route("GET", "/projects/<project>/tests/text")
def get_test_text(service: Service, project: Project, query: Named) -> Any:
    """Get the `text` of one file, and its `version`."""
    with service.store.lock:
        path = TeamTests(service.store, project).path(query.name)
        return {"name": query.name, "text": read_text(path), "version": version_of(path)}


@route("POST", "/projects/<project>/tests/text")
def write_test_text(service: Service, project: Project, body: Text) -> Any:
    """Write one file, if all in it can be read. To replace a file, give its `version`."""
    name = checked_name(body.name)
    if not change(service, project, {name: body.text.encode()}, {name: body.version}):
        raise _none_in(name)
    return get_test_text(service, project, Named(name=name))


@route("POST", "/runs/<run>/tests", 201)
def save_finding(service: Service, run: RunRow, body: KeptFinding) -> Any:
    """Add a finding's shortest conversation to a `file`, as a test that fails until it is fixed."""
    if not (run.result and run.number):
        raise Conflict("Only a finding of a finished run can become a test.")
    added = {"folder": str(service.store.folder(run)), "finding": body.finding}
    return add_test(service, run.project, body.file, added=added)


@route("POST", "/projects/<project>/tests/check")
def check_tests(service: Service, project: Project) -> Any:
    """Read the files again, to learn which of them no longer fit the newest export."""
    if TeamTests(service.store, project).names():
        change(service, project, {})
    return list_tests(service, project)


@route("GET", "/projects/<project>/tests/download")
def download_tests(service: Service, project: Project, query: MaybeNamed) -> Response:
    """Download one file or, with no `name`, a zip of all."""
    tests, content = TeamTests(service.store, project), io.BytesIO()
    with service.store.lock:
        if query.name:
            content.write(tests.path(query.name).read_bytes())
        else:
            with zipfile.ZipFile(content, "w", zipfile.ZIP_DEFLATED) as archive:
                for name in tests.names():
                    archive.write(tests.folder / name, f"tests/{name}")
    content.seek(0)
    name = query.name.rpartition("/")[2] or "tests.zip"
    return send_file(content, "application/octet-stream", as_attachment=True, download_name=name)


@route("DELETE", "/projects/<project>/tests", 204)
def delete_tests(service: Service, project: Project, query: Named) -> None:
    """Delete one file, or a folder of them. Earlier runs keep their own copy."""
    TeamTests(service.store, project).delete(query.name)
