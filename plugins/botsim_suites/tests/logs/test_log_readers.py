"""Each format gives the conversations that it holds, and a broken row costs only itself."""

import csv
import gzip
import io
import json
import zipfile
from pathlib import Path

import pytest
from openpyxl import Workbook

from botsim_core import BotsimError
from botsim_suites.logs import json_rows
from botsim_suites.logs.reading import read_logs

HEADER = "conversation,speaker,text\n"
TWO = [[("hi", ["Hello."]), ("bye", ["Bye."])], [("help", ["How?"])]]


def said(recordings):
    return [[(turn.text, list(turn.reply.messages)) for turn in r.turns] for r in recordings]


def chat(text):
    return {
        "messages": [{"role": "user", "content": text}, {"role": "assistant", "content": "Ok."}]
    }


@pytest.mark.parametrize(
    "content",
    [
        HEADER + "a,user,hi\nb,user,help\na,bot,Hello.\nb,bot,How?\na,user,bye\na,bot,Bye.\n",
        "\ufeffMarch\r\n\r\nText;Session ID;From\r\nhi;a;Customer\r\nHello.;a;Agent\r\n"
        "bye;a;Customer\r\nBye.;a;Agent\r\n;;\r\nhelp;b;Customer\r\nHow?;b;Agent\r\n",
        "chatId\trole\tmessage\ttime\n"
        "a\tbot\tBye.\t2026-03-02 09:01\na\tuser\tbye\t2026-03-02 09:01\n"
        "a\tbot\tHello.\t2026-03-02 09:00\na\tuser\thi\t2026-03-02 09:00\n"
        "b\tuser\thelp\t2026-03-02 08:00\nb\tbot\tHow?\t2026-03-02 08:00\n",
        (
            HEADER + "a,user,hi\na,bot,Hello.\na,user,bye\na,bot,Bye.\nb,user,help\nb,bot,How?"
        ).encode("utf-16"),
    ],
    ids=["interleaved", "as Excel saves it", "newest first", "utf-16"],
)
def test_a_sheet_is_read_as_people_save_it(read, content):
    recordings, broken = read("log.csv", content)
    assert (said(recordings), broken) == (TWO, [])


def test_a_workbook_and_a_gzipped_file_are_read(read):
    book, saved = Workbook(), io.BytesIO()
    for row in (
        ["Conversation"],
        ["Conversation", "Speaker", "Text"],
        [7, "user", 2],
        [7, "bot", "Ok."],
    ):
        book.active.append(row)
    book.save(saved)
    assert said(read("log.xlsx", saved.getvalue())[0]) == [[("2", ["Ok."])]]
    packed = gzip.compress(json.dumps(chat("2")).encode())
    assert said(read("log.jsonl.gz", packed)[0]) == [[("2", ["Ok."])]]
    assert read("cut.jsonl.gz", packed[:-12])[1][0].hides_more


def test_broken_rows_of_a_sheet_are_named_and_the_rest_is_read(read):
    rows = b'a,user,"hi\na,bot,Hello.\nb,user,one, two\nc,robot,x\nd,user,caf\xe9\n,user,x\n'
    recordings, broken = read("log.csv", HEADER.encode() + rows + b'e,user,"a\nb"\ne,bot,Ok.\n')
    assert [row.where for row in broken] == [f"log.csv, line {n}" for n in (2, 4, 5, 6, 7)]
    assert [(r.id, r.where, bool(r.gap)) for r in recordings] == [
        ("a", "log.csv, line 2", True),
        ("e", "log.csv, line 8", False),
    ]


def test_a_team_names_its_own_speakers_and_a_person_is_not_the_bot(read):
    rows = "a,Kunde,hi\na,Otto,One moment.\na,agent,Ann here.\na,Kunde,at last\n"
    recordings, broken = read("log.csv", HEADER + rows, users=["kunde"], bots=["Otto"])
    assert (said(recordings), broken) == ([[("hi", ["One moment."])]], [])


@pytest.mark.parametrize("window", [7, 1 << 20])
@pytest.mark.parametrize("indent", [None, 2])
@pytest.mark.parametrize(
    "shape", [lambda c: c, lambda c: [x["messages"] for x in c], lambda c: {"data": c}]
)
def test_json_may_be_one_list_in_any_layout(read, monkeypatch, shape, indent, window):
    monkeypatch.setattr(json_rows, "_CHUNK", window)
    recordings, broken = read("log.json", json.dumps(shape([chat("a"), chat("b")]), indent=indent))
    assert (said(recordings), broken) == ([[("a", ["Ok."])], [("b", ["Ok."])]], [])


@pytest.mark.parametrize("window", [7, 1 << 20])
def test_broken_lines_of_json_are_named_and_the_rest_is_read(read, monkeypatch, window):
    monkeypatch.setattr(json_rows, "_CHUNK", window)
    bad = ['{"messages": [{"role": "us', '{"messages": ', "7", '{"messages": [1]}', "{}"]
    bad.append('{"messages": ' + "[" * 5000)
    rows = [row for line in bad for row in (chat("a"), line)]
    recordings, broken = read("log.jsonl", [*rows, chat("z")])
    assert [row.where for row in broken] == [f"log.jsonl, line {n}" for n in range(2, 13, 2)]
    assert len(recordings) == 7 and not any(row.hides_more for row in broken)


def test_a_list_goes_on_after_a_broken_item_and_tells_when_it_cannot(read):
    chats = [chat("a"), chat("b"), chat("c")]
    recordings, [row] = read("a.json", json.dumps(chats, indent=2).replace('"b"', "b"))
    assert (len(recordings), row.where, row.hides_more) == (2, "a.json, line 14", False)
    recordings, [row] = read("b.json", json.dumps(chats).replace('"b"', "b"))
    assert (len(recordings), row.where, row.hides_more) == (1, "b.json, line 1, item 2", True)
    assert read("c.json", json.dumps(chats)[:-1])[1][0].hides_more


def test_each_tool_call_gets_its_own_result(read):
    def call(name, key):
        return {"id": key, "function": {"name": name, "arguments": '{"n": 1}'}}

    messages = [
        {"role": "developer", "content": [{"type": "text", "text": "Be brief."}]},
        {"role": "assistant", "content": "Hello."},
        {"role": "user", "content": [{"type": "text", "text": "hi"}, {"type": "image_url"}]},
        {"role": "assistant", "content": None, "tool_calls": [call("a", "1"), call("b", "2")]},
        {"role": "tool", "tool_call_id": "1", "content": '{"x": 1}'},
        {"role": "tool", "tool_call_id": "2", "content": "two"},
        {"role": "assistant", "content": None, "function_call": {"name": "c", "arguments": "{"}},
        {"role": "function", "name": "c", "content": "three"},
        {"role": "assistant", "content": "Done."},
    ]
    [found], _ = read("log.jsonl", [{"id": "x", "messages": messages}])
    assert (found.id, found.instructions) == ("x", "Be brief.")
    assert said([found]) == [[(None, ["Hello."]), ("hi", ["Done."])]]
    calls = found.turns[1].reply.trace.call_details
    assert [(c.call, c.result) for c in calls] == [("a", {"x": 1}), ("b", "two"), ("c", "three")]
    assert calls[0].arguments == {"n": 1}


@pytest.mark.parametrize("form", ["jsonl", "strings", "csv"])
def test_bigquery_rows_come_in_any_order_and_some_twice(read, cx_row, form):
    rows = [
        cx_row("a", 2, "bye", ["Bye."], page="End Session"),
        cx_row("b", 1, "help", ["How?"]),
        *[cx_row("a", 1, "hi", ["Hello."], intent="greet", parameters={"Size": 2})] * 2,
    ]
    if form != "jsonl":
        rows = [row | {k: json.dumps(row[k]) for k in ("request", "response")} for row in rows]
    if form == "csv":
        sheet = csv.DictWriter(text := io.StringIO(), list(rows[0]))
        sheet.writeheader()
        sheet.writerows(rows)
    recordings, broken = read(
        *(("log.csv", text.getvalue()) if form == "csv" else ("log.json", rows))
    )
    assert (said(recordings), broken) == (TWO, [])
    first, last = (turn.reply for turn in recordings[0].turns)
    assert (first.trace.intent, first.trace.node) == ("greet", "Main/Start Page")
    assert (first.trace.slots, last.ended, recordings[0].id) == ({"size": 2}, True, "a")


def test_a_conversation_that_lacks_turns_says_so(read, cx_row):
    rows = [cx_row(name, n, "hi", ["Ok."]) for name, n in (("a", 4), ("b", 1), ("b", 3), ("c", 0))]
    gaps = [recording.gap for recording in read("log.json", rows)[0]]
    assert gaps == ["the log lacks its first turns", "the log lacks some of its turns", ""]


@pytest.mark.parametrize("snake", [False, True])
def test_cx_history_is_read_as_googles_own_library_writes_it(read, snake):
    cx = pytest.importorskip("google.cloud.dialogflowcx_v3beta1")

    def turn(second, asked, **result):
        result["response_messages"] = [{"text": {"text": [f"Reply {second}."]}}]
        return {
            "create_time": {"seconds": second},
            "request": {"query_input": asked},
            "response": {"query_result": result},
        }

    failed = {"webhook_statuses": [{"code": 14}], "webhook_display_names": ["shop"]}
    turns = [
        turn(3, {"dtmf": {"digits": "12"}}, webhook_tags=["pay"], **failed),
        turn(2, {"text": {"text": "eh"}}, match={"match_type": "NO_MATCH"}),
        turn(1, {"event": {"event": "welcome"}}),
    ]
    talk = cx.Conversation(name="x/conversations/c", language_code="de", interactions=turns)
    [found], _ = read("c.json", cx.Conversation.to_json(talk, preserving_proto_field_name=snake))
    assert said([found]) == [[(None, ["Reply 1."]), ("eh", ["Reply 2."]), ("12", ["Reply 3."])]]
    [call] = found.turns[2].reply.live_calls
    assert (found.language, found.turns[1].reply.trace.missed) == ("de", True)
    assert (call.call, call.result) == ("shop/pay", "broke")


@pytest.mark.parametrize("form", ["tracker", "broker", "sql"])
def test_rasa_events_are_split_into_sessions(read, form):
    def user(text, intent):
        return {"event": "user", "text": text, "parse_data": {"intent": {"name": intent}}}

    events = [
        {"event": "session_started"},
        user("book", "book"),
        {"event": "action", "name": "table_form"},
        {"event": "active_loop", "name": "table_form"},
        {"event": "bot", "text": "How many?", "data": {"buttons": [{"title": "Two"}]}},
        user("eh", "nlu_fallback"),
        {"event": "slot", "name": "guests", "value": "eh"},
        {"event": "action", "name": "action_default_fallback"},
        {"event": "bot", "text": "Pardon?"},
        {"event": "rewind"},
        {"event": "session_started"},
        user("hi", "greet"),
        {"event": "action", "name": "action_hello", "metadata": {"execution_success": False}},
    ]
    events = [event | {"timestamp": 10 + n} for n, event in enumerate(events)]
    rows = {
        "tracker": [{"sender_id": "s", "events": events}],
        "broker": [event | {"sender_id": "s"} for event in reversed(events)],
        "sql": [{"sender_id": "s", "type_name": "x", "data": json.dumps(e)} for e in events],
    }[form]
    (one, two), broken = read("log.jsonl", rows)
    assert said([one, two]) == [[("book", ["How many?"]), ("eh", ["Pardon?"])], [("hi", [])]]
    asked, missed = (turn.reply for turn in one.turns)
    assert (asked.trace.node, asked.buttons, one.turns[0].seconds) == ("table_form", ("Two",), 3)
    assert (missed.trace.missed, missed.trace.slots, broken) == (True, {}, [])
    assert (two.id, two.turns[0].reply.live_calls[0].result) == ("s/2", "broke")


def test_a_conversation_without_end_is_refused(read):
    [found], [row] = read("log.csv", HEADER + "a,user,hi\n" * 20_001 + "b,user,hi\n")
    assert (found.id, row.hides_more) == ("b", True) and "limit of 20,000 rows" in row.problem


@pytest.mark.parametrize(
    "rows",
    [
        '<row r="1000000000"/>',
        "".join(f'<row r="{n}"><c r="XFD{n}"/></row>' for n in range(1, 1300)),
    ],
    ids=["a far row", "far columns"],
)
def test_a_workbook_of_empty_cells_without_end_is_refused(read, rows):
    Workbook().save(empty := io.BytesIO())
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    sheet = f'<worksheet xmlns="{space}"><sheetData>{rows}</sheetData></worksheet>'
    with zipfile.ZipFile(empty) as old, zipfile.ZipFile(saved := io.BytesIO(), "w") as new:
        for name in old.namelist():
            new.writestr(name, sheet if name.endswith("sheet1.xml") else old.read(name))
    with pytest.raises(BotsimError, match="limit of 1,048,576 rows and 20,000,000 cells"):
        read("log.xlsx", saved.getvalue())


def test_a_folder_is_one_log_and_a_file_that_is_none_is_named(write):
    write("logs/1.csv", HEADER + "a,user,hi\n")
    write("logs/2.csv", HEADER + "a,bot,Hello.\n")
    write("logs/notes.txt", "not looked at")
    other = write("logs/labels.json", '{"a": true}')
    row, found = read_logs([Path("logs")])
    assert (row.where, said([found])) == (str(other), [[("hi", ["Hello."])]])
    with pytest.raises(BotsimError, match="has no row that BotSIM knows"):
        list(read_logs([other]))
