"""Each table of the overlay, as a run uses it."""

from pathlib import Path

import pytest

from botsim_core import Component, UserAct, hookimpl
from botsim_core.plugins.registry import Registry

PASSED = {("passed", None)}


def overlay(text):
    Path("botsim.overlay.toml").write_text(text)


def heard(bot):
    return {text for _, text in bot.heard}


@pytest.mark.parametrize("key", ["number", "order_code"])
def test_values_by_slot_or_entity_replace_the_generated_ones(play, Shop, shop, key):
    shop["entities"][0]["id"] = "order_code"
    for node in shop["nodes"][1:3]:
        node["questions"][0]["entity"] = "order_code"
    overlay(f'[values]\n{key} = ["A00001", "A00002"]')
    run = play(Shop())
    said = (line["text"] for episode in run.episodes for line in episode["transcript"])
    assert {text[13:19] for text in said if text.startswith("We cancelled")} == {"A00001", "A00002"}
    assert (run.verdicts(), run.summary["stale"]) == (PASSED, [])


def test_a_slots_own_template_ranks_above_the_common_one(play, Shop):
    overlay('[templates]\ninform = ["use {value}"]\n"inform.reason" = ["it came {value}"]')
    assert play(bot := Shop()).verdicts() == PASSED
    assert "it came late" in heard(bot)
    assert "use late" not in heard(bot)
    assert any(text.startswith("use A") for text in heard(bot))


@pytest.mark.parametrize(("bare", "outcome"), [("", "failed"), ('"{value}",', "warned")])
def test_a_sentence_is_promised_where_it_replaces_the_bare_value(play, Shop, bare, outcome):
    class Terse(Shop):
        def ask(self, pattern, *texts):
            return super().ask(f"^(?:{pattern})$" if "late" in pattern else pattern, *texts)

    overlay(f'[templates]\n"inform.reason" = [{bare} "it came {{value}}"]')
    verdicts = play(Terse(), "--episodes", 150).verdicts() - PASSED
    assert min(result for result, _ in verdicts) == outcome


def test_a_template_must_hold_its_value(play, Shop):
    overlay('[templates]\ninform = ["that one"]')
    run = play(Shop())
    assert (run.code, "must hold {value}" in run.err) == (2, True)


def test_an_act_reaches_the_policy_rules(play, Shop, monkeypatch):
    acts = set()

    class Listener:
        def respond(self, act, situation) -> UserAct | None:
            acts.add((act.kind, act.text))

    class Plugin:
        @hookimpl
        def botsim_policy_rules(self):
            return [Component(name="listener", summary="Listens.", factory=lambda *_: Listener())]

    registry = Registry.discover()
    registry.add(Plugin(), "listener")
    monkeypatch.setattr(Registry, "discover", lambda disabled=(): registry)
    overlay('[acts]\n"is it damaged, late or unwanted?" = "ask_why"')
    assert play(Shop(), "--set", "policy.rules=listener").verdicts() == PASSED
    assert {text for kind, text in acts if kind == "ask_why"} == {
        "Is it damaged, late or unwanted?"
    }


def test_paraphrases_are_added_and_dropped(play, Shop):
    def texts(run):
        return {probe["text"] for probe in run.lines("paraphrases.jsonl")}

    unwanted = min(texts(play(Shop(), paraphrases=1)))
    overlay(f'dropped_paraphrases = ["{unwanted}"]\n[paraphrases]\nrefund = ["money back, now"]')
    run = play(bot := Shop(), paraphrases=1)
    assert unwanted not in texts(run) | heard(bot)
    (added,) = (e for e in run.episodes if e["transcript"][0]["text"] == "money back, now")
    assert (added["outcome"], added["cause"]) == ("warned", "intent_missed")


def test_it_survives_a_new_export(play, Shop, shop):
    text = '[wordings]\n"Order {number} has shipped." = ["{number} is on its way."]\n'
    overlay(text)
    shop["transitions"].reverse()
    shop["transitions"][2]["id"] = "renamed"
    bot = Shop()
    bot.shipped = "{} is on its way.".format
    assert play(bot).verdicts() == PASSED
    assert Path("botsim.overlay.toml").read_text() == text


@pytest.mark.parametrize(
    ("table", "key", "value"),
    [
        ("wordings", "Order shipped", '["Sent."]'),
        ("acts", "Is it broken", '"choice"'),
        ("values", "numbr", '["A00001"]'),
        ("templates", "inform.numbr", '["use {value}"]'),
        ("templates", "request", '["use {value}"]'),
        ("paraphrases", "refnd", '["money back"]'),
    ],
)
def test_an_entry_that_names_nothing_is_told_and_fails_nothing(play, Shop, table, key, value):
    overlay(f'[{table}]\n"{key}" = {value}')
    run = play(Shop(), "--episodes", 3)
    assert run.code == 0
    for text in (run.out, *((run.folder / n).read_text() for n in ("summary.md", "report.html"))):
        assert key in text.partition("In the overlay file, but not in the bot")[2].replace("\\", "")
