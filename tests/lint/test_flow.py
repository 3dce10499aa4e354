"""Unreachable parts, dangling names, dead ends and cycles."""

import pytest

ANSWERED = ["answered"]
OPEN_CALL = {"call": "code", "open": True}


def size_is(value):
    return ["and", ANSWERED, ["eq", ["slot", "size"], value]]


def test_a_sound_design_has_no_finding(bot):
    bot.finish()
    assert bot.lint() == ()


def test_each_unreachable_part_is_one_finding_at_its_entry(bot):
    bot.finish()
    for name in ("middle", "entry", "last", "apart"):
        bot.node(name, inherits=["menu"])
    bot.route("entry", "middle")
    bot.route("middle", "last")
    bot.route("last", "middle")
    bot.route("apart", "order")
    first, second = bot.lint()
    assert (first.cause, first.severity, first.element) == ("unreachable", "warning", "node:entry")
    assert '"middle" and "last"' in first.message
    assert second.element == "node:apart"


def test_a_group_that_no_node_uses_is_one_finding(bot):
    bot.finish()
    first = bot.route("extras", "order", intent="order")
    bot.route("extras", "end", event="no_match")
    assert bot.verdicts() == [("unreachable", "warning", first)]


def test_resuming_at_a_noted_place_does_not_reach_it(bot):
    bot.node("lost", actions=[{"slot": "$stop", "value": "lost"}], final=True)
    bot.node("kept", final=True)
    for name in ("lost", "kept"):
        bot.route("order", name, ["eq", ["slot", "$stop"], name], implicit=True)
    bot.finish({"slot": "$stop", "value": "kept"})
    assert bot.verdicts() == [("unreachable", "warning", "node:lost")]


def test_a_misspelt_target_is_one_error_with_the_node_that_it_cut_off(bot):
    first = bot.route("order", "chekout", size_is("small"))
    second = bot.route("order", "chekout", ANSWERED)
    bot.node("receipt", final=True)
    bot.node("checkout")
    bot.route("checkout", "receipt")
    (found,) = bot.lint()
    assert (found.cause, found.severity, found.element) == ("dangling_reference", "error", first)
    assert second in found.also
    assert 'Did you mean the node "checkout"?' in found.suggestion


def test_a_missing_target_behind_an_unreachable_node_is_no_error(bot):
    bot.finish()
    bot.node("old")
    route = bot.route("old", "gone")
    assert bot.verdicts() == [
        ("dangling_reference", "warning", route),
        ("unreachable", "warning", "node:old"),
    ]


def test_a_misspelt_intent_is_not_also_an_unused_one(bot):
    bot.finish()
    bot.intent("refund", "money back")
    route = bot.route("menu", "order", intent="refnud")
    assert bot.verdicts() == [("dangling_reference", "error", route)]


@pytest.mark.parametrize(("closed", "severity"), [(False, "warning"), (True, "error")])
def test_a_missing_entity_is_an_error_only_where_nothing_else_can_define_it(bot, closed, severity):
    bot.finish()
    bot.task("paint", asks={"colour": "colours"}, final=True)
    found = bot.verdicts(self_contained=closed)
    assert found == [("dangling_reference", severity, "question:paint/colour")]


def test_a_missing_route_group(bot):
    bot.finish()
    bot.task("help", final=True, shares=["faq", "$own"])
    assert bot.verdicts() == [("dangling_reference", "warning", "node:help")]


def test_a_node_with_no_route_is_a_dead_end(bot):
    assert bot.verdicts() == [("dead_end", "error", "node:order")]


def test_a_dead_end_claims_the_node_that_stands_next_in_its_dialog(bot):
    bot.finish()
    bot.task("pay", dialog="pay")
    bot.node("thanks", dialog="pay", final=True)
    (found,) = bot.lint()
    assert found.element == "node:pay"
    assert 'from the node "pay" to the node "thanks"' in found.suggestion


@pytest.mark.parametrize("fields", [{"final": True}, {"waits": True, "inherits": ["menu"]}])
def test_a_place_of_rest_is_no_dead_end(bot, fields):
    bot.finish()
    bot.task("hours", **fields)
    assert bot.lint() == ()


def test_a_value_that_no_route_takes_is_named(bot):
    bot.route("order", "end", size_is("small"))
    (found,) = bot.lint()
    assert (found.cause, found.severity) == ("dead_end", "error")
    assert 'size = "large"' in found.suggestion


def test_a_misspelt_value_is_one_finding_with_the_dead_end_that_it_makes(bot):
    bot.route("order", "end", size_is("small"))
    bot.route("order", "end", size_is("lagre"))
    (found,) = bot.lint()
    assert (found.cause, found.severity) == ("dead_end", "error")
    assert found.suggestion.startswith('Correct the condition `size = "lagre"`')


def test_routes_that_cover_every_value_need_no_default(bot):
    bot.route("order", "end", size_is("small"))
    bot.route("order", "end", size_is("large"))
    assert bot.lint() == ()


@pytest.mark.parametrize(("low", "high", "gap"), [("lt", "gt", True), ("le", "gt", False)])
def test_a_gap_at_a_boundary(bot, low, high, gap):
    bot.finish()
    bot.entity("count", system="integer")
    bot.task("rent", asks={"days": "count"})
    for op in (low, high):
        bot.route("rent", "end", [op, ["slot", "days"], 7])
    assert [("days = 7" in f.message, f.severity) for f in bot.lint()] == [(True, "error")] * gap


A, B = ["slot", "a"], ["slot", "b"]


@pytest.mark.parametrize("other", [B, ["add", B, 1], ["opaque", "today"], "2030-01-01"])
@pytest.mark.parametrize(
    ("first", "second", "swapped", "gap"),
    [
        ("le", "gt", False, False),
        ("lt", "le", True, False),
        ("eq", "ne", True, False),
        ("lt", "gt", False, True),
        ("le", "ge", True, True),
    ],
)
def test_two_comparisons_of_the_same_two_values(bot, other, first, second, swapped, gap):
    bot.finish()
    bot.entity("count", system="integer")
    bot.task("rent", asks={"a": "count", "b": "count"})
    bot.route("rent", "end", [first, A, other])
    bot.route("rent", "end", [second, other, A] if swapped else [second, A, other])
    assert ("dead_end" in [finding.cause for finding in bot.lint()]) == gap


def test_a_value_that_an_earlier_node_sifts_out_is_no_error(bot):
    bot.route("order", "again", size_is("small"))
    bot.finish()
    bot.node("again", asks={"size": "size"})
    bot.route("again", "end", size_is("small"))
    assert bot.verdicts() == [("dead_end", "warning", "node:again")]


@pytest.mark.parametrize(
    ("action", "when"),
    [
        (OPEN_CALL, True),
        ({"call": "stock", "sets": ["left"]}, ["gt", ["slot", "left"], 0]),
        ({"texts": "Well."}, ["opaque", "the weather"]),
    ],
)
def test_a_dead_end_that_hangs_on_something_opaque_is_a_warning(bot, action, when):
    bot.finish()
    bot.task("check", actions=[action])
    bot.route("check", "stuck", when)
    if when is not True:
        bot.route("check", "end")
    bot.node("stuck")
    assert bot.verdicts() == [("dead_end", "warning", "node:stuck")]


def test_a_cycle_with_no_condition_is_one_error(bot):
    bot.route("order", "b", ANSWERED)
    for here, there in ("ba", "ac", "cb"):
        bot.node(here)
        bot.route(here, there)
    (found,) = bot.lint()
    assert (found.cause, found.severity, found.element) == ("loop", "error", "node:a")
    assert '"a", "c" and "b"' in found.message


@pytest.mark.parametrize("cleared", ["nowhere", "route", "node", "question"])
def test_going_back_to_a_question_loops_unless_its_slot_is_cleared(bot, cleared):
    clear = {place: [{"slot": "size"}] * (place == cleared) for place in (cleared, "route", "node")}
    bot.data["nodes"][1]["actions"] = clear.get("question", [])
    bot.route("order", "sorry", size_is("large"))
    bot.finish()
    bot.node("sorry", actions=clear["node"])
    bot.route("sorry", "order", actions=clear["route"])
    found = [(f.cause, f.severity, f.suggestion.split(" on ")[0]) for f in bot.lint()]
    assert found == [("loop", "error", 'Clear the slot "size"')] * (cleared == "nowhere")


def test_a_sound_cycle_hides_no_endless_one_through_the_same_node(bot):
    bot.route("order", "bad", size_is("large"))
    bot.route("order", "good", ANSWERED)
    bot.node("bad")
    bot.node("good", actions=[{"slot": "size"}])
    bot.route("bad", "order")
    bot.route("good", "order")
    assert bot.verdicts() == [("loop", "error", "node:bad")]


def test_a_cycle_whose_conditions_exclude_each_other_is_none(bot):
    bot.route("order", "check", size_is("large"))
    bot.finish()
    bot.node("check")
    bot.route("check", "order", size_is("small"))
    bot.route("check", "end")
    assert bot.lint() == ()


@pytest.mark.parametrize(("sets", "loops"), [("state", False), ("other", True)])
def test_polling_is_no_loop_if_the_call_gives_the_way_out(bot, sets, loops):
    bot.finish({"slot": "state", "value": "busy"}, {"slot": "state", "value": "done"})
    bot.task("poll", actions=[{"call": "status", "sets": [sets]}])
    bot.route("poll", when=["eq", ["slot", "state"], "busy"], move="again")
    bot.route("poll", "end")
    assert bot.verdicts() == [("loop", "warning", "node:poll")] * loops


def test_a_call_that_checks_the_same_answer_again_is_a_loop(bot):
    bot.route("order", "check", ANSWERED)
    bot.node("check", actions=[{"call": "stock", "sets": ["left"]}])
    bot.route("check", "order", ["eq", ["slot", "left"], 0])
    bot.route("check", "end")
    assert [(f.cause, f.suggestion[:21]) for f in bot.lint()] == [("loop", 'Clear the slot "size"')]


@pytest.mark.parametrize("call", [OPEN_CALL, {"call": "try", "errors": ["failed"]}])
def test_a_cycle_that_a_call_may_leave_is_a_warning(bot, call):
    bot.finish()
    bot.task("spin", actions=[call])
    bot.route("spin", "end", event="failed")
    bot.route("spin", "spin")
    assert bot.verdicts() == [("loop", "warning", "node:spin")]


@pytest.mark.parametrize(("calls", "severity"), [([], "error"), ([OPEN_CALL], "warning")])
def test_custom_code_of_an_earlier_turn_may_have_set_the_way_out(bot, calls, severity):
    bot.data["opening"] = [{"slot": "done", "value": False}]
    bot.data["nodes"][1]["actions"] = calls
    bot.route("order", "spin", ANSWERED)
    bot.route("order/size", "end", event="no_input", actions=[{"slot": "done", "value": True}])
    bot.node("spin")
    bot.route("spin", "end", ["slot", "done"])
    bot.route("spin", "spin")
    assert bot.verdicts() == [("loop", severity, "node:spin")]


@pytest.mark.parametrize(
    ("dialogs", "intents", "paired", "unused"),
    [
        (["hotel"], ["BookHotel", "spare"], {"hotel": "BookHotel"}, ["spare"]),
        (["hotel", "car"], ["rent_car", "hotel"], {"hotel": "hotel", "car": "rent_car"}, []),
        (["hotel"], ["need_a_room"], {"hotel": "need_a_room"}, []),
        (["hotel"], ["book_hotel", "cancel_hotel"], {}, ["book_hotel", "cancel_hotel"]),
        (["hotel", "car"], ["spare"], {}, ["spare"]),
        ([""], ["spare"], {}, ["spare"]),
    ],
)
def test_a_removed_trigger_is_one_finding_if_its_intent_can_be_told(
    bot, dialogs, intents, paired, unused
):
    bot.finish()
    for dialog in dialogs:
        bot.node(f"{dialog}/first", dialog=dialog, final=True)
    for intent in intents:
        bot.intent(intent, f"{intent} please")
    found = {finding.element: finding for finding in bot.lint()}
    assert found.keys() == {f"node:{d}/first" for d in dialogs} | {f"intent:{i}" for i in unused}
    for dialog, intent in paired.items():
        assert f'for the intent "{intent}",' in found[f"node:{dialog}/first"].suggestion


@pytest.mark.parametrize(
    ("calls", "named"), [([], ["pay/lost", "help/a"]), ([OPEN_CALL], ["pay/lost"])]
)
def test_custom_code_may_start_a_whole_dialog(bot, calls, named):
    bot.finish(*calls)
    bot.task("pay", dialog="pay", final=True)
    bot.node("pay/lost", dialog="pay", final=True)
    bot.node("help/a", dialog="help", final=True)
    assert [f.element for f in bot.lint()] == [f"node:{name}" for name in named]


def test_a_group_whose_intents_are_all_taken_elsewhere_is_no_loss(bot):
    bot.finish()
    bot.route("spare", "order", intent="order")
    assert bot.lint() == ()


@pytest.mark.parametrize(("last", "gap"), [(["ne", ["slot", "size"], None], True), (None, False)])
def test_a_call_is_taken_to_give_its_value_unless_the_bot_doubts_that(bot, last, gap):
    bot.route("order", "check", ANSWERED)
    bot.node("check", actions=[{"call": "stock", "sets": ["size"]}])
    bot.route("check", "end", size_is("small"))
    bot.route("check", "end", last or size_is("large"))
    assert bot.verdicts() == [("dead_end", "warning", "node:check")] * gap


def test_a_dead_end_on_the_way_back_from_a_called_dialog_is_proved(bot):
    bot.route("order", "pay", ANSWERED, move="call")
    bot.node("pay")
    bot.route("pay", move="return")
    bot.route("order", "stuck", ANSWERED)
    bot.node("stuck")
    assert bot.verdicts() == [("dead_end", "error", "node:stuck")]


def test_a_pattern_that_cannot_be_used_proves_nothing(bot):
    bot.route("order", "stuck", ["and", ANSWERED, ["matches", ["slot", "size"], "("]])
    bot.finish()
    bot.node("stuck")
    assert bot.verdicts() == [("dead_end", "warning", "node:stuck")]
