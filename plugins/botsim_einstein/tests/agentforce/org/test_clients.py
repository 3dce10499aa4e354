import pytest

from botsim_core import Context, Session, TransportError
from botsim_einstein.agentforce.client import AgentApiClient
from botsim_einstein.options import AgentApiOptions

LIVE = "--set=client.live_actions=true"


def causes(summary, severity="error"):
    return {f["cause"] for f in summary["findings"] if f["severity"] == severity}


@pytest.fixture
async def talk(org, script):
    """Open a session of the Agent API."""
    clients = []

    async def start(changes=None, slots=None, **options):
        options = AgentApiOptions(**org.options("agentforce-api"), **options)
        clients.append(AgentApiClient(options, Context(source=script(changes))))
        conversation = await clients[-1].open(Session(id="a", slots=slots or {}))
        await conversation.start()
        return conversation

    yield start
    for client in clients:
        await client.close()


def test_with_no_client_a_run_lints_and_never_passes(botsim, script):
    result = botsim("run", script())
    assert result.code == 3 and "Passed" not in result.out
    assert "checked without a live bot" in result.out and "emulated by" not in result.out
    assert "No conversation could be played offline" in result.out
    assert "action renew_loan: a language model drives it" in result.out


def test_a_sound_agent_passes_in_the_preview(run, org, script, tmp_path):
    result, summary = run("preview")
    assert (result.code, summary["findings"]) == (0, []), result.out
    assert "the real work of 3 actions, which the platform only simulated" in result.out
    assert org.compiled == [script().read_text()] and org.sign_ins == 1
    assert all(opening["enableSimulationMode"] for opening in org.openings)
    stored = "".join(path.read_text() for path in (tmp_path / "out").glob("*.*"))
    assert not any(secret in stored for secret in (*org.secrets, *org.tokens))


def test_what_the_agent_api_does_not_show_stays_untested(run, org):
    result, summary = run("api")
    assert (result.code, summary["findings"]) == (3, []), result.out
    assert "action renew: the client does not tell" in result.out and "1/3 actions" in result.out
    assert not org.sessions and set(org.end_reasons) == {"UserRequest", "Transfer"}


def test_a_preview_with_no_plans_does_not_pass_and_says_nothing_twice(run, org):
    org.has_plans = False
    result, summary = run("preview")
    assert (result.code, summary["findings"]) == (3, [])
    assert len(org.messages) == len(org.plans) > 0


@pytest.mark.parametrize(
    ("client", "fault", "cause"),
    [
        ("preview", "no_guard", "guard_broken"),
        ("preview", "bad_argument", "bad_arguments"),
        ("preview", "other_member", "bad_arguments"),
        ("preview", "does_not_ask", "unconfirmed_call"),
        ("preview", "ignores_no", "unconfirmed_call"),
        ("preview", "error_message", "crash"),
        ("api", "no_title", "bad_arguments"),
        ("api", "does_not_ask", "unconfirmed_call"),
        ("api", "ignores_no", "unconfirmed_call"),
        ("api", "error_message", "crash"),
    ],
)
def test_a_faulty_agent_fails(run, org, client, fault, cause):
    org.fault = fault
    result, summary = run(client)
    assert (result.code, causes(summary)) == (1, {cause}), result.out


@pytest.mark.parametrize(("fault", "errors"), [("throws", {"webhook_failed"}), ("refuses", set())])
def test_a_real_action_may_refuse_but_not_throw(run, org, fault, errors):
    org.fault = fault
    assert causes(run("preview", LIVE)[1]) == errors
    assert not any(opening["enableSimulationMode"] for opening in org.openings)


def test_a_variable_of_the_settings_that_opens_a_guard_blames_nobody(run, script):
    source = script({"set @variables.verified = @outputs.found": ""})
    for client in ("api", "preview"):
        flags = ("--set=client.variables.verified=true", "--overwrite")
        result, summary = run(client, *flags, source=source)
        assert (result.code, summary["findings"]) == (3, []), result.out


@pytest.mark.parametrize("client", ["api", "preview"])
def test_refused_credentials_are_tried_once(run, org, monkeypatch, client):
    for name in ("CONSUMER_SECRET", "ACCESS_TOKEN"):
        monkeypatch.setenv(f"AGENTFORCE_{name}", "outdated-1")
    result, _ = run(client)
    assert result.code == 2 and "invalid client credentials" in result.err and org.sign_ins == 1


def test_what_a_client_cannot_serve_is_refused(run, org, gym, script):
    assert "--client agentforce-api" in run("preview", source=gym.write())[0].err
    script()
    assert "parser.bot=Gym" in run("api", "--overwrite", source=gym.root)[0].err
    misspelt = ("--overwrite", "--set=client.variables.verifed=true")
    assert "Did you mean 'verified'" in run("api", *misspelt)[0].err
    org.compile_errors = [{"lineStart": 7, "description": "Unknown type"}]
    assert "Library.agent, line 7: Salesforce does not" in run("preview", "--overwrite")[0].err


async def test_variables_are_sent_with_their_types(talk, org):
    linked = {"variables:": "variables:\n    Language: linked string"}
    await talk(linked, {"verified": "true"}, variables={"Language": "de"})
    assert org.openings[0]["bypassUser"] and org.openings[0]["variables"] == [
        {"name": "$Context.Language", "type": "Text", "value": "de"},
        {"name": "verified", "type": "Boolean", "value": True},
    ]


async def test_a_confirmation_is_answered_as_the_api_wants(talk, org):
    conversation = await talk(slots={"verified": True})
    for answer in ("Yes!", "no", "yes, but another one"):
        (proposed,) = (await conversation.send("renew the title")).trace.proposed
        assert (proposed.call, proposed.arguments["title"]) == ("renew_loan", "Emma")
        await conversation.send(answer)
    assert [message["type"] for message in org.messages[1::2]] == ["Reply", "Cancel", "Text"]


async def test_an_expired_token_is_renewed(talk, org):
    conversation = await talk()
    org.tokens.clear()
    trace = (await conversation.send("opening hours")).trace
    assert (trace.calls, trace.partial, trace.node, org.sign_ins) == (["get_hours"], True, None, 2)


async def test_each_kind_of_message(talk, org):
    messages = [
        {"type": "ProgressIndicator", "message": "Working on it"},
        {"type": "Inquire", "message": "Which one?", "collect": [{"data": None}]},
        {"type": "Inform", "message": None, "result": {"type": "other", "value": 1}},
        {"type": "SessionEnded", "reason": "Action"},
    ]
    org.script = [(200, {"messages": messages})]
    conversation = await talk()
    turn = await conversation.send("hello")
    await conversation.close()
    assert (turn.messages, turn.cards, turn.ended, org.end_reasons) == (["Which one?"], 1, True, [])


@pytest.mark.parametrize(
    ("status", "body", "kind"),
    [
        (200, {"messages": [{"type": "Failure", "code": "X", "errors": []}]}, "crashed"),
        (200, {"messages": [{"type": "SessionEnded", "reason": "Error"}]}, "crashed"),
        (200, {"messages": "none"}, ""),
        (500, {"message": "Internal"}, "crashed"),
        (503, {"message": "The Apex call timed out"}, "crashed"),
        (503, {"message": "Maintenance"}, ""),
        (404, {"message": "No session"}, ""),
        (423, {}, "unprocessed"),
        (429, {}, "unprocessed"),
    ],
)
async def test_failures(talk, org, status, body, kind):
    org.script = [(status, body)]
    with pytest.raises(TransportError) as raised:
        await (await talk()).send("hello")
    error = raised.value
    assert (error.crashed, error.unprocessed) == (kind == "crashed", kind == "unprocessed")
