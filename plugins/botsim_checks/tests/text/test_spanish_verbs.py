"""The Spanish word list has few forms of each verb."""

import pytest

from botsim_checks.text.typos import typo_in


@pytest.mark.parametrize("word", ["puedo", "muestro", "pienso", "cuentas", "quieren"])
def test_a_form_of_a_verb_is_no_typo(word):
    assert typo_in(word, "es") is None


def test_a_slip_in_another_word_is_still_one():
    assert typo_in("porblema", "es").meant == "problema"
