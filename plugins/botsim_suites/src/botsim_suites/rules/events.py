"""An event: what a rule or a test says about one turn, such as `{says: booked, slots: {...}}`."""

from collections.abc import Iterable, Iterator, Mapping
from typing import Any

from attrs import evolve, field, frozen

from botsim_core import listing, quote, words
from botsim_suites.rules.expressions import Expression, Undecided
from botsim_suites.rules.phrases import find_phrase, has_phrase
from botsim_suites.rules.steps import Moment
from botsim_suites.rules.values import ANY, Values, is_empty, shown


def all_of(truths: Iterable[bool | None]) -> bool | None:
    """None stands for what is not known."""
    result: bool | None = True
    for truth in truths:
        if truth is False:
            return False
        result = result and truth
    return result


def any_of(truths: Iterable[bool | None]) -> bool | None:
    result: bool | None = False
    for truth in truths:
        if truth:
            return True
        result = None if truth is None else result
    return result


@frozen(kw_only=True)
class Event:
    """All that it names must be so. Of several names or phrases under one key, any will do."""

    says: tuple[str, ...] = ()
    user_says: tuple[str, ...] = ()
    button: tuple[str, ...] = ()
    intent: tuple[str, ...] = ()
    node: tuple[str, ...] = ()
    asks: tuple[str, ...] = ()
    call: tuple[str, ...] = ()
    slots: Mapping[str, Values] = field(factory=dict)
    args: Mapping[str, Values] = field(factory=dict)
    turn: int | None = None
    condition: Expression | None = None
    # What traces call its nodes, and whether the bot can only wait at each, not pass through.
    traced: frozenset[str] = frozenset()
    waits: bool = True
    # Where `user_says` is a plain yes or no: that truth, and the intents and words for it.
    truths: tuple[bool, ...] = ()
    intents: frozenset[str] = frozenset()
    synonyms: tuple[str, ...] = ()

    @property
    def is_of_calls(self) -> bool:
        reads = self.condition is not None and "call" in self.condition.variables
        return bool(self.call or self.args) or reads

    @property
    def is_of_the_bot(self) -> bool:
        """It names something that the bot does within a turn, and not only how the turn ends."""
        return bool(self.says or self.button or self.node or self.asks) or self.is_of_calls

    def place(self) -> "Event | None":
        """Return the part that says where, if there is also a part that says what."""
        place = Event(intent=self.intent, node=self.node, asks=self.asks, call=self.call)
        place = evolve(place, turn=self.turn, traced=self.traced, waits=self.waits)
        if place == Event() and (self.slots or self.condition):
            place = Event(says=self.says, button=self.button, user_says=self.user_says)
            place = evolve(place, truths=self.truths, intents=self.intents, synonyms=self.synonyms)
        return None if place in (Event(), self) else place

    def moments(self, at: Moment) -> Iterator[Moment]:
        """Yield the moments of a step at which to ask whether it holds."""
        if self.is_of_calls and at.call is None and at.step.calls:
            yield from at.each_call()
        else:
            yield at

    def happens(self, at: Moment, *, within: bool = False) -> bool | None:
        return any_of(self.holds(each, within=within) for each in self.moments(at))

    def holds(self, at: Moment, *, within: bool = False) -> bool | None:
        """With `within`, the slots are those during the turn, though it may have cleared them."""
        return all_of(self._truths(at, within or self.is_of_the_bot))

    def is_said(self, text: str, intent: str | None, values: Iterable[Any]) -> bool:
        """A yes or a no counts in any words that the bot took for one."""
        meant = intent in self.intents or any(v is t for v in values for t in self.truths)
        return meant or any(has_phrase(text, phrase) for phrase in self.user_says)

    def lacks_values(self, at: Moment, *, within: bool) -> bool:
        """Tell whether it names values of slots or of arguments, and all of those are empty."""
        during = within or self.is_of_the_bot
        slots = at.step.during if during else at.step.turn.trace.slots or {}
        return any(
            named
            and all(v.among != (ANY,) and is_empty(_member(held, n)) for n, v in named.items())
            for named, held in (
                (self.slots, slots),
                (self.args, at.made.arguments if at.made else {}),
            )
        )

    def user_has_said(self, at: Moment) -> bool | None:
        turn, given = at.step.turn, _answers(at)
        if self.is_said(turn.said or "", turn.trace.intent, given):
            return True
        if not (turn.followed or turn.trace.missed):
            # No design tells what the bot took it for, and "OK, but ..." may be no yes.
            said = words(turn.said or "")
            if said in self.synonyms:
                return True
            if any(said.startswith(f"{synonym} ") for synonym in self.synonyms):
                return None
        # The bot took some answer, and nothing shows whether it took it for a yes.
        return None if self.truths and given == [None] and not turn.trace.intent else False

    def _truths(self, at: Moment, within: bool) -> Iterator[bool | None]:
        step = at.step
        turn, trace, made = step.turn, step.turn.trace, at.made
        if self.is_of_calls and made is None:
            yield None if step.calls is None else False
            return
        if self.call and made:
            # A log names a tool's operation without the tool.
            yield any(made.call in (name, name.rpartition("/")[2]) for name in self.call)
        if self.turn is not None:
            yield self.turn == at.turn_number
        if self.says:
            yield any(has_phrase("\n".join(turn.reply.messages), phrase) for phrase in self.says)
        if self.user_says:
            yield self.user_has_said(at)
        if self.button:
            found = any(has_phrase(b, phrase) for b in turn.reply.buttons for phrase in self.button)
            yield found or (False if turn.reply.buttons or at.tells_buttons else None)
        if self.intent:
            told = trace.intent is not None or trace.missed is not None or turn.said is None
            named = trace.intent or (turn.reply.parse and turn.reply.parse.intent)
            yield named in self.intent if told or named else None
        if self.node:
            told = trace.passed is not None or (trace.node is not None and self.waits)
            found = not self.traced.isdisjoint((trace.node, *(trace.passed or ())))
            yield found or (False if told or not (turn.said or turn.reply.messages) else None)
        if self.asks:
            asked = turn.question.slot if turn.question else None
            yield asked in self.asks if turn.followed else None
        slots = step.during if within else trace.slots or {}
        for name, values in self.slots.items():
            yield _fits(at, name, values, slots)
        for name, values in self.args.items():
            yield _argument_fits(name, values, made.arguments) if made and step.detailed else None
        if self.condition:
            yield self.condition.holds(at, slots)

    def order(self, at: Moment) -> tuple[int, int, int]:
        """Return when it happened: the step, the part of that, and the number within the part."""
        turn = at.step.turn
        if self.says:
            starts = (find_phrase("\n".join(turn.reply.messages), p) for p in self.says)
            return at.number, 3, min((n for n in starts if n is not None), default=0)
        if self.button or self.asks:
            return at.number, 4, 0
        if at.call is not None:
            return at.number, 2, at.call
        if self.node:
            nodes = enumerate((*(turn.trace.passed or ()), turn.trace.node))
            return at.number, 1, next((n for n, node in nodes if node in self.traced), 0)
        return at.number, 0, 0

    def __str__(self) -> str:
        def quoted(texts: Iterable[str]) -> str:
            return " or ".join(quote(text, 100) for text in texts)

        parts = {
            f"it is turn {self.turn}": self.turn is not None,
            f"the user says {quoted(self.user_says)}": self.user_says,
            f"the bot takes the intent {quoted(self.intent)}": self.intent,
            f"the bot comes to {quoted(self.node)}": self.node,
            f"the bot calls {quoted(self.call)}": self.call,
            f"the bot says {quoted(self.says)}": self.says,
            f"the bot offers the button {quoted(self.button)}": self.button,
            f"the bot asks for {quoted(self.asks)}": self.asks,
            **{f"{quote(name)} is {values}": True for name, values in self.slots.items()},
            **{
                f"the argument {quote(name)} is {values}": True
                for name, values in self.args.items()
            },
        }
        told = [words for words, named in parts.items() if named]
        told += [f"`{' '.join(self.condition.source.split())}` holds"] if self.condition else []
        return " and ".join(told)

    def evidence(self, at: Moment) -> list[str]:
        """Return what was so at a moment, of the things that it names and no transcript shows."""
        step, trace, told = at.step, at.step.turn.trace, []
        if self.intent:
            told.append(
                f"the intent was {quote(trace.intent)}" if trace.intent else "it took no intent"
            )
        if self.node and trace.node:
            told.append(f"it waited at {quote(trace.node)}")
        if self.button:
            told.append(f"the buttons were {listing(step.turn.reply.buttons) or 'none'}")
        if (made := at.made) and self.is_of_calls:
            arguments = f" with {shown('', dict(made.arguments))}" if made.arguments else ""
            told.append(f"it called {quote(made.call)}{arguments}")
        elif self.is_of_calls:
            told += (each for moment in at.each_call() for each in self.evidence(moment)[-1:])
            told += [] if step.calls else ["it made no call"]
        read = self.condition.names() if self.condition else ()
        names = [*self.slots, *(name for kind, name in read if kind == "slot")]
        return told + [f"{quote(name)} was {shown(name, step.during.get(name))}" for name in names]


def _answers(at: Moment) -> list[Any]:
    """Return the values in the user's message, also as the bot has stored them."""
    turn = at.step.turn
    asked = at.steps[at.number - 1].turn.question if at.number else None
    stored = [at.step.during.get(asked.slot)] if asked and not turn.trace.missed else []
    return [*turn.given.values(), *stored]


def _member(data: Mapping[str, Any], name: str) -> Any:
    """A dot leads into an object, unless the name itself has it."""
    value: Any = data
    for key in [name] if name in data else name.split("."):
        value = value.get(key) if isinstance(value, Mapping) else None
    return value


def _fits(at: Moment, name: str, values: Values, slots: Mapping[str, Any]) -> bool | None:
    if values.among == (None,):
        # A slot that the turn has cleared is empty, whatever it held on the way.
        slots = at.step.turn.trace.slots or {}
    if not values.among and name in at.made_up:
        return None
    value = _member(slots, name)
    return None if is_empty(value) and not at.step.knows_slots else values.fits(value)


def _argument_fits(name: str, values: Values, arguments: Mapping[str, Any]) -> bool | None:
    """The call was made with it, so a value that cannot be read may well be out of bounds."""
    value = _member(arguments, name)
    if (truth := values.fits(value)) is None and not is_empty(value):
        raise Undecided(
            f"the argument {quote(name)} was {shown(name, value)}, which is not one number"
        )
    return truth
