import html
import io
import json
import os
import re
import shutil
import signal
import subprocess
import sys
import threading
import time
import uuid
import zipfile
from contextlib import ExitStack, chdir, contextmanager
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import psutil
import pytest
import requests
import sqlalchemy as sa
import tomlkit

from botsim_core import installed_components, load_record
from botsim_core.cli import main
from botsim_web.access import Access
from botsim_web.api import create_api
from botsim_web.config import Config
from botsim_web.pages.client import Api
from botsim_web.server import open_service

TOKEN = "a-token-for-the-tests"
PATIENCE = 180
# Two tasks, and a question.
DESIGN = {
    "name": "Kiosk",
    "start": "menu",
    "intents": [
        {"id": "hours", "utterances": ["when are you open", "opening hours", "open on Sunday"]},
        {"id": "tea", "utterances": ["some tea", "tea please", "a pot of tea"]},
    ],
    "entities": [{"id": "size", "values": [{"value": "small"}, {"value": "large"}]}],
    "nodes": [
        {"id": "menu"},
        {
            "id": "order",
            "questions": [
                {"id": "ask", "slot": "size", "entity": "size", "prompt": [{"texts": "What size?"}]}
            ],
        },
    ],
    "transitions": [
        {"id": "tell", "source": "menu", "intent": "hours", "actions": [{"texts": "Nine to six."}]},
        {"id": "brew", "source": "menu", "intent": "tea", "target": "order"},
        {
            "id": "serve",
            "source": "order",
            "condition": ["answered"],
            "actions": [{"texts": "Here it is."}],
            "move": "end",
        },
    ],
}


def wait_until(condition):
    deadline = time.monotonic() + PATIENCE
    while not (found := condition()):
        assert time.monotonic() < deadline, "waited in vain"
        time.sleep(0.05)
    return found


@pytest.fixture
def until():
    return wait_until


@pytest.fixture
def design():
    return json.loads(json.dumps(DESIGN))


@pytest.fixture(scope="session")
def zipped():
    """Zip a folder, or names with their contents."""

    def make(files, **options):
        if not isinstance(files, dict):
            paths = [path for path in files.rglob("*") if path.is_file()]
            files = {path.relative_to(files).as_posix(): path.read_bytes() for path in paths}
        with zipfile.ZipFile(content := io.BytesIO(), "w", **options) as archive:
            for name, data in files.items():
                archive.writestr(name, data)
        return content.getvalue()

    return make


@pytest.fixture(scope="session")
def demo_files():
    def read(platform):
        if platform not in (parsers := installed_components()["parser"]):
            pytest.skip(f"the platform {platform} is not installed")
        root = parsers[platform].demo.source
        paths = [path for path in root.rglob("*") if path.is_file()]
        return {path.relative_to(root).as_posix(): path.read_bytes() for path in paths}

    return read


class Caller:
    """The API, through Flask's test client or over HTTP."""

    def __init__(self, send):
        self.send = send

    def __call__(self, method, path, expect=None, **options):
        status, content = self.send(method, f"/api{path}", **options)
        assert status == expect if expect else status < 300, (status, content)
        return json.loads(content) if content and "/files/" not in path else content

    def get(self, path, expect=None, **query):
        return self("GET", path, expect, query=query)

    def post(self, path, expect=None, **body):
        return self("POST", path, expect, json=body)

    def upload(self, path, name, content, expect=None, **query):
        return self("POST", path, expect, file=(name, content), query=query)

    def project(self, content=DESIGN, name="design.json"):
        id = self.post("/projects", name="Kiosk")["id"]
        data = content if isinstance(content, bytes) else json.dumps(content).encode()
        self.upload(f"/projects/{id}/uploads", name, data)
        return id

    def start(self, project, kind="run", **run):
        id = self.post(f"/projects/{project}/runs", **run)["id"]
        return self.post(f"/runs/{id}/jobs", kind=kind)

    def ended(self, job, state="done"):
        path = f"/jobs/{job['id']}"
        wait_until(lambda: self.get(path)["state"] not in ("queued", "running"))
        job = self.get(path)
        assert job["state"] == state, job
        return job

    def episodes(self, job):
        return self.get(f"/runs/{job['run_id']}/episodes", limit=500)["episodes"]


@contextmanager
def open_api(data, config):
    with open_service(data, load_record(config, Config, "config")) as service:
        client = create_api(service, Access(token=TOKEN)).test_client

        def send(method, path, query=None, file=None, headers=None, **options):
            if file:
                options["data"] = {"file": (io.BytesIO(file[1]), file[0])}
            headers = {"Authorization": f"Bearer {TOKEN}", **(headers or {})}
            options |= {"method": method, "query_string": query, "headers": headers}
            with client().open(path, **options) as reply:
                return reply.status_code, reply.data

        caller = Caller(send)
        caller.service, caller.client = service, client
        yield caller


def draw(name, api):
    from importlib import import_module

    import streamlit as st

    from botsim_web.pages.context import PageContext

    context = PageContext(api)
    context.pages = {n: st.Page(lambda: None, title=n, url_path=n) for n in ("bots", "run")}
    st.navigation(list(context.pages.values()))
    import_module(f"botsim_web.pages.{name}").page(context)


class Page:
    """A page that is drawn with no browser."""

    def __init__(self, api, name):
        from streamlit.testing.v1 import AppTest

        pages_api = Api(api.client().application, TOKEN)
        self.app = AppTest.from_function(draw, args=(name, pages_api), default_timeout=PATIENCE)
        self.run()

    def run(self):
        self.app.run()
        assert not self.app.exception
        self.text = html.unescape(" ".join(part.proto.body for part in self.app.get("html")))
        self.buttons = {button.label for button in self.app.button}
        return self

    def field(self, kind, label):
        return next(field for field in self.app.get(kind) if field.label == label)

    def click(self, label):
        self.field("button", label).click()
        return self.run()


@pytest.fixture
def page():
    return Page


@pytest.fixture(autouse=True)
def _own_environment(monkeypatch):
    for name in ("DATABASE_URL", "BOTSIM_WEB_TOKEN", "BOTSIM_WEB_DATA"):
        monkeypatch.delenv(name, raising=False)


@pytest.fixture
def api_with(tmp_path):
    """Open the API in this process with an operator's settings. Any earlier one is closed."""
    with ExitStack() as stack:

        def open_(**config):
            stack.close()
            return stack.enter_context(open_api(tmp_path / "data", config))

        yield open_


@pytest.fixture
def api(api_with):
    return api_with()


@pytest.fixture(params=["sqlite", "postgresql"])
def database(request, monkeypatch, tmp_path):
    """Name an empty database in DATABASE_URL."""
    if request.param == "sqlite":
        monkeypatch.setenv("DATABASE_URL", f"sqlite:///{tmp_path / 'own.db'}")
        yield request.param
        return
    if "BOTSIM_POSTGRES" not in os.environ:
        pytest.skip("BOTSIM_POSTGRES does not name a PostgreSQL server")
    url, name = sa.make_url(os.environ["BOTSIM_POSTGRES"]), f"botsim_{uuid.uuid4().hex}"
    admin = sa.create_engine(url.set(drivername="postgresql+psycopg"), isolation_level="AUTOCOMMIT")
    with admin.connect() as connection:
        connection.exec_driver_sql(f"CREATE DATABASE {name}")
        monkeypatch.setenv("DATABASE_URL", url.set(database=name).render_as_string(False))
        yield request.param
        connection.exec_driver_sql(f"DROP DATABASE {name} WITH (FORCE)")
    admin.dispose()


class Bot(ThreadingHTTPServer):
    """The kiosk, over HTTP. After `budget` messages it holds the rest until `release`.

    If it is `failing`, it answers them with an error instead.
    """

    request_queue_size = 128

    def __init__(self):
        super().__init__(("127.0.0.1", 0), Answer)
        self.url = f"http://127.0.0.1:{self.server_port}/chat"
        self.reset()

    def reset(self):
        self.heard, self.asked, self.budget = [], set(), None
        self.closing, self.failing, self.sizes = "Here it is.", False, "small|large"
        self.open = threading.Event()

    def offer(self, **options):
        options = {"url": self.url, "local": True, **options}
        return {"kind": "client", "name": "http", "label": "kiosk", "options": options}

    def release(self):
        self.open.set()

    def reply(self, session, text):
        if session in self.asked and re.search(self.sizes, text.lower()):
            self.asked.discard(session)
            return self.closing
        if session in self.asked or "tea" in text.lower():
            self.asked.add(session)
            return "What size?"
        return "Nine to six."

    def handle_error(self, request, client_address):
        """A job that was killed has hung up."""


class Answer(BaseHTTPRequestHandler):
    def do_POST(self):
        bot, said = self.server, json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        bot.heard.append({**said, "headers": dict(self.headers)})
        if bot.budget is not None and len(bot.heard) > bot.budget:
            if bot.failing and not bot.open.is_set():
                self.send_error(503)
                return
            bot.open.wait()
        if self.path.endswith("/completions"):
            text = bot.reply(said["user"], said["messages"][-1]["content"])
            reply = {"choices": [{"index": 0, "message": {"role": "assistant", "content": text}}]}
        else:
            reply = {"messages": [bot.reply(said["session"], said["text"])]}
        body = json.dumps(reply).encode()
        self.send_response(200)
        self.send_header("Content-Type", "application/json")
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        self.wfile.write(body)

    def log_message(self, *_):
        pass


@contextmanager
def serving_bot():
    with Bot() as server:
        threading.Thread(target=server.serve_forever, args=(0.02,), daemon=True).start()
        yield server
        server.release()
        server.shutdown()


@pytest.fixture
def bot():
    with serving_bot() as server:
        yield server


class Server:
    """`botsim web` in a process group of its own, as a terminal would start it."""

    def __init__(self, folder, arguments, env=None):
        self.log = folder / f"{uuid.uuid4().hex}.log"
        with self.log.open("w") as log:
            self.process = subprocess.Popen(
                [sys.executable, "-P", "-m", "botsim_core", "web", "--port", "0", *arguments],
                cwd=folder,
                env={**(os.environ if env is None else env), "BOTSIM_WEB_TOKEN": TOKEN},
                stdout=log,
                stderr=log,
                start_new_session=True,
            )
        self.token, self.api = TOKEN, Caller(self._send)
        self.session = requests.Session()
        # The server may close an idle connection just as a request is sent on it.
        self.session.headers["Connection"] = "close"
        self.session.trust_env = False

    def wait(self):
        wait_until(lambda: "Ctrl-C" in self.log.read_text() or self.process.poll() is not None)
        assert self.process.poll() is None, self.log.read_text()
        self.url = re.search(r"https?://\S+", self.log.read_text())[0]
        return self

    def request(self, method, path, **options):
        return self.session.request(method, self.url + path, timeout=PATIENCE, **options)

    def _send(self, method, path, query=None, file=None, **options):
        options |= {"params": query, "headers": {"Authorization": f"Bearer {TOKEN}"}}
        reply = self.request(method, path, files=file and {"file": file}, **options)
        return reply.status_code, reply.content

    def played(self):
        return [run for run in self.api.get("/runs") if run["number"]]

    def overlay(self):
        return self.api.get(f"/projects/{self.api.get('/projects')[0]['id']}/overlay")

    def family(self):
        return psutil.Process(self.process.pid).children(recursive=True)

    def end(self):
        self.session.close()
        if self.process.poll() is None:
            self.signal(signal.SIGKILL)

    def check_log(self):
        log = self.log.read_text()
        assert "Traceback" not in log, log
        assert TOKEN not in log

    def signal(self, number):
        os.killpg(self.process.pid, number)
        return self.process.wait(PATIENCE)


@pytest.fixture
def serve(tmp_path):
    """Start a server on the test's data folder. It must end with no traceback in its log."""
    servers = []

    def start(*arguments, **config):
        (tmp_path / "web.toml").write_text(tomlkit.dumps(config))
        servers.append(Server(tmp_path, ["--data", "data", "--config", "web.toml", *arguments]))
        return servers[-1].wait()

    yield start
    for server in servers:
        server.end()
    for server in servers:
        server.check_log()


@pytest.fixture
def gone():
    def check(processes):
        def is_gone(process):
            try:
                return not process.is_running() or process.status() == psutil.STATUS_ZOMBIE
            except psutil.NoSuchProcess:
                return True

        return all(map(is_gone, processes))

    return check


@pytest.fixture(scope="session")
def _demo_run(tmp_path_factory):
    with chdir(folder := tmp_path_factory.mktemp("demo")), pytest.raises(SystemExit) as stop:
        main(["demo", "--out", "made"])
    assert not stop.value.code
    return folder / "made"


@pytest.fixture
def cli_run(_demo_run, tmp_path):
    """The folder of a run that was made on the command line."""
    return shutil.copytree(_demo_run, tmp_path / "made")


@pytest.fixture(scope="session")
def _site(tmp_path_factory):
    """One server and one deployed bot for all the tests in `browser`, as both are slow to start."""
    folder = tmp_path_factory.mktemp("site")
    env = {name: value for name, value in os.environ.items() if name != "DATABASE_URL"}
    env["STREAMLIT_BROWSER_GATHER_USAGE_STATS"] = "true"
    with serving_bot() as bot:
        config = {
            "hosts": ["bots.example"],
            "offers": [bot.offer(), bot.offer(local=False) | {"label": "deployed"}],
            "settings": {
                "run": {"shrink": False, "timeout": 300},
                "goals": {"chains": 2, "seeds_per_intent": 1},
            },
        }
        (folder / "web.toml").write_text(tomlkit.dumps(config))
        server = Server(folder, ["--data", "data", "--config", "web.toml"], env)
        server.bot = bot
        try:
            yield server.wait()
        finally:
            server.end()


@pytest.fixture
def site(_site):
    """The shared server, with no bots. It offers `site.bot` as "kiosk" and as "deployed"."""
    server = _site
    server.bot.reset()
    yield server
    server.bot.release()
    for run in server.api.get("/runs"):
        for job in run["jobs"]:
            path = f"/jobs/{job['id']}"
            wait_until(lambda path=path: server.api.get(path)["state"] not in ("queued", "running"))
    for project in server.api.get("/projects"):
        server.api("DELETE", f"/projects/{project['id']}")
    server.check_log()
