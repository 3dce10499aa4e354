import pytest

pytest_plugins = ["botsim_core.testing"]


def test_the_package(check_package):
    check_package("botsim-llm")


@pytest.fixture
def options(model, monkeypatch):
    monkeypatch.setattr("botsim_llm.cache.user_cache_path", lambda name: model.cache)
    return {"url": model.url, "model": "scripted"}


def test_the_user(check_user, options):
    check_user("llm", options=options)


def test_the_nlu(check_nlu, options, admitted):
    check_nlu("llm", options=options)


def test_the_nlg(check_nlg, options):
    check_nlg("llm", options=options)


def test_the_paraphraser(check_paraphraser, options):
    check_paraphraser("llm", options=options)


def test_the_check(check_check, options, admitted):
    check_check("reader", options=options)
