"""A place of its own for each run's files."""
