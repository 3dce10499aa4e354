import pytest

from botsim_core import Demo
from botsim_core.testing import SAMPLE
from botsim_rules.plugin import botsim_policy_rules

pytest_plugins = ["botsim_core.testing"]


def test_the_package(check_package):
    check_package("botsim-rules")


@pytest.mark.parametrize(
    "name", [rule.name for rule in botsim_policy_rules() if rule.name != "challenge"]
)
def test_a_rule(check_policy_rule, name):
    check_policy_rule(name)


def test_the_challenge(check_policy_rule, tmp_path):
    design, question = tmp_path / "design.json", '"How many guests will come?"'
    design.write_text(
        SAMPLE.source.read_text().replace(question, f'{question}, "act": "challenge"')
    )
    bot = Demo(source=design, settings=SAMPLE.settings)
    check_policy_rule("challenge", source=bot, options={"code": "4"})
