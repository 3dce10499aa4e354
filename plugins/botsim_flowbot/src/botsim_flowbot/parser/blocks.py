"""A skill's blocks, as nodes and transitions."""

from collections import Counter
from collections.abc import Iterator, Mapping

from attrs import evolve, frozen

from botsim_core import (
    NO_MATCH,
    Action,
    Assign,
    Call,
    Expr,
    Node,
    Place,
    Question,
    Say,
    Transition,
    escape_braces,
)
from botsim_flowbot.parser.terms import condition, messages, value_term
from botsim_flowbot.parser.transfers import REST, Transfers
from botsim_flowbot.records import (
    PREVIOUS,
    Block,
    Compute,
    End,
    Inform,
    Request,
    Skill,
    Step,
    Webhook,
)

# The group of transitions by which intents start skills.
TRIGGERS = "$triggers"
_CALL_FAILED = "webhook.error"
_MOCK_VALUE = Expr("opaque", "the block's mock value")


def route_ids(skill: Skill, block: Step) -> list[str]:
    """Name routes by their targets, so that adding one renames no other."""
    seen: Counter[str] = Counter()
    ids = []
    for route in block.routes:
        seen[route.to] += 1
        repeat = f"/{seen[route.to]}" if seen[route.to] > 1 else ""
        ids.append(f"{skill.id_of(block.name)}/to/{route.to}{repeat}")
    return ids


@frozen
class SkillGraph:
    """Describes one skill."""

    skill: Skill
    file: str
    entity_of: Mapping[str, str]
    transfers: Transfers
    fallback: tuple[Action, ...]

    def _place(self, block: Block, detail: str = "", line: int | None = None) -> Place:
        element = f"skill {self.skill.name}, block {block.name}{detail and ', '}{detail}"
        return Place(file=self.file, element=element, line=line or block.line)

    def nodes(self) -> Iterator[Node]:
        for block in self.skill.blocks:
            asks = isinstance(block, Request)
            yield Node(
                id=self.skill.id_of(block.name),
                dialog=self.skill.name,
                actions=tuple(self._actions(block)),
                questions=(self._question(block),) if isinstance(block, Request) else (),
                inherits=(TRIGGERS,) if asks and self.skill.interruptible else (),
                place=self._place(block),
            )

    def _actions(self, block: Block) -> Iterator[Action]:
        if isinstance(block, Request):
            yield from [Assign(slot=block.slot)] * block.always_ask
            yield from self.transfers.on_request(self.skill, block)
        elif isinstance(block, Inform):
            yield from messages(block.message, block.mode)
        elif isinstance(block, Compute):
            yield from (Assign(slot=s.slot, value=value_term(s.value)) for s in block.set)
            yield from (Assign(slot=slot) for slot in block.clear)
        elif isinstance(block, Webhook):
            yield from self._call(block)
        else:
            yield from self.transfers.on_end(self.skill, clear_slots=block.clear_slots)

    def _call(self, block: Webhook) -> Iterator[Action]:
        # What the reply leaves out is not left over from an earlier call. A mock value may fill it.
        for result in block.returns:
            yield Assign(slot=result.slot, value=None if result.mock is None else _MOCK_VALUE)
        yield Call(
            call=self.skill.id_of(block.name),
            sets=tuple(result.slot for result in block.returns),
            examples={r.slot: r.mock for r in block.returns if r.mock is not None},
            errors=(_CALL_FAILED,) if block.on_error else (),
            speaks=block.speaks,
        )
        yield from (
            Say(texts=(escape_braces(text),), optional=True) for text in block.mock_messages
        )

    def _question(self, block: Request) -> Question:
        return Question(
            id=f"{self.skill.id_of(block.name)}/ask",
            slot=block.slot,
            entity=self.entity_of[block.slot],
            prompt=messages(block.prompt, block.mode, block.choices),
            choices=block.choices,
            also_fills={
                slot: self.entity_of[slot]
                for slot in block.also
                if self.entity_of[slot] != self.entity_of[block.slot]
            },
            exclusive=not self.skill.interruptible,
            place=self._place(block),
        )

    def transitions(self) -> Iterator[Transition]:
        skill = self.skill
        if skill.intent is not None:
            yield Transition(
                id=f"{skill.name}/$trigger",
                source=TRIGGERS,
                intent=skill.intent,
                actions=tuple(self.transfers.on_trigger()),
                target=skill.id_of(skill.blocks[0].name),
                place=Place(file=self.file, element=f"skill {skill.name}", line=skill.line),
            )
        for block in skill.blocks:
            if isinstance(block, End):
                yield from self._ending(block)
                continue
            yield from self._routes(block)
            if isinstance(block, Request):
                yield from self._misses(block)
            elif isinstance(block, Webhook) and block.on_error:
                emptied = tuple(Assign(slot=result.slot) for result in block.returns)
                link = self._link(block, "on_error", block.on_error)
                yield evolve(link, event=_CALL_FAILED, actions=emptied)

    def _link(self, block: Block, key: str, target: str | None = None) -> Transition:
        node = self.skill.id_of(block.name)
        return Transition(
            id=f"{node}/{key}",
            source=node,
            target=target and self.skill.id_of(target),
            place=self._place(block, key),
        )

    def _routes(self, block: Request | Inform | Compute | Webhook) -> Iterator[Transition]:
        asked = block.slot if isinstance(block, Request) else None
        for name, route in zip(route_ids(self.skill, block), block.routes, strict=True):
            test = condition(route, filled=route.slot == asked)
            yield evolve(
                self._link(block, "route", route.to),
                id=name,
                condition=Expr("and", Expr("answered"), test) if asked else test,
                place=self._place(block, f"route to {route.to}", route.line),
            )
        if block.next is not None:
            default = self._link(block, "next", block.next)
            yield evolve(default, condition=Expr("answered")) if asked else default

    def _misses(self, block: Request) -> Iterator[Transition]:
        question = f"{self.skill.id_of(block.name)}/ask"
        if block.retry and block.attempts > 1:
            retry = messages(block.retry, block.mode, block.choices)
            yield evolve(self._link(block, "retry"), source=question, event=NO_MATCH, actions=retry)
        last = self._link(block, "give_up", block.give_up)
        if block.give_up is None:
            leaving = (*self.fallback, *self.transfers.on_end(self.skill, clear_slots=False))
            last = evolve(last, target=REST, actions=leaving, implicit=True)
        yield evolve(last, source=question, event=NO_MATCH, attempt=block.attempts)

    def _ending(self, block: End) -> Iterator[Transition]:
        link = self._link(block, "transfer")
        # Going back uses the memory up, so that two skills cannot hand over to each other for ever.
        used = (Assign(slot=PREVIOUS),) if block.transfer == PREVIOUS else ()
        for test, target in self.transfers.resumptions(self.skill, block):
            name = f"{link.id}/{target}"
            yield evolve(link, id=name, condition=test, actions=used, target=target, implicit=True)
        target = self.transfers.target(block)
        yield evolve(link, target=target, implicit=target == REST)
