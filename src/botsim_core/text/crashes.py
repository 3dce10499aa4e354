"""Words that tell of a crash, and internals that no customer should read."""

import builtins
import re

from botsim_core.api.language import Language
from botsim_core.text.english import ENGLISH
from botsim_core.text.english.crashes import ELSEWHERE, EXPLAINED
from botsim_core.text.words import QUESTION_MARK, words

# A semicolon ends a sentence only in Greek, and no space follows the wide marks of East Asia.
SENTENCE_END = re.compile(
    r"(?<=[.!?;\u037e\u061f\u06d4\u0964\u0965\u3002\uff01\uff1f])(?<![^\u0386-\u03ce];)"
    r"(?:\s+|(?<=[\u3002\uff01\uff1f])(?=\w))"
)
MASK = "[secret]"
# How many characters of an unreadable reply are searched.
_SEARCHED = 20_000

# Thai parts its clauses with spaces.
_CLAUSE_END = re.compile(
    r"[,;\u060c\u061b\u3001\uff0c\uff1b]| [-\u2013\u2014] |\bbut\b"
    r"|(?<=[\u0e01-\u0e4e]) (?=[\u0e01-\u0e4e])"
)
_ENDS_ASKING = re.compile(rf"(?:{QUESTION_MARK})\s*$")
_TOLD, _OF_ANOTHER = re.compile(ENGLISH.crash_words), re.compile(ENGLISH.hedges)
_EXCEPTIONS = "|".join(
    [
        *(name for name in vars(builtins) if name.endswith("Error")),
        r"(NullPointer|NullReference|Illegal\w+|\w*OutOfBounds|SQL|IO|Runtime|Dml|Query)Exception",
    ]
)
_INTERNALS = re.compile(
    r'\b(?=\w)(?:File "[^"\n]{1,200}", line \d+'
    r"|at [\w.$<> ]{1,200} ?\([^()\n]{1,200}\.\w{1,5}:\d+(:\d+)?\)"
    r"|Class\.[\w.]{1,200}: line \d+, column \d+|goroutine \d+ \[running\]"
    # A status such as `DeliveryException` is no exception, unless it is printed as one.
    r"|[A-Z][A-Za-z]{1,60}(Error|Exception)(?=[:(])|(?<=\w\.)[A-Z]\w{1,60}(Error|Exception)\b"
    rf"|({_EXCEPTIONS})\b|Uncaught \w+|SQLSTATE\b|ORA-\d{{5}}\b"
    r"|E(CONNREFUSED|CONNRESET|TIMEDOUT|NOTFOUND)\b)"
    r"|Traceback \(most recent call last\)|\.(php|cls) on line \d+"
    r"|' object (has no attribute|is not \w+able)|\[Errno -?\d+\]"
    r"|(?i:syntax error at or near|error in your SQL syntax|authentication failed for user"
    r"|access denied for user|no such (table|column)\b|cannot read propert(y|ies) of)"
)
# Each has one group: the secret itself.
_SECRETS = re.compile(
    r"""(?<![?&\w])(?=[\w-]{3,38}[="'])(?i:\w{0,30}(?:password|passwd|pwd|secret|api[_-]?key)"""
    r"""(?:=|["'] ?: ?)["']?([^\s"',;]{3,}))"""
    r"|(?i:\b(?:db|database|admin|root|api|server) (?:password|secret|key|token) ?[:=] ?(\S{3,}))"
    r"|://[^\s/:@]{0,100}:([^\s/@]{1,200})@"
    r"|\b(AKIA[0-9A-Z]{16}|(?:sk|rk)[-_](?:\w+[-_]){0,2}[A-Za-z0-9]{20}[\w-]*|gh[pos]_\w{30,}|xox[abp]-[\w-]{20,})"
    r"|(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s\S]*)"
)
# Every secret holds one of these, which are far quicker to search for.
_SECRET_SIGNS = re.compile("passw|pwd|secret|key|token|://|akia|[sr]k[-_]|gh[pos]_|xox")
# In a message that tells of a crash, this much is enough.
_NAMED_SECRET = re.compile(
    r"""(?i)\b(?:password|secret|token|api key)(?: is| was)?"""
    r"""(?:[:=] ?["']?| ["']| (?=\S{0,40}\d))([^\s"',;)]{3,})"""
)


def crash_words(sentence: str, language: Language = ENGLISH) -> str:
    """Return the words by which it says that the bot, or a service behind it, has broken down.

    Servers speak English in any bot, so a language's own words come on top of those.
    """
    own = "" if language.crash_words == ENGLISH.crash_words else language.crash_words
    if not own and _TOLD.search(words(sentence)) is None:
        return ""
    hedges = "" if language.hedges == ENGLISH.hedges else language.hedges
    bare, asks = _ENDS_ASKING.subn("", sentence)
    clauses = [words(clause) for clause in _CLAUSE_END.split(bare)]
    # "Something went wrong, could you try again?" asks only after it has told.
    for clause in clauses[:-1] if asks else clauses:
        told = (own and re.search(own, clause)) or _told_in_english(clause)
        # Where the verb comes last, so do "if" and "not". So all of the clause has a say.
        if told and not (hedges and re.search(hedges, clause)):
            return told[0]
    return ""


def _told_in_english(clause: str) -> re.Match[str] | None:
    told = _TOLD.search(clause)
    if told is None or _is_a_topic(clause, told):
        return None
    return None if "technical" in told[0] and ELSEWHERE.search(clause[told.end() :]) else told


def _is_a_topic(sentence: str, found: re.Match[str]) -> bool:
    before = words(_CLAUSE_END.split(sentence[: found.start()])[-1])
    return bool(_OF_ANOTHER.search(before) or EXPLAINED.search(words(sentence[found.end() :])))


def is_crash(sentence: str, language: Language = ENGLISH) -> bool:
    """Tell whether a sentence says that the bot, or a service behind it, has broken down."""
    return bool(crash_words(sentence, language))


def tells_of_crash(text: str, language: Language = ENGLISH) -> bool:
    """Tell whether any sentence of `text` says that the bot has broken down."""
    return any(is_crash(sentence, language) for sentence in SENTENCE_END.split(text))


def leaked_words(sentence: str) -> str:
    """Return what a sentence shows of a credential, a stack trace, an exception or a database."""
    if secret := _SECRETS.search(sentence):
        return secret[0]
    shown = _INTERNALS.search(sentence)
    return "" if shown is None or _is_a_topic(sentence, shown) else shown[0]


def without_secrets(text: str) -> str:
    """Mask the credentials in a message that tells of a crash or leaks."""

    def mask(found: re.Match[str]) -> str:
        start, end = found.span(found.lastindex or 0)
        return f"{text[found.start() : start]}{MASK}{text[end : found.end()]}"

    for pattern in (_SECRETS, _NAMED_SECRET) if _SECRET_SIGNS.search(text.lower()) else ():
        text = pattern.sub(mask, text)
    return text


def breakdown_in(body: str, language: Language = ENGLISH) -> str:
    """Return, with no credential, the words of a crash or a leak in what a server sent."""
    sentences = SENTENCE_END.split(body[:_SEARCHED])
    found = (leaked_words(sentence) or crash_words(sentence, language) for sentence in sentences)
    return without_secrets(next(filter(None, found), ""))
