import shutil

import pytest
from attrs import asdict
from hypothesis import HealthCheck, given, settings
from hypothesis import strategies as st

from botsim_core import BotsimError, Context, Session, open_source
from botsim_einstein.emulator import Emulator
from botsim_einstein.export import read_export
from botsim_einstein.metadata import write_metadata
from botsim_einstein.options import EmulatorOptions, ParserOptions
from botsim_einstein.parser import EinsteinParser

VERSION = "bots/Shop/v1.botVersion-meta.xml"


def parse(source, **options):
    with open_source(source) as opened:
        return EinsteinParser(ParserOptions(**options)).parse(opened)


def content(source):
    return asdict(parse(source), filter=lambda field, _: field.name != "place")


def test_both_forms_give_one_design(shop, make_shop, tmp_path):
    assert content(make_shop(tmp_path / "other", one_file=True)) == content(shop)


@pytest.mark.parametrize("part", ["bots", "bots/Shop", "bots/Shop/Shop.bot-meta.xml", VERSION])
def test_a_part_of_a_project_finds_the_rest(shop, part):
    assert content(shop / part) == content(shop)


def test_a_zip_with_wrappers_and_mac_leavings(shop, tmp_path):
    top = tmp_path / "zipped"
    shutil.copytree(shop, top / "мой бот (1)" / "force-app" / "main" / "default")
    (top / "__MACOSX").mkdir()
    (top / "__MACOSX" / "._Shop.bot").write_bytes(b"\0\5\x16\7")
    shutil.make_archive(tmp_path / "export", "zip", top)
    assert content(tmp_path / "export.zip") == content(shop)


def test_bom_crlf_and_letter_case(shop):
    clean = content(shop)
    for path in shop.rglob("*.xml"):
        text = path.read_text().replace("<targetBotDialog>Agent", "<targetBotDialog>AGENT")
        path.write_text(text, encoding="utf-8-sig", newline="\r\n")
    (shop / "mlDomains").rename(shop / "mldomains")
    assert content(shop / "bots") == clean


def test_a_place_is_the_line_of_its_step(shop):
    place = next(node.place for node in parse(shop).nodes if node.id == "Track_Order/4")
    lines = (shop / place.file).read_text().splitlines()
    assert place.element == "dialog Track_Order, step 4"
    assert "Order {!Order} is" in lines[place.line + 1]


def test_an_intent_set_lends_its_utterances_and_entities(shop):
    design = parse(shop)
    rent = next(intent for intent in design.intents if intent.id == "Rent")
    bike = next(entity for entity in design.entities if entity.id == "Cycling.Bike")
    assert "bike rental" in [utterance.text for utterance in rent.utterances]
    assert rent.place.file == "mlDomains/Cycling.mlDomain-meta.xml"
    assert bike.values[0].wordings == ("Road", "racer")


@pytest.mark.parametrize("one_file", [False, True])
def test_the_newest_version_is_the_default(e, tmp_path, one_file):
    versions = [e.version(e.dialog(f"D{n}", e.wait)) for n in range(1, 11)]
    source = e.write(tmp_path, *versions, one_file=one_file)
    assert parse(source).nodes[1].id == "D10"
    assert "parser.version" in parse(source).warnings[0].message
    assert parse(source, version="2").nodes[1].id == "D2"
    with pytest.raises(BotsimError, match="no version 'v11'"):
        parse(source, version="v11")


def test_several_bots_need_a_choice(shop, make_shop):
    make_shop(shop, name="Twin")
    with pytest.raises(BotsimError, match="several bots: Shop, Twin"):
        parse(shop)
    assert parse(shop, bot="twin").name == "Twin"


def test_an_agent_is_no_einstein_bot_and_is_passed_over_beside_one(shop, make_shop, botsim):
    make_shop(shop, name="Helper", type="ExternalCopilot")
    result = botsim("run", shop / "bots" / "Helper")
    assert result.code == 2
    assert "Agentforce" in result.err
    assert "--platform agentforce" in botsim("lint", shop, "--set=parser.bot=Helper").err
    assert parse(shop).name == "Shop"


def test_a_run_names_the_agents_that_it_passed_over(shop, make_shop, botsim):
    make_shop(shop, name="Helper", type="ExternalCopilot")
    (shop / "Draft.agent").write_text("start_agent router:\n")
    told = botsim("run", shop, "--episodes=1").out
    assert all(f'agent "{name}" is not tested' in told for name in ("Helper", "Draft"))
    assert "Agentforce" not in botsim("lint", shop, "--set=parser.bot=Shop").out


@pytest.mark.parametrize(
    ("text", "message"),
    [
        ("", "broken XML"),
        ("<BotVersion>\n<a></b>", "line 2, column 6: broken XML"),
        ("<Flow/>", "holds <Flow>"),
        ("<BotVersion/>", "has no dialogs"),
        ("<BotVersion><botDialogs/></BotVersion>", "needs a developerName"),
        ('<!DOCTYPE a [<!ENTITY b "c">]><BotVersion>&b;</BotVersion>', "DOCTYPE"),
        ("<BotVersion>" + "<a>" * 5000, "limit of 100 levels"),
    ],
    ids=lambda value: value[:20],
)
def test_a_bad_file_is_named_with_the_cause(shop, text, message):
    (shop / VERSION).write_text(text)
    with pytest.raises(BotsimError, match=message) as caught:
        parse(shop)
    assert "v1.botVersion-meta.xml" in str(caught.value)


WORDS = st.sampled_from(
    [
        *"Group Wait Navigation Call Redirect Collect Set Dynamic Confused Rent Days true".split(),
        *["", "{!", "{!}", "{!a.b}{x}", "{!$Context.}", "(", "-1", "9" * 400, "a/b", "_Date"],
    ]
)
EDITS = st.tuples(
    st.integers(0, 9999), st.sampled_from(["text", "drop", "twice"]), WORDS | st.text("é{}!.\\ 1")
)


@settings(max_examples=40, suppress_health_check=[HealthCheck.function_scoped_fixture])
@given(st.lists(EDITS, min_size=1, max_size=40))
async def test_no_damaged_export_ends_in_a_traceback(make_shop, tmp_path, edits):
    source = make_shop(tmp_path / "damaged")
    files = read_export(source, ParserOptions()).files
    for number, kind, text in edits:
        pairs = [(up, tag) for root in files.values() for up in root.iter() for tag in up]
        parent, tag = pairs[number * 7919 % len(pairs)]
        if kind == "text":
            tag.text = text
        else:
            (parent.remove if kind == "drop" else parent.append)(tag)
    for path, root in files.items():
        write_metadata(root, path)

    parser = EinsteinParser(ParserOptions())
    try:
        design = parser.parse(source)
    except BotsimError as error:
        assert str(source) in str(error)
        return
    for parts in (design.nodes, design.transitions, design.intents, design.entities):
        assert len({part.id for part in parts}) == len(parts)
    assert all(finding.suggestion for finding in parser.lint(source, design))
    chat = await Emulator(EmulatorOptions(), Context(source=source)).open(Session(id="test"))
    await chat.start()
    for text in ("Rent a bike", "Cargo", "Main Menu", "Book Repair", "1"):
        await chat.send(text)


TYPES = {"Word": "Text", "Count": "Number", "Sure": "Boolean", "Day": "Date", "All": "Object[]"}
NAMES = st.sampled_from([*TYPES, "count", "Nowhere", "_LastCustomerInput", "$Context.A", ""])
OPERATORS = """Equals NotEquals GreaterThan GreaterThanOrEqualTo LessThan LessThanOrEqualTo Contains
    IsSet IsNotSet Unheard""".split()
VALUES = WORDS | st.sampled_from(["2", "2.5", "USD 3", "²", "nan", "{!Count}", "{!All.Name}"])


@settings(max_examples=30, suppress_health_check=list(HealthCheck))
@given(
    st.lists(st.tuples(NAMES, st.sampled_from(OPERATORS), VALUES), min_size=1, max_size=4),
    st.sampled_from([None, "And", "Or", "1 AND (2"]),
    st.dictionaries(st.sampled_from(list(TYPES)), VALUES),
)
async def test_no_condition_ends_in_a_traceback(e, bot, talk, tests, logic, values):
    rule = e.rule(*tests, e.say("It holds."), logic=logic)
    steps = [*(e.set(*pair) for pair in values.items()), rule, e.say("Done."), e.wait]
    source, parser = bot(e.dialog("Welcome", *steps), types=TYPES), EinsteinParser(ParserOptions())
    assert all(finding.suggestion for finding in parser.lint(source, parser.parse(source)))
    (opening,) = await talk(source)
    assert opening.messages in (["Done."], ["It holds.", "Done."])
