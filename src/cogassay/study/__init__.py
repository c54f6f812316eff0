"""The study file: what it may hold, and reading it."""
