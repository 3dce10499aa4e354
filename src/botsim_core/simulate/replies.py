"""What a reply does, by the acts that a `loose` design gives its messages."""

from collections import defaultdict
from collections.abc import Iterator, Sequence

from attrs import define, field

from botsim_core.design.index import Index, Message
from botsim_core.design.model import Node, Question
from botsim_core.design.text import words
from botsim_core.simulate.nlu import NLU
from botsim_core.simulate.phrasing import changes_figures, contradicts, is_crash, is_filler
from botsim_core.simulate.sentences import Heard, Sentence, Sentences, Wording

OPENER, SUCCESS = "intent_success_message", "dialog_success_message"
MENU, FALLBACK, RETRY, CRASH = (
    "request_intent",
    "intent_failure_message",
    "retry",
    "runtime_failure",
)
ASKS = "request"


@define
class Reply:
    """One reply, as one dialog would mean it."""

    heard: list[Heard]
    # The acts that it holds in full, of this dialog and of the start.
    acts: set[str] = field(factory=set)
    # Those of which it holds a sentence that no other act of this dialog has.
    begun: set[str] = field(factory=set)
    # The questions that it may be putting, the likeliest first.
    asks: list[Question] = field(factory=list)
    # Other dialogs that it opens, ends or asks for, in words that this one lacks.
    foreign: list[str] = field(factory=list)
    unknown: list[str] = field(factory=list)
    crash: str = ""

    @property
    def text(self) -> str:
        return " ".join(heard.text for heard in self.heard)

    @property
    def is_idle(self) -> bool:
        """It neither asks nor ends nor refuses, so the real reply may be yet to come."""
        odd = self.asks or self.foreign or self.unknown or self.crash
        return not odd and SUCCESS not in self.begun and self.acts <= {OPENER, "small_talk"}


class Replies:
    """Is shared by all conversations of a run."""

    def __init__(self, index: Index, nlu: NLU) -> None:
        self.index = index
        self.nlu = nlu
        self.sentences = Sentences(index)
        # By dialog and act, the node at which it stands.
        self.nodes: dict[tuple[str, str], Node] = {}
        self._role: dict[Message, tuple[str, str]] = {}
        for message in index.messages.values():
            kind, _, name = message.owner.partition(":")
            name = index.transitions[name].source if kind == "transition" else name
            node = index.asked_at.get(name) or index.nodes[name]
            act = message.act or (ASKS if kind == "question" else "small_talk")
            self._role[message] = node.dialog, act
            self.nodes.setdefault((node.dialog, act), node)
        self._plain = {
            str(number): sentence for number, sentence in enumerate(self.sentences.wordings)
        }
        self._candidates = {n: [words(" ".join(s.parts))] for n, s in self._plain.items()}
        self._near: dict[str, dict[Sentence, list[str]]] = {}

    def hear(self, messages: Sequence[str]) -> list[Heard]:
        return self.sentences.read(tuple(messages))

    async def guess(self, heard: Heard) -> Heard:
        """Return an unknown stretch as the sentences that it may reword."""
        if heard.text not in self._near:
            ranking = await self.nlu.rank(heard.text, self._candidates)
            floor = max([self.nlu.threshold, *(r.score - self.nlu.margin for r in ranking)])
            close = (r.act for r in ranking if r.score >= floor)
            self._near[heard.text] = {
                self._plain[name]: []
                for name in close
                if not contradicts(self._candidates[name][0], heard.text)
                and not changes_figures(self._candidates[name][0], heard.text)
            }
        return Heard(heard.text, self._near[heard.text])

    def read(self, heard: list[Heard], dialog: str) -> Reply:
        reply, wordings = Reply(heard), self.sentences.wordings
        at = {sentence: number for number, each in enumerate(heard) for sentence in each.found}
        roles = [
            {self._role[w.message] for s in h.found for w in wordings.get(s, ())} for h in heard
        ]
        own = [any(name in (dialog, "") for name, _ in found) for found in roles]
        acts = ({act for name, act in found if name == dialog} for found in roles)
        reply.begun = {act for each in acts if len(each) == 1 for act in each}
        asked: list[tuple[int, float, str]] = []
        spans: dict[str, set[int]] = defaultdict(set)
        for wording in self._performed(at):
            name, act = self._role[wording.message]
            places = {at[s] for s in wording.sentences if s in at}
            if name in (dialog, "") or act == CRASH:
                spans[act] |= places
                if act == ASKS:
                    share = len(places) / len(wording.sentences)
                    asked.append(
                        (
                            max(at.get(key, 0) for key in wording.keys),
                            share,
                            wording.message.owner[9:],
                        )
                    )
            elif act in (OPENER, SUCCESS, ASKS) and not all(own[place] for place in places):
                reply.foreign.append(name)
        # A text that is listed as a refusal, and as a step forward too, is the step.
        forward = spans[OPENER] | spans[SUCCESS] | spans[ASKS]
        reply.acts = {
            a for a, s in spans.items() if s and not (a in (RETRY, FALLBACK) and s <= forward)
        }
        last = max((ask[:2] for ask in asked), default=None)
        reply.asks = [self.index.questions[ask[2]] for ask in asked if ask[:2] == last]
        for number, each in enumerate(heard):
            harmless = not self.sentences.harmless.isdisjoint(each.found)
            # Lists of what a bot says hold its error messages too, often as small talk.
            telling = not harmless and number not in spans[OPENER] | spans[ASKS] | spans[RETRY]
            if telling and (number in spans[CRASH] or is_crash(each.text)):
                reply.crash = reply.crash or each.text
            if not each.found and not is_filler(each.text):
                reply.unknown.append(each.text)
        return reply

    def _performed(self, at: dict[Sentence, int]) -> Iterator[Wording]:
        """A question needs one sentence that asks, as a list may run its variants together."""
        every = (w for sentence in at for w in self.sentences.wordings.get(sentence, ()))
        for wording in dict.fromkeys(every):
            if self._role[wording.message][1] == ASKS:
                yield from [wording] * any(sentence in at for sentence in wording.keys)
            elif all(sentence in at for sentence in wording.sentences):
                yield wording
