import inspect
import re

import pytest

from botsim_core import BotsimError
from botsim_web import cli
from botsim_web.access import Access
from botsim_web.api import endpoints
from botsim_web.config import Config
from botsim_web.server import access_for

SECRET = "sixteen-letters!"


@pytest.mark.parametrize(
    "given", ["", "Bearer ", "Bearer wrong", "Basic a-token-for-the-tests", "é"]
)
def test_every_endpoint_needs_the_token(api, given):
    for endpoint in endpoints():
        path = re.sub(r"<\w+>", "0", endpoint.path)
        assert api.send(endpoint.method, path, headers={"Authorization": given})[0] == 401


def test_the_api_checks_host_and_origin_itself(api):
    assert api("GET", "/projects", headers={"Origin": "http://localhost"}) == []
    api("GET", "/projects", 403, headers={"Host": "other.example"})
    api("POST", "/projects", 403, headers={"Origin": "http://other.example"}, json={"name": "x"})


@pytest.mark.parametrize(
    ("host", "private", "public"),
    [
        ("localhost:8501", True, True),
        ("127.0.0.1", True, True),
        ("[::1]:8501", True, True),
        ("192.0.2.7:8501", False, True),
        ("Bots.Example:443", False, True),
        ("localhost.other.example", False, False),
        ("127.0.0.1.other.example", False, False),
        ("other.example@localhost", False, False),
        ("[", False, False),
        ("", False, False),
    ],
)
def test_hosts(host, private, public):
    assert (Access(token=SECRET).refusal(host, None) is None) == private
    opened = Access(token=SECRET, public=True, hosts=("bots.example",))
    assert (opened.refusal(host, None) is None) == public


@pytest.mark.parametrize(
    "origin", ["null", "", "http://localhost:1", "http://localhost:80.example"]
)
def test_only_the_pages_own_origin_is_served(origin):
    assert Access(token=SECRET).refusal("localhost:80", origin)


def test_loopback_is_the_default_and_gets_a_token_of_its_own():
    host = inspect.signature(cli.web).parameters["host"].default
    one, other = access_for(host, Config()), access_for(host, Config())
    assert not one.public
    assert one.token != other.token
    assert one.token not in repr(one)


@pytest.mark.parametrize(
    ("host", "config"),
    [("0.0.0.0", Config()), ("::", Config()), ("127.0.0.1", Config(hosts=("bots.example",)))],
)
def test_any_other_address_needs_a_strong_token(monkeypatch, host, config):
    for weak in ("", "short"):
        monkeypatch.setenv("BOTSIM_WEB_TOKEN", weak)
        with pytest.raises(BotsimError, match="Set BOTSIM_WEB_TOKEN"):
            access_for(host, config)
    monkeypatch.setenv("BOTSIM_WEB_TOKEN", SECRET)
    assert access_for(host, config).public
