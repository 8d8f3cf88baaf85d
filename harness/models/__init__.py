"""What a model is, and one call of it."""
