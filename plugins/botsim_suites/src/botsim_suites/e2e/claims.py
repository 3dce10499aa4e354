"""What an end-to-end test says of one turn, held against the events of Rasa's tracker."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from typing import Any, NamedTuple, TypeAlias

from attrs import frozen

from botsim_core import find_pattern, name_hint, normalise, pattern_error, quote
from botsim_suites.data import listed
from botsim_suites.rules.values import is_same

Event: TypeAlias = Mapping[str, Any]
JUDGED = ("generative_response_is_relevant", "generative_response_is_grounded")
_VERBS = {"flow_started": "starts", "flow_completed": "completes", "flow_cancelled": "is cancelled"}
KINDS = (
    *_VERBS,
    *JUDGED,
    "action_executed",
    "bot_did_not_utter",
    "bot_uttered",
    "pattern_clarification_contains",
    "slot_was_not_set",
    "slot_was_set",
)
_SAYING = ("utter_name", "text_matches", "buttons", "text")
_KEYS = {
    **dict.fromkeys(
        (*_VERBS, "pattern_clarification_contains"),
        ("flow_id", "flow_ids", "flow_step_id", "operator"),
    ),
    **dict.fromkeys(("bot_uttered", "bot_did_not_utter"), _SAYING),
    **dict.fromkeys(("slot_was_set", "slot_was_not_set"), ("name", "value")),
}


class Demand(NamedTuple):
    """Some event `fits` or, unless it `is_wanted`, none does. `name` is what it is about.

    Attributes:
        is_final: Of the events that set the slot `name`, only the turn's last counts.
    """

    words: str
    fits: Callable[[Event], bool]
    name: str = ""
    is_wanted: bool = True
    is_about_words: bool = False
    is_final: bool = False

    def fitting(self, events: Sequence[Event]) -> list[int]:
        numbers = list(range(len(events)))
        if self.is_final:
            sets = _has("slot", "name", [self.name])
            numbers = [n for n in numbers if sets(events[n])][-1:]
        return [n for n in numbers if self.fits(events[n])]


@frozen
class Claim:
    kind: str
    value: Any
    line: int
    # It is one of a step's `assertions`, and not a step of the older form.
    is_assertion: bool = True

    @property
    def details(self) -> Mapping[str, Any]:
        return self.value if isinstance(self.value, Mapping) else {}

    @property
    def flows(self) -> list[str]:
        """The flows that it names."""
        own = self.details
        named = own.get("flow_ids", own.get("flow_id")) if own else self.value
        return [str(name) for name in listed(named)]

    @property
    def slots(self) -> list[Mapping[str, Any]]:
        return [s if isinstance(s, Mapping) else {"name": s} for s in listed(self.value)]

    def slips(self) -> Iterator[str]:
        """Yield what is so written that a part of it would go unchecked."""
        known = _KEYS.get(self.kind)
        for own in self.slots if self.kind.startswith("slot_") else [self.details]:
            for key in (key for key in own if known and key not in known):
                yield f"{self.kind} has no key {quote(key)}. {name_hint(key, known or ())}".strip()
        if problem := pattern_error(str(self.details.get("text_matches") or "")):
            yield f"`text_matches` has a broken pattern: {problem}"

    def demands(self) -> Iterator[Demand]:
        kind = self.kind
        if kind in _VERBS:
            for flows in self._alternatives():
                words, fits = (
                    f"the flow {' or '.join(map(quote, flows))} {_VERBS[kind]}",
                    _has(kind, "flow_id", flows),
                )
                yield Demand(words, fits, flows[0])
                if step := str(self.details.get("flow_step_id") or ""):
                    yield Demand(f"{words} at the step {quote(step)}", _at(step, fits), flows[0])
        elif kind == "action_executed":
            name = str(self.value)
            yield Demand(f"the bot runs {quote(name)}", _has("action", "name", [name]), name)
        elif kind.startswith("slot_"):
            is_wanted = kind == "slot_was_set"
            for slot in self.slots:
                # Rasa passes a value that was set and then refused as one that was not set.
                is_final = self.is_assertion and not is_wanted
                yield _slot(slot, is_wanted=is_wanted)._replace(is_final=is_final)
        elif kind.startswith("bot_"):
            yield from self._sayings(is_wanted=kind == "bot_uttered")
        elif kind == "pattern_clarification_contains":
            asks = _has("flow_started", "flow_id", ["pattern_clarification"])
            yield Demand("the bot asks which flow is meant", asks)
            for flows in self._alternatives():
                yield Demand(
                    f"the bot offers the flow {' or '.join(map(quote, flows))}",
                    _offers(flows, asks),
                )

    @property
    def is_any(self) -> bool:
        return str(self.details.get("operator")).lower() == "any"

    def _alternatives(self) -> list[list[str]]:
        """Return lists of flows, of each of which one is enough."""
        return [self.flows] if self.is_any and self.flows else [[name] for name in self.flows]

    def _sayings(self, *, is_wanted: bool) -> Iterator[Demand]:
        own, verb = self.details, "sends" if is_wanted else "does not send"
        tests: list[tuple[str, Callable[[Event], bool]]] = []
        if name := str(own.get("utter_name") or ""):
            tests.append((name, lambda e: (e.get("metadata") or {}).get("utter_action") == name))
        if text := own.get("text"):
            tests.append((quote(text), lambda e: normalise(e.get("text") or "") == normalise(text)))
        if pattern := str(own.get("text_matches") or ""):
            tests.append((f"words that match {quote(pattern)}", lambda e: _matches(pattern, e)))
        if buttons := _buttons(own.get("buttons")):
            titles = ", ".join(quote(title) for title, _ in buttons)
            if is_wanted:
                # Further buttons may follow those that a test lists.
                tests.append(
                    (f"the buttons {titles}", lambda e: _shown(e)[: len(buttons)] == buttons)
                )
            else:
                tests.append((f"any of the buttons {titles}", lambda e: _has_any(buttons, e)))
        for what, test in tests:
            yield Demand(
                f"the bot {verb} {what}",
                lambda event, test=test: event.get("event") == "bot" and test(event),  # type: ignore[misc]
                name if what == name else "",
                is_wanted,
                is_about_words=what != name,
            )


def _has(kind: str, key: str, names: Sequence[str]) -> Callable[[Event], bool]:
    return lambda event: event.get("event") == kind and event.get(key) in names


def _at(step: str, fits: Callable[[Event], bool]) -> Callable[[Event], bool]:
    """Rasa numbers a step that has no id, and an emulator tells only what follows that number."""

    def is_there(event: Event) -> bool:
        own = str(event.get("step_id"))
        return fits(event) and bool(re.fullmatch(rf"((.*_)?\d+_)?{re.escape(own)}", step))

    return is_there


def _offers(flows: Sequence[str], asks: Callable[[Event], bool]) -> Callable[[Event], bool]:
    """Tests name the flows by their ids or, in earlier releases, by their names."""

    def spelt(names: Sequence[Any]) -> set[str]:
        return {normalise(re.sub("[_-]", " ", str(name))) for name in names}

    def has_one(event: Event) -> bool:
        own = event.get("metadata") or {}
        offered = [*listed(own.get("names")), *listed(own.get("clarification_ids"))]
        return asks(event) and not spelt(flows).isdisjoint(spelt(offered))

    return has_one


def _slot(slot: Mapping[str, Any], *, is_wanted: bool) -> Demand:
    name = str(slot.get("name"))

    def fits(event: Event) -> bool:
        if event.get("event") != "slot" or event.get("name") != name:
            return False
        if "value" in slot:
            return is_same(event.get("value"), slot["value"])
        return is_wanted or event.get("value") is not None

    value = f" to {quote(str(slot['value']))}" if "value" in slot else ""
    return Demand(
        f"the slot {quote(name)} is {'' if is_wanted else 'not '}set{value}", fits, name, is_wanted
    )


def _matches(pattern: str, event: Event) -> bool:
    return find_pattern(pattern, event.get("text") or "") is not None


def _shown(event: Event) -> list[tuple[str, str]]:
    return _buttons((event.get("data") or {}).get("buttons"))


def _has_any(buttons: Sequence[tuple[str, str]], event: Event) -> bool:
    """A button that is given with no payload is known by its title."""
    return any(own in buttons or (own[0], "") in buttons for own in _shown(event))


def _buttons(buttons: Any) -> list[tuple[str, str]]:
    own = (button for button in listed(buttons) if isinstance(button, Mapping))
    return [(str(button.get("title")), str(button.get("payload") or "")) for button in own]
