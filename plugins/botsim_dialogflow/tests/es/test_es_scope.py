"""An intent that has lost its context is found, and no sound agent is blamed for its scope."""

import pytest

import botsim_core

SETTINGS = {"goals.out_of_scope": 50, "report.formats": []}


def tea_room(es, needs):
    takes = [es.parameter("tea", "@tea", "Which tea?")]
    return es.agent(
        es.intent(
            "order", ["I want to order"], "One $tea. Pay now?", sets={"cart": 1}, takes=takes
        ),
        es.intent("pay", ["yes, I pay"], "Paid.", needs=needs),
        es.intent("hours", ["opening hours", "when"], "From nine."),
        es.intent("pickup", ["when"], "In an hour.", needs=["cart"]),
        entities={"tea": {"green": ["sencha"]}},
    )


@pytest.mark.parametrize(("needs", "found"), [(["cart"], []), ([], ["intent:pay"])])
def test_only_a_lost_context_is_out_of_scope(es, tmp_path, needs, found):
    sound = tea_room(es, ["cart"]).rename(tmp_path / "sound")
    pipeline = botsim_core.Pipeline(settings=SETTINGS)
    _, summary = pipeline.run(sound, tmp_path / "run", against=tea_room(es, needs))
    assert [f.element for f in summary.findings if f.cause == "out_of_scope"] == found
