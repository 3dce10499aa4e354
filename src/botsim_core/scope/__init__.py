"""Choosing the part of a bot to test: by its name, or by what differs from an earlier version."""
