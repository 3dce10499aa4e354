"""The generated pages are current, and nothing that they list lacks a description."""

import pytest
import reference
import reference_api
import typer
from definitions import definition, field_description
from manual import name_of

import botsim_core
from botsim_core.api.settings import Choice
from botsim_core.cli.app import command_line


def test_the_generated_pages_are_current():
    pages = reference.pages()
    stale = [name_of(p) for p, text in pages.items() if p.read_text(encoding="utf-8") != text]
    assert not stale, "Run `python tests/support/reference.py`."


def test_no_page_is_generated_while_a_setting_or_a_public_name_has_no_docstring():
    with pytest.raises(LookupError, match="Choice.name needs a docstring"):
        field_description(Choice, "name")
    with pytest.raises(LookupError, match="GROUP needs a docstring"):
        list(
            reference_api.description("GROUP", definition("botsim_core.plugins.registry", "GROUP"))
        )


def test_each_command_and_each_of_its_parameters_has_help():
    def lacking(command, name):
        context = typer.Context(command)
        yield from [name] * (not command.help)
        yield from (f"{name} {p.name}" for p in command.params if not p.help)
        for child in getattr(command, "list_commands", lambda _: ())(context):
            yield from lacking(command.resolve_command(context, [child])[1], f"{name} {child}")

    assert list(lacking(command_line(), "botsim")) == []


def test_each_check_is_described_by_a_sentence():
    installed = botsim_core.installed_components()
    described = [
        *botsim_core.LINT_CHECKS.items(),
        *((name, check.summary) for name, check in installed["check"].items()),
        *(item for platform in installed["parser"].values() for item in platform.checks.items()),
    ]
    assert [name for name, text in described if len(text.split()) < 4] == []


def test_each_platform_that_lints_lists_its_checks():
    for name, platform in botsim_core.installed_components()["parser"].items():
        parser = platform.factory(platform.options(), botsim_core.Context())
        assert bool(platform.checks) == isinstance(parser, botsim_core.Linter), name
