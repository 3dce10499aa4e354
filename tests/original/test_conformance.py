pytest_plugins = ["botsim_core.testing"]


def test_the_parser(check_parser, folder):
    check_parser("original", source=folder())
