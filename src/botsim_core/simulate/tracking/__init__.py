"""Dialog state tracking: where each reply leaves the bot. Nothing here blames it.

The `tracker` turns the user's act into `stimuli`, and holds every path that the design allows for
them against the reply. Those that fit are its `hypotheses`. If none does, it tries a
`misrecognition`. All that it found is an `interpretation`, which the oracles judge.

`expectations` follows the acts for which the design promises nothing, and `loose` lets a plugin
follow a design with no order.
"""
