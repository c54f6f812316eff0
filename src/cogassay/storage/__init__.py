"""Collected data, in one SQLite file. Nothing here imports a web framework."""
