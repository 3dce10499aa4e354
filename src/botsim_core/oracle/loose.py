"""The oracle for a `loose` design: a dialog must open, take each answer, and end in success."""

from attrs import evolve

from botsim_core.api.element import Element
from botsim_core.api.episode import INTENT_CAUSES, Doubt, Fault
from botsim_core.oracle.oracle import Oracle
from botsim_core.simulate.matching.replies import OPENER
from botsim_core.simulate.tracking.interpretation import Departure, Interpretation
from botsim_core.simulate.tracking.misrecognition import Exchange
from botsim_core.text.words import quote

_SYNONYMS = "the two listed answers may be words for one value"


class LooseOracle(Oracle):
    """Makes a fault of each departure that the tracker came across."""

    def judge(self, heard: Interpretation) -> list[Fault]:
        return [self.graded(self._fault(found), found.at) for found in heard.departures]

    def graded(self, fault: Fault, exchange: Exchange) -> Fault:
        return evolve(
            fault,
            severity="warning" if fault.doubt else "error",
            analytics_only=fault.doubt == Doubt.GENERATED and fault.cause in INTENT_CAUSES,
            said=exchange.act.text,
            line=exchange.line,
        )

    def _fault(self, found: Departure) -> Fault:
        doubt = _SYNONYMS if found.unsure else ""
        misheard = found.cause in (*INTENT_CAUSES, "entity_missed")
        if misheard and found.at.act.source == "generated":
            doubt = Doubt.GENERATED
        return Fault(
            cause=found.cause,
            severity="error",
            element=found.element,
            subject=found.subject,
            value=found.value,
            observed=found.observed,
            doubt=doubt,
            advice=self._advice(found),
        )

    def _advice(self, found: Departure) -> tuple[str, ...]:
        """The general advice speaks of routes and nodes, which an act map does not have."""
        said, about = quote(found.at.act.text), found.about
        reply = quote(found.observed if found.quoted is None else found.quoted)
        node = self.index.nodes.get(Element(found.element).name)
        dialog = node.dialog if node else ""
        match found.cause:
            case "webhook_failed" if about:
                return (
                    f"In the dialog {dialog} the bot reported a failure: {quote(about)}.",
                    "Mend what failed or, if nothing did, list it under small_talk in the overlay.",
                )
            case "entity_missed":
                return (
                    f"The bot refused {said} for {about}, and said {reply}.",
                    f"Make the bot take {quote(found.value)} or, if it is not valid, revise the "
                    "ontology.",
                )
            case "wrong_route":
                return (
                    f"In the dialog {dialog} the bot said {reply}, which the act map has only for "
                    f"{about}.",
                    f"Keep the bot in {dialog} or, if that step belongs to it, add its acts there.",
                )
            case "wrong_message":
                did = "began" if about == OPENER else "left"
                return (
                    f"After {said} the bot {did} the dialog {dialog} with {reply}, and no {about}.",
                    f"Restore the message or, if these words are meant, list them under {about}.",
                )
        return ()
