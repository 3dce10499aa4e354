"""In real Chromium: rules, chats, logs and confirmed words, and a bot that is explored."""

import json
import re

from playwright.sync_api import expect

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


def test_rules_a_chat_logs_and_confirmed_words_feed_a_run(admin, site):
    project = site.api.project()
    site.api("PATCH", f"/projects/{project}", json={"settings": {"client.name": "kiosk"}})
    admin.open("/tests")
    admin.sees("no rules or tests yet", "tests-empty")
    rule = f"rules:\n  - name: {json.dumps(admin.MARKUP)}\n    never: {{sais: Nine to six}}\n"
    admin.fill("Rules and tests", rule)
    admin.click("Save")
    admin.sees("rules.yaml:3: unknown key")
    expect(admin.main.get_by_label("Rules and tests", exact=True)).to_have_value(rule)
    admin.fill("Rules and tests", rule := rule.replace("sais", "says"))
    admin.double_click("Save")
    admin.sees('Saved "rules.yaml"')
    admin.sees(admin.MARKUP)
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
