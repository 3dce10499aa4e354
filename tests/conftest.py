import json
import re
import sys
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import pytest

WELCOME = "Let me help you with that order."
ASK_NUMBER = "What is the order number?"
ASK_EMAIL = "Which email address did you order with?"
ASK_REASON = "Is it damaged, late or unwanted?"
FALLBACK = "Sorry, I can only track, cancel and return orders."
HOURS = "We are open from nine to six."
NUMBER = r"A\d{5}"


def ask(node, slot, entity, text):
    return {"id": f"{node}/{slot}", "slot": slot, "entity": entity, "prompt": [{"texts": text}]}


def end(node, text):
    route = {"id": f"{node}_done", "source": node, "condition": ["answered"], "move": "end"}
    return {**route, "actions": [{"texts": text}]}


@pytest.fixture
def shop():
    """A design in which `order` and `order_cancel` open with the same words."""
    tasks = {
        "order": ["where is my order", "track my parcel"],
        "order_cancel": ["cancel my order", "please cancel it"],
        "refund": ["I want a refund", "refund this"],
    }
    return {
        "name": "Shop",
        "start": "menu",
        "intents": [
            {"id": name, "utterances": phrases}
            for name, phrases in {**tasks, "hours": ["when are you open", "opening hours"]}.items()
        ],
        "entities": [
            {"id": "number", "patterns": [NUMBER]},
            {"id": "email", "system": "email"},
            {"id": "reason", "values": [{"value": v} for v in ("damaged", "late", "unwanted")]},
        ],
        "nodes": [
            {"id": "menu"},
            {
                "id": "order",
                "actions": [{"texts": WELCOME}],
                "questions": [
                    ask("order", "number", "number", ASK_NUMBER),
                    ask("order", "email", "email", ASK_EMAIL),
                ],
            },
            {
                "id": "order_cancel",
                "actions": [{"texts": WELCOME}],
                "questions": [ask("order_cancel", "number", "number", ASK_NUMBER)],
            },
            {"id": "refund", "questions": [ask("refund", "reason", "reason", ASK_REASON)]},
        ],
        "transitions": [
            *({"id": f"to_{t}", "source": "menu", "intent": t, "target": t} for t in tasks),
            {"id": "hours", "source": "menu", "intent": "hours", "actions": [{"texts": HOURS}]},
            {
                "id": "sorry",
                "source": "menu",
                "event": "no_match",
                "actions": [{"texts": FALLBACK}],
            },
            end("order", "Order {number} has shipped."),
            end("order_cancel", "We cancelled {number} for you."),
            end("refund", "You get your money back, as it was {reason}."),
        ],
    }


class ShopBot:
    """Keeps to the design `shop`. A test overrides one step to plant a fault."""

    keywords = (
        ("cancel", "order_cancel"),
        ("refund", "refund"),
        ("open", "hours"),
        ("order|parcel", "order"),
    )

    def __init__(self):
        self.sessions = {}
        self.heard = []

    def __call__(self, session, text):
        self.heard.append((session, text))
        if session in self.sessions:
            return self.sessions[session].send(text)
        self.sessions[session] = talk = self.talk(text)
        return next(talk)

    def talk(self, text):
        while True:
            text = yield (yield from getattr(self, self.intent(text))())

    def intent(self, text):
        return next((name for k, name in self.keywords if re.search(k, text.lower())), "fallback")

    def ask(self, pattern, prompt, *before):
        text = yield [*before, prompt]
        while not (found := re.search(pattern, text)):
            text = yield [prompt]
        return found[0]

    def number(self):
        return (yield from self.ask(NUMBER, ASK_NUMBER, WELCOME))

    def email(self):
        return (yield from self.ask(r"\S+@\S+", ASK_EMAIL))

    def shipped(self, number):
        return f"Order {number} has shipped."

    def order(self):
        number = yield from self.number()
        yield from self.email()
        return [self.shipped(number)]

    def order_cancel(self):
        return [f"We cancelled {(yield from self.number())} for you."]

    def refund(self):
        reason = yield from self.ask("damaged|late|unwanted", ASK_REASON)
        return [f"You get your money back, as it was {reason}."]

    def hours(self):
        yield from ()
        return [HOURS]

    def fallback(self):
        yield from ()
        return [FALLBACK]


@pytest.fixture
def Shop():
    return ShopBot


@pytest.fixture
def Mute(Shop):
    class MuteBot(Shop):
        """Says nothing when asked for its hours."""

        def hours(self):
            yield from ()
            return []

    return MuteBot


@pytest.fixture
def Picky(Shop):
    class PickyBot(Shop):
        """Refuses some reasons for a refund."""

        def __init__(self, *refused):
            super().__init__()
            self.reasons = "|".join({"damaged", "late", "unwanted"} - {*refused}) or "(?!)"

        def refund(self):
            reason = yield from self.ask(self.reasons, ASK_REASON)
            return [f"You get your money back, as it was {reason}."]

    return PickyBot


class Played(NamedTuple):
    code: int
    out: str
    err: str
    folder: Path

    def lines(self, name):
        return [json.loads(line) for line in (self.folder / name).read_text().splitlines()]

    @property
    def episodes(self):
        return self.lines("episodes.jsonl")

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text())

    @property
    def errors(self):
        return [f for f in self.summary["findings"] if f["severity"] == "error"]

    def verdicts(self, intent=None):
        """The outcomes and causes of all episodes, or of the plain flow goals for `intent`."""
        chosen = self.episodes
        if intent:
            goals = self.lines("goals.jsonl")
            flows = (g["id"] for g in goals if g["kind"] == "flow" and not g.get("worded"))
            plain = {name for name in flows if not name.startswith(("scope-", "case-", "edge-"))}
            chosen = [e for e in chosen if e.get("intent") == intent and e["id"] in plain]
        return {(episode["outcome"], episode["cause"]) for episode in chosen}


@pytest.fixture
def play(botsim, shop, tmp_path, monkeypatch):
    """Run `botsim run` on a design. `bot` is a function for the python client, or None."""
    module = ModuleType("the_bot")
    monkeypatch.setitem(sys.modules, "the_bot", module)
    folders = (tmp_path / f"run-{number}" for number in range(1000))

    def run(bot, *flags, design=None, paraphrases=0):
        module.reply, folder = bot, next(folders)
        Path("design.json").write_text(json.dumps(design or shop))
        client = ["--client", "python", "--set", "client.target=the_bot:reply"] if bot else []
        sizes = ["--set", f"goals.paraphrases_per_seed={paraphrases}"]
        return Played(
            *botsim("run", "design.json", "--out", folder, *client, *sizes, *flags), folder
        )

    return run
