"""Entries of the overlay that do nothing: misspelt, or outlived by an edit of the export."""

from collections.abc import Iterator, Sequence

from botsim_core.api.design import Assign, BotDesign, Call
from botsim_core.api.overlay import Overlay
from botsim_core.design.index import Index
from botsim_core.design.operators import slots_read
from botsim_core.design.overlay import calls_of
from botsim_core.design.overlay_languages import with_table
from botsim_core.design.schemas import argument_names
from botsim_core.io.records import name_hint
from botsim_core.text.language_codes import find_code, folded, root_of
from botsim_core.text.words import normalise, quote


def stale_in_all(overlay: Overlay, designs: Sequence[BotDesign]) -> Iterator[str]:
    """Yield the entries that fit none of the `designs` for which they are meant."""
    yield from _in_all(overlay, designs)
    offered = designs[0].languages or (designs[0].language,)
    for code, table in overlay.languages.items():
        own = [d for d in designs if folded(code) in (folded(d.language), root_of(d.language))]
        if own:
            yield from (f"languages.{code}.{e}" for e in _in_all(with_table(Overlay(), table), own))
        elif find_code(code, (*offered, *map(root_of, offered))) is None:
            yield f"languages: the export has no language {quote(code)}"


def _in_all(overlay: Overlay, designs: Sequence[BotDesign]) -> list[str]:
    if overlay == Overlay(format=overlay.format, accepted=overlay.accepted):
        return []
    first, *others = (list(stale_entries(Index(design, overlay))) for design in designs)
    return [entry for entry in first if all(entry in other for other in others)]


def stale_entries(index: Index) -> Iterator[str]:
    overlay, nouns = index.overlay, index.design.nouns
    texts = {normalise(text) for message in index.messages.values() for text in message.say.texts}
    for table, keys in (("wordings", overlay.wordings), ("acts", overlay.acts)):
        for key in keys:
            if normalise(key) not in texts:
                yield f"{table}: no message has the text {quote(key)}"
    slots = {question.slot for question in index.questions.values()}
    entities = {*index.entities, *(question.entity for question in index.questions.values())}
    arguments = {name for tool in index.design.tools for name in argument_names(tool.inputs)}
    for key in overlay.values:
        if key not in slots and key not in entities and key not in arguments:
            yield (
                f"values: {quote(key)} is no {nouns.entity}, and no {nouns.slot} that the bot asks "
                "for"
            )
    for key in dict.fromkeys(key for record in overlay.records for key in record):
        if key not in slots:
            yield (
                f"records: {quote(key)} is no {nouns.slot} that the bot asks for. "
                f"{name_hint(key, slots)}"
            )
    fields = slots.intersection(key for record in overlay.records for key in record)
    for number, record in enumerate(overlay.records, 1):
        for key in sorted(fields - record.keys()):
            yield f"records: number {number} lacks {quote(key)}, so its users give another's"
    calls = set(index.calls)
    for mock in overlay.mocks:
        if calls_of(mock, index.subagents.tools):
            if mock.when:
                yield f"mocks: the tool {quote(mock.webhook)} takes no mock with a `when`"
            continue
        if not calls_of(mock, calls):
            name = f"{mock.webhook}/{mock.tag}".rstrip("/")
            yield f"mocks: the bot never calls {quote(name)}. {name_hint(name, calls)}"
        own = [
            a for _, a in index.each_action() if isinstance(a, Call) and calls_of(mock, [a.call])
        ]
        events = {event for call in own for event in call.errors}
        if own and mock.error is not None and mock.error not in events:
            hint = name_hint(mock.error, events)
            yield f"mocks: the design has no handler for {quote(mock.error)} at that call. {hint}"
        read = _read_slots(index)
        for key in sorted(mock.slots.keys() - read):
            yield f"mocks: nothing reads the {nouns.slot} {quote(key)}. {name_hint(key, read)}"
        for key in sorted(mock.when.keys() - _set_slots(index)):
            yield f"mocks: nothing sets the {nouns.slot} {quote(key)}, which a condition reads"
    templates = {"inform", *(f"inform.{slot}" for slot in slots)}
    for key in overlay.templates:
        if key not in templates:
            yield f"templates: {quote(key)} is neither inform nor inform.SLOT for a slot asked for"
    for key in overlay.paraphrases:
        if key not in index.intents:
            yield f"paraphrases: there is no intent {quote(key)}"


def _set_slots(index: Index) -> set[str]:
    actions = [action for _, action in index.each_action()]
    returned = (slot for action in actions if isinstance(action, Call) for slot in action.sets)
    mocked = (slot for mock in index.overlay.mocks for slot in mock.slots)
    assigned = (action.slot for action in actions if isinstance(action, Assign))
    return {*index.user_slots, *assigned, *returned, *mocked}


def _read_slots(index: Index) -> set[str]:
    shown = (term for _, term in index.shown_terms())
    terms = (*shown, *(term for _, term in index.terms()))
    asked = (question.slot for question in index.questions.values())
    conditions = (slot for mock in index.overlay.mocks for slot in mock.when)
    return {*asked, *conditions, *(slot for term in terms for slot in slots_read(term))}
