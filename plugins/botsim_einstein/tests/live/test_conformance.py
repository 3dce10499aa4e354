pytest_plugins = ["botsim_core.testing"]


def test_the_live_client(check_client, org, shop):
    org.loses_replies = check_client.check == "time_outs"
    check_client("einstein-runtime", options=org.settings, source=shop)
