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
