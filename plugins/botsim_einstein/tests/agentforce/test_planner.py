import base64
import shutil

import pytest

from botsim_core import BotsimError, Expr

MEMBER = Expr("slot", "Member")


def subagents(design):
    return {node.id: node.subagent for node in design.nodes}


def test_a_planner_is_described(gym, parse, lint):
    design = parse(gym.write())
    planner, sign_in, classes = subagents(design).values()
    assert design.name == "Gym" and design.nodes[0].implicit and planner.router
    empty = Expr("or", Expr("eq", MEMBER, None), Expr("eq", MEMBER, ""))
    assert [way.guard for way in planner.handovers] == [True, Expr("not", empty)]
    assert sign_in.tools[0].sets == ("Member",) and classes.tools[0].bound == {"memberId": MEMBER}
    assert [tool.id for tool in design.tools if tool.confirm] == ["Book_Class"]
    assert lint(gym.root) == []


@pytest.mark.parametrize(
    "source", ["bots/Gym", "bots/Gym/v1.botVersion-meta.xml", "genAiPlannerBundles/Gym_Planner"]
)
def test_any_part_of_an_agent_finds_the_rest(gym, botsim, source):
    result = botsim("lint", gym.write() / source)
    assert (result.code, result.out.strip()) == (0, "Gym (agentforce): 0 errors, 0 warnings")


def test_actions_are_found_in_another_package_of_the_project(gym, parse, tmp_path):
    (tmp_path / "common").mkdir()
    shutil.move(gym.write() / "genAiFunctions", tmp_path / "common")
    assert 'lacks "Find_Member"' in parse(gym.root).warnings[0].message
    (tmp_path / "sfdx-project.json").write_text("{}")
    design = parse(gym.root)
    assert not design.warnings and design.tools[0].inputs["required"] == ["email"]


def test_topics_and_actions_inside_the_bundle(gym, parse, lint):
    topic, action = "Lockers_16jAB0000001xYz", "Open_Locker_179AB0000001xYz"
    gym.planner["localTopicLinks"] = {"genAiPluginName": topic}
    gym.planner["localTopics"] = {
        "fullName": topic,
        "description": "Lockers and their keys",
        "aiPluginUtterances": {"utterance": "My locker is stuck"},
        "canEscalate": "true",
        "localActionLinks": {"functionName": action},
        "localActions": {"fullName": action, "isConfirmationRequired": "true"},
    }
    gym.planner["ruleExpressionAssignments"].append(
        {**gym.filter, "targetName": f"{topic}.{action}", "targetType": "PluginFunction"}
    )
    gym.schema(
        f"genAiPlannerBundles/Gym_Planner/localActions/{topic}/{action}", "input", ["number"]
    )
    design = parse(gym.write())
    lockers = subagents(design)["Lockers"]
    assert lockers.requests == ("My locker is stuck",) and lockers.handovers[0].target is None
    assert [(use.tool, use.guard is True) for use in lockers.tools] == [("Open_Locker", False)]
    assert design.tools[0].inputs["required"] == ["number"] and lint(gym.root) == []


def test_standard_parts_need_no_file(gym, parse, lint):
    gym.planner["genAiPlugins"].append({"genAiPluginName": "Std__Verify"})
    gym.planner["genAiFunctions"] = {"genAiFunctionName": "Std__Answer"}
    gym.mappings[0] = gym.mapping("Std__Verify.Std__Check.id") | {
        "attributeType": "StandardPluginFunctionOutput"
    }
    topics = subagents(parse(gym.write()))
    assert topics["Std__Verify"].open and topics["Std__Verify"].tools[0].sets == ("Member",)
    assert topics["Classes"].tools[-1].tool == "Std__Answer" and lint(gym.root) == []


def test_a_filter_may_number_its_conditions(gym, lint):
    gym.rule["conditions"].append({**gym.condition, "operator": "isEmpty"})
    (finding,) = lint(gym.write())
    assert "`Member is not empty and Member is empty` contradicts itself" in finding.message
    for logic in ("(1 OR 2)", "Some_Name"):
        gym.rule["expression"] = logic
        assert lint(gym.write()) == []


@pytest.mark.parametrize(
    ("plant", "severity", "words"),
    [
        (lambda gym: gym.filter.update(targetName="Clases"), "error", 'no topic "Clases"'),
        (lambda gym: gym.filter.update(ruleExpressionName="Knwn"), "error", 'no filter "Knwn"'),
        (lambda gym: gym.condition.update(leftOperand="Membr"), "error", 'no variable "Membr"'),
        (lambda gym: gym.mappings[1].update(mappingTargetName="X"), "error", 'no variable "X"'),
        (
            lambda gym: gym.mappings.append(gym.mapping("Classes.Book_Class.input_who")),
            "error",
            'no input or output "input_who"',
        ),
        (
            lambda gym: gym.topics["Classes"][1].__setitem__(1, "List_Clases"),
            "error",
            "List_Clases",
        ),
        (lambda gym: gym.topics["Classes"][1].append("Rate_Trainer"), "warning", "Rate_Trainer"),
        (lambda gym: gym.mappings.pop(0), "warning", 'keeps the topic "Classes" from ever'),
        (lambda gym: gym.filter.update(targetName="Sign_In"), "warning", "is only ever empty"),
        (
            lambda gym: (
                gym.topics.update(Sign_In=("Book fitness classes", ["Find_Member"]))
                or gym.planner.pop("ruleExpressionAssignments")
            ),
            "warning",
            "described alike",
        ),
    ],
)
def test_a_planted_fault_is_one_finding(gym, lint, plant, severity, words):
    plant(gym)
    (finding,) = lint(gym.write())
    assert finding.severity == severity and words in finding.message


def test_the_caller_may_set_an_external_variable(gym, lint):
    gym.mappings.pop(0)
    gym.variables[0]["visibility"] = "External"
    assert lint(gym.write()) == []


def test_a_flow_in_the_project_shows_whether_an_action_writes(gym, lint):
    gym.functions["Cancel_Place"] = {}
    gym.topics["Classes"][1].append("Cancel_Place")
    assert [f.element for f in lint(gym.write())] == ["tool:Cancel_Place"]
    gym.add("flows/Cancel_Place.flow-meta.xml", "Flow", {"recordLookups": ""})
    gym.add("flows/List_Classes.flow-meta.xml", "Flow", {"recordDeletes": ""})
    (finding,) = lint(gym.root)
    assert finding.element == "tool:List_Classes" and "changes records" in finding.message


def test_every_agent_of_a_project_is_read_unless_one_is_chosen(gym, script, parse, lint):
    gym.topics["Classes"][1].append("Rate_Trainer")
    gym.write("Spa")
    script({"@subagent.hours": "@subagent.horus"})
    design = parse(gym.write())
    assert design.name == "3 agents" and {"Gym/Classes", "Library/loans"} < set(subagents(design))
    # Both planners have the topic that names the missing action.
    assert [f.subject for f in lint(gym.root)] == ["Rate_Trainer", "horus"]
    assert parse(gym.root, bot="spa").name == "Spa"
    with pytest.raises(BotsimError, match="no agent 'Sap'.*Spa"):
        parse(gym.root, bot="Sap")


def test_the_draft_script_stands_for_what_was_published_from_it(gym, script, parse):
    gym.write("Library")
    draft = script()
    older = draft.read_text().replace("hours", "times")
    for folder, name, text in [
        ("aiAuthoringBundles/Library_2", "Library_2", older),
        (
            "genAiPlannerBundles/Library_Planner/agentScript",
            "x",
            base64.b64encode(older.encode()).decode(),
        ),
    ]:
        (gym.root / folder).mkdir()
        (gym.root / folder / f"{name}.agent").write_text(text)
    assert "hours" in subagents(parse(gym.root))
    assert all("times" in subagents(parse(gym.root, version=v)) for v in ("1", "v2"))


def test_a_bot_without_its_planner_says_what_to_retrieve(gym, botsim):
    shutil.rmtree(gym.write() / "genAiPlannerBundles")
    result = botsim("lint", gym.root)
    assert result.code == 2 and "--metadata Agent:Gym" in result.err


def test_another_tools_agent_file_is_not_claimed(tmp_path, botsim):
    for name in ("x.agent", "y.agent"):
        (tmp_path / name).write_text("<agent/>")
    assert "no format" in botsim("lint", tmp_path).err


@pytest.mark.parametrize(
    ("sample", "count"),
    [("coral-cloud", 0), ("hospitality", 0), ("local-info-agent", 0), ("script-recipes", 8)],
)
def test_real_agents(corpus, parse, lint, sample, count):
    source = corpus / "agentforce" / sample
    assert not parse(source).warnings
    assert [finding.severity for finding in lint(source)] == ["warning"] * count
