"""From episodes to findings, figures and fixes.

`summary` reads a run once. `findings` gathers its faults by their root, and joins them to what
`lint` saw. `advice` words a fault by its cause alone, while `remedies` draws on the `evidence`,
with `phrase_fixes` for intents and `value_fixes` for entities. `metrics` and `coverage` count, and
`gates` gives the verdict.
"""
