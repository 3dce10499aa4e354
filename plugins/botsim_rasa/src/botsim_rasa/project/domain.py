"""The domain as records, in the terms of Rasa 3.x."""

from typing import Any

from attrs import field, frozen

from botsim_core import Place
from botsim_rasa.names import BUILT_IN_INTENTS
from botsim_rasa.project.escapes import unescaped

REQUESTED_SLOT = "requested_slot"
OTHER = "__other__"
FROM_ENTITY, FROM_TEXT, FROM_INTENT = "from_entity", "from_text", "from_intent"
FROM_TRIGGER, CUSTOM = "from_trigger_intent", "custom"


@frozen(kw_only=True)
class SlotMapping:
    """One way in which a message fills a slot."""

    slot: str
    kind: str
    # Its type as it is written. That of a mapping which only Rasa Pro has is `custom` in `kind`.
    written: str = ""
    entity: str = ""
    role: str = ""
    group: str = ""
    value: Any = None
    action: str = ""
    intents: tuple[str, ...] = ()
    not_intents: tuple[str, ...] = ()
    # Pairs of an active form and a requested slot, either of which may be empty. One must hold.
    conditions: tuple[tuple[str, str], ...] = ()
    place: Place

    def may_hold_in(self, form: str) -> bool:
        return not self.conditions or any(name == form for name, _ in self.conditions)


@frozen(kw_only=True)
class Rejection:
    """A value for which `condition` holds is refused, with the response `utter`."""

    condition: str
    utter: str
    place: Place


@frozen(kw_only=True)
class Slot:
    name: str
    kind: str
    # The dialogue policies see it.
    featurized: bool
    initial: Any
    mappings: tuple[SlotMapping, ...]
    # The values of a categorical slot, and the range of a float.
    values: tuple[Any, ...]
    bounds: tuple[float, float]
    # Rasa Pro's `validation`, and the response that asks again after it.
    rejections: tuple[Rejection, ...] = ()
    refill: str = ""
    is_shared: bool = False
    place: Place

    @property
    def is_controlled(self) -> bool:
        """Only a button or custom code fills it, and never a user's own words."""
        return bool(self.mappings) and all(
            m.written in ("controlled", CUSTOM) for m in self.mappings
        )

    def lists(self, value: Any) -> bool:
        """Tell whether `value` is a category of its own, in any letter case."""
        return str(value).lower() in {str(own).lower() for own in self.values} - {OTHER}


@frozen(kw_only=True)
class Form:
    name: str
    slots: tuple[str, ...]
    ignored_intents: tuple[str, ...]
    place: Place


@frozen(kw_only=True)
class Button:
    title: str
    payload: str
    # It opens an address or does something else of its channel's, and needs no payload.
    is_special: bool
    has_payload_key: bool
    place: Place

    @property
    def sent(self) -> str:
        """Rasa undoes doubled braces, and sends JSON in single ones as it stands.

        An escape in that JSON means the same as its character.
        """
        doubled = "{{" in self.payload
        sent = self.payload.replace("{{", "{").replace("}}", "}") if doubled else self.payload
        return unescaped(sent).replace("\\/", "/") if sent.startswith("/") else sent


@frozen(kw_only=True)
class Card:
    """One of a response's `elements`. Rasa fills in no slot there."""

    title: str
    subtitle: str
    buttons: tuple[Button, ...]


@frozen(kw_only=True)
class Variant:
    """One wording of a response. With no `text` it is an image or a custom payload."""

    text: str
    buttons: tuple[Button, ...]
    cards: tuple[Card, ...]
    channel: str
    # Slots, and the values that they must hold.
    condition: tuple[tuple[str, Any], ...]
    # Its condition, where that is an expression, as Rasa Pro allows.
    predicate: str
    is_jinja: bool
    # Whether Rasa Pro's rephraser rewords it, if it says so, and whether by a prompt of its own.
    rephrase: bool | None
    has_prompt: bool
    is_empty: bool
    place: Place

    @property
    def offers(self) -> tuple[Button, ...]:
        """Its own buttons, and those of its cards."""
        return (*self.buttons, *(button for card in self.cards for button in card.buttons))


@frozen(kw_only=True)
class DeclaredIntent:
    # The entities that the policies see with it. None means all.
    uses: tuple[str, ...] | None
    ignores: tuple[str, ...]
    place: Place


@frozen(kw_only=True)
class Domain:
    intents: dict[str, DeclaredIntent] = field(factory=dict)
    entities: dict[str, Place] = field(factory=dict)
    slots: dict[str, Slot] = field(factory=dict)
    forms: dict[str, Form] = field(factory=dict)
    responses: dict[str, tuple[Variant, ...]] = field(factory=dict)
    actions: dict[str, Place] = field(factory=dict)
    # By entity and `role` or `group`, those that it lists.
    labels: dict[tuple[str, str], tuple[str, ...]] = field(factory=dict)

    @property
    def mappings(self) -> list[SlotMapping]:
        return [mapping for slot in self.slots.values() for mapping in slot.mappings]

    @property
    def buttons(self) -> list[Button]:
        return [b for variants in self.responses.values() for v in variants for b in v.offers]

    def has_intent(self, name: str) -> bool:
        return name in self.intents or name in BUILT_IN_INTENTS

    def has_slot(self, name: str) -> bool:
        return name in self.slots or name in (REQUESTED_SLOT, "session_started_metadata")

    def is_validated(self, slot: str) -> bool:
        forms = (f"validate_{form.name}" for form in self.forms.values() if slot in form.slots)
        return any(name in self.actions for name in (*forms, "action_validate_slot_mappings"))

    def is_set_by_code(self, slot: str) -> bool:
        mappings = self.slots[slot].mappings
        return not mappings or any(m.kind == CUSTOM for m in mappings) or self.is_validated(slot)

    def asking_action(self, form: str, slot: str) -> str | None:
        names = (f"{v}_ask_{n}" for n in (f"{form}_{slot}", slot) for v in ("action", "utter"))
        return next((n for n in names if n in self.actions or n in self.responses), None)
