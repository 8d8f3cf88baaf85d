"""What a tool is, and one call of it."""
