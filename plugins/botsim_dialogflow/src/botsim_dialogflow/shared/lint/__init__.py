"""Checks of what both editions write alike: rich messages, entity types and parameters."""
