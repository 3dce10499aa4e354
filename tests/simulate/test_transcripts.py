"""A transcript's line keeps what the platform told of its turn."""

from botsim_core import BotTurn, Run, Trace, TracedCall


def test_a_trace_is_stored_only_on_request_and_with_no_credential(play, Shop):
    bot, slots = Shop(), {"plan": "gold", "api_token": "sesame-1234"}
    call = TracedCall(call="crm", arguments={"id": 7, "auth": {"password": "hunter22"}}, result=[1])

    def reply(session, text):
        return BotTurn(messages=bot(session, text), trace=Trace(slots=slots, call_details=[call]))

    assert "gold" not in (play(reply, "--episodes", 1).folder / "episodes.jsonl").read_text()
    run = play(reply, "--episodes", 1, "--set", "run.keep_traces=true")
    [episode] = Run(run.folder).episodes()
    user, *_, last = episode.transcript
    assert user.trace is None
    assert last.trace.slots == {"plan": "gold", "api_token": "[secret]"}
    assert list(last.trace.call_details) == [
        TracedCall(call="crm", arguments={"id": 7, "auth": "[secret]"}, result=[1])
    ]
    stored = "".join(path.read_text() for path in run.folder.glob("*.*"))
    assert "sesame-1234" not in stored and "hunter22" not in stored
