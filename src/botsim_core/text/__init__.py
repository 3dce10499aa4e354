"""Words, templates, patterns, and chance that is seeded by a name."""
