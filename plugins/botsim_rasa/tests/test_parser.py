import shutil
import stat
import zipfile
from pathlib import Path
from unittest.mock import ANY

import pytest

from botsim_core import Assign, BotsimError, Call, EntityValue, Expr, If, Run, Say, Span
from botsim_rasa.options import ParserOptions
from botsim_rasa.parser import RasaParser

DOMAIN, CONFIG = "domain.yml", "config.yml"
VERSION_2 = """
version: "2.0"
intents: [order]
entities: [size]
slots:
  size: {type: text}
  note: {type: unfeaturized}
forms:
  order_form:
    %s
responses:
  utter_ask_size: [{text: "Which size?"}]
  utter_ask_note: [{text: "Any note?"}]
"""


def say(text, **more):
    return Say(texts=(text,), sends_labels=False, place=ANY, **more)


def parse(source, **options):
    return RasaParser(ParserOptions(**options)).parse(source)


def part(parts, name):
    return next(part for part in parts if part.id == name)


def said(transition):
    return [a.texts for a in transition.actions if isinstance(a, Say) and a.texts]


def test_a_form_asks_for_its_slots_in_order(workshop):
    bike, pickup, problem = part(parse(workshop).nodes, "repair_form").questions
    assert (bike.entity, bike.choices) == ("bike", ('/inform{"bike": "road"}',))
    assert bike.prompt == (
        Assign(slot="requested_slot", value="bike"),
        say("What kind of bike is it?", buttons=("Road bike",)),
    )
    assert [q.exclusive for q in (bike, pickup, problem)] == [False, False, True]
    assert problem.prompt[1].texts == ("What is wrong with it?",)
    assert str(problem.place) == "domain.yml:82, form repair_form, slot problem"


def test_entities_gather_annotations_lookups_synonyms_and_patterns(workshop):
    design = parse(workshop)
    bike, ticket = part(design.entities, "bike"), part(design.entities, "ticket")
    assert {value.value for value in bike.values} == {"road", "mountain", "cargo", "folding"}
    assert EntityValue(value="mountain", synonyms=("MTB", "mountain")) in bike.values
    assert (ticket.patterns, bike.learnt) == (("(?i)WS-[0-9]{4}",), False)
    phrase = part(design.intents, "book_repair").utterances[3]
    assert (phrase.text, phrase.spans[0]) == (
        "book my MTB in for a repair",
        Span(slot="bike", start=8, end=11),
    )


def test_the_pipeline_decides_what_is_promised_of_an_entity(workshop, edit):
    edit(CONFIG, "EntitySynonymMapper", "DIETClassifier")
    bike = part(parse(workshop).entities, "bike")
    assert bike.learnt
    assert EntityValue(value="MTB") in bike.values


def test_ducklings_entities_are_system_types(workshop, edit):
    edit(CONFIG, "name: RegexFeaturizer", "{name: DucklingEntityExtractor, dimensions: [time]}")
    edit(DOMAIN, "entities:", "entities:\n  - time")
    assert part(parse(workshop).entities, "time").system == "date"


def test_responses_keep_paragraphs_and_conditions(workshop):
    done = part(parse(workshop).transitions, "repair_form/utter_booked")
    assert said(done) == [("Your {bike} bike is booked in.",), ("We noted: {problem}",)]
    assert done.actions[-1] == If(
        condition=Expr("eq", Expr("slot", "pickup"), True),
        then=(say("Our van comes tomorrow."),),
        otherwise=(say("Bring it in any morning."),),
    )


def test_a_custom_action_is_opaque_and_other_channels_are_left_out(workshop):
    assert part(parse(workshop).transitions, "(rules)/call_mechanic").actions == (
        say("I am paging a mechanic."),
        Call(call="action_page_mechanic", speaks=True, open=True, retracts=False),
    )


def test_with_an_nlg_server_no_wording_is_promised(workshop):
    (workshop / "endpoints.yml").write_text("nlg: {url: unused}")
    assert not any(said(transition) for transition in parse(workshop).transitions)


def test_each_retrieval_intent_has_its_own_response(workshop):
    prices = part(parse(workshop).transitions, "(rules)/faq/prices")
    assert said(prices) == [("Labour costs forty an hour.",)]


def test_stories_follow_checkpoints_and_alternatives(workshop):
    design = parse(workshop)
    offered = part(design.transitions, "(start)/report_flat").target
    assert {t.intent: said(t)[0][0] for t in design.transitions if t.source == offered} == {
        "affirm": "Find the hole, sand it, and press the patch on.",
        "deny": "Then ask me to book a repair.",
        "stop": "Then ask me to book a repair.",
    }


def test_later_in_a_conversation_a_story_is_up_to_a_policy_that_can_take_it_up(workshop, edit):
    assert "(rules)/report_flat" not in [t.id for t in parse(workshop).transitions]
    edit(CONFIG, "MemoizationPolicy", "TEDPolicy")
    later = part(parse(workshop).transitions, "(rules)/report_flat")
    assert later.implicit
    assert later.actions[0] == Call(call="dialogue policy", open=True, retracts=False)


def test_a_rules_condition_tests_only_slots_that_the_policies_see(workshop, edit):
    condition = "rule: greet\n    condition: [{slot_was_set: [{pickup: true}]}]"
    edit("data/rules.yml", "rule: greet", condition)
    assert part(parse(workshop).transitions, "(rules)/greet").condition is True
    edit(DOMAIN, "bool\n    influence_conversation: false", "bool")
    greet = part(parse(workshop).transitions, "(rules)/greet")
    assert greet.condition == Expr("eq", Expr("slot", "pickup"), True)


def test_a_closing_rule_holds_where_the_policies_see_the_requested_slot(workshop, edit):
    edit(DOMAIN, "\nslots:", "\nslots:\n  requested_slot: {type: text, mappings: []}")
    done = part(parse(workshop).transitions, "repair_form/utter_booked")
    assert done.condition == Expr("answered")


def test_an_answer_fills_a_twin_slot_only_outside_its_form(workshop, edit):
    twin = "{type: text, mappings: [{type: from_entity, entity: ticket}]}"
    edit(DOMAIN, "\nslots:", f"\nslots:\n  spare: {twin}\n  last: {twin}")
    edit(DOMAIN, "      - ticket", "      - ticket\n      - spare")
    ticket, _ = part(parse(workshop).nodes, "tracking_form").questions
    assert ticket.also_fills == {"last": "ticket", "bike": "bike"}


def test_the_restart_intent_needs_no_rule(workshop, edit):
    edit("data/nlu.yml", "intent: call_mechanic", "intent: restart")
    restart = part(parse(workshop).transitions, "(rules)/restart")
    assert restart.target == "(start)"
    assert Assign(slot="bike") in restart.actions


@pytest.mark.parametrize("shape", ["%s", "required_slots: %s"])
def test_a_version_2_form_holds_its_own_mappings(tmp_path, shape):
    mappings = "{size: [{type: from_entity, entity: size}], note: [{type: from_text}]}"
    (tmp_path / DOMAIN).write_text(VERSION_2 % (shape % mappings))
    (tmp_path / "nlu.yml").write_text("nlu: [{intent: order, examples: '- a [big](size) one'}]")
    design = parse(tmp_path)
    questions = part(design.nodes, "order_form").questions
    assert [(q.slot, q.entity) for q in questions] == [("size", "size"), ("note", "any text")]
    assert part(design.intents, "order").utterances[0].spans == (Span(slot="size", start=2, end=5),)


def test_a_domain_may_be_a_folder_anywhere(workshop):
    before = parse(workshop)
    head, mark, tail = (workshop / DOMAIN).read_text().partition("responses:")
    (workshop / DOMAIN).unlink()
    (folder := workshop / "my parts").mkdir()
    (folder / "a.yml").write_text(head)
    (folder / "ответы.yaml").write_text(mark + tail)
    (workshop / CONFIG).rename(workshop / "model.yml")
    with pytest.raises(BotsimError, match="parser.domain"):
        parse(workshop)
    assert (
        parse(workshop, domain="my parts", config="model.yml").transitions[:5]
        == before.transitions[:5]
    )


def test_files_from_windows_in_a_zip_give_the_same_design(botsim, workshop, tmp_path):
    assert botsim("parse", workshop, "--out", "clean").code == 0
    for file in workshop.rglob("*.yml"):
        file.write_text(file.read_text(), encoding="utf-8-sig", newline="\r\n")
    (workshop / "data/._nlu.yml").write_bytes(b"\0\5\x16\7")
    archive = shutil.make_archive("bot", "zip", tmp_path, "workshop")
    assert botsim("parse", archive, "--out", "saved").code == 0
    assert Path("saved/design.json").read_text() == Path("clean/design.json").read_text()


def test_what_is_not_read_is_reported(workshop):
    (workshop / "data/old.md").write_text("## intent:greet")
    (workshop / "data/more.yml").write_text(
        "stories: [{story: raw, steps: [{user: hi}, {bot: hello}]}]"
    )
    messages = " ".join(warning.message for warning in parse(workshop).warnings)
    assert all(words in messages for words in ("rasa data convert", "end-to-end"))


@pytest.mark.parametrize(
    ("change", "message"),
    [
        ((DOMAIN, "- type: from_text", "- kind: from_text"), r"line \d+, slot problem: 'type' is"),
        (("data/rules.yml", "- action: utter_greet", "- do: x"), 'line 7, rule "greet": a step'),
        (("data/nlu.yml", '{"entity": "bike"}', "{entity}"), "intent inform: the annotation"),
    ],
)
def test_a_mistake_is_named_with_its_place(workshop, edit, change, message):
    edit(*change)
    with pytest.raises(BotsimError, match=message):
        parse(workshop)


def test_an_empty_domain_is_refused(workshop):
    (workshop / DOMAIN).write_text("")
    with pytest.raises(BotsimError, match="defines no intent"):
        parse(workshop)


def test_every_project_in_the_corpus_parses_with_no_lint_error(botsim, corpus):
    projects = [path for path in (corpus / "rasa").iterdir() if path.is_dir()]
    assert projects
    for project in projects:
        assert botsim("parse", project, "--out", project.name).code == 0
        design, findings = Run(project.name).design, Run(project.name).lint
        assert [finding for finding in findings if finding.severity == "error"] == []
        assert any(node.questions for node in design.nodes) and not design.warnings


def test_an_intent_of_rasas_own_that_is_only_listed_is_left_out(workshop, edit):
    edit("domain.yml", "  - greet\n", "  - greet\n  - restart\n")
    assert "restart" not in [intent.id for intent in parse(workshop).intents]


@pytest.mark.parametrize(("words", "entity"), [("WS-1234", "ticket"), ("a Cargo one", "bike")])
def test_a_story_is_not_promised_for_an_entity_that_nobody_annotated(workshop, edit, words, entity):
    edit("data/nlu.yml", "- sure thing", f"- yes, {words}")
    way = part(parse(workshop).transitions, "patch it at home/1/affirm")
    assert way.condition == Expr("opaque", f"the message has no {entity}")


def test_what_only_rasa_pro_runs_is_named_in_a_warning(workshop):
    variants = "  - {condition: slots.bike, text: Yours.}\n  - {text: Ours.}\n"
    (workshop / "data/more.yml").write_text(f"responses:\n  utter_whose:\n{variants}")
    assert [w.message for w in RasaParser(ParserOptions()).parse(workshop).warnings] == [
        ('A condition of the response "utter_whose" is not read, so any of its variants passes.'),
    ]


def test_training_files_are_chosen_by_their_keys(workshop):
    before = parse(workshop)
    (workshop / "data/rules.yml").rename(workshop / "data/test_rides.yml")
    (workshop / "data/parts.yml").write_text("- chain\n- saddle\n")
    (workshop / "data/notes.yml").write_text("to do: [")
    assert [t.id for t in parse(workshop).transitions] == [t.id for t in before.transitions]


def test_linked_folders_are_followed_once(workshop, tmp_path):
    before = parse(workshop)
    (shared := tmp_path / "shared").mkdir()
    (workshop / "data/rules.yml").rename(shared / "rules.yml")
    for name, target in (
        ("a", shared),
        ("b", shared),
        ("up", tmp_path),
        ("self", workshop / "data"),
    ):
        (workshop / "data" / name).symlink_to(target)
    assert sorted(t.id for t in parse(workshop).transitions) == sorted(
        t.id for t in before.transitions
    )


def test_a_link_in_a_zip_is_not_followed(botsim, workshop, tmp_path):
    (outside := tmp_path / "outside").mkdir()
    (outside / "more.yml").write_text("nlu: [{intent: outside, examples: '- hello'}]")
    archive = shutil.make_archive("bot", "zip", workshop)
    with zipfile.ZipFile(archive, "a") as file:
        link = zipfile.ZipInfo("data/more")
        link.external_attr = (stat.S_IFLNK | 0o777) << 16
        file.writestr(link, str(outside))
    assert botsim("parse", archive, "--out", "run").code == 0
    assert "outside" not in [intent.id for intent in Run("run").design.intents]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        ("domain/a.yml", "domain/b.yml"),
        ("bot/parts/a.yml", "words.yml"),
        (DOMAIN, "data/repairs/domain.yml"),
        (DOMAIN, "domain/words.yml"),
    ],
)
def test_a_domain_may_be_split_anywhere_and_beside_an_empty_one(workshop, first, second):
    before = parse(workshop)
    head, mark, tail = (workshop / DOMAIN).read_text().partition("forms:")
    (workshop / DOMAIN).write_text('version: "3.1"')
    for name, text in ((first, head), (second, mark + tail)):
        (workshop / name).parent.mkdir(parents=True, exist_ok=True)
        (workshop / name).write_text(text)
    assert list(map(said, parse(workshop).transitions)) == list(map(said, before.transitions))


def test_an_old_copy_of_the_domain_is_left_out(workshop):
    (workshop / "domain").mkdir()
    (workshop / "domain/old.yml").write_text("responses: {utter_greet: [text: Old words.]}")
    assert "Old words." not in str(parse(workshop))


def test_broken_yaml_is_told_with_its_rule(workshop, edit):
    edit("data/rules.yml", "repair_form\n    steps:\n      - action", "repair_form\n    - action")
    with pytest.raises(BotsimError, match=r'rules.yml, line \d+: .* rule "finish a booking"'):
        parse(workshop)
