import json
import random
import re

from botsim_core.report import transcripts
from botsim_core.report.budget import SizeBudget


def page_of(run):
    text = (run.folder / "report.html").read_text()
    return text, json.loads(re.search(r'id="data">(.*?)</script>', text)[1])


def test_the_page_counts_the_transcripts_that_it_left_out(play, Shop, monkeypatch):
    monkeypatch.setattr(transcripts, "_PASSED", 20)

    class Deaf(Shop):
        keywords = Shop.keywords[1:]

    run = play(Deaf(), "--episodes", 200)
    text, data = page_of(run)
    passed = [t for t in data["transcripts"] if t["outcome"] == "passed"]
    assert f"the transcripts of {run.summary['episodes']['passed'] - len(passed)} passed" in text
    assert 10 < len(passed) <= 20
    links = {t["id"]: t["findings"] for t in data["transcripts"]}
    assert all(finding["id"] in links[finding["episode"]] for finding in run.errors)
    assert text.count("<em>Failing turn</em>") >= len(run.errors) > 0


def test_a_bot_that_floods_does_not_swell_the_page(play, Shop):
    class Flood(Shop):
        def shipped(self, number):
            return "word " * 20_000

    text, data = page_of(play(Flood()))
    assert len(text) < 600_000
    assert max(len(line["text"]) for t in data["transcripts"] for line in t["lines"]) == 1000


def test_a_shelf_keeps_rare_kinds_and_the_same_items_in_any_order():
    items = [("common", n) for n in range(500)] + [("rare", 900), ("rare", 901)]
    for seed in range(5):
        random.Random(seed).shuffle(items)
        shelf = SizeBudget(10)
        for kind, number in items:
            shelf.offer(kind, number, lambda number=number: number)
        assert sorted(shelf) == [*range(8), 900, 901]
