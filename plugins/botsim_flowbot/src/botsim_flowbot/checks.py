"""What each of this plugin's lint checks finds, by its cause."""

CHECKS = {
    "greedy_keyword": "A keyword under `includes` that occurs in another intent's phrase.",
    "idle_setting": "A `retry`, `restart` or `mock_messages` that has no effect where it stands.",
    "unfilled_placeholder": (
        "A webhook's address that cites a slot which nothing fills. It is an error."
    ),
    "unused_slot": "A slot that nothing fills or reads.",
}
