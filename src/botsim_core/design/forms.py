"""A form as most platforms have it, spelt out as parts of a design."""

from collections.abc import Iterator, Mapping
from functools import partial
from typing import Any

from attrs import field, frozen

from botsim_core.api.design import (
    NO_MATCH,
    Action,
    Assign,
    Call,
    Entity,
    Expr,
    Node,
    Place,
    Question,
    Transition,
)


@frozen(kw_only=True)
class Form:
    """Asks its questions in order, has the answers confirmed, makes a call, and closes.

    Put its `node`, `transitions` and `entities` into the design, and add a route to `id`.

    Attributes:
        actions: Run on entry.
        retry: After an answer that is not taken, in place of the prompt. With none the prompt comes
            again.
        attempts: After so many misses in a row, the bot runs `give_up` and leaves. Give one number,
            or a mapping by the questions' ids. Without it, the bot asks for ever.
        confirm: The prompt of a last question, `ID/confirm`. A no runs `declined` and leaves.
        call: Made once all is answered and confirmed. Each of its `errors` runs `failed` and
            leaves.
        done: Run when nothing went wrong.
        target: The node to which it leaves, with its slots cleared. With none the conversation
            ends.
        inherits: As in `Node`: the groups whose intents are in scope while it asks.
    """

    id: str
    questions: tuple[Question, ...]
    actions: tuple[Action, ...] = ()
    retry: tuple[Action, ...] = ()
    attempts: int | Mapping[str, int] = field(factory=dict)
    give_up: tuple[Action, ...] = ()
    confirm: tuple[Action, ...] = ()
    declined: tuple[Action, ...] = ()
    call: Call | None = None
    failed: tuple[Action, ...] = ()
    done: tuple[Action, ...] = ()
    target: str | None = None
    inherits: tuple[str, ...] = ()
    place: Place = field(factory=Place)

    @property
    def node(self) -> Node:
        return Node(
            id=self.id,
            dialog=self.id,
            actions=self.actions,
            questions=self._asked,
            inherits=self.inherits,
            place=self.place,
        )

    @property
    def entities(self) -> tuple[Entity, ...]:
        """The yes or no of its confirmation, if it has one."""
        yes_or_no = Entity(id=f"{self.id}/confirm", system="boolean", place=self.place)
        return (yes_or_no,) if self.confirm else ()

    @property
    def transitions(self) -> tuple[Transition, ...]:
        return (*self._misses(), *self._outcomes())

    @property
    def _confirmed(self) -> str:
        """A trace may leave out a slot that begins with `$`."""
        return f"$confirmed.{self.id}"

    @property
    def _asked(self) -> tuple[Question, ...]:
        if not self.confirm:
            return self.questions
        name, slot = f"{self.id}/confirm", self._confirmed
        last = Question(id=name, slot=slot, entity=name, prompt=self.confirm, place=self.place)
        return (*self.questions, last)

    def _leaving(self, name: str, actions: tuple[Action, ...], **fields: Any) -> Transition:
        cleared = (Assign(slot=question.slot) for question in self._asked if self.target)
        return Transition(
            id=name,
            actions=(*actions, *cleared),
            target=self.target,
            move="goto" if self.target else "end",
            **{"source": self.id, "place": self.place, **fields},
        )

    def _misses(self) -> Iterator[Transition]:
        for question in self._asked:
            name, limit = question.id, self.attempts
            last = limit if isinstance(limit, int) else limit.get(name)
            miss: dict[str, Any] = {"source": name, "event": NO_MATCH, "place": question.place}
            if self.retry and last != 1:
                yield Transition(id=f"{name}/retry", actions=self.retry, **miss)
            if last:
                yield self._leaving(f"{name}/give_up", self.give_up, attempt=last, **miss)

    def _outcomes(self) -> Iterator[Transition]:
        answered = Expr("answered")
        if self.confirm:
            refused = Expr("and", answered, Expr("eq", Expr("slot", self._confirmed), False))
            yield self._leaving(f"{self.id}/declined", self.declined, condition=refused)
        if self.call:
            route = partial(Transition, source=self.id, place=self.place)
            yield route(id=f"{self.id}/call", condition=answered, actions=(self.call,))
            for event in self.call.errors:
                yield self._leaving(f"{self.id}/on {event}", self.failed, event=event)
        yield self._leaving(f"{self.id}/done", self.done, condition=answered)
