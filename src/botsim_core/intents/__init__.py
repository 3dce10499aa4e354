"""Studying a bot's intents with a stand-in classifier, without talking to the bot.

`docs/guides/intents.md` describes the methods. The modules that count load scikit-learn.
"""
