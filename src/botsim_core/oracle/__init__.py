"""Judging a conversation: conformance to the design, and what is wrong in any bot.

`checks` holds the two built-in checks. `conformance` judges how each reply compared with the
design. If a path fits, only its values and `effects` are left. If none does, it names a
`departure`, which `forks` and `mute_routes` place. `inspection` finds gaps and silent ends in
replies that conform, and `severity` decides whether a fault is an error. `crashes` needs no design
at all.
"""
