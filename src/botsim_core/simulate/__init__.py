"""The simulated user, the judge, and what runs their conversations.

`simulator` plays each goal as a `dialog`. There the `user` picks an act by the `policy` rules, the
`transport` carries it to a `client`, and the reply goes to `judging`, which knows the bot's words
through `reading`. The result is an `episode`.
"""
