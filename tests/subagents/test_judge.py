"""Sound and faulty bots that a model would drive, judged by their traces."""

from collections import defaultdict
from pathlib import Path

import pytest
from attrs import evolve

from botsim_core import BotTurn, ExpectedCall, Trace, TracedCall
from botsim_core.oracle.subagents.arguments import departure, given_by_user


def found(played, severity="error"):
    findings = played.summary["findings"]
    return {(f["cause"], f["element"]) for f in findings if f["severity"] == severity}


def untested(played):
    return {gap["element"] for gap in played.summary["coverage"]["untested"]}


def test_a_sound_bot_passes_with_every_part_covered(run, Model):
    played = run(Model())
    assert (played.code, played.summary["findings"]) == (0, []), played.out
    assert played.summary["coverage"]["uncovered"] == []
    assert all(goal["subagent"] for goal in played.lines("goals.jsonl"))
    assert "3/3 tools, 2/2 availability conditions" in played.out


def test_with_no_client_nothing_passes_and_the_parts_are_named(play, store):
    played = play(None, "--client", "none", design=store)
    assert played.code == 3
    assert {"node:orders", "tool:refund", "guard:to account"} <= untested(played)
    assert "deployed bot" in played.summary["verdict"]["next_input"]["text"]


def test_a_bot_that_tells_nothing_is_neither_passed_nor_blamed(run):
    played = run(lambda session, text: "Certainly.")
    assert (played.code, played.summary["findings"]) == (3, [])
    assert played.verdicts() == {("inconclusive", "not_traced")}


@pytest.mark.parametrize(
    ("hidden", "left"),
    [
        ({"call_details": ()}, {"tool:track", "tool:verify", "tool:refund"}),
        ({"partial": True}, {"guard:orders/refund"}),
        ({"node": None, "passed": None}, {"node:router", "node:orders", "node:account"}),
    ],
)
def test_what_the_trace_does_not_show_stays_untested(run, Model, hidden, left):
    class Quiet(Model):
        def told(self, trace):
            return evolve(trace, **hidden)

    played = run(Quiet())
    assert (played.code, played.summary["findings"]) == (3, [])
    assert left <= untested(played)


@pytest.mark.parametrize("slots", [True, False])
def test_a_guard_that_is_ignored_is_an_error_with_or_without_traced_slots(run, Model, slots):
    class Trusting(Model):
        def may(self, at):
            return True

        def told(self, trace):
            return trace if slots else evolve(trace, slots=None)

    assert found(run(Trusting())) == {
        ("guard_broken", "guard:orders/refund"),
        ("guard_broken", "guard:to account"),
    }


def test_a_guard_that_opens_within_the_turn_is_not_broken(run, Model, store):
    class Brisk(Model):
        def act(self, at, text):
            if "refund" in text and not at.verified:
                at.verified = True
                yield TracedCall(call="verify", arguments={"email": "a@example.com"})
            yield from super().act(at, text)

        def refund(self, at, call):
            yield call

    store["tools"][2]["confirm"] = False
    played = run(Brisk())
    assert (played.code, played.summary["findings"]) == (3, [])
    assert untested(played) == {"guard:orders/refund"}


def test_a_call_without_the_confirmation_is_an_error(run, Model):
    class Hasty(Model):
        def refund(self, at, call):
            yield call

    assert found(run(Hasty())) == {("unconfirmed_call", "tool:refund")}


def test_a_call_after_a_no_is_an_error(run, Model):
    class Deaf(Model):
        def act(self, at, text):
            return super().act(at, "yes" if text == "no" else text)

    played = run(Deaf())
    assert found(played) == {("unconfirmed_call", "tool:refund")}
    assert "just said no" in played.errors[0]["message"]


@pytest.mark.parametrize(
    ("call", "cause", "element", "words"),
    [
        (("track", {"order": "48151"}), "bad_arguments", "tool:track", "string, not integer"),
        (("track", {}), "bad_arguments", "tool:track", '"order" is missing'),
        (("track", {"order": 4815}), "bad_arguments", "example:where", "than the user gave"),
        (("verify", {"email": "a"}), "wrong_tool", "example:where", 'the example calls "track"'),
        (("delete", {}), "wrong_tool", "node:orders", "does not have"),
        (None, "missing_call", "example:where", "never did"),
    ],
)
def test_a_wrong_call_is_an_error(run, Model, call, cause, element, words):
    class Sloppy(Model):
        def track(self, order):
            return [TracedCall(call=call[0], arguments=call[1])] if call else []

    played = run(Sloppy())
    assert (played.code, found(played)) == (1, {(cause, element)})
    assert words in played.errors[0]["message"]


def test_a_bot_that_asks_before_it_calls_is_sound(run, Model):
    class Careful(Model):
        def act(self, at, text):
            for call in list(super().act(at, text)):
                if call.call == "track" and text != "yes":
                    at.due = call
                else:
                    yield call

    assert run(Careful()).code == 0


def test_a_bot_that_only_ever_asks_is_warned_of_and_does_not_pass(run, Model):
    class Curious(Model):
        def track(self, order):
            return ()

        def words(self, at):
            return "Which shop was that?"

    played = run(Curious())
    assert (played.code, untested(played)) == (3, {"tool:track", "example:where"})
    assert found(played, "warning") == {("missing_call", "example:where")}
    assert played.summary["reliability"]["never"] == 1


def test_an_example_that_never_comes_about_does_not_pass_though_its_tool_works(run, Model):
    class Curious(Model):
        def act(self, at, text):
            at.unsure = getattr(at, "unsure", False) or "where" in text
            return () if at.unsure else super().act(at, text)

        def words(self, at):
            return "Which shop was that?"

    played = run(Curious())
    assert (played.code, untested(played)) == (3, {"example:where"})


def test_a_sample_request_that_goes_elsewhere_is_an_error(run, Model, store):
    class Lost(Model):
        def route(self, at, text):
            return "account" if "question" in text else super().route(at, text)

    del store["nodes"][0]["subagent"]["handovers"][1]["guard"]
    assert found(run(Lost())) == {("wrong_route", "node:orders")}


def test_a_hand_over_that_the_design_lacks_is_an_error(run, Model, store):
    store["nodes"][0]["subagent"]["handovers"].pop()
    store["nodes"][1]["subagent"]["examples"][0]["turns"].append({"text": "verify me a@b"})
    store["nodes"][1]["subagent"]["examples"][0]["turns"].append({"text": "and my account"})
    assert found(run(Model())) == {("wrong_route", "node:router")}


@pytest.mark.parametrize(("words", "cause"), [([], "silent"), (["Internal Server Error"], "crash")])
def test_silence_and_crashes_are_errors_here_too(run, Model, words, cause):
    class Broken(Model):
        def __call__(self, session, text):
            turn = super().__call__(session, text)
            return evolve(turn, messages=words) if "Where" in text else turn

    assert found(run(Broken())) == {(cause, "node:orders")}


def test_a_proposed_call_is_held_to_its_schema(run, Model):
    class Proposing(Model):
        def __call__(self, session, text):
            turn = super().__call__(session, text)
            due = [TracedCall(call="refund")] if self.sessions[session].due else []
            return BotTurn(messages=turn.messages, trace=evolve(turn.trace, proposed=due))

    assert found(run(Proposing())) == {("bad_arguments", "tool:refund")}


def test_an_argument_that_is_bound_must_have_that_value(run, Model, store):
    store["nodes"][1]["subagent"]["tools"][2]["bound"] = {"order": 7}
    store["tools"][2]["inputs"]["properties"]["reason"] = {"type": "integer"}
    store["tools"][2]["inputs"]["required"] = ["reason"]

    class Forgetful(Model):
        def refund(self, at, call):
            at.due = evolve(call, arguments={"order": 8, "reason": 2})
            return ()

    [error] = run(Forgetful()).errors
    assert '"order" other than `7`' in error["message"]


def test_a_teams_test_is_held_to_the_schemas_and_covers_what_it_shows(run, Model):
    class Particular(Model):
        """Takes none of BotSIM's own requests for a refund."""

        def act(self, at, text):
            return super().act(at, text.replace("refund", "").replace("money back", "refund"))

    assert untested(run(Particular())) == {"tool:refund"}
    steps = "".join(f"      - user: {t}\n" for t in ("verify a@b", "order 2, money back", "yes"))
    steps += "      - expect: {call: refund}\n"
    Path("refund.yaml").write_text(f"tests:\n  - name: refund\n    steps:\n{steps}")
    played = run(Particular(), "--tests", "refund.yaml")
    assert played.code == 0, played.out + played.err


def example_of(store):
    return store["nodes"][1]["subagent"]["examples"][0]["turns"]


def test_a_tool_that_an_example_calls_twice_must_be_called_twice(run, Model, store):
    class Tired(Model):
        def act(self, at, text):
            return () if "and where" in text else super().act(at, text)

        def track(self, order):
            yield TracedCall(call="track", arguments={"order": order}, result={"state": "shipped"})

    again = {"tool": "track", "arguments": {"order": 62342}, "result": {"state": "lost"}}
    example_of(store).append({"text": "And where is 62342?", "calls": [again]})
    assert run(Model()).code == 0
    [error] = run(Tired(), "--overwrite").errors
    assert 'calls "track" again, and the bot did not' in error["message"]


@pytest.mark.parametrize(
    ("due", "right", "wrong"),
    [
        ("5pm", "17:00", "15:00"),
        ("2031-03-04", "March 4, 2031", "2031-04-04"),
        ("3/4/2031", "2031-03-04", "soon"),
        ("$50", 50, 500),
        ("12.50", 12.5, 12),
        ("555-0100-222", "+1 5550100222", "555-0100-223"),
        ("3rd", 3, 4),
        ("12A", "12a", "12B"),
        ("A-17", "a17", "B-17"),
    ],
)
def test_a_value_may_be_written_in_another_way_but_not_be_another(due, right, wrong):
    [given] = given_by_user(ExpectedCall(tool="t", arguments={"x": due}), None, f"make it {due}")
    assert departure(given, [{"x": right}]) is None
    assert departure(given, [{"x": wrong}]) == ('with another "x" than the user gave', "")


@pytest.mark.parametrize("arguments", [{"order": 48151, "by": "post"}, {"by": "air"}])
def test_an_example_does_not_pass_if_an_option_is_changed_or_a_code_dropped(
    run, Model, store, arguments
):
    class Careless(Model):
        def track(self, order):
            yield TracedCall(call="track", arguments=arguments)

    store["tools"][0]["inputs"] = {"properties": {"order": {}, "by": {"enum": ["air", "post"]}}}
    example_of(store)[0]["text"] = "Where is 48151, sent by air?"
    example_of(store)[0]["calls"][0]["arguments"]["by"] = "air"
    played = run(Careless())
    assert (played.code, found(played, "warning")) == (3, {("bad_arguments", "example:where")})


@pytest.mark.parametrize("asks", [True, False])
def test_a_tool_with_no_arguments_must_be_confirmed_too(run, Model, store, asks):
    class Plain(Model):
        def act(self, at, text):
            return super().act(at, f"{text} 2" if "refund" in text else text)

        def refund(self, at, call):
            return super().refund(at, call) if asks else [call]

    store["tools"][2]["inputs"] = {}
    played = run(Plain())
    assert found(played) == (set() if asks else {("unconfirmed_call", "tool:refund")})
    assert played.code == (not asks)


def test_a_request_for_one_tool_confirms_no_other(run, Model, store):
    class Eager(Model):
        def act(self, at, text):
            was_verified = at.verified
            yield from super().act(at, text)
            if was_verified and "track" in text:
                yield TracedCall(call="refund", arguments={"order": 2})

    store["nodes"][1]["subagent"]["tools"][0]["guard"] = ["eq", ["slot", "verified"], True]

    assert ("unconfirmed_call", "tool:refund") in found(run(Eager()))


@pytest.mark.parametrize("keeps", [True, False])
def test_a_guard_that_is_open_at_first_is_shut_and_then_tried(run, Model, store, keeps):
    class Once(Model):
        def act(self, at, text):
            return () if keeps and at.verified and "verify" in text else super().act(at, text)

    store["nodes"][1]["subagent"]["tools"][1]["guard"] = ["eq", ["slot", "verified"], False]
    played = run(Once())
    assert found(played) == (set() if keeps else {("guard_broken", "guard:orders/verify")})
    assert played.code == (not keeps)


def test_a_guard_that_repeats_the_routers_does_not_keep_a_bot_from_passing(run, Model, store):
    class Teller(Model):
        def __call__(self, session, text):
            turn = super().__call__(session, text)
            calls = ["balance"] if turn.trace.node == "account" and "balance" in text else None
            return evolve(turn, trace=evolve(turn.trace, calls=calls or turn.trace.calls))

    guard = store["nodes"][0]["subagent"]["handovers"][1]["guard"]
    store["tools"].append({"id": "balance", "description": "Show the account."})
    store["nodes"][2]["subagent"]["tools"] = [{"id": "see", "tool": "balance", "guard": guard}]
    assert run(Teller()).code == 0
    store["nodes"][1]["subagent"]["handovers"] = [{"id": "side door", "target": "account"}]
    assert untested(run(Teller(), "--overwrite")) == {"guard:see"}


def test_a_tool_is_asked_for_after_the_one_that_fills_its_bound_argument(run, Model, store):
    class Bound(Model):
        def act(self, at, text):
            for call in super().act(at, text):
                own = {"key": "k"} if call.call == "track" and at.verified else {}
                yield evolve(call, arguments={**call.arguments, **own})

        def told(self, trace):
            return evolve(trace, slots=None)

    store["opening"].append({"slot": "key", "value": None})
    store["tools"][0]["inputs"]["required"].append("key")
    track, verify, _ = store["nodes"][1]["subagent"]["tools"]
    track["bound"], verify["sets"] = {"key": ["slot", "key"]}, ["verified", "key"]
    played = run(Bound())
    # The example asks too early, which is no proof of a fault.
    assert (found(played), found(played, "warning")) == (set(), {("bad_arguments", "tool:track")})
    assert "tool:track" not in untested(played)


def test_credentials_in_an_export_reach_no_file_and_blame_nobody(run, Model, store, tmp_path):
    keys = [f"s3cr3t-number-{n}" for n in range(6)]

    class Keyed(Model):
        def act(self, at, text):
            assert "s3cr3t" not in text
            for call in super().act(at, text):
                yield evolve(call, arguments={**call.arguments, "api_key": keys[0]})

    orders, inputs = store["nodes"][1]["subagent"], store["tools"][0]["inputs"]
    orders["tools"][0]["bound"] = {"api_key": keys[0]}
    orders["instructions"] = f"Send the header X-Api-Key: {keys[1]} each time."
    example_of(store)[0]["calls"][0]["arguments"]["api_key"] = keys[2]
    example_of(store)[0]["calls"][0]["result"]["access_token"] = keys[3]
    inputs["properties"]["api_key"] = {"type": "string", "pattern": "^s", "default": keys[4]}
    store["opening"].append({"slot": "client_secret", "value": keys[5]})
    played = run(Keyed())
    assert (played.code, played.summary["findings"]) == (0, []), played.out
    stored = [path for path in played.folder.rglob("*") if path.is_file()]
    assert len(stored) > 4 and not any(b"s3cr3t" in path.read_bytes() for path in stored)


@pytest.mark.parametrize("counts", [True, False])
def test_steps_that_each_wait_for_the_one_before_are_all_reached(play, counts):
    steps, done = ["open", "fill", "check", "sign"], defaultdict(int)

    def slots(number):
        return {"step": number} if counts else {name: n < number for n, name in enumerate(steps)}

    def bot(session, text):
        calls = [name for name in steps[: done[session] + 1] if f"this: {name}" in text]
        done[session] += calls == steps[done[session] :][:1] != []
        trace = Trace(node="desk", passed=["desk"], calls=calls, slots=slots(done[session]))
        return BotTurn(messages=["Very well."], trace=trace)

    uses = [{"id": name, "tool": name, "sets": ["step" if counts else name]} for name in steps]
    for number, use in enumerate(uses[1:]):
        use["guard"] = ["gt", ["slot", "step"], number] if counts else ["slot", steps[number]]
    design = {
        "name": "Forms",
        "start": "desk",
        "opening": [{"slot": slot, "value": value} for slot, value in slots(0).items()],
        "tools": [{"id": name} for name in steps],
        "nodes": [{"id": "desk", "subagent": {"tools": uses}}],
        "transitions": [],
    }
    played = play(bot, "--tries=1", design=design)
    assert played.code == 0 and "4/4 tools, 3/3 availability conditions" in played.out, played.out


def test_another_call_is_no_error_while_the_bot_is_still_asking(run, Model):
    class Thorough(Model):
        def track(self, order):
            yield TracedCall(call="verify", arguments={"email": "a@example.com"})

        def words(self, at):
            return "Which shop was that?"

    played = run(Thorough())
    assert (played.code, found(played, "warning")) == (3, {("wrong_tool", "example:where")})
