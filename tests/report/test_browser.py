"""`report.html` in Chromium. The fixture `view` fails a test on any console message or request."""

import json
import re
import shutil
import subprocess
from pathlib import Path

import pytest

import botsim_core
from botsim_core import Run, find_paths
from botsim_core.api.episode import LOSSES
from botsim_core.plugins.registry import Registry

expect = pytest.importorskip("playwright.sync_api", reason="Playwright is not installed").expect
expect.set_options(timeout=30_000)

SHORT = ("--out", "run", "--episodes", 5, "--set", "goals.paraphrases_per_seed=0")
VIEWS = (
    "Findings Fixes Coverage Checks Intents Confusion Utterances Graph Paths Transcripts".split()
)


@pytest.fixture(scope="module")
def travel(tmp_path_factory):
    pytest.importorskip("botsim_flowbot")
    folder = tmp_path_factory.mktemp("travel")
    source, overlay = Registry.discover().get("parser", "flowbot").demo.source, folder / "o.toml"
    overlay.touch()
    settings = {"run.overlay": str(overlay)}
    summary = botsim_core.run(source, folder / "run", settings=settings)
    [known] = (finding.id for finding in summary.findings if finding.cause == "said_twice")
    accepted = botsim_core.accept_findings(botsim_core.Overlay(), summary, [known], "Meant so.")
    botsim_core.write_overlay(overlay, accepted)
    botsim_core.Pipeline().report(folder / "run")
    return folder / "run"


def go(page, name):
    page.locator("nav").get_by_role("link", name=name).click()
    expect(page.locator("h1:visible")).to_have_text(name)
    return page.locator("section:visible")


def visit_all(page):
    """Return the text of each view, none of which may be wider than the screen."""
    texts = {}
    for link in page.locator("nav a").all():
        link.click()
        expect(link).to_have_attribute("aria-current", "page")
        assert page.evaluate("document.documentElement.scrollWidth <= innerWidth"), page.url
        page.evaluate("document.querySelectorAll('details').forEach(own => (own.open = true))")
        texts[link.get_attribute("href")] = page.locator("section:visible").inner_text()
    return texts


def test_it_opens_on_the_verdict_and_the_worst_finding_leads_to_its_failing_turn(view, travel):
    page = view(travel)
    expect(page.locator("h1:visible")).to_have_text("Failed")
    expect(page.locator(".verdict")).to_contain_text("emulated")
    worst = page.locator("a.finding").first
    expect(worst).to_be_in_viewport()
    worst.click()
    expect(page.locator("details[open] .failing").last).to_contain_text("{mail}")
    page.get_by_label("Search").fill('"van"')
    expect(page.locator("details.finding:visible")).to_have_count(1)
    expect(go(page, "Fixes").locator(".card").first).to_contain_text("email")
    expect(go(page, "Coverage").get_by_role("row", name="hotel 7/7")).to_be_visible()


def test_intent_health_leads_the_intents_with_a_map_of_the_phrases(view, travel):
    weakest = json.loads((travel / "summary.json").read_text())["intent_health"][0]
    page = view(travel, "intents")
    row = page.locator("#view tbody tr").first
    expect(row).to_contain_text(weakest["intent"])
    expect(row).to_contain_text(weakest["reasons"][0]["text"])
    page.locator("#view").get_by_label("Intent", exact=True).select_option(weakest["intent"])
    expect(page.locator("#view svg.map path[opacity='0.9']")).to_have_count(weakest["phrases"])
    row.get_by_role("link").first.click()
    expect(page.locator("#view")).to_contain_text("real users that will be misunderstood")


def test_intents_confusion_and_utterances(view, travel):
    page = view(travel)
    go(page, "Intents").get_by_role("link", name="Recall").click()
    expect(page.locator("#view tr.stacked th").first).to_have_text("rent_car")
    page.locator("#view tr.stacked").get_by_role("link", name="rent_car").click()
    expect(page.get_by_role("row", name="make a reservation book_hotel")).to_be_visible()
    page.get_by_role("link", name="Held-back phrases", exact=True).click()
    expect(page.get_by_role("row", name="make a reservation book_hotel")).to_have_count(0)
    expect(page.locator("#view .controls .tag", has_text="estimate")).to_be_visible()

    go(page, "Confusion").get_by_label("rent_car taken for book_hotel").click()
    expect(page.locator("#view .chat .failing").first).to_contain_text("make a reservation")

    section = go(page, "Utterances")
    probes = sum(episode.taken is not None for episode in Run(travel).episodes())
    expect(section.locator("svg path")).to_have_count(probes)
    section.get_by_label("Intent", exact=True).select_option("passport")
    expect(section.locator("table")).to_contain_text("do I need a passport")


def test_the_graph_shows_failures_and_the_paths_agree_with_the_library(view, travel):
    page = view(travel)
    go(page, "Graph").get_by_role("button", name="car,").click()
    expect(page.locator(".vertex.failed")).to_have_attribute("aria-label", "car/ask_car, dead end")
    page.locator(".vertex.failed").click()
    page.get_by_role("link", name="Paths to it").click()
    expect(page.locator(".way .tag").last).to_have_text("car/ask_car")
    page.get_by_label("From").fill("car/ask_age")
    page.get_by_label("Via").fill("car/ask_car")
    page.get_by_label("To", exact=True).fill("car/done")
    shown = {tuple(way.locator(".tag").all_inner_texts()) for way in page.locator(".way").all()}
    paths = find_paths(Run(travel).design, "car/ask_age", "car/done", "car/ask_car")
    assert shown == set(paths)
    assert len(shown) > 1
    expect(go(page, "Paths").locator(".way .tag").last).to_have_text("(end)")


# Counts the boxes that overlap, those beyond the drawing's edge, and the lines that cross a box.
COLLISIONS = """() => {
  const svg = document.querySelector("#view svg");
  const boxes = [...svg.querySelectorAll("rect")].map((rect) => rect.getBoundingClientRect());
  const within = (b, x, y) =>
    b.left + 2 < x && x < b.right - 2 && b.top + 2 < y && y < b.bottom - 2;
  const overlap = (a, b) =>
    a.left < b.right && b.left < a.right && a.top < b.bottom && b.top < a.bottom;
  const crosses = (line) => Array.from({ length: 60 }, (_, n) =>
    line.getPointAtLength((n * line.getTotalLength()) / 59).matrixTransform(line.getScreenCTM())
  ).some(({ x, y }) => boxes.some((box) => within(box, x, y)));
  return [
    boxes.filter((a) => boxes.some((b) => a !== b && overlap(a, b))).length,
    boxes.filter((b) => !within(svg.getBoundingClientRect(), b.right, b.bottom)).length,
    [...svg.querySelectorAll(".edge")].filter(crosses).length,
  ];
}"""


def test_no_box_of_a_graph_is_covered_by_another_or_by_a_line(view, travel):
    page = view(travel, "graph")
    for entry in page.locator("#view .menu a").all():
        entry.click()
        expect(entry).to_have_attribute("aria-current", "true")
        assert page.locator(".vertex").count() > 0
        assert page.evaluate(COLLISIONS) == [0, 0, 0]


def test_it_works_by_keyboard(view, travel):
    page = view(travel)

    def enter(target):
        for _ in range(60):
            page.keyboard.press("Tab")
            if target.evaluate("element => element === document.activeElement"):
                return page.keyboard.press("Enter")
        return pytest.fail(f"Tab does not reach {target}")

    enter(page.locator("nav a[href='#graph']"))
    expect(page.locator("h1:visible")).to_be_focused()
    enter(page.get_by_role("button", name="car,"))
    enter(page.get_by_role("button", name="car/ask_car,"))
    enter(page.locator("#view").get_by_role("link", name="Its transcripts"))
    enter(page.locator("#view").get_by_label("Search"))
    page.keyboard.type("MINIBUS")
    expect(page.locator("#view .chat .failing").first).to_contain_text("minibus")
    page.locator("#view").get_by_label("Search").fill("")
    enter(page.locator(".menu [aria-current]"))
    page.keyboard.press("ArrowDown")
    expect(page.locator(".menu a").nth(1)).to_have_attribute("aria-current", "true")


def test_the_verdict_and_findings_need_no_script(view, travel):
    page = view(travel, java_script_enabled=False)
    expect(page.locator("details.finding").first).to_be_visible()
    expect(page.locator("h1").first).to_have_text("Failed")


def test_hostile_text_stays_text_in_every_view(view, hostile, markup):
    page = view(hostile.folder)
    for name in VIEWS:
        section = go(page, name)
        if name not in ("Checks", "Confusion", "Transcripts"):
            expect(section).to_contain_text(markup)
        assert page.locator("img").count() == 0
    page.locator("#view").get_by_label("Search").fill("@SUM")
    expect(page.locator("#view .chat .user")).to_contain_text(markup)
    assert "\x1b" not in page.content()
    go(page, "Coverage").get_by_role("link", name="onerror").last.click()
    expect(page.locator("#view")).to_contain_text("Test phrases that were misunderstood")
    for name in ("__proto__", "constructor"):
        go(page, "Intents").get_by_role("link", name=name).first.click()
        expect(page.locator("h1:visible")).to_have_text(name)
        expect(page.locator("#view")).to_contain_text("Test phrases that were misunderstood")


def test_a_long_name_of_an_intent_wraps_only_between_its_words(view, play, Shop, shop):
    words = ["subscriptions.", "acknowledgement_", "of_", "cancellation", "Requests"]
    shop["intents"].append({"id": "".join(words), "utterances": ["did you get my notice"]})
    shop["transitions"].append({"id": "notice", "source": "menu", "intent": "".join(words)})
    page = view(play(Shop()).folder, "intents")
    lines = page.locator("#view tr.stacked th a", has_text=words[0]).evaluate(
        """name => [...name.childNodes].filter(part => part instanceof Text).map(part => {
            const range = new Range();
            range.selectNode(part);
            return [part.data, range.getClientRects().length];
        })"""
    )
    assert dict(lines) == dict.fromkeys(words, 1)
    assert page.locator("#view .scroll.full").evaluate(
        "card => card.scrollWidth <= card.clientWidth"
    )


def test_every_view_opens_when_the_bot_was_never_reached(view, play):
    def down(session, text):
        raise ConnectionError

    page = view(play(down).folder)
    expect(page.locator("h1:visible")).to_have_text("Inconclusive")
    expect(page.locator(".verdict")).to_contain_text("could not be reached")
    visit_all(page)


def test_a_flow_of_hundreds_of_nodes_is_drawn_around_one(view, play, Shop, shop):
    shop["nodes"] += [{"id": f"p{n}", "dialog": "big", "final": True} for n in range(400)]
    shop["transitions"] += [
        {"id": f"t{n}", "source": f"p{n // 3}", "intent": "hours", "target": f"p{n}"}
        for n in range(1, 400)
    ]
    shop["transitions"] += [
        {"id": f"up{n}", "source": f"p{n}", "intent": "refund", "target": "p0"} for n in range(400)
    ]
    page = view(play(Shop()).folder, "graph?flow=big")
    expect(page.locator("#view")).to_contain_text("60 of 400 nodes")
    expect(page.locator(".edge")).to_have_count(59)
    page.get_by_label("Find").fill("p399")
    expect(page.locator(".edge.more")).not_to_have_count(0)
    expect(page.locator(".vertex.chosen.untested")).to_be_in_viewport()


@pytest.mark.parametrize("phone", [False, True])
def test_the_first_screen_says_what_is_broken_what_is_untested_and_what_is_next(
    view, travel, phone
):
    summary = botsim_core.read_summary(Run(travel))
    page = view(travel, phone=phone, color_scheme="dark" if phone else "light")
    for part, words in {
        "#broken p": summary.findings[0].message,
        "#untested li": summary.verdict.not_tested[0][1:],
        "#next li": summary.findings[0].suggestion,
    }.items():
        expect(page.locator(part).first).to_contain_text(words)
        expect(page.locator(part).first).to_be_in_viewport()
    visit_all(page)


def test_fixes_have_the_severity_and_the_count_of_their_findings(view, travel):
    page = view(travel, "findings")

    def shown(cards):
        return [
            (c.locator(".tag").first.text_content(), c.locator(".aside").text_content())
            for c in cards.all()
        ]

    findings = shown(page.locator("#findings details:not(:has(.is-accepted))"))
    assert shown(page.locator("#fixes .card:has(.links)")) == findings
    assert findings[0][0] == "error"


def test_a_search_takes_several_words_marks_them_and_leaves_no_heading_behind(view, travel):
    page = view(travel, "findings")
    accepted = page.get_by_role("heading", name="Accepted")
    expect(accepted).to_be_visible()
    page.get_by_label("Search").fill("VAN  compact ")
    expect(page.locator("details.finding:visible")).to_have_count(1)
    expect(page.locator("#findings p code mark:visible").first).to_have_text("van")
    expect(accepted).to_be_hidden()
    page.reload()
    expect(page.locator("details.finding:visible")).to_have_count(1)
    page.get_by_label("Search").fill("zzz (")
    expect(page.locator("#findings h2:visible, details:visible")).to_have_count(0)
    expect(page.locator("#finding-count")).to_contain_text("No finding matches")

    go(page, "Transcripts").get_by_label("Search").fill("car  minibus ")
    expect(page.locator(".reader mark", has_text="minibus").first).to_be_visible()


def test_on_a_phone_a_tapped_transcript_comes_into_view(view, travel):
    page = view(travel, "transcripts", phone=True)
    entry = page.locator(".menu a").nth(3)
    entry.tap()
    expect(page.locator(".reader .chat li").first).to_be_in_viewport(ratio=1)
    expect(page.locator(".reader .user").first).to_contain_text(entry.locator("[dir]").inner_text())
    page.get_by_role("button", name="Back to the list").tap()
    expect(entry).to_be_in_viewport()


def test_tab_goes_from_the_chosen_transcript_to_its_links(view, travel):
    page = view(travel, "transcripts?outcome=failed")
    entry = page.locator(".menu a").nth(2)
    entry.click()
    chosen = page.locator(".reader code").inner_text()
    page.keyboard.press("Tab")
    expect(page.locator(".reader a").first).to_be_focused()
    expect(page.locator(".reader code")).to_have_text(chosen)
    page.keyboard.press("Shift+Tab")
    expect(entry).to_be_focused()


def test_enter_takes_the_node_whose_name_was_begun(view, travel):
    page = view(travel, "paths")
    to = page.get_by_label("To", exact=True)
    to.fill("ASK_CA")
    to.press("Enter")
    expect(page.locator(".way .tag").last).to_have_text(to.input_value())
    assert "/ask_ca" in to.input_value()
    to.fill("no such place")
    to.press("Enter")
    expect(page.locator("#view")).to_contain_text("has such a name")


def test_korean_column_titles_read_downwards(view, play, Shop, shop):
    shop["intents"].append({"id": "주문하기", "utterances": ["when are you open on sunday"]})
    shop["transitions"].append({"id": "k", "source": "menu", "intent": "주문하기"})
    page = view(play(Shop()).folder, "confusion")
    first, last = page.locator(".heat thead span", has_text="주문하기").evaluate(
        """title => [0, 3].map(at => {
            const range = new Range();
            range.setStart(title.firstChild, at);
            range.setEnd(title.firstChild, at + 1);
            return range.getBoundingClientRect().top;
        })"""
    )
    assert first < last


def test_a_follow_up_intent_has_its_parent_on_every_path(view, botsim):
    pytest.importorskip("botsim_dialogflow")
    botsim("run", Registry.discover().get("parser", "dialogflow-es").demo.source, *SHORT)
    design = Run("run").design
    for target in ("order - yes", None):
        page = view(Path("run").resolve(), f"paths?to={target or ''}")
        shown = [tuple(way.locator(".tag").all_inner_texts()) for way in page.locator(".way").all()]
        assert shown == find_paths(design, target=target)
        assert {"order" in path for path in shown if "order - yes" in path} == {True}


def test_checks_lead_to_their_findings_and_name_those_that_are_off(view, play, Shop, shop):
    pytest.importorskip("botsim_checks")
    shop["nodes"].append({"id": "n", "final": True, "actions": [{"texts": "Please chek it."}]})
    page = view(play(Shop(), "--set", 'checks.disabled=["insult"]').folder)
    page.locator("#untested").get_by_role("link", name="1 check").click()
    expect(page.locator("#checks .list")).to_have_text("Insult")
    page.get_by_role("link", name="Spelling").click()
    expect(page.locator("details.finding:visible")).to_contain_text("chek")


def test_coverage_begins_with_the_test_data_that_blocks_it(view, play, Shop, shop):
    shop["entities"][0] = {"id": "number"}
    page = view(play(Shop()).folder)
    expect(page.locator("#next")).to_contain_text("number")
    page.locator("#next").get_by_role("link", name="Coverage").click()
    expect(page.locator("#coverage h2").first).to_have_text("What blocks coverage")
    expect(page.locator("#lacks tbody tr").first).to_contain_text('"number"')


def test_rules_and_subagents_have_their_own_rows(view, botsim, play, Shop):
    pytest.importorskip("botsim_suites")
    pytest.importorskip("botsim_einstein")
    rules = [("Quiet", "nine to six"), ("Polite", "idiot")]
    listed = [{"name": name, "never": {"says": words}} for name, words in rules]
    Path("rules.yaml").write_text(json.dumps({"rules": listed}))
    played = play(Shop(), "--tests", "rules.yaml", "--tries", 2)
    botsim("demo", "agentforce", "--out", "agent")
    page = view(played.folder)
    expect(page.locator("#reliability")).to_be_visible()
    section = go(page, "Rules and tests")
    expect(section.locator(".cases b")).to_have_text(["Quiet", "Polite"])
    section.get_by_role("link", name="See the finding").click()
    expect(page.locator("details[open] .failing").last).to_contain_text("nine to six")
    page = view(Path("agent").resolve(), phone=True)
    expect(go(page, "Coverage").locator("#subagents")).to_contain_text("bookings")
    visit_all(page)


def test_a_change_shows_both_replies_and_the_base_s_findings_apart(view, botsim):
    pytest.importorskip("botsim_flowbot")
    bot = Path(shutil.copy(Registry.discover().get("parser", "flowbot").demo.source, "bot.yaml"))
    who = "-c user.name=T -c user.email=t@example.com -c commit.gpgsign=false"
    for command in ("init", "add .", f"{who} commit -m Base"):
        subprocess.run(["git", *command.split()], check=True, capture_output=True)
    bot.write_text(bot.read_text().replace("is booked.", "is yours."))
    assert botsim("run", bot, "--changed-since", "HEAD", "--out", "run").code == 0
    page = view(Path("run").resolve(), phone=True)
    expect(page.locator("h1:visible")).to_have_text("Passed (changes only)")
    page.locator("#next").get_by_role("link", name="Changes").click()
    before, now = page.locator(".change").first.locator(".columns > div").all()
    expect(before).to_contain_text("is booked.")
    expect(now).to_contain_text("is yours.")
    expect(page.locator("#changes details", has_text="mail").first).to_be_visible()
    visit_all(page)


def test_the_app_s_report_names_no_command_file_or_setting(view, botsim, travel):
    shutil.copytree(travel, "run")
    cut = {"outcome": "error", "cause": "transport", "loss": "cut_off", "detail": LOSSES["cut_off"]}
    with Path("run/episodes.jsonl").open("a") as log:
        log.write(json.dumps({"id": "flow-0", "transcript": [], **cut}) + "\n")
    assert "run.rerun_cut_off" in botsim("report", "run", "--set", "report.html.app=true").out
    texts = visit_all(view(Path("run").resolve()))
    assert "that it cut off" in texts["#overview"]
    told = re.compile(r"botsim [a-z]|--[a-z]{3}|\.jsonl?\b|overlay|rerun_cut_off|\bDIR\b")
    assert {name: found[0] for name, text in texts.items() if (found := told.search(text))} == {}


def test_its_own_words_are_plain():
    folder = Path(botsim_core.__file__).parent / "report"
    code = r"{[{%#].*?[}%#]}|<(code|style)>.*?</\1>|<[^>]*>"
    texts = [
        re.sub(code, "", path.read_text(), flags=re.S) for path in folder.glob("templates/*.html")
    ]
    for path in folder.glob("scripts/*.js"):
        quoted = re.findall(
            r'"([^"\n]*)"|`([^`\n]*)`', re.sub(r"\${.*?}|//.*", "", path.read_text())
        )
        texts += (text for pair in quoted for text in pair if " " in text and ".jsonl" not in text)
    jargon = r"(?i)\b(?:episodes?|probes?|stand-in|eval|dev|mend\w*|goals?|conclusive|stumbles?)\b"
    assert re.findall(jargon, " ".join(texts)) == []
