import re
import shutil
from pathlib import Path

from installed import Install

import botsim_core

PAGE = Path(__file__).parents[2] / "docs/guides/python.md"


def test_the_code_of_the_page_runs(botsim, monkeypatch):
    Install(monkeypatch)
    demo = botsim_core.installed_components()["parser"]["dialogflow-es"].demo
    shutil.copytree(demo.source, "export")
    names = {}
    for block in re.findall(r"```python\n(.*?)```", PAGE.read_text(), re.DOTALL):
        exec(block, names)
    assert (names["passed"], names["comparison"].exit_code) == (False, 0)
    assert names["summary"].verdict.exit_code == 0
