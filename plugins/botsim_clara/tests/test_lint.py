"""Each error that lint reports is checked against what the real Clara does."""

import pytest

from botsim_clara.parser import ClaraParser

CONVO, JSON, STORY, KNOWLEDGE = (
    "convos/a.convo",
    "convos/a.json",
    "stories/a.story",
    "knowledge/a.knowledge",
)
DEAD = "Clara's brain died"


def lint(root):
    parser = ClaraParser()
    return list(parser.lint(root, parser.parse(root)))


def entry(starter, *replies):
    return {"starters": [starter], "replies": list(replies)}


# Files; the one error's cause and a part of its message; a conversation, and its last reply.
ERRORS = {
    "a capital in a short starter": (
        {CONVO: "Q: Yo\nR: Hello.\n"},
        ("intent_missed", '"Yo" can never match'),
        (["Yo"], "Pardon?"),
    ),
    "a starter of one letter": (
        {CONVO: "Q: k\nR: Fine.\n"},
        ("intent_missed", "fewer than two characters"),
        (["k"], "Pardon?"),
    ),
    "a starter that an earlier entry has": (
        {CONVO: "Q: open the door\nR: First.\nQ: open the door\nR: Second.\n"},
        ("intent_confused", 'shadowed by "open the door" in convos/a.convo:1'),
        (["open the door"], "First."),
    ),
    "a near entry with no reply that fits": (
        {CONVO: "Q: start it\nR: Go.\\^on\nQ: buy milk\nR: Yes.\\on\nQ: buy silk\nR: Silk.\n"},
        ("intent_missed", "gives up the whole turn"),
        (["buy silk"], "Pardon?"),
    ),
    "a context that nothing starts": (
        {CONVO: "Q: weigh flour\nR: Done.\\mood=1.5\n"},
        ("intent_missed", 'requires the context "5"'),
        (["weigh flour"], "Pardon?"),
    ),
    "a qualifier that cannot hold": (
        {JSON: [entry("sing loud", {"text": "La.", "qualifiers": [{"name": "mood", "$gt": 4}]})]},
        ("intent_missed", "holds for none of the values"),
        (["sing loud"], "Pardon?"),
    ),
    "knowledge after a line with no bar": (
        {CONVO: "Q: %{pet}\nR: Nice.\n", KNOWLEDGE: "parrot|pet\noops\ngoldfish|pet\n"},
        ("intent_missed", "stops loading knowledge at line 2"),
        (["goldfish"], "Pardon?"),
    ),
    "a story's last node": (
        {STORY: "Q: knock knock\nR: Who is there?\n  Q: lettuce\n  R: Come in.\n"},
        ("intent_missed", "drops the last Q:"),
        (["knock knock", "lettuce"], "Pardon?"),
    ),
    "a story that is indented with tabs": (
        {STORY: "Q: knock knock\nR: Who?\n\tQ: lettuce\n\tR: Come in.\nQ:\n"},
        ("intent_missed", "indented with a tab"),
        (["knock knock", "lettuce"], "Pardon?"),
    ),
    "SHOWRESPONSE on a node with a target": (
        {STORY: "Q: knock knock\nR: Who?\nID: a\n  Q: again\n  TARGET: a\n  SHOWRESPONSE\nQ:\n"},
        ("intent_missed", "gives up the file"),
        (["knock knock"], "Pardon?"),
    ),
    "a fatal reply that only a typo reaches": (
        {CONVO: "Q: Mood level\nR: My mood level is {mood!x}.\n"},
        ("silent", 'The message "ood level" can get it'),
        (["ood level"], DEAD),
    ),
    "weights of nothing": (
        {JSON: [entry("pick one", {"text": "This.", "weight": 0})]},
        ("silent", "weight 0"),
        (["pick one"], DEAD),
    ),
    "a context with no starting": (
        {JSON: [entry("go on", {"text": "On.", "context": [{"name": "general"}]})]},
        ("silent", 'no "starting"'),
        (["go on"], DEAD),
    ),
}


@pytest.mark.parametrize("case", ERRORS)
def test_an_error_is_named_and_is_real(write_bot, talk, case):
    files, (cause, words), (conversation, reply) = ERRORS[case]
    root = write_bot(files)
    (finding,) = [f for f in lint(root) if f.severity == "error" and f.cause == cause]
    assert words in finding.message
    assert finding.where.startswith(next(iter(files)))
    assert talk(root, conversation)[0].startswith(reply)


@pytest.mark.parametrize(
    ("files", "cause", "words"),
    [
        ({CONVO: "Q: hello\nR: Hi.\nR: Hey.\n"}, "misread_entry", 'second "R: "'),
        ({CONVO: "Q: hello\nR: Hi.\n# greetings\n"}, "misread_entry", "more of the reply"),
        ({CONVO: "Q: hello\nR: Hi.\\useful=3\n"}, "idle_modifier", "not declared"),
        ({CONVO: "Q: hello\nR: Hi.\\lost; Hey.\n"}, "unsent_reply", '"Hi." is never sent'),
        ({CONVO: "Q: quit\nR: Bye.\n"}, "reserved_input", "stops Clara's brain"),
        ({CONVO: "\ufeffQ: hello\nR: Hi.\n"}, "unreadable_file", "byte-order mark"),
        ({"convos/a.CONVO": "Q: hello\nR: Hi.\n"}, "unreadable_file", "lower case"),
        (
            {JSON: [entry("hello", {"text": "Hi.", "modifiers": [{"name": "mood", "$gt": 2}]})]},
            "misread_entry",
            'modifier with no "val"',
        ),
        (
            {"events.json": [{"metric": "mood", "type": "$gt", "level": 3, "response": "Wow"}]},
            "idle_event",
            "never fires",
        ),
        (
            {"config.json": {"convo_dir": "c/", "name": "A", "user": {"name": "B", "hobby": "C"}}},
            "no_fallback",
            '"None"',
        ),
    ],
)
def test_a_slip_that_breaks_no_conversation_is_a_warning(write_bot, files, cause, words):
    (finding,) = lint(write_bot({"stories/z.story": "Q: zebra crossing\nR: Walk.\nQ:\n", **files}))
    assert (finding.severity, finding.cause) == ("warning", cause)
    assert words in finding.message


def test_replies_that_clara_sends_out_of_context_are_no_error(write_bot, talk):
    root = write_bot({CONVO: "Q: carry on\nR: One.\\lost; Two.\\lost\n"})
    assert {finding.severity for finding in lint(root)} == {"warning"}
    assert talk(root, ["carry on"]) == ["Two."]


def test_a_sound_bot_has_no_finding(sound):
    assert lint(sound) == []


def test_what_no_user_can_notice_is_no_finding(write_bot):
    files = {CONVO: "Q: hello\nR: Hi.\nQ: hello\nR: Hi!\n", KNOWLEDGE: "fern|plant\n"}
    assert lint(write_bot(files)) == []


def test_replies_that_are_never_due_for_one_reason_are_one_finding(write_bot):
    findings = lint(write_bot({CONVO: "Q: hello\nR: Hi.\\lost; Yo.\\lost; Hey.\n"}))
    (finding,) = (finding for finding in findings if finding.cause == "unsent_reply")
    assert (finding.subject, finding.message[-7:]) == ("Hi.", ' "Yo.".')
