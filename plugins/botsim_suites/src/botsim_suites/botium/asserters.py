"""Botium's asserters, each held against one message of the bot's."""

import operator
import re
from collections import Counter
from collections.abc import Iterable, Sequence
from typing import Any, NamedTuple

from botsim_core import PlayedTurn, Traits, quote
from botsim_suites.botium.matching import Matcher, matches, text_of
from botsim_suites.botium.sections import CannotRun, Directive

_TEXT = re.compile(r"TEXT(?:_EQUALS|_(CONTAINS|WILDCARD|WILDCARDEXACT|REGEXP)_(ANY|ALL))?(_IC)?")
_KINDS = {"CONTAINS": "include", "WILDCARDEXACT": "wildcardExact", None: "equals"}
# In a JSONPath, these would run with no limit on their time.
_PATTERN = re.compile(r"=~|\b(?:match|search)\s*\(")
_BRANCHING, _BRANCHES = re.compile(r"\.\.|[,?]"), 8
_COUNT = re.compile(r"(<=|>=|<|>|==|=)?\s*([0-9]{1,9})")
_SIGNS = {"<=": operator.le, ">=": operator.ge, "<": operator.lt, ">": operator.gt}


class Message(NamedTuple):
    """A client tells the buttons of a whole turn. They most likely belong to its `last` message."""

    text: str
    turn: PlayedTurn
    last: bool = True


class Result(NamedTuple):
    holds: bool
    # What was found, for a finding.
    got: str = ""


class Asserters:
    def __init__(self, matcher: Matcher, traits: Traits) -> None:
        self.matcher = matcher
        self.traits = traits

    def check(self, directive: Directive, message: Message, waiting: int) -> Result:
        """Raise `CannotRun` if the client does not tell, or BotSIM lacks the asserter."""
        name, negated = directive.name, directive.negated
        if name in self.matcher.library.custom():
            raise CannotRun(f"{name} is the suite's own JavaScript, which BotSIM does not run")
        args = [self.matcher.filled(arg) for arg in directive.args]
        if name in ("BUTTONS", "MEDIA"):
            items = self._items(name, message, negated)
            found = [any(self._is(item, arg) for item in items) for arg in args] or [bool(items)]
            return Result(not any(found) if negated else all(found), _listing(name, items))
        if found_text := _TEXT.fullmatch(name):
            result = Result(self._text(found_text, args, message.text))
        elif counted := re.fullmatch(r"(BUTTONS|MEDIA)_COUNT(_REC)?", name):
            items = self._items(counted[1], message, negated)
            result = Result(_counts(len(items), args), _listing(counted[1], items))
        elif name in ("BOT_CONSUMED", "BOT_UNCONSUMED_COUNT"):
            holds = not waiting if name == "BOT_CONSUMED" else _counts(waiting, args)
            result = Result(holds, f"{waiting} more of the bot's messages had come")
        elif name.startswith("JSON_PATH"):
            result = self._json(name, args, message.turn.reply.data)
        elif name == "CARDS" and self.traits.emulated and not message.turn.reply.cards:
            result = Result(False, "the reply had no cards")
        else:
            result = self._understanding(name, args, message.turn)
        return result._replace(holds=result.holds != negated)

    def _is(self, item: str, wanted: str) -> bool:
        return self.matcher.match(self.matcher.plain(item), self.matcher.plain(wanted))

    def _items(self, name: str, message: Message, negated: bool) -> Sequence[str]:
        reply = message.turn.reply
        if name == "BUTTONS" and (reply.buttons or self.traits.tells_buttons):
            return reply.buttons if message.last or not negated else ()
        if name == "MEDIA" and reply.media is not None:
            return reply.media if message.last or not negated else ()
        if name == "MEDIA" and self.traits.emulated and not reply.cards:
            return ()
        raise CannotRun(f"the client does not tell a reply's {name.lower()}")

    def _text(self, name: re.Match[str], args: Sequence[str], text: str) -> bool:
        if not args:
            return bool(text) or name[1] is not None
        kind, plain = _KINDS.get(name[1]) or name[1].lower(), self.matcher.plain
        wordings = [wording for arg in args for wording in self.matcher.library.wordings(arg)]
        found = [matches(plain(text), plain(each), kind, bool(name[3])) for each in wordings]
        return all(found) if name[2] == "ALL" else any(found)

    def _json(self, name: str, args: Sequence[str], data: Any) -> Result:
        import jsonpath

        if data is None or not args:
            raise CannotRun(f"the client does not give the reply as JSON, which {name} reads")
        if _PATTERN.search(args[0]) or len(_BRANCHING.findall(args[0])) > _BRANCHES:
            raise CannotRun(
                f"the JSONPath {quote(args[0])} has a regular expression or too many branches"
            )
        try:
            values = jsonpath.findall(args[0], data if isinstance(data, dict | list) else [])
        except (jsonpath.JSONPathError, RecursionError):
            raise CannotRun(f"BotSIM cannot read the JSONPath {quote(args[0])}") from None
        got = (
            f"{len(values)} values stand there, none of them that" if values else "nothing is there"
        )
        if name.endswith("COUNT"):
            size = len(values[0]) if values and isinstance(values[0], list | str) else 0
            return Result(_counts(size, args[1:]), f"the count was {size}")
        return Result(any(not args[1:] or self.matcher.match(v, args[1]) for v in values), got)

    def _understanding(self, name: str, args: Sequence[str], turn: PlayedTurn) -> Result:
        parse, trace = turn.reply.parse, turn.trace
        if name == "INTENT" and len(args) == 1:
            told = {trace.intent, parse.intent if parse else None} - {None}
            if not told and trace.missed is None:
                raise CannotRun("the client does not tell the intent, nor does the design")
            intent = max(filter(None, told), default="")
            return Result(args[0] in told, f"it was {intent}" if intent else "it took no intent")
        if name == "INTENT_CONFIDENCE" and len(args) == 1 and args[0].isdecimal():
            if parse is None or parse.confidence is None:
                raise CannotRun("the client does not tell the intent's confidence")
            share = parse.confidence * 100
            return Result(share >= float(args[0]), f"it was {share:g}")
        if name not in ("ENTITIES", "ENTITY_VALUES", "ENTITY_CONTENT") or not args:
            raise CannotRun(f"BotSIM cannot check {' '.join((name, '|'.join(args))).strip()}")
        if parse is None or parse.entities is None:
            raise CannotRun("the client does not tell the entities that were found")
        got = _listing("entities", [each for each, _ in parse.entities])
        more = name == "ENTITY_CONTENT" or args[-1] in ("..", "...")
        wanted = [arg for arg in args if arg not in ("..", "...")]
        if name == "ENTITIES":
            found, due = Counter(each for each, _ in parse.entities), Counter(wanted)
            return Result(found >= due if more else found == due, got)
        pairs = [pair for pair in parse.entities if name == "ENTITY_VALUES" or pair[0] == args[0]]
        values = [text_of(value) for _, value in pairs]
        holds = self._each_once(values, wanted[name == "ENTITY_CONTENT" :], more)
        return Result(holds, _listing("values", values))

    def _each_once(self, values: Iterable[str], wanted: Sequence[str], more: bool) -> bool:
        left = sorted(values, key=len)
        for each in sorted(wanted, key=len, reverse=True):
            if (found := next((v for v in left if self.matcher.match(v, each)), None)) is None:
                return False
            left.remove(found)
        return more or not left


def _counts(count: int, args: Sequence[str]) -> bool:
    if not args:
        return count > 0
    if (found := _COUNT.fullmatch(args[0])) is None:
        raise CannotRun(f"{quote(args[0])} is not a count")
    return bool(_SIGNS.get(found[1], operator.eq)(count, int(found[2])))


def _listing(name: str, items: Sequence[str]) -> str:
    return f"the {name.lower()} were {quote(', '.join(items))}" if items else "there were none"
