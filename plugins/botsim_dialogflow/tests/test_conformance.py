import pytest

pytest_plugins = ["botsim_core.testing"]


def test_the_package(check_package):
    check_package("botsim-dialogflow")


@pytest.mark.parametrize("edition", ["cx", "es"])
def test_a_parser(check_parser, edition):
    check_parser(f"dialogflow-{edition}")


@pytest.mark.parametrize("edition", ["cx", "es"])
def test_an_emulator(check_client, edition):
    check_client(f"{edition}-emulator")
