"""The acts of the original BotSIM's act maps that have a meaning of their own."""

OPENER = "intent_success_message"
SUCCESS = "dialog_success_message"
MENU = "request_intent"
FALLBACK = "intent_failure_message"
RETRY = "retry"
CRASH = "runtime_failure"
ASKS = "request"
