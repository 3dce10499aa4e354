"""What a bot's export promises, arranged for use.

An `index` arranges a `BotDesign` for look-up, and the `graph` tells what can follow what.
`entities` and `operators` say what its values and conditions mean.
"""
