"""The simulated user, and what runs its conversations.

The `runner` plays each goal through the `dialog` loop. There the `dialog_state` hears each reply,
by `matching` its words and `tracking` the bot's place. The `user` picks an act by its policy
`rules` and words it with the `nlg`, and the `transport` carries it to the client. Each check has an
`observer`, and `outcome` combines their judgements.
"""
