"""Rasa Pro's end-to-end test cases, in the form with `assertions` and in the older one."""

import json
from collections.abc import Iterator, Mapping
from pathlib import Path
from typing import Any

from botsim_core import BotsimError, Goal, Mock, YamlMap, name_hint, read_yaml
from botsim_suites.bot import Bot
from botsim_suites.data import json_data, listed
from botsim_suites.e2e.claims import JUDGED, KINDS, Claim
from botsim_suites.e2e.player import UNPLAYED, EndToEnd, Turn
from botsim_suites.scripts.play import Script, unrunnable

# How many folders up a `conftest.yml` is looked for.
_LEVELS = 4
_PATTERNS = {
    "cancel_flow": "pattern_cancel_flow",
    "chitchat": "pattern_chitchat",
    "clarify": "pattern_clarification",
    "human_handoff": "pattern_human_handoff",
    "knowledge": "pattern_search",
    "repeat": "pattern_repeat_bot_messages",
    "skip_question": "pattern_skip_question",
}


def shared_files(path: Path) -> list[Path]:
    """Return the files whose fixtures a test file may use, the nearest last."""
    folders = path.absolute().parents[:_LEVELS][::-1]
    found = (folder / f"conftest.{end}" for folder in folders for end in ("yml", "yaml"))
    return [file for file in found if file.is_file()]


def read_cases(data: YamlMap, path: Path, label: str, bot: Bot) -> Iterator[Script]:
    files = [*map(read_yaml, shared_files(path)), data]
    fixtures = {
        str(name): {str(slot): value for item in _mappings(own) for slot, value in item.items()}
        for file in _mappings(files)
        for fixture in _mappings(file.get("fixtures"))
        for name, own in fixture.items()
    }
    for case in listed(data["test_cases"]):
        if not isinstance(case, YamlMap) or not isinstance(case.get("steps"), list):
            raise BotsimError(f"{label}: each of the `test_cases` needs a list of `steps`.")
        name, turns = str(case.get("test_case", f"line {case.line}")), list[Turn]()
        reasons = [_add(step, turns, label) for step in case["steps"]]
        wanted = [str(fixture) for fixture in listed(case.get("fixtures"))]
        reasons += (f"no file beside it has the fixture {n}" for n in wanted if n not in fixtures)
        claims = [claim for turn in turns for claim in turn.claims if claim.kind not in JUDGED]
        reasons += (f"in line {c.line}, {slip}" for c in claims for slip in c.slips())
        reasons += (f"line {c.line} names nothing to check" for c in claims if not [*c.demands()])
        reasons += ["it expects nothing"] * (not any(turn.claims for turn in turns))
        if reason := next(filter(None, reasons), ""):
            yield unrunnable(name, label, reason, case.line)
            continue
        slots = json_data({slot: v for n in wanted for slot, v in fixtures[n].items()})
        stubs = dict(_stubs(data.get("stub_custom_actions"), name))
        goal = Goal(id="", kind="flow", agenda=(), slots=slots)
        has_metadata = "metadata" in case or any("metadata" in step for step in case["steps"])
        yield Script(
            name=name,
            file=label,
            line=case.line,
            steps=EndToEnd(turns, label, has_fixtures=bool(slots), has_metadata=has_metadata),
            content=json.dumps(
                [json_data(case), slots, json_data(data.get("stub_custom_actions"))]
            ),
            # An emulator has no language model, so it takes the commands from the test.
            mocks={**stubs, "$expected": tuple(_expectations(turns))},
            plan=lambda ways, goal=goal: goal,  # type: ignore[misc]
        )


def _expectations(turns: list[Turn]) -> Iterator[Mock]:
    """Later turns may show what a message meant: its flow, or the value that it corrects."""
    own = [turn.expected() for turn in turns]
    for number, now in enumerate(own, 1):
        later = [name for then in own[number - 1 :] for name in then["responses"]]
        slots = own[number]["slots"] if own[number:] else {}
        yield Mock(slots=now | {"next_slots": slots, "later_responses": later})


def _mappings(value: Any) -> list[Mapping[Any, Any]]:
    return [item for item in listed(value) if isinstance(item, Mapping)]


def _stubs(stubs: Any, case: str) -> Iterator[tuple[str, tuple[Mock, ...]]]:
    """A stub named `CASE::ACTION` is for one case, and goes before one for all."""
    named = [(str(key), stub) for own in _mappings(stubs) for key, stub in own.items()]
    for key, stub in sorted(named, key=lambda pair: "::" in pair[0]):
        owner, _, action = key.rpartition("::")
        if owner in ("", case) and isinstance(stub, Mapping):
            events = _mappings(stub.get("events"))
            slots = {
                str(event.get("name")): json_data(event.get("value"))
                for event in events
                if event.get("event") == "slot"
            }
            others = [str(event.get("event")) for event in events if event.get("event") != "slot"]
            said = json_data(_mappings(stub.get("responses")))
            yield action, (Mock(slots=slots | {"$messages": said, UNPLAYED: others}),)


def _add(step: Any, turns: list[Turn], label: str) -> str:
    """Take a step in, or return why the test cannot be run."""
    if not isinstance(step, YamlMap):
        raise BotsimError(f"{label}: a test's step must be keys and values, not {step!r:.60}.")
    if "user" in step:
        text = str(step["user"]).lower() if isinstance(step["user"], bool) else step["user"]
        is_ordered = step.get("assertion_order_enabled") is True
        turns.append(Turn("" if text is None else str(text), step.line, is_ordered))
    elif not turns:
        return "it begins with the bot's words, and a client begins with a message"
    for assertion in listed(step.get("assertions")):
        if not isinstance(assertion, YamlMap):
            raise BotsimError(f"{label}:{step.line}: an assertion must be a key and its value.")
        for kind, value in assertion.items():
            if kind not in KINDS:
                hint = name_hint(str(kind), KINDS)
                raise BotsimError(
                    f"{label}:{assertion.line}: there is no assertion {kind!r}. {hint}"
                )
            turns[-1].claims.append(Claim(kind, json_data(value), assertion.line))
    for key, value in step.items():
        if key in ("utter", "bot"):
            said = {"utter_name" if key == "utter" else "text": str(value)}
            turns[-1].claims.append(Claim("bot_uttered", said, step.line))
        elif key in ("slot_was_set", "slot_was_not_set"):
            turns[-1].claims.append(Claim(key, list(_slots(value)), step.line, is_assertion=False))
        elif key == "commands":
            _commands(value, turns[-1])
        elif "user" not in step:
            return f"BotSIM cannot run the step `{key}`, in line {step.line}"
    return ""


def _slots(given: Any) -> Iterator[dict[str, Any]]:
    """The older form has `SLOT: VALUE`, or a bare name."""
    for item in listed(given):
        if isinstance(item, Mapping):
            yield from ({"name": str(name), "value": json_data(v)} for name, v in item.items())
        else:
            yield {"name": str(item)}


def _commands(commands: Any, turn: Turn) -> None:
    turn.has_commands = True
    for command in listed(commands):
        for kind, value in command.items() if isinstance(command, Mapping) else [(command, None)]:
            if kind in ("set_slot", "correct_slot"):
                for slot in _slots(value):
                    if slot.get("value", "") is None:
                        turn.cleared.append(slot["name"])
                    else:
                        turn.slots[slot["name"]] = slot.get("value")
            elif name := value if kind == "start_flow" else _PATTERNS.get(str(kind)):
                turn.flows.append(str(name))
                turn.options += map(str, listed(value) if kind == "clarify" else ())
