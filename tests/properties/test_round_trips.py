"""What is stored is read back as it was."""

import json
import math
import tempfile
from collections.abc import Sequence
from pathlib import Path
from types import UnionType
from typing import Any, Literal, Union, get_args, get_origin, get_type_hints

import attrs
import pytest
import tomlkit
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from botsim_core import (
    Accepted,
    BotDesign,
    BotsimError,
    Episode,
    Expr,
    Goal,
    If,
    Mock,
    Overlay,
    Run,
)
from botsim_core.api.settings import Choice, Gates, RunSettings, Settings
from botsim_core.design.designfile import design_data
from botsim_core.design.overlay import read_overlay, write_overlay
from botsim_core.io.records import json_line, to_json
from botsim_core.io.settings import NO_FILE, load_settings, storable
from botsim_core.runs.folder import count_goals

few = settings(max_examples=30, suppress_health_check=list(HealthCheck))
TEXT = st.text(max_size=6) | st.sampled_from(["a\r\nb", "\u2028", '"""', "\\", "1", "true", "\x1b"])
NUMBERS = st.integers(-(2**62), 2**62) | st.floats(allow_nan=False, allow_infinity=False)
# A bot can send half a surrogate pair.
SAID = TEXT | st.just("\ud83d")
SCALARS = st.none() | st.booleans() | NUMBERS | SAID
PLAIN = {
    str: SAID,
    int: st.integers(0, 99),
    float: st.floats(0, 1e9),
    bool: st.booleans(),
    type(None): st.none(),
    Any: SCALARS | st.lists(SCALARS, max_size=2) | st.dictionaries(SAID, SCALARS, max_size=2),
    Expr: st.recursive(st.builds(Expr, SAID), lambda own: st.builds(Expr, SAID, own, SCALARS)),
}


def any_of(kind, within=()):
    """Any value of a type, so that a new field is tried as soon as it is declared."""
    origin, args = get_origin(kind), get_args(kind)
    if kind in PLAIN:
        return PLAIN[kind]
    if origin is Literal:
        return st.sampled_from(args)
    if origin in (Union, UnionType):
        return st.one_of(any_of(a, within) for a in args if a is not If or within.count(If) < 2)
    if origin in (tuple, Sequence):
        return st.lists(any_of(args[0], within), max_size=2).map(tuple)
    if origin:
        return st.dictionaries(SAID, any_of(args[1], within), max_size=2)
    fields = {name: any_of(own, (*within, kind)) for name, own in get_type_hints(kind).items()}
    required = [field.name for field in attrs.fields(kind) if field.default is attrs.NOTHING]
    chosen = st.fixed_dictionaries({name: fields.pop(name) for name in required}, optional=fields)
    return chosen.map(lambda values: kind(**values))


@few
@given(any_of(BotDesign), any_of(Goal), any_of(Episode))
def test_a_run_folder(design, goal, episode):
    with tempfile.TemporaryDirectory() as folder:
        run = Run(folder)
        run.write("design.json", to_json(design_data(design)))
        run.write("goals.jsonl", json_line(goal))
        run.write("episodes.jsonl", json_line(episode))
        assert (run.design, count_goals(run).total()) == (design, 1)
        assert (list(run.goals()), list(run.episodes())) == ([goal], [episode])


def test_a_line_is_strict_json_with_no_default_in_it():
    goal = Goal(id="a", kind="flow", agenda=(), mocks={"call": (Mock(slots={"n": math.nan}),)})
    line = '{"id":"a","kind":"flow","agenda":[],"mocks":{"call":[{"slots":{"n":null}}]}}\n'
    assert json_line(goal) == line


def test_a_logged_line_may_hold_another_versions_key_but_no_wrong_value(tmp_path):
    line = {"id": "a", "outcome": "passed", "cause": None, "transcript": [], "later": 1}
    run = Run(tmp_path)
    run.write("episodes.jsonl", f"{json.dumps(line)}\n{json.dumps(line | {'turns': []})}\n")
    episodes = run.episodes()
    assert next(episodes).outcome == "passed"
    with pytest.raises(BotsimError, match="line 2: turns: expected a whole number"):
        next(episodes)


def tables(values):
    return st.dictionaries(TEXT, values, max_size=2)


TEXTS = st.lists(TEXT, max_size=2).map(tuple)
ACCEPTED = st.builds(Accepted, id=TEXT, reason=TEXT.map("Known: {}".format))
OVERLAYS = st.builds(
    Overlay,
    small_talk=TEXTS,
    dropped_paraphrases=TEXTS,
    wordings=tables(TEXTS),
    acts=tables(TEXT),
    values=tables(TEXTS),
    templates=tables(st.tuples(TEXT.map("{} {{value}}".format))),
    paraphrases=tables(TEXTS),
    accepted=st.lists(ACCEPTED, max_size=2).map(tuple),
)


@few
@given(st.lists(OVERLAYS, min_size=1, max_size=3))
def test_an_overlay_that_is_written_again_and_again(overlays):
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "overlay.toml")).write_text("# Ours.\n")
        for overlay in overlays:
            write_overlay(path, overlay)
            assert read_overlay(path) == overlay
        assert "# Ours." in path.read_text(encoding="utf-8")


OPTIONS = st.dictionaries(
    st.sampled_from(["url", "options", "a.b"]), NUMBERS | st.booleans() | st.text('a=["\\\n')
)
CHOICES = st.builds(Choice, name=st.none() | st.just("own"), options=OPTIONS)
RUNS = st.builds(
    RunSettings,
    seed=st.integers(-9, 2**62),
    episodes=st.none() | st.integers(1, 9),
    shrink=st.none() | st.booleans(),
    timeout=st.floats(0.1, 1e9),
    overlay=st.just(str(Path("own.toml").resolve())),
)


@few
@given(
    st.builds(
        Settings,
        run=RUNS,
        client=CHOICES,
        nlu=CHOICES,
        gates=st.builds(Gates, min_passed=st.floats(0, 1)),
    )
)
def test_settings_in_a_manifest_and_in_a_file(chosen):
    stored = json.loads(to_json(storable(chosen)))
    assert load_settings(NO_FILE, stored=stored) == chosen
    with tempfile.TemporaryDirectory() as folder:
        (path := Path(folder, "botsim.toml")).write_text(tomlkit.dumps(stored), encoding="utf-8")
        assert load_settings(path) == chosen
