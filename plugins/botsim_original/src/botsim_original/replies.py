"""What a reply does, by the acts that a `loose` design gives its messages."""

from collections import defaultdict
from collections.abc import Sequence
from functools import lru_cache
from typing import NamedTuple

from attrs import define, field, frozen

from botsim_core import (
    NLU,
    Element,
    Kind,
    Message,
    Node,
    Question,
    changes_figures,
    contradicts,
    is_crash,
    is_filler,
)
from botsim_original.act_map import ActMap
from botsim_original.act_names import ASKS, CRASH, FALLBACK, OPENER, RETRY, SUCCESS
from botsim_original.sentences import Heard, Sentence, Sentences, unspaced


class _Performed(NamedTuple):
    """An act that a reply performs: the stretches that do, and how late and how fully it comes."""

    act: str
    places: set[int]
    rank: tuple[int, float]
    owner: str


@define
class _Parts:
    """What a reply is to each dialog. The start's messages are those of the dialog ""."""

    # For each stretch, the acts that it is part of.
    roles: list[dict[str, set[str]]] = field(factory=list)
    performed: dict[str, list[_Performed]] = field(factory=lambda: defaultdict(list))
    read: dict[str, "Reply"] = field(factory=dict)


@frozen(kw_only=True)
class Reply:
    """One reply, as one dialog would mean it."""

    heard: tuple[Heard, ...]
    # The acts that it holds in full, of this dialog and of the start.
    acts: set[str]
    # Those of which it holds a sentence that no other act of this dialog has.
    begun: set[str]
    # The questions that it may be putting.
    asks: list[Question]
    # Other dialogs that it opens, ends or asks for, in words that this one lacks.
    foreign: list[str]
    unknown: list[str]
    crash: str

    @property
    def text(self) -> str:
        return " ".join(heard.text for heard in self.heard)

    @property
    def is_idle(self) -> bool:
        """It neither asks nor ends nor refuses, so the real reply may be yet to come."""
        odd = self.asks or self.foreign or self.unknown or self.crash
        return not odd and SUCCESS not in self.begun and self.acts <= {OPENER, "small_talk"}


class Replies:
    """`hear` cuts a reply up, and `read` says what it does in one dialog. A run shares one."""

    def __init__(self, index: ActMap, nlu: NLU) -> None:
        self.index = index
        self.nlu = nlu
        self.sentences = Sentences(index)
        # By dialog and act, the node at which it stands.
        self.nodes: dict[tuple[str, str], Node] = {}
        self._role: dict[Message, tuple[str, str]] = {}
        for message in index.messages:
            part = Element(message.owner)
            kind, name = part.kind, part.name
            name = index.transitions[name].source if kind is Kind.TRANSITION else name
            node = index.asked_at.get(name) or index.nodes[name]
            act = message.act or (ASKS if kind is Kind.QUESTION else "small_talk")
            self._role[message] = node.dialog, act
            self.nodes.setdefault((node.dialog, act), node)
        self._plain = {
            str(number): sentence for number, sentence in enumerate(self.sentences.wordings)
        }
        self._candidates = {n: [unspaced(" ".join(s.parts))] for n, s in self._plain.items()}
        self._near: dict[str, list[Sentence]] = {}
        self._take_apart = lru_cache(4096)(self._apart)

    def hear(self, messages: Sequence[str]) -> tuple[Heard, ...]:
        return self.sentences.read(tuple(messages))

    async def guess(self, heard: Heard) -> Heard:
        """Return an unknown stretch as the sentences that it may reword."""
        if heard.text not in self._near:
            ranking = await self.nlu.rank(heard.text, self._candidates)
            floor = max([self.nlu.threshold, *(r.score - self.nlu.margin for r in ranking)])
            close = (r.act for r in ranking if r.score >= floor)
            self._near[heard.text] = [
                self._plain[name]
                for name in close
                if not contradicts(self._candidates[name][0], heard.text, self.index.language)
                and not changes_figures(self._candidates[name][0], heard.text)
            ]
        return Heard(heard.text, tuple((sentence, ()) for sentence in self._near[heard.text]))

    def read(self, heard: tuple[Heard, ...], dialog: str) -> Reply:
        parts = self._take_apart(heard)
        if dialog not in parts.read:
            parts.read[dialog] = self._read(heard, parts, dialog)
        return parts.read[dialog]

    def _apart(self, heard: tuple[Heard, ...]) -> _Parts:
        wordings, parts = self.sentences.wordings, _Parts()
        at = {sentence: number for number, each in enumerate(heard) for sentence, _ in each.found}
        for each in heard:
            parts.roles.append(defaultdict(set))
            for wording in (w for sentence, _ in each.found for w in wordings.get(sentence, ())):
                name, act = self._role[wording.message]
                parts.roles[-1][name].add(act)
        for wording in dict.fromkeys(w for sentence in at for w in wordings.get(sentence, ())):
            name, act = self._role[wording.message]
            # A question needs one sentence that asks, as a list may run its variants together.
            needed = [s for s in wording.keys if s in at] if act == ASKS else wording.sentences
            if needed and all(sentence in at for sentence in needed):
                places = {at[s] for s in wording.sentences if s in at}
                rank = max(at[s] for s in needed), len(places) / len(wording.sentences)
                done = _Performed(act, places, rank, wording.message.owner)
                parts.performed["" if act == CRASH else name].append(done)
        return parts

    def _read(self, heard: tuple[Heard, ...], parts: _Parts, dialog: str) -> Reply:
        own = [*parts.performed.get(dialog, ()), *parts.performed.get("", ())]
        spans: dict[str, set[int]] = defaultdict(set)
        for done in own:
            spans[done.act] |= done.places
        forward = spans[OPENER] | spans[SUCCESS] | spans[ASKS]
        asked = [done for done in own if done.act == ASKS]
        last = max((done.rank for done in asked), default=None)
        elsewhere = {
            n for n, roles in enumerate(parts.roles) if dialog not in roles and "" not in roles
        }
        # Lists of what a bot says hold its error messages too, often as small talk.
        innocent, harmless = spans[OPENER] | spans[ASKS] | spans[RETRY], self.sentences.harmless
        crashes = (
            each.text
            for number, each in enumerate(heard)
            if number not in innocent and harmless.isdisjoint(s for s, _ in each.found)
            if number in spans[CRASH] or is_crash(each.text, self.index.language)
        )
        return Reply(
            heard=heard,
            # A text that is listed as a refusal, and as a step forward too, is the step.
            acts={d.act for d in own if d.act not in (RETRY, FALLBACK) or d.places - forward},
            begun={
                a for roles in parts.roles if len(roles.get(dialog, ())) == 1 for a in roles[dialog]
            },
            asks=[
                self.index.questions[Element(done.owner).name]
                for done in asked
                if done.rank == last
            ],
            foreign=[
                name
                for name, acts in (parts.performed.items() if elsewhere else ())
                if name
                and any(d.act in (OPENER, SUCCESS, ASKS) and d.places & elsewhere for d in acts)
            ],
            unknown=[
                each.text
                for each in heard
                if not each.found and not is_filler(each.text, self.index.language)
            ],
            crash=next(crashes, ""),
        )
