"""What a bot's export promises, in terms that name no platform.

A parser gives the `model`, and an `index` arranges it for look-up. The walker (`walk`, `turn` and
`evaluation`) lists the courses that the design allows from a `state`.
"""
