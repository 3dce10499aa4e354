"""What each of this plugin's lint checks finds, by its cause."""

CHECKS = {
    "idle_event": "An event that has no effect.",
    "idle_modifier": (
        "A modifier that has no effect, or that is written as if it added to its variable."
    ),
    "misread_entry": (
        "A comment or a second `R:` in a `.convo` file, or a condition under `modifiers`, which "
        "Clara reads otherwise than it seems."
    ),
    "no_fallback": 'A bot with no `null_response`, whose users read the word "None".',
    "reserved_input": "The starter `quit`, which also stops the server for everyone.",
    "unreadable_file": (
        "A file with a suffix in capitals, or with a byte-order mark. A run uses a copy without "
        "the mark, but Clara itself cannot read such a file."
    ),
    "unsent_reply": "A reply that Clara never sends.",
}
