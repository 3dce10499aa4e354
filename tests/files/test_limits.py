"""Input past a limit is refused by name, by a process that has little memory and time."""

import csv
import gzip
import io
import json
import os
import re
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest
from aiohttp import web
from openpyxl import Workbook

from botsim_clara.parser import stories
from botsim_core.api import limits
from botsim_dialogflow.cx import syntax
from botsim_einstein import metadata
from botsim_einstein.agentforce import script
from botsim_rasa.parser import dialogue
from botsim_rasa.project import predicates
from botsim_suites.botium import convos
from botsim_suites.logs import reading, sheet_rows
from botsim_suites.rules import expressions

pytestmark = pytest.mark.skipif(
    sys.platform != "linux", reason="only Linux caps a process's memory"
)

# Runs each command that it is given, under one cap for them all.
CAPPED = """
import contextlib, io, json, resource, sys
resource.setrlimit(resource.RLIMIT_AS, (1 << 30,) * 2)
resource.setrlimit(resource.RLIMIT_CPU, (60,) * 2)
from botsim_core.cli import main
for args in json.load(sys.stdin):
    with contextlib.redirect_stdout(said := io.StringIO()), contextlib.redirect_stderr(said):
        try:
            main(args)
        except SystemExit as stop:
            code = stop.code or 0
    print(json.dumps([code, " ".join(said.getvalue().split())]), flush=True)
"""
DEEP = 100_000
NESTED = "nested deeper than the limit of 100 levels"
BOT = """
from itertools import repeat
from botsim_core import BotTurn
def long(session, text): return ["a" * 2_000_000]
def turn(session, text): return BotTurn(messages=("a",), buttons=("a" * 2_000_000,))
def endless(session, text): yield from repeat("a")
def brief(session, text): return ["Hello."]
"""
FEW = ["--episodes", "1", "--overwrite", "--out", "run", "--set", "report.formats=junit"]


@pytest.fixture
def capped(tmp_path):
    def check(cases):
        """Each case is a command, its exit code, and words that it must print."""
        done = subprocess.run(
            [sys.executable, "-c", CAPPED],
            input=json.dumps([args for args, _, _ in cases]),
            cwd=tmp_path,
            env=os.environ | {"MALLOC_ARENA_MAX": "1", "OPENBLAS_NUM_THREADS": "1"},
            capture_output=True,
            text=True,
        )
        results = [json.loads(line) for line in done.stdout.splitlines()]
        assert done.returncode == 0, f"{cases[len(results)][0]!s:.200}\n{done.stderr[-2000:]}"
        for (args, code, words), (found, said) in zip(cases, results, strict=True):
            assert (found, words in said) == (code, True), f"{args!s:.200}: {said:.500}"

    return check


@pytest.fixture
def file(tmp_path, shop):
    def write(name, content):
        (tmp_path / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / name).write_bytes(content if isinstance(content, bytes) else content.encode())
        return name

    write("design.json", json.dumps(shop))
    write("bot.py", BOT)
    return write


def zipped(files, *, size=None, times=1):
    """The last entry may declare another `size`, or be listed several `times`."""
    with zipfile.ZipFile(content := io.BytesIO(), "w", zipfile.ZIP_DEFLATED) as archive:
        for name, text in files.items():
            archive.writestr(name, text)
        archive.filelist[-1].file_size = size or archive.filelist[-1].file_size
        archive.filelist *= times
    return content.getvalue()


def workbook(rows, prologue="", **options):
    Workbook().save(content := io.BytesIO())
    with zipfile.ZipFile(content) as archive:
        files = {name: archive.read(name) for name in archive.namelist()}
    space = "http://schemas.openxmlformats.org/spreadsheetml/2006/main"
    sheet = f'{prologue}<worksheet xmlns="{space}"><sheetData>{rows}</sheetData></worksheet>'
    return zipped(files | {"xl/worksheets/sheet1.xml": sheet}, **options)


def anchors(count, value):
    """YAML in which each anchor holds `value`, with `@` for the anchor before it."""
    lines = (f"a{n}: &a{n} {value.replace('@', f'*a{n - 1}')}" for n in range(1, count))
    return "\n".join(["flowbot: 1", "a0: &a0 {x: y}", *lines])


def test_files(capped, file, tmp_path):
    os.truncate(tmp_path / file("huge.json", ""), 4 << 30)
    levels = (f'<!ENTITY e{n} "{f"&e{n - 1};" * 10}">' for n in range(1, 12))
    entities = f'<!DOCTYPE a [<!ENTITY e0 "ha">{"".join(levels)}]>'
    wide = "".join(f'<row r="{n}"><c r="XFD{n}"/></row>' for n in range(1, 20_000))
    aliases = "its aliases expand past the limit of 200,000 values"
    long_text = f"flowbot: 1\na: &a {'x' * DEEP}\nb: [{'*a,' * 1000}]"
    story = "".join(f"{' ' * n}Q: a\n{' ' * n}R: b\n\n" for n in range(300))
    exports = [
        ("huge.json", "over the limit of 64 MB a file"),
        (file("deep.json", "[" * DEEP), NESTED),
        (file("shallower.json", "[" * 102 + "]" * 102), NESTED),
        (file("big.zip", zipped({"a": ""}, size=1 << 30)), "expands past the limit of 512 MB"),
        (file("lying.zip", zipped({"a": "0" * DEEP}, size=9)), "not a readable zip"),
        (file("many.zip", zipped({"a": ""}, times=60_000)), "limit of 50,000 entries"),
        (file("deep.zip", zipped({"a/" * 1500 + "b": ""})), NESTED),
        (file("big.yml", "flowbot: 1\n" + "- a\n" * 5_000_000), "limit of 16 MB a YAML file"),
        (file("deep.yml", "flowbot: " + "[" * DEEP), NESTED),
        (file("circle.yml", "flowbot: &a [*a, *a]"), NESTED),
        (file("chain.yml", anchors(20, "[" * 90 + "@" + "]" * 90)), NESTED),
        (file("laughs.yml", anchors(30, "[@, @, @, @]")), aliases),
        (file("merges.yml", anchors(30, "{<<: [@, @, @, @]}")), aliases),
        (file("long.yml", long_text), aliases),
        (file("deep.bot", "<Bot>" * DEEP), NESTED),
        (file("laughs.bot", entities + "<Bot>&e11;</Bot>"), "has a DOCTYPE"),
        (file("deep.story", story), "nested deeper than the limit of 200 levels"),
    ]
    settings = [
        (file("lists.toml", "a = " + "[" * DEEP), NESTED),
        (file("keys.toml", "a." * DEEP + "a = 1"), NESTED),
    ]
    rows = "over the limit of 1,048,576 rows"
    cell = '<row><c t="inlineStr"><is><t>&e11;</t></is></c></row>'
    sheets = [
        (file("long.csv", "intent,text\n" + "a,b\n" * 5_000_000), rows),
        (file("long.jsonl", "{}\n" * 5_000_000), rows),
        (file("cell.csv", "intent,text\na," + "b" * 200_000), "line 2: field larger than"),
        (file("long.xlsx", workbook('<row r="1000000000"/>')), rows),
        (file("wide.xlsx", workbook(wide)), "limit of 20,000,000 cells"),
        (file("big.xlsx", workbook("", size=1 << 30)), "expands past the limit of 64 MB"),
        (file("laughs.xlsx", workbook(cell, entities)), "not a readable workbook"),
    ]
    run = ["run", "design.json", *FEW, "--set", "client.target=bot:brief"]
    capped(
        [(["lint", name], 2, words) for name, words in exports]
        + [(["lint", "design.json", "--config", name], 2, words) for name, words in settings]
        + [([*run, "--utterances", name], 2, words) for name, words in sheets]
        + [([*run, "--set", "a." * DEEP + "a=1"], 2, NESTED)]
        + [([*run, "--set", "run.overlay=/dev/zero"], 2, "over the limit of 64 MB")]
    )


def test_patterns_conditions_and_replies(capped, file, shop, serve):
    def design(name, pattern):
        shop["entities"][0]["patterns"] = [pattern]
        return file(name, json.dumps(shop))

    def agent(name, condition, text):
        reply = {"messages": [{"text": {"text": [text]}}]}
        route = {"condition": condition, "triggerFulfillment": reply}
        flow = {"displayName": "Main", "transitionRoutes": [route]}
        file(f"{name}/flows/Main/Main.json", json.dumps(flow))
        file(f"{name}/agent.json", json.dumps({"startFlow": "Main", "defaultLanguageCode": "en"}))
        return name

    packed = gzip.compress(b" " * (64 * limits.MEGABYTE)) * 32

    async def unpacks_to_gigabytes(request):
        return web.Response(body=packed, headers={"Content-Encoding": "gzip"})

    def talking(setting):
        return ["run", "design.json", *FEW, "--set", setting]

    size, parse = "over the limit of 200,000 characters", ["parse", "--overwrite", "--out", "run"]
    doubling = "(a+)" + "".join(rf"(\{n}\{n})" for n in range(1, 60))
    hidden_depth = '(")" AND ' * 5000 + "true" + ")" * 5000
    capped(
        [
            (["lint", design("count.json", "(?:ab){2000000000}")], 0, size),
            (["lint", design("counts.json", "((a{1000}){1000}){1000}")], 0, size),
            (["lint", design("pluses.json", "(" * 40 + "a" + ")+" * 40)], 0, size),
            ([*parse, design("slow.json", "(a|aa){60,}$(?<!a)")], 2, "ran past the limit of 1 s"),
            ([*parse, design("bounds.json", "((a{0,9999}){0,9999}){0,9999}")], 0, ""),
            ([*parse, design("copies.json", doubling)], 0, ""),
            ([*parse, design("ranges.json", "[\x01-\U0010ffff]{5000}")], 0, ""),
            ([*parse, agent("deep", hidden_depth, "$sys.func.ADD(" * 20_000)], 0, ""),
            (talking("client.target=bot:long"), 3, "over the limit of 1 MB"),
            (talking("client.target=bot:turn"), 3, "over the limit of 1 MB"),
            (talking("client.target=bot:endless"), 3, "over the limit of 1000 messages"),
            (talking(f"client.url={serve(unpacks_to_gigabytes)}"), 3, "over the limit of 1 MB"),
        ]
    )


def test_the_manual_states_every_limit():
    values = {name: value for name, value in vars(limits).items() if name.isupper()}
    del values["MEGABYTE"]
    spelt = [
        f"{v >> 20} MB" if name.endswith("BYTES") else f"{v:,.0f}" for name, v in values.items()
    ]
    spelt += (f"{size >> 20} MB" for size in (sheet_rows.WORKBOOK_BYTES, sheet_rows.LONGEST_ROW))
    elsewhere = (
        csv.field_size_limit(),
        syntax.MAX_DEPTH,
        stories.MAX_DEPTH,
        script.MAX_SUBAGENTS,
        script.outline.MAX_DEPTH,
        script.expressions.MAX_LENGTH,
        dialogue.MAX_NODES,
        predicates._MOST_SIGNS,
        convos.MOST_SECTIONS,
        convos._MOST,
        reading._MOST_ROWS,
        expressions._LONGEST,
    )
    page = (Path(__file__).parents[2] / "docs/reference/files.md").read_text(encoding="utf-8")
    stated = re.findall(r"^\|[^|]+\| ([\d,]+(?: MB)?)\b", page.partition("## Limits")[2], re.M)
    assert sorted(stated) == sorted([*spelt, *(f"{value:,}" for value in elsewhere)])
    assert (sheet_rows.SHEET_ROWS, sheet_rows.SHEET_CELLS) == (
        limits.SHEET_ROWS,
        limits.SHEET_CELLS,
    )
    assert metadata.MAX_DEPTH == limits.NESTING
