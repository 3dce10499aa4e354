"""An agent on the emulator never departs from the design that was read from the same export."""

import random
from itertools import count

import pytest

from botsim_core import Run

ENTITIES = {"size": {"small": [], "large": ["big"]}, "colour": {"red": [], "green": []}}
INTENTS = {
    "order": ["place an order", ["order a ", ("small", "size", "@size"), " one"]],
    "help": ["I need help"],
    "change": ["change my choice"],
}
PAGES = ("Ask", "Check", "Done")
WORDS = "amber basil cedar delta ember fjord grove heron ivory juniper kelp lotus maple".split()
CONDITIONS = (
    '$page.params.status = "FINAL"',
    "true",
    '$session.params.size = "small"',
    "$session.params.colour != null",
    '$page.params.size.status = "UPDATED"',
    '$session.params.state = "ok"',
)
SHOWN = (*".?" * 3, " & more!", " for $session.params.size.", ' $sys.func.JOIN("-", [1, 2]).')
EVENTS = ("sys.no-match-default", "sys.no-match-1", "sys.no-input-default", "webhook.error")
TARGETS = (*PAGES * 2, "End Session", "End Flow", "Current Page", "Previous Page", "Start Page")
# What a fault of the design itself may be. Any other cause says that the two disagree.
DESIGNED = {"silent", "dead_end", "loop", "unfilled_placeholder", "webhook_failed"}


class Author:
    def __init__(self, cx, seed):
        self.cx, self.rng, self.numbers = cx, random.Random(seed), count()

    def maybe(self, value, chance=0.5):
        return value if self.rng.random() < chance else None

    def text(self):
        return f"{' '.join(self.rng.sample(WORDS, 3)).capitalize()} {next(self.numbers)}."

    def message(self):
        """Words in one of the forms that a console saves."""
        shown = self.rng.choice(SHOWN)
        text, other = f"{self.text()[:-1]}{shown}", self.text()
        forms = (
            *[{"text": {"text": [text]}}] * 3,
            {"text": {"text": [text, "", other]}},
            {"text": {"text": [f" {text}\n\n{other} "]}},
            {"outputAudioText": {"ssml": f'<speak>{text} <break time="1s"/>{other}</speak>'}},
            {"outputAudioText": {"text": text}},
            {"text": {"text": [text]}, "channel": "phone"},
            {"payload": {"richContent": [[{"type": "info", "title": text}]]}},
        )
        return {**self.rng.choice(forms), "languageCode": "en"}

    def fulfillment(self, least=0):
        messages = [self.message() for _ in range(self.rng.randint(least, 2))]
        cases = [
            {"condition": condition, "caseContent": [{"message": self.message()}]}
            for condition in (self.rng.choice(CONDITIONS), "")
        ]
        blocks = self.maybe([{"cases": cases}], 0.2) or []
        return {**self.cx.says(**self.effects()), "messages": messages, "conditionalCases": blocks}

    def effects(self):
        slot, value = self.rng.choice([("size", None), ("colour", None), ("size", "large")])
        return {"sets": self.maybe({slot: value}, 0.2), "webhook": self.maybe("hook", 0.15) or ""}

    def route(self, leaves=0.6, **trigger):
        target = {"to": self.rng.choice(TARGETS)} if self.maybe(True, 0.85) else {"flow": "Other"}
        route = self.cx.route(**trigger, **(self.maybe(target, leaves) or {}))
        return {**route, "triggerFulfillment": self.fulfillment()}

    def field(self, name):
        events = self.rng.sample((*EVENTS, "sys.invalid-parameter"), self.rng.randint(0, 2))
        behaviour = {
            "initialPromptFulfillment": {**self.fulfillment(1), "setParameterActions": []},
            "repromptEventHandlers": [self.route(0.2, event=event) for event in events],
        }
        kind = self.rng.choice((*[f"@{name}"] * 4, "@sys.any", "@sys.number"))
        flags = {"required": self.rng.random() < 0.85, "isList": self.rng.random() < 0.15}
        return self.cx.field(name, kind, fillBehavior=behaviour, **flags)

    def page(self, later):
        """Conditions mostly lead to `later` pages, since a turn that loops is slow to play."""
        rng = self.rng
        onward = [self.route(0.15, when=c) for c in rng.sample(CONDITIONS, rng.randint(0, 2))]
        page = self.cx.page(
            *map(self.field, rng.sample(sorted(ENTITIES), rng.randint(0, 2))),
            *(self.route(on=i) for i in rng.sample(sorted(INTENTS), rng.randint(0, 2))),
            *onward,
            {**self.route(0, when=CONDITIONS[0]), "targetPage": rng.choice((*later, "End Flow"))},
            *(self.route(0.3, event=e) for e in rng.sample(EVENTS, rng.randint(0, 1))),
        )
        return {**page, "entryFulfillment": self.fulfillment()}

    def agent(self):
        cx = self.cx
        pages = {
            f"{flow}{name}": self.page(PAGES[number:] * 2)
            for flow in ("", "Other/")
            for number, name in enumerate(PAGES, 1)
        }
        pages["Other/"] = cx.page(cx.route(when="true", to="Ask"), self.route(on="help"))
        return cx.agent(
            cx.route(self.text(), on="order", to="Ask"),
            self.route(on="help"),
            cx.route(self.text(), event="sys.no-match-default"),
            pages=pages,
            intents=INTENTS,
            entities=ENTITIES,
            files={"webhooks/hook.json": {"displayName": "hook"}},
        )


@pytest.mark.parametrize("seed", range(3))
def test_a_random_agent_is_blamed_only_for_what_its_design_holds(cx, run_summary, seed):
    quick = (
        "goals.paraphrases_per_seed=0",
        "goals.chains=3",
        "run.episodes=40",
        "run.shrink=false",
    )
    flags = (f"--set={setting}" for setting in (*quick, "report.formats=[]"))
    summary = run_summary(Author(cx, seed).agent(), *flags)
    assert summary["coverage"]["transitions"]["covered"] > 1
    departures = [
        (fault, episode.transcript)
        for episode in Run(summary["folder"]).episodes()
        for fault in episode.faults
        if fault.severity == "error" and not (fault.designed or fault.cause in DESIGNED)
    ]
    assert departures[:1] == []


@pytest.mark.parametrize("variants", [[" "], ["Which size?", ""]])
def test_speech_that_stands_in_for_a_blank_text_is_the_designed_prompt(cx, run_summary, variants):
    field = cx.field("size", "@size", "")
    speech = {"outputAudioText": {"text": "Say a size."}, "languageCode": "en"}
    prompt = cx.says(variants)
    field["fillBehavior"]["initialPromptFulfillment"] = {"messages": [*prompt["messages"], speech]}
    page = cx.page(field, cx.route("Thanks.", when=CONDITIONS[0], to="End Session"))
    agent = cx.agent(cx.route(on="order", to="Ask"), pages={"Ask": page}, entities=ENTITIES)
    summary = run_summary(agent)
    said = {line.text for e in Run(summary["folder"]).episodes() for line in e.transcript}
    assert (summary["errors"], "Say a size." in said) == ([], True)


def test_going_back_from_the_first_page_enters_it_again_each_time(cx, run_summary):
    summary = run_summary(cx.agent(cx.route("Back.", on="back", to="Previous Page")))
    assert (summary["code"], summary["episodes"]["failed"]) == (0, 0)


@pytest.mark.parametrize(
    ("when", "case"),
    [
        ('$session.params.size = "small"', 'size = "large"'),
        ("$session.params.paid = 1", "paid = null"),
    ],
)
def test_a_silence_for_want_of_a_route_names_the_case(cx, run_summary, when, case):
    page = cx.page(cx.field("size", "@size", "Which size?"), cx.route("Thanks.", when=when))
    agent = cx.agent(cx.route(on="order", to="Ask"), pages={"Ask": page}, entities=ENTITIES)
    fixes = [f["suggestion"] for f in run_summary(agent)["findings"] if f["cause"] == "silent"]
    assert [f'Add a route from the page "Ask" for `{case}`,' in f for f in fixes] == [True]
