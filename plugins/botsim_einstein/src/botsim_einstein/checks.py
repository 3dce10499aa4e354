"""What each of this plugin's lint checks finds, by its cause."""

EINSTEIN_CHECKS = {
    "answer_never_cleared": (
        "A dialog that does not ask a returning user again, and acts on the old answer."
    ),
    "few_utterances": "A trained intent with fewer than the 20 utterances that Einstein needs.",
    "no_fallback": "A bot with no dialog for text that it does not understand.",
    "no_transfer_fallback": "A bot with no dialog for a transfer that finds no free agent.",
    "steps_out_of_order": (
        "Steps that follow a dialog's Next Step, as when a tool has sorted the XML."
    ),
    "undeclared_variable": "A step that names a variable which the bot's version does not declare.",
    "unlinked_dialog": (
        "A dialog to which no intent, menu or other dialog leads, and which does more than end or "
        "transfer the chat."
    ),
}
AGENTFORCE_CHECKS = {
    "dangling_reference": (
        "A subagent, action, input, output, variable or filter that does not exist, which is an "
        "error. A topic or action with no file is a warning, since the org may have it, unless "
        "its name is nearly that of an unused one."
    ),
    "impossible_condition": (
        "An action, transition or topic whose `available when` or filter can never hold. Here it "
        "is only a warning."
    ),
    "loop": "Transitions with no condition that go round before the model answers. It is an error.",
    "missing_confirmation": (
        "An action that changes data without asking, while another action of its topic asks, or "
        "most such actions of the agent do."
    ),
    "no_way_back": "A subagent that a user cannot leave.",
    "overlapping_topics": "Two topics that are offered together and described alike.",
    "read_only_variable": "A `set` of a variable that is linked or not mutable. It is an error.",
    "slot_never_set": (
        "A variable that nothing sets, if it is read while empty or keeps an action from being "
        "available."
    ),
    "unreachable": (
        "A subagent to which no transition leads, or only one whose condition cannot hold."
    ),
    "unused_tool": "An action that is defined, and is neither offered to the model nor run.",
}
