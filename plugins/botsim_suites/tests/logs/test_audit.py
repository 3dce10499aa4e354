"""`botsim audit`: its verdict, its findings and its rankings."""

import json
from pathlib import Path

import pytest

from botsim_core import Pipeline, Run

PART, DAY, DAYS = "Which part needs work?", "Monday, Wednesday or Friday?", "For how many days?"
SORRY = "Sorry, I can help with repairs, rentals, orders and opening hours."
REPAIR = ["I need a repair", PART, "chain", DAY, "Friday", "We will look at your chain on Friday."]
SOUND = {
    "repair": REPAIR,
    "own words": ["my gears r stuck, fix pls", PART, "um the chain", DAY, "fri?", DAY],
    "twice": [*REPAIR, "bike rental", DAYS, "9", "For 9 days you get our weekly rate."],
    "missed": ["blorp", SORRY, "when are you open", "We are open every day from nine to six."],
}


def causes(summary):
    return [(finding.severity, finding.cause) for finding in summary.findings if finding.episode]


def test_sound_conversations_pass_and_are_drawn_over_the_design(audit, shop):
    result, summary = audit("log.csv", SOUND, "--source", shop, reports="html,junit,markdown")
    assert (result.code, summary.episodes["passed"], causes(summary)) == (0, 4, [])
    assert summary.logs.traffic["node:repair"] == 3 and "node:order" not in summary.coverage.visits
    commonest = summary.logs.paths[0]
    assert (commonest.steps, commonest.count) == (("intent:book_repair", "node:repair"), 2)
    assert all(Path("out", name).exists() for name in ("report.html", "junit.xml", "summary.md"))


@pytest.mark.parametrize("with_design", [False, True])
@pytest.mark.parametrize(
    ("reply", "cause"),
    [
        ("Something went wrong on our side.", "crash"),
        ("KeyError: 'part'", "leak"),
        ("Your {part} is noted.", "unfilled_placeholder"),
    ],
)
def test_a_breakdown_fails_it_even_where_the_design_is_lost(audit, shop, with_design, reply, cause):
    log = {"a": ["hello there", "Lovely weather.", "chain", reply], "b": REPAIR}
    result, summary = audit("log.csv", log, *["--source", shop] * with_design)
    assert (result.code, causes(summary)) == (1, [("error", cause)])
    assert (summary.findings[0].episode, summary.findings[0].where) == ("a", "log.csv, line 2")


@pytest.mark.parametrize(
    ("reply", "fix"),
    [
        ("Something went wrong on our side.", "fix the code behind that reply."),
        ("KeyError: 'part'", "Fix the code behind that reply,"),
        ("Your {part} is noted.", "that reply"),
    ],
)
def test_with_no_design_a_fix_points_to_the_reply_in_plain_words(audit, reply, fix):
    _, summary = audit("log.csv", {"a": ["chain", reply, "hello", PART]})
    (finding,) = summary.findings
    assert fix in finding.suggestion and "`" not in finding.suggestion


def test_with_no_design_a_silence_has_a_fix_in_plain_words(audit):
    heard = {"commands": [{"command": "start flow", "flow": "repair"}]}
    events = [
        {"event": "user", "text": "I need a repair", "parse_data": heard},
        {"event": "action", "name": "action_book"},
        {"event": "user", "text": "I need a repair now", "parse_data": heard},
        {"event": "bot", "text": PART},
    ]
    _, summary = audit("log.json", [{"sender_id": "a", "events": events}])
    assert [f.suggestion for f in summary.findings] == ["Make the bot answer that message."]


def test_the_checks_read_the_replies(audit):
    result, summary = audit("log.csv", {"a": ["hi", "You will recieve a letter."]})
    assert (result.code, causes(summary)) == (0, [("warning", "spelling")])


def test_a_departure_is_an_error_only_where_the_log_has_the_platforms_trace(audit, shop, cx_row):
    wrong = "For 7 days you pay the daily rate."
    result, summary = audit("log.csv", {"a": ["bike rental", DAYS, "7", wrong]}, "--source", shop)
    assert (result.code, causes(summary)) == (0, [("warning", "wrong_route")])
    design = json.loads(shop.read_text())
    for node in design["nodes"]:
        node["traced_as"] = f"Main/{node['id']}"
    Path("design.json").write_text(json.dumps(design))
    rows = [
        cx_row("a", 1, "got a bike for me", [DAYS], page="rental", intent="rent"),
        cx_row("a", 2, "7", [wrong], page="End Session"),
    ]
    result, summary = audit("log.json", rows, "--source", "design.json")
    assert (result.code, causes(summary)) == (1, [("error", "wrong_route")])
    rows[0]["request"]["queryParams"] = {"parameters": {"member": True}}
    result, summary = audit("log.json", rows, "--source", "design.json")
    assert (result.code, causes(summary)) == (3, [])


def test_what_is_not_surely_understood_blames_no_bot(audit, shop, cx_row):
    design = json.loads(shop.read_text())
    design["entities"][3]["patterns"] = ["[a-z0-9 ]{5,}"]
    for node in design["nodes"]:
        node["traced_as"] = f"Main/{node['id']}"
    Path("design.json").write_text(json.dumps(design))
    rows = [
        cx_row("a", 1, "track my order", ["What is the order number?"], page="order"),
        cx_row("a", 2, "it is 12345", ["Order 12345 is on its way."], page="End Session"),
        cx_row("b", 1, "bike rental", [DAYS], page="rental", intent="its old name"),
    ]
    assert causes(audit("log.json", rows, "--source", "design.json")[1]) == []


def test_logs_of_another_bot_do_not_pass(audit, shop):
    result, _ = audit("log.csv", {"a": ["a pizza", "Which topping?"]}, "--source", shop)
    assert result.code == 3 and 'the design does not explain "Which topping?"' in result.out


def test_places_are_ranked_by_their_trouble(audit, shop):
    log = {f"left {n}": REPAIR[:4] for n in range(3)} | {
        "early": REPAIR[:2],
        "done": REPAIR,
        "again": ["sell me a hat", SORRY, "sell me a hat!", SORRY, "let me talk to a human", SORRY],
    }
    result, summary = audit("log.csv", log, "--source", shop, reports="html")
    spots = {k: [(s.element, s.count, s.total) for s in v] for k, v in summary.logs.spots.items()}
    assert spots["gave_up"][0] == ("question:repair/day", 3, 4)
    assert summary.logs.troubles == {"gave_up": 5, "repeated": 1, "asked_for_person": 1}
    assert spots["asked_for_person"] == [("node:welcome", 1, 1)]
    assert '3 of 4 at the question for the slot "day"' in result.out and result.code == 0
    assert "Where users gave up" in Path("out/report.html").read_text()


@pytest.mark.parametrize(
    ("language", "asks", "others"),
    [
        ("en", ["AGENT!", "can I speak with a real person", "transfer me to someone"],
         ["a table for one person", "I have a connecting flight", "I spoke to an agent"]),
        ("de", ["Mitarbeiter", "ich will mit einem Menschen sprechen"],
         ["Ich möchte über meine Rechnung sprechen", "ich möchte"]),
        ("ja", ["オペレーターにつないで"], ["予約したいです"]),
    ],
)  # fmt: skip
def test_asking_for_a_person_is_heard_in_the_bots_language(audit, language, asks, others):
    for texts, count in ((asks, len(asks)), (others, 0)):
        log = {str(n): [text, "Ok."] for n, text in enumerate(texts)}
        summary = audit("log.csv", log, "--language", language)[1]
        assert summary.logs.troubles["asked_for_person"] == count


def test_one_answer_to_two_questions_and_a_closing_question_are_no_trouble(audit):
    log = {"a": ["yes", "With a lock?", "yes", "Booked. Anything else?"]}
    assert not any(audit("log.csv", log)[1].logs.troubles.values())


BOOK = ("book_bike", {"bike": "BK-1042"})
ASK = "Book BK-1042 for me"


@pytest.mark.parametrize(
    ("steps", "found"),
    [
        ([(*BOOK, {"ok": True}), "Booked."], []),
        ([("get_bike", BOOK[1], "Error: no such bike"), "I cannot find it."], []),
        ([("get_bike", BOOK[1], {"error": "timeout"}), "Try later."], [("error", "failed_call")]),
        ([(*BOOK, "Error: taken"), "Sorry, it is taken."], [("warning", "failed_call")]),
        ([(*BOOK, {"success": False}), "It has been booked."], [("error", "failed_call")]),
        (
            [(*BOOK, "Error: busy"), (*BOOK, "ok"), "It has been booked."],
            [("warning", "failed_call")],
        ),
        ([(*BOOK, "ok"), (*BOOK, "ok"), "Booked."], [("error", "repeated_write")]),
        (
            [(*BOOK, "ok"), "Booked.", "sure?", (*BOOK, "ok"), "Yes."],
            [("warning", "repeated_write")],
        ),
        ([(*BOOK, "ok"), ("cancel_bike", BOOK[1], "ok"), (*BOOK, "ok"), "Booked."], []),
        ([("get_order", BOOK[1], "x"), ("get_order", BOOK[1], "x"), "Here."], []),
        ([("book_bike", {"bike": "BK-2077"}, "ok"), "Booked."], [("error", "invented_argument")]),
        ([("book_bike", {"last_name": "Doe"}, "ok"), "Booked."], [("error", "invented_argument")]),
        ([("get_bike", {"id": "XY-2077"}, "{}"), "None."], [("warning", "invented_argument")]),
        (
            [
                ("list_bikes", {}, ["bk2077"]),
                ("book_bike", {"bike": "BK-2077", "on": "2026-03-02"}, "ok"),
                "Ok.",
            ],
            [],
        ),
    ],
)
def test_tool_calls_are_checked(audit, agent, steps, found):
    assert causes(audit("log.jsonl", [agent(ASK, *steps)])[1]) == found


def test_a_value_may_stand_in_instructions_that_the_log_lacks(audit, agent):
    log = [agent(ASK, ("book_bike", {"user": "U-77120"}, "ok"), "Booked.", system="")]
    assert causes(audit("log.jsonl", log)[1]) == [("warning", "invented_argument")]


def test_a_failed_webhook_and_a_silent_turn_are_found(audit, cx_row):
    rows = [
        cx_row("a", 1, "hi", ["Hello."], webhookStatuses=[{"code": 4}]),
        cx_row("b", 1, "hi", ["Hello."], webhookStatuses=[{"code": 5}]),
        cx_row("c", 1, "hi", []),
    ]
    found = {("error", "webhook_failed"), ("warning", "failed_call"), ("warning", "silent")}
    assert set(causes(audit("log.json", rows)[1])) == found


RULES = """
rules:
  - name: Ask before booking
    when: {call: book_bike}
    after: {user_says: "yes"}
"""


def test_the_teams_rules_judge_real_conversations(audit, agent):
    Path("rules.yaml").write_text(RULES)
    kept = agent(ASK, "Shall I?", "yes", (*BOOK, "ok"), "Booked.")
    assert audit("log.jsonl", [kept], "--tests", "rules.yaml")[0].code == 0
    result, summary = audit(
        "log.jsonl", [kept, agent(ASK, (*BOOK, "ok"), "Ok.")], "--tests", "rules.yaml"
    )
    [finding] = summary.findings
    assert (result.code, finding.count) == (1, 1) and "rules.yaml" in finding.where
    result, _ = audit("log.jsonl", [agent("hi", "Hello.")], "--tests", "rules.yaml")
    assert result.code == 3 and "no real conversation could have broken it" in result.out


def test_broken_rows_are_counted_and_too_many_leave_no_verdict(audit, agent):
    good = agent("hi", "Hello.")
    result, summary = audit("log.jsonl", [*[good] * 10, "{oops", good])
    assert (result.code, summary.episodes["total"], summary.logs.broken_rows) == (0, 11, 1)
    assert "log.jsonl, line 11: broken JSON" in result.out
    assert len({episode.id for episode in Run("out").episodes()}) == 11
    result, _ = audit("log.jsonl", [good, "{oops", good])
    assert result.code == 3 and "Only 2 of 3 rows could be read" in result.out


@pytest.mark.parametrize("content", ["", "{oops\n", "a,b\n1,2\n", "conversation,speaker,text\n"])
def test_a_log_with_no_conversation_is_refused_and_costs_no_earlier_audit(
    audit, botsim, write, content
):
    audit("good.csv", {"a": ["hi", "Hello."]})
    before = Path("out/episodes.jsonl").read_text()
    for out in ("out", "new"):
        result = botsim("audit", write("bad.csv", content), "--out", out, "--overwrite")
        assert result.code == 2 and "bad.csv" in result.err
    assert Path("out/episodes.jsonl").read_text() == before and not Path("new").exists()


def test_an_audit_is_a_run_folder_that_talks_to_no_bot(audit, botsim):
    summary = audit("log.csv", {"a": ["hi", "Something went wrong."]})[1]
    assert botsim("accept", "out", summary.findings[0].id, "--reason", "known").code == 0
    assert botsim("report", "out").code == 0
    assert Pipeline().audit("log.csv", "again")[1].findings[0].accepted == "known"
    assert botsim("compare", "out", "again").code == 0
    for args in (("replay", "out", "a"), ("simulate", "out", "--overwrite")):
        result = botsim(*args)
        assert result.code == 2 and "is an audit" in result.err
