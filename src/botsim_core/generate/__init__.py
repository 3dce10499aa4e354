"""From a design to values, paraphrases and goals.

The `search` tries a user's `moves` on the walker, and keeps the best of the `stops` that reach each
part. `steering` picks the answers and mock replies that lead there, from the `ontology`. `plans`
chooses the conversations that a run needs, `endings` completes them, and `goals` draws their words.
"""
