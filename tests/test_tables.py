import json
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st
from openpyxl import Workbook

from botsim_core import BotsimError, read_table
from botsim_core.api import limits

COLUMNS = ("intent", ("text", "utterance"))
ROWS = [{"intent": "rent", "text": 'a bike, "now"'}, {"intent": "hours", "text": "営業時間; 9"}]
CLEAN = 'intent,text\nrent,"a bike, ""now"""\nhours,営業時間; 9\n'


def cells(path, columns=COLUMNS, **more):
    return [row for _, row in read_table(path, columns, **more)]


def saved(tmp_path, content, name="my sheet ü.csv"):
    path = tmp_path / name
    path.write_bytes(content if isinstance(content, bytes) else content.encode())
    return path


@pytest.mark.parametrize(
    "content",
    [
        CLEAN,
        "\ufeff" + CLEAN.replace("\n", "\r\n"),
        CLEAN.replace("\n", "\r"),
        'sep=;\nIntent;TEXT\nrent;"a bike, ""now"""\nhours;"営業時間; 9"',
        'intent\ttext\nrent\ta bike, "now"\nhours\t営業時間; 9\n',
        "Logs, March\n\n,\n" + CLEAN.replace("\nhours", "\n\n , \nhours") + ",\n",
        'id, Utterance , intent,\n1, "a bike, ""now""", rent,\n2,営業時間; 9,hours\n',
        CLEAN.replace("\nhours", "\nintent,text\nhours"),
    ],
)
def test_a_sheet_reads_the_same_however_it_was_saved(tmp_path, content):
    assert cells(saved(tmp_path, content)) == ROWS


def test_json_lines_and_json_lists(tmp_path):
    records = [{"Intent": row["intent"], "TEXT": row["text"], "more": [1]} for row in ROWS]
    lines = "\ufeff" + "\r\n\r\n".join(map(json.dumps, records))
    assert cells(saved(tmp_path, lines, "a.JSONL")) == ROWS
    assert cells(saved(tmp_path, json.dumps(records, indent=2), "a.json")) == ROWS


def test_a_list_gives_a_row_for_each_item(tmp_path):
    path = saved(tmp_path, '{"intent": "rent", "text": ["a", "b"]}', "a.jsonl")
    assert [row["text"] for row in cells(path, lists=["text"])] == ["a", "b"]


def test_a_workbook_gives_every_sheet_that_has_the_header(tmp_path):
    book = Workbook()
    book.active.append(["Notes"])
    for title, row in (("March", ["rent", 12.0]), ("April", ["hours", " when? "])):
        sheet = book.create_sheet(title)
        for line in (["Chat logs"], [], [None, "Intent", "Text"], [], [None, *row]):
            sheet.append(line)
    book.save(path := tmp_path / "logs.xlsx")
    assert read_table(path, COLUMNS) == [
        (f"{path}, sheet March, row 5", {"intent": "rent", "text": "12"}),
        (f"{path}, sheet April, row 5", {"intent": "hours", "text": "when?"}),
    ]


def test_places_count_the_lines_of_a_cell_and_optional_columns_may_be_absent(tmp_path):
    path = saved(tmp_path, 'text,who\n"a\nb",bot\nc\n')
    assert read_table(path, ["text"], ["who", "act"]) == [
        (f"{path}, line 2", {"text": "a\nb", "who": "bot", "act": ""}),
        (f"{path}, line 4", {"text": "c", "who": "", "act": ""}),
    ]


@pytest.mark.parametrize(
    ("name", "content", "message"),
    [
        ("a.csv", "rent,a bike\n", "no header row with the columns intent and text"),
        ("a.csv", "intent,text\nrent,a bike, now\n", "line 2: more cells than the header"),
        ("a.csv", 'intent,text\nrent,"a bike\nhours,when\n', "line 2: .* quotation mark"),
        ("a.csv", "intent,text,Text\n", "line 1: two columns are named 'text'"),
        ("a.csv", CLEAN.encode("utf-16"), "Save it as UTF-8"),
        ("a.jsonl", '{"intent": "a", "text": "b"}\n{', "line 2: broken JSON"),
        ("a.jsonl", '{"text": "a", "text": "b"}', "line 1: the key 'text' stands twice"),
        ("a.jsonl", '{"intent": "a"}', "line 1: expected an object with intent and text"),
        ("a.jsonl", '{"intent": {"name": "a"}, "text": "b"}', "intent must be text"),
        ("a.jsonl", '{"a":' * 5000, "nested deeper"),
        ("a.xlsx", CLEAN, "not a readable workbook"),
        ("a.xls", CLEAN, "Save it as .xlsx or CSV"),
    ],
    ids=lambda value: str(value)[:20],
)
def test_what_is_ambiguous_or_broken_is_named(tmp_path, name, content, message):
    with pytest.raises(BotsimError, match=message):
        cells(saved(tmp_path, content, name))


def test_a_workbook_that_expands_past_the_limit_is_refused(tmp_path, monkeypatch):
    monkeypatch.setattr(limits, "FILE_BYTES", limits.MEGABYTE)
    with zipfile.ZipFile(path := tmp_path / "a.xlsx", "w", zipfile.ZIP_DEFLATED) as archive:
        archive.writestr("xl/worksheets/sheet1.xml", " " * (limits.MEGABYTE + 1))
    with pytest.raises(BotsimError, match="expands past the limit of 1 MB"):
        cells(path)


@settings(suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.text('ab,;\t"\n\r\0{}[]: '), st.sampled_from(["a.csv", "a.jsonl"]))
def test_no_content_ends_in_a_traceback(tmp_path, text, name):
    try:
        rows = cells(saved(tmp_path, "intent,text\n" * name.endswith("csv") + text, name))
    except BotsimError as error:
        assert name in str(error)
    else:
        assert all(row.keys() == {"intent", "text"} for row in rows)
