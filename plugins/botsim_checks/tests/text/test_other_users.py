"""A value that one user gave, shown to another."""

import pytest

from botsim_checks.text.other_users import OtherUsersData
from botsim_core import BotDesign, Context, Episode, load_record

USERS = range(1, 9)


def found(shown):
    """User `n` gives an address, and is shown that of the user `shown(n)`."""
    lines = {
        n: [
            {"speaker": "user", "text": f"It is user{n}@example.com"},
            {"speaker": "bot", "text": f"The receipt goes to user{shown(n)}@example.com."},
        ]
        for n in USERS
    }
    episodes = (
        load_record(
            {"id": f"e{n}", "cause": None, "outcome": "passed", "transcript": own}, Episode, "e"
        )
        for n, own in lines.items()
    )
    check = OtherUsersData(Context(design=BotDesign(name="shop", start="menu")))
    return list(check.check_run(episodes))


def test_the_address_of_the_user_before():
    [finding] = found(lambda n: max(1, n - 1))
    assert (finding.cause, finding.severity, finding.count) == ("other_users_data", "error", 7)
    assert "e1" in finding.message


@pytest.mark.parametrize("shown", [lambda n: n, lambda n: n + 100, lambda n: 1 if n == 2 else n])
def test_own_addresses_strange_ones_and_one_coincidence_prove_nothing(shown):
    assert found(shown) == []
