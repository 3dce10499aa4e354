"""Words that tell of a crash, and internals that no customer should read."""

import re

from botsim_core.text.words import words

SENTENCE_END = re.compile(r"(?<=[.!?])\s+")
MASK = "[secret]"

_PART = r"(service|server|system|database|db|backend|back end|api|webhook|bot)"
_TOLD = re.compile(
    r"\b(system|internal|server|unexpected|unknown|unhandled|uncaught|fatal|database|db|sql|backend"
    r"|runtime|technical|api|webhook) (error|exception|failure|fault)\b"
    r"|\ban? (error|exception) (has |was |just )*(occurr?ed|thrown|raised)"
    r"|\b(i|we) (have |just )*(hit|ran into|run into|encountered) an error"
    r"|\bsomething (went|has gone) wrong( (on|at) (our|my|the) \w+| here| there)?"
    r"( (please|try again|(could|can) you) ?.*)?$"
    rf"|\b({_PART}|i) (has |have |just )*crashed"
    rf"|\b{_PART} (is|was|seems to be) (\w+ly )?(down|not responding|unreachable)\b"
    rf"|\b(not|n't|cannot|unable to|failed to) (connect to|reach) (the |our )?(\w+ )?{_PART}\b"
    r"|\bdatabase connection (has )?(failed|refused|lost|error)"
    r"|\b(having|experiencing) (some |a )?technical (difficult|problem|issue)"
    r"|\b(http|error|status|status code) 5\d\d\b|\bbad gateway\b|\bgateway time ?out\b"
    r"|^(503 )?service (temporarily )?unavailable$"
    # The stock phrases of servers in other languages.
    r"|\binterner (server)?fehler|\bserverfehler|\bunbehandelte ausnahme"
    r"|\bfehler (ist )?aufgetreten"
    r"|\berreur (interne|du serveur|serveur|inattendue)|\bune erreur (s'est produite|est survenue)"
    r"|\b(error|erro|errore) (interno|inesperado|imprevisto|del servidor|do servidor|del server)"
    r"|\b(ocurrido|ocurrió|producido) un error|\bocorreu um erro|\bverificato un errore"
    r"|\binterne (server)?fout|\bfout opgetreden"
)
# A bot that helps with other things' failures speaks of them, and has not failed itself.
_OF_ANOTHER = re.compile(
    r"\b(if|when|whenever|should|unless|in case|whether|to hear|you said|you mention\w*|about"
    r"|to (fix|solve|resolve|avoid|report)|you(?:'re| are| were| may| might| will)? "
    r"(see|seeing|saw|get|getting|got|having|experiencing)|your( \w+)?$"
    r"|falls|wenn|^(si|se|als)(?! (ha|è)\b))\b"
)
_EXPLAINED = re.compile(r"\b(means|indicates|usually|typically|can be|is caused)\b")
_INTERNALS = re.compile(
    r'Traceback \(most recent call last\)|\bFile "[^"\n]{1,200}", line \d+'
    r"|\bat [\w.$<> ]{1,200} ?\([^()\n]{1,200}\.\w{1,5}:\d+(:\d+)?\)|\.(php|cls) on line \d+"
    r"|\bClass\.[\w.]{1,200}: line \d+, column \d+|\bgoroutine \d+ \[running\]"
    r"|\b[A-Z][A-Za-z]{1,60}(Error|Exception)\b|\bSQLSTATE\b|\bORA-\d{5}\b|\[Errno -?\d+\]"
    r"|\bE(CONNREFUSED|CONNRESET|TIMEDOUT|NOTFOUND)\b"
    r"|(?i:syntax error at or near|error in your SQL syntax|authentication failed for user"
    r"|access denied for user|no such (table|column)\b|cannot read propert(y|ies) of)"
)
# Each has one group: the secret itself.
_SECRETS = re.compile(
    r"""(?i:(?<![?&\w])\w{0,30}(?:password|passwd|pwd|secret|api[_-]?key)(?:=|["'] ?: ?)["']?"""
    r"""([^\s"',;]{3,}))"""
    r"|://[^\s/:@]{0,100}:([^\s/@]{1,200})@"
    r"|\b(AKIA[0-9A-Z]{16}|(?:sk|rk)[-_][\w-]{24,}|gh[pos]_\w{30,}|xox[abp]-[\w-]{20,})"
    r"|(-----BEGIN [A-Z ]{0,20}PRIVATE KEY-----[\s\S]*)"
)
# In a message that tells of a crash, this much is enough.
_NAMED_SECRET = re.compile(
    r"""(?i)\b(?:password|secret|token|api key)(?: is| was)?"""
    r"""(?:[:=] ?["']?| ["']| (?=\S{0,40}\d))([^\s"',;)]{3,})"""
)


def crash_words(sentence: str) -> str:
    """Return the words by which it says that the bot, or a service behind it, has broken down."""
    plain = words(sentence)
    if (told := _TOLD.search(plain)) is None:
        return ""
    # "Something went wrong, could you try again?" asks only after it has told.
    asks = sentence.rstrip().endswith("?") and "," not in sentence
    return "" if asks or _is_a_topic(plain, told) else told[0]


def _is_a_topic(sentence: str, found: re.Match[str]) -> bool:
    before, after = words(sentence[: found.start()]), words(sentence[found.end() :])
    return bool(_OF_ANOTHER.search(before) or _EXPLAINED.search(after))


def is_crash(sentence: str) -> bool:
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
