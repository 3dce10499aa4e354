"""The syntax of conditions, parameter references and system functions. It gives them no meaning."""

from __future__ import annotations

import re
from collections.abc import Iterator
from functools import cache, lru_cache
from typing import Any, TypeAlias

from attrs import frozen
from lark import Lark, LarkError, Token, Transformer, v_args

MAX_DEPTH = 30

_NAME = r"[A-Za-z0-9_]+(?:-+[A-Za-z0-9_]+)*"
_SCOPES = r"session\.params|intent\.params|page\.params|flow|request"
_REFERENCE = rf"\$(?:{_SCOPES})(?:\.{_NAME})+"
_FUNCTION = r"\$sys\.func\.[A-Za-z_]+\("
# What Dialogflow leaves in a reply when it has no value for it.
PLACEHOLDER = rf"{_REFERENCE}|{_FUNCTION}"
_BRACKET_OR_STRING = re.compile(r'\\.|"(?:[^"\\]|\\.)*"|[()\[\]]', re.DOTALL)

# The system functions, each with the fewest arguments that it takes.
ARGUMENTS = {
    name: least
    for least, names in enumerate(
        (
            "NOW RAND",
            """CONCATENATE COUNT IDENTITY IS_CREDIT_CARD_NUMBER IS_DATE IS_FUTURE_DATE IS_PAST_DATE
            IS_PHONE_NUMBER LEN LOWER NESTED_FIELD ROUND TO_NUMBER TO_OBJECT TO_PHONE_NUMBER TO_TEXT
            UNIQUE UPPER URL_ENCODE""",
            """ADD APPEND CONTAIN DIVIDE FILTER FORMAT_DATE GET GET_FIELD JOIN MATCH MINUS MULTIPLY
            REMOVE SPLIT""",
            "ADD_DATE IF MID SUBSTITUTE",
        )
    )
    for name in names.split()
}

_GRAMMAR = rf"""
?condition: both ("OR" both)*               -> any_of
?both: negated ("AND" negated)*             -> all_of
?negated: "NOT" simple                      -> negation
        | simple
?simple: "(" condition ")"
       | operand SIGN operand               -> comparison
       | operand
?operand: REFERENCE step*                   -> reference
        | FUNCTION operands ")"             -> call
        | "[" operands "]"                  -> items
        | STRING                            -> string
        | ESCAPED                           -> escaped
        | WORD                              -> word
?step: "[" operand "]"
     | MEMBER                               -> member
operands: (operand ("," operand)*)?

SIGN: "!=" | "<=" | ">=" | "=" | "<" | ">" | ":"
REFERENCE.2: /{_REFERENCE}/
FUNCTION.2: /{_FUNCTION}/
MEMBER.2: /\.{_NAME}/
STRING: /"(?:[^"\\]|\\.)*"/s
ESCAPED.2: /[\\]".*?[\\]"/s
WORD: /[^\s()\[\]",=<>!:$][^\s()\[\]",=<>!:]*/
%ignore /\s+/
"""


@frozen
class Constant:
    value: str | int | float | bool | None


@frozen
class Reference:
    """`$flow.card.dates[0]` has the scope `flow`, the names `card` and `dates`, and one step."""

    scope: str
    names: tuple[str, ...]
    steps: tuple[Tree, ...] = ()

    @property
    def written(self) -> str:
        """As it stands in the export, less its steps."""
        params = () if self.scope in ("flow", "request") else ("params",)
        return ".".join((f"${self.scope}", *params, *self.names))


@frozen
class Function:
    name: str
    args: tuple[Tree, ...]


@frozen
class Items:
    args: tuple[Tree, ...]


@frozen
class Operation:
    """`AND`, `OR`, `NOT` or the sign of a comparison."""

    sign: str
    args: tuple[Tree, ...]


@frozen
class Quoted:
    """A string, which may hold references. `IF` reads it as a condition."""

    text: str


@frozen
class Unparsed:
    text: str


Tree: TypeAlias = Constant | Reference | Function | Items | Operation | Quoted | Unparsed


@frozen
class Hole:
    """An expression inside a text, and how it is written there."""

    tree: Tree
    source: str


@v_args(inline=True)
class _Builder(Transformer[Token, Tree]):
    def any_of(self, *args: Tree) -> Tree:
        return Operation("OR", args) if len(args) > 1 else args[0]

    def all_of(self, *args: Tree) -> Tree:
        return Operation("AND", args) if len(args) > 1 else args[0]

    def negation(self, tree: Tree) -> Tree:
        return Operation("NOT", (tree,))

    def comparison(self, left: Tree, sign: Token, right: Tree) -> Tree:
        return Operation(str(sign), (left, right))

    def reference(self, token: Token, *steps: Tree) -> Tree:
        scope, *names = token[1:].split(".")
        return Reference(scope, tuple(names if scope in ("flow", "request") else names[1:]), steps)

    def member(self, token: Token) -> Tree:
        return Constant(token[1:])

    def call(self, token: Token, args: tuple[Tree, ...]) -> Tree:
        return Function(token[len("$sys.func.") : -1].upper(), args)

    def items(self, args: tuple[Tree, ...]) -> Tree:
        return Items(args)

    def operands(self, *args: Tree) -> tuple[Tree, ...]:
        return args

    def string(self, token: Token) -> Tree:
        return Quoted(re.sub(r'\\([\\",])', r"\1", token[1:-1]))

    def escaped(self, token: Token) -> Tree:
        """The console escapes the quotation marks of a function's argument once more."""
        return Quoted(token[2:-2].replace("\\\\", "\\"))

    def word(self, token: Token) -> Tree:
        if re.fullmatch(r"-?[0-9]{1,18}(\.[0-9]+)?", token):
            return Constant(float(token) if "." in token else int(token))
        words: dict[str, Any] = {"true": True, "false": False, "null": None}
        return Constant(words.get(token.lower(), str(token)))


@cache
def _lark() -> Lark:
    return Lark(_GRAMMAR, start="condition", parser="lalr", transformer=_Builder())


@lru_cache(maxsize=8192)
def parse_condition(text: str) -> Tree:
    """Parse a condition or a single value. What Dialogflow's grammar lacks is `Unparsed`."""
    if any(depth > MAX_DEPTH for depth, _ in _depths(text, 0)):
        return Unparsed(text)
    try:
        tree: Any = _lark().parse(text)
    except LarkError:
        return Unparsed(text)
    return tree  # type: ignore[no-any-return]


@lru_cache(maxsize=8192)
def parse_text(text: str) -> tuple[str | Hole, ...]:
    """Cut a message or a preset's value into plain text and expressions."""
    parts: list[str | Hole] = []
    at = 0
    for match in re.finditer(PLACEHOLDER, text):
        if match.start() >= at:
            end = _end_of(text, match)
            source = text[match.start() : end]
            tree = parse_condition(source)
            if isinstance(tree, Unparsed) and not match[0].endswith("("):
                end, source, tree = match.end(), match[0], parse_condition(match[0])
            parts += [text[at : match.start()], Hole(tree, source)]
            at = end
    return tuple(part for part in (*parts, text[at:]) if part)


def _end_of(text: str, match: re.Match[str]) -> int:
    if match[0].endswith("("):
        return _closed(text, match.end() - 1) or match.end()
    end = match.end()
    while text.startswith("[", end) and (closed := _closed(text, end)):
        members = re.compile(rf"(?:\.{_NAME})*").match(text, closed)
        end = members.end() if members else closed
    return end


def _depths(text: str, start: int) -> Iterator[tuple[int, int]]:
    """Yield how many brackets are open after each bracket or string, and where that ends."""
    depth = 0
    for token in _BRACKET_OR_STRING.finditer(text, start):
        depth += (token[0] in "([") - (token[0] in ")]")
        yield depth, token.end()


def _closed(text: str, start: int) -> int | None:
    """Return the end of the bracket that opens at `start`."""
    for depth, end in _depths(text, start):
        if not 0 < depth <= MAX_DEPTH:
            return None if depth else end
    return None


def subtrees(tree: Tree) -> Iterator[Tree]:
    """Yield a tree and all that is in it, the expressions inside its strings included."""
    yield tree
    if isinstance(tree, Quoted):
        inner = tuple(part.tree for part in parse_text(tree.text) if isinstance(part, Hole))
    else:
        inner = tree.steps if isinstance(tree, Reference) else getattr(tree, "args", ())
    for child in inner:
        yield from subtrees(child)
