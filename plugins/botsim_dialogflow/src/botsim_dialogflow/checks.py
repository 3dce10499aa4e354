"""What each of this plugin's lint checks finds, by its cause."""

_BOTH = {
    "bad_annotation": (
        "An annotation of a parameter that the intent lacks, several values for a parameter that "
        'is no list, or a parameter that no phrase fills. Example: "Asia and Europe" are both '
        "marked as one `destination`."
    ),
    "bad_entity": (
        "An entity type with no entry, or a pattern where none is read. A pattern that RE2 "
        "refuses is an error. Example: `\\d{4}` stands in a type that is no regexp entity."
    ),
    "bad_link": "A link that is no whole address. Example: `htp://shop.example`.",
    "bad_parameter": (
        "A parameter whose settings defeat each other. Example: It is required and has no prompt."
    ),
    "bad_payload": (
        "Rich content that lacks the shape which Dialogflow Messenger documents, or passes a "
        "limit of Facebook or Google Assistant. An agent with element types and a shape of its "
        "own is left alone. Example: `richContent` is a list of elements, and not a list of "
        "lists."
    ),
    "bad_ssml": "SSML that is not well formed. Example: A bare `&` stands within `<speak>`.",
    "bad_threshold": "A classification threshold under 0.05 or over 0.9.",
    "dangling_reference": (
        "A webhook that the export lacks. A missing entity type within a composite type is an "
        "error. Example: An entry names `@colour`, and the type is `@color`."
    ),
    "empty_response": (
        "A blank variant of a response, beside one with words. Example: Half of the users get no "
        "message."
    ),
    "event_never_fires": (
        "A handler of an event that is misspelt, taken earlier, or never raised there. Example: "
        "There is a handler for `sys.no-match-3`, and none for `sys.no-match-2`."
    ),
    "import_refused": (
        "Something that passes a limit of Dialogflow, or breaks its rules for names and files. A "
        "route with no intent and no condition is an error. Example: Two parameters differ only "
        "in letter case."
    ),
    "missing_translation": (
        "A part whose only words are in a language that the agent does not list. Example: A "
        "prompt is marked `de` in an English agent."
    ),
    "negative_example": (
        'A phrase that trains both an intent and the fallback. Example: "Opening hours" is also a '
        "negative example."
    ),
    "shared_synonym": (
        'One synonym under several values. Example: "Seattle" stands for two airports.'
    ),
    "unhandled_event": (
        "A button that raises an event which nothing handles. Example: A button raises "
        "`order_more`, and the handler is for `more`."
    ),
    "value_not_a_synonym": (
        "The one value of an entity type that is missing from its own synonyms. Example: The "
        'value "large" has only the synonym "big".'
    ),
    "wrong_entity": (
        "An entity type that does not fit its parameter's name or prompt. Example: `email` takes "
        "`@sys.number`."
    ),
}
CX_CHECKS = _BOTH | {
    "bad_condition": (
        "A condition that breaks the grammar, or compares things that cannot be equal. Example: "
        '`$session.params.status = "FINAL"`.'
    ),
    "bad_function": (
        "A system function that does not exist, or lacks arguments. Example: `$sys.func.PLUS(1, "
        "2)`."
    ),
    "bad_generator": (
        "A generator's placeholder with no value, an input with no placeholder, or an output or a "
        "generator that nothing uses. An output that nothing writes, or a generator with no "
        "prompt, is an error. Example: A message cites `$request.generative.sumary`."
    ),
    "bad_parameter": (
        "A parameter whose settings defeat each other, such as a required one with no prompt or "
        "an optional one with a prompt. In a playbook, it is a `$name` that is no parameter and "
        "no field of a tool, a parameter that stands twice, or an input that no flow sets. "
        "Example: The playbook takes `order_id`, and the form sets `order-id`."
    ),
    "bad_preset": (
        "Two presets in a row for one parameter, or a name that no reference can read. Example: "
        '`size` is set to "small" and then to "large".'
    ),
    "bad_reference": (
        "A citation in a playbook that is misspelt, an operation that its tool lacks, or a task "
        "playbook that calls a routine playbook. A citation with no name is an error. Example: "
        "`{TOOL: Shop}` has lost its `$`."
    ),
    "bad_tag": (
        "A webhook call with no tag where the others have one, or a tag that is nearly another. "
        "Example: `validte` stands beside `validate`."
    ),
    "bad_tool": (
        "A tool with no description, or a schema that cannot be read, refers to what it lacks, or "
        "does not name each operation once. Example: One of two operations has no `operationId`."
    ),
    "dangling_reference": (
        "A webhook that the export lacks. A missing generator, or a missing entity type within a "
        "composite type, is an error. Example: An entry names `@colour`, and the type is "
        "`@color`."
    ),
    "empty_playbook": (
        'A playbook with no goal and no steps. Example: The goal is still "Default goal".'
    ),
    "empty_route": "A route with a condition, but with neither a target nor a fulfillment.",
    "example_mismatch": (
        "An example's input or output that the playbook does not define, or that has another "
        "type. Example: The example gives back `total`, and the playbook has `sum`."
    ),
    "keyword_as_text": (
        "A keyword or a sum that is written as text. A counter that is raised in this way is an "
        'error. Example: A preset is `"null"`, or `$session.params.tries + 1`.'
    ),
    "no_examples": "A playbook with no example.",
    "not_redacted": (
        "A parameter that is redacted in one place and not in another. Example: `pin` is redacted "
        "in a form, and not in an intent."
    ),
    "stale_test_case": (
        "Test cases that name intents, pages or tools which are gone. Example: A case expects a "
        "page that was renamed."
    ),
    "unfilled_placeholder": (
        "A reference that is misspelt. Outside payloads, it is an error if it has a dot. Example: "
        "`$sesión.params.city`."
    ),
    "webhook_not_called": (
        "A tag with no webhook, or a call of a webhook that is disabled. Example: The tag "
        "`validate` stands alone."
    ),
    "wrong_scope": (
        "A parameter that is read in another scope than it is set in. Example: A message shows "
        "`$flow.city`, and a form sets `$session.params.city`."
    ),
}
ES_CHECKS = _BOTH | {
    "context_never_read": (
        "An output context that no intent needs, though it looks misspelt or was meant to catch "
        "an answer. Example: `awaiting_sise` stands beside `awaiting_size`."
    ),
    "context_never_set": (
        "An input context that no intent outputs, and that Dialogflow does not set. In an agent "
        "with a webhook, only a name that looks misspelt is reported. With no webhook, it is an "
        "error if the context is misspelt, belongs to a follow-up intent, or only ever gets the "
        "lifespan 0."
    ),
    "context_not_active": (
        "A context that has expired by the turn that needs it. Example: A fallback asks again, "
        "and does not renew the context."
    ),
    "follow_up_cut_off": (
        "A follow-up intent that needs no context, or none that its parent outputs."
    ),
    "fulfillment_off": (
        "Intents that call a webhook which is turned off. They are tested as if it were on."
    ),
    "intent_never_matched": (
        "An intent with no phrase and no event, or one whose event another intent takes with the "
        "same contexts."
    ),
    "no_fallback": (
        "An agent with no fallback intent, or whose fallback intents all need a context."
    ),
    "no_welcome": (
        "An agent in which no intent has the event `WELCOME`, though one is named for it or has "
        "it misspelt."
    ),
    "odd_setting": (
        "One intent that lacks a setting which four or more of its kind all have, such as the "
        "webhook call or an input context."
    ),
    "open_goodbye": (
        "An intent that says goodbye and does not end the conversation, in an agent that users "
        "speak to."
    ),
    "silent": "An intent that has no response, and calls no webhook.",
    "unfilled_placeholder": (
        "A `$x` that is no parameter of the intent, or a `#x.y` that names no context or event. "
        "In an agent with a webhook, `#x` must look misspelt. A `$x` is an error if the intent "
        "has no webhook and the agent has a parameter with a name like it."
    ),
}
