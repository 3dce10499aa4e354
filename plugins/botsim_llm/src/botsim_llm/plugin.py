"""The hooks. Every run imports this module, so it imports nothing heavy."""

from pkgutil import resolve_name
from typing import Any

from botsim_core import Command, Component, Context, ModelChoice, hookimpl
from botsim_llm.options import NLUOptions, ReaderOptions, UserOptions


def _component(target: str, options: type, summary: str, name: str = "llm") -> list[Component[Any]]:
    def factory(chosen: Any, context: Context) -> Any:
        return resolve_name(f"botsim_llm.{target}")(chosen, context)

    return [Component(name=name, summary=summary, options=options, factory=factory, opt_in=True)]


@hookimpl
def botsim_users() -> list[Component[Any]]:
    summary = "A language model that pursues planned or free goals, with a persona."
    return _component("user:ModelUser", UserOptions, summary)


@hookimpl
def botsim_nlu() -> list[Component[Any]]:
    summary = "A language model tells which of the design's messages a reworded one is."
    return _component("nlu:ModelNLU", NLUOptions, summary)


@hookimpl
def botsim_nlg() -> list[Component[Any]]:
    summary = "A language model words the answers that a goal gives as sentences."
    return _component("wording:ModelNLG", ModelChoice, summary)


@hookimpl
def botsim_paraphrasers() -> list[Component[Any]]:
    summary = "A language model rewords training phrases."
    return _component("wording:ModelParaphraser", ModelChoice, summary)


@hookimpl
def botsim_checks() -> list[Component[Any]]:
    summary = "A language model reads the design and each conversation. Off unless it is enabled."
    return _component("reader:Reader", ReaderOptions, summary, "reader")


@hookimpl
def botsim_commands() -> list[Command]:
    summary = "Score a language model, estimate its tokens, or have it draft tests."
    return [Command(name="llm", summary=summary, load=lambda: resolve_name("botsim_llm.cli:app"))]
