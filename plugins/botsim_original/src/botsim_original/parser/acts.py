"""Reading the act map: for each dialog, the messages of each act."""

import re
from collections import Counter
from collections.abc import Iterator
from typing import NamedTuple

from botsim_core import BotsimError, Expr, Place, Say, Template, escape_braces, read_json
from botsim_original.parser.layout import Layout
from botsim_original.parser.shapes import table, texts

_NOTE_AT_AN_EDGE = re.compile(r"^(\[[^][]*\] ?)+|(?<=[.!?]) ?\[[^][]*\]|( ?\[[^][]*\])+$")
_GAP = re.compile(
    r"\{!?(?P<merged>[^{}]*)\}"
    r"|\$(?![\d{])(?P<cited>\w+(?:[.-]\w+)*)?"
    r"|\[[^][]*\]"
    # The original cuts some placeholders out, and leaves their punctuation.
    r"|(?<=[,:] )(?=[.!?])"
)


class Request(NamedTuple):
    """A question. `key` is its act's name less `request_`, as in `Code@Code_Entity`."""

    key: str
    slot: str
    entity: str
    prompts: tuple[Say, ...]


class Dialog(NamedTuple):
    name: str
    acts: dict[str, tuple[Say, ...]]
    place: Place

    def requests(self) -> Iterator[Request]:
        """A question whose words are those of a success message ends the dialog, and is none."""
        ends = {say.texts for say in self.acts.get("dialog_success_message", ())}
        keys = [a[8:] for a in self.acts if a.startswith("request_") and a != "request_intent"]
        slots = Counter(key.partition("@")[0] for key in keys)
        for key in keys:
            slot, _, entity = key.partition("@")
            if prompts := tuple(s for s in self.acts[f"request_{key}"] if s.texts not in ends):
                yield Request(key, slot if slots[slot] == 1 else key, entity, prompts)


def read_dialogs(layout: Layout) -> list[Dialog]:
    path, file = layout.act_map, layout.name(layout.act_map)
    data = table(read_json(path), str(path))
    # The original takes the first key, whatever its name. A note may have been put before it.
    wrapper = data.get("DIALOGS", next((v for v in data.values() if isinstance(v, dict)), {}))
    found = table(wrapper, f"{path}: DIALOGS")
    if found and not any(isinstance(acts, dict) for acts in found.values()):
        found = data
    dialogs = []
    for name, acts in found.items():
        says = {
            act: _says(listed, Place(file=file, element=f"{name}.{act}"), f"{path}: {name}.{act}")
            for act, listed in table(acts, f"{path}: {name}").items()
        }
        dialogs.append(Dialog(name, says, Place(file=file, element=name)))
    if not any(says for dialog in dialogs for says in dialog.acts.values()):
        raise BotsimError(
            f'{path} lists no message. Its shape is {{"DIALOGS": {{DIALOG: {{ACT: [MESSAGE]}}}}}}.'
        )
    return dialogs


def _says(listed: object, place: Place, where: str) -> tuple[Say, ...]:
    """A message with no word of its own would fit every reply, so it is left out."""
    templates = (Template.parse(_template(text)) for text in texts(listed, where))
    return tuple(
        Say(
            texts=(template.source,),
            values={name: Expr("opaque", name) for name in template.names},
            optional=True,
            place=place,
        )
        for template in templates
        if template.source and not template.is_blank
    )


def _template(text: str) -> str:
    """Respell the placeholders. One that has no name is `{_}`."""
    text, pieces, at = _NOTE_AT_AN_EDGE.sub("", text).strip(), [], 0
    for gap in _GAP.finditer(text):
        name = (gap["merged"] or gap["cited"] or "").strip().removeprefix("session.params.")
        pieces += [escape_braces(text[at : gap.start()]), f"{{{name or '_'}}}"]
        at = gap.end()
    return "".join([*pieces, escape_braces(text[at:])])
