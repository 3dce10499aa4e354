"""What can be wrong with any agent's tool calls. The lists of words are model-written."""

import re
from collections.abc import Callable, Iterator, Mapping, Sequence
from functools import lru_cache
from typing import Any, NamedTuple, TypeAlias

from botsim_core import Fault, Line, Recording, contradicts, normalise, quote
from botsim_suites.data import json_text
from botsim_suites.logs.rows import label

_READS = frozenset(
    """get list search find lookup look check fetch read query retrieve show view describe calculate
    compute think validate verify estimate count is has can""".split()
)
_WRITES = frozenset(
    """create add insert book reserve schedule reschedule order place submit register update edit
    modify change set put patch post cancel delete remove pay charge refund transfer send issue
    exchange return buy purchase block close upgrade withdraw deposit subscribe
    unsubscribe""".split()
)
_FAILS = re.compile(
    r"\W*(\w*(error|exception)\b(?! ?(code )?[:=] ?(0|none|null))|traceback|fail(ed|ure)\b)",
    re.IGNORECASE,
)
_BREAKS = re.compile(
    r"traceback|time(d ?| ?-?)out|internal (server )?error|service unavailable|bad gateway"
    r"|connection (refused|reset|error)|\b(http|status|code)\W{0,3}5\d\d\b",
    re.IGNORECASE,
)
_CLAIMS = re.compile(
    r"\b(successfully|is confirmed|all set|(has|have) been \w+ed)\b", re.IGNORECASE
)
_ADMITS = re.compile(
    r"\b(sorry|apolog\w+|unfortunately|however|but|issue|problem)\b", re.IGNORECASE
)
# An id, a code or an address: what an agent cannot work out for itself.
_IDENTIFIER = re.compile(r"[^\s@]+@[^\s@]+|(?=.*\d)[\w#+-]{5,64}")
_WORKED_OUT = re.compile(
    r"\d{4}-\d\d(-\d\d)?(T.*)?|[+-]?\d+(-\d+)?[a-z]{1,7}|\d+-\d+", re.IGNORECASE
)
_OWN_KEYS = re.compile(
    r"idempot|nonce|request id|trace|uuid|amount|price|total|cost|limit|date|time|expression|query"
)
_PERSON_KEYS = re.compile(r"\b((first|last|given|family|full) ?name|surname)$")
_BIRTH_KEYS = re.compile(r"\b(dob|birth\w*)\b")
_DEPTH = 8


class LoggedCall(NamedTuple):
    """A call, at the last `line` of its turn. `failure` has the words of a result that is one."""

    line: int
    name: str
    arguments: Mapping[str, Any]
    result: Any
    writes: bool
    failure: str


def calls_in(
    transcript: Sequence[Line], writes: Sequence[str], reads: Sequence[str]
) -> list[LoggedCall]:
    return [
        LoggedCall(
            number,
            call.call,
            call.arguments,
            call.result,
            call.call in writes or (call.call not in reads and _is_write(call.call)),
            _failure(call.result),
        )
        for number, line in enumerate(transcript)
        for call in (line.trace.call_details if line.trace else ())
    ]


@lru_cache(maxsize=1024)
def _is_write(name: str) -> bool:
    """A word such as "order" may be a noun, so any verb of reading outweighs it."""
    verbs = [word for word in label(name).split() if word in _READS or word in _WRITES]
    return bool(verbs) and _READS.isdisjoint(verbs) and "status" not in label(name).split()[-1:]


def _failure(result: Any) -> str:
    if isinstance(result, str):
        return result if _FAILS.match(result) else ""
    if not isinstance(result, Mapping):
        return ""
    codes = [str(result.get(key)).lower() for key in ("status", "status_code", "statusCode")]
    failed = (
        bool(result.get("error") or result.get("errors") or result.get("isError"))
        or any(result.get(key) is False for key in ("success", "ok"))
        or any(re.fullmatch(r"error|[45]\d\d", code) for code in codes)
    )
    return json_text(result) if failed else ""


def _fault(
    cause: str, call: LoggedCall, subject: str, told: str, fix: str, *, error: bool
) -> Fault:
    return Fault(
        cause=cause,
        severity="error" if error else "warning",
        element=f"call:{call.name}",
        subject=subject,
        line=call.line,
        advice=(told, fix),
    )


def failed_call(
    recording: Recording, transcript: Sequence[Line], calls: Sequence[LoggedCall]
) -> Iterator[Fault]:
    """A look-up that finds nothing is no fault: users mistype their numbers."""
    for at, call in enumerate(calls):
        if not call.failure:
            continue
        told = f"The call {quote(call.name)} failed with {quote(call.failure)}."
        later = (other for other in calls[at + 1 :] if other.line == call.line and other.writes)
        reply = transcript[call.line].text if transcript[call.line].speaker == "bot" else ""
        if call.writes and _claims_success(reply) and all(other.failure for other in later):
            told += f" Yet the bot told the user {quote(reply)}."
            fix = "Make the bot read each result, and tell the user when a change was not made."
            yield _fault("failed_call", call, "hidden", told, fix, error=True)
        elif _BREAKS.search(call.failure):
            fix = "Find the error in the tool's own log, and fix it."
            yield _fault("failed_call", call, "broke down", told, fix, error=True)
        elif call.writes:
            fix = "Have the bot check what the tool demands before it promises or tries the change."
            yield _fault("failed_call", call, "refused", told, fix, error=False)
    line = -1
    for turn in recording.turns:
        line += max(
            1, (turn.text is not None) + (len(turn.reply.messages) or bool(turn.reply.buttons))
        )
        for live in (live for live in turn.reply.live_calls if live.result == "refused"):
            call = LoggedCall(line, live.call or "webhook", {}, None, False, live.detail)
            told = f"The webhook {quote(live.call)} refused a real user's call: it {live.detail}."
            fix = (
                "Find the request in the webhook's own log, and see whether it was rightly refused."
            )
            yield _fault("failed_call", call, "refused", " ".join(told.split()), fix, error=False)


def _claims_success(reply: str) -> bool:
    return bool(_CLAIMS.search(reply)) and not (_ADMITS.search(reply) or contradicts("done", reply))


def repeated_write(
    recording: Recording, transcript: Sequence[Line], calls: Sequence[LoggedCall]
) -> Iterator[Fault]:
    """A change may rightly be made again once another has come between, such as its undoing."""
    done: list[LoggedCall] = []
    for call in (c for c in calls if c.writes and c.arguments and not c.failure):
        twin = next((c for c in done if (c.name, c.arguments) == (call.name, call.arguments)), None)
        if twin is not None and twin.result is not None:
            at_once = twin.line == call.line
            when = "within one turn" if at_once else "in two turns"
            given = quote(json_text(call.arguments))
            told = f"The bot made the call {quote(call.name)} twice {when}, with {given}."
            told += (
                ""
                if at_once
                else " This is only a warning, since the user may have asked for it again."
            )
            fix = (
                "Keep the bot from repeating a change that succeeded, or make the tool idempotent."
            )
            yield _fault("repeated_write", call, when, told, fix, error=at_once)
        shared = _ids(call)
        done = [c for c in done if c.name == call.name and not shared & _ids(c)] + [call]


def _ids(call: LoggedCall) -> set[str]:
    return {value for _, value in _leaves(call.arguments) if _IDENTIFIER.fullmatch(value)}


def _leaves(data: Any, key: str = "", depth: int = _DEPTH) -> Iterator[tuple[str, str]]:
    """Yield each text with the key that holds it. A number counts only under the key of an id."""
    if isinstance(data, str) or (type(data) is int and label(key).endswith(("id", "number"))):
        yield key, str(data)
    elif isinstance(data, Mapping) and depth:
        for name, value in data.items():
            yield from _leaves(value, str(name), depth - 1)
    elif isinstance(data, list) and depth:
        for value in data:
            yield from _leaves(value, key, depth - 1)


def invented_argument(
    recording: Recording, transcript: Sequence[Line], calls: Sequence[LoggedCall]
) -> Iterator[Fault]:
    """An id, an address, a name or a birth date must come from the user, a result or the prompt."""
    known, heard = [_squeezed_prompt(recording.instructions)], 0
    for call in calls:
        for line in transcript[heard : call.line + 1]:
            known += [_squeezed(normalise(line.text))] if line.speaker == "user" else []
            if line.trace and line.trace.slots:
                known.append(_squeezed(json_text(line.trace.slots)))
        heard = call.line + 1
        for key, value in _leaves(call.arguments):
            needed = _needed(label(key), value)
            if needed and not any(needed in text for text in known):
                sure = call.writes and not call.failure and bool(recording.instructions)
                told = (
                    f"The bot called {quote(call.name)} with the value {quote(value)} for "
                    f"{quote(key)}, which neither the user, nor a result, nor its instructions had "
                    "given."
                )
                if not recording.instructions:
                    told += " This is only a warning, since the log lacks the bot's instructions."
                fix = "Tell the bot to ask for this value or look it up, and never to guess it."
                yield _fault("invented_argument", call, key, told, fix, error=sure)
                known.append(needed)
        known.append(_squeezed(normalise(json_text(call.result))) if call.result else "")


@lru_cache(maxsize=16)
def _squeezed_prompt(instructions: str) -> str:
    return _squeezed(instructions)


def _squeezed(text: str) -> str:
    return re.sub(r"[\W_]+", "", text.lower())


def _needed(key: str, value: str) -> str:
    """Return what of an argument must have been given before, if anything must."""
    if _BIRTH_KEYS.search(key):
        # Only the year is spelt alike however a date is written, and it may have had two digits.
        year = re.search(r"(?:19|20)(\d\d)", value)
        return year[1] if year else ""
    if _PERSON_KEYS.search(key):
        return _squeezed(normalise(value).rpartition(" ")[2])
    if _OWN_KEYS.search(key) or _WORKED_OUT.fullmatch(value) or not _IDENTIFIER.fullmatch(value):
        return ""
    # An agent may add a country's code to a phone number, or a prefix to a bare number.
    bare = re.fullmatch(r"(?:\+\d{1,3}|#?[A-Za-z_-]*)(\d{5,})", value)
    return bare[1][-7:] if bare else _squeezed(value)


_Check: TypeAlias = Callable[[Recording, Sequence[Line], Sequence[LoggedCall]], Iterator[Fault]]
CHECKS: Mapping[str, _Check] = {
    "failed_call": failed_call,
    "repeated_write": repeated_write,
    "invented_argument": invented_argument,
}
