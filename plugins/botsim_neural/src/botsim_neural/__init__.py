"""Trained models for BotSIM. `docs/guides/models.md` describes them."""
