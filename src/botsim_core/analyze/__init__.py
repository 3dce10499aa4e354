"""From episodes to findings, figures and fixes.

`summary` reads a run once. `findings` gathers its faults by their root, and joins them to what
`lint` saw. `advice` words a fault by its cause alone, while `remedies` draws on the `evidence`,
with `phrases` for intents and `values` for entities. `metrics` and `coverage` count, and `gates`
gives the verdict.
"""
