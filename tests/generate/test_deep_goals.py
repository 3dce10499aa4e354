"""The planner reaches what lies deep in a design, and says why it cannot reach the rest."""

import json
from pathlib import Path
from typing import NamedTuple

import pytest

INTENTS = [{"id": name, "utterances": [name]} for name in ("go", "next", "again", "quit")]
ENTITIES = [
    {"id": "count", "system": "integer"},
    {"id": "zip", "system": "zip"},
    {"id": "colour", "values": [{"value": v} for v in ("red", "green", "blue", "pink")]},
]


def slot(name):
    return ["slot", name]


def page(name, *actions, asks=(), **more):
    questions = [
        {"id": f"{name}/{s}", "slot": s, "entity": entity, "prompt": [{"texts": f"Your {s}?"}]}
        for s, entity in asks
    ]
    actions = [*actions, {"texts": f"This is {name}."}]
    return {"id": name, "waits": True, "actions": actions, "questions": questions, **more}


def route(name, source, target=None, *actions, **more):
    actions = [*actions, {"texts": f"By {name}."}]
    return {"id": name, "source": source, "target": target, "actions": actions, **more}


def ending(name, source, condition=True, **more):
    return route(name, source, condition=condition, move="end", **more)


class Planned(NamedTuple):
    goals: list
    gaps: dict

    def requests(self):
        return [[act.get("intent") for act in goal["agenda"]] for goal in self.goals]

    def answers(self):
        """What each goal answers, by slot."""
        given = ([a for act in g["agenda"] for a in act.get("answers", ())] for g in self.goals)
        return [{answer["slot"]: answer["text"] for answer in each} for each in given]

    def replies(self, call):
        """The mock replies that each goal carries for a call."""
        return [g["mocks"][call] for g in self.goals if call in g.get("mocks", {})]


@pytest.fixture
def plan(botsim):
    """Plan a design whose first page the intent `go` leads to."""

    def plan(nodes, transitions, intents=()):
        design = {
            "name": "Maze",
            "start": "menu",
            "intents": [*INTENTS, *intents],
            "entities": ENTITIES,
            "nodes": [{"id": "menu"}, *nodes],
            "transitions": [route("in", "menu", nodes[0]["id"], intent="go"), *transitions],
        }
        Path("design.json").write_text(json.dumps(design))
        assert botsim("parse", "design.json", "--out", "run").code == 0
        assert botsim("goals", "run", "--set", "goals.paraphrases_per_seed=0").code == 0
        lines = Path("run/goals.jsonl").read_text().splitlines()
        gaps = json.loads(Path("run/unplanned.json").read_text())
        routed = {t.get("intent") for t in design["transitions"]}
        unused = {f"intent:{intent['id']}" for intent in INTENTS if intent["id"] not in routed}
        return Planned([*map(json.loads, lines)], {k: gaps[k] for k in gaps.keys() - unused})

    return plan


def test_a_page_thirty_turns_in_is_reached_past_every_way_out(plan):
    pages = [page(f"p{n}") for n in range(30)]
    routes = [route(f"on{n}", f"p{n}", f"p{n + 1}", intent="next") for n in range(29)]
    routes += [route(f"back{n}", f"p{n}", "p0", intent="again") for n in range(30)]
    routes += [ending(f"out{n}", f"p{n}", intent="quit") for n in range(30)]

    planned = plan(pages, routes)

    assert planned.gaps == {}
    assert ["go", *["next"] * 29, "quit"] in planned.requests()


def test_a_follow_up_is_reached_among_hundreds_of_answers(plan):
    names = [f"topic{n}" for n in range(400)]
    nodes = [page("first"), *(page(name, inherits=["all"]) for name in names)]
    nodes[0]["inherits"] = ["all"]
    nodes[-1]["actions"].append({"slot": "thanked", "value": True})
    routes = [route(f"to_{name}", "all", name, intent=name) for name in names]
    routes.append(ending("farewell", "all", ["ne", slot("thanked"), None], intent="quit"))
    planned = plan(nodes, routes, [{"id": name, "utterances": [name]} for name in names])
    assert planned.gaps == {}
    assert ["go", names[-1], "quit"] in planned.requests()


def test_early_answers_are_chosen_for_a_branch_twenty_turns_later(plan):
    pages = [
        page(f"f{n}", asks=[(f"colour{n}", "colour"), (f"count{n}", "count")]) for n in range(10)
    ]
    routes = [route(f"on{n}", f"f{n}", f"f{n + 1}", condition=["answered"]) for n in range(10)]
    rare = ["and", ["eq", slot("colour0"), "pink"], ["gt", slot("count1"), 9000]]
    rare += [["eq", slot("colour9"), "blue"]]

    planned = plan(
        [*pages, page("f10")], [*routes, ending("rare", "f10", rare), ending("o", "f10")]
    )

    assert planned.gaps == {}
    whole = [answers for answers in planned.answers() if len(answers) == 20]
    assert ("pink", "9001", "blue") in {(a["colour0"], a["count1"], a["colour9"]) for a in whole}


@pytest.mark.parametrize("bound", [3, 10])
def test_a_counter_is_run_up_to_its_bound(plan, bound):
    count = {"slot": "tries", "value": ["add", slot("tries"), 1]}
    routes = [
        route("reset", "first", "loop", {"slot": "tries", "value": 0}),
        ending("enough", "loop", ["ge", slot("tries"), bound]),
        route("more", "loop", "loop", count, intent="again"),
        ending("out", "loop", intent="quit"),
    ]

    planned = plan([page("first"), page("loop")], routes)

    assert planned.gaps == {}
    assert ["go", *["again"] * bound] in planned.requests()


def test_a_failure_in_a_nested_dialog_is_carried_up_to_each_caller(plan):
    routes = [
        route("call middle", "outer", "middle", intent="next", move="call"),
        route("call inner", "middle", "inner", intent="next", move="call"),
        route("give up", "inner", intent="quit", move="return", raises="failed"),
        route(
            "succeed", "inner", None, {"slot": "done", "value": True}, intent="go", move="return"
        ),
        route("pass it on", "middle", event="failed", move="return", raises="failed"),
        route("finish", "middle", condition=slot("done"), move="return"),
        ending("sorry", "outer", event="failed"),
        ending("thanks", "outer", slot("done")),
    ]

    planned = plan([page("outer"), page("middle"), page("inner")], routes)

    assert planned.gaps == {}
    assert ["go", "next", "next", "quit"] in planned.requests()
    assert ["go", "next", "next", "go"] in planned.requests()


def test_each_branch_on_a_webhook_gets_the_mock_that_selects_it(plan):
    call = {"call": "crm", "sets": ["status", "debt"], "errors": ["timeout"]}
    routes = [
        ending("closed", "look", ["eq", slot("status"), "closed"]),
        ending("owing", "look", ["gt", slot("debt"), 500]),
        ending("fine", "look"),
        ending("down", "look", event="timeout"),
    ]

    planned = plan([page("look", call)], routes)

    assert planned.gaps == {}
    replies = [reply for (reply,) in planned.replies("crm")]
    values = [reply.get("slots", {}) for reply in replies]
    assert {"status": "closed"} in values
    assert {500, 501} <= {v.get("debt") for v in values if v.get("status") != "closed"}
    assert "timeout" in [reply.get("error") for reply in replies]


def test_a_result_that_is_shown_first_can_still_take_each_branch(plan):
    call, show = {"call": "crm", "sets": ["status"]}, {"texts": "It is {status}."}
    routes = [ending(s, "look", ["eq", slot("status"), s], intent="next") for s in ("open", "shut")]

    planned = plan([page("look", call, show)], routes)

    assert planned.gaps == {}
    assert {"open", "shut"} <= {reply["slots"]["status"] for (reply,) in planned.replies("crm")}


def test_a_webhook_that_is_called_twice_gets_two_replies(plan):
    call, ready = {"call": "poll", "sets": ["ready"]}, ["eq", slot("ready"), True]
    routes = [
        ending("at once", "first", ready),
        route("retry", "first", "second", intent="again"),
        ending("at last", "second", ready),
        ending("never", "second"),
    ]

    planned = plan([page("first", call), page("second", call)], routes)

    assert planned.gaps == {}
    assert [False, True] in [
        [r["slots"]["ready"] for r in each] for each in planned.replies("poll")
    ]


def test_a_list_is_mocked_empty_and_with_the_item_that_a_route_wants(plan):
    call = {"call": "check", "sets": ["faults"], "examples": {"faults": []}}
    routes = [
        ending("street", "look", ["contains", slot("faults"), "street"]),
        ending("others", "look", ["gt", ["length", ["remove", slot("faults"), "zip"]], 0]),
        ending("none", "look"),
    ]

    planned = plan([page("look", call)], routes)

    assert planned.gaps == {}
    lists = {tuple(reply["slots"]["faults"]) for (reply,) in planned.replies("check")}
    assert lists == {("street",), ("other",), ()}


def test_a_zip_code_takes_its_branch_whether_it_is_ordered_as_a_number_or_as_text(plan):
    routes = [
        route("west", "where", "far", condition=["gt", slot("zip"), 5000]),
        route("east", "where", "near", condition=["le", slot("zip"), 5000]),
        ending("out far", "far", intent="quit"),
        ending("out near", "near", intent="next"),
    ]

    planned = plan([page("where", asks=[("zip", "zip")]), page("far"), page("near")], routes)

    probes = [n for n, goal in enumerate(planned.goals) if goal["kind"] == "probe"]
    codes = {planned.requests()[n][-1]: planned.answers()[n].get("zip") for n in probes}
    assert codes["next"] == "05000"
    assert int(codes["quit"]) > 5000
    assert codes["quit"] > "5000"


def test_what_cannot_be_reached_is_listed_with_its_reason(plan):
    pages = [
        page("ask", asks=[("colour", "colour")]),
        page("attic"),
        page("cellar"),
        page("hall", {"slot": "count", "value": 1}, asks=[("count", "count")]),
    ]
    routes = [
        route("mauve", "ask", "cellar", condition=["eq", slot("colour"), "mauve"]),
        route("first", "ask", "hall", condition=["answered"]),
        ending("mute", "ask", intent="mute"),
        ending("alarm", "ask", event="alarm"),
        ending("up", "cellar", intent="next"),
        ending("down", "attic"),
        ending("leave", "hall"),
        ending("second", "hall"),
        route("pardon", "hall/count", event="no_match"),
        route("hello", "hall", event="no_input"),
    ]

    planned = plan(pages, routes, intents=[{"id": "mute"}, {"id": "idle", "utterances": ["idle"]}])

    assert planned.gaps == {
        "node:attic": "nothing leads to it from the start",
        "node:cellar": "no transition to it could be taken",
        "transition:down": "nothing leads to it from the start",
        "transition:up": "no transition to its node could be taken",
        "transition:mauve": (
            'BotSIM found no conversation that gets there while `colour = "mauve"` holds'
        ),
        "transition:mute": 'the intent "mute" has no training phrase',
        "transition:alarm": 'nothing that a user says, and no mock reply, raises the event "alarm"',
        "transition:second": "another transition is always taken first",
        "transition:pardon": "its question is never asked",
        "transition:hello": (
            "the bot never waits there for a message that it would refuse, or not that often"
        ),
        "intent:mute": "it has no training phrase",
        "intent:idle": "no transition uses it",
        "intent:next": "no transition that uses it could be reached",
    }


@pytest.mark.parametrize("move", ["end", "return"])
@pytest.mark.parametrize("handling", [{"move": "end"}, {"target": "menu"}, {}])
def test_the_failure_of_a_call_on_an_ending_route_is_planned(plan, move, handling):
    book = {"call": "book", "errors": ["failed"]}
    routes = [
        route("done", "form", None, book, condition=["answered"], move=move),
        route("sorry", "form", event="failed") | handling,
        ending("out", "form", intent="quit"),
    ]
    planned = plan([page("form", asks=[("colour", "colour")])], routes)
    assert planned.gaps == {}
    assert {replies[0].get("error") for replies in planned.replies("book")} == {None, "failed"}


def test_an_ending_handler_whose_own_call_fails_ends_the_conversation(plan):
    book = {"call": "book", "errors": ["failed"]}
    routes = [
        route("done", "form", None, book, move="end"),
        route("once_more", "form", None, book, event="failed", move="end"),
    ]
    planned = plan([page("form")], routes)
    assert planned.gaps == {}
    assert max(map(len, planned.replies("book"))) == 2


def switch(cases, asks=(("code", "count"),), actions=()):
    tests = (["eq", slot("code"), case] for case in cases)
    routes = [ending(f"case{n}", "ask", test) for n, test in enumerate(tests)]
    return [page("ask", *actions, asks=asks)], routes


def test_each_of_hundreds_of_routes_on_one_answer_gets_its_own_value(plan):
    nodes, routes = switch(range(1, 451))

    planned = plan(nodes, [*routes, ending("other", "ask", ["answered"])])

    assert planned.gaps == {}
    given = {int(answers["code"]) for answers in planned.answers() if "code" in answers}
    assert given > set(range(1, 451))


def test_routes_on_one_result_are_reached_but_for_one_that_an_equal_value_shadows(plan):
    lookup = {"call": "lookup", "sets": ["code"]}
    nodes, routes = switch([*range(12), "3"], asks=(), actions=[lookup])

    planned = plan(nodes, routes)

    assert list(planned.gaps) == ["transition:case12"]
    codes = {str(mocks[0]["slots"].get("code")) for mocks in planned.replies("lookup")}
    assert codes >= set(map(str, range(12)))


def test_the_routes_after_one_that_changes_the_slot_see_its_new_value(plan):
    nodes, routes = switch(range(12), asks=(), actions=[{"slot": "code", "value": 2}])
    routes[2] = route(
        "case2", "ask", None, {"slot": "code", "value": 9}, condition=routes[2]["condition"]
    )

    planned = plan(nodes, routes)

    assert {f"transition:case{n}" for n in range(12)} - planned.gaps.keys() == {
        "transition:case2",
        "transition:case9",
    }
