import io
import os
import signal
import sys
import threading
from pathlib import Path
from typing import NamedTuple

import pytest
from hypothesis import settings

from botsim_core.cli import main

pytest_plugins = ["rig"]

# A shell starts a background job with Ctrl-C ignored, which the processes under test would inherit.
if threading.current_thread() is threading.main_thread():
    signal.signal(signal.SIGINT, signal.default_int_handler)

settings.register_profile("quick", derandomize=True, deadline=None, database=None)
settings.load_profile("quick")


class Result(NamedTuple):
    code: int
    out: str
    err: str


@pytest.fixture
def botsim(tmp_path, monkeypatch, capsys):
    """Run the command line in this process, in an empty working folder."""
    monkeypatch.chdir(tmp_path)
    monkeypatch.setattr(sys, "path", list(sys.path))

    def run(*args, input=""):
        monkeypatch.setattr(sys, "stdin", io.StringIO(input))
        capsys.readouterr()
        with pytest.raises(SystemExit) as stop:
            main([str(arg) for arg in args])
        return Result(stop.value.code or 0, *capsys.readouterr())

    return run


@pytest.fixture(scope="session")
def corpus():
    """Other people's bots, which are not ours to ship."""
    if "BOTSIM_CORPUS" not in os.environ:
        pytest.skip("BOTSIM_CORPUS does not name a folder of real bots")
    return Path(os.environ["BOTSIM_CORPUS"]).resolve()
