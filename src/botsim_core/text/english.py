"""English, which users also speak to a bot whose own language no plugin brings."""

from botsim_core.api.language import Language

ENGLISH = Language(
    yes="yes",
    no="no",
    nudge="ok",
    sentences=("{value}, please", "it is {value}", "that would be {value}", "let's say {value}"),
)
