"""`report.html`: one file that works offline. The verdict and the findings need no script."""

import hashlib
import re
from base64 import b64encode
from functools import cache
from importlib.resources import files
from typing import Any
from urllib.parse import quote

from attrs import asdict
from jinja2 import Environment, PackageLoader, StrictUndefined
from markupsafe import Markup

from botsim_core.analyze.subagents import noun_of
from botsim_core.analyze.summary import finding_data
from botsim_core.api.coverage import Uncovered
from botsim_core.api.element import Kind
from botsim_core.api.episode import OUTCOMES
from botsim_core.api.finding import Finding
from botsim_core.api.suite import CaseResult
from botsim_core.api.summary import Summary
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.report.budget import displayed, page_json, within
from botsim_core.report.cases import case_lines, case_notes
from botsim_core.report.changes import scope_label
from botsim_core.report.checks import check_rows, switched_off
from botsim_core.report.first_screen import next_steps, verdict_reasons
from botsim_core.report.gaps import missing_inputs, mocked_calls, subagent_rows
from botsim_core.report.intent_text import trial_line, unlabelled_line
from botsim_core.report.log_text import TROUBLES
from botsim_core.report.maps import graph_data, neighbours
from botsim_core.report.reliability import reliability_lines
from botsim_core.report.summary_text import (
    HEADLINES,
    has_design,
    languages_of,
    outcome_notes,
    reach_of,
    repeats_line,
    token_lines,
    where_of,
)
from botsim_core.report.transcripts import TranscriptSelection
from botsim_core.runs.folder import Run
from botsim_core.text import words
from botsim_core.text.labels import cause_label, outcome_label
from botsim_core.text.words import capital, plural, readable

_SCRIPTS = (
    "parts search health intents confusion utterances layout graph paths transcripts router".split()
)
# The room for each list, in bytes.
_FINDINGS, _LIST = 800_000, 300_000
_PHRASES = 100
_SCRIPTED = ("intents", "confusion", "utterances", "graph", "paths", "transcripts")
_CODE = re.compile(r'("[^"]*"|`[^`]+`)')
_NOUNS = ("node", "transition", "dialog")


class HtmlReporter:
    def __init__(self, *, app: bool = False) -> None:
        self.app = app

    def report(self, run: Run, summary: Summary) -> None:
        script = _script()
        # Only this script may run, whatever a bot's text holds.
        digest = b64encode(hashlib.sha256(script.encode()).digest()).decode()
        page = (
            _environment()
            .get_template("report.html")
            .generate(
                summary=summary,
                manifest=run.manifest,
                app=self.app,
                nouns=summary.nouns,
                headline=HEADLINES[summary.verdict.exit_code] + scope_label(summary),
                reasons=verdict_reasons(summary),
                views=_views(summary),
                scripted=_SCRIPTED,
                kinds=_kinds(summary),
                outcome_notes=list(outcome_notes(summary)),
                checks=check_rows(run.manifest, summary, app=self.app),
                switched_off=switched_off(run.manifest),
                headlines=HEADLINES,
                languages=languages_of(summary),
                outcomes=OUTCOMES,
                case_lines=list(case_lines(summary)),
                case_notes=case_notes(summary),
                reliability_lines=list(reliability_lines(summary)),
                token_lines=token_lines(summary),
                troubles=TROUBLES,
                unlabelled_line=unlabelled_line,
                has_design=has_design(summary),
                script=Markup(script),
                digest=digest,
                **_content(run, summary, app=self.app),
            )
        )
        run.write("report.html", page)


@cache
def _environment() -> Environment:
    """It keeps the compiled templates, which take longer than a small run's report."""
    environment = Environment(
        loader=PackageLoader("botsim_core.report"),
        autoescape=True,
        undefined=StrictUndefined,
        trim_blocks=True,
        lstrip_blocks=True,
        finalize=lambda value: value if isinstance(value, Markup) else displayed(value),
    )
    environment.filters["parameter"] = lambda text: quote(displayed(text), safe="")
    environment.filters |= {
        "capital": capital,
        "coded": _coded,
        "plural": plural,
        "cause": cause_label,
        "outcome": outcome_label,
        "quoted": words.quote,
        "readable": readable,
    }
    return environment


def _coded(text: str) -> Markup:
    """Set as code what a message has in backticks. What it quotes of a bot is left as it is."""
    parts = _CODE.split(displayed(text))
    return Markup().join(
        Markup("<code>{}</code>").format(part[1:-1]) if n % 2 and part[0] == "`" else part
        for n, part in enumerate(parts)
    )


def _script() -> str:
    folder = files(__package__) / "scripts"
    parts = [(folder / f"{name}.js").read_text("utf-8") for name in _SCRIPTS]
    return "\n".join(['"use strict";', *parts])


def _views(summary: Summary) -> dict[str, str]:
    """Return the title of each view that has something to show."""
    is_designed = has_design(summary) and not summary.migration
    has_phrases = is_designed and bool(summary.metrics.all.confusion)
    views = {
        "overview": "Overview",
        "findings": "Findings",
        "fixes": "Fixes",
        "changes": summary.scope and summary.scope.changed_since and "Changes",
        "tests": summary.suite and ("Migration" if summary.migration else "Rules and tests"),
        "logs": summary.logs and "Real conversations",
        "unlabelled": summary.unlabelled and "Unlabelled words",
        "coverage": has_design(summary) and "Coverage",
        "checks": "Checks",
        "intents": is_designed and "Intents",
        "confusion": has_phrases and "Confusion",
        "utterances": has_phrases and "Utterances",
        "graph": has_design(summary) and "Graph",
        "paths": has_design(summary) and "Paths",
        "transcripts": "Transcripts",
    }
    return {name: str(title) for name, title in views.items() if title}


def _kinds(summary: Summary) -> dict[str, str]:
    return {
        kind: noun_of(kind, summary.nouns) for kind in ("subagents", *summary.coverage.subagents)
    }


def _worst_cases(summary: Summary) -> list[CaseResult]:
    order = ("failed", "untested", "skipped", "passed")
    return sorted(summary.suite.cases if summary.suite else (), key=lambda c: order.index(c.state))


def _content(run: Run, summary: Summary, *, app: bool) -> dict[str, Any]:
    design, graph = run.design, Graph(Index(run.design))
    node_of = graph.node_of
    selection = TranscriptSelection(run, summary)
    names, lacks = graph.index.names, missing_inputs(run, graph, summary)

    def shown(finding: Finding) -> dict[str, Any]:
        element = finding.element
        return finding_data(finding) | {
            "where": where_of(finding),
            "title": capital(cause_label(finding.cause)),
            "part": names.of(element) if graph.index.part(element) else "",
            "transcript": selection.lines_of(finding),
            "repeats": repeats_line(finding),
            "language": selection.language_of(finding),
            "node": node_of[element].id if element in node_of else None,
        }

    def gap(own: Uncovered) -> dict[str, str]:
        return {"name": names.of(own.element), "where": readable(own.where), "reason": own.reason}

    findings = within(_FINDINGS, map(shown, summary.findings))
    titles = {finding["id"]: finding["title"] for finding in findings}
    suggestions = within(
        _LIST,
        (
            asdict(s)
            | {"phrases": s.phrases[:_PHRASES], "total": len(s.phrases), "tried": trial_line(s)}
            | {"reach": reach_of(s), "links": {n: titles[n] for n in s.findings if n in titles}}
            for s in summary.suggestions
        ),
    )
    probes = within(2 * _LIST, selection.probes)
    phrases = within(_LIST // 2, map(asdict, run.intent_study.phrases))
    brief = ("id", "title", "part", "severity", "element", "node", "count", "accepted")
    data = {
        "nouns": {
            kind: [own, plural(own)] for kind in _NOUNS if (own := getattr(summary.nouns, kind))
        },
        "outcomes": {outcome: outcome_label(outcome) for outcome in OUTCOMES},
        "app": app,
        "metrics": asdict(summary.metrics),
        "findings": [{key: finding[key] for key in brief} for finding in findings],
        "suggestions": [[s["element"], s["text"], s["reach"], s["tried"]] for s in suggestions],
        "graph": graph_data(graph, summary),
        "transcripts": selection.transcripts,
        "probes": probes,
        "neighbours": neighbours(probes),
        "health": within(_LIST, map(asdict, summary.intent_health)),
        "unstudied": summary.intents_not_studied,
        "phrases": phrases,
        "phraseNeighbours": neighbours(phrases),
    }
    parts = {
        Kind.NODE: [node.id for node in design.nodes if not node.implicit],
        Kind.INTENT: [intent.id for intent in design.intents],
    }
    visits = {
        kind: sorted((summary.coverage.visits.get(kind.of(name), 0), name) for name in own)
        for kind, own in parts.items()
    }
    return {
        "visits": {kind: within(_LIST // 6, rows) for kind, rows in visits.items()},
        "findings": findings,
        "suggestions": suggestions,
        "uncovered": within(_LIST, map(gap, summary.coverage.uncovered)),
        "untested": within(_LIST // 6, map(gap, summary.coverage.untested)),
        "steps": list(next_steps(summary, lacks)),
        "lacks": lacks,
        "mocked": mocked_calls(graph.index, run.manifest),
        "subagents": within(_LIST // 2, subagent_rows(graph.index, summary)),
        "known": within(_LIST, map(shown, summary.known)),
        "changes": within(_LIST, map(asdict, summary.changes)),
        "cases": within(_LIST, map(asdict, _worst_cases(summary))),
        "uncovered_in": {
            code: within(
                _LIST // len(summary.languages),
                (gap(g) for g in own.coverage.uncovered if g.element in summary.coverage.visits),
            )
            for code, own in summary.languages.items()
            if own.episodes["total"]
        },
        "unparsed": within(_LIST, ([w.message, readable(str(w.place))] for w in design.warnings)),
        "unparsed_total": len(design.warnings),
        "left_out": selection.left_out,
        "data": Markup(page_json(data)),
    }
