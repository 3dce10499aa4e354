"""Playing an end-to-end test, and telling a failure of the bot from one of the stand-ins."""

from collections.abc import Iterator, Mapping, Sequence
from typing import Any

from attrs import define, field, frozen

from botsim_core import PlayedTurn, quote
from botsim_suites.e2e.claims import JUDGED, Claim, Demand, Event
from botsim_suites.scripts.play import Play

# Under this name a stub has the kinds of its events that no emulator plays.
UNPLAYED = "$unplayed"


@define
class Turn:
    """A user's message and what must follow. `flows`, `slots` and `options` are its `commands`'."""

    text: str
    line: int
    is_ordered: bool
    claims: list[Claim] = field(factory=list)
    has_commands: bool = False
    flows: list[str] = field(factory=list)
    slots: dict[str, Any] = field(factory=dict)
    options: list[str] = field(factory=list)
    # The slots that its commands empty.
    cleared: list[str] = field(factory=list)

    def of_kind(self, kind: str) -> list[Claim]:
        return [claim for claim in self.claims if claim.kind == kind]

    def expected(self) -> dict[str, Any]:
        """Return what an emulator needs to know, to give the commands in the model's place."""
        flows = list(self.flows)
        for claim in self.of_kind("flow_started"):
            flows += claim.flows[: 1 if claim.is_any else None]
        offers = self.of_kind("pattern_clarification_contains")
        flows += ["pattern_clarification"] * bool(offers)
        said = [claim.details.get("utter_name") for claim in self.of_kind("bot_uttered")]
        named = (slot for claim in self.of_kind("slot_was_set") for slot in claim.slots)
        # A slot that is set to null has been reset by a flow, and was not given by the user.
        given = (slot for slot in named if slot.get("value", "") is not None)
        return {
            "flows": flows,
            "cancels": bool(self.of_kind("flow_cancelled")),
            "slots": {str(slot.get("name")): slot.get("value") for slot in given} | self.slots,
            "responses": [str(name) for name in said if name],
            "options": self.options or [name for claim in offers for name in claim.flows],
            "cleared": self.cleared,
        }


@frozen
class EndToEnd:
    turns: Sequence[Turn]
    file: str
    has_fixtures: bool
    has_metadata: bool

    async def play(self, play: Play) -> None:
        traits = play.talk.traits
        if self.has_fixtures and not traits.takes_slots:
            play.stop("the client cannot set the slots of the test's fixtures")
        for number, due in enumerate(self.turns):
            turn = await play.say(due.text)
            if (events := _events(turn)) is None:
                play.stop("the client does not tell the events of Rasa's tracker")
            if not turn.reply.data.get("guessed"):
                play.heard_rightly()
            earliest = 0
            for claim in due.claims:
                if claim.kind in JUDGED:
                    play.doubt(f"only a language model can judge {claim.kind} (line {claim.line})")
                start = earliest if due.is_ordered else 0
                for demand in claim.demands():
                    fitting = demand.fitting(events)
                    in_order = [n for n in fitting if n >= start]
                    if not (in_order if demand.is_wanted else not fitting):
                        play.excuse = next(self._excuses(play, demand, number), "")
                        is_late = fitting and demand.is_wanted
                        got = "that came earlier" if is_late else _instead(claim, demand, events)
                        play.fail(f"{self.file}:{claim.line}", demand.words, got)
                    earliest = max(earliest, *in_order[:1], 0)
            demands = [demand for claim in due.claims for demand in claim.demands()]
            # That something did not happen shows nothing where a stand-in may have kept it away.
            if demands and not any(demand.is_wanted for demand in demands):
                for reason in _stood_in(play, [turn]):
                    play.doubt(
                        f"{reason}, and line {due.line} expects only that something does not happen"
                    )
            play.confirm()

    def _excuses(self, play: Play, demand: Demand, number: int) -> Iterator[str]:
        """Yield why the bot may be right although a demand on this turn is not met."""
        turns, stubs = play.talk.turns, play.script.mocks.keys() - {"$expected"}
        if self.has_metadata:
            yield "the test's metadata cannot be sent"
        if not play.talk.traits.takes_mocks:
            if stubs:
                yield "the bot ran its real actions, and not the test's stubs"
            return
        yield from _stood_in(play, turns)
        data, last = play.last.reply.data, _events(play.last) or ()
        is_ours = any((event.get("metadata") or {}).get("stand_in") for event in last)
        is_assumed = demand.name and demand.name in data.get("assumed", ())
        if is_assumed or (demand.is_about_words and is_ours):
            yield "Rasa's own patterns and words differ between its releases"
        slot = (play.last.trace.node or "").rpartition("/")[2]
        if data.get("may_be_given") and self._may_have_given(slot, number):
            yield (
                f"an earlier message may hold a value for {quote(slot)} that the test does not name"
            )

    def _may_have_given(self, slot: str, number: int) -> bool:
        """A test that has its commands, or comes to the slot later, leaves nothing to guess."""
        is_exact = all(t.has_commands or t.text.startswith("/") for t in self.turns[: number + 1])
        later = [turn.expected() for turn in self.turns[number:]]
        comes = any(f"utter_ask_{slot}" in own["responses"] for own in later)
        return not (is_exact or comes or any(slot in own["slots"] for own in later[1:]))


def _stood_in(play: Play, turns: Sequence[PlayedTurn]) -> Iterator[str]:
    """Yield what an emulator had to make up in these turns."""
    if not play.talk.traits.takes_mocks:
        return
    events = [event for turn in turns for event in _events(turn) or ()]
    for name in (event.get("name") for event in events if event.get("event") == "action"):
        stubs = play.script.mocks.get(str(name), ())
        if name in play.bot.calls and not stubs:
            yield f"the test needs the real action {quote(str(name))}, or a stub for it"
        for kind in (kind for stub in stubs for kind in stub.slots.get(UNPLAYED, ())):
            yield f"the emulator does not play the event {kind} of the stub for {quote(str(name))}"
    for turn in (turn for turn in turns if turn.reply.data.get("guessed")):
        yield f"the test does not say which commands {quote(turn.said or '', 60)} gives"


def _instead(claim: Claim, demand: Demand, events: Sequence[Event]) -> str:
    """Return what happened, where the bot's words do not show it."""
    for event in reversed(events):
        if event.get("event") == "slot" == claim.kind[:4] and event.get("name") == demand.name:
            if event.get("value") is not None:
                return f"it was set to {quote(str(event['value']))}"
        elif event.get("event") == claim.kind and event.get("flow_id") == demand.name:
            return f"its last step was {event.get('step_id')}"
    return ""


def _events(turn: PlayedTurn) -> list[Event] | None:
    data = turn.reply.data
    events = data.get("events") if isinstance(data, Mapping) else None
    return [e for e in events if isinstance(e, Mapping)] if isinstance(events, list) else None
