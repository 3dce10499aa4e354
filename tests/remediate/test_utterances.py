from pathlib import Path

import pytest


def saying(play, Shop, name, content):
    Path(name).write_text(content)
    return play(Shop(), "--utterances", name)


@pytest.mark.parametrize(
    ("name", "content"),
    [
        ("a.csv", "intent,text\nrefund,a refund then\nhours,you still there\n"),
        (
            "a.csv",
            "\ufeffUtterance;Intent\na\xa0refund  then; REFUND\n;\n"
            + "you still there;hours\n" * 2,
        ),
        (
            "a.jsonl",
            '{"intent": "refund", "text": "a refund then"}\n'
            '{"intent": "hours", "text": "you still there"}\n',
        ),
    ],
)
def test_a_real_users_words_are_probes_and_a_miss_fails(play, Shop, name, content):
    run = saying(play, Shop, name, content)
    real = [e for e in run.episodes if e.get("probe", {}).get("source") == "real"]
    assert sorted((e["probe"]["text"], e["outcome"]) for e in real) == [
        ("a refund then", "passed"),
        ("you still there", "failed"),
    ]
    assert (run.code, [f["cause"] for f in run.errors]) == (1, ["intent_missed"])


@pytest.mark.parametrize(
    ("rows", "message"),
    [
        ("refnd,money back", "line 2: the bot has no intent 'refnd'. The nearest is 'refund'."),
        ("refund,", "line 2: the text is empty"),
        (
            "refund,stop\norder_cancel,Stop!",
            'is labelled "order_cancel", but "refund" at a.csv, line 2',
        ),
        ("", "a.csv holds no utterances"),
    ],
)
def test_a_bad_row_is_named(play, Shop, rows, message):
    run = saying(play, Shop, "a.csv", f"intent,text\n{rows}\n")
    assert run.code == 2
    assert message in " ".join(run.err.split())
