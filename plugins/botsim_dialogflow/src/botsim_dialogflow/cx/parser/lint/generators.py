"""Generators that are missing or unused, and values that do not reach them or their readers."""

import re
from collections.abc import Iterator, Sequence

from botsim_core import Finding, Place, listing, name_hint, quote
from botsim_dialogflow.cx.export import Export
from botsim_dialogflow.cx.generative.schema import GeneratorFile
from botsim_dialogflow.cx.parser.elements import Part
from botsim_dialogflow.cx.schema import Generator
from botsim_dialogflow.shared.lint.findings import Site
from botsim_dialogflow.shared.rich import walk

_PLACEHOLDER = re.compile(r"(?<![\w$])\$([A-Za-z_][A-Za-z0-9_]*(?:-[A-Za-z0-9_]+)*)")
_OUTPUT = re.compile(r"\$request\.generative\.[A-Za-z0-9_]+(?:-[A-Za-z0-9_]+)*", re.IGNORECASE)
# Dialogflow fills these by itself.
_BUILT_IN = ("conversation", "last-user-utterance")


def generator_faults(export: Export, parts: Sequence[Part]) -> Iterator[Finding]:
    uses = [(part, use) for part in parts for use in part.fulfillment.generators]
    written = {use.output_parameter.strip().lower() for _, use in uses}
    read = [(part, name) for part in parts for name in _outputs_read(part)]
    for part, name in read:
        if name not in written:
            yield part.site.finding(
                "bad_generator",
                f"It reads {quote(name)}, which no generator writes.",
                name_hint(name, written) if written else "Add a generator with that output.",
                name,
                error=True,
                explains=("unfilled_placeholder",),
            )
    wanted = {name for _, name in read}
    for part, use in uses:
        yield from _of_use(export, part.site, use)
        output = use.output_parameter.strip().lower()
        # Where a reader lacks its output, this is the other end of the same slip.
        is_lost = _OUTPUT.fullmatch(output) and output not in wanted and wanted <= written
        if is_lost and not part.fulfillment.webhook:
            message = f"A generator writes {quote(output)}, which nothing reads."
            yield part.site.finding("bad_generator", message, "Put it into a message.", output)
    used = {export.generator_name(use.generator) for _, use in uses}
    for name, generator in export.generators.items():
        site = Site(Place(file=generator.file, element=f"generator {name}"))
        if name in used and not generator.prompt_texts:
            message = f"The generator {quote(name)} has no prompt."
            yield site.finding("bad_generator", message, "Write one.", name, error=True)
        elif name not in used and not any(each.has_code for each in export.playbooks.values()):
            message = f"No fulfillment uses the generator {quote(name)}."
            yield site.finding("bad_generator", message, "Use it, or delete it.", name)


def _outputs_read(part: Part) -> Iterator[str]:
    fulfillment = part.fulfillment
    values = [
        *([message.wordings, message.payload] for message in fulfillment.every_message()),
        *(preset.value for preset in fulfillment.set_parameter_actions),
        *(list(use.inputs.values()) for use in fulfillment.generators),
        part.conditions,
    ]
    spoken = (text for message in fulfillment.every_message() for text in message.wordings)
    texts = [*spoken, *(value for _, value in walk(values) if isinstance(value, str))]
    return iter(dict.fromkeys(name.lower() for text in texts for name in _OUTPUT.findall(text)))


def _of_use(export: Export, site: Site, use: Generator) -> Iterator[Finding]:
    name = export.generator_name(use.generator)
    if (generator := export.generators.get(name)) is None:
        if name:
            fix = f"Add it, or choose another. {name_hint(name, export.generators)}"
            message = f"The generator {quote(name)} does not exist."
            yield site.finding("dangling_reference", message, fix, name, error=True)
        return
    due, given = _placeholders(generator), {k for k, value in use.inputs.items() if value.strip()}
    if lacking := [own for own, key in due.items() if key not in given and own not in given]:
        yield site.finding(
            "bad_generator",
            f"The prompt of {quote(name)} has {listing(f'${own}' for own in lacking)}, which is "
            "given no value here.",
            "Give each placeholder a parameter under the generator's inputs.",
            name,
        )
    elif spare := sorted(given - {*due, *due.values()}):
        message = f"The prompt of {quote(name)} has no placeholder for {listing(spare)}."
        yield site.finding("bad_generator", message, "Cite it in the prompt, or remove it.", name)
    if not use.output_parameter.strip():
        message = f"The generator {quote(name)} has no output parameter here, so its text is lost."
        yield site.finding("bad_generator", message, "Name one, and cite it in a message.", name)


def _placeholders(generator: GeneratorFile) -> dict[str, str]:
    """Return, by name, the id under which each placeholder of the prompts is given its value."""
    ids = {each.name: each.id or each.name for each in generator.placeholders}
    cited = (
        name for prompt in generator.prompt_texts for name in _PLACEHOLDER.findall(prompt.text)
    )
    own = (name for name in cited if name in ids or not (name in _BUILT_IN or name.isupper()))
    return {name: ids.get(name, name) for name in own if name not in _BUILT_IN}
