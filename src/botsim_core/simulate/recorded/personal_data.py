"""Masking a real user's personal data, and making up values that a bot can be given instead."""

import random
import re
from collections.abc import Callable
from itertools import count, cycle

from attrs import evolve

from botsim_core.api.design import BotDesign
from botsim_core.api.language import Language
from botsim_core.api.recording import Recording
from botsim_core.design.index import messages_of
from botsim_core.text.english import ENGLISH
from botsim_core.text.personal_data import (
    DIGIT_WORDS,
    PersonalMask,
    spoken_length,
    squeezed,
    values_in,
)
from botsim_core.text.seeds import seeded

# The numbers that payment providers publish for tests, by their first digit.
_CARDS = {
    "3": ("378282246310005", "371449635398431"),
    "5": ("5555555555554444", "5105105105105100"),
    "4": ("4111111111111111", "4012888888881881"),
}


class PersonalData:
    """Finds e-mail addresses, credentials, and phone, card and account numbers in conversations.

    What the messages of `design` hold, such as the team's phone number, is not personal.
    """

    def __init__(self, design: BotDesign | None = None) -> None:
        says = (message.say for message in messages_of(design)) if design else ()
        self._public = values_in(text for say in says for text in (*say.texts, *say.buttons))

    def mask(self, recording: Recording | None = None) -> Callable[[str], str]:
        """Return a function that masks any text about `recording`, or a text that stands alone."""
        return PersonalMask(recording, self._public)

    def with_stand_ins(
        self, recording: Recording, language: Language = ENGLISH, seed: int = 0
    ) -> Recording:
        """Return a conversation whose user gives made-up values in place of personal ones.

        A value has one stand-in throughout. That keeps its form, and owes nothing to its digits.
        """
        mask, rng = PersonalMask(recording, self._public), seeded(seed, "logs", recording.where)
        made: dict[str, str] = {}

        def replace(kind: str, value: str) -> str:
            if (key := squeezed(value)) not in made:
                tries = (_made_up(kind, value, language, rng, n) for n in count(len(made)))
                made[key] = next(other for other in tries if squeezed(other) != key)
            return made[key]

        turns = []
        for turn in recording.turns:
            text = turn.text and mask.replaced(turn.text, replace)
            turns.append(evolve(turn, text=text, stand_in=text != turn.text))
        return evolve(recording, turns=tuple(turns))


def _made_up(kind: str, value: str, language: Language, rng: random.Random, number: int) -> str:
    digits = re.sub(r"\D", "", value)
    if kind == "email":
        return f"user{number + 1}@example.com"
    if length := spoken_length(value):
        said = _fictional(rng) if length == 10 else rng.choices("123456789", k=length)
        return " ".join(DIGIT_WORDS[int(digit)] for digit in said)
    if kind == "card":
        card = _CARDS.get(digits[0], _CARDS["4"])[number % 2]
        return _in_form(value, card) if len(card) == len(digits) else card
    # Any ten digits may be a phone number in North America.
    if re.fullmatch("1?[2-9][0-9]{9}", digits) and (digits[0] == "1" or value[0] != "+"):
        return _in_form(value, digits[:-10] + _fictional(rng))
    if kind == "phone":
        make = language.values.get("phone")
        return make(rng) if make else f"+1{_fictional(rng)}"
    other = _in_form(value, "".join(rng.choices("123456789", k=len(digits))))
    return _with_check_digits(other) if re.match(r"[A-Za-z]{2}\d\d.{11}", value) else other


def _fictional(rng: random.Random) -> str:
    return f"20255501{rng.randrange(100):02}"


def _in_form(value: str, digits: str) -> str:
    supply = cycle(digits)
    return re.sub(r"\d", lambda _: next(supply), value)


def _with_check_digits(iban: str) -> str:
    turned = re.sub("[^a-z0-9]", "", f"{iban[4:]}{iban[:2]}00".lower())
    check = 98 - int("".join(str(int(sign, 36)) for sign in turned)) % 97
    return f"{iban[:2]}{check:02}{iban[4:]}"
