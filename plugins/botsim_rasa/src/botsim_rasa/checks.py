"""What each of this plugin's lint checks finds, by its cause."""

CHECKS = {
    "ambiguous_condition": (
        "A flow's condition with an `or` after an `and`, and no brackets. Example: `slots.a and "
        "slots.b or slots.c`."
    ),
    "ambiguous_synonym": (
        'One text that is a synonym of two values. Example: "MTB" stands for `mountain` and for '
        "`cargo`."
    ),
    "broken_annotation": (
        "An annotation that is not well formed, or cuts a word in two. Example: `[road] (bike)`."
    ),
    "broken_button": (
        "A payload that is empty, lacks its slash, names an unknown intent or entity, has broken "
        "JSON, is that of another button, or fills nothing in its form. An empty `payload` is an "
        "error. So is a `/SetSlots` payload that is broken or names a slot or value that does not "
        "exist, while one that answers another question is a warning. Example: `payload: "
        "book_repair`."
    ),
    "broken_condition": (
        "A flow's condition that cannot be read, or whose result is fixed by a slip. It is an "
        "error, except where a text slot is held against a number or a guard's slot is not "
        "persisted. Example: `age > 18` lacks `slots.`, or a bool slot is held against `'true'`."
    ),
    "broken_response": (
        "A brace with no partner, a broken Jinja template, or one kind of braces in the other "
        "kind of response. It is an error. Example: `Ticket {ticket is ready`, or `{{ name }}` "
        "without `template: jinja`."
    ),
    "conflict": (
        "Two rules or stories that look alike to the policies and then run different actions, two "
        "mappings that disagree or give yes and no the same value, or two open flows with one "
        "description or trigger. Example: Stories fork on a slot with `influence_conversation: "
        "false`."
    ),
    "duplicate_name": (
        "An entity or action that is listed twice, or two flows with one id, which are errors. "
        "Two files that define one name in different ways get a warning. Example: `utter_guide` "
        "stands in two domain files."
    ),
    "greedy_mapping": (
        "A slot mapping that takes every message, the answer to an earlier question, or an intent "
        "that should interrupt the form. Example: `from_intent` has no `intent`."
    ),
    "ineffective_setting": (
        "A setting that Rasa takes, but that defeats itself. Example: `threshold: 30`, or a "
        "Chinese lookup table without `use_word_boundaries: false`."
    ),
    "invalid_flow": (
        "A flow that Rasa refuses to train. It is an error. Example: Conditions have no `else`, a "
        "called flow has a link, a step calls a pattern, or nothing leads to a step."
    ),
    "invalid_pattern": "A regular expression that does not compile. Example: `[0-9`.",
    "invalid_setting": (
        "A slot type, a range, a component, a tokenizer for the language, or a rule with two "
        "messages that Rasa refuses. It is an error. Example: `type: boolean`."
    ),
    "missing_component": (
        "A component that another component or the data needs, and that the pipeline lacks or has "
        "too late. It is an error where Rasa cannot train. Example: There are synonyms, and no "
        "`EntitySynonymMapper`."
    ),
    "missing_prompt": (
        "A slot that a form or a flow collects, and that nothing asks for. It is an error. "
        "Example: The response is misspelt as `utter_ask_tciket`."
    ),
    "missing_translation": (
        "A bot with flows in another language that leaves its patterns in Rasa's English, with no "
        "rephraser. Example: A German bot has no `utter_ask_rephrase`."
    ),
    "narrow_mapping": (
        "A slot mapping that waits for an entity or role which no example has, or takes only one "
        "of yes and no. Example: A bool slot maps `affirm` and not `deny`."
    ),
    "no_examples": (
        "An intent of a rule or story that has no examples and no button. Custom actions may send "
        "such an intent, unless it follows a response or interrupts a form. Example: A story "
        "waits for `deny`, which has no examples."
    ),
    "no_return": (
        "A rule that answers a side question inside a form, and does not go back to the form. "
        "Example: The rule ends with `utter_explain`."
    ),
    "silent": (
        "A turn of a rule or story, a fallback or a response that says nothing. Example: Every "
        "variant has a condition, or there is no `utter_default`."
    ),
    "skipped_data": (
        "An example, a rule, a story or a whole file that Rasa passes over. It is an error for a "
        "file, and for steps under `condition`. Example: A file of stories has no line "
        "`stories:`."
    ),
    "stale_answer": (
        "A form that can be started again while no custom action or restart could have cleared "
        "its slots. It is reported once for each form. Example: A second booking gets the bike of "
        "the first."
    ),
    "undeclared": (
        "An intent, entity, role, slot, form or pattern that is used and is not in the domain. It "
        "is an error for a slot that a form requires or a flow uses, but not for one that a flow "
        "only persists. Example: `ignored_intents: [gret]`."
    ),
    "undefined_action": (
        "An action or response that a step, the fallback or a retrieval intent needs, and that is "
        "not defined. It is an error, except for a retrieval intent. Example: `action: "
        "utter_gret`."
    ),
    "undoubled_braces": (
        'A payload with single braces, for which Rasa logs an error. Example: `/inform{"bike": '
        '"road"}`.'
    ),
    "unextracted_entity": (
        "An entity that a mapping needs, and that no component extracts. Example: A lookup table "
        "has no annotated example."
    ),
    "unfillable_slot": (
        "A required slot that no mapping fills while its form asks for it. That is an error, "
        "unless the mapping names another `requested_slot`. In a flow, it is a `controlled` slot "
        "with no button or action to fill it, which is an error in a bot with no custom action. "
        "Example: The mapping's condition names another form."
    ),
    "unfilled_placeholder": (
        "A linked flow that shows a slot which the link has reset. It is an error in the flow's "
        "first step. Example: `{boat}` is not in `persisted_slots`."
    ),
    "unfinished_form": (
        "A form for which no rule or story says what follows once it is filled. Example: A rule "
        "starts the form, and none closes it."
    ),
    "unfinished_story": (
        "A story that ends at a checkpoint from which none goes on. Example: The last step is "
        "`checkpoint: later`."
    ),
    "unknown_key": (
        "A key that is misspelt, or indented to the wrong level. It is an error where Rasa "
        "refuses the file, and a warning where Rasa ignores the key. Example: `buttoms:`."
    ),
    "unknown_value": (
        "A step, mapping, button or condition with a value that the slot does not hold. Example: "
        "`requested_slot: 2`."
    ),
    "unreachable": (
        "A story that begins at a checkpoint to which none leads. Example: `checkpoint: payed` "
        "follows `checkpoint: paid`."
    ),
    "unused_intent": (
        "An intent that a button sends, and that no rule or story takes. Example: "
        "`/opening_hours` has no rule."
    ),
    "unused_response": (
        "A response that nothing sends, in a bot with no custom action. Example: `utter_handover` "
        "is in no rule."
    ),
}
