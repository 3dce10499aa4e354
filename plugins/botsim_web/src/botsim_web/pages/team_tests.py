"""The team's own rules and scripted tests: what they hold, how they did, and an editor."""

from collections import Counter
from functools import partial
from typing import Any, NoReturn
from urllib.parse import quote

import streamlit as st

from botsim_web.pages import side_jobs, widgets
from botsim_web.pages.actions import action
from botsim_web.pages.client import Refusal
from botsim_web.pages.context import PageContext
from botsim_web.pages.look import Data, counted, note, refusals, show

_LISTED = 100
_STATES = {
    "failed": "failed",
    "untested": "not tested",
    None: "not run yet",
    "passed": "passed",
    "skipped": "in another language",
}
_EXAMPLE = """\
# A rule holds in every conversation.
rules:
  - name: No promises
    never: {says: [guaranteed, we promise]}

# A test is one conversation.
tests:
  - name: A greeting gets a reply
    steps:
      - user: hello
        expect: {says: "*"}
"""
_HELP = """\
rules:
  - name: At most ten nights
    when: {says: I have reserved}
    always: {slots: {nights: {max: 10}}}
  - name: Confirm before cancelling
    when: {call: cancel_booking}
    after: {user_says: yes}
  - name: Charge only once
    never_twice: {call: charge}
  - name: A booking takes six turns
    when: {intent: book_hotel}
    within: {turns: 6}

tests:
  - name: A long stay goes to a person
    steps:
      # A simulated user gets this far.
      - simulate: {until: nights}
      - user: "20"
        expect: {says: our team}
        never: {says: I have reserved}
"""


def page(context: PageContext) -> None:
    context.heading(
        "Tests",
        "Tell BotSIM what no export says: rules that must hold in every conversation, and scripted "
        "conversations. Every run uses them, and tries to break each rule.",
    )
    side_jobs.require(context, "tests")
    path = f"/projects/{context.project['id']}/tests"
    suite = context.api.get(path)
    left, right = st.columns(2, gap="large")
    with left, refusals():
        _results(context, path, suite)
    with right:
        write, upload = st.tabs(["Write", "Upload"])
        with write, refusals():
            _editor(context, path, [file["name"] for file in suite["files"]])
        with upload:
            _upload(context, path)


def keep_finding(context: PageContext, run: Data, finding: Data) -> None:
    """Draw the button that makes a test of a run's finding, if one can be made."""
    is_played = run["number"] and finding["episode"] and not finding["element"].startswith("test:")
    if not is_played or context.api.get("/features")["tests"]:
        return
    kept: dict[Any, str] = st.session_state.setdefault("findings-kept", {})
    if (key := (run["id"], finding["id"])) in kept:
        note(f'Saved as the test "{kept[key]}". It fails until this is fixed.', "passed")
        return
    work = partial(context.api.post, f"/runs/{run['id']}/tests", finding=finding["id"])
    help = "Every later run then plays this conversation."
    if test := action("Keep it as a test", work, name=str(key), waiting="Saving…", help=help):
        kept[key] = test["name"]
        st.rerun()


def _tell(place: str, text: str) -> NoReturn:
    st.session_state[f"told-{place}"] = text
    st.rerun()


def _told(place: str) -> None:
    """Show what was done, below its button. Nothing else moves when that goes again."""
    with st.container():
        if text := st.session_state.pop(f"told-{place}", None):
            note(text, "passed")


def _results(context: PageContext, path: str, suite: Data) -> None:
    if not suite["files"]:
        note("This bot has no rules or tests yet. Write some, upload yours, or save a chat as one.")
        st.page_link(context.pages["chat"], label="Go to Chat", icon=":material/arrow_forward:")
        return
    cases = [case for file in suite["files"] for case in file["cases"]]
    kinds, states = (Counter(case[key] for case in cases) for key in ("kind", "state"))
    st.subheader(f"{counted(kinds['rule'], 'rule')} and {counted(kinds['test'], 'test')}")
    told = ", ".join(f"{states[state]} {word}" for state, word in _STATES.items() if states[state])
    is_played = suite["number"] and states[None] < len(cases)
    show("aside", f"In run {suite['number']}: {told}." if is_played else "None has been run yet.")
    for file in (file for file in suite["files"] if file["problem"]):
        note(f"No run can begin until this is changed. {file['problem']}", "error")
    order = list(_STATES)
    cases.sort(key=lambda case: order.index(case["state"]))
    with st.container(height=480 if len(cases) > 7 else "content", border=False, gap=None):
        for number, case in enumerate(cases[:_LISTED]):
            show("team.case", case, _STATES[case["state"]])
            label, key = "See the finding", f"case-{number}"
            if case["finding"] and st.button(
                label, key=key, icon=":material/arrow_forward:", type="tertiary"
            ):
                context.go("findings", run=suite["run_id"], finding=case["finding"])
    if len(cases) > _LISTED:
        show("aside", f"These are the first {_LISTED}. The report of a run lists all.")
    with st.container(horizontal=True):
        if st.button("Go to Run", type="primary" if states[None] else "secondary"):
            context.go("run")
        widgets.download(context, "Download all", f"{path}/download", "tests.zip")
        check = partial(context.api.post, f"{path}/check")
        if suite := action("Check them", check, help="Do they still fit the newest export?"):
            if not any(file["problem"] for file in suite["files"]):
                _tell("list", "All rules and tests fit the newest export.")
            st.rerun()
    _told("list")


def _editor(context: PageContext, path: str, names: list[str]) -> None:
    state = st.session_state.setdefault(f"editor-{context.bot}", {"name": None, "drawn": 0})
    if state["name"] is None:
        state["name"] = next((n for n in names if n.endswith((".yaml", ".yml"))), "")
    # A file that was deleted in another tab stays open, so that its text can be copied.
    is_open = f"text-{context.bot}-{state['drawn']}" in st.session_state
    options = list(dict.fromkeys(["", *names, *[state["name"]] * is_open]))
    index = options.index(state["name"]) if state["name"] in options else 0
    key = f"file-{context.bot}-{state['drawn']}"
    name = st.selectbox("File", options, index, lambda name: name or "A new file", key=key)
    if name != state["name"] or not is_open:
        opened = _opened(context, path, name, is_first=not names)
        state |= opened | {"drawn": state["drawn"] + (name != state["name"])}
        if key != f"file-{context.bot}-{state['drawn']}":
            st.rerun()
    title = name or _file_name(
        st.text_input("Name", "rules.yaml" if not names else "", key=f"n{key}")
    )
    text = st.text_area(
        "Rules and tests",
        state["text"] or "",
        height=340,
        key=f"text-{context.bot}-{state['drawn']}",
        disabled=state["text"] is None,
        label_visibility="collapsed",
    )

    def save() -> Any:
        if not title:
            raise Refusal("Give the file a name.")
        return context.api.post(f"{path}/text", name=title, text=text, version=state["version"])

    def reopen(name: str | None, told: str) -> None:
        state.update(name=name, drawn=state["drawn"] + 1)
        _tell("editor", told)

    waiting = "Reading the rules and tests…"
    with st.container():
        is_closed = state["text"] is None
        saved = action("Save", save, waiting=waiting, type="primary", disabled=is_closed)
    if saved:
        reopen(title, f'Saved "{title}". The next run will use it.')
    if name in names:
        with st.container(horizontal=True):
            ending = name.rpartition("/")[2]
            widgets.download(context, "Download", f"{path}/download", ending, name=name)
            folder = name.partition("/")[0]
            for label, doomed in {"Delete the file": name, "Delete its folder": folder}.items():
                warning = f'"{doomed}" is deleted, with every rule and test in it.'
                address = f"{path}?name={quote(doomed, safe='')}"
                if widgets.delete_button(context, label, warning, address, f"{label}{doomed}"):
                    reopen(None, f'Deleted "{doomed}".')
                if folder == name:
                    break
    _told("editor")
    with st.expander("What can I write?"):
        show(
            "aside",
            "Words match as whole words, in any letter case, and * stands for anything. Beside "
            "says, you can look for user_says, button, intent, node, asks, call, args and slots.",
        )
        st.code(_HELP, language="yaml")


def _opened(context: PageContext, path: str, name: str, *, is_first: bool) -> Data:
    """The version stays that of this moment, so that saving cannot undo another's change."""
    if not name:
        return {"name": "", "text": _EXAMPLE if is_first else "rules:\n  - name: ", "version": ""}
    try:
        return dict(context.api.get(f"{path}/text", name=name))
    except Refusal:
        return {"name": name, "text": None, "version": ""}


def _file_name(typed: str) -> str:
    name = typed.strip()
    return f"{name}.yaml" if name and "." not in name else name


def _upload(context: PageContext, path: str) -> None:
    show(
        "aside",
        "BotSIM's own YAML, Botium convos, Dialogflow CX test cases, and Rasa's test stories and "
        "end-to-end tests all run as they are. Zip a folder of them.",
    )
    count = st.session_state.get("tests-added", 0)
    file = st.file_uploader("A file of tests, or a zip", key=f"tests-{context.bot}-{count}")
    replace = st.checkbox("Replace files of the same name")
    work = partial(context.api.upload, path, file, replace=str(replace).lower())
    waiting = "Reading the rules and tests…"
    if added := action("Add the tests", work, waiting=waiting, type="primary", disabled=not file):
        told = f"Added {counted(len(added['kept']), 'file')}. The next run will use them."
        if others := added["left_out"]:
            told += f" These hold no tests, and were left out: {', '.join(others[:10])}"
            told += f" and {len(others) - 10} more." if others[10:] else "."
        st.session_state["tests-added"] = count + 1
        editor = st.session_state[f"editor-{context.bot}"]
        editor["drawn"] += editor["name"] in added["kept"]
        _tell("upload", told)
    _told("upload")
