"""Runs on disk. Reading one never executes code that it names."""
