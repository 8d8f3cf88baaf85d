"""What an application has put together."""
