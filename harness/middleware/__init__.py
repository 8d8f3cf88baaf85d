"""Hooks around model calls, tool calls and nodes, and those that are built in."""
