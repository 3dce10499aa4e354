pytest_plugins = ["botsim_core.testing"]


def test_the_package(check_package):
    check_package("botsim-flowbot")


def test_the_parser(check_parser):
    check_parser("flowbot")


def test_the_emulator(check_client):
    check_client("flowbot-emulator")
