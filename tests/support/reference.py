"""Writes the pages of the reference that come from the code. Run it after changing their words."""

import inspect
import subprocess
import sys

import reference_api
import reference_settings
import typer
from manual import GENERATED_NOTE, ROOT, table

from botsim_core import LINT_CHECKS
from botsim_core.cli.app import command_line
from botsim_core.plugins.compatibility import CORE
from botsim_core.plugins.registry import Registry

FOLDER = ROOT / "docs/reference"
COMMANDS = """\
# Commands

This page lists every command of `botsim` with its arguments and flags. The terminal shows the same
for one command:

```sh
botsim run --help
```

The commands that give a [verdict](../glossary.md#verdict) exit with 0 if the bot passed, 1 if it
failed, and 3 if too little was tested. Every command exits with 2 on misuse, or on input that it
cannot read. `botsim --version` shows the version.
"""
CHECKS = """\
# All checks

This page lists every [check](../glossary.md#check) and what it finds. The name of a check is the
`cause` of its [findings](../glossary.md#finding), and the name by which you switch it off in
`botsim.toml`:

```toml
[checks]
disabled = ["spelling", "unused_entity"]
```

A finding of lint, or of a check for any bot, is a warning unless its row says that it is an error.
[Lint](lint.md) and [Checks](checks.md) explain how these checks work, and where they stop.
"""
PLATFORMS = {"dialogflow-cx": "Dialogflow CX", "dialogflow-es": "Dialogflow ES"}


def parameter(each):
    """Its row. A flag's help states its own default, where that is no plain value."""
    if each.param_type_name == "argument":
        shown = (each.metavar or each.name).upper().strip("[].") + "..." * (each.nargs == -1)
    else:
        value = "" if each.is_flag else (each.metavar or each.name.upper())
        shown = f"{each.opts[0]} {value}".strip()
    notes = " Required." * (each.required and each.param_type_name == "option")
    if each.default and not each.required and "default" not in each.help.lower():
        notes += f" Default: {each.default}."
    return f"`{shown}`", each.help + notes


def command_sections(command, name, package=None):
    context = typer.Context(command)
    # BotSIM loads a command only when it is asked for.
    children = getattr(command, "list_commands", lambda _: ())(context)
    rows = [parameter(each) for each in command.params]
    usage = [name]
    for each, (shown, _) in zip(command.params, rows, strict=True):
        if each.required or each.param_type_name == "argument":
            usage.append(shown.strip("`") if each.required else f"[{shown.strip('`')}]")
    usage += ["[FLAGS]"] * any(
        p.param_type_name == "option" and not p.required for p in command.params
    )
    yield f"{'#' * len(name.split())} `{name}`"
    yield inspect.cleandoc(command.help)
    if package:
        yield f"The plugin `{package}` brings this command."
    if rows or not children:
        yield f"```text\n{' '.join(usage)}\n```"
    if rows:
        yield table(("Argument or flag", "Meaning"), rows)
    for child in children:
        yield from command_sections(command.resolve_command(context, [child])[1], f"{name} {child}")


def commands(entries):
    root = command_line()
    context = typer.Context(root)
    packages = {e.component.name: e.package for e in entries if e.kind == "command"}
    yield COMMANDS.strip()
    for name in root.list_commands(context):
        command = root.resolve_command(context, [name])[1]
        yield from command_sections(command, f"botsim {name}", packages.get(name))


def check_table(descriptions):
    rows = (
        (f"`{name}`", *text.partition(" Example: ")[::2])
        for name, text in sorted(descriptions.items())
    )
    return table(("Check", "Finds", "Example"), rows)


def checks(entries):
    def described(entry):
        return f"{entry.component.summary} {entry.component.details}".strip()

    found = [entry for entry in entries if entry.kind == "check"]
    common = [entry for entry in found if entry.package == "botsim-checks"]
    yield CHECKS.strip()
    yield "## Lint for every platform"
    yield "These checks read the [design](../glossary.md#design), and need no conversation."
    yield check_table(LINT_CHECKS)
    yield "## Checks for any bot"
    yield "These checks come with the plugin `botsim-checks`, which `requirements.txt` installs."
    yield check_table({entry.component.name: described(entry) for entry in common})
    yield "## Lint of each platform"
    yield "A platform adds these checks to those above. Some widen a check of the same name."
    for platform in (entry.component for entry in entries if entry.kind == "parser"):
        if platform.checks:
            yield f"### {PLATFORMS.get(platform.name, platform.name.capitalize())}"
            yield check_table(platform.checks)
    yield "## Other checks"
    yield (
        "These checks judge conversations, and most report several causes. Every verdict rests on "
        "`conformance` and `crashes`, so those two cannot be switched off. "
        "[Verdicts](../explanation/verdicts.md) lists their causes."
    )
    others = (
        (f"`{e.component.name}`", f"`{e.package}`", described(e)) for e in found if e not in common
    )
    yield table(("Check", "Package", "Summary"), others)


def formatted(path, text):
    """Ruff holds the code on every page to its format."""
    command = [sys.executable, "-m", "ruff", "format", f"--stdin-filename={path}"]
    return subprocess.check_output(command, input=text, encoding="utf-8", cwd=ROOT)


def pages():
    """The text of each page, by its file."""
    entries = [
        entry
        for entry in Registry.discover(disabled=()).entries.values()
        if entry.package == CORE or (ROOT / "plugins" / entry.package.replace("-", "_")).is_dir()
    ]
    parts = {
        "commands.md": commands(entries),
        "all-settings.md": reference_settings.page(entries),
        "all-checks.md": checks(entries),
        "api.md": reference_api.page(),
    }
    texts = {FOLDER / name: "\n\n".join([*p, GENERATED_NOTE]) + "\n" for name, p in parts.items()}
    return {path: formatted(path, text) for path, text in texts.items()}


if __name__ == "__main__":
    for path, text in pages().items():
        path.write_text(text, encoding="utf-8")
