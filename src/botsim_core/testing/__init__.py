"""The conformance kit, which `docs/reference/conformance.md` describes. PYTEST_DONT_REWRITE

A test module loads it with `pytest_plugins = ["botsim_core.testing"]`. It has no pytest entry
point, so a run that does not ask for it never imports it.
"""

from pathlib import Path
from typing import Any

import pytest

from botsim_core.testing.kinds import CHECKS, Checker
from botsim_core.testing.sample import SAMPLE

__all__ = [
    "SAMPLE",
    "check_check",
    "check_client",
    "check_executor",
    "check_goal_source",
    "check_language",
    "check_nlg",
    "check_nlu",
    "check_package",
    "check_paraphraser",
    "check_parser",
    "check_policy_rule",
    "check_reporter",
    "check_user",
]


def _fixture(kind: str) -> Any:
    def checker(request: pytest.FixtureRequest, tmp_path: Path) -> Checker:
        return Checker(kind, request.param, tmp_path)

    checker.__doc__ = f"Run the test once for each check that BotSIM has for any {kind}."
    name = f"check_{kind.replace(' ', '_')}"
    return pytest.fixture(checker, name=name, params=list(CHECKS[kind]))


check_package = _fixture("package")
check_parser = _fixture("parser")
check_client = _fixture("client")
check_goal_source = _fixture("goal source")
check_user = _fixture("user")
check_check = _fixture("check")
check_language = _fixture("language")
check_nlu = _fixture("nlu")
check_nlg = _fixture("nlg")
check_policy_rule = _fixture("policy rule")
check_paraphraser = _fixture("paraphraser")
check_embedder = _fixture("embedder")
check_reporter = _fixture("reporter")
check_executor = _fixture("executor")
