"""The core's advice, as it reads with no command line."""

import pytest

from botsim_web.wording import plain


@pytest.mark.parametrize(
    ("told", "shown"),
    [
        ("9 were not tried. Use --resume.", "9 were not tried. It can be resumed under Run."),
        ("3 that --episodes left out", "3 that the limit on conversations left out"),
        ("Test only de, with --language de.", "Test only de, under Languages."),
        ("List it under [wordings] in the overlay.", "List it under Review, Messages."),
        ("Give one under `values` in the overlay file.", "Give one under Test data."),
        ("no reply in 30 s (run.timeout)", 'no reply in 30 s ("Seconds to wait for a reply")'),
        ("it was cut off (see run.rerun_cut_off)", "it was cut off"),
        ("parser.bot: there are two.", '"Which bot": there are two.'),
        ("It is full. Use another --out. Or wait.", "It is full. Or wait."),
        (
            "It is late. Set client.opening.",
            "It is late. For the server's operator: Set client.opening.",
        ),
    ],
)
def test_advice_names_the_pages_own_fields(told, shown):
    assert plain(told) == shown
    assert plain(shown) == shown


@pytest.mark.parametrize(
    "text",
    [
        'The bot said "Use --resume. See the overlay or run.timeout". Fix that.',
        "It lacks its topics. Get them with `sf project retrieve start --metadata Agent:A`.",
        "The intent client.lookup has no route.\nAdd one.",
    ],
)
def test_a_bots_own_words_and_names_stay(text):
    assert plain(text) == text
