"""Telling which messages of the design a reply holds, and what fills their placeholders.

Nothing here blames the bot. `matcher` recognises one text, `alignment` lays a whole reply beside
the messages that were due, and `echo` checks the values in them. For a `loose` design,
`sentences`, `replies` and `mismatches` do that work.
"""
