"""Today's code against a record."""
