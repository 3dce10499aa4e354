"""All that a design holds for users to read, and the words that are the bot's own."""

from collections import Counter, defaultdict
from collections.abc import Iterator
from functools import cached_property, lru_cache
from weakref import WeakValueDictionary

from attrs import frozen

from botsim_checks.text.prose import GAP, lower_words, name_words
from botsim_core import (
    Action,
    Assign,
    BotDesign,
    Call,
    Expr,
    Index,
    Names,
    Place,
    Say,
    Template,
    Term,
    escape_braces,
    flatten,
    normalise,
    slots_read,
    without_secrets,
)

# What the core puts in place of a secret.
MASK = "[secret]"
_LONGEST = 5000


@frozen(kw_only=True, eq=False)
class Message:
    """A `Say`, with the part that sends it, if any does.

    Attributes:
        element: What a finding is filed under. Words with a place of their own are one part,
            however many send them.
        last: Its sender says nothing after it.
    """

    say: Say
    sender: str
    element: str
    place: Place
    last: bool = False


@frozen(kw_only=True, eq=False)
class Wording:
    """One text of a message. `text` is `readable`, and has a `GAP` for each placeholder."""

    message: Message
    template: Template
    text: str
    is_button: bool = False

    @property
    def shown(self) -> str:
        """The text for a finding to quote."""
        return without_secrets(self.template.render({n: f"{{{n}}}" for n in self.template.names}))


@lru_cache(maxsize=8192)
def readable(text: str) -> str:
    """Return a text's start without its secrets, so that no finding can be about one."""
    return without_secrets(text[:_LONGEST]).replace(MASK, GAP)


def _constants(term: Term) -> Iterator[str]:
    if isinstance(term, str):
        yield term
    elif isinstance(term, Expr):
        for argument in term.args:
            yield from _constants(argument)


class BotWords:
    """A design arranged for the checks of its words. All of them share one: see `words_of`."""

    def __init__(self, design: BotDesign) -> None:
        self.design = design
        self.language = design.language.lower().replace("_", "-").partition("-")[0]
        self.is_designed = lru_cache(8192)(self._is_designed)
        self.holds = lru_cache(8192)(self._holds)

    @cached_property
    def names(self) -> Names:
        return Index(self.design).names

    @cached_property
    def senders(self) -> dict[str, tuple[Place, tuple[Action, ...]]]:
        """Each element that has actions, with its place and with them."""
        design = self.design
        parts = {
            "design:opening": (Place(), design.opening),
            "design:each_turn": (Place(), design.each_turn),
        }
        for node in design.nodes:
            parts[node.element] = node.place, node.actions
            parts |= {q.element: (q.place, q.prompt) for q in node.questions}
        parts |= {route.element: (route.place, route.actions) for route in design.transitions}
        return {
            element: (Place(file=at.file, line=at.line, element=at.element or element), actions)
            for element, (at, actions) in parts.items()
        }

    def message(self, say: Say, sender: str = "", *, last: bool = False) -> Message:
        place = say.place or (self.senders[sender][0] if sender else Place())
        element = f"message:{place.element}" if say.place or not sender else sender
        return Message(say=say, sender=sender, element=element, place=place, last=last)

    @cached_property
    def sent(self) -> dict[str, list[Message]]:
        """The messages of each element that has any."""
        sent: dict[str, list[Message]] = defaultdict(list)
        for sender, (_, actions) in self.senders.items():
            says = [action for action in flatten(actions) if isinstance(action, Say)]
            sent[sender] += (self.message(say, sender, last=say is says[-1]) for say in says)
        return {sender: messages for sender, messages in sent.items() if messages}

    @cached_property
    def messages(self) -> list[Message]:
        """Every message, and each sentence that an action keeps in a slot for a message to show."""
        messages = [message for own in self.sent.values() for message in own]
        messages += map(self.message, self.design.other_messages)
        shown = {
            slot
            for message in messages
            for text in message.say.texts
            for name in Template.parse(text).names
            for slot in slots_read(message.say.values.get(name, Expr("slot", name)))
        }
        return messages + [
            self.message(Say(texts=(escape_braces(action.value),)), sender)
            for sender, action in self._actions()
            if isinstance(action, Assign) and action.slot in shown
            if isinstance(action.value, str) and action.value.count(" ") > 1
        ]

    @cached_property
    def wordings(self) -> dict[tuple[str, bool], list[Wording]]:
        """By each different text, and whether it is a button's, the places that have it."""
        found: dict[tuple[str, bool], list[Wording]] = defaultdict(list)
        parse = lru_cache(None)(Template.parse)
        for message in self.messages:
            for is_button, texts in ((False, message.say.texts), (True, message.say.buttons)):
                for template in map(parse, texts):
                    text = readable(GAP.join(template.parts))
                    found[text, is_button].append(
                        Wording(message=message, template=template, text=text, is_button=is_button)
                    )
        return dict(found)

    @cached_property
    def callers(self) -> dict[str, str]:
        """By call, the first element that makes it."""
        calls = [(a.call, sender) for sender, a in self._actions() if isinstance(a, Call)]
        return dict(reversed(calls))

    @cached_property
    def phrase_words(self) -> Counter[str]:
        phrases = (u.text for intent in self.design.intents for u in intent.utterances)
        return Counter(word for text in phrases for word in lower_words(text))

    @cached_property
    def message_words(self) -> Counter[str]:
        return Counter(word for text, _ in self.wordings for word in lower_words(text))

    @cached_property
    def value_words(self) -> set[str]:
        """The words of the bot's name, of its entities' values and of annotated ones."""
        return {word for text in self._values() for word in lower_words(text) + name_words(text)}

    @cached_property
    def name_words(self) -> set[str]:
        """The words in the names of its parts."""
        design = self.design
        names = [intent.id for intent in design.intents]
        names += (entity.id for entity in design.entities)
        names += (node.id for node in design.nodes)
        names += (question.slot for node in design.nodes for question in node.questions)
        return {word for name in names for word in name_words(name)}

    def _values(self) -> Iterator[str]:
        yield self.design.name
        for entity in self.design.entities:
            for entry in entity.values:
                yield from (entry.value, *entry.synonyms)
        for intent in self.design.intents:
            yield from (u.text[s.start : s.end] for u in intent.utterances for s in u.spans)

    def _actions(self) -> Iterator[tuple[str, Action]]:
        for sender, (_, actions) in self.senders.items():
            yield from ((sender, action) for action in flatten(actions))

    @cached_property
    def _templates(self) -> tuple[set[str], list[Template]]:
        templates = {w.template for own in self.wordings.values() for w in own}
        templates.update(map(Template.parse, self.design.small_talk))
        plain = {template.folded[0] for template in templates if not template.names}
        return plain, [t for t in templates if t.names and not t.is_blank]

    def is_fixed(self, text: str) -> bool:
        """The design has these very words, with no value filled in."""
        return normalise(text) in self._templates[0]

    def _is_designed(self, text: str) -> bool:
        """It is one of the design's messages, with any values filled in."""
        folded = normalise(text)
        return self.is_fixed(text) or any(t.capture(folded) is not None for t in self._templates[1])

    def message_of(self, text: str) -> Message | None:
        """Return the design's message that a text is."""
        wordings = (w for own in self.wordings.values() for w in own if not w.template.is_blank)
        folded = normalise(text)
        return next((w.message for w in wordings if w.template.capture(folded) is not None), None)

    @cached_property
    def _everything(self) -> str:
        texts = [*(text for text, _ in self.wordings), *self._values(), *self.design.small_talk]
        for _, action in self._actions():
            match action:
                case Assign():
                    texts += _constants(action.value)
                case Say():
                    texts += (text for term in action.values.values() for text in _constants(term))
                case Call():
                    texts += map(str, action.examples.values())
        return "\n".join(map(normalise, dict.fromkeys(texts)))

    def _holds(self, words: str) -> bool:
        """These words stand somewhere in the design's messages or values."""
        return holds_phrase(self._everything, words)


def holds_phrase(folded: str, words: str) -> bool:
    """Tell whether a normalised text holds `words`, and not as a part of longer ones."""
    words, at = normalise(words), -1
    while words and (at := folded.find(words, at + 1)) >= 0:
        before, after = folded[at - 1 : at], folded[at + len(words) : at + len(words) + 1]
        if not (before.isalnum() and words[0].isalnum()) and not (
            after.isalnum() and words[-1].isalnum()
        ):
            return True
    return False


_IN_USE: WeakValueDictionary[int, BotWords] = WeakValueDictionary()


def words_of(design: BotDesign | None) -> BotWords:
    """Return a design's `BotWords`: the same one for as long as any check keeps it."""
    design = design or BotDesign(name="", start="")
    return _IN_USE.setdefault(id(design), BotWords(design))
