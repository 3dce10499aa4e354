"""The verdict of every run follows its bot's one list of accepted findings."""

import json

import pytest


@pytest.fixture
def imported(api, cli_run, zipped):
    """Import the demo's run as of some year, with the findings that its summary has accepted."""

    def add(year, accepted=None):
        manifest, summary = (cli_run / name for name in ("manifest.json", "summary.json"))
        manifest.write_text(
            json.dumps(json.loads(manifest.read_text()) | {"created": f"{year}-01-01"})
        )
        if accepted is not None:
            data = json.loads(summary.read_text())
            for finding in data["findings"]:
                finding["accepted"] = "Known." if finding["id"] in accepted else None
            summary.write_text(json.dumps(data))
        return api.upload("/imports", "made.zip", zipped(cli_run))

    return add


@pytest.fixture
def errors(cli_run):
    findings = json.loads((cli_run / "summary.json").read_text())["findings"]
    return [finding["id"] for finding in findings if finding["severity"] == "error"]


def test_no_page_shows_a_verdict_that_no_longer_holds(api, imported, errors, page):
    api.service.jobs.updates.close()
    run = imported(2001, errors)
    api("PATCH", f"/projects/{run['project_id']}/overlay", json={"remove": {"accepted": errors}})
    assert api.get(f"/runs/{run['id']}")["result"]["outdated"]
    assert {*page(api, "history").app.dataframe[0].value["Verdict"]} == {"Being updated"}


def test_an_import_applies_only_what_has_changed_since_the_last(api, imported, errors):
    one, two, three = errors[:3]
    # Its reports are of no interest here.
    api.service.jobs.updates.close()
    path = f"/projects/{imported(2002, [one, two])['project_id']}/overlay"

    def accepted():
        return {item["id"] for item in api.get(path)["accepted"]}

    imported(2001, [three])
    assert accepted() == {one, two}
    api("PATCH", path, json={"remove": {"accepted": [one]}})
    imported(2003, [one, two, three])
    assert accepted() == {two, three}
    imported(2004, [one, three])
    assert accepted() == {three}
