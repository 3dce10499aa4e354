import json
import re
import sys
from types import ModuleType

import pytest

MENU = "What can I do for you?"
FALLBACK = "I did not follow that."
HELP = "I can help with that!"
CRASH = "A system error occurred. Please try later."


def dialog(**acts):
    shared = {
        "request_intent": ["Hello, I am Parcel Bot.", MENU],
        "intent_failure_message": [FALLBACK],
    }
    return {**shared, **{name.replace("__", "@"): texts for name, texts in acts.items()}}


@pytest.fixture
def files():
    """A test's folder, by file. `Track_parcel` and `Track_parcel_abroad` open alike."""
    tracking = {
        "intent_success_message": [HELP],
        "request_Code__Code_Entity": ["What is the code?"],
    }
    dialogs = {
        "Track_parcel": dialog(
            **tracking,
            request_Email___Text=["Thanks. Which address did you order with?"],
            request_More___Boolean=["Anything else?"],
            NER_error_Code=["That code looks wrong."],
            small_talk=["One moment while I look.", "Parcel {!Code} comes on {!Day}.", CRASH],
            dialog_success_message=["Thank you for shipping with us."],
        ),
        "Track_parcel_abroad": dialog(
            **tracking,
            request_Country__Country=["To which country?"],
            dialog_success_message=["Customs has cleared it."],
        ),
        "Refund": dialog(
            intent_success_message=["Sorry to hear that. Was it damaged?"],
            request_Damaged___Boolean=["Was it damaged?"],
            dialog_success_message=[
                "Your money is on its way.",
                "I am passing you to a colleague.",
            ],
        ),
    }
    codes, both = ["ZX1234", "QP9000"], ["yes", "no"]
    return {
        "conf/dialog_act_map.revised.json": {"DIALOGS": dialogs},
        "conf/ontology.revised.json": {
            "Track_parcel": {"Code@Code_Entity": codes, "Email": ["a@example.com"], "More": both},
            "Track_parcel_abroad": {"Code": codes, "Country": ["Peru"], "intent": ["intent"]},
            "Refund": {"Damaged@_Boolean": both, "success_informs": ["Day"]},
        },
        "goals_dir/Track_parcel.json": {"Track_parcel": ["where is my box", "track my box"]},
        "goals_dir/Track_parcel_abroad.json": {"Track_parcel_abroad": ["my box went abroad"]},
        "goals_dir/Refund.json": {"Refund": ["I want a refund"]},
    }


class ParcelBot:
    """Says only what `files` lists. A test overrides one step to plant a fault."""

    keywords = (("abroad", "abroad"), ("box", "track"), ("refund", "refund"))

    def __init__(self):
        self.sessions, self.heard = {}, []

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
        return next((name for word, name in self.keywords if word in text.lower()), "fallback")

    def code(self, *before):
        text = yield [*before, "What is the code?"]
        while not (found := re.search(r"[A-Z]{2}\d{4}", text)):
            text = yield ["That code looks wrong."]
        return found[0]

    def result(self, code):
        return ["One moment while I look.", f"Parcel {code} comes on Monday."]

    def goodbye(self):
        return ["Thank you for shipping with us."]

    def track(self):
        code = yield from self.code(HELP)
        yield ["Thanks.", "Which address did you order with?"]
        more = yield [*self.result(code), "Anything else?"]
        return [MENU] if "yes" in more else self.goodbye()

    def abroad(self):
        yield from self.code(HELP)
        yield ["To which country?"]
        return ["Customs has cleared it."]

    def refund(self):
        damaged = yield ["Sorry to hear that.", "Was it damaged?"]
        return [
            "Your money is on its way." if "yes" in damaged else "I am passing you to a colleague."
        ]

    def fallback(self):
        yield from ()
        return [FALLBACK]


@pytest.fixture
def Parcel():
    return ParcelBot


@pytest.fixture
def folder(files, tmp_path):
    """Write `files` as they are now, and return their folder."""

    def write():
        for name, data in files.items():
            path = tmp_path / "parcels" / name
            path.parent.mkdir(parents=True, exist_ok=True)
            path.write_text(data if isinstance(data, str) else json.dumps(data), encoding="utf-8")
        return tmp_path / "parcels"

    return write


@pytest.fixture
def run(botsim, folder, tmp_path, monkeypatch):
    """Run a bot through the python client, and return the exit code, episodes and summary."""
    module = ModuleType("old_bot")
    monkeypatch.setitem(sys.modules, "old_bot", module)
    outs = (tmp_path / f"run-{number}" for number in range(100))

    def run(bot, *flags, source=None):
        module.reply, out = bot, next(outs)
        client = ["--set", "client.target=old_bot:reply"] if bot else []
        quick = ["--set", "goals.paraphrases_per_seed=0", "--set", "report.formats=junit"]
        result = botsim("run", source or folder(), "--out", out, *client, *quick, *flags)
        assert result.code != 2, result.err
        episodes = [json.loads(line) for line in (out / "episodes.jsonl").read_text().splitlines()]
        return result.code, episodes, json.loads((out / "summary.json").read_text())

    return run
