"""A bot admin's journeys through the pages, in real Chromium. They share one server."""

import json
import re
import zipfile

import pytest
from playwright.sync_api import expect

MARKUP = (
    "<img src=/x onerror=alert(1)> **b** [a](/b) ![c](/d) :red[e] :smile: $f$ www.g.example \\N"
)
LOG = b"""\
conversation,speaker,text
1,user,some tea
1,bot,What size?
2,user,my order please
2,bot,Something went wrong on our side.
2,user,I am ann@mail.org. let me talk to a person
2,bot,Something went wrong on our side.
3,user,opening hours
3,bot,Nine to six.
4,user,tea please
4,bot,What size?
4,user,small
4,bot,Here it is.
"""
PHONE, DESKTOP = {"width": 390, "height": 800}, {"width": 1440, "height": 900}
PAGES = ("Findings", "Fixes", "Analytics", "Transcripts", "Paths", "History", "Compare")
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


def played(site, **query):
    return [run for run in site.api.get("/runs", **query) if run["number"]]


def text_of(report):
    return re.sub(r"(?s)<(script|style).*?</\1>|<[^>]+>", " ", report)


def overlay_of(site):
    return site.api.get(f"/projects/{site.api.get('/projects')[0]['id']}/overlay")


def test_from_an_upload_to_a_comparison(site, admin, zipped, demo_files, until):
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
    until(lambda: overlay_of(site)["languages"])
    assert overlay_of(site)["languages"]["es"]["values"] == {"booking": ["HB0001"]}
    assert overlay_of(site)["values"] == {"booking": ["HB1234", "HB5678"]}

    admin.go("Run")
    admin.choose("Languages", "en")
    admin.page.keyboard.press("Escape")
    admin.sees("Start the run", "run")
    admin.double_click("Start the run")
    admin.sees("Run 1 is under way")

    # Closing the page stops nothing.
    (first,) = until(lambda: played(site))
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
    assert not admin.COMMANDS.search(text_of(report))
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
    before, after = (site.api.get(f"/runs/{run['id']}/summary") for run in reversed(played(site)))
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
    assert f"run={played(site)[0]['id']}" in admin.page.url
    admin.page.go_back()
    admin.sees("All conversations")

    # A value that a run has used goes once its box is emptied.
    admin.go("Test data")
    admin.fill("Answers, one a line", "")
    admin.click("Save the values")
    expect(admin.page.get_by_label("Answers, one a line").first).to_have_value(
        re.compile("^(?!HB1234).")
    )
    assert overlay_of(site)["values"] == {}

    # The bot is deleted elsewhere, and another is there to take its place.
    admin.go("Run")
    other = site.api.project()
    site.api("DELETE", f"/projects/{first['project_id']}")
    admin.click("Start the run")
    admin.sees("has been deleted", "deleted")
    assert site.api.get("/runs", project=other) == []


def test_stopping_a_deployed_bot_and_words_that_stay_text(site, admin, design, until):
    bot, page = site.bot, admin.page
    design["transitions"][0]["actions"] = [{"texts": MARKUP.replace("\\", "")}]
    design["nodes"][1]["id"] = design["transitions"][1]["target"] = f'" {MARKUP}'
    design["transitions"][2]["source"] = f'" {MARKUP}'
    design["nodes"][1]["questions"][0]["slot"] = MARKUP
    design["nouns"] = dict.fromkeys(("node", "slot", "call", "entity", "intent"), MARKUP)
    bot.closing, bot.budget = f"=1+1 {MARKUP} \ud800", 6
    admin.upload("notes.txt", b"Not a bot.")
    admin.click("Add the bot")
    admin.sees("is in no format", "wrong-upload")
    assert site.api.get("/projects") == []

    admin.upload("kiosk.json", json.dumps(design).encode())
    admin.fill("Name", MARKUP)
    admin.click("Add the bot")
    admin.click("Messages", "tab")
    admin.fill("Other wordings, one a line", "Which size?")
    admin.click("Save the message")
    until(lambda: list(overlay_of(site)["wordings"].values()) == [["Which size?"]])
    admin.sees("Save the message", "messages")
    # An act is chosen, so none can be misspelt.
    admin.main.get_by_role("combobox", name="What it does").fill("confrim")
    page.get_by_text("No results").wait_for()
    page.keyboard.press("Escape")
    admin.click("Reworded phrases", "tab")
    admin.fill("Your own, one a line", "what time do you open")
    admin.click("Save the phrases")
    until(lambda: overlay_of(site)["paraphrases"] == {"hours": ["what time do you open"]})

    admin.sees("Save the phrases")
    admin.go("Run")
    admin.click("Start the run")
    admin.sees("needs a connection")
    assert played(site) == []
    admin.choose("Client", "deployed")
    admin.sees("Posts each message as JSON.")
    admin.add_sheet("wrong.csv", b"intent,text\ncoffee,an espresso\n")
    admin.sees("coffee", "wrong-sheet")
    admin.add_sheet("said.csv", b"intent,text\ntea,any tea going\n")
    chosen = admin.main.get_by_role("combobox", name="Real users' words")
    expect(chosen).to_have_value(re.compile("said.csv"))
    admin.settle()
    assert not page.get_by_test_id("stFileUploader").get_by_text("said.csv").count()
    admin.main.get_by_text("More settings").click()
    expect(page.get_by_label("Conversations at once", exact=True)).to_have_attribute("min", "1")
    admin.fill("Conversations at once", "2")
    admin.sees("Conversations at once", "more-settings")
    admin.click("Start the run")
    admin.sees("Talking to the bot", "progress")
    expect(admin.main.get_by_text("Talking to the bot")).to_be_in_viewport()
    until(lambda: len(bot.heard) == bot.budget + 2)
    admin.double_click("Cancel")
    admin.click("Cut them off")
    admin.sees("The run was cancelled.", "cancelled")
    bot.release()

    # The next run keeps the sheet, and leaves the cancelled one its Resume.
    expect(chosen).to_have_value(re.compile("said.csv"))
    admin.fill("Limit on conversations", "3")
    admin.fill("Tries of each conversation", "2")
    admin.settle()
    admin.click("Start the run")
    admin.sees("Run 2 was limited")
    admin.sees("gets some messages a second time", "earlier")
    admin.click("Resume, and replay what was cut off")
    admin.sees("Run 1 is under way")
    second, first = played(site)
    site.api.ended(first["jobs"][-1])
    first = played(site)[1]
    assert (first["cut_off"], first["result"]["unreached"]) == (0, 0)
    assert first["utterances_id"] == second["utterances_id"] is not None
    uploads = site.api.get(f"/projects/{first['project_id']}")["uploads"]
    assert [upload["name"] for upload in uploads] == ["said.csv", "kiosk.json"]
    assert "any tea going" in {message["text"] for message in bot.heard}

    for name in (*PAGES, "Review", "Test data", "Checks"):
        admin.go(name)
        if name == "Findings":
            admin.sees("with several tries", "tries")
        if name == "Transcripts":
            admin.fill("Words", "=1+1")
            admin.sees(f"=1+1 {MARKUP} \\ud800", "markup")
        if name == "Paths":
            admin.main.locator("svg").get_by_text(MARKUP[:70]).wait_for()
        assert not admin.main.locator("img, strong, .katex, a[href]:not([href^='#'])").count()
        assert not page.get_by_label("Download as CSV").count()

    admin.go("Run")
    admin.main.get_by_text("Delete a run, an export or a sheet").click()
    for doomed, left in (("Run 2", 1), ("Sheet said.csv", 0)):
        admin.choose("What to delete", doomed)
        admin.sees("deleted with it")
        admin.click("Delete it for good")
        until(lambda left=left: len(played(site)) == left)
        expect(admin.main.get_by_text("deleted with it")).to_be_hidden()
        admin.settle()

    # Signing out in one tab ends the session in the other, and for whoever has copied the cookie.
    cookies = {cookie["name"]: cookie["value"] for cookie in admin.context.cookies()}
    assert site.request("GET", "/", cookies=cookies).ok
    admin.open()
    admin.sees(MARKUP, "signed-in")
    admin.click("Sign out")
    admin.page.get_by_label("Token").wait_for()
    assert site.request("GET", "/", cookies=cookies).status_code == 401
    page.wait_for_selector(
        "[data-test-connection-state]:not([data-test-connection-state=CONNECTED])"
    )


def test_giving_what_blocks_coverage_and_migrating(site, admin, design, until):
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
    assert overlay_of(site)["records"] == [{"size": "K-77"}]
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


@pytest.fixture
def imported(site, cli_run, zipped):
    """Import the demo's run as of some year, with changes of its summary."""

    def add(year, project=None, **changes):
        for name, new in {"summary": changes, "manifest": {"created": f"{year}-01-01"}}.items():
            path = cli_run / f"{name}.json"
            path.write_text(json.dumps(json.loads(path.read_text()) | new))
        return site.api.upload("/imports", "made.zip", zipped(cli_run), project=project)

    return add


def test_every_page_follows_the_acceptances(site, admin, botsim, cli_run, imported, zipped):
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
    assert admin.COMMANDS.search(text_of((cli_run / "report.html").read_text()))
    assert not admin.COMMANDS.search(text_of(admin.download("Download the report").read_text()))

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


def test_the_numbers_agree_on_every_page_and_screen(site, admin, cli_run, imported):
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


def test_the_demos_of_other_platforms(site, admin, demo_files):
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
    assert played(site) == []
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


def test_rules_a_chat_logs_and_confirmed_words_feed_a_run(admin, site):
    project = site.api.project()
    site.api("PATCH", f"/projects/{project}", json={"settings": {"client.name": "kiosk"}})
    admin.open("/tests")
    admin.sees("no rules or tests yet", "tests-empty")
    rule = f"rules:\n  - name: {json.dumps(MARKUP)}\n    never: {{sais: Nine to six}}\n"
    admin.fill("Rules and tests", rule)
    admin.click("Save")
    admin.sees("rules.yaml:3: unknown key")
    expect(admin.main.get_by_label("Rules and tests", exact=True)).to_have_value(rule)
    admin.fill("Rules and tests", rule := rule.replace("sais", "says"))
    admin.double_click("Save")
    admin.sees('Saved "rules.yaml"')
    admin.sees(MARKUP)
    assert admin.download(re.compile("Download$")).read_text() == rule
    admin.click("Upload", "tab")
    admin.add_file("A file of tests", "tea.convo.txt", b"Tea\n\n#me\ntea\n\n#bot\nWhat size?")
    admin.sees("tea.convo.txt")
    admin.click("Add the tests")
    admin.sees("1 rule and 1 test")

    admin.go("Chat")
    admin.click("Start a conversation")
    admin.sees("The bot waits for you")
    for text, reply in (("some tea", "What size?"), ("large", "Here it is.")):
        admin.main.get_by_placeholder("Your message").fill(text)
        admin.page.keyboard.press("Enter")
        admin.sees(reply)
    admin.page.reload()
    admin.sees("Here it is.", "chat")
    admin.double_click("Save as a test")
    admin.sees('Saved as the test "some tea"')

    admin.go("Logs")
    admin.add_file("Logs: sheets", "may.csv", LOG)
    admin.sees("may.csv")
    admin.click("Start the audit")
    admin.sees("Audit of")
    admin.sees("Something went wrong on our side.", "logs")
    admin.sees("[email]")
    admin.click("Where users had trouble", "tab")
    admin.sees("let me talk to a person", "logs-trouble")
    admin.click("Real paths", "tab")
    admin.sees("1 gave up", "logs-paths")
    admin.click("Conversations", "tab")
    admin.sees("4 conversations")
    assert "ann@mail.org" not in admin.download("Download the report").read_text()

    admin.go("Intents")
    admin.add_sheet("said.txt", b"a nice cup of tea\nare you open today\n")
    chosen = admin.main.get_by_role("combobox", name="Real users' words")
    expect(chosen).to_have_value(re.compile("said.txt"))
    admin.click("Study the intents")
    admin.sees("on average", "intents")
    admin.click("Confirm", "tab")
    rows = admin.main.locator("[class*=st-key-guess-]")
    rows.filter(has_text="a nice cup of tea").get_by_role("button", name="right").dblclick(delay=40)
    admin.sees("Confirmed so far: 1")
    rows.filter(has_text="my order please").get_by_role("combobox").fill("orders")
    admin.page.keyboard.press("Enter")
    admin.sees("Confirmed so far: 2", "intents-confirm")
    admin.page.reload()
    admin.sees("You have confirmed 2 messages since then")

    site.bot.closing = "Enjoy."
    admin.go("Run")
    admin.choose("Also play a user who", "cancels the task")
    admin.page.keyboard.press("Escape")
    admin.sees("Test the 2 messages that you confirmed", "run-inputs")
    admin.click("Start the run")
    admin.sees("See the findings")
    assert "a nice cup of tea" in [said["text"] for said in site.bot.heard]
    assert site.api.get(f"/runs/{site.api.get('/runs')[0]['id']}/episodes", id="cancel-1")["total"]
    admin.go("Fixes")
    admin.sees('Add an intent for "orders"')
    admin.go("Logs")
    admin.sees("Played again in run 1")
    admin.go("Tests")
    admin.sees("In run 1: 2 failed, 1 passed.", "tests")
    admin.click("Delete the file")
    admin.click("Delete it for good")
    admin.sees("1 rule and 1 test")
    admin.click("See the finding")
    admin.sees("The shortest conversation that shows it")


def test_a_bot_with_no_export_is_explored_and_then_tested(admin, site):
    admin.click("No export?", "tab")
    admin.fill("The bot's name", "Kiosk")
    admin.click("Go on to exploring")
    admin.sees("Explore a test copy", "explore-form")
    admin.fill("What users ask for, one a line", "some tea")
    site.bot.budget = 10
    admin.click("Start exploring")
    admin.sees("The exploration is under way")
    admin.click("Cancel")
    admin.sees("The exploration is stopping")
    site.bot.release()
    admin.sees("The exploration was cancelled")
    admin.click("Go on")
    admin.sees("The exploration is under way")
    admin.sees("What size?")
    admin.click("Left open", "tab")
    admin.sees("No answer")
    admin.click("Explore further", "tab")
    admin.fill("More words to try, one a line", "large")
    admin.click("Explore further")
    admin.sees("Here it is.", "explore")
    assert json.loads(admin.download("Download the design").read_text())["name"] == "Kiosk"
    admin.click("Test against this design")
    site.bot.sizes = "huge"
    admin.click("Start the run")
    admin.click("See the findings")
    assert site.api.get("/runs")[0]["result"]["exit_code"] == 1
    admin.click("Keep it as a test")
    admin.sees("It fails until this is fixed")
    admin.go("Tests")
    admin.sees("Test in findings.yaml")
