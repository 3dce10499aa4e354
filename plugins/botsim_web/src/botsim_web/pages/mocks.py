"""What the bot gets from outside: the replies of its webhooks, and its caller's parameters."""

import json
import re
from typing import Any

import streamlit as st

from botsim_core import capital, plural
from botsim_web.pages.client import Refusal
from botsim_web.pages.corrections import Corrections
from botsim_web.pages.look import Data, note, show

_COMPARISONS = {
    "is": "is",
    "one_of": "is one of",
    "not": "is not",
    "over": "is over",
    "at_least": "is at least",
    "under": "is under",
    "at_most": "is at most",
    "contains": "contains",
    "matches": "matches",
}
_NUMBER = re.compile(r"-?(0|[1-9][0-9]{0,14})(\.[0-9]{1,15})?")
_SPARE_CONDITIONS = 2
_HOW = 'true, false and numbers are read as such. Write "42" in quotes to give it as text.'


def typed(text: str) -> Any:
    """Read a value as it was most likely meant. A code such as 0042 stays text."""
    if text.lower() in ("true", "false") or _NUMBER.fullmatch(text):
        return json.loads(text.lower())
    if text.startswith(("[", "{", '"')):
        try:
            return json.loads(text)
        except (ValueError, RecursionError):
            raise Refusal(f"{text:.80} begins like JSON, and is not. Check its quotes.") from None
    return text


def written(value: Any) -> str:
    """Return the text that `typed` reads as this value."""
    is_plain = isinstance(value, str) and value.isprintable() and value[:1] not in ' [{"'
    if is_plain and value == value.strip() == typed(value):
        return str(value)
    return json.dumps(value, ensure_ascii=False)


def read_entries(lines: list[str]) -> Data:
    """Read lines of `name = value`. One with no value is left out."""
    entries = {}
    for line in lines:
        name, sign, text = (part.strip() for part in line.partition("="))
        if not name or not sign:
            raise Refusal(f'Write the line "{line:.80}" as a name, an equals sign and a value.')
        if text and name in entries:
            raise Refusal(f'"{name:.80}" is given twice. Keep one of its lines.')
        if text:
            entries[name] = typed(text)
    return entries


def _lines(entries: Data) -> list[str]:
    return [f"{name} = {written(value)}" for name, value in entries.items()]


def call_of(mock: Data) -> str:
    return f"{mock['webhook']}/{mock['tag']}" if mock["tag"] else str(mock["webhook"])


def _conditions(mock: Data) -> list[tuple[str, str, str]]:
    rows = []
    for slot, wanted in mock["when"].items():
        if isinstance(wanted, dict):
            rows += [
                (slot, how, str(bound) if how in ("contains", "matches") else written(bound))
                for how, bound in wanted.items()
            ]
        elif isinstance(wanted, list):
            rows.append((slot, "one_of", ", ".join(map(written, wanted))))
        else:
            rows.append((slot, "is", written(wanted)))
    return rows


def read_conditions(rows: list[tuple[str | None, str, str]]) -> Data:
    when: Data = {}
    for slot, how, text in rows:
        if bool(slot) != bool(text):
            raise Refusal("A condition needs both a name and a value. Fill in or empty the row.")
        if not slot:
            continue
        wanted: Any = {how: text if how in ("contains", "matches") else None}
        if how == "one_of":
            wanted = [typed(part.strip()) for part in text.split(",") if part.strip()]
        elif wanted[how] is None:
            wanted = typed(text) if how == "is" else {how: typed(text)}
        if slot in when:
            if how in ("is", "one_of") or not isinstance(when[slot], dict) or how in when[slot]:
                raise Refusal(f'Two conditions on "{slot}" clash. Keep one, or use "is one of".')
            wanted = when[slot] | wanted
        when[slot] = wanted
    return when


def _described(mock: Data) -> tuple[str, str]:
    tests = (f'"{slot}" {_COMPARISONS[how]} {text}' for slot, how, text in _conditions(mock))
    when = f"If {' and '.join(tests)}" if mock["when"] else "In all other cases"
    if mock["error"]:
        return when, f'it fails with "{mock["error"]}"'
    return when, f"it sets {', '.join(_lines(mock['slots'])) or 'nothing of yours'}"


def replies(editor: Corrections, wanted: dict[str, list[str]]) -> None:
    """`wanted` has, by call, the slots for whose values parts of the bot wait."""
    calls, mocks, noun = editor.review["calls"], editor.overlay["mocks"], editor.nouns["call"]
    if not (names := list(dict.fromkeys([*calls, *map(call_of, mocks)]))):
        note(f"This bot calls no {noun}.")
        return
    st.caption(
        f"BotSIM makes up the reply of each {noun} that is not really called. Give your own where "
        "it matters. The first whose conditions hold is used."
    )
    left, right = st.columns(2, gap="medium")
    with right:
        listed = sorted(mocks, key=lambda mock: (call_of(mock), not mock["when"]))
        rows = [(call_of(mock), "{}, {}.".format(*_described(mock))) for mock in listed]
        show("rows", rows) if rows else note("You have given no reply yet.")
    name = left.selectbox(capital(noun), names, key=editor.choice("call", names))
    own = [mock for mock in mocks if call_of(mock) == name]
    place = left.selectbox(
        "Reply",
        [-1, *range(len(own))],
        format_func=lambda n: _described(own[n])[0] if n >= 0 else "A new reply",
        key=editor.key("reply", name, own),
    )
    call = calls.get(name, {"sets": [], "errors": [], "tool": False})
    with left:
        _reply(editor, name, call | {"sets": wanted.get(name) or call["sets"]}, own, place)


def _reply(editor: Corrections, name: str, call: Data, own: list[Data], place: int) -> None:
    blank: Data = {"webhook": name, "tag": "", "when": {}, "slots": {}, "error": None}
    old, of = own[place] if place >= 0 else blank, (name, place, own)
    with st.form("reply", border=False):
        # What the slots hold at a tool's call is not known, so its mock has no condition.
        rows = [] if call["tool"] else _condition_fields(editor, old, of)
        errors = list(dict.fromkeys(filter(None, [*call["errors"], old["error"]])))
        error = ""
        if errors:
            error = st.selectbox(
                "Then",
                ["", *errors],
                ["", *errors].index(old["error"] or ""),
                lambda event: f'It fails with "{event}"' if event else "It answers",
                key=editor.key("error", of),
            )
        given = _lines(old["slots"]) or [f"{slot} = " for slot in call["sets"]]
        label = f"{capital(plural(editor.nouns['slot']))} that it sets, one a line"
        lines = editor.lines(label, given, of, placeholder="verified = true", help=_HOW)
        with st.container(horizontal=True):
            save = st.form_submit_button("Save the reply", type="primary")
            remove = st.form_submit_button("Remove", type="tertiary", disabled=place < 0)
    if remove:
        editor.save(remove={"mocks": [old]})
    if save:
        slots = {} if error else read_entries(lines)
        new = old | {"when": read_conditions(rows), "slots": slots, "error": error or None}
        if not error and not slots:
            raise Refusal("Give a value that the reply sets, as in: verified = true")
        if any(mock is not old and mock["when"] == new["when"] for mock in own):
            raise Refusal("Another reply has these very conditions. Choose that one under Reply.")
        editor.save(add={"mocks": [new]}, remove={"mocks": [old] * (place >= 0)})


def _condition_fields(editor: Corrections, mock: Data, of: object) -> list[Any]:
    returned = (slot for call in editor.review["calls"].values() for slot in call["sets"])
    slots = list(dict.fromkeys([*editor.review["slots"], *returned, *mock["when"]]))
    show("label", "If", "Leave these empty for the reply in all other cases.")
    rows, hidden = [], "collapsed"
    for n, (slot, how, text) in enumerate(
        [*_conditions(mock), *[("", "is", "")] * _SPARE_CONDITIONS], 1
    ):
        first, second, third = st.columns([4, 3, 3])
        options: Data = {"label_visibility": hidden}
        chosen = first.selectbox(
            f"Name {n}",
            ["", *slots],
            ["", *slots].index(slot),
            lambda name: name or "No condition",
            editor.key("if", of, n),
            **options,
        )
        comparison = second.selectbox(
            f"Comparison {n}",
            list(_COMPARISONS),
            list(_COMPARISONS).index(how),
            _COMPARISONS.__getitem__,
            editor.key("how", of, n),
            **options,
        )
        value = third.text_input(f"Value {n}", text, key=editor.key("is", of, n), **options)
        rows.append((chosen, comparison, str(value).strip()))
    return rows


def parameters(editor: Corrections) -> None:
    old = editor.overlay["parameters"]
    st.caption("What your app or phone system tells the bot before the first message.")
    with st.form("parameters", border=False, width=560):
        label = "Session parameters, one a line"
        lines = editor.lines(label, _lines(old), "", placeholder="channel = app", help=_HOW)
        save = st.form_submit_button("Save the parameters", type="primary")
    if save:
        editor.save(set={"parameters": dict.fromkeys(old) | read_entries(lines)})
