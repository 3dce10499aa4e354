"""Telling which messages of the design a reply holds, and what fills their placeholders.

Nothing here blames the bot. `messages` recognises one text, `alignment` lays a whole reply beside
the messages that were due, and `values` checks the values in them.
"""
