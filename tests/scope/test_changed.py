"""`--changed-since`: what is played, what is listed, and what fails."""

import json
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from pathlib import Path

import pytest

import botsim_core

OVERLAY = Path("botsim.overlay.toml")


def test_no_change_is_said_plainly(cafe, unpriced):
    unpriced()
    cafe.commit()
    cafe.edit("name: Cafe", "# Our bot.\nname:   Cafe")
    run = cafe.since()
    assert run.code == 0 and 'Nothing has changed since "main", so nothing was played.' in run.out
    assert run.summary["episodes"]["total"] == 0 and not run.summary["findings"]
    assert run.summary["known"]


def test_a_new_wording_is_listed_and_fails_nothing(repo):
    repo.edit("Your table is booked.", "See you *tonight* @ann.")
    run = repo.since()
    assert run.code == 0 and "Which size" not in run.said
    assert run.changes == [(["Your table is booked."], ["See you *tonight* @ann."])]
    assert run.summary["changes"][0]["element"] == "node:booking/booked"
    assert run.summary["changes"][0]["way"][-1]["speaker"] == "user"
    assert "before: Your table is booked." in run.out and "Passed (changes only)." in run.out
    assert "**now:** See you \\*tonight\\* @&#8288;ann." in (run.folder / "summary.md").read_text()


def test_a_deleted_route_shows_by_the_goals_of_the_base(repo):
    repo.edit("        routes:\n          - {test: greater_than, value: 8, to: too_many}\n", "")
    repo.edit("      - {name: too_many", "      # {name: too_many")
    run = repo.since()
    assert run.code == 0
    assert run.changes == [(["Please call us for a large party."], ["Your table is booked."])]
    assert {edit["kind"] for edit in run.summary["scope"]["edits"]} == {"removed"}


def test_what_reads_a_changed_slot_is_played(repo):
    repo.edit("{slot: price, value: 3}", "{slot: price, value: 4}")
    run = repo.since()
    assert "node:ordering/served" in run.summary["scope"]["parts"]["en"]["elements"]
    ((before, after),) = run.changes
    assert "costs 3" in before[0] and "costs 4" in after[0]


def test_a_new_fault_fails_where_it_shows(repo, unpriced):
    unpriced()
    run = repo.since()
    assert (run.code, run.causes()) == (1, {"unfilled_placeholder"})


def test_a_fault_of_the_base_fails_nothing_and_hides_no_other(cafe, unpriced, unbooked):
    unpriced()
    cafe.commit()
    cafe.edit("Which size would you like?", "Small or large?")
    run = cafe.since()
    assert (run.code, run.causes(), run.causes("known")) == (0, set(), {"unfilled_placeholder"})
    assert 'Findings that "main" had too' in run.out
    unbooked()
    run = cafe.since()
    assert run.code == 1 and "unfilled_placeholder" not in run.causes()


def test_an_old_fault_stays_old_when_its_block_is_renamed_or_lies_behind_a_new_one(cafe, unpriced):
    unpriced()
    cafe.commit()
    cafe.edit("served", "handed_over")
    assert cafe.since().code == 0
    cafe.edit(
        "guests, entity: sys.integer}",
        "guests, entity: sys.integer}\n  - {name: cups, entity: sys.integer}",
    )
    block = "{name: cups, type: request, slot: cups, prompt: 'How many?', next: ask_size}"
    cafe.edit("      - name: ask_size", f"      - {block}\n      - name: ask_size")
    run = cafe.since()
    assert (run.code, run.causes("known")) == (0, {"unfilled_placeholder"})


def test_a_phrase_is_held_against_the_intent_that_it_competes_with(repo):
    repo.edit("take my order]", "take my order, reserve a seat]")
    run = repo.since()
    assert "intent:table" in run.summary["scope"]["parts"]["en"]["elements"]
    assert run.code == 1 and run.causes() == {"intent_confused"}


def test_each_new_and_each_lost_value_of_a_long_list_is_tried(cafe):
    sizes = ", ".join(f"size{letter}{other}" for letter in "abcdefgh" for other in "klmnopqr")
    cafe.edit("[small, large]", f"[small, large, {sizes}]")
    cafe.commit()
    cafe.edit("sizegn", "jumbo")
    run = cafe.since()
    assert "Your jumbo cup" in run.said
    assert (["Your sizegn cup costs 3 euros."], ["We have small and large."]) in run.changes


def test_a_change_that_cannot_be_tested_is_no_pass(cafe):
    cafe.edit("to: too_many", "to: booked")
    cafe.commit()
    cafe.edit("a large party", "a big party")
    run = cafe.since()
    assert run.code == 3 and "has changed, and could not be tested: nothing leads to it" in run.out
    assert cafe.since("--set", "gates.max_untested=1").code == 0


def test_a_changed_mock_or_value_of_the_overlay_is_played(repo):
    OVERLAY.write_text('[values]\nguests = ["7"]\n')
    run = repo.since()
    assert "7 Your table is booked." in run.said
    assert not any("ordering" in e for e in run.summary["scope"]["parts"]["en"]["elements"])
    call = next(
        a["call"]
        for n in json.loads((run.folder / "design.json").read_text())["nodes"]
        for a in n.get("actions", ())
        if "call" in a
    )
    OVERLAY.write_text(f'[[mocks]]\nwebhook = "{call}"\nslots = {{stock = 0}}\n')
    run = repo.since()
    assert "run out of cups" in run.said
    assert not any("booking" in e for e in run.summary["scope"]["parts"]["en"]["elements"])


def test_changed_settings_play_the_whole_bot(repo):
    Path("botsim.toml").write_text("[gates]\nmax_warnings = 9\n")
    assert "Nothing has changed" in repo.since().out
    Path("botsim.toml").write_text("[run]\nseed = 4\n")
    run = repo.since()
    assert "The whole bot was tested, as botsim.toml has other settings under [run]" in run.out
    assert "Which size" in run.said and "eight to six" in run.said


def test_a_new_test_that_fails_is_new_and_an_old_one_is_not(cafe):
    test = (
        "  - name: {}\n    steps:\n      - user: when are you open\n        expect: {{says: {}}}\n"
    )
    Path("tests.yaml").write_text("tests:\n" + test.format("Old", "Sunday"))
    cafe.commit()
    cafe.edit("Your table is booked.", "You have a table.")
    run = cafe.since("--tests", "tests.yaml")
    assert run.code == 0 and len(run.causes("known")) == 1
    Path("tests.yaml").write_text(
        "tests:\n" + test.format("New", "nine") + test.format("Old", "Sunday")
    )
    run = cafe.since("--tests", "tests.yaml")
    assert run.code == 1 and ["New" in f["element"] for f in run.summary["findings"]] == [True]


def test_a_finding_counts_again_once_its_acceptance_is_gone(cafe, unpriced):
    unpriced()
    run = cafe.run("--only", "ordering")
    assert (
        cafe.botsim(
            "accept", run.folder, run.summary["findings"][0]["id"], "--reason", "Soon."
        ).code
        == 0
    )
    cafe.commit()
    OVERLAY.unlink()
    assert cafe.since().causes() == {"unfilled_placeholder"}


def test_rules_of_other_parts_are_kept_and_a_new_rule_is_held_against_all(cafe):
    rules = Path("rules.yaml")
    rules.write_text(
        "rules:\n  - {name: Few, when: {says: is booked}, always: {slots: {guests: {max: 8}}}}\n"
    )
    cafe.commit()
    cafe.edit("eight to six", "nine to five")
    assert cafe.since("--tests", rules).code == 0
    rules.write_text(rules.read_text() + "  - {name: Stocked, never: {says: run out}}\n")
    assert cafe.since("--tests", rules).causes() == {"rule_broken"}


def test_a_limit_on_warnings_counts_the_old_ones_once_there_is_a_new_one(cafe):
    cafe.edit("  - stock\n", "  - stock\n  - {name: unused, entity: size}\n")
    cafe.edit("eight to six.", "eight to six. TODO")
    cafe.commit()
    cafe.edit("Your table is booked.", "You have a table.")
    assert cafe.since("--set", "gates.max_warnings=0").code == 0
    cafe.edit("You have a table.", "You have a table. TODO")
    assert cafe.since("--set", "gates.max_warnings=1").code == 1


TWO_WAYS = """\
flowbot: 1
name: Desk
fallback: Sorry.
intents:
  - {name: order, utterances: [where is my order, track my parcel]}
  - {name: complain, utterances: [I want to complain, this is terrible service]}
slots:
  - {name: email, entity: sys.email}
skills:
  - name: order
    intent: order
    blocks:
      - {name: ask, type: request, slot: email, prompt: Your email please., next: go}
      - {name: go, type: end, transfer: agent}
  - name: complain
    intent: complain
    blocks:
      - {name: a, type: inform, message: I am sorry to hear that., next: b}
      - {name: b, type: inform, message: We take this seriously., next: c}
      - {name: c, type: inform, message: Let me pass you on., next: go}
      - {name: go, type: end, transfer: agent}
  - name: agent
    blocks:
      - {name: hours, type: inform, message: We are open from 8 to 18., next: bye}
      - {name: bye, type: inform, message: "A colleague will write to you.", next: done}
      - {name: done, type: end}
"""


def test_a_fault_on_a_longer_way_to_the_change_is_found(cafe):
    Path("bot.yaml").write_text(TWO_WAYS)
    cafe.commit()
    cafe.edit("write to you", "write to {email}")
    run = cafe.since()
    assert (run.code, run.causes()) == (1, {"unfilled_placeholder"})


CLUB = """\
flowbot: 1
name: Club
fallback: Sorry.
intents:
  - {name: join, utterances: [I want to join, make me a member]}
  - {name: visit, utterances: [just a day pass, I am only visiting]}
  - {name: swim, utterances: [open the pool gate, let me swim]}
slots: [admitted, locker]
skills:
  - name: joining
    intent: join
    blocks:
      - {name: hello, type: inform, message: Welcome to the club., next: give}
      - {name: give, type: compute, set: [{slot: locker, value: 7}], next: admit}
      - {name: admit, type: compute, set: [{slot: admitted, value: ok}], next: done}
      - {name: done, type: end}
  - name: visiting
    intent: visit
    blocks:
      - {name: hello, type: inform, message: Enjoy your day., next: lend}
      - {name: lend, type: compute, set: [{slot: locker, value: 9}], next: admit}
      - {name: admit, type: compute, set: [{slot: admitted, value: ok}], next: done}
      - {name: done, type: end}
  - name: swimming
    intent: swim
    blocks:
      - {name: gate, type: compute, routes: [{slot: admitted, test: filled, to: go}], next: stop}
      - {name: stop, type: inform, message: Please get a pass first., next: done}
      - {name: go, type: inform, message: "Your locker is number {locker}.", next: done}
      - {name: done, type: end}
"""
NO_LOCKER = ("day., next: lend", "day., next: admit")
SHOWN = ("Your locker is number {locker}.", "The gate is open.")


@pytest.mark.parametrize(
    "base", [CLUB, CLUB.replace(*NO_LOCKER).replace(*SHOWN)], ids=["set", "read"]
)
def test_a_fault_that_takes_two_tasks_is_found_whichever_has_changed(cafe, base):
    Path("bot.yaml").write_text(base)
    cafe.commit()
    Path("bot.yaml").write_text(CLUB.replace(*NO_LOCKER))
    run = cafe.since()
    assert (run.code, run.causes()) == (1, {"unfilled_placeholder"})


@pytest.mark.parametrize(
    ("old", "new"),
    [("name: Cafe", "name: Cafe\nthreshold: 0.3"), ("example.com/cups", "example.com/mugs")],
)
def test_an_edit_that_no_design_holds_is_not_hidden_by_another(repo, old, new):
    repo.edit("Your table is booked.", "You have a table.")
    repo.edit(old, new)
    assert "Which size" in repo.since().said


def test_a_gate_that_has_no_base_waits_for_a_full_run(cafe):
    cafe.edit("to: too_many", "to: booked")
    Path("botsim.toml").write_text("[gates]\nmax_expected_error = 0.0\nmin_node_coverage = 1.0\n")
    cafe.commit()
    cafe.edit("opening hours", "opening hours, your hours please")
    run = cafe.since()
    assert run.code == 0 and "gates.max_expected_error, which is for a full run" in run.out
    cafe.edit("[gates]", "[run]\nseed = 4\n[gates]", "botsim.toml")
    run = cafe.since()
    assert run.code == 0 and "gates.min_node_coverage, which is for a full run" in run.out


def test_only_narrows_the_changes(repo, unpriced):
    unpriced()
    repo.edit("Your table is booked.", "You have a table.")
    run = repo.since("--only", "booking")
    assert run.code == 0 and "Which size" not in run.said and len(run.changes) == 1
    assert 'since "main" in "booking"' in run.out


def test_the_verdict_outlasts_the_repository_and_the_stages_agree(repo, unpriced):
    unpriced()
    repo.commit()
    repo.edit("Which size would you like?", "Small or large?")
    pipeline = botsim_core.Pipeline(settings={"run.changed_since": "main", "report.formats": []})
    pipeline.parse("bot.yaml", "botsim-runs/a")
    pipeline.goals("botsim-runs/a")
    repo.commit()
    summary = botsim_core.Pipeline().simulate("botsim-runs/a")
    assert summary.verdict.exit_code == 0 and summary.known and summary.changes
    Path(".git").rename("gone")
    assert botsim_core.Pipeline().report("botsim-runs/a") == summary
    assert botsim_core.read_summary(botsim_core.Run("botsim-runs/a")).changes == summary.changes


def test_a_run_that_ends_before_the_comparison_neither_passes_nor_blames(repo, unpriced):
    unpriced()
    run = repo.since()
    (run.folder / "baseline.json").unlink()
    cut = repo.botsim("report", run.folder, "--check")
    assert cut.code == 3 and 'ended before it was compared with "main"' in cut.out
    assert repo.botsim("run", "bot.yaml", "--out", run.folder, "--resume").code == 1


class Crashing(BaseHTTPRequestHandler):
    def do_GET(self):
        self.send_error(500)

    do_POST = do_GET

    def log_message(self, *_):
        pass


def test_a_fault_of_a_real_webhook_is_never_put_down_to_the_base(repo):
    repo.edit("Which size would you like?", "Small or large?")
    with ThreadingHTTPServer(("127.0.0.1", 0), Crashing) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        run = repo.since("--set", f"client.webhook_url=http://127.0.0.1:{server.server_port}")
        server.shutdown()
    assert (run.code, run.causes(), run.summary["known"]) == (1, {"webhook_failed"}, [])
    assert run.changes == [(["Which size would you like?"], ["Small or large?"])]


BOT = """
def reply(session, text):
    return [HOURS if "open" in text.lower() else "Sorry?"]

HOURS = "We are open all day."
"""
LIVE = ("--client", "python", "--set", "client.target=cafe_bot:reply")


@pytest.fixture
def coded(cafe, monkeypatch):
    """A bot that is a function, with a design that no emulator can run."""
    hours = {"id": "hours", "source": "menu", "intent": "hours"}
    design = {
        "name": "Hours",
        "start": "menu",
        "intents": [{"id": "hours", "utterances": ["when are you open", "are you open"]}],
        "nodes": [{"id": "menu"}],
        "transitions": [{**hours, "actions": [{"texts": "We are open all day."}]}],
    }
    Path("design.json").write_text(json.dumps(design))
    Path("cafe_bot.py").write_text(BOT)
    monkeypatch.setattr(sys, "dont_write_bytecode", True)
    cafe.commit()
    yield cafe
    sys.modules.pop("cafe_bot", None)


def test_a_live_bot_is_held_against_the_words_of_the_base(coded):
    for file in ("design.json", "cafe_bot.py"):
        coded.edit("We are open all day.", "We are not open today.", file)
    run = coded.since(*LIVE, source="design.json")
    assert run.code == 0
    assert run.changes == [(["We are open all day."], ["We are not open today."])]


def test_a_change_of_the_code_alone_is_tested(coded):
    coded.edit("[HOURS if", "[1 / 0 if", "cafe_bot.py")
    run = coded.since(*LIVE, source="design.json")
    assert run.code == 1 and "the bot's own code may have changed (cafe_bot.py)" in run.out
    assert "a live bot can be played only as it is now" in run.out


def test_any_tracked_file_may_change_a_bot_that_is_code(coded, monkeypatch):
    Path("replies.json").write_text("{}\n")
    Path("app").mkdir()
    Path("cafe_bot.py").rename("app/cafe_bot.py")
    coded.commit()
    monkeypatch.chdir("app")
    Path("../replies.json").write_bytes(b"{}\r\n")
    assert "Nothing has changed" in coded.since(*LIVE, source="../design.json").out
    Path("../replies.json").write_text("[]\n")
    run = coded.since(*LIVE, source="../design.json")
    assert "own code may have changed (../replies.json)" in run.out and "all day" in run.said
