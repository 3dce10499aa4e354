"""Turns that leave the user hanging: a goodbye that ends nothing, and a mute failure."""

from collections.abc import Iterator

from botsim_checks.flow import wording
from botsim_checks.flow.survey import FlowCheck, Survey, quoted
from botsim_core import Finding, quote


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
                    f"Only the webhook {quote(call.call)} speaks at {survey.name(element)}. If it "
                    "fails or is slow, the user gets no answer.",
                    "Give the bot something to say in that case: a handler for the webhook's "
                    "error, or a response that the webhook's own replaces.",
                    call.call,
                )
