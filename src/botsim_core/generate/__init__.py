"""From a design to values, paraphrases and goals.

The `search` tries a user's `moves` on the symbolic executor, and keeps the best of the
`search_nodes` that reach each part. `domain` offers the `values` and mock replies that lead there.
`plans` chooses the conversations that a run needs, `completion` carries them to an end, and `goals`
draws their words.
"""
