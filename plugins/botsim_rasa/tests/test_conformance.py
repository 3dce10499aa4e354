pytest_plugins = ["botsim_core.testing"]


class Recording(dict):
    """To whatever real Rasa was never told, it replies as it did to nonsense."""

    def __missing__(self, said):
        return self[("vvbnk xkcq",)]


def test_the_package(check_package):
    check_package("botsim-rasa")


def test_the_parser(check_parser, workshop):
    check_parser("rasa", source=workshop)


def test_the_client(check_client, replay, workshop):
    server = replay()
    server.turns = Recording(server.turns)
    texts = ["please book a repair", "zxqv wrrkt", "road"]
    check_client("rasa", options={"url": server.url}, source=workshop, texts=texts)
