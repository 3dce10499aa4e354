"""In real Chromium: acceptances and figures, on runs that were made on the command line."""

import json
import re

import pytest
from playwright.sync_api import expect

PHONE = {"width": 390, "height": 800}


@pytest.fixture
def imported(site, cli_run, zipped):
    """Import the demo's run as of some year, with changes of its summary."""

    def add(year, project=None, **changes):
        for name, new in {"summary": changes, "manifest": {"created": f"{year}-01-01"}}.items():
            path = cli_run / f"{name}.json"
            path.write_text(json.dumps(json.loads(path.read_text()) | new))
        return site.api.upload("/imports", "made.zip", zipped(cli_run), project=project)

    return add


def test_every_page_follows_the_acceptances(admin, site, botsim, cli_run, imported, zipped):
    findings = json.loads((cli_run / "summary.json").read_text())["findings"]
    errors = [finding["id"] for finding in findings if finding["severity"] == "error"]
    (cli_run / "own.toml").touch()
    overlay = f"--set=run.overlay={cli_run / 'own.toml'}"
    assert botsim("accept", cli_run, *errors[2:], "--reason=Known.", overlay).code == 0
    imported(2099)
    path = cli_run / "manifest.json"
    path.write_text(path.read_text().replace("2099", "2001"))
    admin.click("Import a run", "tab")
    admin.add_file("A zip of a run", "made.zip", zipped(cli_run))
    admin.sees("made.zip")
    admin.click("Import the run")
    admin.sees('Run 2 of "Bike shop", 01 Jan 2001')
    assert admin.names_a_command((cli_run / "report.html").read_text())
    assert not admin.names_a_command(admin.download("Download the report").read_text())

    for left in ("Errors (1)", "on findings that you have accepted"):
        admin.click("Accept it")
        admin.page.get_by_label("Why may it stand?").fill("Goes with the next release.")
        admin.click("Accept the finding")
        admin.sees(left)
        # The form must not stay open for the next finding.
        expect(admin.page.get_by_label("Why may it stand?").first).to_be_hidden()
    admin.click(f"Accepted ({len(errors)})", "radio")
    admin.sees("Take the acceptance back", "accepted")
    admin.go("Bots")
    admin.sees("Run 1 · Passed")
    admin.page.go_back()
    admin.click(f"Accepted ({len(errors)})", "radio")
    admin.click("Take the acceptance back")
    admin.sees("Errors (1)")
    admin.go("Bots")
    admin.sees("Run 1 · Failed")


def test_the_numbers_agree_on_every_page_and_screen(admin, site, cli_run, imported):
    page, summary = admin.page, json.loads((cli_run / "summary.json").read_text())
    imported(2001, site.api.post("/projects", name="Other")["id"])
    figures = summary["metrics"]["all"]
    rate = figures["overall"]["passed"] | {"count": 17, "total": 30, "value": 17 / 30}
    figures["overall"]["passed"], own = rate, next(iter(figures["intents"].values()))
    figures["intents"] = {f"intent {n:02}": own | {"passed": rate} for n in range(18, 0, -1)}
    seen = next(finding for finding in summary["findings"] if finding["episode"])
    linted = seen | {"episode": None, "transcript": [], "suggestion": "Link it."}
    warned = seen | {"severity": "warning", "count": 22, "suggestion": "Reword it."}
    # As the first release wrote it: it names no finding, and counts no held-back phrase.
    fix = {"kind": "mend", "element": seen["element"], "text": "Reword it.", "episodes": 20}
    total = summary["episodes"]["total"]
    counts = {"total": total, "passed": 17, "failed": total - 21, "warned": 2}
    run = imported(
        2002,
        metrics=summary["metrics"],
        findings=[linted, warned],
        suggestions=[fix],
        episodes=counts | {"inconclusive": 1, "error": 1},
        verdict={"exit_code": 0, "reasons": [], "gates": []},
        left_out=31,
    )
    page.reload()
    admin.sees("Run 1 · Passed (limited)")
    admin.go("Fixes")
    words = re.findall(r"error|warning|Link it|Reword it|in \d+", admin.main.inner_text())
    assert words[2:] == ["error", "Link it", "warning", "in 22", "Reword it"]
    admin.download("Results as JSON")
    assert admin.downloaded == f"Bike-shop-{run['project_id'][:4]}-run-1-summary.json"
    admin.go("Compare")
    admin.sees("it takes two to compare")
    assert "egression" not in admin.main.inner_text()

    def charted():
        admin.sees("intent 18")
        return re.findall(
            r"intent \d+", " ".join(admin.main.locator("svg text").all_text_contents())
        )

    admin.go("Analytics")
    first, *outcomes = admin.main.locator(".bs-tiles").first.locator("b").all_inner_texts()
    assert sum(map(int, outcomes)) == int(first)
    admin.sees("56.7%")
    cell = admin.main.get_by_role("gridcell", name=re.compile(r"^56\.7"), include_hidden=True)
    expect(cell.first).to_be_attached()
    assert charted() == sorted(figures["intents"])
    for view in ("Held-back phrases", "All conversations"):
        admin.click(view, "radio")
        admin.settle()
    assert charted() == sorted(figures["intents"])
    admin.go("History")
    expect(cell.first).to_be_attached()
    admin.choose("Of the bot", "Bike shop")
    admin.main.get_by_text("A line for each intent").click()
    assert charted() == sorted(figures["intents"])

    # In the dark, on a phone.
    page.emulate_media(color_scheme="dark")
    page.set_viewport_size(PHONE)
    page.goto(f"{site.url}/findings")
    admin.sees("What to do next", "phone")
    expect(page.locator(".stApp")).to_have_css("color-scheme", "dark")
    expect(admin.main.locator(".bs-verdict > b")).to_have_css("color", "rgb(88, 201, 149)")
    assert admin.main.evaluate("main => main.scrollWidth") == PHONE["width"]
    page.goto(f"{site.url}/transcripts")
    admin.sees("Click one to read it")
    admin.main.get_by_test_id("stDataFrame").click(position={"x": 60, "y": 90})
    expect(admin.main.locator(".bs-open").first).to_be_in_viewport(ratio=0.9)
