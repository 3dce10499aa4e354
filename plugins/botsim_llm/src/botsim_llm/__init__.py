"""A language model as user, NLU, NLG, paraphraser and second reader."""
