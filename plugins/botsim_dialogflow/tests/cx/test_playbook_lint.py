"""Reading playbooks, tools and generators, and what lint finds in them."""

import json
from pathlib import Path

import pytest

ORDERS, LATE = "playbooks/Orders/Orders.json", "playbooks/Orders/examples/Late.json"
POLICY = "playbooks/Policy/Policy.json"


@pytest.fixture
def lint(botsim):
    def findings(agent):
        found = json.loads(botsim("lint", agent, "--json").out)["findings"]
        return [
            (f["severity"], f["cause"], f["message"]) for f in found if f["cause"] != "stale_answer"
        ]

    return findings


def step(text):
    return lambda files: files[ORDERS]["instruction"]["steps"].append({"text": text})


def given(path, **keys):
    return lambda files: files[path].update(keys)


def cancelling(**keys):
    return lambda files: files[LATE]["actions"][4]["toolUse"].update(keys)


def routine_below_task(files):
    files[ORDERS]["playbookType"], files[POLICY]["playbookType"] = "TASK", "ROUTINE"


def typed_output(files):
    kind = {"inlineSchema": {"type": "NUMBER"}}
    files[ORDERS]["outputParameterDefinitions"] = [{"name": "total", "typeSchema": kind}]
    files[LATE]["playbookOutput"] = {"actionParameters": {"total": "lots"}}


def test_a_sound_agent_has_no_finding_and_never_passes_offline(botsim, helpdesk, lint):
    assert lint(agent := helpdesk(step("It costs $5, or $USD 4, for the $reason."))) == []
    assert botsim("run", agent, "--out", "run").code == 3
    summary = json.loads(Path("run/summary.json").read_text())
    untested = {gap["element"] for gap in summary["coverage"]["untested"]}
    assert {"node:Orders", "node:Policy", "tool:Shop/cancel", "tool:tracker"} <= untested


@pytest.mark.parametrize(
    ("edit", "severity", "cause", "words"),
    [
        (step("Use ${TOOL: trakcer}."), "error", "dangling_reference", "trakcer"),
        (step("Go to ${AGENT: Gone}."), "error", "dangling_reference", "Gone"),
        (step("Go to ${FLOW: Gone}."), "error", "dangling_reference", "Gone"),
        (step("Use ${TOOL: }."), "error", "bad_reference", "does not name"),
        (step("Use {TOOL: tracker}."), "warning", "bad_reference", "no reference"),
        (step("Use ${TOOL: tracker now."), "warning", "bad_reference", "no reference"),
        (step("Use ${TOOl: Shop}/cancle."), "warning", "bad_reference", "cancle"),
        (step("Greet $customer."), "warning", "bad_parameter", "$customer"),
        (routine_below_task, "warning", "bad_reference", "routine"),
        (
            given(ORDERS, inputParameterDefinitions=[{"name": "moods"}]),
            "warning",
            "bad_parameter",
            "no flow sets",
        ),
        (given("tools/tracker/tracker.json", description=""), "warning", "bad_tool", "description"),
        (lambda files: files.pop(LATE), "warning", "no_examples", "Orders"),
        (cancelling(action="abort"), "error", "example_mismatch", "Shop/abort"),
        (
            cancelling(inputActionParameters={"order": 1}),
            "error",
            "example_mismatch",
            '"reason" is missing',
        ),
        (typed_output, "warning", "example_mismatch", "NUMBER"),
        (
            given(LATE, playbookInput={"actionParameters": {"vip": 1}}),
            "warning",
            "example_mismatch",
            "vip",
        ),
    ],
)
def test_each_fault_is_one_finding(helpdesk, lint, edit, severity, cause, words):
    [found] = lint(helpdesk(edit))
    assert found[:2] == (severity, cause)
    assert words in found[2]


@pytest.mark.parametrize(
    ("old", "new", "words"),
    [
        ("    post:\n", "    get: {}\n    post:\n", "no operationId"),
        ("schemas/Why", "schemas/Wy", "which it lacks"),
        ("summary: Cancel", "summary: [Cancel", "cannot be read (line"),
    ],
)
def test_a_broken_schema_is_a_warning_and_blames_no_example(helpdesk, lint, old, new, words):
    [found] = lint(helpdesk(schema=helpdesk.schema.replace(old, new)))
    assert found[:2] == ("warning", "bad_tool")
    assert words in found[2]


def test_a_schema_that_holds_itself_is_read_and_its_server_is_not(cx, helpdesk):
    again = "{again: {$ref: '#/components/schemas/Why'}, reason:"
    design = cx.parse(helpdesk(schema=helpdesk.schema.replace("{reason:", again)))
    inputs = next(tool.inputs for tool in design.tools if tool.id == "Shop/cancel")
    assert (inputs["required"], inputs["properties"]["again"]) == (["reason", "order"], {})
    assert "shop.invalid" not in repr(design)


def test_an_early_export_means_the_same(cx, helpdesk):
    def early(files):
        path = "projects/p/locations/l/agents/a"
        files[ORDERS]["steps"] = files[ORDERS].pop("instruction")["steps"]
        files[ORDERS]["referencedTools"] = [f"{path}/tools/id-Shop"]
        files[LATE]["actions"][-1]["playbookInvocation"]["playbook"] = f"{path}/playbooks/id-Policy"
        use = files[LATE]["actions"][1]["toolUse"]
        use["inputParameters"] = [
            {"name": "tracker input", "value": use.pop("inputActionParameters")}
        ]
        use["tool"] = f"{path}/tools/id-tracker"

    def read(agent):
        own = next(node.subagent for node in cx.parse(agent).nodes if node.id == "Orders")
        return own.instructions, [use.tool for use in own.tools], own.examples[0].turns

    assert read(helpdesk(early)) == read(helpdesk())


def test_the_flow_that_every_agent_has_is_no_orphan(cx, lint):
    playbook = {"displayName": "Chat", "goal": "Default goal"}
    agent = cx.agent(files={"playbooks/Chat/Chat.json": playbook}, startPlaybook="Chat")
    assert [cause for _, cause, _ in lint(agent)] == ["empty_playbook"]


@pytest.mark.parametrize(
    ("change", "found"),
    [
        ({}, []),
        ({"inputParameters": []}, [("warning", "bad_generator")]),
        ({"outputParameter": "$request.generative.pun"}, [("error", "bad_generator")]),
        ({"generator": "Gone"}, [("error", "dangling_reference"), ("warning", "bad_generator")]),
        (
            {"inputParameters": [{"key": "topic", "value": "$session.params.subjetc"}]},
            [("warning", "slot_never_set")],
        ),
    ],
)
def test_a_generators_inputs_and_output_must_meet_their_ends(cx, lint, change, found):
    use = {
        "generator": "projects/p/locations/l/agents/a/generators/7",
        "inputParameters": [{"key": "topic", "value": "$session.params.subject"}],
        "outputParameter": "$request.generative.joke",
    }
    route = cx.route(
        "$request.generative.joke", on="joke", sets={"subject": "cats"}, generators=[use | change]
    )
    prompt = {"promptTexts": [{"text": "Joke about $topic, after $conversation."}]}
    files = {
        "generators/Joker/Joker.json": {"name": "7", "displayName": "Joker"},
        "generators/Joker/phrases/en.json": prompt,
    }
    assert sorted(each[:2] for each in lint(cx.agent(route, files=files))) == found


@pytest.mark.parametrize(
    ("name", "errors"),
    [
        ("playbooks/composite-agent", 0),
        ("playbooks/item-shop", 0),
        ("playbooks/retail-demo", 2),
        ("cx/eco-playbooks", 0),
    ],
)
def test_public_agents_have_only_their_own_errors(corpus, lint, name, errors):
    causes = [cause for severity, cause, _ in lint(corpus / name) if severity == "error"]
    assert causes == ["example_mismatch"] * errors


@pytest.mark.parametrize(("reason", "code"), [("late", 1), ("unwanted", 3)])
def test_a_rule_names_a_tool_in_a_log_as_it_does_in_a_run(botsim, helpdesk, reason, code):
    given = {"order": 1, "requestBody": {"reason": reason}}
    use = {"toolUse": {"action": "cancel", "inputActionParameters": given}}
    result = {
        "responseMessages": [{"text": {"text": ["Done."]}}],
        "generativeInfo": {"actionTracingInfo": {"actions": [use]}},
    }
    row = {
        "conversation_name": "one",
        "turn_position": 1,
        "request": {"queryInput": {"text": {"text": "Cancel order 1"}}},
        "response": {"queryResult": result},
    }
    Path("log.jsonl").write_text(json.dumps(row))
    Path("rules.yaml").write_text("rules: [{name: R, never: {call: cancel, args: {reason: late}}}]")
    source = helpdesk(startPlaybook="Orders")
    done = botsim("audit", "log.jsonl", "--source", source, "--tests=rules.yaml", "--out=run")
    assert done.code == code, done.out + done.err
