import itertools
import json
import random
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import pytest

FALLBACK = "Sorry, I only sell bouquets."
ASK_FLOWER, ASK_TOWN = "Which flower would you like?", "To which town?"
DONE = ("We will send {flower} to {town}.", "Lovely, {flower} will go to {town}.")
FLOWERS = {"roses": "roses", "tulips": "tulips", "daffodils": "daffodils", "narcissi": "daffodils"}
TOWNS = ("Leeds", "Derby", "Truro")


def question(slot, text):
    return {"id": f"order/{slot}", "slot": slot, "entity": slot, "prompt": [{"texts": text}]}


DESIGN = {
    "name": "Florist",
    "start": "menu",
    "intents": [
        {
            "id": "order",
            "slots": {"flower": "flower"},
            "utterances": [
                "a bouquet please",
                "can you make me a bouquet",
                {
                    "text": "a bouquet of daffodils",
                    "spans": [{"slot": "flower", "start": 13, "end": 22}],
                },
            ],
        }
    ],
    "entities": [
        {
            "id": "flower",
            "values": [
                {"value": "roses"},
                {"value": "tulips"},
                {"value": "daffodils", "synonyms": ["daffodils", "narcissi"]},
            ],
        },
        {"id": "town", "values": [{"value": town} for town in TOWNS]},
    ],
    "nodes": [
        {"id": "menu"},
        {"id": "order", "questions": [question("flower", ASK_FLOWER), question("town", ASK_TOWN)]},
    ],
    "transitions": [
        {"id": "to_order", "source": "menu", "intent": "order", "target": "order"},
        {"id": "sorry", "source": "menu", "event": "no_match", "actions": [{"texts": FALLBACK}]},
        {
            "id": "done",
            "source": "order",
            "condition": ["answered"],
            "move": "end",
            "actions": [{"texts": list(DONE)}, {"call": "book", "speaks": True}],
        },
    ],
}


class FloristBot:
    """Keeps to the design. It picks its wording by chance, and numbers its orders."""

    def __init__(self):
        self.sessions, self.heard = {}, []
        self.numbers, self.rng = itertools.count(1), random.Random(1)

    def __call__(self, session, text):
        self.heard.append(session)
        if (order := self.sessions.get(session)) is None:
            if not self.is_request(text):
                return [FALLBACK]
            order = self.sessions[session] = {}
            self.keep(order, self.flower_in_request(text))
        elif "flower" not in order:
            self.keep(order, self.flower(text))
        elif town := self.town(text):
            done = self.rng.choice(DONE).format(flower=self.recall(order), town=town)
            return [done, f"It is order {next(self.numbers)}."]
        return [ASK_TOWN if "flower" in order else ASK_FLOWER]

    def is_request(self, text):
        return "bouquet" in text.lower()

    def flower(self, text):
        return next((value for word, value in FLOWERS.items() if word in text.lower()), None)

    def flower_in_request(self, text):
        return self.flower(text)

    def town(self, text):
        return next((town for town in TOWNS if re.search(town, text, re.IGNORECASE)), None)

    def keep(self, order, flower):
        order.update({"flower": flower} if flower else {})

    def recall(self, order):
        return order["flower"]


@pytest.fixture
def Florist():
    return FloristBot


class Result(NamedTuple):
    code: int
    findings: list
    episodes: dict

    @property
    def causes(self):
        return sorted((finding["cause"], finding["severity"]) for finding in self.findings)


@pytest.fixture
def run(botsim, monkeypatch):
    """Run the florist's design against a function, or else against the client that flags name."""
    module = ModuleType("the_florist")
    monkeypatch.setitem(sys.modules, "the_florist", module)

    def run(bot, *flags):
        module.reply = bot
        Path("design.json").write_text(json.dumps(DESIGN))
        client = ["--set=client.target=the_florist:reply"] if bot else []
        sizes = ["--set=goals.paraphrases_per_seed=0", "--set=report.formats=[]"]
        code = botsim("run", "design.json", "--out", "run", *sizes, *client, *flags).code
        findings = json.loads(Path("run/summary.json").read_text())["findings"]
        episodes = map(json.loads, Path("run/episodes.jsonl").read_text().splitlines())
        return Result(code, [f for f in findings if f["episode"]], {e["id"]: e for e in episodes})

    return run
