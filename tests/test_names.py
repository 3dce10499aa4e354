import pytest

from botsim_core import (
    LOCAL,
    NO_MATCH,
    BotDesign,
    Expr,
    Index,
    Node,
    Nouns,
    Place,
    Question,
    Transition,
    counted,
)

NOUNS = Nouns(
    node="page",
    transition="route",
    slot="parameter",
    dialog="flow",
    places=("step",),
    local="$flow.",
    marks={"#": "context"},
)


def at(text):
    return Place(file="bot.json", element=text)


def route(name, source, place, **rest):
    return Transition(id=f"{source}/{name}", source=source, place=at(place), **rest)


@pytest.fixture
def names():
    card = Question(id="Shop/Pay/?card", slot=f"{LOCAL}card", entity="any")
    many = Expr("gt", Expr("slot", f"{LOCAL}tries"), 2)
    design = BotDesign(
        name="shop",
        start="(start)",
        nouns=NOUNS,
        nodes=(
            Node(id="(start)", implicit=True),
            Node(id="Shop/Pay", dialog="Shop", place=at("page Pay, or not"), questions=(card,)),
            Node(id="Shop/End", dialog="Shop", place=at("page End")),
            Node(id="Help/End", dialog="Help", place=at("page End")),
            Node(id="Help/2", dialog="Help", place=at("flow Help, step 2")),
        ),
        transitions=(
            route("true", "Shop/Pay", "page Pay, or not, route true"),
            route("yes", "Help/End", "page End, route yes", intent="yes"),
            route("if", "Help/2", "flow Help, step 2", condition=many),
            route("miss", "Help/2", "flow Help, step 2", event=NO_MATCH),
        ),
    )
    return Index(design).names


@pytest.mark.parametrize(
    ("element", "name"),
    [
        ("node:(start)", "the start of the conversation"),
        ("node:Shop/Pay", 'the page "Pay, or not"'),
        ("node:Shop/End", 'the page "End" in the flow "Shop"'),
        ("node:Help/2", 'step 2 of the flow "Help"'),
        ("node:Gone", 'the page "Gone"'),
        ("slot:#ordering", 'the context "ordering"'),
        ("slot:#ordering.size", 'the parameter "#ordering.size"'),
        (
            "question:Shop/Pay/?card",
            'the question for the parameter "$flow.card" in the page "Pay, or not"',
        ),
        ("transition:Shop/Pay/true", 'the unconditional route of the page "Pay, or not"'),
        ("transition:Help/End/yes", 'the route "yes" of the page "End" in the flow "Help"'),
        ("transition:Help/2/if", 'the route for `$flow.tries > 2` in step 2 of the flow "Help"'),
        (
            "transition:Help/2/miss",
            'the handler for words that are not understood in step 2 of the flow "Help"',
        ),
    ],
)
def test_a_part_is_named_in_its_platforms_words(names, element, name):
    assert names.of(element) == name


def test_a_platforms_nouns_get_their_plurals():
    counts = [counted(2, noun) for noun in ("story", "branch", "way", "entity type")]
    assert counts == ["2 stories", "2 branches", "2 ways", "2 entity types"]
    assert counted(1, "story") == "1 story"
