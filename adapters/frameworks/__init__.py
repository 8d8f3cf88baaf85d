"""What the adapters of other agent frameworks share."""
