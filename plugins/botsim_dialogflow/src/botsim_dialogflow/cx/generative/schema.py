"""The files of playbooks, tools and generators, as records.

A tool's authentication has no field here, so it can reach no output.
"""

from __future__ import annotations

from collections.abc import Iterator
from typing import Any

from attrs import field, frozen

from botsim_core import Located


@frozen(kw_only=True)
class InlineSchema:
    type: str = ""


@frozen(kw_only=True)
class TypeSchema:
    inline_schema: InlineSchema = InlineSchema()


@frozen(kw_only=True, eq=False)
class Definition(Located):
    """A parameter that a playbook or a flow takes or gives back."""

    name: str = ""
    type: str = ""
    type_schema: TypeSchema = TypeSchema()

    @property
    def kind(self) -> str:
        return self.type_schema.inline_schema.type or self.type


@frozen(kw_only=True, eq=False)
class Step(Located):
    text: str = ""
    steps: tuple[Step, ...] = ()

    def each(self) -> Iterator[Step]:
        yield self
        yield from (inner for step in self.steps for inner in step.each())


@frozen(kw_only=True)
class Instruction:
    guidelines: str = ""
    steps: tuple[Step, ...] = ()


@frozen(kw_only=True)
class CodeBlock:
    code: str = field(default="", repr=False)


@frozen(kw_only=True)
class NamedValue:
    name: str = ""
    value: Any = None


@frozen(kw_only=True)
class Utterance:
    text: str = ""


@frozen(kw_only=True)
class Passed:
    """What goes into a playbook, or comes out. Early exports have a list of `parameters`."""

    preceding_conversation_summary: str = ""
    action_parameters: dict[str, Any] = field(factory=dict)
    parameters: tuple[NamedValue, ...] = ()

    @property
    def values(self) -> dict[str, Any]:
        return self.action_parameters or {each.name: each.value for each in self.parameters}


@frozen(kw_only=True)
class ToolAction:
    tool: str = ""
    action: str = ""
    input_action_parameters: dict[str, Any] = field(factory=dict)
    output_action_parameters: dict[str, Any] = field(factory=dict)
    input_parameters: tuple[NamedValue, ...] = ()
    output_parameters: tuple[NamedValue, ...] = ()

    @property
    def inputs(self) -> dict[str, Any]:
        return self.input_action_parameters or {p.name: p.value for p in self.input_parameters}

    @property
    def outputs(self) -> dict[str, Any]:
        return self.output_action_parameters or {p.name: p.value for p in self.output_parameters}


@frozen(kw_only=True)
class Invocation:
    """A call of a playbook or a flow, or a transition to one."""

    playbook: str = ""
    flow: str = ""
    playbook_input: Passed = Passed()
    playbook_output: Passed = Passed()


@frozen(kw_only=True, eq=False)
class ExampleAction(Located):
    user_utterance: Utterance | None = None
    tool_use: ToolAction | None = None
    playbook_invocation: Invocation | None = None
    playbook_transition: Invocation | None = None
    flow_invocation: Invocation | None = None
    flow_transition: Invocation | None = None

    @property
    def to_playbook(self) -> Invocation | None:
        return self.playbook_invocation or self.playbook_transition

    @property
    def to_flow(self) -> Invocation | None:
        return self.flow_invocation or self.flow_transition


@frozen(kw_only=True, eq=False)
class ExampleFile(Located):
    display_name: str = ""
    language_code: str = ""
    actions: tuple[ExampleAction, ...] = ()
    playbook_input: Passed = Passed()
    playbook_output: Passed = Passed()


@frozen(kw_only=True, eq=False)
class Playbook(Located):
    name: str = ""
    display_name: str
    goal: str = ""
    playbook_type: str = ""
    instruction: Instruction = Instruction()
    # Where exports of early 2024 have them.
    steps: tuple[Step, ...] = ()
    referenced_tools: tuple[str, ...] = ()
    referenced_playbooks: tuple[str, ...] = ()
    referenced_flows: tuple[str, ...] = ()
    input_parameter_definitions: tuple[Definition, ...] = ()
    output_parameter_definitions: tuple[Definition, ...] = ()
    code_block: CodeBlock = CodeBlock()
    inline_actions: tuple[Any, ...] = ()
    handlers: tuple[Any, ...] = field(default=(), repr=False)
    # From the folder beside this file.
    examples: tuple[ExampleFile, ...] = ()

    @property
    def has_code(self) -> bool:
        """Its code block or its handlers may call any tool, and go anywhere."""
        lines = (line.strip() for line in self.code_block.code.splitlines())
        is_written = any(line and not line.startswith("#") for line in lines)
        return is_written or bool(self.inline_actions or self.handlers)

    def prose(self) -> Iterator[Step]:
        """Yield all that the model is told: the goal, the guidelines and each step."""
        for text in (self.goal, self.instruction.guidelines):
            yield Step(text=text, file=self.file)
        for step in (*self.instruction.steps, *self.steps):
            yield from step.each()


@frozen(kw_only=True)
class OpenApiSpec:
    text_schema: str = field(default="", repr=False)


@frozen(kw_only=True)
class FunctionSpec:
    input_schema: Any = None
    output_schema: Any = None


@frozen(kw_only=True)
class DataStoreSpec:
    """That a tool has one is all that matters."""


@frozen(kw_only=True, eq=False)
class ToolFile(Located):
    name: str = ""
    display_name: str
    description: str = ""
    tool_type: str = ""
    open_api_spec: OpenApiSpec | None = None
    function_spec: FunctionSpec | None = None
    data_store_spec: DataStoreSpec | None = None


@frozen(kw_only=True)
class Placeholder:
    id: str = ""
    name: str = ""


@frozen(kw_only=True)
class Prompt:
    text: str = ""


@frozen(kw_only=True)
class PromptFile:
    prompt_texts: tuple[Prompt, ...] = ()


@frozen(kw_only=True, eq=False)
class GeneratorFile(Located):
    name: str = ""
    display_name: str
    placeholders: tuple[Placeholder, ...] = ()
    prompt_text: Prompt = Prompt()
    # Those of every language, from the files beside this one.
    prompt_texts: tuple[Prompt, ...] = ()
