pytest_plugins = ["botsim_core.testing"]


def test_the_live_client(check_client, served, sound):
    check_client("flowbot", options=served, source=sound)
