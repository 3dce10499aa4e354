"""What was never meant to reach a customer: stand-ins, notes, raw markup and half sentences."""

import re
from collections import Counter
from collections.abc import Iterator
from functools import cached_property

from botsim_checks.text.dictionary import dictionary, is_common_pair
from botsim_checks.text.prose import GAP, prose
from botsim_checks.text.reading import Flaw, TextCheck, shown
from botsim_checks.text.wordings import Wording
from botsim_core import leaked_words, normalise, quote

_CODE = re.compile(r"```.*?```|`[^`\n]*`|<(code|pre)>.*?</\1>|\w{2,9}://[^\s<>\"')\]]+", re.DOTALL)
_BRACKETED = re.compile(
    r"(?<![\w\]])\[(?!\[)([^\[\]\n]{2,200})\](?![(\[:]| \(\ufffc)"
    r"|<<?((?i:insert|your|enter|add|name|user|customer|company|link here|date|number|url|bot)"
    r"(?:[ _-][\w '-]{1,60}|name)?)>>?"
    r"|\(((?i:insert|add|put) [^()\n]{1,60} here|(?i:insert) [^()\n]{1,60})\)"
)
# Brackets also mark a key, a choice, a reference and a part of a pattern that the user is to type.
_MEANT = re.compile(r"^[\W\d]*$|^\W*\w{1,10}(?: ?[/|] ?\w{1,10})+\W*$|^(?i:sic|optional|required)$")
_NOTE_WORDS = 6
_TO_TYPE = re.compile(
    r"(?i)\b(click|press|tap|select|choose|type|say|ask|try|format|example|e\.g"
    r"|(?<!would )(?<!you )(?<!'d )like)\b[^.!?]*$"
)
_BLANKS = re.compile(
    r"(?<![\w#*-])(?:[X]{2,}(?:[-. ]X+)*|x{3,}|#{2,}(?=\w|\s[a-z]))(?![A-Za-z\d])|\$X\b"
)
_CAPITAL_NAME = re.compile(
    r"(?<![\w$#{.])(?:[A-Z]+_)+(?:NAME|HERE|URL|LINK|NUMBER|EMAIL|ADDRESS)\b"
)
_MASKED = re.compile(
    r"(?i)[x#]{2}[- ]?[\d\ufffc]|\d[- ]?[x#]{2}|format|\b(like|example|size|e\.g)\b"
)
_FILLER = re.compile(
    r"\W*(test(ing)?( (message|response|text|reply))?( ?\d+)?|asdf\w*|qwerty|foo( ?bar)?|(blah? ?)+"
    r"|(dummy|sample|placeholder|default|some) (text|message|response)|placeholder|dummy|todo|tbd"
    r"|text response|(text|message|response) (goes )?here|undefined|null)\W*",
    re.IGNORECASE,
)
_SURE_FILLER = re.compile(
    r"^\W*lorem ipsum|lorem ipsum dolor"
    r"|^\W*enter (an? )?(agent (response|dialogue)|text response)( variant)?\W*$",
    re.IGNORECASE,
)
_NOTE = re.compile(
    r"\b(FIXME|(?<!is )(?<!still )(?<!are )TBD|TODO(?=:)"
    r"|(?i:(text|message|response|link) goes here))\b"
)
_NOTE_IN_ENGLISH = re.compile(r"\bTODO\b(?! (?i:list|item|app))")
_NO_VALUE = re.compile(
    r"\[object \w+\]|<[\w.]+ object at 0x\w+>|(?<=\w )Invalid Date\b"
    r"|(?<![\w\"'“/=-])(?<!still )(?<!now )(?<!remains )(?<!be )(?<!been )(?<!left )"
    r"(?<!\ban )(undefined|null|NaN)(?![\w\"”/=-])"
    r"(?! (and void|hypothesis|values?|pointer|behaviou?r|variables?|or\b|terms?|results?"
    r"|entr(?:y|ies)|fields?))"
)
_PYTHON_NONE = re.compile(r"(?<=[a-z] )None\b(?! of)|(?<=[$€£])(None|nan)\b")
_ABOUT_CODE = re.compile(
    r"(?i)\b(means?|zero|returns?|javascript|sql|python|json|a null"
    r"|(if|when)( \w+){0,4} (is|are) (null|undefined|nan))\b"
)
_RAW = re.compile(
    r"(?<![:\w]\\)\\n|\\u[0-9a-fA-F]{4}|&amp;#?\w{2,6};|\] \(\ufffc\)"
    r"|\{ ?[\"']\w+[\"'] ?: ?|\[(?:'[^'\n]*', ?)+'[^'\n]*'\]"
)
_TAG = re.compile(
    r"<(/?)(speak|b|i|u|a|strong|em|span|div|prosody|emphasis|say-as)(?:\s[^<>]*)?(?<!/)>"
)
_NO_BRACKET = re.compile(
    r"(?<!\w)[:;=8]['-]?[()\[\]]+|[:;]-?[()](?!\w)|(?<!\S)\(-?[:;]|(?<=\d)\"(?=[ .,x]|$)"
)
_NUMBERING = re.compile(r"(?<![^\s>])\w{1,2}\.?\)")
_HANGING = re.compile(
    r"(?<=\w )(the|an|your|our|and|or|because|such as)\s*$|\w+ (a|the|your) ?[.?]$"
)
# These can end a sentence too, but not one that lacks the full stop that all others have.
_UNFINISHED = re.compile(
    r"(?<![\w'-])(a|my|our|the|your|to|of|with|for|from|at|by|about|than|but|if|is|are|was|be|been"
    r"|will|would|can|could|cannot|shall|has|have|not|I|we|which|what|how|many)$|\w+,$",
    re.IGNORECASE,
)
# No article or preposition stands right before these.
_VERBS = ("is", "are", "was", "has", "will")
_HOLE = re.compile(
    r"\b(the|your|a|an|is|are|costs|in|on|at|to|for|from|of|with|that)"
    r"(?: {2}([a-z]+)\b| +[.,](?=\s|$)| (?=-[a-z]))",
    re.IGNORECASE,
)


def _is_out_of_place(before: str, after: str) -> bool:
    if after in _VERBS and before != "that":
        return True
    return dictionary("en").share(after) > 20 and not is_common_pair(before, after)


def _holes(text: str) -> Iterator[Flaw]:
    """A value was taken out of a sentence, and its spaces were left."""
    for found in _HOLE.finditer(text):
        before, after = found[1].lower(), (found[2] or "").lower()
        # Two spaces between words that go together are only untidy.
        if not after or _is_out_of_place(before, after):
            yield Flaw(
                words=found[0],
                subject=normalise(text[: found.end()])[-40:],
                problem=f"A value seems to be missing after {quote(found[1])}.",
                fix="Add the value that belongs there, or close the gap.",
                explains=("unfilled_placeholder",),
            )


def _is_a_label(inside: str, before: str, after: str) -> bool:
    """As in "[Important] We close early", "[Order 1042]" and "1234 [Visa]"."""
    if not inside[0].isupper() or len(inside.split()) > 2:
        return False
    opens = not before.strip() and after.lstrip()[:1].isupper()
    return opens or before.rstrip()[-1:].isdigit() or any(map(str.isdigit, inside))


def _abbreviates(letters: str, before: str) -> bool:
    """As in "body mass index [BMI]"."""
    return "".join(re.findall(r"\b(\w)\w*", before)[-len(letters) :]).upper() == letters


def _stand_ins(text: str, buttons: tuple[str, ...]) -> Iterator[Flaw]:
    fix = "Put the real words in its place, or a reference to the value that holds them."
    for found in _BRACKETED.finditer(text):
        inside = found[found.lastindex or 0]
        if (
            _MEANT.search(inside)
            or inside in buttons
            or _is_a_label(inside, text[: found.start()], text[found.end() :])
            or _abbreviates(inside, text[: found.start()])
            or (_TO_TYPE.search(text[: found.start()][-80:]) and not inside.endswith(" here"))
        ):
            continue
        if not re.fullmatch(r"[X.\W]+|object \w+|['\"{].*", inside):
            problem = f"{quote(shown(found[0]), 80)} looks like dummy text or a note to the author."
            # An author who leaves whole sentences does so throughout, and that is one root.
            subject = "note" if len(inside.split()) > _NOTE_WORDS else normalise(inside)
            yield Flaw(words=found[0], subject=subject, problem=problem, fix=fix)
    if name := _CAPITAL_NAME.search(text):
        problem = f"{quote(name[0])} looks like dummy text."
        yield Flaw(words=name[0], subject=name[0].lower(), problem=problem, fix=fix)
    if (blank := _BLANKS.search(text)) and not _MASKED.search(text):
        problem = f"{quote(blank[0])} looks like a blank that was never filled in."
        yield Flaw(words=blank[0], subject="blank", problem=problem, fix=fix)


def _filler(text: str, *, english: bool, is_button: bool) -> Iterator[Flaw]:
    sure = _SURE_FILLER.search(text)
    whole = _FILLER.fullmatch(text.strip()) if len(text) < 40 and GAP not in text else None
    # A button may offer a test, and "todo" is a word in Spanish.
    if whole and re.match(r"(?i)\W*(test|todo)", text) and (is_button or not english):
        whole = None
    if found := sure or whole or _NOTE.search(text) or (english and _NOTE_IN_ENGLISH.search(text)):
        yield Flaw(
            words=found[0],
            subject=normalise(found[1] if found is whole else found[0]).split()[0],
            problem=f"{quote(found[0])} is filler or a note to the author.",
            fix="Write the real message, or remove this one.",
            error=sure is not None,
        )


def _missing_values(text: str, *, english: bool, live: bool) -> Iterator[Flaw]:
    """In German "null" is a number. Code that a user asked about may speak of all of these."""
    found = _NO_VALUE.search(text) or (_PYTHON_NONE.search(text) if live else None)
    if found and (english or found[0] != "null"):
        about_code = found.lastindex and _ABOUT_CODE.search(text)
        if not about_code:
            yield Flaw(
                words=found[0],
                subject=found[0].lower() if found[0][0] != "<" else "object",
                problem=f"{quote(found[0])} is what code prints for a value that it lacks.",
                fix="Make sure that the value is set, and give a message for when it is not.",
                error=live and found.re is _NO_VALUE,
            )


def _markup(text: str) -> Iterator[Flaw]:
    """Whole HTML, SSML and Markdown are for the channel to render. Broken ones are shown raw."""
    if raw := _RAW.search(text):
        yield Flaw(
            words=raw[0],
            subject=re.sub(r"\w{2,}", "", raw[0])[:2],
            problem=f"{quote(shown(raw[0]), 60)} is raw markup or data, which users see as it is.",
            fix="Write it out as users should read it.",
        )
    tags = Counter[str]()
    for closes, name in _TAG.findall(text):
        tags[name] += -1 if closes else 1
    for name, unclosed in tags.items():
        if unclosed:
            tag, lacks = (f"<{name}", "closed") if unclosed > 0 else (f"</{name}", "opened")
            yield Flaw(
                words=tag,
                subject=f"<{name}>",
                problem=f"The tag <{name}> is never {lacks}.",
                fix=f"Give each <{name}> its </{name}>.",
            )


def _unpaired(text: str) -> Iterator[Flaw]:
    plain = _NO_BRACKET.sub("", text)
    odd = [a for a, b in ("()", "[]") if plain.count(a) > plain.count(b)]
    odd += [b for a, b in ("()", "[]") if _NUMBERING.sub("", plain).count(b) > plain.count(a)]
    if sum(map(plain.count, '"“”„')) % 2 and sum(map(text.count, '"“”„')) % 2:
        odd += [next(mark for mark in plain if mark in '"“”„')]
    for mark in odd:
        yield Flaw(
            words=text.strip(),
            subject=f"{mark} {normalise(text)[:40]}",
            problem=f"A {mark} has no partner.",
            fix="Add the other bracket or quotation mark, or remove this one.",
        )


def _cut_off(text: str, *, last: bool, punctuates: bool) -> Iterator[Flaw]:
    plain = prose(text).strip() if "<" not in text else ""
    hanging = _HANGING.search(plain) if last and plain.count(" ") > 2 else None
    punctuates = punctuates or bool(re.search(r"[a-z][.!] [A-Z]", plain))
    # A message without a capital was not meant to have a full stop either.
    if last and punctuates and not hanging and not plain[:1].islower():
        hanging = _UNFINISHED.search(plain)
    if hanging and re.search(r"(?i)\b(option|plan|type|letter|or|press|vitamin) a\W*$", plain):
        hanging = None
    if hanging:
        yield Flaw(
            words=hanging[0],
            subject=normalise(plain[: hanging.end()])[-40:],
            problem=f"A sentence breaks off after {quote(hanging[0].strip(' .,?'))}.",
            fix="Finish the sentence, or add the value that belongs there.",
            explains=("unfilled_placeholder",),
        )


class Leftover(TextCheck):
    """In a transcript, raw placeholders, cut sentences and stack traces are the core's to find."""

    cause = "leftover"

    @cached_property
    def _punctuates(self) -> bool:
        """Nearly all of the bot's messages end with a mark, so one that has none stands out."""
        texts = (prose(text).strip() for text, is_button in self.bot.wordings if not is_button)
        open_ends = [text[-1].isalpha() for text in texts if text]
        return len(open_ends) >= 8 and sum(open_ends) <= max(1, len(open_ends) / 10)

    def flaws(self, text: str, wording: Wording | None) -> Iterator[Flaw]:
        if wording is None and leaked_words(text):
            return
        english, plain = self.bot.language == "en", _CODE.sub(GAP, text)
        is_button = wording is not None and wording.is_button
        missing = list(_missing_values(plain, english=english, live=wording is None))
        yield from missing or _filler(plain, english=english, is_button=is_button)
        yield from _stand_ins(plain, wording.message.say.buttons if wording else ())
        yield from (raw := list(_markup(plain)))
        if not raw:
            yield from _unpaired(re.sub(r"</?[a-z][^<>]*>", "", plain))
        if wording and english and not is_button:
            message = wording.message
            last = message.last and not message.say.buttons
            holes = list(_holes(plain))
            yield from holes or _cut_off(text, last=last, punctuates=self._punctuates)
