import shutil
from pathlib import Path

import pytest

import botsim_dialogflow

DEMO = Path(botsim_dialogflow.__file__).parent / "cx/demo"


@pytest.fixture
def demo(tmp_path):
    """A copy of the demo agent, with its planted faults."""
    return shutil.copytree(DEMO, tmp_path / "bikes")


@pytest.fixture
def mended(demo):
    for name, wrong, right in (
        ("flows/Rental/pages/Confirm.json", "bike_type", "bike"),
        ("flows/Rental/pages/Details.json", "> 8", ">= 8"),
        ("flows/Repair/pages/Safety Check.json", '"Part"', '"End Session"'),
        ("entityTypes/bike/entities/en.json", '"town"', '"town", "cargo"'),
        ("intents/shop.hours/trainingPhrases/en.json", "can I pick up my bike", "do you open"),
    ):
        text = (demo / name).read_text()
        assert wrong in text
        (demo / name).write_text(text.replace(wrong, right))
    return demo
