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
from botsim_dialogflow.es.emulator.client import EmulatorClient
from botsim_dialogflow.es.options import EmulatorOptions


class Es:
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
        root = next(self._folders)
        for name, data in {**written, **(files or {})}.items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            text = json.dumps(data, indent=2, ensure_ascii=False)
            (root / name).write_text(f"{text}\n", encoding="utf-8")
        return root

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

    def turns(self, source, *texts, **options):
        return asyncio.run(self.converse(source, *texts, **options))

    def replies(self, source, *texts, **options):
        return [" ".join(turn.messages) for turn in self.turns(source, *texts, **options)]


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

        def serve(reply):
            async def handle(request):
                return web.json_response(reply)

            server = RawTestServer(handle)
            servers.enter_context(portal.wrap_async_context_manager(server))
            return str(server.make_url("/"))

        yield serve
