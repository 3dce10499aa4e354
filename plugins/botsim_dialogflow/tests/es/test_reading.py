import json
import shutil
import zipfile

import pytest
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from botsim_core import BotsimError
from botsim_dialogflow.es.location import is_export
from botsim_dialogflow.es.parser import EsParser
from botsim_dialogflow.plugin import botsim_parsers

JUNK = st.recursive(
    st.none()
    | st.booleans()
    | st.integers(-2, 9)
    | st.sampled_from(["", " ", "$size.", "#a.b.c", "${", "@size:x @size", "{x}", "order", "é"]),
    lambda inner: (
        st.lists(inner, max_size=2)
        | st.dictionaries(st.sampled_from(["name", "value", "text", "lang"]), inner, max_size=2)
    ),
    max_leaves=4,
)


def test_the_old_layout_reads_as_the_new_one_does(es):
    def parts(old):
        size = es.parameter("size", "@size", "Size?")
        size["prompts"] = ["Size?"] if old else size["prompts"]
        message = {"type": 0, "speech": "A $size."} if old else ["A $size."]
        buy = es.intent("buy", ["a [big](size) one"], message, takes=[size])
        design = EsParser().parse(es.agent(buy, entities={"size": {"large": ["big"]}}, old=old))
        prompts = [question.prompt for node in design.nodes for question in node.questions]
        return design.intents, design.entities, prompts, [node.actions for node in design.nodes]

    assert parts(old=True) == parts(old=False)
    (span,) = parts(old=True)[0][0].utterances[0].spans
    assert (span.slot, span.start, span.end) == ("size", 2, 5)


def test_a_zip_as_windows_and_macos_save_it_gives_the_same_design(botsim, pizzeria, tmp_path):
    with zipfile.ZipFile(tmp_path / "für Forno.zip", "w") as archive:
        for path in pizzeria.rglob("*.json"):
            name = f"export/Forno/{path.relative_to(pizzeria)}"
            archive.writestr(name, "\ufeff" + path.read_text().replace("\n", "\r\n"))
            archive.writestr(f"__MACOSX/{name}", b"\0")
        archive.writestr("export/Forno/intents/._order.json", b"\0")
    assert botsim("parse", pizzeria, "--out", "a").code == 0
    assert botsim("parse", "für Forno.zip", "--out", "b").code == 0
    assert (tmp_path / "a/design.json").read_text() == (tmp_path / "b/design.json").read_text()


def test_the_editions_do_not_take_each_other_s_exports(pizzeria):
    platform, _ = botsim_parsers()
    assert is_export(pizzeria)
    assert not platform.recognises(pizzeria)
    assert not is_export(platform.demo.source)


def test_a_locale_builds_on_its_root_language(es):
    french = {"lang": "fr", "speech": "Salut."}
    agent = es.agent(
        es.intent("hi", ["hello"], "Hello.", french),
        supportedLanguages=["fr", "fr-CA"],
        files={
            "intents/hi_usersays_fr.json": [{"data": [{"text": "bonjour"}]}],
            "intents/hi_usersays_fr-ca.json": [{"data": [{"text": "allô"}]}],
        },
    )
    (intent,) = EsParser(language="fr-CA").parse(agent).intents
    assert [utterance.text for utterance in intent.utterances] == ["allô", "bonjour"]
    assert es.replies(agent, "allô", language="fr-CA") == ["Salut."]
    with pytest.raises(BotsimError, match="one of: en, fr, fr-ca"):
        EsParser(language="de").parse(agent)


@pytest.mark.parametrize(
    ("name", "right", "wrong", "problem"),
    [
        ("intents/order.json", '"lifespan": 2', '"lifespan": 2,,', "broken JSON"),
        ("intents/order.json", '"name": "order-followup"', '"name": 7', "name: expected text"),
        ("intents/hours_usersays_en.json", '"when do you open"', "[]", "text: expected text"),
    ],
)
def test_a_broken_file_is_named_with_its_line(botsim, pizzeria, name, right, wrong, problem):
    text = (pizzeria / name).read_text()
    (pizzeria / name).write_text(text.replace(right, wrong))
    # A value of the wrong kind is placed at the object that holds it.
    line = text[: text.index(right)].count("\n") + (problem == "broken JSON")
    result = botsim("run", shutil.make_archive("agent", "zip", pizzeria))
    assert result.code == 2
    assert f"agent.zip/{name}, line {line}" in result.err
    assert problem in result.err


@pytest.mark.parametrize("number", ["2.0", '"2"'])
def test_a_whole_number_may_be_written_as_protobuf_allows(pizzeria, number):
    clean, path = EsParser().parse(pizzeria), pizzeria / "intents/order.json"
    path.write_text(path.read_text().replace('"lifespan": 2', f'"lifespan": {number}'))
    assert repr(EsParser().parse(pizzeria)) == repr(clean)
    path.write_text(path.read_text().replace(f'"lifespan": {number}', '"lifespan": 2.5'))
    with pytest.raises(BotsimError, match="lifespan: expected a whole number"):
        EsParser().parse(pizzeria)


def test_an_intent_without_a_name_is_refused(es):
    with pytest.raises(BotsimError, match=r"a\.json: its name is empty"):
        EsParser().parse(es.agent(files={"intents/a.json": {"name": ""}}))


def test_two_intents_of_one_name_are_refused(pizzeria):
    shutil.copy(pizzeria / "intents/hours.json", pizzeria / "intents/hours copy.json")
    with pytest.raises(BotsimError, match=r"hours copy\.json.*the same name, 'hours'"):
        EsParser().parse(pizzeria)


def test_what_is_left_out_becomes_a_warning(es):
    template = {"data": [{"text": "on @sys.date:day"}], "isTemplate": True}
    agent = es.agent(
        es.intent("off", ["off"], "Off.", priority=-1),
        es.intent("on", [], "On.", {"speech": "Maybe.", "condition": "$x = 1"}),
        files={"intents/on_usersays_en.json": [template], "customSmalltalkResponses_en.json": []},
    )
    messages = " ".join(warning.message for warning in EsParser().parse(agent).warnings)
    assert all(word in messages for word in ("Ignore", "template", "conditional", "small talk"))


def holders(data):
    keys = data if isinstance(data, dict) else range(len(data)) if isinstance(data, list) else ()
    for key in keys:
        yield data, key
        yield from holders(data[key])


@settings(max_examples=150, suppress_health_check=list(HealthCheck))
@given(data=st.data())
def test_no_damage_to_an_export_ends_in_a_traceback(pizzeria, data):
    names = sorted(str(path.relative_to(pizzeria)) for path in pizzeria.rglob("*.json"))
    path = pizzeria / data.draw(st.sampled_from(names))
    text = path.read_text()
    content = [json.loads(text)]
    places = list(holders(content))
    holder, key = places[data.draw(st.integers(0, len(places) - 1))]
    holder[key] = data.draw(JUNK)
    path.write_text(json.dumps(content[0]))
    try:
        parser = EsParser()
        list(parser.lint(pizzeria, parser.parse(pizzeria)))
    except BotsimError as error:
        assert path.name in str(error)
    finally:
        path.write_text(text)


PIECES = [*"$#{}.- é", "$size", "${size}", "#cart.size", "#WELCOME.a", ".original", ".0", "size"]
TEXTS = st.lists(st.sampled_from(PIECES), max_size=5).map("".join)


@settings(max_examples=50, suppress_health_check=list(HealthCheck))
@given(TEXTS, TEXTS, TEXTS)
def test_no_reference_ends_in_a_traceback(es, reply, value, default):
    other = es.parameter("other", value=value, defaultValue=default)
    takes = [es.parameter("size", "@size", f"Size? {reply}"), other]
    buy = es.intent("buy", ["buy", "a [big](size) one"], reply, takes=takes, sets={"cart": 2})
    agent, parser = es.agent(buy, entities={"size": {"large": ["big"]}}), EsParser()
    assert all(finding.where for finding in parser.lint(agent, parser.parse(agent)))
    assert es.replies(agent, "buy", "big", "a big one")[0].startswith("Size?")
