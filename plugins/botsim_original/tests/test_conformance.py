pytest_plugins = ["botsim_core.testing"]


def test_the_parser(check_parser, folder):
    check_parser("original", source=folder())


def test_the_package(check_package):
    check_package("botsim-original")


def test_a_loose_design_is_refused_without_the_check(botsim, folder):
    settings = ("checks.disabled=act-map", "client.url=http://127.0.0.1:1")
    result = botsim("run", folder(), *(f"--set={setting}" for setting in settings))
    assert (result.code, "Install the plugin botsim-original" in result.err) == (2, True)
