import pytest

from botsim_core import BotDesign, load_record
from botsim_core.design.graph import Graph
from botsim_core.design.index import Index
from botsim_core.lint import lint_design


class Sketch:
    """A sound design that a test adds to: `menu` leads to `order`, which asks for a size."""

    def __init__(self):
        sizes = [{"value": "small"}, {"value": "large", "synonyms": ["large", "big"]}]
        self.data = {
            "name": "cafe",
            "start": "menu",
            "intents": [],
            "entities": [{"id": "size", "values": sizes}],
            "nodes": [{"id": "menu"}],
            "transitions": [],
        }
        self.task("order", asks={"size": "size"})

    def node(self, name, asks=(), retry=True, **fields):
        questions = [
            {
                "id": f"{name}/{slot}",
                "slot": slot,
                "entity": entity,
                "prompt": [{"texts": "Which?"}],
            }
            for slot, entity in dict(asks).items()
        ]
        self.data["nodes"].append({"id": name, "questions": questions, **fields})
        for question in questions if retry else ():
            self.route(question["id"], event="no_match", actions=[{"texts": "Pardon?"}])

    def task(self, name, phrases=None, **fields):
        self.intent(name, *(phrases or [f"{name} please"]))
        self.route("menu", name, intent=name)
        self.node(name, **fields)

    def intent(self, name, *phrases, **fields):
        self.data["intents"].append({"id": name, "utterances": phrases, **fields})

    def entity(self, name, **fields):
        self.data["entities"].append({"id": name, **fields})

    def route(self, source, target=None, when=True, **fields):
        """Add a transition, and return its element. The target "end" ends the conversation."""
        name = f"t{len(self.data['transitions'])}"
        goes = {"move": "end"} if target == "end" else {"target": target}
        self.data["transitions"].append(
            {"id": name, "source": source, "condition": when, **goes, **fields}
        )
        return f"transition:{name}"

    def finish(self, *actions):
        return self.route("order", "end", ["answered"], actions=[*actions, {"texts": "Done."}])

    def graph(self):
        return Graph(Index(load_record(self.data, BotDesign, "sketch")))

    def lint(self, *own, **options):
        return lint_design(self.graph(), own, **options)

    def verdicts(self, **options):
        return sorted((f.cause, f.severity, f.element) for f in self.lint(**options))


@pytest.fixture
def bot():
    return Sketch()


@pytest.fixture(scope="session")
def new_bot():
    return Sketch
