"""Faults of the package as a whole: its limits, its settings, stray files and old test cases."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from typing import Any

from botsim_core import BotsimError, Finding, Place, counted, listing, quote, read_json
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.generative.json_schemas import mapping, sequence
from botsim_dialogflow.cx.generative.references import CODE_INTERPRETER
from botsim_dialogflow.cx.names import slot_name
from botsim_dialogflow.cx.parser.elements import Sheet, intent_site
from botsim_dialogflow.shared.lint.findings import Site, over_limit
from botsim_dialogflow.shared.lint.parameters import bad_threshold
from botsim_dialogflow.shared.location import files
from botsim_dialogflow.shared.rich import walk

_AGENT = Site(Place(file="agent.json"))
# Where a recording stands once a flow or the session has ended.
_NO_PAGE = ("start page", "end ", "end_", "current page", "previous page")


def package_faults(export: Export) -> Iterator[Finding]:
    for things, count, limit in (
        ("flows", len(export.flows), 50),
        ("entity types", len(export.entities), 250),
        ("webhooks", len(export.webhooks), 100),
        ("intents", len(export.intents), 10_000),
    ):
        yield from over_limit(_AGENT, "The agent", things, count, limit)
    for sheet in map(Sheet._make, export.sheets()):
        yield from _of_sheet(sheet)
    for name, intent in export.intents.items():
        names = [parameter.id for parameter in intent.parameters]
        yield from _of_parameters(intent_site(intent), f"The intent {quote(name)}", names)
    yield from _stray_folders(export)
    yield from _stale_cases(export)


def _of_sheet(sheet: Sheet) -> Iterator[Finding]:
    flow, page = sheet
    site = Site(sheet.place(), "" if sheet.is_group else f"node:{sheet.id}")
    owner = quote(page.display_name)
    yield from _of_parameters(site, owner, [field.display_name for field in page.form.parameters])
    yield from over_limit(site, owner, "routes", len(page.transition_routes), 2000)
    yield from over_limit(site, owner, "event handlers", len(page.event_handlers), 100)
    if flow and sheet.is_start:
        yield from over_limit(site, owner, "pages", len(flow.pages), 250)
        yield from over_limit(site, owner, "route groups", len(flow.groups), 100)
        for settings in (page.nlu_settings, *page.nlu_settings_list):
            yield from bad_threshold(site, settings.classification_threshold)


def _of_parameters(site: Site, owner: str, names: list[str]) -> Iterator[Finding]:
    yield from over_limit(site, owner, "parameters", len(names), 20)
    for name, count in Counter(map(slot_name, names)).items():
        if count > 1:
            message = f"{owner} has two parameters named {quote(name)}, letter case aside."
            yield site.finding("import_refused", message, "Rename or remove one.", name)


def _stray_folders(export: Export) -> Iterator[Finding]:
    for pattern in ("intents/*/trainingPhrases", "entityTypes/*/entities", "flows/*/pages"):
        for folder in sorted(path.parent for path in export.root.glob(pattern)):
            if not any(files(folder, "*.json")):
                name = folder.relative_to(export.root).as_posix()
                yield Site(Place(file=name)).finding(
                    "import_refused",
                    f"The folder {quote(name)} lacks the JSON file that defines it.",
                    "Restore that file, or remove the folder.",
                    name,
                )


def _stale_cases(export: Export) -> Iterator[Finding]:
    pages = {name for flow in export.flows.values() for name in flow.pages}
    known = {"triggeredIntent": export.intents.keys(), "currentPage": pages}
    gone: dict[str, dict[str, None]] = defaultdict(dict)
    for path in files(export.root, "testCases/*.json"):
        file = path.relative_to(export.root).as_posix()
        try:
            case: Any = read_json(path)
        except BotsimError:
            message = "The test case is not valid JSON."
            yield Site(Place(file=file)).finding(
                "import_refused", message, "Fix or remove it.", file
            )
            continue
        turns = case.get("testCaseConversationTurns") if isinstance(case, dict) else None
        for turn in turns if isinstance(turns, list) else ():
            for key, name in _named(turn):
                if name not in known[key] and not name.lower().startswith(_NO_PAGE):
                    gone[file][name] = None
        for name in _lacking_tools(export, case):
            gone[file][name] = None
    if gone:
        yield Site(Place(file=next(iter(gone)))).finding(
            "stale_test_case",
            f"{counted(len(gone), 'test case')} cannot pass, since the agent no longer has these "
            f"parts: {listing(name for names in gone.values() for name in names)}.",
            "Record those test cases again, or remove them.",
        )


def _named(turn: Any) -> Iterator[tuple[str, str]]:
    output = turn.get("virtualAgentOutput") if isinstance(turn, dict) else None
    if not isinstance(output, dict):
        return
    for key in ("triggeredIntent", "currentPage"):
        yield from (
            (key, name)
            for keys, name in walk(output.get(key))
            if keys == ("name",) and isinstance(name, str) and name
        )


def _lacking_tools(export: Export, case: Any) -> Iterator[str]:
    """A playbook's test case lists the calls that it expects."""
    known = {name for tool in export.tools.values() for name in tool.ids}
    expected = mapping(mapping(case).get("expectedTestCaseResult")).get("expectedActions")
    for use in filter(None, (mapping(mapping(a).get("toolUse")) for a in sequence(expected))):
        name = export.tool_id(str(use.get("tool", "")), str(use.get("action", "")))
        yield from [name] if name not in (*known, CODE_INTERPRETER) else ()
