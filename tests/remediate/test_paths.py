import pytest

from botsim_core import BotDesign, BotsimError, find_paths, load_record


def design(*links):
    nodes = [{"id": name} for name in dict.fromkeys("".join(links))]
    routes = [{"id": link, "source": link[0], "target": link[1]} for link in links]
    return load_record(
        {"name": "n", "start": "a", "nodes": nodes, "transitions": routes}, BotDesign, ""
    )


def test_paths_come_shortest_first_and_pass_no_node_twice():
    diamond = design("ab", "bc", "cb", "cd", "ad")
    assert find_paths(diamond, "a", "d") == [tuple("ad"), tuple("abcd")]
    assert find_paths(diamond, "a", "d", via="b") == [tuple("abcd")]
    assert find_paths(diamond, "d", "a") == []
    with pytest.raises(BotsimError, match="no node 'x'"):
        find_paths(diamond, via="x")


def test_a_task_ends_with_the_conversation_or_back_at_the_start(index):
    assert ("menu", "refund", "(end)") in find_paths(index.design)
    assert find_paths(design("ab", "bc", "ca")) == [("a", "b", "c", "(end)")]


def test_countless_paths_are_not_listed():
    names = "abcdefghijklmnopqrstuvwxyz"
    dense = design(*(one + other for one in names for other in names if one < other))
    assert [len(path) for path in find_paths(dense, "a", "z", limit=3)] == [2, 3, 3]


def flagged(*routes, **nodes):
    """`nodes` have the values that each sets, and all inherit the group `any`."""
    names = dict.fromkeys(
        ["a", *nodes, *(route["target"] for route in routes if "target" in route)]
    )
    parts = [
        {"id": name, "inherits": ["any"], "final": name != "a"}
        | {"actions": [{"slot": s, "value": v} for s, v in nodes.get(name, {}).items()]}
        for name in names
    ]
    ways = [{"id": f"t{n}", "source": "any", **route} for n, route in enumerate(routes)]
    intents = [{"id": route["intent"]} for route in routes if "intent" in route]
    data = {"name": "n", "start": "a", "intents": intents, "nodes": parts, "transitions": ways}
    return load_record(data, BotDesign, "")


def asked(name, *contexts):
    tests = [["ne", ["slot", context], None] for context in contexts]
    return {"intent": name, "target": name, "condition": ["and", *tests] if tests else True}


def test_a_follow_up_comes_after_its_parent():
    routes = asked("p"), asked("x"), asked("c", "of_p"), asked("g", "of_c")
    bot = flagged(*routes, p={"of_p": 2}, c={"of_c": 2, "of_p": None})
    assert find_paths(bot, target="g") == [tuple("apcg")]
    assert find_paths(bot, "c", "g") == [tuple("cg")]
    assert find_paths(bot, "x", "c")[0] == tuple("xpc")
    assert [path[1:-1] for path in find_paths(bot)] == [("p",), ("x",), ("p", "c"), tuple("pcg")]


def test_two_contexts_need_both_parents_and_a_cleared_one_is_set_again():
    routes = asked("p"), asked("q"), asked("c", "of_p", "of_q")
    bot = flagged(*routes, p={"of_p": 2}, q={"of_q": 2})
    assert set(find_paths(bot, target="c")) == {tuple("apqc"), tuple("aqpc")}
    bot = flagged(*routes, p={"of_p": 2}, q={"of_q": 2, "of_p": None})
    assert find_paths(bot, target="c") == [tuple("aqpc")]


def test_a_flag_sends_the_user_round_by_the_node_that_sets_it():
    signed_in = ["eq", ["slot", "user"], "known"]
    routes = [{"source": "a", "target": name} for name in "lo"]
    routes += [{"source": name, "target": "a"} for name in "lo"]
    routes.append({"source": "a", "target": "p", "condition": signed_in})
    bot = flagged(*routes, l={"user": "known"}, o={"user": "guest"})
    assert find_paths(bot, target="p") == [tuple("alap")]


def test_a_context_that_nothing_sets_opens_no_way_unless_it_is_asked_for():
    bot = flagged(asked("p"), asked("c", "misspelt"), p={"of_p": 2})
    assert find_paths(bot) == [("a", "p", "(end)")]
    assert find_paths(bot, target="c")[0] == tuple("ac")
