"""Misspelt words in messages and on buttons."""

from collections.abc import Iterator
from functools import cached_property

from botsim_checks.text.dictionary import LANGUAGES
from botsim_checks.text.languages import language_of
from botsim_checks.text.prose import Word, words_in
from botsim_checks.text.reading import Flaw, TextCheck
from botsim_checks.text.typos import Slip, Typo, is_beyond_a_name, is_word, typo_in, unaccented
from botsim_checks.text.wordings import BotWords, Wording
from botsim_core import quote


def is_readable(bot: BotWords) -> bool:
    """We have words for the bot's language, and its messages are indeed in that one."""
    if bot.language not in LANGUAGES:
        return False
    words = bot.message_words
    unknown = sum(count for word, count in words.items() if not is_word(word, bot.language))
    return unknown <= max(10, words.total() / 4)


class Spelling(TextCheck):
    cause = "spelling"

    @cached_property
    def _readable(self) -> bool:
        return is_readable(self.bot)

    @cached_property
    def _names(self) -> set[str]:
        """What has a capital within some sentence is a name at the start of another too."""
        return {w.text for text, _ in self.bot.wordings for w in words_in(text) if w.is_name}

    def flaws(self, text: str, wording: Wording | None) -> Iterator[Flaw]:
        language = self.bot.language
        if not self._readable or language_of(text, language) != language:
            return
        # Capitals within a word mark a brand or an abbreviation, unless the message shouts.
        words = [w for w in words_in(text) if w.text[1:].islower() or text.isupper()]
        unknown = [w for w in words if not w.is_name and not is_word(w.text.lower(), language)]
        if len(unknown) > max(2, len(words) / 3):
            return
        for word in words:
            lower = word.text.lower()
            typo = typo_in(lower, language)
            if typo and self._is_no_name(word, typo) and not self._is_own(lower, typo):
                meant = typo.meant.capitalize() if word.text[0].isupper() else typo.meant
                yield Flaw(
                    words=word.text,
                    subject="accents" if unaccented(typo.meant) == lower else lower,
                    problem=f"{quote(word.text)} looks misspelt.",
                    fix=f"Write {quote(meant)}, if that is what is meant.",
                )

    def _is_no_name(self, word: Word, typo: Typo) -> bool:
        if word.text.islower() or "'" in typo.meant:
            return True
        if word.is_name or word.text in self._names or word.text.isupper():
            # In German every noun has a capital.
            least = 0 if self.bot.language == "de" and typo.slip is Slip.USUAL else 15
            return is_beyond_a_name(word.text.lower(), typo, least)
        shortest = 4 if self.bot.language == "en" else 7
        return len(word.text) >= shortest and typo.share > 10 and typo.slip > Slip.FAR

    def _is_own(self, word: str, typo: Typo) -> bool:
        """Whoever misspells a word in a message may do so in phrases and names as well.

        So those excuse no word that the bot more often spells right, and no usual slip in a long
        one.
        """
        bot = self.bot
        if (
            word not in bot.value_words
            and word not in bot.name_words
            and not bot.phrase_words[word]
        ):
            return False
        wrong, right = (bot.phrase_words[w] + bot.message_words[w] for w in (word, typo.meant))
        if word in bot.value_words:
            return typo.meant not in bot.value_words and right <= 3 * wrong
        plain = typo.slip is Slip.USUAL and (len(word) > 6 or "'" in typo.meant)
        return not plain and right <= wrong
