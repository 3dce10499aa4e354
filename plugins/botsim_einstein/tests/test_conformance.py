pytest_plugins = ["botsim_core.testing"]


def test_the_package(check_package):
    check_package("botsim-einstein")


def test_the_parser(check_parser):
    check_parser("einstein")


def test_the_emulator(check_client):
    check_client("einstein-emulator")
