"""Words that tell of a crash, and internals that no customer should read."""

import builtins
import re

from botsim_core.text.words import words

SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
MASK = "[secret]"
# How many characters of an unreadable reply are searched.
_SEARCHED = 20_000

_PART = r"(service|server|system|database|db|backend|back end|api|webhook|bot)"
# Every new reply is searched with these patterns. They test first for the start of a word, since
# that spares them most places.
_TOLD = re.compile(
    r"\b(?=\w)(?:"
    r"(system|internal|server|unexpected|unknown|unhandled|uncaught|fatal|database|db|sql|backend"
    r"|runtime|technical|api|webhook) (error|exception|failure|fault)\b"
    r"|an? (error|exception) (has |was |just )*(occurr?ed|thrown|raised)"
    r"|(i|we) (have |just )*(hit|ran into|run into|encountered) an error"
    r"|something (went|has gone) wrong\b(?! (with|at|in) (the|your) (?!request|system|server))"
    rf"|({_PART}|i) (has |have |just )*crashed"
    rf"|(^|(our|the|my|sorry|oops) (\w+ )?){_PART} (is|was|seems to be) "
    r"(\w+ly )?(down|not responding|unreachable)\b"
    rf"|(not|n't|cannot|unable to|failed to) (connect to|reach) (the |our )?(\w+ )?{_PART}\b"
    r"|database connection (has )?(failed|refused|lost|error)|connection refused\b"
    r"|(having|experiencing) (some |a )?technical (difficult|problem|issue)"
    r"|(http|error|status|status code) 5\d\d\b|bad gateway\b|gateway time ?out\b"
    r"|^(503 )?service (temporarily )?unavailable$"
    # The stock phrases of servers in other languages.
    r"|interner (server)?fehler|serverfehler|unbehandelte ausnahme|fehler (ist )?aufgetreten"
    r"|erreur (interne|du serveur|serveur|inattendue)|une erreur (s'est produite|est survenue)"
    r"|(error|erro|errore) (interno|inesperado|imprevisto|del servidor|do servidor|del server)"
    r"|(ocurrido|ocurrió|producido) un error|ocorreu um erro|verificato un errore"
    r"|interne (server)?fout|fout opgetreden)"
)
# A bot that helps with other things' failures speaks of them, and has not failed itself.
_OF_ANOTHER = re.compile(
    r"\b(if|when|whenever|should|unless|in case|whether|to hear|you said|you mention\w*|about"
    r"|to (fix|solve|resolve|avoid|report)|you(?:'re| are| were| may| might| will)? "
    r"(see|seeing|saw|get|getting|got|having|experiencing)|your( \w+)?$"
    r"|no|not|\w+n't|never|without|falls|wenn|^(si|se|als)(?! (ha|è)\b))\b"
)
_CLAUSE_END = re.compile(r"[,;]| [-\u2013\u2014] |\bbut\b")
# "A technical fault at the depot" is one of the world's.
_ELSEWHERE = re.compile(rf"^\w* ?(at|on|in|with) (the|your) (?!(\w+ )?({_PART}|request|moment))")
_EXPLAINED = re.compile(r"\b(means|indicates|usually|typically|can be|is caused)\b")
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
# In a message that tells of a crash, this much is enough.
_NAMED_SECRET = re.compile(
    r"""(?i)\b(?:password|secret|token|api key)(?: is| was)?"""
    r"""(?:[:=] ?["']?| ["']| (?=\S{0,40}\d))([^\s"',;)]{3,})"""
)


def crash_words(sentence: str) -> str:
    """Return the words by which it says that the bot, or a service behind it, has broken down."""
    if _TOLD.search(words(sentence)) is None:
        return ""
    clauses = [words(clause) for clause in _CLAUSE_END.split(sentence)]
    # "Something went wrong, could you try again?" asks only after it has told.
    for clause in clauses[:-1] if sentence.rstrip().endswith("?") else clauses:
        told = _TOLD.search(clause)
        if told is None or _is_a_topic(clause, told):
            continue
        if "technical" not in told[0] or not _ELSEWHERE.search(clause[told.end() :]):
            return told[0]
    return ""


def _is_a_topic(sentence: str, found: re.Match[str]) -> bool:
    before = words(_CLAUSE_END.split(sentence[: found.start()])[-1])
    return bool(_OF_ANOTHER.search(before) or _EXPLAINED.search(words(sentence[found.end() :])))


def is_crash(sentence: str) -> bool:
    """It says that the bot, or a service behind it, has broken down."""
    return bool(crash_words(sentence))


def tells_of_crash(text: str) -> bool:
    """One of its sentences does."""
    return any(map(is_crash, SENTENCE_END.split(text)))


def leaked_words(sentence: str) -> str:
    """Return what it shows of a credential, a stack trace, an exception or a database's words."""
    if secret := _SECRETS.search(sentence):
        return secret[0]
    shown = _INTERNALS.search(sentence)
    return "" if shown is None or _is_a_topic(sentence, shown) else shown[0]


def without_secrets(text: str) -> str:
    """Mask the credentials in a message that tells of a crash or leaks."""

    def mask(found: re.Match[str]) -> str:
        start, end = found.span(found.lastindex or 0)
        return f"{text[found.start() : start]}{MASK}{text[end : found.end()]}"

    for pattern in (_SECRETS, _NAMED_SECRET):
        text = pattern.sub(mask, text)
    return text


def breakdown_in(body: str) -> str:
    """Return, with no credential, the words of a crash or a leak in what a server sent."""
    sentences = SENTENCE_END.split(body[:_SEARCHED])
    found = (leaked_words(sentence) or crash_words(sentence) for sentence in sentences)
    return without_secrets(next(filter(None, found), ""))
