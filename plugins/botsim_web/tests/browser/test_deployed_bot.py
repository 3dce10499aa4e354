"""In real Chromium: stopping and resuming a run of a deployed bot whose words look like markup."""

import json
import re

from playwright.sync_api import expect

PAGES = ("Findings", "Fixes", "Analytics", "Transcripts", "Paths", "History", "Compare")


def test_stopping_a_deployed_bot_and_words_that_stay_text(admin, site, design, until):
    bot, page = site.bot, admin.page
    design["transitions"][0]["actions"] = [{"texts": admin.MARKUP.replace("\\", "")}]
    design["nodes"][1]["id"] = design["transitions"][1]["target"] = f'" {admin.MARKUP}'
    design["transitions"][2]["source"] = f'" {admin.MARKUP}'
    design["nodes"][1]["questions"][0]["slot"] = admin.MARKUP
    design["nouns"] = dict.fromkeys(("node", "slot", "call", "entity", "intent"), admin.MARKUP)
    bot.closing, bot.budget = f"=1+1 {admin.MARKUP} \ud800", 6
    admin.upload("notes.txt", b"Not a bot.")
    admin.click("Add the bot")
    admin.sees("is in no format", "wrong-upload")
    assert site.api.get("/projects") == []

    admin.upload("kiosk.json", json.dumps(design).encode())
    admin.fill("Name", admin.MARKUP)
    admin.click("Add the bot")
    admin.click("Messages", "tab")
    admin.fill("Other wordings, one a line", "Which size?")
    admin.click("Save the message")
    until(lambda: list(site.overlay()["wordings"].values()) == [["Which size?"]])
    admin.sees("Save the message", "messages")
    # An act is chosen, so none can be misspelt.
    admin.main.get_by_role("combobox", name="What it does").fill("confrim")
    page.get_by_text("No results").wait_for()
    page.keyboard.press("Escape")
    admin.click("Reworded phrases", "tab")
    admin.fill("Your own, one a line", "what time do you open")
    admin.click("Save the phrases")
    until(lambda: site.overlay()["paraphrases"] == {"hours": ["what time do you open"]})

    admin.sees("Save the phrases")
    admin.go("Run")
    admin.click("Start the run")
    admin.sees("needs a connection")
    assert site.played() == []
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
    second, first = site.played()
    site.api.ended(first["jobs"][-1])
    first = site.played()[1]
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
            admin.sees(f"=1+1 {admin.MARKUP} \\ud800", "markup")
        if name == "Paths":
            admin.main.locator("svg").get_by_text(admin.MARKUP[:70]).wait_for()
        assert not admin.main.locator("img, strong, .katex, a[href]:not([href^='#'])").count()
        assert not page.get_by_label("Download as CSV").count()

    admin.go("Run")
    admin.main.get_by_text("Delete a run, an export or a sheet").click()
    for doomed, left in (("Run 2", 1), ("Sheet said.csv", 0)):
        admin.choose("What to delete", doomed)
        admin.sees("deleted with it")
        admin.click("Delete it for good")
        until(lambda left=left: len(site.played()) == left)
        expect(admin.main.get_by_text("deleted with it")).to_be_hidden()
        admin.settle()

    # Signing out in one tab ends the session in the other, and for whoever has copied the cookie.
    cookies = {cookie["name"]: cookie["value"] for cookie in admin.context.cookies()}
    assert site.request("GET", "/", cookies=cookies).ok
    admin.open()
    admin.sees(admin.MARKUP, "signed-in")
    admin.click("Sign out")
    admin.page.get_by_label("Token").wait_for()
    assert site.request("GET", "/", cookies=cookies).status_code == 401
    page.wait_for_selector(
        "[data-test-connection-state]:not([data-test-connection-state=CONNECTED])"
    )
