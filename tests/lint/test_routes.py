"""Shadowed routes, conditions that cannot hold, and slots that nothing sets."""

import pytest

SIZE, DAYS = ["slot", "size"], ["slot", "days"]


@pytest.fixture
def rent(bot):
    """Give a node that knows `days` and `size` these routes, then a default."""
    bot.entity("count", system="integer")
    bot.route("order", "ask", ["answered"])
    bot.node("ask", asks={"days": "count"})
    bot.route("ask", "rent", ["answered"])
    bot.node("rent")

    def add(*conditions):
        return [bot.route("rent", "end", when) for when in (*conditions, True)]

    return add


@pytest.mark.parametrize(
    "conditions",
    [
        [["gt", DAYS, 10], ["gt", DAYS, 100]],
        [["ge", DAYS, 10], ["lt", 10, DAYS]],
        [["lt", DAYS, 5], ["ge", DAYS, 5], ["eq", DAYS, 7]],
        [["eq", SIZE, "small"], ["and", ["eq", SIZE, "small"], ["gt", DAYS, 1]]],
        [["ne", SIZE, "small"], ["eq", SIZE, "large"]],
        [["gt", DAYS, SIZE], *(["eq", DAYS, n] for n in range(30)), ["gt", DAYS, SIZE]],
    ],
)
def test_a_route_whose_cases_are_all_taken(bot, rent, conditions):
    assert [rent(*conditions)[-2]] == [element for _, _, element in bot.verdicts()]
    assert bot.lint()[0].cause == "shadowed_route"


@pytest.mark.parametrize(
    "conditions",
    [
        [["gt", DAYS, 100], ["gt", DAYS, 10]],
        [["gt", DAYS, 10], ["ge", DAYS, 10]],
        [["gt", ["opaque", "random"], 0.5], ["gt", ["opaque", "random"], 0.5]],
        [["eq", SIZE, "small"], ["ne", SIZE, "small"]],
        [["eq", SIZE, "LARGE"]],
        [["eq", ["said", "size"], "big"]],
        [["matches", SIZE, "("]],
    ],
)
def test_routes_that_can_all_be_taken(bot, rent, conditions):
    rent(*conditions)
    assert bot.lint() == ()


def test_all_that_stands_behind_a_catch_all_is_one_finding(bot, rent):
    bot.route("rent", "end")
    first = bot.route("rent", "weekly", ["gt", DAYS, 6])
    bot.route("rent", "gone", ["gt", DAYS, 3])
    bot.node("weekly")
    shadow, *others = sorted(bot.lint(), key=lambda f: f.cause, reverse=True)
    assert (shadow.element, len(shadow.also)) == (first, 1)
    assert 'Nothing else leads to the node "weekly"' in shadow.message
    assert [(f.cause, f.severity) for f in others] == [("dangling_reference", "warning")]


@pytest.mark.parametrize(
    "between",
    [
        {"actions": [{"slot": "days", "value": 200}]},
        {"actions": [{"call": "code", "open": True}]},
        {"move": "call", "target": "order"},
    ],
)
def test_a_value_may_change_between_two_routes(bot, rent, between):
    bot.route("rent", "end", ["gt", DAYS, 10])
    bot.route("rent", when=["eq", DAYS, 1], **between)
    rent(["gt", DAYS, 10])
    assert "shadowed_route" not in [finding.cause for finding in bot.lint()]


def test_a_second_route_for_an_intent_or_an_attempt(bot):
    bot.finish()
    twice = bot.route("menu", "end", intent="order")
    bot.route("order/size", "end", event="no_match", attempt=3)
    again = bot.route("order/size", "menu", event="no_match", attempt=3)
    assert {(f.cause, f.element) for f in bot.lint()} == {
        ("shadowed_route", twice),
        ("shadowed_route", again),
    }


def test_a_route_that_leaves_before_the_question_is_put(bot):
    route = bot.route("order", "end")
    (found,) = bot.lint()
    assert (found.cause, found.element) == ("shadowed_route", route)
    assert 'ask for the slot "size"' in found.message


@pytest.mark.parametrize(
    ("condition", "reason"),
    [
        (["and", ["gt", DAYS, 10], ["lt", DAYS, 5]], "contradicts itself"),
        (["and", ["eq", SIZE, "small"], ["eq", SIZE, "large"]], "contradicts itself"),
        (["and", ["eq", DAYS, None], ["gt", DAYS, 0], ["opaque", "x"]], "contradicts itself"),
        (["eq", SIZE, "big"], '"size" is only ever "small", "large"'),
        (["contains", SIZE, "medium"], "only ever"),
        (["eq", 1, 2], "always false"),
        (False, "always false"),
    ],
)
def test_a_condition_that_cannot_hold(bot, rent, condition, reason):
    route = rent(condition)[0]
    (found,) = bot.lint()
    assert (found.cause, found.severity) == ("impossible_condition", "warning")
    assert found.element == route
    assert reason in found.message


def test_a_misspelt_value_of_a_long_list(bot, rent):
    bot.data["entities"][0]["values"] = [{"value": f"size {n}"} for n in range(3000)]
    route = rent(["eq", SIZE, "size 2999"], ["eq", SIZE, "size 3000"])[1]
    assert bot.verdicts() == [("impossible_condition", "warning", route)]


@pytest.mark.parametrize(
    "source", [{"slot": "size", "value": "huge"}, {"call": "stock", "sets": ["size"]}]
)
def test_a_value_from_another_source_can_be_tested(bot, rent, source):
    bot.data["nodes"][-1]["actions"] = [source]
    rent(["eq", SIZE, "huge"])
    assert bot.lint() == ()


def test_a_case_of_a_message_that_cannot_hold(bot):
    route = bot.finish({"condition": ["eq", SIZE, "huge"], "then": [{"texts": "Wow."}]})
    assert bot.verdicts() == [("impossible_condition", "warning", route)]


@pytest.mark.parametrize(("closed", "severity"), [(False, "warning"), (True, "error")])
def test_a_slot_that_nothing_sets_is_one_finding(bot, closed, severity):
    tested = bot.route("order", "end", ["eq", ["slot", "sise"], "small"])
    shown = bot.finish({"texts": "One {sise} coffee, {$caller}."})
    (found,) = bot.lint(self_contained=closed)
    assert (found.cause, found.severity, found.element) == ("unfilled_placeholder", severity, shown)
    assert tested in found.also
    assert 'Did you mean the slot "size"?' in found.suggestion


def test_a_slot_that_is_only_tested(bot):
    route = bot.route("order", "end", ["eq", ["slot", "vip"], True])
    bot.finish({"slot": "vip"})
    assert bot.verdicts() == [("slot_never_set", "warning", route)]


def test_custom_code_may_set_a_slot_once_it_has_run(bot):
    bot.data["nodes"][1]["actions"] = [{"texts": "Hello, {guest}."}]
    bot.finish({"call": "code", "open": True}, {"texts": "That is {total} for a {sise} one."})
    assert [(f.subject, f.severity) for f in bot.lint()] == [
        ("guest", "warning"),
        ("sise", "warning"),
    ]


def test_the_caller_may_pass_in_a_slot_that_the_bot_tests_or_greets_with(bot):
    bot.data["nodes"][0]["actions"] = [{"texts": "Hello, {guest}."}]
    bot.route("order", "end", ["eq", ["slot", "tier"], "gold"])
    bot.route("order", "end", ["ne", ["slot", "table"], None], actions=[{"texts": "At {table}."}])
    bot.finish({"texts": "Thanks, {guest}."})
    assert bot.lint() == ()
    assert {f.subject for f in bot.lint(self_contained=True)} == {"guest", "tier", "table"}


def test_the_way_on_which_no_call_gives_a_shown_slot_is_named(bot):
    bot.finish({"call": "code", "open": True}, {"texts": "That is {total}."})
    bot.task("bill", actions=[{"texts": "You owe {total}."}], final=True)
    (found,) = bot.lint()
    assert found.message.startswith('The node "bill" shows')
    assert "get there before any webhook" in found.message


def test_the_routes_after_one_from_which_the_bot_comes_back_are_tried(bot):
    bot.finish()
    bot.task("pay")
    bot.node("check")
    bot.route("pay", "check")
    bot.route("pay", "end")
    bot.route("check", move="back")
    assert bot.lint() == ()
