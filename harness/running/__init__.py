"""Owning and recording a run. Agents and graphs share all of this."""
