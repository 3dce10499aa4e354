"""What users accepted with the first release stays accepted, whatever its words are today.

The overlays in `accepted` hold the ids that the first release gave to all that its platforms' own
lint found in the bots beside them. Most of these findings have no element, so that release made
their ids from their messages.
"""

import json
import tomllib
from pathlib import Path

import pytest

STORED = Path(__file__).parent / "accepted"


@pytest.mark.parametrize("bot", ["rasa", "es", "clara"])
def test_a_reworded_finding_is_still_accepted(botsim, bot):
    overlay = STORED / f"{bot}.overlay.toml"
    due = {item["id"] for item in tomllib.loads(overlay.read_text())["accepted"]}
    result = botsim("lint", str(STORED / bot), "--json", f"--set=run.overlay={overlay}")
    findings = json.loads(result.out)["findings"]
    assert {finding["id"] for finding in findings if finding["accepted"]} == due
