"""BotSIM for block-based dialogue flows. `docs/platforms/flowbot.md` is the manual."""
