"""The first screen of a result: what is broken, what was not tested, and what to do next."""

import tomllib
from collections import Counter
from functools import partial
from typing import Any

import streamlit as st
from attrs import asdict

from botsim_core import (
    BotsimError,
    LanguageOverlay,
    capital,
    cause_label,
    load_record,
    outcome_label,
)
from botsim_web.pages import checks, data, resuming
from botsim_web.pages.actions import action
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import OUTCOMES, VERDICTS, Data, counted, note, refusals, show, when
from botsim_web.pages.run_state import (
    UNUSED,
    has_more,
    noted,
    reasons_of,
    verdict_of,
    warn_if_short,
)

_REASONS, _FIRST, _LISTED = 2, 5, 20
_KEPT = {"passed": "kept", "failed": "lost", "skipped": "gone with what was lost"}
_SWITCHED_OFF = {
    False: "Checks that are switched off",
    True: "Faults that were not looked for in the export, but are reported if a conversation "
    "meets them",
}


def draw(context: PageContext, run: Data, summary: Data) -> None:
    verdict, findings = summary["verdict"], summary["findings"]
    unmet = [
        g["message"] for s in ("fails", "unknown") for g in verdict["gates"] if g["state"] == s
    ]
    reasons = unmet[:_REASONS] if verdict["gates"] else reasons_of(run)
    show("verdict", verdict_of(run), verdict["exit_code"], reasons, _about(run, summary))
    warn_if_short(run)
    open_ = [finding for finding in findings if finding["accepted"] is None]
    errors = [finding for finding in open_ if finding["severity"] == "error"]
    broken, untested, ahead = st.columns(3, border=True)
    with broken:
        st.subheader("What is broken")
        show("points", *_broken(summary, errors, len(open_) - len(errors)))
    with untested:
        st.subheader("What was not tested")
        gaps = _gaps(context, run, summary)
        more = [f"{len(gaps) - _FIRST} more, listed below"] * (len(gaps) > _FIRST)
        lead = "" if gaps else "Nothing that BotSIM knows of."
        show("points", lead, gaps[:_FIRST] + more)
    with ahead, refusals():
        st.subheader("What to do next")
        _next(context, run, summary, len(errors), len(open_) - len(errors))
    if lists := _details(summary, [*unmet[_REASONS:], *gaps[_FIRST:]]):
        with st.expander("More on what was not tested"):
            for title, items in lists.items():
                rest = [f"{len(items) - _LISTED:,} more"] * (len(items) > _LISTED)
                show("points", title, [item[:500] for item in items[:_LISTED]] + rest)


def _about(run: Data, summary: Data) -> str:
    counts = summary["episodes"]
    outcomes = ", ".join(f"{counts[o]:,} {outcome_label(o)}" for o in OUTCOMES if counts[o])
    told = f'Run {run["number"]} of "{run["project_name"]}", {when(run["created_at"])}: '
    told += f"{counted(counts['total'], 'conversation')}{f' ({outcomes})' if outcomes else ''}."
    if counts["failed"] and not run["result"]["errors"] and run["result"]["accepted"]:
        told += " Those that failed did so on findings that you have accepted."
    if summary["client"] == "none":
        told += " Only the export was read, as no deployed bot was chosen."
    elif summary["emulated"]:
        told += " The export ran on this server, and not on the platform itself."
    if summary["retries"]:
        told += f" {counted(summary['retries'], 'request')} had to be sent again."
    return told


def _broken(summary: Data, errors: list[Data], warnings: int) -> tuple[str, list[str]]:
    """A run that tested too little must not say that nothing is broken."""
    sure = summary["verdict"]["exit_code"] == 0
    lead = counted(len(errors), "error") if errors else "No error" + " so far" * (not sure)
    lead += f". {counted(warnings, 'warning')}." if warnings else "."
    kinds = Counter(capital(cause_label(finding["cause"])) for finding in errors).most_common()
    points = [f"{kind} ({count})" if count > 1 else kind for kind, count in kinds[:_FIRST]]
    if rest := kinds[_FIRST:]:
        points.append(f"{sum(count for _, count in rest)} more, listed below")
    if len(summary["languages"]) > 1:
        verdicts = {code: own["verdict"]["exit_code"] for code, own in summary["languages"].items()}
        told = (f"{code} {VERDICTS.get(n, 'unknown').lower()}" for code, n in verdicts.items())
        points.append(f"By language: {', '.join(told)}")
    if known := summary["known"]:
        points.append(f"{counted(len(known), 'older finding')}, which this run does not count")
    return lead, [*points, *_cases(summary), *steadiness(summary)[:1]]


def _cases(summary: Data) -> list[str]:
    cases = (summary["suite"] or {}).get("cases", ())
    words, whose = (_KEPT, "The old bot's") if summary["migration"] else ({}, "Your")
    lines = []
    for kind in ("task", "value", "rule", "test"):
        states = Counter(case["state"] for case in cases if case["id"].startswith(f"{kind}:"))
        if told := ", ".join(f"{n} {words.get(state, state)}" for state, n in states.most_common()):
            lines.append(f"{whose} {kind}s: {told}")
    return lines


def steadiness(summary: Data) -> list[str]:
    """Say what came of the conversations that were tried several times."""
    if not (own := summary["reliability"]):
        return []
    counts = {f"{how} passed": own[how] for how in ("always", "sometimes", "never")}
    counts["could not be judged"] = own["goals"] - sum(counts.values())
    told = ", ".join(f"{count:,} {words}" for words, count in counts.items() if count)
    lines = [f"Of {counted(own['goals'], 'conversation')} with several tries, {told}"]
    for rate in {rate["k"]: rate for rate in (*own["pass_k"][:1], *own["pass_k"][-1:])}.values():
        what = "one try passes" if rate["k"] == 1 else f"all {rate['k']} tries pass"
        share = "{value:.1%} (likely {low:.0%} to {high:.0%})".format(**rate)
        lines.append(f"The chance that {what} is {share}")
    return lines


def _gaps(context: PageContext, run: Data, summary: Data) -> list[str]:
    gaps = ["The rest of the run, which stopped early"] * bool(run["result"]["unfinished"])
    if scope := summary["scope"]:
        named = ", ".join(f'"{pattern}"' for pattern in scope["only"])
        gaps.append(f"All of the bot but {'what has changed' if scope['changed_since'] else named}")
    gaps += [f"{capital(UNUSED[key])}, which this run left out" for key in noted(run, "unused")]
    gaps += [capital(item) for item in summary["verdict"]["not_tested"]]
    lint = {check["name"] for check in context.catalog["checks"] if checks.is_lint(check)}
    off = dict.fromkeys([] if summary["migration"] else noted(run, "checks_off"))
    for is_lint, text in _SWITCHED_OFF.items():
        if names := [f'"{checks.title(name)}"' for name in off if (name in lint) == is_lint]:
            gaps.append(f"{text}: {', '.join(names)}")
    return gaps


def _part_line(part: Data) -> str:
    """An earlier release gave a part no name."""
    return f"{capital(part['name']) or part['where']}: {part['reason']}"


def _details(summary: Data, rest: list[str]) -> dict[str, list[str]]:
    coverage, cases = summary["coverage"], (summary["suite"] or {}).get("cases", ())
    untested = {part["element"] for part in coverage["untested"]}
    uncovered = [part for part in coverage["uncovered"] if part["element"] not in untested]

    def parts(items: list[Data]) -> list[str]:
        return [] if summary["migration"] else list(map(_part_line, items))

    lists = {
        "Besides the above": rest,
        "Conversations that could not be judged": [
            f"{u['count']:,} × {u['detail']}" for u in summary["undecided"]
        ],
        "Neither kept nor lost for certain" if summary["migration"] else "Your rules and tests": [
            f"{case['name']}: {case['reason']}" for case in cases if case["state"] == "untested"
        ],
        "Parts where no conversation could be judged": parts(coverage["untested"]),
        "Parts that no conversation reached": parts(uncovered),
        "Parts of the export that BotSIM cannot test": summary["unrepresented"],
        "Real users' words that could not be said": summary["unplayed_utterances"],
        "User behaviours that got no conversation": summary["idle_habits"],
    }
    return {title: items for title, items in lists.items() if items}


def _next(context: PageContext, run: Data, summary: Data, errors: int, warnings: int) -> None:
    def step(text: str, label: str, page: str, **state: Any) -> None:
        show("points", text, [])
        if st.button(label):
            context.go(page, **state)

    given, code = summary["verdict"]["next_input"], summary["verdict"]["exit_code"]
    if resuming.can_resume(run):
        what = "Play the rest" if has_more(run) else "Play again what was cut off"
        step(f"{what}, so that the verdict covers all.", "Go to Run", "run")
    elif errors:
        then = "add the new bot again" if summary["migration"] else "upload the new export"
        text = f"Fix the error{'s' * (errors > 1)}, {then}, and run again."
        step(text, "See the fixes", "fixes")
    if given:
        opens = f" That opens up to {counted(given['opens'], 'part')}." * bool(given["opens"])
        show("points", given["text"] + opens, [])
        _give(context, run, given["lines"])
    elif errors or resuming.can_resume(run):
        return
    elif code:
        step("See what the verdict lacks, change that, and run again.", "Go to Run", "run")
    elif run["result"]["left_out"]:
        step("Run again with no limit, so that the pass covers all.", "Go to Run", "run")
    elif summary["scope"]:
        step("Run the whole bot, so that the pass covers all.", "Go to Run", "run")
    elif unused := noted(run, "unused"):
        what = " and ".join(UNUSED[key] for key in unused)
        step(f"Run again with {what}, so that the pass covers all.", "Go to Run", "run")
    elif warnings:
        step("Read the warnings, and fix or accept each.", "See the fixes", "fixes")
    else:
        version = {"version-of": context.bot}
        step(
            "Run again after the next change of the bot.", "Upload a new version", "bots", **version
        )
    if stale := summary["stale"]:
        show("points", "Some of your corrections or test data no longer fit:", stale[:_FIRST])


def _give(context: PageContext, run: Data, lines: str) -> None:
    """Offer the entry that the verdict asks for, in place of the overlay's lines."""
    entry, language = _entry(lines)
    if slots := list(entry.get("values", ())):
        if st.button("Give the values", type="primary"):
            wanted = {"slot": slots[0], "tab": data.VALUES, "language": language}
            context.go("test-data", **{f"wanted-{key}": value for key, value in wanted.items()})
        return
    if not entry:
        # A run that can be resumed has this button already.
        if not resuming.can_resume(run) and st.button("Go to Run"):
            context.go("run")
        return
    overlay = context.api.get(path := f"/projects/{context.bot}/overlay")
    small_talk, old = entry.get("small_talk", []), overlay["wordings"]
    wordings = {
        text: list(dict.fromkeys([*old.get(text, ()), *others]))
        for text, others in entry.get("wordings", {}).items()
    }
    if {*small_talk} <= {*overlay["small_talk"]} and old | wordings == old:
        note("Saved. The next run will use it.", "passed")
        return
    save = partial(
        context.api.patch, path, add={"small_talk": small_talk}, set={"wordings": wordings}
    )
    if action("It means the same" if wordings else "It is small talk", save, name=run["id"]):
        st.rerun()


def _entry(lines: str) -> tuple[Data, str | None]:
    """An imported run may hold anything there, which is then no offer."""
    try:
        entry, language = tomllib.loads(lines), None
        for code, table in entry.pop("languages", {}).items():
            entry, language = entry | table, code
        return asdict(
            load_record(entry, LanguageOverlay, ""), filter=lambda _, v: bool(v)
        ), language
    except (tomllib.TOMLDecodeError, BotsimError, AttributeError, TypeError):
        return {}, None
