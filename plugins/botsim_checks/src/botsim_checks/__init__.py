"""Checks that hold for any bot, whatever its design says."""
