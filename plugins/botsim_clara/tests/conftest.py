import asyncio
import json
import shutil
import subprocess
import sys
import tempfile
from contextlib import ExitStack
from itertools import count
from pathlib import Path

import pytest

import botsim_clara
from botsim_clara import launcher
from botsim_clara.folder import open_folder
from botsim_clara.options import PoolOptions
from botsim_clara.pool import PoolClient
from botsim_core import Session, TransportError

DEMO = Path(botsim_clara.__file__).parent / "demo"
SETTINGS = {
    "config.json": {
        "convo_dir": "convos/",
        "knowledge_dir": "knowledge/",
        "name": "Otto",
        "null_response": "Pardon?",
        "user": {"name": "Sam", "hobby": "chess"},
    },
    "feelings.json": [{"name": "mood", "val": 1}],
}
# What the findings on the demo advise.
MENDS = [
    ("convos/desk.convo", "; Hi", "; hi"),
    ("convos/desk.convo", "{delivery_fee}", "five pounds"),
    ("convos/till.json", "opening hours", "christmas break"),
    (
        "stories/clinic.story",
        "Q: it is\n    R: Then it is too",
        "Q: very near\n    R: Then it is too",
    ),
    ("stories/clinic.story", "Water it more.\n", "Water it more.\nQ:\n"),
]


@pytest.fixture
def write_bot(tmp_path):
    """Write a bot from file names and contents, of which all but text are written as JSON."""
    numbers = count()

    def write(files):
        root = tmp_path / f"bot-{next(numbers)}"
        for name, content in (SETTINGS | files).items():
            (root / name).parent.mkdir(parents=True, exist_ok=True)
            text = content if isinstance(content, str) else json.dumps(content, indent=1)
            (root / name).write_text(text, encoding="utf-8")
        return root

    return write


@pytest.fixture
def demo(tmp_path):
    return shutil.copytree(DEMO, tmp_path / "demo")


@pytest.fixture
def sound(tmp_path):
    """The demo, with its planted faults mended."""
    root = shutil.copytree(DEMO, tmp_path / "sound")
    for name, old, new in MENDS:
        text = (root / name).read_text(encoding="utf-8")
        assert old in text
        (root / name).write_text(text.replace(old, new), encoding="utf-8")
    return root


@pytest.fixture
def scratch(tmp_path, monkeypatch):
    folder = tmp_path / "scratch"
    folder.mkdir()
    monkeypatch.setattr(tempfile, "tempdir", str(folder))
    monkeypatch.setenv("TMPDIR", str(folder))
    return folder


@pytest.fixture
def serve(scratch):
    """Start a real Clara that the client under test does not own, and return its address."""

    def start(root):
        open_folder(root).copy_to(scratch)
        command = [sys.executable, "-P", "-X", "utf8", launcher.__file__, scratch]
        process = subprocess.Popen(command, stdin=subprocess.PIPE, stdout=subprocess.PIPE)
        return f"http://127.0.0.1:{int(stack.enter_context(process).stdout.readline())}"

    with ExitStack() as stack:
        yield start


@pytest.fixture
def talk():
    """Hold conversations with the real Clara. Return each one's last reply, or why it had none."""

    async def converse(root, conversations):
        client, endings = PoolClient(PoolOptions(processes=1), root), []
        try:
            for seed, messages in enumerate(conversations):
                conversation = await client.open(Session(id=f"user-{seed}", seed=seed))
                try:
                    *_, last = [await conversation.send(text) for text in messages]
                    endings.append(last.messages[0])
                except TransportError as error:
                    endings.append(str(error))
                await conversation.close()
        finally:
            await client.close()
        return endings

    return lambda root, *conversations: asyncio.run(converse(root, conversations))


@pytest.fixture
def run_bot(botsim, tmp_path):
    """Run a bot, and return the exit code, the summary and its error findings."""
    numbers = count()

    def run(*args):
        out = tmp_path / f"run-{next(numbers)}"
        result = botsim("run", *args, "--out", out, "--concurrency", 1)
        assert result.code != 2, result.err
        summary = json.loads((out / "summary.json").read_text(encoding="utf-8"))
        return result.code, summary, [f for f in summary["findings"] if f["severity"] == "error"]

    return run
