pytest_plugins = ["botsim_core.testing"]


def test_the_package(check_package):
    check_package("botsim-clara")


def test_the_parser(check_parser):
    check_parser("clara")


def test_the_pool(check_client, sound):
    check_client("clara-local", source=sound, options={"processes": 2})


def test_a_running_server(check_client, serve, sound):
    check_client("clara", source=sound, options={"url": serve(sound)})
