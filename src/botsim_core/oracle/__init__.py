"""Judging a conversation: conformance to the design, and what is wrong in any bot."""
