"""Turning a study into stored trials."""
