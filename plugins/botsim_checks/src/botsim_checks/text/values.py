"""Entity values that are misspelt, so that a user who spells them right is not understood."""

import re
from collections.abc import Iterator

from botsim_checks.text.dictionary import LANGUAGES, dictionary
from botsim_checks.text.prose import words_in
from botsim_checks.text.reading import WordsCheck
from botsim_checks.text.typos import (
    Slip,
    is_beyond_a_name,
    is_word,
    near_words,
    typo_in,
    unaccented,
)
from botsim_core import Entity, Finding, quote

# Signs that look like a letter, each with that letter.
_LOOKALIKES = (("^l", "i"), ("(?<=[a-z])I", "l"), ("^0|(?<=[a-z])0(?=[a-z])", "o"))
_CYRILLIC = str.maketrans("аеорсхуіАВЕКМНОРСТХ", "aeopcxyiABEKMHOPCTX")
# An entity with more is a list of names or of jargon.
_MOST = 5


class MisspeltValue(WordsCheck):
    cause = "misspelt_value"

    def findings(self) -> Iterator[Finding]:
        # A trained model learns from users' own typos, and takes more than is listed.
        listed = (entity for entity in self.bot.design.entities if not entity.learnt)
        seen: set[str] = set()
        for entity in listed if self.bot.language in LANGUAGES else ():
            typos = dict(self._typos(entity))
            for word, (wording, meant) in typos.items() if len(typos) <= _MOST else ():
                if word not in seen:
                    seen.add(word)
                    within = f" in {quote(wording)}" * (wording.lower() != word)
                    yield Finding.at(
                        entity.place if entity.place.element else entity.element.label,
                        self.cause,
                        f"The entity {quote(entity.id)} has {quote(word)}{within}, and not "
                        f"{quote(meant)}. A user who spells it right may not be understood.",
                        f"Add the spelling {quote(meant)} as a synonym, or correct the entry.",
                        entity.element,
                        word,
                    )

    def _typos(self, entity: Entity) -> Iterator[tuple[str, tuple[str, str]]]:
        """A misspelling beside the right spelling is there on purpose."""
        texts = dict.fromkeys(text for entry in entity.values for text in entry.wordings)
        own = {word for text in texts for word in re.findall(r"\w+", text.lower())}
        # Where nearly all words are the dictionary's, an odd one is unlikely to be a name.
        odd = sum(not is_word(word, self.bot.language) for word in own if word.isalpha())
        plain = odd <= max(2, len(own) / 12)
        for text in texts:
            found = {word: self._lookalike(word) for word in re.findall(r"\w{4,}", text)}
            whole = (w.text for w in words_in(text) if f"-{w.text}" not in text)
            for word in (word for word in whole if word[1:].islower()):
                found[word] = found.get(word) or self._meant(word.lower(), own, plain)
            for word, meant in found.items():
                if meant and meant not in own:
                    yield (
                        word.lower(),
                        (text, meant.capitalize() if word[0] == "l" != meant[0] else meant),
                    )

    def _lookalike(self, word: str) -> str:
        words = dictionary(self.bot.language)
        others = [re.sub(sign, letter, word) for sign, letter in _LOOKALIKES]
        others += [word.translate(_CYRILLIC)] * bool(re.search("[a-zA-Z]", word))
        found = (other.lower() for other in others if other != word)
        meant = next((other for other in found if words.share(other) > 1), "")
        return meant if meant and word.lower() not in words else ""

    def _meant(self, word: str, own: set[str], plain: bool) -> str:
        language = self.bot.language
        if len(word) < 5 or is_word(word, language) or not (typo := typo_in(word, language)):
            return ""
        if unaccented(typo.meant) == word or typo.slip is Slip.FAR:
            return ""
        if any(other.meant in own for other in near_words(word, dictionary(language))):
            return ""
        least = 2 if typo.slip is Slip.USUAL else 10
        inside = word[0] == typo.meant[0] and word[-1] == typo.meant[-1] and " " not in typo.meant
        likely = plain and inside and len(word) > 5 and typo.share > 2
        return typo.meant if likely or is_beyond_a_name(word, typo, least) else ""
