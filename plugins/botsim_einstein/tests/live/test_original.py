"""The live client takes a folder of the original BotSIM in place of an export."""

import json

import pytest


@pytest.mark.parametrize(
    ("code", "causes"), [("AB-1234", []), ("twelve", ["entity_missed"])], ids=["sound", "refused"]
)
def test_an_act_map_runs_against_a_live_bot(org, play, tmp_path, code, causes):
    acts = {
        "request_intent": ["Welcome to Spoke & Chain.", "What can I do for you?"],
        "intent_success_message": ["What is the order number?"],
        "request_Order@Order_Code": ["What is the order number?"],
        "NER_error_Order": ["Try AB-1234."],
        "intent_failure_message": ["Sorry, I did not get that."],
        "dialog_success_message": ["Order {!Order} is {!Status}."],
    }
    files = {
        "conf/dialog_act_map.revised.json": {"DIALOGS": {"Track_Order": acts}},
        "conf/ontology.revised.json": {"Track_Order": {"Order@Order_Code": [code]}},
        "goals_dir/Track_Order.json": {"Track_Order": ["where is my order"]},
    }
    for name, data in files.items():
        (tmp_path / "5" / name).parent.mkdir(parents=True, exist_ok=True)
        (tmp_path / "5" / name).write_text(json.dumps(data))
    settings = [f"--set=client.{name}={value}" for name, value in org.settings.items()]
    run = play(
        tmp_path / "5", "--client=einstein-runtime", "--set=goals.paraphrases_per_seed=0", *settings
    )
    assert (run.code, [error["cause"] for error in run.errors]) == (len(causes), causes)
    assert {episode["outcome"] for episode in run.episodes} == {"failed" if causes else "passed"}
    assert not any(session["open"] for session in org.sessions.values())
