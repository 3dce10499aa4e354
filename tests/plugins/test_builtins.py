"""The core's own components pass through the conformance kit, as any plugin's do."""

import pytest

from botsim_core.plugins.registry import Registry
from botsim_core.testing import SAMPLE

pytest_plugins = ["botsim_core.testing"]


def built_in(kind):
    entries = Registry.discover(()).entries.values()
    return [e.component.name for e in entries if (e.kind, e.package) == (kind, "botsim-core")]


def test_the_package(check_package):
    check_package("botsim-core")


def test_the_design_parser(check_parser):
    check_parser("design")


def test_the_python_client(check_client):
    options = {"target": SAMPLE.settings["client.target"], "local": True}
    check_client("python", options=options, source=SAMPLE.source)


def test_the_http_client(check_client, url):
    check_client("http", options={"url": url}, source=SAMPLE.source)


@pytest.mark.parametrize("name", built_in("nlu"))
def test_an_nlu(check_nlu, name):
    check_nlu(name)


@pytest.mark.parametrize("name", built_in("nlg"))
def test_an_nlg(check_nlg, name):
    check_nlg(name)


@pytest.mark.parametrize("name", built_in("policy rule"))
def test_a_policy_rule(check_policy_rule, name):
    check_policy_rule(name)


@pytest.mark.parametrize("name", built_in("paraphraser"))
def test_a_paraphraser(check_paraphraser, name):
    check_paraphraser(name)


@pytest.mark.parametrize("name", built_in("reporter"))
def test_a_reporter(check_reporter, name):
    check_reporter(name)


@pytest.mark.parametrize("name", built_in("executor"))
def test_an_executor(check_executor, name):
    check_executor(name)


def test_the_planner(check_goal_source):
    check_goal_source("planner")


def test_the_agenda_user(check_user):
    check_user("agenda")


def test_the_conformance_check(check_check):
    check_check("conformance")


def test_english(check_language):
    check_language("en")
