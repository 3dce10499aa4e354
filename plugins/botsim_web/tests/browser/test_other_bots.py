"""In real Chromium: a bot that needs values, a migration, and other platforms' demos."""

import re

from playwright.sync_api import expect

# The kiosk's successor. It has lost the opening hours.
SUCCESSOR = b"""\
flowbot: 1
name: New kiosk
intents: [{name: tea, utterances: [some tea, tea please, a pot of tea]}]
entities: [{name: cup, values: [small, large]}]
slots: [{name: cup, entity: cup}]
skills:
  - name: tea
    intent: tea
    blocks:
      - {name: ask, type: request, slot: cup, prompt: "What size?", next: serve}
      - {name: serve, type: inform, message: Here it is., next: done}
      - {name: done, type: end}
"""


def test_giving_what_blocks_coverage_and_migrating(admin, site, design, until):
    site.bot.sizes = "small|large|k-77"
    site.api.project(design)
    design["entities"][0] = {"id": "size"}
    project = site.api.project(design)
    admin.page.goto(f"{site.url}/run")
    admin.choose("Client", "kiosk")
    admin.sees("Posts each message as JSON.")
    admin.click("Start the run")
    admin.sees("Run 1 · ")
    admin.click("See the findings")
    admin.sees("No error so far", "blocked")
    admin.click("Give the values")
    admin.sees('Real values for the slot "size"', "blockers")
    admin.click("Customers", "tab")
    admin.fill("Answer for size", "K-77")
    admin.click("Save the customer")
    admin.sees("given", "customers")
    assert site.overlay()["records"] == [{"size": "K-77"}]
    run = site.api.ended(site.api.start(project))["run_id"]
    assert site.api.get(f"/runs/{run}")["result"]["exit_code"] == 0
    site.api("DELETE", f"/projects/{project}")

    admin.page.goto(f"{site.url}/run")
    admin.choose("Test that", "migration")
    admin.sees("The new bot may be on another platform")
    admin.click("Start the run")
    admin.sees("A migration needs the new bot")
    admin.add_file("the new bot's export", "notes.txt", b"Not a bot.")
    admin.sees("The file was not added")
    admin.add_file("the new bot's export", "new.yaml", SUCCESSOR)
    chosen = admin.main.get_by_role("combobox", name="The new bot")
    expect(chosen).to_have_value(re.compile("new.yaml"))
    admin.sees("Start the run", "migration")
    admin.click("Start the run")
    admin.sees("Failed (migration)")
    admin.click("See the findings")
    admin.sees("The old bot's tasks: 1 ", "migrated")
    expect(admin.main.locator(".bs-open").first).to_contain_text("Task lost")
    assert site.api.get("/projects")[0]["settings"] == {}


def test_the_demos_of_other_platforms(admin, site, demo_files):
    for platform in ("agentforce", "clara", "dialogflow-es"):
        demo_files(platform)
    admin.click("Try a demo", "tab")
    admin.sees("planted faults", "demos")
    card = admin.main.get_by_test_id("stColumn").filter(has_text="Agentforce")
    card.get_by_role("button").dblclick(delay=40)
    admin.click("Go on to the run")
    assert [project["name"] for project in site.api.get("/projects")] == ["agentforce demo"]
    admin.fill("Only these parts", "bokings")
    admin.click("Start the run")
    admin.sees("Did you mean")
    assert site.played() == []
    admin.fill("Only these parts", "bookings")
    admin.click("Start the run")
    admin.click("See the findings")
    admin.sees('All of the bot but "bookings"')
    admin.sees("Only the export was read", "agentforce")
    admin.go("Bots")
    admin.upload("new.yaml", SUCCESSOR)
    admin.choose("It is", "A new version")
    expect(admin.page.get_by_label("Name", exact=True)).to_be_disabled()
    admin.click("Add the bot")
    admin.sees("Add it as a new bot")

    few = {"run.episodes": 1}
    paths = {"clara": "sick → story my plant looks sick > ", "dialogflow-es": "order → order - yes"}
    for platform, path in paths.items():
        project = site.api.post("/projects", demo=platform)["id"]
        site.api.ended(site.api.start(project, settings=few))
        admin.page.goto(f"{site.url}/paths?bot={project}")
        admin.sees(path, platform)
