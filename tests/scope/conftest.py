import json
import os
import subprocess
from pathlib import Path
from typing import NamedTuple

import pytest

CAFE = """\
flowbot: 1
name: Cafe
fallback: I can take an order, book a table or tell our hours.
intents:
  - name: order
    utterances: [I want a coffee, one drink please, take my order]
  - name: table
    utterances: [book a table, reserve a seat, do you have room tonight]
  - name: hours
    utterances: [when are you open, opening hours, what time do you close]
entities:
  - name: size
    values: [small, large]
slots:
  - {name: size, entity: size}
  - {name: guests, entity: sys.integer}
  - price
  - stock
skills:
  - name: ordering
    intent: order
    keep_slots: false
    blocks:
      - name: ask_size
        type: request
        slot: size
        prompt: Which size would you like?
        retry: We have small and large.
        next: set_price
      - name: set_price
        type: compute
        set:
          - {slot: price, value: 3}
        next: stock
      - name: stock
        type: webhook
        url: https://stock.example.com/cups
        speaks: false
        returns:
          - {slot: stock, mock: 5}
        on_error: sold_out
        routes:
          - {slot: stock, test: at_least, value: 1, to: served}
        next: sold_out
      - {name: served, type: inform, message: "Your {size} cup costs {price} euros.", next: done}
      - {name: sold_out, type: inform, message: We have run out of cups., next: done}
      - {name: done, type: end}
  - name: booking
    intent: table
    keep_slots: false
    blocks:
      - name: ask_guests
        type: request
        slot: guests
        prompt: How many guests are coming?
        retry: Please give me a number.
        routes:
          - {test: greater_than, value: 8, to: too_many}
        next: booked
      - {name: too_many, type: inform, message: Please call us for a large party., next: done}
      - {name: booked, type: inform, message: Your table is booked., next: done}
      - {name: done, type: end}
  - name: opening
    intent: hours
    blocks:
      - {name: tell, type: inform, message: We are open from eight to six., next: done}
      - {name: done, type: end}
"""


class Outcome(NamedTuple):
    code: int
    out: str
    err: str
    folder: Path

    @property
    def summary(self):
        return json.loads((self.folder / "summary.json").read_text(encoding="utf-8"))

    @property
    def said(self):
        """All that the bot said in the run's own conversations."""
        lines = (self.folder / "episodes.jsonl").read_text(encoding="utf-8").splitlines()
        return " ".join(
            line["text"] for each in map(json.loads, lines) for line in each["transcript"]
        )

    def causes(self, key="findings"):
        return {f["cause"] for f in self.summary[key] if f["severity"] == "error"}

    @property
    def changes(self):
        return [
            tuple([line["text"] for line in change[side]] for side in ("before", "after"))
            for change in self.summary["changes"]
        ]


class Repository:
    """The working folder, with the cafe's export in `bot.yaml`."""

    def __init__(self, botsim):
        self.botsim = botsim
        self.runs = 0
        Path("bot.yaml").write_text(CAFE)

    def git(self, *args, cwd=None):
        who = ["-c", "user.name=Ann", "-c", "user.email=ann@example.com"]
        done = subprocess.run(["git", *who, *args], cwd=cwd, check=True, capture_output=True)
        return done.stdout.decode().strip()

    def commit(self):
        if not Path(".git").exists():
            self.git("init", "-b", "main")
        self.git("add", "-A", ".", ":!botsim-runs")
        self.git("commit", "--allow-empty", "-m", "A change")

    def edit(self, old, new, file="bot.yaml"):
        text = Path(file).read_text(encoding="utf-8")
        assert old in text
        Path(file).write_text(text.replace(old, new), encoding="utf-8")

    def run(self, *flags, source="bot.yaml", formats="markdown"):
        self.runs += 1
        folder = Path("botsim-runs", str(self.runs))
        light = ("--set", f"report.formats={formats}", "--set", "goals.paraphrases_per_seed=0")
        return Outcome(*self.botsim("run", source, "--out", folder, *light, *flags), folder)

    def since(self, *flags, ref="main", **more):
        return self.run("--changed-since", ref, *flags, **more)


@pytest.fixture
def cafe(botsim, monkeypatch, tmp_path):
    monkeypatch.setenv("GIT_CONFIG_GLOBAL", os.devnull)
    monkeypatch.setenv("GIT_CEILING_DIRECTORIES", str(tmp_path.parent))
    return Repository(botsim)


@pytest.fixture
def repo(cafe):
    cafe.commit()
    return cafe


@pytest.fixture
def unpriced(cafe):
    """Plants an error in the dialog `ordering`: its last message lacks the price."""
    return lambda: cafe.edit("next: set_price", "next: stock")


@pytest.fixture
def unbooked(cafe):
    """Plants an error in the dialog `booking`: a route leads to a block that is not there."""
    return lambda: cafe.edit("next: booked", "next: boked")
