"""An intent's texts and parameter values, as the design's templates and terms."""

from collections.abc import Callable, Iterable, Iterator

from attrs import evolve, frozen

from botsim_core import Action, Assign, Expr, If, Located, Place, Say, Term, escape_braces
from botsim_dialogflow.es.export import Export
from botsim_dialogflow.es.names import context_slot, default_prompt
from botsim_dialogflow.es.references import Reference, references, split
from botsim_dialogflow.es.schema import IntentFile, Parameter
from botsim_dialogflow.shared import rich


def is_set(slot: str) -> Expr:
    return Expr("ne", Expr("slot", slot), None)


def cited(export: Export, intent: IntentFile) -> Iterator[tuple[Located, Reference]]:
    """Yield all that looks like a reference in an intent, with the part that holds it."""
    for message in export.replies(intent):
        yield from ((message, found) for text in message.variants for found in references(text))
    for parameter in intent.parameters.values():
        texts = (parameter.value, parameter.default_value, *export.prompts(parameter))
        yield from ((parameter, found) for text in texts for found in references(text))


@frozen
class Texts:
    """Translates the texts of one intent."""

    export: Export
    intent: IntentFile

    def replies(self) -> Iterator[Say]:
        """A webhook's words replace them all, and one of several is dropped if it lacks a value."""
        replies = self.export.replies(self.intent)
        for message in replies:
            buttons = rich.replies(message.rich)
            dropped = len(replies) > 1 and all(
                map(self._may_lack_a_value, message.variants or [""])
            )
            yield self._say(message.variants, self.intent.webhook_used or dropped, buttons)
        if not replies and (self.export.messages(self.intent) or self.intent.live_agent_handoff):
            yield Say(texts=())
        for message in self.export.for_integrations(self.intent):
            if buttons := rich.replies(message.rich):
                yield self._say((), self.intent.webhook_used, buttons)

    def others(self, place: Callable[[Located], Place]) -> Iterator[Say]:
        """Yield the words of rich messages, and of those for one integration or one condition."""
        replies = self.export.replies(self.intent)
        for message in self.export.messages(self.intent):
            variants = () if message in replies else map(rich.unmarked, message.variants)
            for text in (*variants, *rich.prose(message.rich)):
                yield evolve(self._say([text], optional=False), place=place(message))

    def prompt(self, parameter: Parameter) -> Say:
        optional = self.intent.webhook_for_slot_filling
        if prompts := self.export.prompts(parameter):
            return self._say(prompts, optional)
        if self.export.language.startswith("en"):
            return Say(texts=(escape_braces(default_prompt(parameter.name)),), optional=optional)
        unknown = Expr("opaque", "the built-in prompt")
        return Say(texts=("{prompt}",), values={"prompt": unknown}, optional=optional)

    def presets(self) -> Iterator[Action]:
        """Set each parameter that is not simply what the user said, or that has a default."""
        for slot, parameter in self.intent.parameters.items():
            first = next(references(parameter.value), None)
            if parameter.value and not (first and (first.owner, first.name) == ("", slot)):
                yield Assign(slot=slot, value=self._value(parameter.value))
            if parameter.default_value:
                default = Assign(slot=slot, value=self._value(parameter.default_value))
                yield If(condition=is_set(slot), otherwise=(default,))

    def _may_lack_a_value(self, text: str) -> bool:
        optional = {slot for slot, p in self.intent.parameters.items() if not p.required}
        return any(not found.owner and found.name in optional for found in references(text))

    def _say(self, texts: Iterable[str], optional: bool, buttons: Iterable[str] = ()) -> Say:
        values: dict[str, Term] = {}

        def template(part: str | Reference) -> str:
            if isinstance(part, str):
                return escape_braces(part)
            name = part.text.strip("${}")
            values[name] = self._term(part)
            return f"{{{name}}}"

        def templates(texts: Iterable[str]) -> tuple[str, ...]:
            cut = (split(text, self.export, self.intent) for text in texts)
            return tuple(dict.fromkeys("".join(map(template, parts)) for parts in cut))

        return Say(
            texts=templates(texts), values=values, buttons=templates(buttons), optional=optional
        )

    def _value(self, text: str) -> Term:
        terms = [
            part if isinstance(part, str) else self._term(part)
            for part in split(text, self.export, self.intent)
        ]
        return terms[0] if len(terms) == 1 else Expr("concat", *terms)

    def _term(self, reference: Reference) -> Term:
        owner, name = reference.owner, reference.name
        slot = context_slot(owner, name) if owner else name
        of_event = owner and owner not in self.export.contexts
        if of_event or reference.members not in ((), ("original",)):
            return Expr("opaque", reference.text)
        return Expr("said" if reference.members else "slot", slot)
