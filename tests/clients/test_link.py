"""`HttpLink` against raw sockets: what it writes, and each way in which a reply may be framed."""

import asyncio
import gzip
import os
import shutil
import ssl
import subprocess

import pytest

from botsim_core import HttpLink, TransportError
from botsim_core.clients.proxies import proxy_for

OK = b"HTTP/1.1 200 OK\r\n"
HELLO = OK + b"Content-Length: 5\r\n\r\nhello"


def zipped(content):
    packed = gzip.compress(content, mtime=0)
    return OK + b"Content-Encoding: gzip\r\nContent-Length: %d\r\n\r\n%b" % (len(packed), packed)


class Server:
    def __init__(self):
        self.reply, self.hangs_up = HELLO, False
        self.requests, self.connections = [], 0

    async def start(self, **options):
        self.server = await asyncio.start_server(self.talk, "127.0.0.1", 0, **options)
        self.port = self.server.sockets[0].getsockname()[1]
        self.url = f"http://127.0.0.1:{self.port}"

    async def talk(self, reader, writer):
        self.connections += 1
        self.writer = writer
        while line := await reader.readline():
            headers = {}
            while (header := (await reader.readline()).decode().strip()) != "":
                name, _, value = header.partition(": ")
                assert headers.setdefault(name.lower(), value) is value
            body = await reader.readexactly(int(headers.get("content-length", 0)))
            self.requests.append((line.decode().strip(), headers, body))
            writer.write(self.reply)
            if self.hangs_up:
                break
        writer.close()


@pytest.fixture
async def server():
    server = Server()
    await server.start()
    yield server
    server.server.close()


@pytest.fixture
async def link(server):
    link = HttpLink()
    yield link
    await link.close()


@pytest.mark.parametrize(
    ("reply", "hangs_up", "connections"),
    [
        (HELLO, False, 1),
        (b"HTTP/1.1 103 Early Hints\r\n\r\n" + HELLO, False, 1),
        (OK + b"Transfer-Encoding: chunked\r\n\r\n2\r\nhe\r\n3\r\nllo\r\n0\r\n\r\n", False, 1),
        (zipped(b"hello"), False, 1),
        (OK + b"Connection: close\r\nContent-Length: 5\r\n\r\nhello", False, 2),
        (b"HTTP/1.0 200 OK\r\n\r\nhello", True, 2),
    ],
    ids=["length", "early hints", "chunks", "gzip", "close", "HTTP 1.0"],
)
async def test_each_framing_is_read(server, link, reply, hangs_up, connections):
    server.reply, server.hangs_up = reply, hangs_up
    for _ in range(2):
        assert (await link.request("POST", server.url, json={})).text == "hello"
    assert server.connections == connections


@pytest.mark.parametrize(
    ("reply", "words"),
    [
        (b"", "broke"),
        (b"SSH-2.0\r\n\r\n", "broke"),
        (HELLO[:-1], "broke"),
        (OK + b"Transfer-Encoding: chunked\r\n\r\nxx\r\n", "broke"),
        (OK + b"Content-Encoding: gzip\r\nContent-Length: 5\r\n\r\nhello", "broke"),
        (zipped(b" " * 2**24), "over the limit"),
    ],
    ids=["nothing", "no HTTP", "cut short", "bad chunk", "bad gzip", "gzip bomb"],
)
async def test_a_broken_reply_is_a_failure_and_no_get_is_sent_twice(server, link, reply, words):
    await link.request("GET", server.url)
    server.reply, server.hangs_up = reply, True
    with pytest.raises(TransportError, match=words) as caught:
        await link.request("GET", server.url)
    assert (caught.value.unprocessed, len(server.requests)) == (False, 2)


@pytest.mark.parametrize("meanwhile", ["writes", "closes", "waits"])
async def test_a_connection_that_lay_idle_is_not_trusted(server, link, meanwhile):
    await link.request("POST", server.url)
    if meanwhile == "writes":
        server.writer.write(HELLO.replace(b"hello", b"stale"))
    elif meanwhile == "closes":
        server.writer.close()
    await asyncio.sleep(1.1 if meanwhile == "waits" else 0.05)
    assert (await link.request("POST", server.url)).text == "hello"
    assert (server.connections, len(server.requests)) == (2, 2)


async def test_a_late_reply_reaches_no_other_request(server, link):
    server.reply = HELLO[:-2]
    with pytest.raises(TimeoutError):
        await asyncio.wait_for(link.request("GET", server.url), 0.05)
    server.reply = HELLO
    assert (await link.request("GET", server.url)).text == "hello"


@pytest.mark.parametrize(
    ("options", "kind", "body"),
    [
        ({"json": {"text": "é"}}, "application/json", b'{"text": "\\u00e9"}'),
        ({"data": {"q": "a&é"}}, "application/x-www-form-urlencoded", b"q=a%26%C3%A9"),
        ({"data": "é", "headers": {"content-TYPE": "text/xml"}}, "text/xml", "é".encode()),
        ({"data": b"abc", "headers": {"Content-Length": "1"}}, "application/octet-stream", b"abc"),
    ],
)
async def test_what_is_written(server, link, options, kind, body):
    await link.request("post", f"http://me:p%40ss@127.0.0.1:{server.port}/é b?q=1#no", **options)
    [(line, headers, sent)] = server.requests
    assert (line, headers["content-type"], sent) == ("POST /%C3%A9%20b?q=1 HTTP/1.1", kind, body)
    assert headers["host"] == f"127.0.0.1:{server.port}"
    assert headers["authorization"] == "Basic bWU6cEBzcw=="


async def test_a_header_cannot_hold_another(server, link):
    with pytest.raises(TransportError, match="line break"):
        await link.request("GET", server.url, headers={"X-Text": "a\r\nX-Admin: 1"})
    assert server.connections == 0


@pytest.mark.parametrize(("cookies", "sent"), [(False, None), (True, "id=a/b=")])
async def test_cookies_are_kept_only_on_request_and_until_the_link_closes(server, cookies, sent):
    server.reply = HELLO.replace(OK, OK + b"Set-Cookie: id=a/b=\r\n")
    link = HttpLink(cookies=cookies)
    for _ in range(2):
        await link.request("GET", server.url)
        await link.request("GET", server.url)
        await link.close()
    assert [headers.get("cookie") for _, headers, _ in server.requests] == [None, sent] * 2


async def test_a_redirect_is_not_followed(server, link):
    server.reply = b"HTTP/1.1 307 Moved\r\nLocation: /other\r\nContent-Length: 0\r\n\r\n"
    with pytest.raises(TransportError, match="HTTP 307"):
        await link.request("POST", server.url)
    assert len(server.requests) == 1


@pytest.fixture
def proxy(server, monkeypatch):
    """The server is the proxy, so nothing looks up the names that the tests ask it for."""
    for name in [name for name in os.environ if name.lower().endswith("_proxy")]:
        monkeypatch.delenv(name)
    for name in ("HTTP_PROXY", "HTTPS_PROXY"):
        monkeypatch.setenv(name, f"me:sesame@127.0.0.1:{server.port}")
    return server


async def test_a_proxy_carries_all_but_what_is_for_this_machine(proxy, link):
    for url in ("http://bot.invalid/chat", f"{proxy.url}/chat"):
        assert (await link.request("GET", url)).text == "hello"
    assert [(line, headers.get("proxy-authorization")) for line, headers, _ in proxy.requests] == [
        ("GET http://bot.invalid/chat HTTP/1.1", "Basic bWU6c2VzYW1l"),
        ("GET /chat HTTP/1.1", None),
    ]


async def test_a_proxy_that_refuses_or_is_down_is_named_and_blames_no_bot(proxy, link):
    proxy.reply = b"HTTP/1.1 503 Busy\r\nContent-Length: 0\r\n\r\n"
    for words in ("the proxy answered HTTP 503", "no answer from the proxy"):
        with pytest.raises(TransportError) as caught:
            await link.request("POST", "https://bot.invalid/chat")
        assert str(caught.value) == f"cannot connect to https://bot.invalid ({words})"
        assert (caught.value.unprocessed, caught.value.crashed) == (True, False)
        proxy.server.close()


async def test_which_hosts_need_no_proxy(proxy, monkeypatch):
    monkeypatch.setenv("NO_PROXY", "near.invalid, port.invalid:80")
    direct = ["localhost", "a.localhost", "127.0.0.2", "::1", "a.near.invalid", "port.invalid"]
    hosts = [*direct, "far.invalid", "localhost.invalid"]
    assert [host for host in hosts if not proxy_for("http", host, 80)] == direct
    monkeypatch.setenv("HTTP_PROXY", f"socks5://127.0.0.1:{proxy.port}")
    with pytest.raises(TransportError, match="HTTP_PROXY must be"):
        proxy_for("http", "far.invalid", 80)


@pytest.mark.skipif(not shutil.which("openssl"), reason="openssl is not on the PATH")
async def test_a_certificate_that_nobody_vouches_for_is_refused(server, link, tmp_path):
    pem = tmp_path / "both.pem"
    make = "openssl req -x509 -newkey ed25519 -nodes -subj /CN=127.0.0.1".split()
    subprocess.run([*make, "-keyout", pem, "-out", pem], check=True, capture_output=True)
    context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
    context.load_cert_chain(pem)
    server.server.close()
    await server.start(ssl=context)
    with pytest.raises(TransportError, match="TLS failed"):
        await link.request("GET", f"https://127.0.0.1:{server.port}")
    assert server.requests == []
