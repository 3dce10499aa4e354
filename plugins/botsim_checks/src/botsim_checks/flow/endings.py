"""Turns that leave the user hanging: an open goodbye, a mute failure, a needless error."""

from collections.abc import Iterator

from botsim_checks.flow import wording
from botsim_checks.flow.survey import FlowCheck, Survey, is_internal, quoted
from botsim_core import (
    NO_MATCH,
    DesignedTurn,
    Finding,
    Language,
    Message,
    slots_read,
    tells_of_crash,
)


class OpenGoodbye(FlowCheck):
    """The bot takes leave, and goes on. It counts only in a design that ends elsewhere."""

    def findings(self, survey: Survey) -> Iterator[Finding]:
        if not any(route.move == "end" for route in survey.design.transitions):
            return
        for turn in survey.turns:
            if turn.node is None or not turn.sure or turn.problem == "not_emulated":
                continue
            for message in filter(wording.says_goodbye, turn.messages):
                last = turn.messages[-1]
                then = "keeps listening" if last is message else f"goes on with {quoted(last)}"
                yield survey.finding(
                    "open_goodbye",
                    message,
                    f"The bot says {quoted(message)} and does not end the conversation: it {then}.",
                    "End the conversation after this message.",
                    also=[turn.node.element],
                )


class SilentFailure(FlowCheck):
    """A webhook gives the only words of a turn, and nothing is said if it fails."""

    def findings(self, survey: Survey) -> Iterator[Finding]:
        told = set[str]()
        for turn in survey.turns:
            if turn.messages or turn.cards or turn.failed or not turn.calls:
                continue
            element, call = turn.calls[-1]
            # Only where a call may replace the design's words can the design hold some in reserve.
            is_handled = any("error" in event for event in call.errors)
            if (
                call.speaks
                and call.open
                and call.retracts
                and not is_handled
                and call.call not in told
            ):
                told.add(call.call)
                yield survey.finding(
                    "silent_failure",
                    element,
                    f"Only {survey.index.names.call(call.call)} speaks at {survey.name(element)}. "
                    "If it fails or is slow, the user gets no answer.",
                    "Give the bot something to say in that case: a handler for that failure, or a "
                    "fixed response that the call's own reply replaces.",
                    call.call,
                )


class NeedlessError(FlowCheck):
    """A message tells of a breakdown, and only in turns in which nothing can have failed.

    A run excuses the design's own words for a failure, so a misplaced one is found here.
    """

    def findings(self, survey: Survey) -> Iterator[Finding]:
        messages = survey.index.messages.values()
        errors = {m for m in messages if _tells_of_crash(m, survey.language)}
        plain: dict[Message, bool] = {}
        for turn in survey.turns if errors else ():
            for message in errors.intersection(turn.messages):
                # A question's prompt is no place for one, however the user came there.
                asks = turn.question is not None and message.owner == turn.question.element
                plain[message] = asks or (plain.get(message, True) and self._is_plain(survey, turn))
        for message in (message for message in messages if plain.get(message)):
            yield survey.finding(
                "needless_error",
                message,
                f"The bot says {quoted(message)} where nothing has failed: no webhook or custom "
                "code has a part in that turn.",
                "Say what belongs here, and keep these words for a call that fails.",
            )

    def _is_plain(self, survey: Survey, turn: DesignedTurn) -> bool:
        """An event or a test of a slot that the user did not fill may stand for a failure."""
        routes = list(filter(None, map(survey.index.transition, turn.trail)))
        tested = {slot for route in routes for slot in slots_read(route.condition)}
        outside = {slot for slot in tested - survey.index.user_slots if not is_internal(slot)}
        raised = any(route.event not in (None, NO_MATCH) for route in routes)
        # A user may ask about an error too.
        asked = turn.heard == "intent" and turn.question is None
        return turn.sure and not (turn.calls or outside or raised or asked)


def _tells_of_crash(message: Message, language: Language) -> bool:
    told = [tells_of_crash(template.source, language) for template in message.templates]
    return bool(told) and all(told)
