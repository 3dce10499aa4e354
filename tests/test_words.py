"""What users read holds no internal id, no code and none of BotSIM's inner terms."""

import ast
import json
import re
from pathlib import Path

import pytest

from botsim_core.plugins.registry import Registry

ROOT = Path(__file__).parents[1]
JARGON = re.compile(
    r"(?i)(?<![\w.`-])(episodes?|probes?|(?:eval|dev) split|stand-ins?|conclusive|mend(?:s|ed)?"
    r"|error findings?)(?![\w`]|\.\w| =)"
)
IDS = re.compile(r"\b(?:node|question|transition|intent|entity|slot|design):\S|\$local\.|/true\b")
CODES = re.compile(r"\b(?:no_value|not_emulated|(?:intent|entity)_(?:missed|confused|wrong))\b")
# These also hold words for authors of plugins, a model or a database, or of an earlier release.
OTHER_READERS = ("testing", "scaffold", "botsim_llm", "botsim_web", "old_episodes.py")


# Scripts read this in the output of `compare --json`.
NAMES = ("conclusive episodes",)


def sentences(path):
    tree = ast.parse(path.read_text(encoding="utf-8"))
    docstrings = {node.value for node in ast.walk(tree) if isinstance(node, ast.Expr)}
    # The docstring of a command is its help.
    for node in tree.body:
        if isinstance(node, ast.FunctionDef) and "typer." in ast.unparse(node.args):
            yield node.lineno, ast.get_docstring(node) or ""
    for node in ast.walk(tree):
        is_text = isinstance(node, ast.Constant) and isinstance(node.value, str)
        if is_text and node not in docstrings and " " in node.value:
            yield node.lineno, node.value


def test_no_message_has_a_word_that_only_botsim_knows():
    sources = [ROOT / "src", *ROOT.glob("plugins/*/src")]
    paths = (path for source in sources for path in source.rglob("*.py"))
    found = [
        f"{path.relative_to(ROOT)}:{line}: {word[0]}"
        for path in paths
        if {*path.parts}.isdisjoint(OTHER_READERS) and JARGON.search(path.read_text("utf-8"))
        for line, text in sentences(path)
        if text not in NAMES and (word := JARGON.search(text))
    ]
    assert found == []


def told(summary):
    """Yield each sentence of a summary. A finding's `where` and `cause` are labels."""
    for finding in summary["findings"]:
        yield from (finding["message"], finding["suggestion"])
    yield from (suggestion["text"] for suggestion in summary["suggestions"])
    yield from (gate["message"] for gate in summary["verdict"]["gates"])
    yield from summary["verdict"]["reasons"]
    yield from (each["detail"] for each in (*summary["undecided"], *summary["estimates"]))
    for gap in summary["coverage"]["uncovered"]:
        yield from (gap["name"], gap["reason"])


@pytest.mark.parametrize(
    ("platform", "own_words"),
    [
        ("dialogflow-cx", ('the page "', 'the parameter "', " routes")),
        ("dialogflow-es", ('the intent "', 'the context "', 'the parameter "')),
        ("rasa", ('the flow "', 'the slot "', " branches")),
        ("einstein", ('of the dialog "', 'the variable "', " steps")),
        ("flowbot", ('the block "', 'the slot "', " routes")),
    ],
)
def test_a_run_speaks_its_platforms_language(botsim, platform, own_words):
    source = Registry.discover().get("parser", platform).demo.source
    result = botsim(
        "run", str(source), "--out=run", "--episodes=25", "--set=report.formats=markdown"
    )
    summary = json.loads(Path("run/summary.json").read_text())
    lines = [
        line for line in result.out.splitlines() if not re.match("error |warning |Report", line)
    ]
    text = "\n".join([*lines, *told(summary)])
    assert [words for words in own_words if words not in text] == []
    foreign = re.compile(r"\b(?:nodes?|transitions?)\b")
    assert [hit[0] for kind in (JARGON, IDS, CODES, foreign) for hit in kind.finditer(text)] == []
    assert not any(IDS.search(finding["where"]) for finding in summary["findings"])
    assert not JARGON.search(Path("run/summary.md").read_text())
