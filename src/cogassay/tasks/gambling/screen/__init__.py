"""The task in a browser."""
