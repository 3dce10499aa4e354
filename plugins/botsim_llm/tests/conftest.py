"""A scripted OpenAI-compatible server on loopback, which plays a model as well or badly as told."""

import json
import re
import threading
from functools import cache
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from botsim_core import Pipeline
from botsim_llm import sample
from botsim_llm.trial import MEANING, READING, planted

BIKES = {
    "client.name": "python",
    "client.target": "botsim_llm.sample:reply",
    "client.local": True,
    "plugins.disabled": ["checks"],
    "goals.chains": 0,
    "goals.values_per_question": 3,
    "goals.paraphrases_per_seed": 0,
    "report.formats": [],
}


class Asked:
    """One request."""

    def __init__(self, body, headers, path):
        self.body, self.headers, self.path = body, headers, path
        self.texts = [message["content"] for message in body["messages"]]
        self.last = self.texts[-1]
        schema = body.get("response_format", {}).get("json_schema", {}).get("schema", {})
        self.fields = schema.get("properties", {})
        self.labels = self.fields.get("answer", {}).get("enum", ())

    def value(self, label):
        """Return the last text that stands in quotation marks after a label."""
        found = re.findall(rf'^{label}: ("(?:[^"\\]|\\.)*")', "\n".join(self.texts), re.MULTILINE)
        return json.loads(found[-1]) if found else ""


@cache
def planted_faults():
    return {pair[0].prompt.turns[-1] for kind in (*READING, *MEANING) for pair in planted(kind)}


def good_model(asked):
    """It finds the planted faults and no others, and as a user it adds a polite word."""
    if "quote" in asked.fields:
        lines = [json.loads(t) for t in re.findall(r'^Bot: (".*")$', asked.texts[-3], re.MULTILINE)]
        other = asked.value("Document") or lines[0]
        return {"quote": lines[-1].split(". ")[0], "other": other}
    if asked.labels and isinstance(asked.labels[0], int):
        return {"answer": 0}
    if asked.labels:
        return {"answer": asked.labels[asked.last in planted_faults()]}
    if "messages" in asked.fields:
        return {"messages": [f"Hello, {asked.value('Message')}"]}
    return {"say": f"{asked.value('(?:Reword|Your answer)')}, please"}


class Server(ThreadingHTTPServer):
    """`script(asked)` gives an answer, a raw text, a status with a body, or None for a good one."""

    request_queue_size = 128

    def __init__(self, cache_folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.asked = []
        self.script = lambda asked: None
        self.cache = cache_folder
        self.url = f"http://127.0.0.1:{self.server_port}/v1"

    @property
    def settings(self):
        return {"llm.url": self.url, "llm.model": "scripted", "llm.cache": str(self.cache)}

    @property
    def flags(self):
        return [
            part for key, value in self.settings.items() for part in ("--set", f"{key}={value}")
        ]

    @property
    def heard(self):
        return "\n".join(text for asked in self.asked for text in asked.texts)


class Handler(BaseHTTPRequestHandler):
    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        self.server.asked.append(asked := Asked(body, self.headers, self.path))
        answer = self.server.script(asked)
        answer = good_model(asked) if answer is None else answer
        if not isinstance(answer, tuple):
            message = {"content": answer if isinstance(answer, str) else json.dumps(answer)}
            usage = {"prompt_tokens": 100, "completion_tokens": 10}
            answer = 200, {"choices": [{"message": message}], "usage": usage}
        self.send_response(answer[0])
        self.send_header("Content-Type", "application/json")
        self.send_header("Retry-After-Ms", "1")
        self.end_headers()
        self.wfile.write(json.dumps(answer[1]).encode())

    def log_message(self, *args):
        pass


@pytest.fixture
def model(tmp_path, monkeypatch):
    monkeypatch.chdir(tmp_path)
    with Server(tmp_path / "cache") as server:
        threading.Thread(target=server.serve_forever, args=(0.01,), daemon=True).start()
        yield server
        server.shutdown()


@pytest.fixture
def admitted(monkeypatch):
    """The trial has tests of its own, and would only slow the others."""

    async def require(self):
        pass

    monkeypatch.setattr("botsim_llm.trial.Trial.require", require)


@pytest.fixture
def run(model, tmp_path):
    """Test the sample bot, and return the summary and the episodes by their ids."""

    def run(settings, source=sample.DESIGN, *, resume=False):
        pipeline = Pipeline(settings={**BIKES, **model.settings, **settings})
        folder, summary = pipeline.run(
            source, tmp_path / "run", resume=resume, overwrite=not resume
        )
        return summary, {episode.id: episode for episode in folder.episodes()}

    return run
