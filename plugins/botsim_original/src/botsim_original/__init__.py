"""The files of the original BotSIM, with their goals and their judge."""
