"""A run's figures: by intent, by entity, and how much of the design was covered."""

import altair as alt
import streamlit as st

from botsim_core import capital, outcome_label, plural
from botsim_web.pages import overview
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import OUTCOMES, VERDICTS, Data, note, nouns_of, percent, show, table

SPLITS = {"all": "All conversations", "dev": "Practice phrases", "eval": "Held-back phrases"}
RATES = {
    "passed": "Passed",
    "completed": "Reached their end",
    "intent_errors": "Requests misunderstood",
    "entity_errors": "Answers refused or misread",
    "other_errors": "Other faults",
}
_OF_SPLIT = {
    "dev": "These test phrases are used for the suggested fixes.",
    "eval": "No fix is made from these test phrases, so they show whether your fixes really help.",
}
# More rows than this cannot be read in a chart. The tables have all.
_CHARTED = 30
# With more intents than this, the matrix leaves out those that were never missed.
_FEW = 12
_LISTED = 200
_FALLBACK = "(fallback)"


def page(context: PageContext) -> None:
    st.title("Analytics")
    _, summary = context.reported()
    nouns, counts = nouns_of(summary), summary["episodes"]
    outcomes = [(capital(outcome_label(name)), f"{counts[name]:,}", "") for name in OUTCOMES]
    show("tiles", [("Conversations", f"{counts['total']:,}", ""), *outcomes])
    if lines := overview.steadiness(summary):
        show("points", "", lines)
    if len(summary["languages"]) > 1:
        rows = [_language_row(code, own) for code, own in summary["languages"].items()]
        table(rows, shares=("Passed", "Coverage"))
    split = st.segmented_control(
        "Of",
        list(SPLITS),
        default="all",
        required=True,
        format_func=SPLITS.__getitem__,
        label_visibility="collapsed",
    )
    section = summary["metrics"][split or "all"]
    show("tiles", [_tile(title, section["overall"][key]) for key, title in RATES.items()])
    told = f"The shares are of the conversations that were judged. {_OF_SPLIT.get(split, '')}"
    if section["estimated"]:
        told += (
            " BotSIM's own intent model heard the reworded phrases, and not your platform's, so "
            "the figures on understanding are estimates."
        )
    st.caption(told)
    intents, confusion, entities, coverage = st.tabs(
        ["By intent", "Confusion", f"By {nouns['entity']}", "Coverage"]
    )
    with intents:
        _intents(section["intents"])
    with confusion:
        _confusion(section)
    with entities:
        _entities(summary["metrics"]["entities"], nouns["entity"])
    with coverage:
        _coverage(summary["coverage"], nouns)


def _tile(title: str, rate: Data) -> tuple[str, str, str]:
    return title, percent(rate["count"], rate["total"]), "{count:,} of {total:,}".format(**rate)


def _language_row(code: str, own: Data) -> Data:
    routes = own["coverage"]["transitions"]
    return {
        "Language": ", ".join([code, *own["locales"]]),
        "Verdict": VERDICTS.get(own["verdict"]["exit_code"], "Unknown"),
        "Conversations": own["episodes"]["total"],
        "Passed": own["passed"]["value"],
        "Coverage": routes["covered"] / routes["total"] if routes["total"] else None,
    }


def _intents(intents: dict[str, Data]) -> None:
    if not intents:
        note("No conversation here was about an intent.")
        return
    # An intent with no conclusive conversation has no share, and is not the weakest for that.
    shares = {name: figures["passed"]["value"] for name, figures in intents.items()}
    worst = sorted(intents, key=lambda name: (shares[name] is None, shares[name], name))
    bars = [
        {"Intent": name, "Outcome": outcome_label(outcome), "Conversations": count, "rank": rank}
        for name in worst[:_CHARTED]
        for rank, outcome in enumerate(OUTCOMES)
        if (count := intents[name]["episodes"][outcome])
    ]
    seen = {bar["Outcome"] for bar in bars}
    drawn = {outcome_label(o): colour for o, colour in OUTCOMES.items() if outcome_label(o) in seen}
    colours = alt.Scale(domain=list(drawn), range=list(drawn.values()))
    chart = alt.Chart({"values": bars}, height=alt.Step(26)).mark_bar()
    st.altair_chart(
        chart.encode(
            x=alt.X("Conversations:Q", axis=alt.Axis(tickMinStep=1, tickCount=8)),
            y=alt.Y("Intent:N", sort=worst[:_CHARTED], title=None, axis=alt.Axis(labelLimit=260)),
            color=alt.Color(
                "Outcome:N", scale=colours, legend=alt.Legend(orient="top", title=None, columns=3)
            ),
            order="rank:Q",
            tooltip=["Intent:N", "Outcome:N", "Conversations:Q"],
        )
    )
    titles = RATES | {"recall": "Understood", "precision": "Right when chosen", "f1": "F1 score"}
    rows = [
        {"Intent": name, "Conversations": intents[name]["episodes"]["total"]}
        | {title: intents[name][key]["value"] for key, title in titles.items()}
        for name in worst
    ]
    table(rows, shares=titles.values())


def _confusion(section: Data) -> None:
    matrix = section["confusion"]
    if not matrix:
        note("No test phrase here was judged.")
        return
    missed = {name: sum(row.values()) - row.get(name, 0) for name, row in matrix.items()}
    kept = sorted(sorted(matrix, key=lambda name: -missed[name])[:_CHARTED])
    if len(kept) > _FEW:
        kept = [name for name in kept if missed[name]]
    if not kept:
        note("Every test phrase was taken for the right intent.", "passed")
        return
    cells = [
        {
            "Meant": meant,
            "Taken": taken or _FALLBACK,
            "Phrases": count,
            "share": count / sum(matrix[meant].values()),
            "colour": OUTCOMES["passed" if taken == meant else "failed"],
        }
        for meant in kept
        for taken, count in matrix[meant].items()
        if count
    ]
    across = [*kept, *sorted({cell["Taken"] for cell in cells} - {*kept})]
    base = alt.Chart({"values": cells}, height=alt.Step(30)).encode(
        x=alt.X(
            "Taken:N",
            sort=across,
            title="The bot took",
            axis=alt.Axis(labelAngle=-35, labelLimit=180, labelOverlap=False),
        ),
        y=alt.Y("Meant:N", sort=kept, title="The user meant", axis=alt.Axis(labelLimit=260)),
        tooltip=["Meant:N", "Taken:N", "Phrases:Q"],
    )
    tiles = base.mark_rect(
        cornerRadius=3,
    ).encode(
        color=alt.Color("colour:N", scale=None),
        opacity=alt.Opacity(
            "share:Q", scale=alt.Scale(domain=[0, 1], range=[0.2, 0.6]), legend=None
        ),
    )
    ink = "#e6eaf0" if st.context.theme.type == "dark" else "#1b2330"
    st.altair_chart(tiles + base.mark_text(color=ink).encode(text="Phrases:Q"))
    if len(kept) < len(matrix):
        st.caption(f"Only the intents that were missed most: {len(kept)} of {len(matrix)}.")
    for cluster in section["clusters"]:
        note("Taken for each other: " + ", ".join(f'"{n}"' for n in cluster), "warning")


def _entities(entities: dict[str, Data], noun: str) -> None:
    if not entities:
        note("No value was given in this run.")
        return
    st.caption(f"Of all the conversations in which a value of the {noun} was given.")
    rows = [
        {
            capital(noun): name,
            "Conversations": errors["missed"]["total"],
            "Refused": errors["missed"]["value"],
            "Taken wrongly": errors["wrong"]["value"],
        }
        for name, errors in entities.items()
    ]
    table(rows, shares=("Refused", "Taken wrongly"))


def _coverage(coverage: Data, nouns: dict[str, str]) -> None:
    parts = {plural(nouns[part]): coverage[f"{part}s"] for part in ("node", "intent", "transition")}
    shares = {name: s for name, s in (parts | coverage["subagents"]).items() if s["total"]}
    rates = {name: {"count": s["covered"], "total": s["total"]} for name, s in shares.items()}
    show("tiles", [_tile(f"{capital(name)} covered", rate) for name, rate in rates.items()])
    if uncovered := coverage["uncovered"]:
        listed = uncovered[:_LISTED]
        rows = [(capital(p["name"]) or p["where"], capital(p["reason"])) for p in listed]
        show("aside", "What no conversation reached, and why")
        show("rows", rows)
    if len(uncovered) > _LISTED:
        st.caption(f"These are the first {_LISTED} of {len(uncovered):,}. The report has more.")
