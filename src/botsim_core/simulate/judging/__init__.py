"""Following a conversation through the design, and naming what the bot did wrong.

Each turn, the `judge` turns the user's act into `stimuli`, and holds all `courses` that the design
allows for them against the reply. If one fits, only its values and `effects` are left to check. If
none does, it tries a `mishearing`, and then names a `departure`, which `forks` and `flips` place.
Any of the `doubts` makes the fault a warning.

`wishes` judges the acts for which the design promises nothing, and `loose` a design with no order.
"""
