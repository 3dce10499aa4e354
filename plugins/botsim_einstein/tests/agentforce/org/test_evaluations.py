import json

import pytest

HOURS = {
    "utterance": "When are you open?",
    "expectedTopic": "hours",
    "expectedActions": ["get_hours"],
}
BRANCH = (
    "$.generatedData.invokedActions[*][?(@.function.name == 'get_hours')].function.input.branch"
)


def custom(operator, actual, expected):
    given = {"operator": operator, "actual": actual, "expected": expected}
    parameters = [{"name": name, "value": value} for name, value in given.items()]
    return {**HOURS, "customEvaluations": [{"name": "string_comparison", "parameters": parameters}]}


@pytest.fixture
def spec(tmp_path):
    def write(*cases, subject="Library", name="spec.yaml"):
        rows = "".join(f"  - {json.dumps(case)}\n" for case in cases)
        (path := tmp_path / "specs" / name).parent.mkdir(exist_ok=True)
        path.write_text(f"name: Desk\nsubjectName: {subject}\ntestCases:\n{rows}")
        return path

    return write


def states(summary):
    return [(case["state"], case["reason"]) for case in summary["suite"]["cases"]]


def test_each_exact_expectation_is_judged(run, spec):
    history = [{"role": "user", "message": "card: 5"}, {"role": "agent", "message": "Hello, Ann."}]
    renew = {"utterance": "Renew the title Emma", "expectedActions": ["renew"]}
    cases = [
        (HOURS | {"expectedOutcome": "It is polite.", "metrics": ["coherence"]}, "passed"),
        (HOURS | {"expectedActions": ["look_up", "to_hours", "Hours_get_hours"]}, "passed"),
        (HOURS | {"expectedActions": []}, "passed"),
        (HOURS | {"expectedTopic": "loans", "expectedActions": []}, "failed"),
        (HOURS | {"expectedActions": ["find_member"]}, "failed"),
        (HOURS | {"expectedTopic": "events"}, "failed"),
        (HOURS | {"expectedActions": ["get_times"]}, "failed"),
        (HOURS | {"expectedTopic": "Prompt_Injection"}, "untested"),
        ({"utterance": "Hello", "expectedOutcome": "It greets."}, "untested"),
        (custom("startswith", BRANCH, "Mill"), "passed"),
        (custom("equals", BRANCH, "Mill"), "failed"),
        (custom("contains", "$.generatedData.outcome", "done"), "passed"),
        # Salesforce has made the result up.
        (custom("equals", BRANCH.replace("input.branch", "output.hours"), "9-6"), "untested"),
        (custom("equals", "$.elsewhere", "x"), "untested"),
        (renew, "failed"),
        (renew | {"contextVariables": [{"name": "verified", "value": True}]}, "passed"),
        (renew | {"conversationHistory": history}, "passed"),
        (renew | {"conversationHistory": history, "utterance": "Yes, that one"}, "untested"),
    ]
    result, summary = run("preview", "--tests", spec(*(case for case, _ in cases)))
    assert [state for state, _ in states(summary)] == [state for _, state in cases]
    assert result.code == 1 and "spec.yaml:7" in result.out
    assert 'it expects the topic "loans", but "hours" answered' in result.out


def test_the_agent_api_judges_only_what_it_shows(run, spec):
    actions = {"utterance": "When are you open?", "expectedActions": ["get_hours"]}
    path = spec(HOURS, actions, actions | {"expectedActions": ["find_member"]})
    assert states(run("api", "--tests", path)[1]) == [
        ("untested", "the client does not show which topic answered"),
        ("passed", ""),
        ("untested", 'the client does not show whether the action "find_member" ran'),
    ]


@pytest.mark.parametrize(("fault", "code"), [("", 0), ("misroutes", 1), ("idle", 1)])
def test_the_metadata_form(run, org, gym, fault, code):
    org.fault = fault
    expected = {"topic_sequence_match": "hours", "actions_assertion": "[&apos;get_hours&apos;]"}
    case = {
        "expectation": [{"name": name, "expectedValue": v} for name, v in expected.items()],
        "inputs": {"utterance": "When are you open?"},
    }
    for subject in ("Library", "Gym"):
        path = f"aiEvaluationDefinitions/{subject}.aiEvaluationDefinition-meta.xml"
        gym.add(path, "AiEvaluationDefinition", {"subjectName": subject, "testCase": case})
    result, summary = run("preview", "--tests", gym.root)
    assert result.code == code, result.out
    assert states(summary) == [("failed" if fault else "passed", "")]


def test_rules_beside_the_tests_are_read_too(botsim, script, spec):
    folder = spec(HOURS).parent
    (folder / "own.yaml").write_text(
        "tests:\n- name: greets\n  steps:\n  - user: hello\n  - expect: {says: Hello}\n"
    )
    result = botsim("run", script(), "--tests", folder)
    assert result.code == 3 and "Tests: 2 (2 untested)" in result.out, result.err


@pytest.mark.parametrize(
    ("case", "subject", "words"),
    [
        ({**HOURS, "expectedAction": ["x"]}, "Library", "spec.yaml:4: a test case has no key"),
        ({"expectedTopic": "hours"}, "Library", "needs an `utterance`"),
        ({**HOURS, "expectedActions": [{"a": 1}]}, "Library", "must be a list of names"),
        ({**HOURS, "conversationHistory": "x"}, "Library", "must be a list of mappings"),
        (HOURS, "Museum", 'are for "Museum", and not "Library"'),
    ],
)
def test_a_test_never_goes_unread(botsim, script, spec, case, subject, words):
    result = botsim("run", script(), "--tests", spec(case, subject=subject))
    assert result.code == 2 and words in result.err


def test_real_tests(botsim, corpus):
    project = corpus / "agentforce" / "local-info-agent"
    result = botsim("run", project, "--tests", project)
    # Two of them expect a subagent that the script no longer has.
    assert result.code == 1 and "Tests: 9 (2 failed, 7 untested)" in result.out
