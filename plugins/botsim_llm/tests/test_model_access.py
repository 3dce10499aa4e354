"""Keys, the cache, the budget, and a model that fails."""

import logging
from pathlib import Path

import pytest
from attrs import evolve

from botsim_core import (
    BotsimError,
    Context,
    LLMSettings,
    ModelChoice,
    ModelError,
    Pipeline,
    TokenMeter,
)
from botsim_llm.model import Model, Prompt, all_of, wait_for

KEY = "sk-test-Zq81mW4vT0pLx7"
USER = {"user.name": "llm", "user.conversations": 12}
PROMPT = Prompt(system="s", turns=('Reword: "hi"',), fields={"say": {"type": "string"}}, most=9)


def ask(server, choice=ModelChoice(), **settings):  # noqa: B008
    llm = LLMSettings(**{"url": server.url, "model": "scripted", "cache": "", **settings})
    return wait_for(Model(choice, Context(llm=llm)).answer(PROMPT))


def test_nothing_is_taken_from_the_environment(model, monkeypatch):
    for name in ("OPENAI_API_KEY", "OPENAI_ORG_ID", "OPENAI_PROJECT_ID"):
        monkeypatch.setenv(name, KEY)
    monkeypatch.setenv("OPENAI_BASE_URL", model.url)
    with pytest.raises(BotsimError, match="needs llm.url. There is no default"):
        ask(model, url="")
    assert ask(model) == {"say": "hi, please"}
    assert KEY not in str(model.asked[0].headers)


def test_the_key_goes_only_to_the_address_that_it_was_named_for(model, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", KEY)
    ask(model, key_env="MODEL_KEY")
    ask(model, ModelChoice(url=f"{model.url}/other?api-version=1"), key_env="MODEL_KEY")
    assert [asked.headers["Authorization"] for asked in model.asked] == [f"Bearer {KEY}", None]
    assert model.asked[1].path == "/v1/other/chat/completions?api-version=1"


@pytest.mark.parametrize(
    ("key", "value"),
    [
        ("key_env", KEY),
        ("url", f"http://me:{KEY}@localhost/v1"),
        ("url", f"http://localhost?k={KEY}"),
    ],
)
def test_a_key_in_the_settings_is_refused_and_not_shown(model, key, value):
    for section in ("llm", "user"):
        with pytest.raises(BotsimError, match="key_env") as refusal:
            Pipeline(settings={"user.name": "llm", f"{section}.{key}": value}).read_settings()
        assert KEY not in str(refusal.value)


@pytest.mark.parametrize(
    "answer", [(500, {"error": {"message": f"bad {KEY}"}}), {"say": f"I know {KEY}"}]
)
def test_a_key_that_the_server_repeats_reaches_no_file_or_log(
    run, model, monkeypatch, caplog, answer
):
    caplog.set_level(logging.DEBUG)
    monkeypatch.setenv("MODEL_KEY", KEY)
    model.script = lambda asked: answer
    run({**USER, "user.conversations": 1, "llm.key_env": "MODEL_KEY"})
    files = [path for path in Path().rglob("*") if path.is_file()]
    assert model.asked
    assert KEY not in caplog.text + "".join(path.read_text() for path in files)


@pytest.mark.parametrize(
    ("answer", "told"),
    [
        ((401, {"error": {"message": "Wrong key sk-te***x7"}}), "HTTP 401. Check the key that llm"),
        ((404, {"error": {"message": "no such model"}}), 'HTTP 404, "no such model"'),
        ((302, {}), "HTTP 302"),
        ((200, {"choices": []}), "no chat completion"),
        ((200, "<html>"), "no chat completion"),
        ("", "set llm.thinking_tokens"),
        ('{"say": 3}', "did not answer in the JSON"),
    ],
)
def test_a_failure_names_its_cause(model, answer, told):
    model.script = lambda asked: answer
    with pytest.raises(ModelError, match=told):
        ask(model)


def test_the_stand_in_key_of_a_local_server_spoils_no_text(model, monkeypatch):
    monkeypatch.setenv("MODEL_KEY", "s")
    assert ask(model, key_env="MODEL_KEY") == {"say": "hi, please"}
    assert "***" not in model.heard


def test_requests_under_way_do_not_use_up_the_budget(model):
    llm = LLMSettings(url=model.url, model="scripted", cache="", thinking_tokens=1000)
    own = Model(ModelChoice(), Context(llm=llm, meter=TokenMeter(1500)))
    assert len(wait_for(all_of(own.answer(evolve(PROMPT, seed=n)) for n in range(4)))) == 4
    with pytest.raises(ModelError, match="used up"):
        wait_for(all_of(own.answer(evolve(PROMPT, seed=n)) for n in range(4, 8)))
    assert own.meter.total.spent == 550


def test_the_report_shows_the_tokens(run):
    summary, _ = run({**USER, "user.conversations": 1, "report.formats": ["html"]})
    assert f"Tokens: {summary.tokens.total.spent:,}" in Path("run/report.html").read_text()


def test_servers_differ(model):
    def script(asked):
        if len(model.asked) == 1:
            return 429, {}
        if odd := asked.body.keys() & {"max_tokens", "response_format"}:
            return 400, {"error": {"message": f"Unsupported parameter: '{min(odd)}'"}}
        return '<think>{}</think>```json\n{"say": "ok", "why": 1}\n```'

    model.script = script
    assert ask(model, thinking_tokens=100) == {"say": "ok"}
    assert model.asked[-1].body["max_completion_tokens"] == 109


def test_a_rerun_is_free_and_the_same_and_a_damaged_reply_is_asked_for_again(run, model, caplog):
    model.script = lambda asked: {"say": asked.value("Reword") + "!" * len(model.asked)}
    first, episodes = run(USER)
    assert "The conversations will take about" in caplog.text
    model.asked.clear()
    second, again = run(USER)
    assert [e.transcript for e in episodes.values()] == [again[n].transcript for n in episodes]
    assert (second.tokens.total.spent, model.asked) == (0, [])
    assert second.tokens.total.cached == first.tokens.total.spent + first.tokens.total.cached
    next(model.cache.iterdir()).write_text('["cut')
    assert run(USER)[0].tokens.total.spent == 110


@pytest.mark.parametrize("workers", [1, 2])
def test_a_run_stops_at_its_budget_and_can_be_resumed(run, model, workers):
    settings = {**USER, "run.workers": workers, "run.concurrency": 2, "gates.min_conclusive": 0}
    summary, episodes = run({**settings, "llm.budget": 1500})
    assert 0 < summary.tokens.total.spent == 110 * len(model.asked) <= 1500
    assert (summary.verdict.exit_code, summary.findings) == (3, ())
    assert "the tokens of llm.budget are used up" in summary.verdict.reasons[0]
    assert {e.cause for e in episodes.values() if e.outcome == "inconclusive"} == {"token_budget"}
    summary, _ = run({**settings, "llm.budget": 100_000}, resume=True)
    assert (summary.verdict.exit_code, summary.episodes["inconclusive"]) == (0, 0)
    assert summary.tokens.total.spent == 110 * len(model.asked)
    with pytest.raises(BotsimError, match="changes its language model"):
        run({**settings, "llm.model": "another"}, resume=True)


@pytest.mark.usefixtures("admitted")
def test_one_conversation_that_was_not_read_is_no_pass(run, model):
    model.script = lambda asked: (500, {}) if "is cancelled" in asked.last else None
    settings = {"checks.reader.questions": "fit", "gates.min_conclusive": 0, "run.concurrency": 1}
    summary, episodes = run(settings)
    assert (summary.verdict.exit_code, summary.findings) == (3, ())
    assert {e.cause for e in episodes.values() if e.outcome == "inconclusive"} == {"model_failed"}
    with pytest.raises(BotsimError, match="changes checks.reader"):
        run({**settings, "checks.reader.gates": "fit"}, resume=True)
    model.script = lambda asked: None
    assert run(settings, resume=True)[0].verdict.exit_code == 0


def test_a_live_bot_hears_nothing_twice_when_a_run_is_resumed(run, model):
    model.script = lambda asked: (400, {}) if "Keep:" in asked.last else None
    live = {**USER, "user.conversations": 2, "client.local": False}
    assert run(live)[0].episodes["inconclusive"] == 2
    model.script = lambda asked: None
    assert run(live, resume=True)[0].verdict.exit_code == 3
    assert run({**live, "run.rerun_cut_off": True}, resume=True)[0].verdict.exit_code == 0


def test_installing_the_plugin_changes_no_run(run, model):
    def outcome(*disabled):
        summary, episodes = run({"plugins.disabled": list(disabled), "run.episodes": 12})
        told = {name: (e.outcome, e.transcript) for name, e in episodes.items()}
        return told, summary.findings, summary.verdict, summary.checks, summary.tokens

    assert outcome() == outcome("llm")
    assert (model.asked, model.cache.exists()) == ([], False)
