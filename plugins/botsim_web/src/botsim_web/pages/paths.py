"""The path explorer: the ways through the design, drawn with what the run found on them."""

from itertools import pairwise

import streamlit as st

from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, note, nouns_of, show

_END = "(end)"
# More nodes than this make a drawing that nobody can read.
_DRAWN = 60
# A larger drawing goes downwards, where the page has room.
_ACROSS = 10


def page(context: PageContext) -> None:
    context.heading("Paths", "The shortest paths through the bot, and what the run found on them.")
    run, summary = context.reported()
    review = context.api.get(f"/runs/{run['id']}/review")
    nodes = list(review["nodes"])
    noun = nouns_of(summary)["node"]
    columns = st.columns([3, 3, 3, 2])
    stops = {
        "source": columns[0].selectbox("From", nodes, None, placeholder="The start"),
        "via": columns[1].selectbox("Through", nodes, None, placeholder=f"Any {noun}"),
        "target": columns[2].selectbox("To", nodes, None, placeholder="The end of a task"),
    }
    limit = columns[3].number_input("At most", 1, 50, 10)
    if not (paths := context.api.get(f"/runs/{run['id']}/paths", **stops, limit=limit)):
        if any(stops.values()):
            note("The bot has no such path.")
        elif len(nodes) == 1:
            note("This bot answers every message at the same place, so it has no paths to draw.")
        else:
            note(f"No path leads to the end of a task. Choose any {noun} under To.")
        return
    with st.container(border=True, horizontal_alignment="center"):
        st.graphviz_chart(_drawing(paths, summary, review["nodes"]))
    st.caption("Red has an error, green was reached, and grey was not.")
    show("paths", paths)


def _drawing(paths: list[list[str]], summary: Data, elements: dict[str, list[str]]) -> str:
    numbers: dict[str, int] = {}
    for node in (node for path in paths for node in path):
        if len(numbers) < _DRAWN:
            numbers.setdefault(node, len(numbers))
    broken = {
        finding["element"]
        for finding in summary["findings"]
        if finding["severity"] == "error" and finding["accepted"] is None
    }
    lines = [
        f"rankdir={'LR' if len(numbers) <= _ACROSS else 'TB'}; ranksep=0.3",
        'bgcolor=transparent; edge [color="#8a94a6", arrowsize=0.7]',
        'node [shape=box, style="rounded,filled", color="#c5ccd6"]',
        "node [fontname=Helvetica, fontsize=11]",
    ]
    for node, number in numbers.items():
        visited = summary["coverage"]["visits"].get(f"node:{node}")
        faulty = broken.intersection(elements.get(node, ()))
        fill = "#fbdcd9" if faulty else "#dcf1e6" if visited else "#eceff3"
        label = "".join(c if c.isprintable() else " " for c in node[:80])
        label = label.replace("\\", "\\\\").replace('"', '\\"').replace("&", "&amp;")
        lines.append(f'{number} [label="{label}", fillcolor="{"white" if node == _END else fill}"]')
    links = dict.fromkeys(link for path in paths for link in pairwise(path))
    lines += [f"{numbers[a]} -> {numbers[b]}" for a, b in links if a in numbers and b in numbers]
    return "digraph {\n" + "\n".join(lines) + "\n}"
