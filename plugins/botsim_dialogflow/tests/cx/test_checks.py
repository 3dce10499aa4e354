"""Each check on a faulty agent and on its sound twin, which differ in one value."""

import pytest

from botsim_core import Pipeline
from botsim_dialogflow.cx.parser import CxParser
from botsim_dialogflow.plugin import botsim_parsers

FINAL = '$page.params.status = "FINAL"'
CRM = {"webhooks/crm.json": {"displayName": "crm"}}
TEAS = {"tea": {"green": [], "black": []}, "cake": {"lemon": []}}


def lint(source):
    parser = CxParser()
    return list(parser.lint(source, parser.parse(source)))


def shop(cx, *parts, **more):
    """An agent with one page, which has these parts."""
    start = cx.route(on="order", to="Order")
    return cx.agent(start, pages={"Order": cx.page(*parts)}, entities=TEAS, **more)


def condition(cx, text):
    fields = [("age", "@sys.age"), ("note", "@sys.any"), ("cups", "@sys.number")]
    return shop(
        cx, *(cx.field(n, kind, f"Your {n}?") for n, kind in fields), cx.route("Ok.", when=text)
    )


def message(cx, text):
    return shop(cx, cx.field("tea", "@tea", "Which tea?"), cx.route(text, when=FINAL))


def presets(cx, *pairs):
    actions = [{"parameter": name, "value": value} for name, value in pairs]
    return cx.agent(cx.route("Ok.", on="order", setParameterActions=actions))


def preset(cx, value):
    return presets(cx, ("tries", value))


def two_presets(cx, name):
    return presets(cx, ("tea", "green"), (name, "lemon"))


def cases(cx, second):
    own = [{"condition": text} for text in ("$session.params.n = 1", second)]
    return cx.agent(cx.route("Ok.", on="order", conditionalCases=[{"cases": own}]))


def event(cx, name):
    return shop(cx, cx.route("Pardon?", event="sys.no-match-1"), cx.route("Sorry?", event=name))


def failure(cx, target):
    call = cx.route(when="true", to=target, webhook="crm")
    return shop(cx, call, cx.route("It failed.", event="webhook.error"), files=CRM)


def route(cx, keys):
    return shop(cx, cx.route(**keys))


def call(cx, keys):
    first = cx.route(on="pay", webhook="crm", tag="invoice")
    return cx.agent(first, cx.route("Ok.", on="order", **keys), files=CRM)


def disabled(cx, is_off):
    files = {"webhooks/crm.json": {"displayName": "crm", "disabled": is_off}}
    return cx.agent(cx.route(on="pay", webhook="crm"), files=files)


def field(cx, keys):
    return shop(cx, cx.field("tea", "@tea", "Which tea?") | keys)


def second_field(cx, name):
    return shop(cx, cx.field("tea", "@tea", "Which tea?"), cx.field(name, "@tea", "And then?"))


def email(cx, kind):
    return shop(cx, cx.field("email", kind, "Where may we mail you?"))


def carried(cx, kind):
    intents = {"order": [["some ", ("green", "item", kind)]]}
    return shop(cx, cx.field("item", "@tea", "Which one?"), intents=intents)


def redacted(cx, is_on):
    pin = cx.field("pin", "@sys.number", "Your PIN?", redact=True)
    return cx.agent(pages={"A": cx.page(pin), "B": cx.page(pin | {"redact": is_on})})


def annotated(cx, second):
    phrase = [("green", "tea", "@tea"), " and ", ("black", second, "@tea")]
    return shop(cx, intents={"order": [phrase]})


def negative(cx, phrase):
    files = {"intents/none/none.json": {"displayName": "none", "isFallback": True}}
    return shop(cx, intents={"none": [phrase]}, files=files)


def threshold(cx, value):
    return cx.agent(pages={"": cx.page() | {"nluSettings": {"classificationThreshold": value}}})


def recorded(cx, page):
    turn = {"virtualAgentOutput": {"currentPage": {"name": page}}}
    return shop(cx, files={"testCases/one.json": {"testCaseConversationTurns": [turn]}})


def stray(cx, folder):
    return shop(cx, files={f"intents/{folder}/trainingPhrases/de.json": {}})


def pattern(cx, text):
    return cx.agent(pages={"A": cx.page(cx.field("id", "@id", "Id?"))}, entities={"id": text})


def entries(cx, own):
    files = {
        "entityTypes/tea/entities/en.json": {
            "entities": [{"value": value, "synonyms": more} for value, more in own.items()]
        }
    }
    page = cx.page(cx.field("tea", "@tea", "Which tea?"))
    root = cx.agent(pages={"A": page}, entities=TEAS)
    return cx.write(root, files)


def payload(cx, content):
    return cx.agent(cx.route(on="order", messages=[{"payload": {"richContent": content}}]))


def button(cx, name):
    content = [[{"type": "button", "text": "Pay", "event": {"event": name}}]]
    shown = cx.route(on="order", messages=[{"payload": {"richContent": content}}])
    return cx.agent(shown, cx.route("Paid.", event="checkout"))


def translated(cx, language):
    return cx.agent(cx.route("Ja.", on="order", language=language))


CHIPS = {"type": "chips", "options": [{"text": "Green"}]}
LISTED = {name: [name] for name in ("green", "black", "white")}
N = "$session.params.cups"
TWINS = [
    ("bad_condition", condition, "cups = 2", f"{N} = 2"),
    ("bad_condition", condition, f'{N} = 1 OR "2"', f"{N} = 1 OR {N} = 2"),
    ("bad_condition", condition, "$session.params.note = 'a'", '$session.params.note = "a"'),
    ("bad_condition", condition, '$page.params.status = "final"', FINAL),
    ("bad_condition", condition, '$session.params.status = "FINAL"', FINAL),
    ("bad_condition", condition, "$session.params.age > 17", "$session.params.age.amount > 17"),
    ("bad_condition", condition, "$session.params.note > 9", f"{N} > 9"),
    ("bad_condition", cases, "$session.params.n=1", "$session.params.n = 2"),
    ("keyword_as_text", condition, f'{N} = "null"', f"{N} = null"),
    ("keyword_as_text", preset, "null", None),
    ("keyword_as_text", preset, "$session.params.tries + 1", "$sys.func.ADD($session.params.n, 1)"),
    ("bad_preset", two_presets, "Tea", "cake"),
    ("bad_preset", two_presets, "the cake", "the-cake"),
    ("bad_function", preset, "$sys.func.ADDD(1, 2)", "$sys.func.ADD(1, 2)"),
    ("bad_function", preset, "$sys.func.MINUS(1)", "$sys.func.MINUS(1, 2)"),
    ("unfilled_placeholder", message, "One $tea.", "One $session.params.tea."),
    ("wrong_scope", message, "One $flow.tea.", "One $session.params.tea."),
    ("wrong_scope", message, "One $intent.params.tea.resolved.", "One $session.params.tea."),
    ("wrong_scope", message, "One $session.params.tea.original.", "One $session.params.tea."),
    ("wrong_scope", condition, '$page.params.cup.status = "UPDATED"', FINAL),
    ("event_never_fires", event, "sys.no-match-1", "sys.no-match-2"),
    ("event_never_fires", event, "sys.no-match-3", "sys.no-match-default"),
    ("event_never_fires", event, "sys.no-imput-default", "sys.no-input-default"),
    ("event_never_fires", event, "sys.invalid-parameter", "closing-time"),
    ("event_never_fires", failure, "End Session", None),
    ("empty_route", route, {"when": FINAL}, {"when": FINAL, "to": "End Session"}),
    ("import_refused", route, {"to": "End Session"}, {"when": "true", "to": "End Session"}),
    ("import_refused", second_field, "Tea", "refill"),
    ("import_refused", stray, "gone", "order"),
    ("import_refused", message, "a" * 4001, "a" * 4000),
    ("webhook_not_called", call, {"tag": "order"}, {"tag": "order", "webhook": "crm"}),
    ("webhook_not_called", disabled, True, False),
    ("bad_tag", call, {"webhook": "crm"}, {"webhook": "crm", "tag": "order"}),
    ("bad_tag", call, {"webhook": "crm", "tag": "invoce"}, {"webhook": "crm", "tag": "invoice"}),
    ("bad_parameter", field, {"fillBehavior": {}}, {}),
    ("bad_parameter", field, {"required": False}, {"required": False, "fillBehavior": {}}),
    ("bad_parameter", field, {"defaultValue": "green"}, {}),
    ("wrong_entity", email, "@sys.number", "@sys.email"),
    ("wrong_entity", field, {"entityType": "@cake"}, {}),
    ("wrong_entity", carried, "@cake", "@tea"),
    ("not_redacted", redacted, False, True),
    ("bad_annotation", annotated, "tea", "refill"),
    ("negative_example", negative, "Order!", "weather"),
    ("bad_threshold", threshold, 0.99, 0.4),
    ("stale_test_case", recorded, "Basket", "Order"),
    ("bad_entity", pattern, r"(?!0)\d{4}", r"[1-9]\d{3}"),
    ("bad_entity", pattern, r"/\d{4}/", r"\d{4}"),
    ("bad_entity", entries, {r"T\d+": []}, LISTED),
    ("bad_entity", entries, {}, LISTED),
    ("dangling_reference", entries, {"@cakes:side": []}, {"@cake:side": []}),
    ("shared_synonym", entries, LISTED | {"red": ["red", "black"]}, LISTED | {"red": ["red"]}),
    ("value_not_a_synonym", entries, LISTED | {"mint": ["herbal"]}, LISTED | {"M1": ["herbal"]}),
    ("bad_payload", payload, [CHIPS], [[CHIPS]]),
    ("bad_payload", payload, [[CHIPS | {"type": "chip"}]], [[CHIPS]]),
    ("bad_payload", payload, [[CHIPS | {"options": ["Green"]}]], [[CHIPS]]),
    ("bad_payload", payload, [[CHIPS | {"options": CHIPS["options"] * 2}]], [[CHIPS]]),
    ("bad_payload", payload, [[{"type": "image", "rawURL": "/a"}]], "$session.params.cards"),
    ("unhandled_event", button, "chekout", "checkout"),
    ("bad_link", message, "See htps://tea.example.", "See https://tea.example."),
    ("bad_ssml", message, "<speak>Tea & cake</speak>", "<speak>Tea &amp; cake</speak>"),
    ("empty_response", message, ["Done.", " "], ["Done.", "Ready."]),
    ("missing_translation", translated, "de", "en"),
]


@pytest.mark.parametrize(
    ("cause", "build", "wrong", "right"), TWINS, ids=[f"{c}-{b.__name__}" for c, b, *_ in TWINS]
)
def test_a_fault_is_found_and_its_twin_is_not(cx, cause, build, wrong, right):
    assert [finding.cause for finding in lint(build(cx, wrong))] == [cause]
    assert lint(build(cx, right)) == []


def test_the_platform_lists_the_causes_that_have_a_twin():
    """Those of playbooks have theirs in `test_playbook_lint.py`."""
    others = "bad_generator bad_reference bad_tool empty_playbook example_mismatch no_examples"
    assert set(botsim_parsers()[0].checks) == {*others.split(), *(cause for cause, *_ in TWINS)}


def test_one_slip_at_several_places_is_one_finding(cx):
    routes = (cx.route("Ok.", on=name, tag="order") for name in ("tea", "cake"))
    [finding] = lint(cx.agent(*routes))
    assert "route tea" in finding.where
    assert 'route "cake"' in finding.message


def test_a_bad_link_is_shown_without_its_secrets(cx):
    [finding] = lint(message(cx, "See htp://me:hunter2@tea.example/a?key=hunter2"))
    assert "tea.example" in finding.message
    assert "hunter2" not in repr(finding)


def test_a_generators_stand_in_is_no_leftover(cx, tmp_path):
    generator = {"generator": "joke", "outputParameter": "$request.generative.joke"}
    agent = cx.agent(cx.route("$request.generative.joke", on="order", generators=[generator]))
    run, summary = Pipeline(settings={"report.formats": []}).run(agent, tmp_path / "run")
    assert any("generated" in line.text for e in run.episodes() for line in e.transcript)
    assert "leftover" not in {finding.cause for finding in summary.findings}


def test_flows_that_hand_a_request_back_and_forth(cx, tmp_path):
    starts = {
        f"{here}/": cx.page(cx.route("One moment.", on="order", flow=there))
        for here, there in (("Sales", "Support"), ("Support", "Sales"))
    }
    agent = cx.agent(cx.route(on="order", flow="Sales"), pages=starts)
    _, summary = Pipeline(settings={"report.formats": []}).run(agent, tmp_path / "run")
    assert [f.cause for f in summary.findings if f.severity == "error"] == ["loop"]


def test_a_page_with_no_way_out(cx, tmp_path):
    pages = {"Sales/": cx.page(cx.route(when="true", to="Wait")), "Sales/Wait": cx.page("Hold on.")}
    agent = cx.agent(cx.route(on="order", flow="Sales"), pages=pages)
    _, summary = Pipeline(settings={"report.formats": []}).run(agent, tmp_path / "run")
    assert [(f.cause, f.where.rpartition(", ")[2]) for f in summary.findings] == [
        ("dead_end", "page Wait")
    ]


def test_a_tag_for_payments_and_a_front_ends_template_are_no_errors(cx):
    assert lint(message(cx, "Pay our tag $velo.city today.")) == []
    payload = {"payload": {"link": "https://velo.example/?s=${session.params.tea}"}}
    found = lint(cx.agent(cx.route(on="order", messages=[payload])))
    assert [finding.severity for finding in found] == ["warning"]


@pytest.mark.parametrize(("kind", "found"), [("textBox", False), ("divider", True)])
def test_a_front_end_of_its_own_is_not_held_to_messengers_shape(cx, kind, found):
    agent = cx.agent(
        cx.route(on="order", messages=[{"payload": {"richContent": [{"type": kind}]}}])
    )
    assert [finding.cause for finding in lint(agent)] == ["bad_payload"] * found
