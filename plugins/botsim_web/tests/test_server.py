"""`botsim web` as a process, over real HTTP."""

import signal
import ssl
import subprocess
import sys
from http.client import HTTPConnection, HTTPSConnection
from shutil import which
from urllib.parse import urlsplit

import psutil
import pytest

UPGRADE = {
    "Connection": "Upgrade",
    "Upgrade": "websocket",
    "Sec-WebSocket-Version": "13",
    "Sec-WebSocket-Key": "MDEyMzQ1Njc4OWFiY2RlZg==",
}


def status(server, path, headers, method="GET", **tls):
    """Send only a request's head."""
    connection = (HTTPSConnection if tls else HTTPConnection)(urlsplit(server.url).netloc, **tls)
    try:
        connection.request(method, path, headers=headers)
        return connection.getresponse().status
    finally:
        connection.close()


def test_the_help_loads_nothing_heavy():
    code = (
        "import atexit, sys; from botsim_core.cli import main\n"
        "atexit.register(lambda: print(sorted(sys.modules))); main(['--help'])"
    )
    out = subprocess.run([sys.executable, "-c", code], capture_output=True, text=True).stdout
    assert "Serve the web app" in out
    assert "'botsim_web.plugin'" in out
    assert not [name for name in ("streamlit", "flask", "sqlalchemy") if f"'{name}'" in out]


def test_one_command_serves_everything_and_ctrl_c_ends_it(
    serve, botsim, api_with, until, gone, demo_files
):
    demo_files("clara")
    server = serve(limits={"upload_mb": 1})
    api, bearer = server.api, {"Authorization": f"Bearer {server.token}"}
    page = server.request("GET", "/")
    assert page.ok
    assert page.headers["Content-Security-Policy"].startswith("default-src 'self' data: blob:;")
    sockets = psutil.Process(server.process.pid).net_connections()
    port = urlsplit(server.url).port
    assert [s.laddr for s in sockets if s.status == "LISTEN"] == [("127.0.0.1", port)]

    assert status(server, "/api/projects", {}) == 401
    assert status(server, "/_stcore/stream", UPGRADE | {"Origin": server.url}) == 101
    for foreign in ({"Host": "other.example"}, {"Origin": "http://other.example"}):
        assert status(server, "/", foreign) == 403
        assert status(server, "/api/projects", bearer | foreign) == 403
        assert status(server, "/_stcore/stream", UPGRADE | foreign) == 403
    assert status(server, "/api/imports", bearer | {"Content-Length": "9" * 12}, "POST") == 413
    assert status(server, "/api/imports", bearer | {"Transfer-Encoding": "chunked"}, "POST") == 411

    # Uploads that stall hold up no other request.
    stalled = [HTTPConnection("127.0.0.1", port) for _ in range(12)]
    for connection in stalled:
        connection.request("POST", "/api/projects", headers=bearer | {"Content-Length": "9"})
    assert api.get("/projects") == []
    for connection in stalled:
        connection.close()

    assert "Use another --port" in botsim("web", "--port", port, "--data", "other").err
    assert "Another server is using" in botsim("web", "--port", 0, "--data", "data").err

    # This job has processes of its own.
    job = api.start(api.post("/projects", demo="clara")["id"], settings={"run.episodes": 5000})
    until(lambda: api.get(f"/jobs/{job['id']}")["done"])
    family = server.family()
    assert len(family) > 1
    assert server.signal(signal.SIGINT) == 0
    until(lambda: gone(family))
    assert api_with().get(f"/jobs/{job['id']}")["state"] == "interrupted"


@pytest.mark.skipif(not which("openssl"), reason="openssl is not installed")
def test_a_shared_server_needs_the_token_for_its_pages(serve, botsim, tmp_path):
    make = "openssl req -x509 -newkey rsa:2048 -nodes -out cert.pem -keyout key.pem -subj /CN=test"
    command = [*make.split(), "-addext", "subjectAltName=IP:127.0.0.1"]
    subprocess.run(command, check=True, capture_output=True)
    assert "Cannot use the certificate" in botsim("web", "--port", 0, "--cert", "cert.pem").err
    server = serve("--cert", "cert.pem", "--key", "key.pem", hosts=["bots.example"])
    server.session.verify = str(tmp_path / "cert.pem")
    tls = {"context": ssl.create_default_context(cafile=server.session.verify)}

    assert server.request("GET", "/_stcore/health").ok
    for path in ("/", "/findings", "/media/x", "/_stcore/health/../host-config"):
        assert status(server, path, {"Cookie": "botsim_session=in.a.b"}, **tls) == 401
    assert status(server, "/_stcore/upload_file/a/b", {}, "PUT", **tls) == 401
    assert status(server, "/_stcore/stream", UPGRADE, **tls) == 403
    assert "not the token" in server.request("POST", "/", data={"token": "wrong"}).text

    form = {"data": {"token": server.token}, "allow_redirects": False}
    reply = server.request("POST", "//findings?bot=1", **form)
    assert reply.headers["Location"] == "/findings?bot=1"
    cookie, *flags = reply.headers["Set-Cookie"].split("; ")
    assert {"HttpOnly", "Secure", "SameSite=lax"} <= set(flags)
    assert server.token not in cookie
    assert status(server, "/", {"Cookie": cookie, "Host": "bots.example"}, **tls) == 200
    assert status(server, "/_stcore/stream", UPGRADE | {"Cookie": cookie}, **tls) == 101
    assert status(server, "/api/projects", {"Cookie": cookie}, **tls) == 401
    assert server.api.get("/projects") == []
    assert server.signal(signal.SIGTERM) == 0
