import json
import os
import subprocess
import sys
import threading
import tomllib
from contextlib import suppress
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from botsim_core.testing.sample import reply


@pytest.fixture
def install(tmp_path, monkeypatch):
    """Make a plugin's folder importable and discoverable, as `pip install -e` does."""
    modules = set(sys.modules)

    def link(folder):
        project = tomllib.loads((folder / "pyproject.toml").read_text())["project"]
        info = tmp_path / "site" / f"{project['name'].replace('-', '_')}-0.1.dist-info"
        info.mkdir(parents=True)
        needs = "".join(f"Requires-Dist: {need}\n" for need in project["dependencies"])
        (info / "METADATA").write_text(f"Name: {project['name']}\nVersion: 0.1\n{needs}")
        (info / "entry_points.txt").write_text(
            "".join(
                f"[{group}]\n" + "".join(f"{name} = {to}\n" for name, to in points.items())
                for group, points in project["entry-points"].items()
            )
        )
        for path in (info.parent, folder / "src"):
            monkeypatch.syspath_prepend(path)
            monkeypatch.setenv("PYTHONPATH", str(path), prepend=os.pathsep)

    yield link
    for name in set(sys.modules) - modules:
        if str(tmp_path) in str(getattr(sys.modules[name], "__dict__", {}).get("__file__")):
            del sys.modules[name]


@pytest.fixture
def tool(tmp_path):
    """Run a Python tool, require that it succeeds, and return what it printed."""

    def run(*args):
        # No pytest plugin is loaded, since authors may have none.
        environment = {**os.environ, "PYTEST_DISABLE_PLUGIN_AUTOLOAD": "1"}
        command = [sys.executable, "-m", *map(str, args)]
        done = subprocess.run(
            command, cwd=tmp_path, env=environment, capture_output=True, text=True
        )
        assert done.returncode == 0, done.stdout + done.stderr
        return done.stdout

    return run


class Handler(BaseHTTPRequestHandler):
    # Connections stay open, so a client that does not close them leaks.
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def handle(self):
        with suppress(ConnectionError):
            super().handle()

    def do_POST(self):
        body = json.loads(self.rfile.read(int(self.headers["Content-Length"])))
        answer = json.dumps({"messages": reply(body["session"], body["text"])}).encode()
        self.send_response(200)
        self.send_header("Content-Length", str(len(answer)))
        self.end_headers()
        self.wfile.write(answer)

    def log_message(self, *args):
        pass


@pytest.fixture(scope="session")
def url():
    """The address of the kit's sample bot."""
    with ThreadingHTTPServer(("127.0.0.1", 0), Handler) as server:
        threading.Thread(target=server.serve_forever, args=(0.01,)).start()
        yield f"http://127.0.0.1:{server.server_port}"
        server.shutdown()
