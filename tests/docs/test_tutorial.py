"""The tutorial can be followed step by step, and it and the README quote real output."""

import shlex
import shutil
from pathlib import Path

from installed import Install
from manual import ROOT, blocks


def apply(diff, path):
    before, after = (
        "".join(line[1:] for line in diff.splitlines(keepends=True) if line[0] != sign)
        for sign in "+-"
    )
    text = path.read_text(encoding="utf-8")
    assert text.count(before) == 1
    path.write_text(text.replace(before, after), encoding="utf-8")


def test_each_step_gives_the_output_that_follows_it(botsim, monkeypatch):
    Install(monkeypatch)
    results = []
    for kind, text in blocks(ROOT / "docs/tutorial.md"):
        if kind == "diff":
            apply(text, Path("my-bot.yaml"))
        elif kind == "text":
            assert text in results[-1].out
        else:
            for program, *args in map(shlex.split, text.splitlines()):
                if program == "cp":
                    shutil.copy(ROOT / args[0], args[1])
                elif program == "botsim" and "path/to/export" not in args:
                    results.append(botsim(*args))
    demo, before, _, after, compared = results
    assert (before.code, after.code, compared.code) == (1, 0, 0)
    for kind, text in blocks(ROOT / "README.md"):
        assert kind != "text" or text in demo.out
