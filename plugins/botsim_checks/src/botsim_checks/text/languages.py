"""Messages in another language than the bot's. The lists of small words are model-written."""

import unicodedata
from collections import Counter
from collections.abc import Iterator
from functools import cached_property, lru_cache

from botsim_checks.text.dictionary import LANGUAGES, dictionary
from botsim_checks.text.prose import lower_words, prose, words_in
from botsim_checks.text.reading import Flaw, TextCheck
from botsim_checks.text.wordings import Wording

_SMALL_WORDS = {
    code: frozenset(words.split())
    for code, words in {
        "en": """the and you your is are to of for with that this what how can could would will have
        has not it i i'm please sorry my me we our do don't didn't be was in on at a an or no so
        hello thanks thank there here which when where again from about""",
        "de": """der die das und ist sind ich sie du wir nicht ein eine einen mit für auf zu von wie
        was bitte ihre ihr ihnen dir dich kann können haben habe möchten danke es in an so den dem
        im leider noch oder um wo wann welche""",
        "es": """hay ha nada el la los las un una y es de del que qué en por para con no su tu te me
        se lo le cómo cuál puedo puedes gracias hola favor está estoy al a o mi sí muy más pero
        quieres siento""",
        "fr": """le la les un une et est de des du que qui en pour avec ne pas vous votre je tu nous
        au à ce merci bonjour suis sur dans quel quelle comment a on me ou il c'est plaît n'ai""",
        "it": """il lo la gli le un una e è di del della che in per con non tuo tua ti mi si come
        posso puoi grazie ciao sono a o i no ho cosa vuoi questo quale""",
        "nl": """de het een en is zijn ik je jij u we wij niet met voor op te van hoe wat dat dit
        kan kun kunt heb hebt jouw uw in of was me er om aan ook naar wil bedankt dan als""",
        "pt": """o a os as um uma e é de do da que em no na por para com não seu sua você eu me se
        como posso pode obrigado olá favor está qual ou mais desculpe""",
    }.items()
}
# By the first word of a letter's Unicode name, the languages that are written with it.
_SCRIPTS = {
    "CYRILLIC": "ru uk bg sr mk be kk ky mn tg",
    "ARABIC": "ar fa ur ps",
    "HEBREW": "he iw yi",
    "GREEK": "el",
    "THAI": "th",
    "DEVANAGARI": "hi mr ne",
    "HANGUL": "ko",
    "HIRAGANA": "ja",
    "CJK": "zh ja ko yue",
}


def _script(text: str) -> str:
    """Return the script of most of its letters, if there are enough to tell."""
    letters = Counter(unicodedata.name(c, " ").split(" ")[0] for c in text if c.isalpha())
    script, count = letters.most_common(1)[0] if letters else ("", 0)
    return script if count >= 4 and count > 0.6 * letters.total() else ""


@lru_cache(maxsize=8192)
def language_of(text: str, expected: str) -> str:
    """Return the language or script that a text is clearly in, or else the `expected` one."""
    plain = prose(text)
    if not plain.isascii() and (script := _script(plain)) != "LATIN":
        known = expected in _SMALL_WORDS or any(expected in s.split() for s in _SCRIPTS.values())
        return script if known and expected not in _SCRIPTS.get(script, expected) else expected
    words = {word.text.lower() for word in words_in(text) if not word.is_name}
    own = _SMALL_WORDS.get(expected, frozenset())
    best = max(_SMALL_WORDS, key=lambda code: len(words & _SMALL_WORDS[code]))
    theirs = _SMALL_WORDS[best]
    if len(words & theirs - own) < 2 + 3 * len(words & own - theirs):
        return expected
    english = sum(dictionary("en").share(word) > 2 or "'" in word for word in words) / len(words)
    if best == "en":
        return best if english > 0.85 else expected
    # Of a language without a list, we cannot tell how many small words it shares with these.
    return best if own and english < 0.75 else expected


def _name(language: str) -> str:
    if language in _SCRIPTS:
        return "Chinese characters" if language == "CJK" else f"{language.title()} letters"
    return LANGUAGES.get(language, f'"{language}"')


class WrongLanguage(TextCheck):
    """Each other language is one finding. A button may well name a language in its own words."""

    cause = "wrong_language"

    @cached_property
    def _spoken(self) -> set[str]:
        """The languages in which the bot is trained to be asked."""
        phrases = [u.text for intent in self.bot.design.intents for u in intent.utterances]
        found = Counter(language_of(text, self.bot.language) for text in phrases)
        return {code for code, count in found.items() if count > min(2, len(phrases) / 20)}

    @cached_property
    def _written(self) -> set[str]:
        return {language_of(text, self.bot.language) for text, _ in self.bot.wordings}

    def flaws(self, text: str, wording: Wording | None) -> Iterator[Flaw]:
        own = self.bot.language
        found = language_of(text, own)
        if found == own or found in self._spoken or not lower_words(text):
            return
        # A design that is written in it has a finding already.
        if not wording.is_button if wording else found not in self._written:
            yield Flaw(
                words=text.strip(),
                subject=found.lower(),
                problem=f"A message is in {_name(found)}, and the bot's language is {_name(own)}.",
                fix="Translate the message, or move it to the language that it belongs to.",
            )
