"""The stores that are not SQL."""
