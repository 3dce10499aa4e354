import json
import re
import sys
from difflib import get_close_matches
from pathlib import Path
from types import ModuleType
from typing import NamedTuple

import pytest

VALUES = {"size": ["small", "large"], "milk": ["almond", "dairy"], "day": ["Monday", "Friday"]}
PROMPTS = {"size": "Which size?", "milk": "Which milk?", "day": "For which day?"}
DONE = "One {size} coffee with {milk} milk on {day}."
HOURS, FALLBACK = "We open at nine.", "Sorry, I only take orders."


@pytest.fixture
def cafe():
    """A design that promises nothing to any of the users."""
    questions = [
        {"id": slot, "slot": slot, "entity": slot, "prompt": [{"texts": text}]}
        for slot, text in PROMPTS.items()
    ]
    done = {"condition": ["answered"], "move": "end", "actions": [{"texts": DONE}]}
    return {
        "name": "Cafe",
        "start": "menu",
        "intents": [
            {"id": "order", "utterances": ["a coffee"]},
            {"id": "hours", "utterances": ["when do you open"]},
        ],
        "entities": [{"id": k, "values": [{"value": v} for v in VALUES[k]]} for k in VALUES],
        "nodes": [{"id": "menu"}, {"id": "order", "questions": questions}],
        "transitions": [
            {"id": "take", "source": "menu", "intent": "order", "target": "order"},
            {"id": "hours", "source": "menu", "intent": "hours", "actions": [{"texts": HOURS}]},
            {"id": "no", "source": "menu", "event": "no_match", "actions": [{"texts": FALLBACK}]},
            {"id": "done", "source": "order", **done},
        ],
    }


class CafeBot:
    """Keeps to `cafe`, and copes with the users in `skills` alone. `says` fixes some replies."""

    def __init__(self, *skills, says=None, forgets=""):
        self.skills, self.says, self.forgets = skills, says or {}, forgets
        self.sessions = {}

    def __call__(self, session, text):
        slots = self.sessions.get(session)
        if "human" in self.skills and re.search("person|human", text):
            return ["Let me put you through to a colleague."]
        if slots is None and "coffee" not in text.lower():
            return [HOURS if "open" in text.lower() else FALLBACK]
        if slots is None:
            self.sessions[session] = {}
            return [PROMPTS["size"]]
        asked = next(slot for slot in PROMPTS if slot not in slots)
        if text == self.forgets:
            del self.sessions[session]
        for start, reply in self.says.items():
            if text.startswith(start):
                return [line.format(prompt=PROMPTS[asked]) for line in reply]
        if "cancel" in self.skills and text == "cancel":
            del self.sessions[session]
            return ["All right, I have dropped that order."]
        before = [HOURS] * ("digression" in self.skills and "open" in text)
        if "silence" not in self.skills and text == "...":
            return []
        found = self.values_in(text)
        for slot, value in found.items():
            if slot in slots and "correction" in self.skills:
                before.append(f"Okay, {value} it is.")
            elif slot in slots or (slot != asked and not self.looks_ahead(asked in found)):
                continue
            slots[slot] = value
        lacking = [prompt for slot, prompt in PROMPTS.items() if slot not in slots]
        return [*before, lacking[0] if lacking else self.done(slots)]

    def done(self, slots):
        return DONE.format(**slots)

    def looks_ahead(self, answered):
        return ("several_values" if answered else "out_of_order") in self.skills

    def values_in(self, text):
        cutoff = 0.8 if "sloppy" in self.skills else 1
        said = re.findall(r"\w+", text.lower())
        return {
            slot: value
            for slot, values in VALUES.items()
            for value in values
            if get_close_matches(value.lower(), said, cutoff=cutoff)
        }


@pytest.fixture
def Cafe():
    return CafeBot


class Played(NamedTuple):
    code: int
    episodes: list
    summary: dict

    def of(self, user):
        """The outcomes of the conversations in which a user showed its habit."""
        return {episode["outcome"] for episode in self.episodes if episode.get("habit") == user}

    @property
    def findings(self):
        """Those that a conversation showed."""
        return [finding for finding in self.summary["findings"] if finding["episode"]]


@pytest.fixture
def play(botsim, cafe, tmp_path, monkeypatch):
    """Run `bot` on the design `cafe`, as it is now, or with no bot an export in its emulator."""
    module = ModuleType("the_cafe")
    monkeypatch.setitem(sys.modules, "the_cafe", module)
    outs = (tmp_path / f"run-{number}" for number in range(100))

    def run(bot, users, *settings, source="design.json"):
        module.reply, out = bot, next(outs)
        Path("design.json").write_text(json.dumps(cafe))
        settings = [
            *["client.target=the_cafe:reply"] * bool(bot),
            *[f"policy.rules={users}"] * bool(users),
            *("goals.paraphrases_per_seed=0", "report.formats=junit", "run.shrink=false"),
            # These bots take more than the design promises, on purpose.
            "goals.out_of_scope=0",
            *settings,
        ]
        result = botsim("run", source, "--out", out, *(f"--set={each}" for each in settings))
        assert result.code != 2, result.err
        episodes = [json.loads(line) for line in (out / "episodes.jsonl").read_text().splitlines()]
        return Played(result.code, episodes, json.loads((out / "summary.json").read_text()))

    return run
