import json
from pathlib import Path

import pytest

from botsim_core.api import limits

NOISE = ["zxqv jjjk", "🦆🦆", "grandma knits woolly socks"]


@pytest.fixture
def log(desk):
    topics = (*desk.phrases, "table")
    return {text: topic for topic in topics for text in desk.said(topic, 14)}


def test_messages_are_sorted_into_requests_a_new_group_and_noise(desk, log):
    again, phrase = next(iter(log)), desk.phrases["refund"][0]
    sheet = desk.sheet([*log, *NOISE, again.upper(), phrase])
    [found] = desk.study("--utterances", sheet)["unlabelled"]
    assert (found["messages"], found["known"]) == (len(log) + 5, 1)
    counts = {group["name"]: group["count"] for group in found["requests"]}
    assert counts == {"refund": 15, "password": 14, "delivery": 14, "invoice": 14}
    [new] = found["new_intents"]
    assert (new["count"], new["name"].split()[0]) == (14, "table")
    assert {log[text] for text in new["examples"]} == {"table"}
    assert set(found["noise"]["examples"]) == set(NOISE)


def test_a_popular_intent_is_no_new_one(desk):
    [found] = desk.study("--utterances", desk.sheet(desk.said("refund", 48)))["unlabelled"]
    assert found["new_intents"] == []
    assert [(group["name"], group["count"]) for group in found["requests"]] == [("refund", 48)]


def test_a_guess_is_no_probe_and_fails_no_run(desk, botsim, log):
    assert botsim("run", desk.flowbot(), "--utterances", desk.sheet(log), "--out", "run").code == 0
    played = Path("run/episodes.jsonl").read_text()
    assert not any(f'"{text}"' in played for text in desk.said("table", 14))
    assert "Proposed new intents" in Path("run/report.html").read_text()


def test_the_sheet_is_confirmed_and_read_back(desk, botsim, log):
    formula = "=HYPERLINK(1) reset my password"
    desk.study("--utterances", desk.sheet([*log, *NOISE, formula]), "--out", "first")
    rows = desk.rows("first/to-confirm.csv")
    assert len(rows) == len(log) + 4
    assert "new: " in rows[0]["guess"]
    by_text = {row["text"]: row for row in rows}
    right, table = desk.said("invoice", 1)[0], desk.said("table", 1)[0]
    for text in (right, table, f"'{formula}", NOISE[0]):
        by_text[text]["guess is right"] = "Yes"
    by_text[NOISE[2]]["intent"] = "Delivery"
    sheet = desk.sheet(rows, "confirmed.csv")

    flags = ["--utterances", sheet, "--set", "goals.eval_share=1", "--out", "run"]
    assert botsim("run", desk.flowbot(), *flags).code == 0
    goals = map(json.loads, Path("run/goals.jsonl").read_text().splitlines())
    real = [p for goal in goals if (p := goal.get("probe")) and p["source"] == "real"]
    assert {(p["text"], p["intent"], p["split"]) for p in real} == {
        (right, "invoice", "dev"),
        (formula, "password", "dev"),
        (NOISE[2], "delivery", "dev"),
    }
    assert botsim("remediate", "run", "--out", "second").code == 0
    offered = {
        (r["kind"], r["phrase"]) for r in desk.rows("second/suggestions.csv") if not r["guessed"]
    }
    assert offered >= {("add_phrases", right), ("add_phrases", NOISE[2]), ("add_intent", table)}
    again = desk.rows("second/to-confirm.csv")
    assert len(again) == len(rows)
    assert {row["text"]: row["intent"] for row in again if row["intent"]} == {
        right: "invoice",
        table: by_text[table]["guess"],
        f"'{formula}": "password",
        NOISE[0]: "(none)",
        NOISE[2]: "Delivery",
    }


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", 'Utterance\nwell, reset my password\n"hello"\n'),
        ("a.csv", "Last week\n\nintent;text\n;well, reset my password\n;hello\n"),
        ("a.txt", "well, reset my password\n\nhello\n"),
        ("a.jsonl", '{"text": "well, reset my password"}\n{"text": "hello", "intent": null}\n'),
    ],
)
def test_rows_without_an_intent_as_people_save_them(desk, name, content):
    Path(name).write_text(content)
    desk.study("--utterances", name, "--out", "out")
    guesses = {row["text"]: row["guess"] for row in desk.rows("out/to-confirm.csv")}
    assert guesses == {"well, reset my password": "password", "hello": "(none)"}


@pytest.mark.parametrize(
    ("name", "content", "told"),
    [
        ("a.csv", "class,text\nrefund,money back\n", 'line 2: "refund" is an intent of the bot'),
        ("a.csv", "text,expected\na,\nb,\nc,refund\n", 'line 4: "refund" is an intent'),
        ("a.jsonl", '{"text":"a","intent":"refund"}\n{"text":"b","intnet":"refund"}', "line 2"),
        ("a.txt", "refund\tmoney back\n", 'line 1: "refund" is an intent of the bot'),
        ("a.csv", "text,guess,guess is right\nhi,refund,maybe\n", 'holds "maybe"'),
        (
            "a.csv",
            "text,guess,guess is right,intent\nhi,refund,x,invoice\n",
            "Empty one of the two",
        ),
        ("a.csv", "text,guess,intent\nhi,refund,refnud\n", "The nearest is 'refund'"),
    ],
)
def test_a_label_is_never_overlooked(desk, botsim, name, content, told):
    Path(name).write_text(content)
    result = botsim("intents", desk.save(), "--utterances", name)
    assert result.code == 2
    assert told in result.err


def test_the_commonest_messages_are_sorted_and_the_rest_counted(desk, log, monkeypatch):
    monkeypatch.setattr(limits, "STUDIED_MESSAGES", 10)
    [found] = desk.study("--utterances", desk.sheet([*log, *[NOISE[0]] * 3]))["unlabelled"]
    assert (found["left_out"], found["noise"]["examples"][0]) == (len(log) - 9, NOISE[0])


def test_logs_give_their_requests_and_nothing_personal(desk, botsim):
    pytest.importorskip("botsim_suites")
    said = [*desk.said("refund", 3), "refund it to anna@mail.example.org"]
    turns = [(("user", text), ("bot", "About refund.")) for text in said]
    rows = [
        {"conversation": n, "speaker": speaker, "text": text}
        for n, turn in enumerate(turns)
        for speaker, text in turn
    ]
    flags = ["--logs", desk.sheet(rows), "--logs", desk.sheet(desk.said("invoice", 2), "bare.csv")]
    assert botsim("run", desk.flowbot(), *flags, "--out", "run").code == 0
    [found] = json.loads(Path("run/summary.json").read_text())["unlabelled"]
    assert {g["name"]: g["count"] for g in found["requests"]} == {"refund": 3, "invoice": 2}
    assert "anna@" not in Path("run/intents.json").read_text()
    assert botsim("audit", "bare.csv", "--out", "audit").code == 3


def test_a_sheet_gives_nothing_that_a_log_would_mask(desk):
    personal = [
        "refund it, my pin is 1234",
        "invoice for customer number 55012",
        "refund it to ann dot lee at mail dot com",
        "refund and call four one five eight six seven five three oh nine",
    ]
    sheet = desk.sheet([*desk.said("refund", 3), *personal])
    report = desk.study("--utterances", sheet, "--out", "out")
    assert report["unlabelled"][0]["left_out"] == len(personal)
    written = json.dumps(report) + Path("out/to-confirm.csv").read_text()
    assert [text for text in personal if text in written] == []


def test_a_group_that_says_an_intents_name_is_that_intents(desk):
    desk.phrases["dinner_table"] = ["got a seat tonight", "any dinner seats", "supper for two"]
    frames = (
        "book a {}",
        "hold a {}",
        "one {} please",
        "is a {} free",
        "my {} now",
        "arrange a {}",
    )
    sheet = desk.sheet([frame.format("dinner table") for frame in frames])
    [found] = desk.study("--utterances", sheet)["unlabelled"]
    assert [(group["name"], group["count"]) for group in found["requests"]] == [("dinner_table", 6)]
    desk.phrases["evening_meal"] = desk.phrases.pop("dinner_table")
    assert len(desk.study("--utterances", sheet)["unlabelled"][0]["new_intents"]) == 1


def test_the_sheet_to_confirm_loses_no_label_and_no_split(desk, botsim):
    labelled = [{"text": text, "intent": "refund"} for text in desk.said("refund", 8)]
    first = desk.sheet([*labelled, *desk.said("invoice", 3)])
    desk.study("--utterances", first, "--out", "out")

    def probes(sheet):
        botsim("parse", "design.json", "--out", "run", "--overwrite")
        assert botsim("goals", "run", "--set", f"run.utterances={sheet}").code == 0
        goals = map(json.loads, Path("run/goals.jsonl").read_text().splitlines())
        real = (p for goal in goals if (p := goal.get("probe")) and p["source"] == "real")
        return {probe["text"]: probe["split"] for probe in real}

    assert set(probes(first).values()) == {"dev", "eval"}
    assert probes("out/to-confirm.csv") == probes(first)


def test_what_a_person_wrote_in_the_sheet_is_heeded(desk):
    desk.phrases |= {"table": []}
    [refused, other], [table] = desk.said("invoice", 2), desk.said("table", 1)
    rows = [
        {"text": refused, "guess": "invoice", "guess is right": "no"},
        {"text": table, "guess": "(none)", "intent": "New: Table"},
        *({"text": t, "guess": "(none)", "intent": "refund"} for t in desk.said("password", 8)),
        other,
        "refund it to anna@mail.example.org",
        "card 4111 1111 1111 1111",
    ]
    report = desk.study("--utterances", desk.sheet(rows), "--out", "out")
    offered = {
        (s["kind"], s["element"], *s["phrases"]) for s in report["suggestions"] if not s["guessed"]
    }
    assert offered == {("add_phrases", "intent:table", table), ("mend", "intent:refund")}
    assert report["unlabelled"][0]["left_out"] == 2
    again = {row["text"]: row["guess is right"] for row in desk.rows("out/to-confirm.csv")}
    assert (len(again), again[refused]) == (11, "no")


def test_a_confirmed_row_that_is_too_long_for_a_phrase_is_named(desk):
    long = "about my invoice " + "and so on " * 30
    rows = [{"text": long, "guess": "invoice", "guess is right": "yes"}]
    [told] = (s for s in desk.study("--utterances", desk.sheet(rows))["suggestions"])
    assert (told["element"], told["phrases"]) == ("intent:invoice", [])
    assert "about my invoice" in told["text"]
    assert "300 characters" in told["text"]


def test_answers_that_the_design_cannot_place_are_no_requests(desk):
    pytest.importorskip("botsim_suites")
    [request] = desk.said("refund", 1)
    lines = [("user", request), ("bot", "Your full name?"), ("user", "Anna Berg"), ("bot", "OK.")]
    log = desk.sheet({"conversation": 1, "speaker": who, "text": text} for who, text in lines)
    desk.study("--logs", log, "--out", "out")
    assert [row["text"] for row in desk.rows("out/to-confirm.csv")] == [request]


def test_confirmed_labels_overrule_those_of_a_newer_sheet(desk):
    desk.phrases |= {"table": []}
    [moved, refused] = desk.said("table", 2)
    newer = desk.sheet([{"text": moved.upper(), "intent": "refund"}, {"text": refused}])
    rows = [
        {"text": moved, "guess": "refund", "intent": "table"},
        {"text": refused, "guess": "refund", "guess is right": "no"},
    ]
    confirmed = desk.sheet(rows, "confirmed.csv")
    report = desk.study("--utterances", newer, "--set", f"run.confirmed={confirmed}")
    offered = [(s["element"], *s["phrases"]) for s in report["suggestions"]]
    assert (offered, report["unlabelled"]) == ([("intent:table", moved)], [])
