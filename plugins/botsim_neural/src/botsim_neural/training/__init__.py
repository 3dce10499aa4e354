"""Fine-tuning the paraphraser. `docs/guides/training.md` describes it."""
