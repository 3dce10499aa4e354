import asyncio
import json
import shutil
from itertools import count
from pathlib import Path

import pytest

import botsim_dialogflow
from botsim_core import Context, Session
from botsim_dialogflow.cx.emulator.client import EmulatorClient
from botsim_dialogflow.cx.options import EmulatorOptions
from botsim_dialogflow.cx.parser import CxParser

DEMO = Path(botsim_dialogflow.__file__).parent / "cx/demo"
START = "Default Start Flow"


class Cx:
    """Writes small agents in the layout of a JSON package."""

    def __init__(self, folder):
        self._folders = (folder / f"agent{number}" for number in count())

    @staticmethod
    def says(*texts, sets=None, language="en", **more):
        """A fulfillment. A text that is a list holds the variants of one message."""
        return {
            "messages": [
                {"text": {"text": [t] if isinstance(t, str) else t}, "languageCode": language}
                for t in texts
            ],
            "setParameterActions": [{"parameter": k, "value": v} for k, v in (sets or {}).items()],
            **more,
        }

    def route(self, *texts, on=None, when=None, event=None, to=None, flow=None, **more):
        keys = {"intent": on, "condition": when, "event": event, "targetPage": to}
        given = {key: value for key, value in {**keys, "targetFlow": flow}.items() if value}
        return {**given, "triggerFulfillment": self.says(*texts, **more)}

    def field(self, name, entity, prompt=None, *handlers, **more):
        behaviour = {
            "initialPromptFulfillment": self.says(prompt or ""),
            "repromptEventHandlers": handlers,
        }
        keys = {"displayName": name, "entityType": entity, "required": prompt is not None}
        return {**keys, "fillBehavior": behaviour, **more}

    def page(self, *parts, groups=(), **more):
        """Texts are said on entry, and fields, routes and event handlers go where they belong."""
        objects = [part for part in parts if isinstance(part, dict)]
        handlers = [part for part in objects if "triggerFulfillment" in part]
        return {
            "entryFulfillment": self.says(*(p for p in parts if p not in objects), **more),
            "form": {"parameters": [part for part in objects if "fillBehavior" in part]},
            "transitionRoutes": [handler for handler in handlers if "event" not in handler],
            "eventHandlers": [handler for handler in handlers if "event" in handler],
            "transitionRouteGroups": groups,
        }

    def agent(self, *start, pages=None, intents=None, entities=None, files=None, **settings):
        """`start` are the start page's parts. A page's name may begin with its flow's and a slash.

        Each intent that a route names gets its own name as a phrase, unless `intents` lists some.
        """
        files, pages = dict(files or {}), {"": self.page(*start), **(pages or {})}
        files["agent.json"] = {"defaultLanguageCode": "en", "startFlow": START, **settings}
        named = {}
        for path, page in pages.items():
            flow, _, name = path.rpartition("/")
            flow, group = flow or START, name.removeprefix("group ")
            inner = f"transitionRouteGroups/{group}" if group != name else f"pages/{name}"
            files[f"flows/{flow}/{inner if name else flow}.json"] = {
                "displayName": group or flow,
                **page,
            }
            named |= {r["intent"]: [r["intent"]] for r in page["transitionRoutes"] if "intent" in r}
        for name, phrases in {**named, **(intents or {})}.items():
            files = {**self._intent(name, phrases), **files}
        for name, entries in (entities or {}).items():
            kind = "KIND_REGEXP" if isinstance(entries, str) else "KIND_MAP"
            entries = {entries: []} if isinstance(entries, str) else entries
            files[f"entityTypes/{name}/{name}.json"] = {"displayName": name, "kind": kind}
            files[f"entityTypes/{name}/entities/en.json"] = {
                "entities": [{"value": v, "synonyms": [v, *more]} for v, more in entries.items()]
            }
        return self.write(next(self._folders), files)

    @staticmethod
    def _intent(name, phrases):
        """A phrase is a text, or a list of texts and of (text, parameter, entity type)."""
        phrases = [[phrase] if isinstance(phrase, str) else phrase for phrase in phrases]
        marked = {p[1]: p[2] for phrase in phrases for p in phrase if isinstance(p, tuple)}

        def part(p):
            return {"text": p} if isinstance(p, str) else {"text": p[0], "parameterId": p[1]}

        return {
            f"intents/{name}/{name}.json": {
                "displayName": name,
                "parameters": [{"id": key, "entityType": kind} for key, kind in marked.items()],
            },
            f"intents/{name}/trainingPhrases/en.json": {
                "trainingPhrases": [{"parts": list(map(part, phrase))} for phrase in phrases]
            },
        }

    @staticmethod
    def write(root, files):
        for name, data in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(data, indent=2, ensure_ascii=False)
            (root / name).write_text(f"{text}\n", encoding="utf-8")
        return root

    @staticmethod
    async def converse(source, *texts, mocks=None, parser=None, **options):
        context = Context(source=source, parser_options=parser or {})
        client = EmulatorClient(EmulatorOptions(**options), context)
        try:
            conversation = await client.open(Session(id="test", mocks=mocks or {}))
            return [await conversation.send(text) for text in texts]
        finally:
            await client.close()

    def turns(self, source, *texts, **options):
        return asyncio.run(self.converse(source, *texts, **options))

    def replies(self, source, *texts, **options):
        return [" ".join(turn.messages) for turn in self.turns(source, *texts, **options)]

    @staticmethod
    def parse(source, **options):
        return CxParser(**options).parse(source)


@pytest.fixture
def cx(tmp_path):
    return Cx(tmp_path)


@pytest.fixture
def demo(tmp_path):
    """A copy of the demo agent, with its planted faults."""
    return shutil.copytree(DEMO, tmp_path / "bikes")


@pytest.fixture
def mended(demo):
    for name, wrong, right in (
        ("flows/Rental/pages/Confirm.json", "bike_type", "bike"),
        ("flows/Rental/pages/Details.json", "> 8", ">= 8"),
        ("flows/Repair/pages/Safety Check.json", '"Part"', '"End Session"'),
        ("entityTypes/bike/entities/en.json", '"town"', '"town", "cargo"'),
        ("intents/shop.hours/trainingPhrases/en.json", "can I pick up my bike", "do you open"),
    ):
        text = (demo / name).read_text()
        assert wrong in text
        (demo / name).write_text(text.replace(wrong, right))
    return demo
