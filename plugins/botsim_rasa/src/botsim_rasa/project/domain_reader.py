"""Reading the domain. Forms and auto-filled slots of 2.x are restated as 3.x slot mappings."""

from collections.abc import Iterator, Mapping, Sequence

from attrs import evolve

from botsim_rasa.project.domain import (
    CUSTOM,
    FROM_ENTITY,
    FROM_INTENT,
    FROM_TEXT,
    FROM_TRIGGER,
    REQUESTED_SLOT,
    Button,
    Card,
    DeclaredIntent,
    Domain,
    Form,
    Rejection,
    Slot,
    SlotMapping,
    Variant,
)
from botsim_rasa.project.section import Section


def read_domain(files: Sequence[Section]) -> Domain:
    """Merge the files of a domain."""
    domain = Domain()
    for file in files:
        domain.intents.update(
            (name, _intent(options)) for name, options in declared(file, "intents", "intent")
        )
        for name, options in declared(file, "entities", "entity"):
            domain.entities[name] = options.place
            for kind in ("role", "group"):
                known = domain.labels.get((name, kind), ())
                domain.labels[name, kind] = known + options.texts(f"{kind}s")
        domain.actions.update((n, o.place) for n, o in declared(file, "actions", "action"))
        domain.responses.update(read_responses(file))
    auto_fill = _has_auto_fill(files)
    for file in files:
        for name, slot in named(file.section("slots"), "slot"):
            fills = auto_fill and name in domain.entities and slot.flag("auto_fill", default=True)
            domain.slots[name] = _slot(name, slot, auto_fill=fills)
    for file in files:
        if isinstance(file.get("forms"), list):
            # Before 2.0 a form was a custom action, and was only named here.
            domain.actions.update((n, o.place) for n, o in declared(file, "forms", "form"))
        else:
            for name, form in named(file.section("forms"), "form"):
                domain.forms[name] = _form(name, form, domain.slots)
    return domain


def read_responses(file: Section) -> Iterator[tuple[str, tuple[Variant, ...]]]:
    """Read `responses`, which an NLU file may hold too."""
    responses = file.section("responses")
    for name, key in responses.members():
        yield name, tuple(map(_variant, responses.named(f"response {name}").sections(key)))


def _variant(variant: Section) -> Variant:
    buttons = [*variant.sections("buttons"), *variant.sections("quick_replies")]
    has_predicate = isinstance(variant.get("condition"), str)
    metadata = variant.get("metadata") if isinstance(variant.get("metadata"), dict) else {}
    return Variant(
        text=variant.text("text"),
        buttons=tuple(map(_button, buttons)),
        cards=tuple(map(_card, variant.sections("elements"))),
        channel=variant.text("channel"),
        condition=tuple(
            (test.text("name", required=True), test.get("value"))
            for test in ([] if has_predicate else variant.sections("condition"))
        ),
        predicate=variant.text("condition") if has_predicate else "",
        is_jinja=metadata.get("template") == "jinja",
        rephrase=bool(metadata["rephrase"]) if "rephrase" in metadata else None,
        has_prompt="rephrase_prompt" in metadata,
        is_empty=variant.data.keys() <= {"text"} and not variant.text("text").strip(),
        place=variant.place,
    )


def _card(element: Section) -> Card:
    buttons = tuple(map(_button, element.sections("buttons")))
    return Card(title=element.text("title"), subtitle=element.text("subtitle"), buttons=buttons)


def _button(button: Section) -> Button:
    return Button(
        title=button.text("title"),
        payload=button.text("payload"),
        is_special=not button.data.keys() <= {"title", "payload"},
        has_payload_key="payload" in button.data,
        place=button.place,
    )


def declared(file: Section, key: str, kind: str) -> Iterator[tuple[str, Section]]:
    """Read a list of names, each of which may have options."""
    for entry in file.entries(key):
        for name, member in entry.members():
            bare = evolve(entry, data={}) if entry.get(member) is True else entry.section(member)
            yield name, bare.named(f"{kind} {name}")


def named(table: Section, kind: str) -> Iterator[tuple[str, Section]]:
    for name, key in table.members():
        inner = table.named(f"{kind} {name}")
        yield name, evolve(inner.section(key), place=inner.place_of(key))


def _intent(options: Section) -> DeclaredIntent:
    uses = options.data.get("use_entities", True)
    return DeclaredIntent(
        uses=None if uses is True else options.texts("use_entities") if uses else (),
        ignores=options.texts("ignore_entities"),
        place=options.place,
    )


def _has_auto_fill(files: Sequence[Section]) -> bool:
    """In 2.x an entity fills the slot of its name. A 3.x domain may still say `version: "2.0"`."""
    slots = [slot for file in files for _, slot in named(file.section("slots"), "slot")]
    return not any("mappings" in slot.data for slot in slots) and all(
        not file.text("version").startswith("3")
        and file.section("config").flag("store_entities_as_slots", default=True)
        for file in files
    )


def _slot(name: str, slot: Section, *, auto_fill: bool) -> Slot:
    kind = slot.text("type").rpartition(".")[2].lower().removesuffix("slot")
    kind = kind.removeprefix("strict_")
    mappings = [_mapping(name, mapping) for mapping in slot.sections("mappings")]
    if auto_fill:
        mappings.append(SlotMapping(slot=name, kind=FROM_ENTITY, entity=name, place=slot.place))
    influences = slot.flag("influence_conversation", default=True)
    return Slot(
        name=name,
        kind=kind,
        featurized=influences and kind not in ("any", "unfeaturized"),
        initial=slot.get("initial_value"),
        mappings=tuple(mappings),
        values=tuple(values) if isinstance(values := slot.get("values"), list) else (),
        bounds=(slot.number("min_value", default=0), slot.number("max_value", default=1)),
        rejections=read_rejections(slot.section("validation")),
        refill=slot.section("validation").text("refill_utter"),
        is_shared=slot.get("shared_for_coexistence") is True,
        place=slot.place,
    )


def read_rejections(owner: Section) -> tuple[Rejection, ...]:
    return tuple(
        Rejection(
            condition=item.text("if", required=True),
            utter=item.text("utter", required=True),
            place=item.place,
        )
        for item in owner.sections("rejections")
    )


def _mapping(slot: str, mapping: Section) -> SlotMapping:
    kind = mapping.text("type", required=True)
    known = kind in (FROM_ENTITY, FROM_TEXT, FROM_INTENT, FROM_TRIGGER)
    return SlotMapping(
        slot=slot,
        kind=kind if known else CUSTOM,
        written=kind,
        entity=mapping.text("entity", required=kind == FROM_ENTITY),
        role=mapping.text("role"),
        group=mapping.text("group"),
        value=mapping.get("value"),
        action=mapping.text("action") or mapping.text("run_action_every_turn"),
        intents=mapping.texts("intent"),
        not_intents=mapping.texts("not_intent"),
        conditions=tuple(
            (condition.text("active_loop"), condition.text(REQUESTED_SLOT))
            for condition in mapping.sections("conditions")
        ),
        place=mapping.place,
    )


def _form(name: str, form: Section, slots: dict[str, Slot]) -> Form:
    """Read a form, and move any mappings that it holds, as in 2.x, to their slots."""
    if isinstance(form.get("required_slots"), list):
        required = form.texts("required_slots")
    else:
        own = dict(_form_mappings(name, form))
        required = tuple(own)
        for slot in own.keys() & slots.keys():
            slots[slot] = evolve(slots[slot], mappings=own[slot] + slots[slot].mappings)
    return Form(
        name=name,
        slots=tuple(dict.fromkeys(required)),
        ignored_intents=form.texts("ignored_intents"),
        place=form.place,
    )


def _form_mappings(name: str, form: Section) -> Iterator[tuple[str, tuple[SlotMapping, ...]]]:
    table = form.section("required_slots") if "required_slots" in form.data else form
    for slot, key in table.members():
        if slot != "ignored_intents":
            default = SlotMapping(slot=slot, kind=FROM_ENTITY, entity=slot, place=form.place)
            mappings = [_mapping(slot, mapping) for mapping in table.sections(key)] or [default]
            # An entity fills its slot whichever slot the form has asked for.
            asked: Mapping[str, str] = {FROM_TEXT: slot, FROM_INTENT: slot}
            yield (
                slot,
                tuple(evolve(m, conditions=((name, asked.get(m.kind, "")),)) for m in mappings),
            )
