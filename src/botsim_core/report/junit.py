"""`junit.xml`. Its tests are the parts of the design, so a CI server can follow them over time."""

from collections import defaultdict
from collections.abc import Iterator, Mapping, Sequence
from xml.etree import ElementTree as ET

from botsim_core.analyze.scoped import GATE as SCOPE
from botsim_core.analyze.scoped import elements_of
from botsim_core.api.element import Element, Kind
from botsim_core.api.finding import Finding, is_open_error
from botsim_core.api.summary import Summary
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.report.changes import scope_label
from botsim_core.report.summary_text import language_line, languages_of, where_of
from botsim_core.report.terminal import finding_lines, transcript_lines
from botsim_core.runs.folder import Run
from botsim_core.text.words import printable

_CASES = {kind: f"{kind}s" for kind in ("rule", "test", "task", "value")}
_COUNTS = {"failures": "failure", "errors": "error", "skipped": "skipped"}
_DETAIL = 20_000


class JunitReporter:
    """The file has a failure or an error exactly when the run does not pass."""

    def report(self, run: Run, summary: Summary) -> None:
        root = ET.Element("testsuites", name=printable(summary.bot + scope_label(summary)))
        suites: dict[str, ET.Element] = {}
        for suite, case in (*_gates(summary), *_languages(summary), *_parts(run, summary)):
            if suite not in suites:
                suites[suite] = ET.SubElement(root, "testsuite", name=suite)
            suites[suite].append(case)
        for element in (root, *root):
            element.set("tests", str(len(element.findall(".//testcase"))))
            for name, tag in _COUNTS.items():
                element.set(name, str(len(element.findall(f".//{tag}"))))
        for own in suites.values():
            own.set("time", f"{sum(float(case.attrib['time']) for case in own):.6f}")
        root.set("time", f"{summary.simulation_seconds:.3f}")
        suites["gates"].insert(0, properties := ET.Element("properties"))
        for name, count in summary.episodes.items():
            ET.SubElement(properties, "property", name=f"episodes.{name}", value=str(count))
        for rate in summary.reliability.pass_k if summary.reliability else ():
            ET.SubElement(properties, "property", name=f"pass^{rate.k}", value=str(rate.value))
        ET.indent(root)
        run.write("junit.xml", ET.tostring(root, encoding="utf-8", xml_declaration=True).decode())


def _case(summary: Summary, suite: str, name: str, seconds: float = 0) -> ET.Element:
    classname = printable(f"{summary.bot}.{suite}")
    return ET.Element("testcase", classname=classname, name=printable(name), time=f"{seconds:.6f}")


def _seconds(run: Run, part_of: Mapping[str, str]) -> dict[str, float]:
    """Servers add the times up, so an episode's is shared among the parts that it passed."""
    seconds: dict[str, float] = defaultdict(float)
    for episode in run.episodes():
        elements = (
            *episode.covered,
            *map(Kind.ENTITY.of, episode.entities),
            *(fault.element for fault in episode.faults),
        )
        parts = {part_of[element] for element in elements if element in part_of}
        for part in parts:
            seconds[part] += episode.seconds / len(parts)
    return seconds


def _gates(summary: Summary) -> Iterator[tuple[str, ET.Element]]:
    for gate in summary.verdict.gates:
        # Error findings fail the parts at which they stand.
        if gate.name == "errors":
            continue
        case = _case(summary, "gates", gate.name)
        if gate.state != "holds":
            tag = "failure" if gate.state == "fails" else "error"
            ET.SubElement(case, tag, message=printable(gate.message))
        elif gate.name == SCOPE:
            ET.SubElement(case, "system-out").text = printable(gate.message)
        yield "gates", case


def _languages(summary: Summary) -> Iterator[tuple[str, ET.Element]]:
    for code, own in summary.languages.items() if languages_of(summary) else ():
        case = _case(summary, "languages", code)
        if own.verdict.exit_code:
            tag = "failure" if own.verdict.exit_code == 1 else "error"
            ET.SubElement(case, tag, message=printable(" ".join(own.verdict.reasons)))
        ET.SubElement(case, "system-out").text = language_line(own, summary.nouns)
        yield "languages", case


def _parts(run: Run, summary: Summary) -> Iterator[tuple[str, ET.Element]]:
    """A node's test takes in its questions and transitions."""
    design, node_of = run.design, Graph(Index(run.design)).node_of
    parts = [node.element for node in design.nodes if not node.implicit]
    parts += [intent.element for intent in design.intents]
    parts += [entity.element for entity in design.entities]
    # A new bot need not have the parts of the old one.
    parts = [] if summary.migration else parts
    found: dict[str, list[Finding]] = defaultdict(list, {part: [] for part in parts})
    for finding in summary.findings:
        node = node_of.get(finding.element)
        found[node.element if node else finding.element or finding.where].append(finding)
    untested = {gap.element: gap.reason for gap in summary.coverage.uncovered}
    for own in summary.suite.cases if summary.suite else ():
        found.setdefault(own.id, [])
        untested |= {own.id: own.reason} if own.reason else {}
    if (tested := elements_of(summary.scope, run.languages)) is not None:
        # A server that follows a test over time must not see it pass where it was not run.
        within = tested.union(node_of[e].element for e in tested if e in node_of)
        untested |= dict.fromkeys({*parts} - within, "it is outside the part that was tested")
    for finding in summary.known:
        node = node_of.get(finding.element)
        if finding.severity == "error":
            untested[node.element if node else finding.element] = "the base had an error here too"
    for entity in design.entities:
        if entity.id not in summary.metrics.entities:
            untested[entity.element] = "no question was answered with a value of it"
    part_of: dict[str, str] = {
        e: node.element for e, node in node_of.items() if node.element in found
    }
    seconds = _seconds(run, part_of | {part: part for part in found})
    suites = {Kind.NODE: "nodes", Kind.INTENT: "intents", Kind.ENTITY: "entities"}
    for part, findings in found.items():
        element = Element(part)
        named = suites.get(element.kind) or _CASES.get(element.prefix)
        suite, name = (named, element.name) if named else ("export", part)
        case = _case(summary, suite, name, seconds.get(part, 0))
        errors = [f for f in findings if is_open_error(f)]
        if errors:
            message = printable(f"{where_of(errors[0])}: {errors[0].message}")
            failure = ET.SubElement(
                case, "failure", type=printable(errors[0].cause), message=message
            )
            failure.text = _detail(errors)
        elif part in untested:
            ET.SubElement(case, "skipped", message=printable(f"Not covered: {untested[part]}."))
        if others := [finding for finding in findings if finding not in errors]:
            ET.SubElement(case, "system-out").text = _detail(others)
        yield suite, case


def _detail(findings: Sequence[Finding]) -> str:
    lines = (
        line.plain
        for finding in findings
        for line in (*finding_lines([finding]), *transcript_lines(finding.transcript))
    )
    return "\n".join(lines)[:_DETAIL]
