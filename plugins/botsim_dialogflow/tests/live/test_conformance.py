pytest_plugins = ["botsim_core.testing"]


def test_a_live_client(check_client, front, source):
    server = front(source)
    options = {"agent": server.path, "endpoint": server.endpoint, "rate": 5000}
    check_client(server.client, options=options, source=source)
