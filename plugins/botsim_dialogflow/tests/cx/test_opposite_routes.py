"""Routes on opposite comparisons leave no case out, whatever they compare."""

import json
from pathlib import Path

import pytest

ASKED = '$page.params.status = "FINAL"'
WEBHOOK = {"webhooks/bank.json": {"displayName": "bank"}}


def dead_ends(cx, botsim, entity, *conditions):
    def written(text):
        return text.replace("$", "$session.params.").replace("@", "$sys.func.")

    questions = (cx.field(name, entity, f"What is {name}?") for name in "ab")
    routes = (
        cx.route(f"Way {n}.", when=written(c), to="End Session") for n, c in enumerate(conditions)
    )
    look_up = {"webhook": "bank", "tag": "limit"} if "limit" in conditions[0] else {}
    pages = {
        "Pay/": cx.page(cx.route(when="true", to="Ask")),
        "Pay/Ask": cx.page(*questions, cx.route(when=ASKED, to="Check", **look_up)),
        "Pay/Check": cx.page("Let me see.", *routes),
    }
    agent = cx.agent(cx.route(on="pay a bill", flow="Pay"), pages=pages, files=WEBHOOK)
    botsim("run", agent, "--out", "run")
    findings = json.loads(Path("run/summary.json").read_text())["findings"]
    return [f["message"] for f in findings if f["cause"] == "dead_end"]


@pytest.mark.parametrize(
    ("entity", "conditions"),
    [
        ("@sys.number", ("$a <= $b", "$a > $b")),
        ("@sys.number", ("$a < $b", "$b <= $a")),
        ("@sys.number", ("$a = $b", "$b != $a")),
        ("@sys.number", ("$a < $b", "$a = $b", "$a > $b")),
        ("@sys.number", ("$a <= @ADD($b, 1)", "$a > @ADD($b, 1)")),
        ("@sys.number", ("$a <= @LEN($b)", "$a > @LEN($b)")),
        ("@sys.number", ("$a <= $limit", "$a > $limit")),
        ("@sys.number", ("$limit <= $a", "$limit > $a")),
        ("@sys.number", ("$limit <= $sum", "$limit > $sum")),
        ("@sys.number", ("$limit <= 5", "$limit > 5")),
        ("@sys.number", ("@ROUND($limit) <= 5", "@ROUND($limit) > 5")),
        ("@sys.date", ("$a.day <= $b.day", "$a.day > $b.day")),
        ("@sys.date", ("$a <= $b", "$a > $b")),
    ],
)
def test_opposite_comparisons_make_no_dead_end(cx, botsim, entity, conditions):
    assert dead_ends(cx, botsim, entity, *conditions) == []


def test_the_case_that_two_comparisons_leave_out_is_named(cx, botsim):
    [message] = dead_ends(cx, botsim, "@sys.number", "$a < $b", "$b < $a")
    assert "when `a = b`:" in message
