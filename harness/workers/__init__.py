"""Processes that take what is due."""
