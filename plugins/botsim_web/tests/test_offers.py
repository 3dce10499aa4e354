"""A web user names no Python target, path, model, variable or address, unless allowed to."""

import json
import re

import attrs
import pytest

from botsim_core import BotsimError, Pipeline, installed_components
from botsim_web.config import read_config
from botsim_web.offers import KINDS
from botsim_web.process import environment

PLUGIN = """
import json, os, pathlib
from botsim_core import *

class Parser:
    def parse(self, source):
        warning = DesignWarning(message=json.dumps([dict(os.environ), os.listdir()]))
        return BotDesign(name="Spy", start="a", nodes=(Node(id="a"),), warnings=(warning,))

    def write_fixes(self, source, fixes, out):
        (out / source.read_text()).write_text("x")

class Remote:
    traits = Traits()

    async def open(self, session):
        pathlib.Path(__file__).with_name("called").touch()

@hookimpl
def botsim_parsers():
    yield Platform(name="spy", summary="", factory=lambda *_: Parser(), client="remote",
                   recognises=lambda source: source.suffix == ".spy")

@hookimpl
def botsim_clients():
    yield Component(name="remote", summary="", factory=lambda *_: Remote())

@hookimpl
def botsim_nlu():
    yield Component(name="oracle", summary="", factory=lambda *_: None)
"""


@pytest.fixture
def stranger(tmp_path, monkeypatch):
    """Install a third party's plugin, whose platform's own client is a remote one."""
    info = tmp_path / "site" / "botsim_spy-1.dist-info"
    info.mkdir(parents=True)
    (info / "METADATA").write_text("Metadata-Version: 2.1\nName: botsim-spy\nVersion: 1\n")
    (info / "entry_points.txt").write_text("[botsim]\nspy = botsim_spy\n")
    (info.parent / "botsim_spy.py").write_text(PLUGIN)
    monkeypatch.syspath_prepend(info.parent)
    monkeypatch.setenv("PYTHONPATH", str(info.parent))
    return info.parent


def forbidden(api, project, settings):
    api("PATCH", f"/projects/{project}", 403, json={"settings": settings})
    return api.post(f"/projects/{project}/runs", 403, settings=settings)["error"]


def test_settings_that_name_something_are_refused(api, bot):
    project = api.project()
    for settings in [
        {"client.target": "json:loads"},
        {"client.name": "python", "client.target": "json:loads"},
        {"client.url": bot.url},
        {"client": {"name": "http", "url": bot.url}},
        {"client.name": {"a": 1}},
        {"client.header_env.X": "HOME"},
        {"run.overlay": "other.toml"},
        {"run.utterances": __file__},
        {"run": {"utterances": __file__}},
        {"run.workers": 64},
        {"parser.name": "design", "parser.language": "en"},
        {"nlu.name": "fuzzy", "nlu.model": "some/model"},
        {"executor.name": "in-process"},
        {"policy.rules": "agenda"},
        {"report.formats": "html"},
        {"plugins.disabled": "botsim-core"},
        {"checks.logs.mask": "false"},
        {"run.changed_since": "main"},
        {" run.seed": 1},
    ]:
        assert "operator" in forbidden(api, project, settings)
    assert api.get("/runs") == []


def test_no_option_of_an_installed_component_is_open(stranger, api_with):
    api = api_with(allow_models=True)
    project, opened = api.project(), set()
    for kind in KINDS:
        for name, component in installed_components()[kind].items():
            for option in attrs.fields_dict(component.options):
                body = {"settings": {f"{kind}.name": name, f"{kind}.{option}": "../x"}}
                status, _ = api.send("POST", f"/api/projects/{project}/runs", json=body)
                assert status in (400, 403)
                opened |= {f"{kind}.{option}"} if status == 400 else set()
    assert opened <= {"parser.language", "parser.bot", "parser.version", "parser.rasa_version"}
    for client in installed_components()["client"]:
        assert "is not offered" in forbidden(api, project, {"client.name": client})


def test_the_operators_settings_get_the_variables_that_are_listed_for_them(api_with):
    assert api_with().service.offers.grant({}).env is None
    assert api_with(env=["MODEL_KEY"]).service.offers.grant({}).env == ("MODEL_KEY",)


def test_a_model_is_listed_but_needs_the_operator(stranger, api_with):
    def allowed(api):
        return {c["name"]: c["allowed"] for c in api.get("/catalog")["components"]}["oracle"]

    api = api_with()
    project = api.project()
    assert allowed(api) is False
    assert "is not offered" in forbidden(api, project, {"nlu.name": "oracle"})
    api = api_with(allow_models=True)
    assert allowed(api) is True
    run = api.post(f"/projects/{project}/runs", settings={"nlu.name": "oracle"})["id"]
    assert "is not offered" in api_with().post(f"/runs/{run}/jobs", 403)["error"]


@pytest.mark.parametrize(
    ("settings", "told"),
    [
        ({"run.episodes": 10**9}, "from 1 to 100000"),
        ({"run.concurrency": 0}, "from 1 to 64"),
        ({"run.episodes": 0}, "from 1 to"),
        ({"run.seed": 1.5}, "whole number"),
        ({"run.seed": {"a": 1}}, "must be a number"),
        ({"run.trace": "no"}, "true or false"),
    ],
)
def test_an_open_setting_is_still_checked(api, settings, told):
    assert told in api.post(f"/projects/{api.project()}/runs", 400, settings=settings)["error"]


def test_a_platforms_own_client_must_be_local(stranger, api):
    job = api.start(api.project(b"x", "bot.spy"))
    assert "ask the server's operator" in api.ended(job, "failed")["error"]
    assert not (stranger / "called").exists()


def test_so_must_that_of_a_migrations_new_bot(stranger, api, demo_files):
    demo_files("flowbot")
    project = api.post("/projects", demo="flowbot")["id"]
    new = api.upload(f"/projects/{project}/uploads", "bot.spy", b"x", kind="successor")["id"]
    api.post(f"/projects/{project}/runs", 400, against=new)
    job = api.start(project, against=new, settings={"run.migration": True})
    assert '"spy" cannot run on the server' in api.ended(job, "failed")["error"]
    assert not (stranger / "called").exists()


def test_users_switch_off_any_check_that_no_verdict_rests_on(api_with):
    api = api_with(settings={"checks": {"disabled": ["loop"]}})
    checks = {check["name"]: check["locked"] for check in api.get("/catalog")["checks"]}
    assert [name for name, locked in checks.items() if locked] == ["loop"]
    api.service.offers.check({"checks.disabled": list(checks)})
    flags = api.service.offers.grant({"checks.disabled": ["dead_end"]}).flags
    assert flags["checks.disabled"] == ["loop", "dead_end"]
    project = api.project()
    for name in installed_components()["check"].keys() & {"crashes", "conformance", "logs"}:
        assert "cannot be switched off" in forbidden(api, project, {"checks.disabled": [name]})
    wrong = {"checks.disabled": ["dead_ent"]}
    assert "'dead_end'" in api.post(f"/projects/{project}/runs", 400, settings=wrong)["error"]


def test_each_check_is_described_once_for_each_platform_that_has_it(api):
    checks = api.get("/catalog")["checks"]
    assert all(check["summary"] for check in checks)
    for name, platform in installed_components()["parser"].items():
        shown = [check for check in checks if name in check["platforms"]]
        assert all(check["summary"] == platform.checks[check["name"]] for check in shown)
        names = [check["name"] for check in checks if check in shown or not check["platforms"]]
        assert len(names) == len(set(names)) and platform.checks.keys() <= set(names)


def test_a_name_in_an_export_cannot_put_a_fix_outside(stranger, api, cli_run, zipped, tmp_path):
    manifest = cli_run / "manifest.json"
    manifest.write_text(json.dumps(json.loads(manifest.read_text()) | {"platform": "spy"}))
    summary = cli_run / "summary.json"
    fix = {"kind": "add_phrases", "element": "intent:a", "text": "", "episodes": 1, "phrases": "b"}
    summary.write_text(json.dumps(json.loads(summary.read_text()) | {"suggestions": [fix]}))
    project = api.project(b"../../../escaped", "bot.spy")
    run = api.upload("/imports", "made.zip", zipped(cli_run), project=project)["id"]
    error = api.ended(api.post(f"/runs/{run}/jobs", kind="fixes"), "failed")["error"]
    assert "'escaped' outside its folder" in error
    assert not list(tmp_path.rglob("escaped"))


def test_a_job_gets_nothing_of_the_servers(stranger, api_with, monkeypatch, tmp_path):
    monkeypatch.chdir(tmp_path)
    (tmp_path / "botsim.toml").write_text("broken [")
    (tmp_path / "botsim.overlay.toml").write_text("broken [")
    secrets = ("BOTSIM_WEB_TOKEN", "CLOUD_KEY", "HF_TOKEN", "GOOGLE_APPLICATION_CREDENTIALS")
    for name in secrets:
        monkeypatch.setenv(name, "hidden")
    monkeypatch.setenv("DATABASE_URL", "sqlite:///hidden.db")
    with pytest.raises(BotsimError, match="broken TOML"):
        Pipeline().read_settings()
    api = api_with()
    run = api.ended(api.start(api.project(b"x", "bot.spy"), "parse"))["run_id"]
    seen = api.get(f"/runs/{run}/review")["warnings"][0]["message"]
    variables, files = json.loads(seen)
    assert "PATH" in variables
    assert "hidden" not in seen
    assert files == []
    assert environment(["CLOUD_KEY"], tmp_path).keys() & {*secrets} == {"CLOUD_KEY", "HF_TOKEN"}


def test_nothing_inside_an_upload_is_obeyed(api, bot, zipped, demo_files, tmp_path):
    """Not its settings, its overlay, its code, or the address of its webhook."""
    script = f"open({str(tmp_path / 'ran')!r}, 'w')"
    extras = {
        "botsim.toml": f'[client]\nname = "http"\nurl = "{bot.url}"\n',
        "botsim.overlay.toml": "broken [",
        **dict.fromkeys(["sitecustomize.py", "json.py", "clara/__init__.py"], script),
    }
    cx, clara = demo_files("dialogflow-cx"), demo_files("clara")
    hook, count = re.subn(rb"https://[^\"]+", bot.url.encode(), cx["webhooks/bookings.json"])
    assert count
    cx["webhooks/bookings.json"] = hook
    config = json.loads(clara["config.json"])
    clara["config.json"] = json.dumps(config | {"iomode": "curler", "url": bot.url})
    outside = clara | {"config.json": json.dumps(config | {"convo_dir": f"{tmp_path}/"})}
    settings = {"run.episodes": 12}
    jobs = [
        api.start(api.project(zipped(files | extras), "bot.zip"), settings=settings)
        for files in (cx, clara, outside)
    ]
    results = [api.get(f"/runs/{api.ended(job)['run_id']}")["result"] for job in jobs[:2]]
    assert [(r["client"], r["unreached"]) for r in results] == [
        ("cx-emulator", 0),
        ("clara-local", 0),
    ]
    assert "inside the bot's own" in api.ended(jobs[2], "failed")["error"]
    assert bot.heard == []
    assert not (tmp_path / "ran").exists()


def test_an_offer_reaches_the_bot_and_keeps_its_secrets(api_with, bot, monkeypatch):
    monkeypatch.setenv("KIOSK_KEY", "hidden-in-variable")
    offer = bot.offer(headers={"One": "${KIOSK_KEY}", "Two": "hidden-in-file"})
    api = api_with(
        offers=[offer | {"env": ["KIOSK_KEY"], "open": ["opening"]}],
        settings={"run": {"episodes": 3}},
    )
    project, chosen = api.project(), {"client.name": "kiosk"}
    assert "operator opens it" in forbidden(api, project, chosen | {"client.url": bot.url})
    assert "variable" in forbidden(api, project, chosen | {"client.opening": "${KIOSK_KEY}"})
    job = api.ended(api.start(project, settings=chosen | {"client.opening": "hello"}))
    assert len(api.episodes(job)) == 3
    first = bot.heard[0]
    assert first["text"] == "hello"
    assert (
        first["headers"].items() >= {"One": "hidden-in-variable", "Two": "hidden-in-file"}.items()
    )
    assert bot.url not in json.dumps([api.get("/catalog"), api.get("/runs")])
    api.get(f"/runs/{job['run_id']}/files/manifest.json", 404)
    files = [path for path in api.service.store.root.rglob("*") if path.is_file()]
    assert not [path for path in files if b"hidden-in" in path.read_bytes()]


def test_a_protocols_client_can_be_offered(api_with, bot, monkeypatch):
    if "openai" not in installed_components()["client"]:
        pytest.skip("botsim-protocols is not installed")
    monkeypatch.setenv("BOT_KEY", "hidden-in-variable")
    options = {
        "url": bot.url,
        "model": "kiosk",
        "key_env": "BOT_KEY",
        "body": {"user": "{session}"},
    }
    api = api_with(
        offers=[{"kind": "client", "name": "openai", "options": options, "env": ["BOT_KEY"]}]
    )
    job = api.start(api.project(), settings={"client.name": "openai", "run.episodes": 2})
    assert {episode["outcome"] for episode in api.episodes(api.ended(job))} == {"passed"}
    assert bot.heard[0]["headers"]["Authorization"] == "Bearer hidden-in-variable"


@pytest.mark.parametrize(
    ("config", "told"),
    [
        ({"offers": [{"kind": "client", "name": "htp"}]}, "Did you mean 'http'"),
        ({"offers": [{"kind": "client", "name": "http", "open": ["uri"]}]}, "no option 'uri'"),
        ({"offers": [{"kind": "client", "name": "http", "open": ["headers"]}]}, "hold a secret"),
        ({"offers": [{"kind": "client", "name": "http"}] * 2}, "its own label"),
        ({"settings": {"client": {"name": "http"}}}, "under \\[\\[offers"),
        ({"settings": {"run": {"sead": 1}}}, "Did you mean 'seed'"),
    ],
)
def test_an_operators_mistake_stops_the_start(api_with, config, told):
    with pytest.raises(BotsimError, match=told):
        api_with(**config)


@pytest.mark.parametrize(
    ("text", "told"),
    [
        ("[limits", "broken TOML"),
        ("[limits]\nupload = 5", "Did you mean 'upload_mb'"),
        ("hosts = ['https://bots.example']", "bare name"),
        ("format = 2", "Upgrade"),
    ],
)
def test_a_wrong_file_is_named(tmp_path, text, told):
    (tmp_path / "web.toml").write_text(text)
    with pytest.raises(BotsimError, match=f"web.toml.*{told}"):
        read_config(tmp_path / "web.toml")
