import asyncio
import json
import re
import shutil
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import pytest
from aiohttp import web
from aiohttp.test_utils import RawTestServer
from anyio.from_thread import start_blocking_portal

import botsim_dialogflow
from botsim_core import Context, Session
from botsim_dialogflow.cx.emulator.client import EmulatorClient as CxClient
from botsim_dialogflow.cx.options import EmulatorOptions as CxOptions
from botsim_dialogflow.cx.parser import CxParser
from botsim_dialogflow.es.emulator.client import EmulatorClient
from botsim_dialogflow.es.options import EmulatorOptions
from botsim_dialogflow.es.parser import EsParser

START = "Default Start Flow"


class _Agents:
    """What the helpers for the two editions share. Each has its own `converse`."""

    @staticmethod
    def write(root, files):
        for name, data in files.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(data, indent=2, ensure_ascii=False)
            (root / name).write_text(f"{text}\n", encoding="utf-8")
        return root

    def turns(self, source, *texts, **options):
        return asyncio.run(self.converse(source, *texts, **options))

    def replies(self, source, *texts, **options):
        return [" ".join(turn.messages) for turn in self.turns(source, *texts, **options)]


class Cx(_Agents):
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
    async def converse(source, *texts, mocks=None, parser=None, **options):
        context = Context(source=source, parser_options=parser or {})
        client = CxClient(CxOptions(**options), context)
        try:
            conversation = await client.open(Session(id="test", mocks=mocks or {}))
            return [await conversation.send(text) for text in texts]
        finally:
            await client.close()

    @staticmethod
    def parse(source, **options):
        return CxParser(**options).parse(source)


@pytest.fixture
def cx(tmp_path):
    return Cx(tmp_path)


SHOP_API = """\
openapi: 3.0.0
servers: [{url: "https://shop.invalid"}]
paths:
  /orders/{order}/cancel:
    parameters:
      - {name: order, in: path, required: true, schema: {type: integer}}
      - {name: session, in: query, required: true, schema: {$ref: "@dialogflow/sessionId"}}
    post:
      operationId: cancel
      summary: Cancel an order.
      requestBody:
        required: true
        content: {application/json: {schema: {$ref: "#/components/schemas/Why"}}}
      responses: {200: {description: Done}}
components:
  schemas:
    Why:
      type: object
      required: [reason]
      properties: {reason: {type: string, enum: [late, unwanted]}}
"""


@pytest.fixture
def helpdesk(cx):
    """Returns a function that writes an agent in which flows and playbooks call each other.

    It takes a function that may edit the files, by their paths, before they are written.
    """

    def user(text):
        return {"userUtterance": {"text": text}}

    def use(tool, action, given, back):
        parameters = {"inputActionParameters": given, "outputActionParameters": back}
        return {"toolUse": {"tool": tool, "action": action, **parameters}}

    def playbook(name, goal, *steps, **more):
        steps = {"steps": [{"text": text} for text in steps]}
        return {
            "name": f"id-{name}",
            "displayName": name,
            "goal": goal,
            "instruction": steps,
            **more,
        }

    def tool(name, **spec):
        return {"name": f"id-{name}", "displayName": name, "description": f"The {name}.", **spec}

    def write(edit=lambda files: None, schema=SHOP_API, **settings):
        order = {
            "type": "object",
            "required": ["order"],
            "properties": {"order": {"type": "integer"}},
        }
        why = {"order": 4711, "requestBody": {"reason": "late"}}
        files = {
            "playbooks/Orders/Orders.json": playbook(
                "Orders",
                "Help with orders.",
                "Find an order with ${TOOL: tracker}, and cancel it with ${TOOL:Shop}/cancel.",
                "Questions go to ${PLAYBOOK: Policy}, and at last to ${FLOW: Survey}.",
            ),
            "playbooks/Orders/examples/Late.json": {
                "displayName": "Late",
                "actions": [
                    user("Where is order 4711?"),
                    use("tracker", "tracker", {"order": 4711}, {"state": "stuck"}),
                    {"agentUtterance": {"text": "It is stuck."}},
                    user("Then cancel 4711, it is late"),
                    use("Shop", "cancel", why, {"200": {}}),
                    user("What is your policy?"),
                    {"playbookInvocation": {"playbook": "Policy"}},
                ],
            },
            "playbooks/Policy/Policy.json": playbook(
                "Policy", "Explain the policy.", "Search ${TOOL: handbook}.", playbookType="TASK"
            ),
            "playbooks/Policy/examples/Days.json": {
                "actions": [
                    user("How many days do I have?"),
                    use("handbook", "handbook", {"requestBody": {"query": "days"}}, {"200": {}}),
                ]
            },
            "tools/tracker/tracker.json": tool("tracker", functionSpec={"inputSchema": order}),
            "tools/Shop/Shop.json": tool("Shop", openApiSpec={}),
            "tools/handbook/handbook.json": tool("handbook", dataStoreSpec={}),
        }
        edit(files)
        mood = cx.field("mood", "@mood", "Was that good or bad?")
        done = cx.route("Noted as $session.params.mood.", when='$page.params.status = "FINAL"')
        root = cx.agent(
            cx.route("We never close.", on="opening hours"),
            cx.route("Here is our assistant.", on="help with an order")
            | {"targetPlaybook": "Orders"},
            pages={
                "Survey/": cx.page(cx.route(when="true", to="Mood")),
                "Survey/Mood": cx.page(mood, done | {"targetPage": "End Flow"}),
            },
            entities={"mood": {"good": [], "bad": []}},
            files=files,
            **settings,
        )
        (root / "tools/Shop/schema.yaml").write_text(schema)
        return root

    write.schema = SHOP_API
    return write


class Es(_Agents):
    """Writes small agents in the layout of an ES export, and talks to them."""

    def __init__(self, folder):
        self._folders = (folder / f"es{number}" for number in count())

    @staticmethod
    def intent(name, phrases=(), *texts, needs=(), sets=None, takes=(), events=(), **more):
        """A phrase marks a value as `[words](parameter)`. A list of texts holds variants."""

        def part(text):
            marked = re.fullmatch(r"\[(.*)\]\((.*)\)", text)
            return {"text": marked[1], "alias": marked[2]} if marked else {"text": text}

        response = {
            "resetContexts": more.pop("resets", False),
            "affectedContexts": [{"name": c, "lifespan": n} for c, n in (sets or {}).items()],
            "parameters": list(takes),
            "messages": [
                t if isinstance(t, dict) else {"type": "0", "lang": "en", "speech": t}
                for t in texts
            ],
        }
        cut = (filter(None, re.split(r"(\[.*?\]\(.*?\))", phrase)) for phrase in phrases)
        return {
            "name": name,
            "contexts": list(needs),
            "events": [{"name": event} for event in events],
            "responses": [response],
            **more,
            "userSays": [{"data": list(map(part, parts))} for parts in cut],
        }

    def fallback(self, text="Pardon?", name="fallback", phrases=(), **more):
        return self.intent(name, phrases, text, fallbackIntent=True, **more)

    @staticmethod
    def parameter(name, entity="", prompt=None, **more):
        prompts = [{"lang": "en", "value": prompt}] if prompt else []
        keys = {"name": name, "dataType": entity, "value": f"${name}"}
        return {**keys, "required": prompt is not None, "prompts": prompts, **more}

    def agent(self, *intents, entities=None, old=False, files=None, **settings):
        """With `old`, phrases and entries stay inside the file of their owner."""
        written = {"agent.json": {"language": "en", "webhook": {"available": True}, **settings}}
        lists = [
            {"name": name, "entries": [{"value": v, "synonyms": [v, *s]} for v, s in found.items()]}
            for name, found in (entities or {}).items()
        ]
        for folder, key, records in (
            ("intents", "userSays", intents),
            ("entities", "entries", lists),
        ):
            for record in map(dict, records):
                if not old and (items := record.pop(key)):
                    written[f"{folder}/{record['name']}_{key.lower()}_en.json"] = items
                written[f"{folder}/{record['name']}.json"] = record
        return self.write(next(self._folders), {**written, **(files or {})})

    @staticmethod
    async def converse(source, *texts, mocks=None, language="", **options):
        context = Context(source=source, parser_options={"language": language})
        client = EmulatorClient(EmulatorOptions(**options), context)
        try:
            conversation = await client.open(Session(id="test", mocks=mocks or {}))
            opening = [await conversation.start()] if client.traits.greets else []
            return opening + [await conversation.send(text) for text in texts]
        finally:
            await client.close()

    @staticmethod
    def parse(source, **options):
        return EsParser(**options).parse(source)


@pytest.fixture
def es(tmp_path):
    return Es(tmp_path)


@pytest.fixture
def pizzeria(tmp_path):
    """A copy of the ES demo, with its planted faults."""
    return shutil.copytree(
        Path(botsim_dialogflow.__file__).parent / "es/demo", tmp_path / "pizzeria"
    )


@pytest.fixture
def sound_pizzeria(pizzeria, tmp_path):
    root = shutil.copytree(pizzeria, tmp_path / "sound")
    for name, wrong, right in (
        ("order - yes", ".toping", ".topping"),
        ("order - dip", "order-folowup", "order-followup"),
        ("delivery_usersays_en", "how late are you open", "how far do you go"),
        ("address", '"messages": []', '"messages": [{"speech": "We are at 4 Mill Lane."}]'),
    ):
        path = root / "intents" / f"{name}.json"
        assert wrong in path.read_text()
        path.write_text(path.read_text().replace(wrong, right))
    return root


@pytest.fixture
def run_summary(botsim, tmp_path):
    """Run an export, and return the exit code, the summary and the causes of its errors."""
    folders = (tmp_path / f"run{number}" for number in count())

    def run(source, *flags):
        folder = next(folders)
        result = botsim("run", source, "--out", folder, *flags)
        assert result.code != 2, result.err
        summary = json.loads((folder / "summary.json").read_text())
        errors = sorted(f["cause"] for f in summary["findings"] if f["severity"] == "error")
        return {**summary, "code": result.code, "errors": errors, "folder": folder}

    return run


@pytest.fixture
def webhook_at():
    """Serve one JSON reply on loopback, from a thread, and return its address."""
    with start_blocking_portal() as portal, ExitStack() as servers:

        def serve(reply, status=200):
            async def handle(request):
                return web.json_response(reply, status=status)

            server = RawTestServer(handle)
            servers.enter_context(portal.wrap_async_context_manager(server))
            return str(server.make_url("/"))

        yield serve
