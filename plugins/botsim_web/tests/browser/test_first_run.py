"""In real Chromium: a first run, from the upload to a comparison."""

import json
import re
import zipfile

from playwright.sync_api import expect


def test_from_an_upload_to_a_comparison(admin, site, zipped, demo_files, until):
    files = demo_files("dialogflow-cx")
    agent = json.loads(files["agent.json"]) | {"supportedLanguageCodes": ["es"]}
    files["agent.json"] = json.dumps(agent).encode()
    admin.upload("bike-shop.zip", zipped(files))
    admin.double_click("Add the bot")
    admin.sees("The newest export: bike-shop.zip · no. 1")
    admin.sees("Dead end", "review")
    assert len(site.api.get("/projects")) == 1
    assert "Pages" in admin.main.locator(".bs-tiles").inner_text()

    admin.go("Test data")
    admin.fill("Answers, one a line", "HB1234\n\n HB5678 ")
    admin.click("Save the values")
    expect(admin.page.get_by_role("button", name="Reset").first).to_be_enabled()
    admin.sees("Save the values", "values")
    admin.click("Mock replies", "tab")
    admin.choose("Name 1", "booking")
    admin.fill("Value 1", "HB5678")
    admin.fill("Parameters that it sets, one a line", "status = ready")
    admin.click("Save the reply")
    admin.sees('If "booking" is HB5678, it sets status = ready')
    admin.fill("Parameters that it sets, one a line", "status = late")
    admin.click("Save the reply")
    admin.sees("In all other cases, it sets status = late", "mocks")
    admin.click("Values", "tab")
    admin.choose("Language", "es")
    expect(admin.page.get_by_role("button", name="Reset").first).to_be_disabled()
    admin.fill("Answers, one a line", "HB0001")
    admin.click("Save the values")
    until(lambda: site.overlay()["languages"])
    assert site.overlay()["languages"]["es"]["values"] == {"booking": ["HB0001"]}
    assert site.overlay()["values"] == {"booking": ["HB1234", "HB5678"]}

    admin.go("Run")
    admin.choose("Languages", "en")
    admin.page.keyboard.press("Escape")
    admin.sees("Start the run", "run")
    admin.double_click("Start the run")
    admin.sees("Run 1 is under way")

    # Closing the page stops nothing.
    (first,) = until(lambda: site.played())
    admin.page.close()
    site.api.ended(first["jobs"][-1])
    admin.open()
    admin.sees("Run 1 · Failed", "bots")
    admin.main.get_by_test_id("stButton").get_by_role("button", name="Open", exact=True).click()
    admin.sees("The shortest conversation", "findings")
    for answer in ("What is broken", "Dead end", "The language es", "upload the new export"):
        expect(admin.main.get_by_text(answer).first).to_be_in_viewport()
    row = admin.main.get_by_test_id("stHorizontalBlock").filter(has_text="Dead end").last
    row.get_by_role("button", name="Open").click()
    admin.sees("For how many hours?")
    expect(admin.main.locator(".bs-open").first).to_contain_text("Dead end")
    report = admin.download("Download the report").read_text()
    assert "Rental/Details" in report
    assert not admin.names_a_command(report)
    admin.click("Open the full transcript")
    admin.sees("This turn goes wrong", "transcripts")
    assert "Dead end" in admin.main.locator(".bs-finding").inner_text()
    admin.fill("Words", "ready hb5678 ")
    expect(admin.main.locator("mark", has_text="HB5678").first).to_be_visible()
    admin.page.reload()
    admin.sees("HB5678 is ready", "search")
    expect(admin.page.get_by_label("Words")).to_have_value("ready hb5678 ")

    said = json.dumps(site.api.episodes(first["jobs"][-1]))
    assert set(re.findall(r"(HB\d+) is (\w+)", said)) == {("HB5678", "ready"), ("HB1234", "still")}

    admin.go("Fixes")
    admin.click("Prepare the fixes")
    admin.sees("Download the fixes", "fixes")
    with zipfile.ZipFile(admin.download("Download the fixes")) as fixes:
        mended = {n.removeprefix("import/"): fixes.read(n) for n in fixes.namelist()}
    assert b"Cargo" in mended["entityTypes/bike/entities/en.json"]

    admin.go("Checks")
    admin.sees("With findings in the last run", "checks")
    admin.main.get_by_text("Number agreement", exact=True).click()
    expect(admin.page.get_by_role("button", name="Switch all on")).to_be_enabled()

    admin.go("Bots")
    admin.upload("mended.zip", zipped({name: mended.get(name, old) for name, old in files.items()}))
    admin.choose("It is", 'A new version of "bike-shop"')
    expect(admin.page.get_by_label("Name", exact=True)).to_be_disabled()
    admin.click("Add the bot")
    admin.sees("The newest export: mended.zip · no. 2")
    admin.click("Go on to the run")
    admin.sees("Switched off under Checks: 1 check")
    admin.click("Start the run")
    admin.sees("Run 2 · ", "finished")
    admin.go("Findings")
    admin.sees('Checks that are switched off: "Number agreement"')
    before, after = (site.api.get(f"/runs/{run['id']}/summary") for run in reversed(site.played()))
    assert ["number_agreement" in own["checks"] for own in (before, after)] == [True, False]
    assert list(after["languages"]) == ["en"]
    admin.go("Compare")
    admin.sees("Cargo", "compare")
    assert "Fixed" in admin.main.get_by_role("tab", selected=True).inner_text()
    admin.go("Analytics")
    admin.sees("rental.start", "analytics")
    admin.click("Confusion", "tab")
    admin.sees("The user meant", "confusion")
    admin.click("Coverage", "tab")
    admin.sees("Routes covered", "coverage")
    admin.go("Paths")
    admin.main.locator("svg").get_by_text("Rental/Details").wait_for()
    admin.sees("Rental/Details", "paths")
    assert f"run={site.played()[0]['id']}" in admin.page.url
    admin.page.go_back()
    admin.sees("All conversations")

    # A value that a run has used goes once its box is emptied.
    admin.go("Test data")
    admin.fill("Answers, one a line", "")
    admin.click("Save the values")
    expect(admin.page.get_by_label("Answers, one a line").first).to_have_value(
        re.compile("^(?!HB1234).")
    )
    assert site.overlay()["values"] == {}

    # The bot is deleted elsewhere, and another is there to take its place.
    admin.go("Run")
    other = site.api.project()
    site.api("DELETE", f"/projects/{first['project_id']}")
    admin.click("Start the run")
    admin.sees("has been deleted", "deleted")
    assert site.api.get("/runs", project=other) == []
