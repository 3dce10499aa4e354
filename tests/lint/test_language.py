"""Phrases, unused intents and entities, and forms with no retry."""

import pytest


@pytest.fixture(autouse=True)
def sound(bot):
    bot.finish()


def test_two_intents_that_share_phrases_are_one_finding(bot):
    bot.task("pay", ["the bill", "check please"], final=True)
    bot.task("tip", ["The bill!", "keep it", "check please"], final=True)
    (found,) = bot.lint()
    assert (found.cause, found.element, found.subject) == ("intent_confused", "intent:tip", "pay")
    assert '"The bill!", "check please"' in found.message


@pytest.mark.parametrize("inherits", [[], ["menu"]])
def test_a_shared_phrase_clashes_only_where_both_intents_are_heard(bot, inherits):
    bot.task("pay", ["yes"], waits=True, inherits=inherits)
    bot.intent("agree", "yes")
    bot.route("pay", "end", intent="agree")
    assert bot.verdicts() == [("intent_confused", "warning", "intent:agree")] * len(inherits)


def test_contexts_and_labels_make_no_clash(bot):
    for name in ("one", "two"):
        bot.intent(name, "yes")
        bot.route("menu", "end", ["eq", ["slot", f"$context.{name}"], 1], intent=name)
    bot.intent("label", "order please", literal=True)
    bot.route("menu", "end", intent="label")
    assert bot.lint() == ()


def test_a_repeat_that_changes_nothing_for_users_is_no_finding(bot):
    bot.task("pay", ["the bill", "pay", "pay"], final=True)
    bot.intent("settle", "the bill")
    bot.route("menu", "pay", intent="settle")
    assert bot.lint() == ()


def test_many_unused_intents_that_are_named_alike_are_one_finding(bot):
    for name in ("kit.a", "kit.b", "kit.c", "faq.a", "faq.b"):
        bot.intent(name, f"say {name}")
    bot.intent("blank")
    bot.intent("label", "/label", literal=True)
    assert [(f.element, f.also) for f in bot.lint()] == [
        ("intent:kit.a", ("intent:kit.b", "intent:kit.c")),
        ("intent:faq.a", ()),
        ("intent:faq.b", ()),
    ]


def test_custom_code_may_read_any_entity(bot):
    bot.entity("idle", values=[{"value": "small"}])
    bot.task("pay", actions=[{"call": "code", "open": True}], final=True)
    assert bot.lint() == ()


def test_unused_intents_and_entities(bot):
    bot.intent("spare", "anything")
    for name in ("idle", "tested", "marked"):
        bot.entity(name, values=[{"value": "small"}])
    bot.data["intents"][0]["slots"] = {"kind": "marked"}
    bot.route("menu", "end", ["in_entity", ["slot", "size"], "tested"], event="no_match")
    assert bot.verdicts() == [
        ("unused_entity", "warning", "entity:idle"),
        ("unused_intent", "warning", "intent:spare"),
    ]


def test_a_form_with_no_retry_is_one_finding_without_its_free_text(bot):
    bot.entity("text", system="text")
    bot.task("form", asks={"note": "text", "cup": "size", "lid": "size"}, retry=False, final=True)
    (found,) = bot.lint()
    assert (found.cause, found.element) == ("no_retry", "question:form/cup")
    assert 'for the slots "cup" and "lid",' in found.message
    assert found.suggestion.endswith('"small", "large".')


@pytest.mark.parametrize("handler", [{"actions": [{"texts": "Pardon?"}]}, {"target": "menu"}])
@pytest.mark.parametrize("source", ["form", "form/cup"])
def test_the_platforms_own_handler_is_a_retry(bot, source, handler):
    bot.task("form", asks={"cup": "size"}, retry=False, final=True)
    assert "no_retry" in [finding.cause for finding in bot.lint()]
    bot.route(source, event="no_match", implicit=True, **handler)
    assert "no_retry" not in [finding.cause for finding in bot.lint()]


@pytest.mark.parametrize(
    ("entity", "say"),
    [
        ("size", {"texts": "We have small ones and big ones."}),
        ("size", {"texts": "Pick one.", "buttons": ["S", "L"]}),
        ("date", {"texts": "When?"}),
        ("city", {"texts": "Where?"}),
    ],
)
def test_a_user_who_need_not_guess_needs_no_retry(bot, entity, say):
    bot.entity("date", system="date")
    bot.entity("city", values=[{"value": f"town {n}"} for n in range(30)])
    bot.task("form", asks={"cup": entity}, actions=[say], retry=False, final=True)
    assert "no_retry" not in [finding.cause for finding in bot.lint()]


@pytest.mark.parametrize(
    "route",
    [
        {"event": "no_match", "actions": [{"texts": "Again?"}]},
        {"actions": [{"call": "validate", "speaks": True}]},
    ],
)
def test_the_node_or_custom_code_may_word_the_retry(bot, route):
    bot.task("form", asks={"cup": "size"}, retry=False, final=True)
    bot.route("form", **route)
    assert bot.lint() == ()
